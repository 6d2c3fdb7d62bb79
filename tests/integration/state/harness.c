/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness.h"

#include <sqlite3.h>

McpTestPeer *
start_server (const char *revision, const char *dir, const char *const *flags)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  McpTestPeer *peer;

  g_strv_builder_add_many (builder, SERVER, "--plugin", WORK_MODULE, "--plugin", "diagnostics",
                           "--state-dir", mcp_test_dir_path (dir, "state"), NULL);
  g_strv_builder_addv (builder, (const char **) flags);
  argv = g_strv_builder_end (builder);

  peer = mcp_test_peer_spawn_full (revision, &(McpTestSpawn){ (const char *const *) argv });
  mcp_test_peer_set_capabilities (
      peer, "{'elicitation': {}, 'extensions': {'io.modelcontextprotocol/tasks': {}}}");
  mcp_test_peer_handshake (peer);
  return peer;
}

static gboolean
has_trace (const char *dir, const char *marks)
{
  g_autofree char *found = mcp_test_dir_read (dir, "trace");

  return g_strcmp0 (found, marks) == 0;
}

void
wait_trace (const char *dir, const char *marks)
{
  MCP_TEST_WAIT_UNTIL (has_trace (dir, marks));
}

void
alter_state (const char *dir, const char *sql)
{
  sqlite3 *database;

  g_assert_cmpint (sqlite3_open (mcp_test_dir_path (dir, "state/state.db"), &database), ==,
                   SQLITE_OK);
  sqlite3_busy_timeout (database, MCP_TEST_HUNG_SECONDS * 1000);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
}
