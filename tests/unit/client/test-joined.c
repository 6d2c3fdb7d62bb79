/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A client joined to a server in the same process. */

#include <mcp-glib.h>

#include "mcp-test.h"

static gboolean
echo (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_structured (request, mcp_request_get_arguments (request));
  return TRUE;
}

static McpServer *
create_server (void)
{
  McpServer *server = mcp_server_new ("joined", "1");
  g_autoptr (McpTool) tool = mcp_tool_new ("echo", "Echoes", "{\"type\": \"object\"}");

  g_assert_true (mcp_server_add_tool (server, tool, echo, NULL, NULL, NULL));
  return server;
}

static void
assert_echoes (McpClient *client, const char *text)
{
  g_autoptr (JsonNode) arguments = mcp_json_parse (text, -1, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result =
      mcp_client_call_tool (client, "echo", arguments, NULL, NULL, &error);
  g_autofree char *echoed = NULL;

  g_assert_no_error (error);
  echoed = mcp_json_to_string (mcp_result_get_structured (result), FALSE);
  g_assert_cmpstr (echoed, ==, text);
}

static void
test_call (const char *revision)
{
  g_autoptr (McpServer) server = create_server ();

  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (McpClient) client = mcp_client_new_for_server (server);

      g_object_set (client, "protocol-version", revision, NULL);
      assert_echoes (client, "{\"a\":1}");
      g_assert_cmpstr (mcp_client_get_protocol_version (client), ==, revision);
      g_assert_true (mcp_client_close (client, NULL, NULL));
    }

  mcp_server_close (server);
}

static void
test_server_closes (void)
{
  g_autoptr (McpServer) server = create_server ();
  g_autoptr (McpClient) client = mcp_client_new_for_server (server);
  g_autoptr (GError) error = NULL;

  assert_echoes (client, "{\"a\":1}");
  mcp_server_close (server);
  g_assert_false (mcp_client_ping (client, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
}

typedef struct
{
  McpServer *server;
  int done;
} Visit;

static gpointer
call_from_thread (gpointer data)
{
  Visit *visit = data;
  g_autoptr (GMainContext) context = g_main_context_new ();
  McpClient *client;

  g_main_context_push_thread_default (context);
  client = mcp_client_new_for_server (visit->server);
  assert_echoes (client, "{\"a\":1}");
  g_object_unref (client);
  g_main_context_pop_thread_default (context);

  g_atomic_int_set (&visit->done, TRUE);
  g_main_context_wakeup (NULL);
  return NULL;
}

static void
test_other_thread (void)
{
  g_autoptr (McpServer) server = create_server ();
  Visit visit = { server };
  GThread *thread = g_thread_new ("client", call_from_thread, &visit);

  while (!g_atomic_int_get (&visit.done))
    g_main_context_iteration (NULL, TRUE);

  g_thread_join (thread);
  mcp_server_close (server);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/client/joined/call", test_call);
  g_test_add_func ("/client/joined/server-closes", test_server_closes);
  g_test_add_func ("/client/joined/other-thread", test_other_thread);

  return g_test_run ();
}
