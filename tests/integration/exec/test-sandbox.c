/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-module.h"

#include <signal.h>

static gboolean
have_bubblewrap (void)
{
  if (mcp_test_run (
          MCP_TEST_STRV ("sh", "-c", "bwrap --unshare-all --ro-bind / / --proc /proc true"), NULL,
          NULL, NULL, NULL) == 0)
    return TRUE;

  mcp_test_skip_missing ("bubblewrap, with the right to make namespaces");
  return FALSE;
}

static McpTestPeer *
serve (const char *dir, const char *const *env, const char *sandbox)
{
  g_autofree char *manifest =
      g_strdup_printf ("{'module': 'exec', 'settings':"
                       " {'shell': true, 'cwd': 'project', 'kill_timeout': 0.2, 'sandbox': %s}}",
                       sandbox);

  mcp_test_dir_write (dir, "project/source", "source");
  mcp_test_dir_write (dir, "project/build/old", "old");
  mcp_test_dir_write (dir, "shared/data", "data");
  mcp_test_dir_write (dir, "private/key", "key");
  return mcp_test_serve_manifest (MCP_TEST_STATELESS, dir, env, manifest);
}

static JsonNode *
run (McpTestPeer *peer, const char *command)
{
  return mcp_test_peer_call (peer, "run_command", "{'command': \"%s\"}", command);
}

static void
test_files (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *built = NULL;

  if (!have_bubblewrap ())
    return;

  peer = serve (dir, NULL, "{'readable': ['shared'], 'writable': ['project/build']}");

  mcp_assert_json (run (peer, "cat source ../shared/data > build/new && mktemp"),
                   STRUCTURED ("exit_code"), "0");
  built = mcp_test_dir_read (dir, "project/build/new");
  g_assert_cmpstr (built, ==, "sourcedata");

  mcp_assert_json_contains (run (peer, "touch source"), STRUCTURED ("stderr"), "Read-only");
  mcp_assert_json_contains (run (peer, "touch ../shared/new"), STRUCTURED ("stderr"), "Read-only");
  mcp_assert_json_contains (run (peer, "cat ../private/key"), STRUCTURED ("stderr"),
                            "No such file");
  mcp_assert_json (run (peer, "[ ! -w /usr ] && [ ! -w /etc ] && [ ! -w / ] && [ ! -e /run ]"),
                   STRUCTURED ("exit_code"), "0");
  mcp_assert_json_contains (run (peer, "grep CapEff /proc/self/status"), STRUCTURED ("stdout"),
                            "0000000000000000");
  mcp_test_peer_finish (peer);
}

static void
test_network (gconstpointer sandbox)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *ours = g_file_read_link ("/proc/self/ns/net", NULL);
  const char *theirs;

  if (!have_bubblewrap ())
    return;

  peer = serve (dir, NULL, sandbox);
  theirs =
      mcp_test_json_string (run (peer, "readlink -n /proc/self/ns/net"), STRUCTURED ("stdout"));

  mcp_assert_contains (theirs, "net:");
  g_assert_cmpint (g_str_equal (theirs, ours), ==, strstr (sandbox, "network") != NULL);
  mcp_test_peer_finish (peer);
}

static void
test_even_daemons_end (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *marker = g_uuid_string_random ();
  g_autofree char *daemon = g_strdup_printf (
      "(MARKER=%s setsid sh -c 'echo; sleep 60' &) | read -r _; echo started", marker);

  if (!have_bubblewrap ())
    return;

  peer = serve (dir, NULL, "true");
  mcp_assert_json_string (run (peer, daemon), STRUCTURED ("stdout"), "started\n");
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);

  mcp_test_peer_call (peer, "run_command", "{'command': \"%s; sleep 60\", 'background': true}",
                      daemon);
  MCP_TEST_WAIT_UNTIL (mcp_test_count_processes (marker) >= 5);
  mcp_test_peer_signal (peer, SIGKILL);
  mcp_test_assert_no_processes (marker);
}

static void
test_refuses_without_bubblewrap (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve (dir, MCP_TEST_STRV ("PATH=/nowhere"), "true");

  mcp_assert_json_contains (mcp_assert_failure (run (peer, ": > ran"), "denied"), "message",
                            "bubblewrap");
  g_assert_null (mcp_test_dir_read (dir, "project/ran"));
  mcp_test_peer_finish (peer);

  mcp_test_assert_manifest_problem (
      dir, "{'module': 'exec', 'settings': {'shell': true, 'sandbox': {'writable': ['missing']}}}",
      "does not exist");
}

static void
test_sample (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *project = g_strconcat ("PROJECT=", dir, NULL);
  g_autoptr (McpTestPeer) peer = NULL;

  if (!have_bubblewrap ())
    return;

  peer = mcp_test_serve_sample ("sandboxed-shell.json", MCP_TEST_STRV (project));
  mcp_assert_json (run (peer, "touch new && [ ! -w /usr ]"), STRUCTURED ("exit_code"), "0");
  g_assert_true (g_file_test (mcp_test_dir_path (dir, "new"), G_FILE_TEST_EXISTS));
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/exec/sandbox/files", test_files);
  g_test_add_data_func ("/exec/sandbox/no-network", "true", test_network);
  g_test_add_data_func ("/exec/sandbox/network-if-asked", "{'network': true}", test_network);
  g_test_add_func ("/exec/sandbox/even-daemons-end", test_even_daemons_end);
  g_test_add_func ("/exec/sandbox/refuses-without-bubblewrap", test_refuses_without_bubblewrap);
  g_test_add_func ("/exec/sandbox/sample", test_sample);

  return g_test_run ();
}
