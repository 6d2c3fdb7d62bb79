/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Our client against servers on the official SDKs, and against server-everything. */

#include "mcp-test.h"

#include <mcp-glib.h>
#ifdef HAVE_HTTP
#include <mcp-glib-http.h>
#endif

typedef struct
{
  const char *name;
  const char *tool;
  const char *script;
  const char *http;   /* the argument that makes it serve HTTP, or NULL for stdio */
  const char *wanted; /* NULL to find out */
  const char *agreed;
  gboolean cannot_ask;
} Case;

typedef struct
{
  GSubprocess *server;
  McpClient *client;
} Connection;

static gboolean
connect_to (Connection *self, const Case *c)
{
  const char *tool = mcp_test_find_tool (c->tool);
  g_autofree char *script =
      c->script != NULL ? g_build_filename (SCRIPT_DIR, c->script, NULL) : NULL;

  if (tool == NULL)
    return FALSE;

  if (c->http == NULL)
    self->client = mcp_client_new_for_command (MCP_TEST_STRV (tool, script), NULL, NULL);
#ifdef HAVE_HTTP
  else
    {
      g_autoptr (GDataInputStream) output = NULL;
      g_autoptr (McpHttpEndpoint) endpoint = NULL;
      g_autofree char *url = NULL;

      self->server = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "setpriv",
                                       "--pdeathsig=KILL", tool, script, c->http, NULL);
      output = g_data_input_stream_new (g_subprocess_get_stdout_pipe (self->server));
      url = g_data_input_stream_read_line (output, NULL, NULL, NULL);
      g_assert_nonnull (url);
      endpoint = mcp_http_endpoint_new (url, NULL);
      self->client = mcp_http_endpoint_create_client (endpoint);
    }
#endif

  /* A loaded machine must not make the server look like an old one. */
  g_object_set (self->client, "protocol-version", c->wanted, "probe-timeout", 60.0, NULL);
  return TRUE;
}

static void
connection_clear (Connection *self)
{
  if (self->client != NULL)
    g_assert_true (mcp_client_close (self->client, NULL, NULL));
  g_clear_object (&self->client);

  if (self->server != NULL)
    {
      g_subprocess_force_exit (self->server);
      g_subprocess_wait (self->server, NULL, NULL);
      g_object_unref (self->server);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Connection, connection_clear)

static void
assert_result (McpResult *owned, GError **error, const char *part)
{
  g_autoptr (McpResult) result = owned;
  g_autoptr (JsonNode) json = NULL;
  g_autofree char *text = NULL;

  g_assert_no_error (*error);
  json = mcp_result_to_json (result);
  text = mcp_json_to_string (json, FALSE);
  mcp_assert_contains (text, part);
  g_assert_false (mcp_result_get_is_error (result));
}

static void
assert_call (McpClient *client, const char *tool, const char *json, McpCall *call, const char *part)
{
  g_autoptr (JsonNode) arguments = mcp_test_json_parse (json);
  g_autoptr (GError) error = NULL;

  assert_result (mcp_client_call_tool (client, tool, arguments, call, NULL, &error), &error, part);
}

static guint
count_entries (McpClient *client, McpListKind kind)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) entries = mcp_client_list (client, kind, NULL, NULL, &error);

  g_assert_no_error (error);
  return entries->len;
}

static gboolean
answer (McpClient *client, McpInquiry *inquiry, gpointer user_data)
{
  gboolean form =
      mcp_question_get_kind (mcp_inquiry_get_question (inquiry)) == MCP_QUESTION_KIND_FORM;
  g_autoptr (JsonNode) json = mcp_test_json_parse (
      form ? "{'name': 'Ada'}"
           : "{'role': 'assistant', 'model': 'm', 'content': {'type': 'text', 'text': 'Paris'}}");

  (form ? mcp_inquiry_accept : mcp_inquiry_answer) (inquiry, json);
  return TRUE;
}

static void
increment (guint *count)
{
  (*count)++;
}

static void
test_sdk (gconstpointer data)
{
  const Case *c = data;
  g_auto (Connection) connection = { NULL };
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (JsonNode) arguments = mcp_test_json_parse ("{'text': 'Look'}");
  g_autoptr (GError) error = NULL;
  guint reports = 0, changes = 0;
  McpClient *client;

  if (!connect_to (&connection, c))
    return;

  client = connection.client;
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_FORM);
  g_signal_connect (client, "question", G_CALLBACK (answer), NULL);
  g_signal_connect_swapped (client, "list-changed", G_CALLBACK (increment), &changes);
  g_signal_connect_swapped (call, "progress", G_CALLBACK (increment), &reports);

  g_assert_cmpuint (count_entries (client, MCP_LIST_KIND_TOOLS), ==, 5);
  g_assert_cmpuint (count_entries (client, MCP_LIST_KIND_RESOURCES), ==, 1);
  g_assert_cmpuint (count_entries (client, MCP_LIST_KIND_TEMPLATES), ==, 0);
  g_assert_cmpuint (count_entries (client, MCP_LIST_KIND_PROMPTS), ==, 1);
  g_assert_cmpstr (mcp_client_get_protocol_version (client), ==, c->agreed);

  assert_call (client, "echo", "{'text': 'Grüße'}", NULL, "Grüße");
  assert_call (client, "count", "{}", call, "counted");
  g_assert_cmpuint (reports, ==, 3);
  if (!c->cannot_ask)
    assert_call (client, "greet", "{}", NULL, "Hello, Ada");
  assert_result (mcp_client_read_resource (client, "test://note", NULL, NULL, &error), &error,
                 "A note");
  assert_result (mcp_client_get_prompt (client, "review", arguments, NULL, NULL, &error), &error,
                 "Look");

  mcp_call_set_timeout (call, 0.2);
  g_assert_null (mcp_client_call_tool (client, "hang", NULL, call, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
  g_clear_error (&error);
  g_assert_true (mcp_client_ping (client, NULL, NULL, NULL));
  g_assert_cmpuint (changes, ==, 0);

  g_assert_null (mcp_client_call_tool (client, "die", NULL, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
  if (c->http == NULL)
    mcp_assert_contains (error->message, "SIGKILL");
}

static void
test_everything (gconstpointer data)
{
  const char *uri = "demo://resource/dynamic/text/1";
  const Case *c = data;
  g_auto (Connection) connection = { NULL };
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) values = NULL;
  guint reports = 0, updates = 0, logs = 0;
  McpClient *client;

  if (!connect_to (&connection, c))
    return;

  client = connection.client;
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_FORM);
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_SAMPLING);
  g_object_set (client, "log-level", MCP_LOG_LEVEL_DEBUG, NULL);
  g_signal_connect (client, "question", G_CALLBACK (answer), NULL);
  g_signal_connect_swapped (client, "resource-updated", G_CALLBACK (increment), &updates);
  g_signal_connect_swapped (client, "log-message", G_CALLBACK (increment), &logs);
  g_signal_connect_swapped (call, "progress", G_CALLBACK (increment), &reports);

  for (McpListKind kind = MCP_LIST_KIND_TOOLS; kind <= MCP_LIST_KIND_PROMPTS; kind++)
    g_assert_cmpuint (count_entries (client, kind), >, 1);
  g_assert_cmpstr (mcp_client_get_protocol_version (client), ==, c->agreed);

  assert_call (client, "get-sum", "{'a': 2, 'b': 3}", NULL, "is 5");
  assert_call (client, "get-tiny-image", "{}", NULL, "image/png");
  assert_call (client, "get-structured-content", "{'location': 'Chicago'}", NULL,
               "structuredContent");
  assert_call (client, "trigger-long-running-operation", "{'duration': 0.1, 'steps': 2}", call,
               "completed");
  g_assert_cmpuint (reports, ==, 2);
  assert_call (client, "trigger-elicitation-request", "{}", NULL, "Ada");
  assert_call (client, "trigger-sampling-request", "{'prompt': 'Capital?'}", NULL, "Paris");
  assert_result (mcp_client_read_resource (client, uri, NULL, NULL, &error), &error, "Resource 1");
  assert_result (mcp_client_get_prompt (client, "simple-prompt", NULL, NULL, NULL, &error), &error,
                 "simple");

  values = mcp_client_complete (client, MCP_LIST_KIND_PROMPTS, "completable-prompt", "department",
                                "Eng", NULL, NULL, NULL, &error);
  g_assert_cmpstrv (values, MCP_TEST_STRV ("Engineering"));

  g_assert_true (mcp_client_subscribe (client, uri, NULL, NULL, &error));
  assert_call (client, "toggle-subscriber-updates", "{}", NULL, "Started");
  MCP_TEST_WAIT_UNTIL (updates > 0 && logs > 0);
  assert_call (client, "toggle-subscriber-updates", "{}", NULL, "Stopped");
  mcp_client_close (client, NULL, NULL);
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "typescript/stdio", "node", "server.mjs", NULL, NULL, MCP_TEST_STATELESS },
    { "typescript/stdio-handshake", "node", "server.mjs", NULL, MCP_TEST_HANDSHAKE,
      MCP_TEST_HANDSHAKE },
    { "python/stdio", "python", "server.py", NULL, NULL, MCP_TEST_STATELESS },
    { "python/stdio-handshake", "python", "server.py", NULL, MCP_TEST_HANDSHAKE,
      MCP_TEST_HANDSHAKE },
    { "everything/stdio", "server-everything", NULL, NULL, NULL, MCP_TEST_HANDSHAKE },
#ifdef HAVE_HTTP
    { "typescript/http", "node", "server.mjs", "http", NULL, MCP_TEST_STATELESS },
    /* The SDK serves this era without sessions, so it has no way to receive an answer. */
    { "typescript/http-handshake", "node", "server.mjs", "http", MCP_TEST_HANDSHAKE,
      MCP_TEST_HANDSHAKE, TRUE },
    { "python/http", "python", "server.py", "http", NULL, MCP_TEST_STATELESS },
    { "python/http-handshake", "python", "server.py", "http", MCP_TEST_HANDSHAKE,
      MCP_TEST_HANDSHAKE },
    { "python/sse", "python", "server.py", "sse", NULL, MCP_TEST_HANDSHAKE },
    { "everything/http", "node", "everything-http.mjs", "streamableHttp", NULL,
      MCP_TEST_HANDSHAKE },
    { "everything/sse", "node", "everything-http.mjs", "sse", NULL, MCP_TEST_HANDSHAKE },
#endif
  };

  g_test_init (&argc, &argv, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/official-servers/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i],
                            g_str_has_prefix (cases[i].name, "everything") ? test_everything
                                                                           : test_sdk);
    }

  return g_test_run ();
}
