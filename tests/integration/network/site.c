/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "site.h"

static gboolean
echo (McpRequest *request, gpointer data, GError **error)
{
  mcp_request_return_text (request, mcp_request_get_string (request, "text") ?: "");
  return TRUE;
}

static gboolean
hold (McpRequest *request, gpointer data, GError **error)
{
  g_ptr_array_add (((Site *) data)->held, g_object_ref (request));
  return TRUE;
}

static gboolean
roots (McpRequest *request, gpointer data, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_roots ();
  g_autoptr (JsonNode) answer = mcp_request_ask (request, "roots", question, error);

  if (answer != NULL)
    mcp_request_return_text (request, mcp_test_json_string (answer, "roots[0].uri"));
  return answer != NULL;
}

static void
add_tool (Site *self, const char *name, McpHandler handler, const char *schema)
{
  g_autofree char *text = schema != NULL ? mcp_test_json_requote (schema) : NULL;
  g_autoptr (McpTool) tool = mcp_tool_new (name, name, text);

  g_assert_true (mcp_server_add_tool (self->server, tool, handler, self, NULL, NULL));
}

static void
on_closed (McpHttpServer *http, Site *self)
{
  g_assert_false (self->closed);
  self->closed = TRUE;
}

void
site_restart (Site *self, const char *first_property, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  g_clear_pointer (&self->client, raw_free);
  g_clear_object (&self->http);

  self->http = mcp_http_server_new (self->server);
  va_start (args, first_property);
  g_object_set_valist (G_OBJECT (self->http), first_property, args);
  va_end (args);
  g_signal_connect (self->http, "closed", G_CALLBACK (on_closed), self);

  mcp_http_server_listen (self->http, "0", &error);
  g_assert_no_error (error);
  self->port = raw_port_of (mcp_http_server_get_url (self->http));
  self->client = raw_connect (self->port);
}

static void
run_test (gconstpointer test)
{
  Site site = { .held = g_ptr_array_new_with_free_func (g_object_unref) };
  guint n_fds;

  site.server = mcp_server_new ("site", "1");
  n_fds = mcp_test_count_fds (0);
  add_tool (&site, "echo", echo, NULL);
  add_tool (&site, "hold", hold, NULL);
  add_tool (&site, "roots", roots, NULL);
  add_tool (&site, "mirror", echo,
            "{'type': 'object', 'properties': {"
            "'region': {'type': 'string', 'x-mcp-header': 'Region'},"
            "'count': {'type': 'integer', 'x-mcp-header': 'Count'},"
            "'dry': {'type': 'boolean', 'x-mcp-header': 'Dry'}}}");
  site_restart (&site, "allow-anonymous", FALSE, NULL);

  ((SiteTest) test) (&site);

  g_clear_pointer (&site.client, raw_free);
  g_clear_object (&site.http);
  g_ptr_array_unref (site.held);
  mcp_server_close (site.server);
  g_object_add_weak_pointer (G_OBJECT (site.server), (gpointer *) &site.server);
  g_object_unref (site.server);
  MCP_TEST_WAIT_UNTIL (site.server == NULL);

  /* GLib opens one of its own when it first needs its worker thread. */
  mcp_test_assert_fds_at_most (0, n_fds + 1);
}

void
site_add_test (const char *path, SiteTest test)
{
  g_test_add_data_func (path, test, run_test);
}

McpRequest *
site_wait_held (Site *self)
{
  MCP_TEST_WAIT_UNTIL (self->held->len > self->n_taken);
  return self->held->pdata[self->n_taken++];
}

void
site_assert_serves (Site *self)
{
  g_autoptr (RawClient) client = raw_connect (self->port);

  raw_call (client, "", 1, "echo", "{'text': 'alive'}");
  mcp_assert_json_string (raw_wait_json (client, 200), "result.content[0].text", "alive");
}

const char *
site_join (const char *first, const char *second)
{
  g_autofree char *both = g_strconcat (first, second, NULL);

  return g_intern_string (both);
}
