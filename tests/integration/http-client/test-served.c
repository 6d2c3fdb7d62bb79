/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The HTTP client against our own server, in the same process. */

#include "fixture.h"
#include "mcp-test.h"

#include <mcp-glib-http.h>

typedef struct
{
  McpServer *server;
  McpHttpServer *http;
  McpClient *client;
} Site;

static void
serve (Site *self, const char *address, GTlsCertificate *certificate)
{
  g_autoptr (GError) error = NULL;

  self->http = mcp_http_server_new (self->server);
  g_object_set (self->http, "keep-alive-interval", 0.25, "tls-certificate", certificate, NULL);
  mcp_http_server_listen (self->http, address, &error);
  g_assert_no_error (error);
}

static void
connect_to (Site *self, const char *url, const char *revision, GTlsDatabase *authorities)
{
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new (url, NULL);

  g_object_set (endpoint, "tls-database", authorities, NULL);
  g_clear_object (&self->client);
  self->client = mcp_http_endpoint_create_client (endpoint);
  g_object_set (self->client, "protocol-version", revision, "probe-timeout", 60.0, NULL);
}

static Site
site_new (const char *revision)
{
  Site self = { fixture_server_new ((char *[]){ NULL }) };

  serve (&self, "127.0.0.1:0", NULL);
  connect_to (&self, mcp_http_server_get_url (self.http), revision, NULL);
  return self;
}

static void
stop_serving (Site *self)
{
  mcp_http_server_close (self->http);
  g_clear_object (&self->http);
}

static void
site_clear (Site *self)
{
  g_assert_true (mcp_client_close (self->client, NULL, NULL));
  g_object_unref (self->client);
  stop_serving (self);
  mcp_server_close (self->server);
  g_object_unref (self->server);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Site, site_clear)

static McpResult *
call (Site *self, const char *tool, const char *json, McpCall *settings)
{
  g_autoptr (JsonNode) arguments = mcp_test_json_parse (json);
  g_autoptr (GError) error = NULL;
  McpResult *result = mcp_client_call_tool (self->client, tool, arguments, settings, NULL, &error);

  g_assert_no_error (error);
  return result;
}

static void
assert_text (Site *self, const char *tool, const char *json, McpCall *settings, const char *part)
{
  g_autoptr (McpResult) result = call (self, tool, json, settings);
  g_autofree char *text = mcp_result_dup_text (result);

  g_assert_false (mcp_result_get_is_error (result));
  mcp_assert_contains (text, part);
}

static gint64
get_count (Site *self, const char *name)
{
  g_autoptr (McpResult) result = call (self, "count", "{}", NULL);

  return mcp_test_json_int (mcp_result_get_structured (result), name);
}

static void
increment (guint *count)
{
  (*count)++;
}

static void
test_cancel_reaches_handler (const char *revision)
{
  g_auto (Site) site = site_new (revision);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  gint64 started = get_count (&site, "started");
  gint64 cancelled = get_count (&site, "cancelled");

  mcp_client_call_tool_async (site.client, "hold", NULL, NULL, cancellable, mcp_test_store_result,
                              &result);
  MCP_TEST_WAIT_UNTIL (get_count (&site, "started") > started);
  g_cancellable_cancel (cancellable);
  MCP_TEST_WAIT_UNTIL (get_count (&site, "cancelled") > cancelled);
  g_assert_null (mcp_client_call_tool_finish (site.client, mcp_test_wait_result (&result), NULL));
  g_object_unref (call (&site, "release", "{}", NULL));
}

static gboolean
give_name (McpCall *settings, McpInquiry *inquiry, const char *name)
{
  g_autoptr (JsonNode) content = fixture_parse ("{'name': '%s'}", name);

  mcp_inquiry_accept (inquiry, content);
  return TRUE;
}

static void
test_questions_find_their_calls (const char *revision)
{
  static const char *const names[] = { "Ada", "Grace", "Edsger" };
  g_auto (Site) site = site_new (revision);
  GAsyncResult *results[G_N_ELEMENTS (names)] = { NULL };

  mcp_client_accept_questions (site.client, MCP_QUESTION_KIND_FORM);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (McpCall) settings = mcp_call_new ();

      g_signal_connect (settings, "question", G_CALLBACK (give_name), (gpointer) names[i]);
      mcp_client_call_tool_async (site.client, "ask", NULL, settings, NULL, mcp_test_store_result,
                                  &results[i]);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GAsyncResult) done = mcp_test_wait_result (&results[i]);
      g_autoptr (McpResult) result = mcp_client_call_tool_finish (site.client, done, NULL);
      g_autofree char *text = mcp_result_dup_text (result);

      g_assert_cmpstr (text, ==, names[i]);
    }
}

static gboolean
ask_as_task (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form (
      "Who?", "{\"type\":\"object\",\"properties\":{\"name\":{\"type\":\"string\"}}}");
  g_autoptr (JsonNode) answer = NULL;

  g_assert_nonnull (mcp_request_start_task (request, NULL));
  answer = mcp_request_ask (request, "who", question, error);
  if (answer != NULL)
    mcp_request_return_text (request, mcp_test_json_string (answer, "content.name"));
  return answer != NULL;
}

static void
test_task (void)
{
  g_auto (Site) site = site_new (NULL);
  g_autoptr (McpCall) settings = mcp_call_new ();
  guint changes = 0;

  fixture_add_tools (site.server, &(FixtureTool){ "job", ask_as_task }, 1);
  mcp_client_accept_questions (site.client, MCP_QUESTION_KIND_FORM);
  g_signal_connect (settings, "question", G_CALLBACK (give_name), (gpointer) "Ada");
  g_signal_connect_swapped (settings, "task-changed", G_CALLBACK (increment), &changes);
  assert_text (&site, "job", "{}", settings, "Ada");
  g_assert_cmpuint (changes, >=, 2);
}

static void
test_notifications_survive_restart (const char *revision)
{
  g_auto (Site) site = site_new (revision);
  g_autoptr (GUri) url = g_uri_parse (mcp_http_server_get_url (site.http), G_URI_FLAGS_NONE, NULL);
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%d", g_uri_get_port (url));
  guint changes = 0, updates = 0;

  g_signal_connect_swapped (site.client, "list-changed", G_CALLBACK (increment), &changes);
  g_signal_connect_swapped (site.client, "resource-updated", G_CALLBACK (increment), &updates);
  g_assert_true (mcp_client_subscribe (site.client, "test://text", NULL, NULL, NULL));
  assert_text (&site, "add", "{'kind': 'tools'}", NULL, "done");
  assert_text (&site, "touch", "{'uri': 'test://text'}", NULL, "done");
  MCP_TEST_WAIT_UNTIL (changes == 1 && updates == 1);

  /* The client comes back by itself, and assumes that it missed something. */
  stop_serving (&site);
  serve (&site, address, NULL);
  MCP_TEST_WAIT_UNTIL (changes == 4 && updates == 2);

  MCP_TEST_WAIT_UNTIL (
      (mcp_server_notify_resource_updated (site.server, "test://text"), updates > 2));
  assert_text (&site, "add", "{'kind': 'tools'}", NULL, "done");
  MCP_TEST_WAIT_UNTIL (changes == 5);
  g_signal_handlers_disconnect_by_data (site.client, &updates);
}

static void
on_echoed (GObject *client, GAsyncResult *done, gpointer left)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_client_call_tool_finish (MCP_CLIENT (client), done, &error);

  g_assert_no_error (error);
  (*(guint *) left)--;
}

/* More calls than connections, all of which find that the session is gone. */
static void
test_many_calls_after_restart (const char *revision)
{
  guint fds = mcp_test_count_fds (0);

  {
    g_auto (Site) site = site_new (revision);
    g_autoptr (GUri) url =
        g_uri_parse (mcp_http_server_get_url (site.http), G_URI_FLAGS_NONE, NULL);
    g_autofree char *address = g_strdup_printf ("127.0.0.1:%d", g_uri_get_port (url));
    g_autoptr (JsonNode) arguments = mcp_test_json_parse ("{'text': 'hi'}");
    guint left = 300;

    assert_text (&site, "echo", "{'text': 'hi'}", NULL, "hi");
    stop_serving (&site);
    serve (&site, address, NULL);
    mcp_test_run_for (0.05);

    for (guint i = 0; i < left; i++)
      mcp_client_call_tool_async (site.client, "echo", arguments, NULL, NULL, on_echoed, &left);
    MCP_TEST_WAIT_UNTIL (left == 0);
  }

  mcp_test_assert_fds_at_most (0, fds + 2);
}

static void
test_quiet_call_through_nginx (const char *revision)
{
  g_auto (Site) site = site_new (revision);
  g_autofree char *config = g_strdup_printf (
      "location /mcp { proxy_pass %s; proxy_http_version 1.1; proxy_read_timeout 2s; }",
      mcp_http_server_get_url (site.http));
  g_autoptr (McpTestNginx) nginx = mcp_test_nginx_start (NULL, config);
  g_autofree char *url = NULL;

  if (nginx == NULL)
    return;

  url = g_strdup_printf ("http://127.0.0.1:%u/mcp", mcp_test_nginx_get_port (nginx));
  connect_to (&site, url, revision, NULL);
  assert_text (&site, "sleep", "{'ms': 3000}", NULL, "");
}

static void
test_tls (void)
{
  g_auto (Site) site = site_new (NULL);
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *key = mcp_test_dir_path (dir, "key.pem");
  const char *pem = mcp_test_dir_path (dir, "cert.pem");
  g_autoptr (GTlsCertificate) certificate = NULL;
  g_autoptr (GTlsDatabase) authorities = NULL;
  g_autoptr (GError) error = NULL;

  if (!mcp_test_dir_write_certificate (dir))
    return;

  certificate = g_tls_certificate_new_from_files (pem, key, NULL);
  authorities = g_tls_file_database_new (pem, NULL);
  stop_serving (&site);
  serve (&site, "127.0.0.1:0", certificate);

  connect_to (&site, mcp_http_server_get_url (site.http), NULL, NULL);
  g_assert_false (mcp_client_open (site.client, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE);

  connect_to (&site, mcp_http_server_get_url (site.http), NULL, authorities);
  assert_text (&site, "echo", "{'text': 'hi'}", NULL, "hi");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/http-client/served/tls", test_tls);
  mcp_test_add_eras ("/http-client/served/cancel-reaches-handler", test_cancel_reaches_handler);
  mcp_test_add_eras ("/http-client/served/questions-find-their-calls",
                     test_questions_find_their_calls);
  g_test_add_func ("/http-client/served/task", test_task);
  mcp_test_add_eras ("/http-client/served/notifications-survive-restart",
                     test_notifications_survive_restart);
  mcp_test_add_eras ("/http-client/served/many-calls-after-restart", test_many_calls_after_restart);
  mcp_test_add_eras ("/http-client/served/quiet-call-through-nginx", test_quiet_call_through_nginx);

  return g_test_run ();
}
