/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

void
server_clear (Server *self)
{
  mcp_test_peer_free (self->process);
  g_free (self->url);
}

Server
server_start (const char *const *flags)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  const char *url;
  Server self;

  g_strv_builder_add_many (builder, SERVER, "--plugin", "diagnostics", "--http", "0", NULL);
  if (flags != NULL)
    g_strv_builder_addv (builder, (const char **) flags);
  argv = g_strv_builder_end (builder);

  self.process =
      mcp_test_peer_spawn_full (MCP_TEST_STATELESS, &(McpTestSpawn){ (const char *const *) argv });
  self.pid = mcp_test_peer_get_pid (self.process);
  mcp_test_peer_wait_stderr (self.process, "/mcp\n");
  url = strstr (mcp_test_peer_get_stderr (self.process), "on http") + strlen ("on ");
  self.url = g_strndup (url, strcspn (url, "\n"));
  self.port = raw_port_of (self.url);
  return self;
}

void
server_stop (Server *self)
{
  mcp_test_peer_signal (self->process, SIGTERM);
  g_assert_cmpint (mcp_test_peer_wait_exit (self->process), ==, 0);
}
