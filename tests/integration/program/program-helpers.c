/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program-helpers.h"

void
copy_module (const char *module, const char *dir, const char *name)
{
  g_autofree char *bytes = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (module, &bytes, &length, NULL));
  g_assert_true (g_file_set_contents_full (mcp_test_dir_path (dir, name), bytes, length,
                                           G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

McpTestDir *
plugin_dir_new (void)
{
  McpTestDir *dir = mcp_test_dir_new ();

  copy_module (FIXTURE_MODULE, dir, "fixture.so");
  /* Keeps it from loading by itself. */
  mcp_test_dir_write_json (dir, "fixture.json", "{'module': 'fixture', 'enabled': false}");
  return dir;
}

McpTestPeer *
serve_dir (const char *revision, const char *dir)
{
  McpTestPeer *peer = mcp_test_peer_spawn (revision, SERVER, "--plugin-dir", dir, NULL);

  mcp_test_peer_handshake (peer);
  mcp_test_peer_listen (peer, "{'toolsListChanged': true}");
  return peer;
}

char *
check_dir (const char *dir, int expected_status)
{
  g_autofree char *err = NULL;
  char *out = NULL;
  int status =
      mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin-dir", dir), NULL, NULL, &out, &err);

  if (status != expected_status)
    g_error ("--check exited with %d:\n%s%s", status, out, err);
  return out;
}

const char *
list_tools (McpTestPeer *peer)
{
  JsonNode *reply = mcp_test_peer_request (peer, "tools/list", "{}");
  JsonArray *tools = json_node_get_array (mcp_test_json_find (reply, "result.tools"));
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < json_array_get_length (tools); i++)
    g_string_append_printf (names, "%s%s", i > 0 ? " " : "",
                            mcp_test_json_string (json_array_get_element (tools, i), "name"));

  return g_intern_string (names->str);
}

const char *
call_text (McpTestPeer *peer, const char *tool)
{
  JsonNode *reply = mcp_test_peer_call (peer, tool, "{}");

  mcp_assert_json_absent (reply, "result.isError");
  return mcp_test_json_string (reply, "result.content[0].text");
}

void
wait_for_tools (McpTestPeer *peer, const char *names)
{
  do
    mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");
  while (!g_str_equal (list_tools (peer), names));
}

gint64
subscribe (McpTestPeer *peer, const char *revision, const char *uri)
{
  g_autofree char *filter = g_strdup_printf ("{'resourceSubscriptions': ['%s']}", uri);

  if (g_str_equal (revision, MCP_TEST_STATELESS))
    return mcp_test_peer_listen (peer, filter);

  mcp_assert_json (mcp_test_peer_request (peer, "resources/subscribe", "{'uri': '%s'}", uri),
                   "result", "{}");
  return 0;
}
