/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loader inside an application. The tests of mcp-glib-server cover the rest. */

#include <mcp-glib.h>

#include "mcp-test.h"

static McpPluginLoader *
create_loader (McpServer *server)
{
  return g_object_new (MCP_TYPE_PLUGIN_LOADER, "server", server, "module-directory", MODULE_DIR,
                       NULL);
}

static void
on_problem (McpPluginLoader *loader, const char *message, GString *problems)
{
  g_string_append (problems, message);
}

static void
test_problem_and_close (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpPluginLoader) loader = create_loader (server);
  g_autoptr (JsonNode) settings = mcp_test_json_parse ("{'speed': 1}");
  g_autoptr (GString) problems = g_string_new (NULL);
  g_autoptr (GAsyncResult) result = NULL;

  g_signal_connect (loader, "problem", G_CALLBACK (on_problem), problems);
  mcp_plugin_loader_add_module (loader, "diagnostics", settings);
  mcp_assert_contains (problems->str, "Unknown key “speed”");
  g_assert_null (mcp_server_lookup_tool (server, "echo"));

  mcp_plugin_loader_add_module (loader, "diagnostics", NULL);
  g_assert_false (mcp_plugin_loader_get_loading (loader));
  g_assert_nonnull (mcp_server_lookup_tool (server, "echo"));

  mcp_plugin_loader_close_async (loader, NULL, mcp_test_store_result, &result);
  g_assert_true (mcp_plugin_loader_close_finish (loader, mcp_test_wait_result (&result), NULL));
  g_assert_null (mcp_server_lookup_tool (server, "echo"));
}

static void
test_call_outlives_loader (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpPluginLoader) loader = create_loader (server);
  g_autoptr (GIOStream) stream = NULL;
  g_autoptr (McpTestPeer) peer = mcp_test_peer_new_pair (MCP_TEST_STATELESS, &stream);
  g_autoptr (McpSession) session = mcp_server_serve (server, stream);
  gint64 id;

  mcp_plugin_loader_add_module (loader, "diagnostics", NULL);
  id = mcp_test_peer_send_call (peer, "sleep", "{'ms': 100}");
  mcp_test_peer_ping (peer);

  g_clear_object (&loader);
  g_assert_null (mcp_server_lookup_tool (server, "sleep"));
  mcp_assert_json_contains (mcp_test_peer_wait_response (peer, id), "result.content[0].text",
                            "Slept");
  mcp_server_close (server);
}

static void
test_module_of_version_1 (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpPluginLoader) loader = create_loader (server);

  mcp_plugin_loader_add_file (loader, OLD_MODULE);
  g_assert_nonnull (mcp_server_lookup_tool (server, "greet"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/loader/problem-and-close", test_problem_and_close);
  g_test_add_func ("/loader/call-outlives-loader", test_call_outlives_loader);
  g_test_add_func ("/loader/module-of-version-1", test_module_of_version_1);

  return g_test_run ();
}
