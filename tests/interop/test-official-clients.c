/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each official client, in each era, over each transport, against the fixture server. */

#include "mcp-test.h"

#include <signal.h>

#define SMALL_PAGES "page-size=30"

typedef struct
{
  const char *name;
  const char *tool;
  const char *script;
} Client;

typedef struct
{
  const char *name;
  void (*run) (const char *interpreter, const char *script, const char *revision);
} Transport;

typedef struct
{
  const Client *client;
  const Transport *transport;
  const char *revision;
} Case;

static void
run_client (const char *const *argv)
{
  g_autofree char *out = NULL;

  g_assert_cmpint (mcp_test_run (argv, MCP_TEST_STRV ("no_proxy=*"), NULL, &out, NULL), ==, 0);
  g_assert_cmpstr (out, ==, "done\n");
}

static void
run_over_stdio (const char *interpreter, const char *script, const char *revision)
{
  run_client (MCP_TEST_STRV (interpreter, script, revision, FIXTURE_SERVER, SMALL_PAGES));
}

#ifdef FIXTURE_HTTP_SERVER
static void
run_over_http (const char *interpreter, const char *script, const char *revision)
{
  g_autoptr (McpTestPeer) server =
      mcp_test_peer_spawn (revision, FIXTURE_HTTP_SERVER, SMALL_PAGES, NULL);
  g_autofree char *url = NULL;

  mcp_test_peer_wait_stderr (server, "/mcp\n");
  url = g_strchomp (g_strdup (mcp_test_peer_get_stderr (server)));
  run_client (MCP_TEST_STRV (interpreter, script, revision, url));

  /* The drain would hang if the client's cancellation had not arrived. */
  mcp_test_peer_signal (server, SIGTERM);
  mcp_test_peer_finish (server);
}
#endif

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  const char *interpreter = mcp_test_find_tool (self->client->tool);

  if (interpreter != NULL)
    self->transport->run (interpreter, self->client->script, self->revision);
}

int
main (int argc, char **argv)
{
  static const Client clients[] = {
    { "typescript", "node", SCRIPT_DIR "/client.mjs" },
    { "python", "python", SCRIPT_DIR "/client.py" },
  };
  static const Transport transports[] = {
    { "stdio", run_over_stdio },
#ifdef FIXTURE_HTTP_SERVER
    { "http", run_over_http },
#endif
  };
  static const char *const revisions[] = { MCP_TEST_HANDSHAKE, MCP_TEST_STATELESS };

  g_test_init (&argc, &argv, NULL);

  for (gsize c = 0; c < G_N_ELEMENTS (clients); c++)
    for (gsize t = 0; t < G_N_ELEMENTS (transports); t++)
      for (gsize r = 0; r < G_N_ELEMENTS (revisions); r++)
        {
          Case one = { &clients[c], &transports[t], revisions[r] };
          g_autofree char *path =
              g_strjoin ("/", "/interop", clients[c].name, transports[t].name, revisions[r], NULL);

          g_test_add_data_func_full (path, g_memdup2 (&one, sizeof one), test_case, g_free);
        }

  return g_test_run ();
}
