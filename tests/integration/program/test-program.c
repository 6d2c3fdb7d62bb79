/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>

#include "program-helpers.h"

static void
test_usage_errors (void)
{
  static const char *const cases[][3] = {
    { "--timeout", "soon", "--timeout takes a number" },
    { "--timeout", "nan", "--timeout takes a number" },
    { "--drain-timeout", "-1", "--drain-timeout takes a number" },
    { "--max-pending", "1.5", "--max-pending takes a whole number" },
    { "--log-format", "xml", "“text” or “json”" },
    { "--plugin", "", "cannot be empty" },
    { "--frobnicate", NULL, "--frobnicate" },
    { "git.json", NULL, "a plugin is named with --plugin" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *out = NULL;
      g_autofree char *err = NULL;

      g_assert_cmpint (
          mcp_test_run (MCP_TEST_STRV (SERVER, cases[i][0], cases[i][1]), NULL, NULL, &out, &err),
          ==, 2);
      g_assert_cmpstr (out, ==, "");
      mcp_assert_contains (err, cases[i][2]);
    }
}

static McpTestPeer *
serve_defaults (const char *home)
{
  g_autofree char *config = g_strconcat ("XDG_CONFIG_HOME=", home, "/config", NULL);
  g_autofree char *data = g_strconcat ("XDG_DATA_HOME=", home, "/data", NULL);
  g_autofree char *config_dirs = g_strconcat ("XDG_CONFIG_DIRS=", home, "/etc", NULL);
  g_autofree char *data_dirs = g_strconcat ("XDG_DATA_DIRS=", home, "/usr", NULL);
  McpTestPeer *peer = mcp_test_peer_spawn_full (
      MCP_TEST_HANDSHAKE,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER),
                       .env = MCP_TEST_STRV (config, data, config_dirs, data_dirs) });

  mcp_test_peer_handshake (peer);
  return peer;
}

static void
test_falls_back_to_diagnostics (void)
{
  g_autoptr (McpTestDir) home = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_defaults (home);

  mcp_test_peer_wait_stderr (peer, "To add tools");
  g_assert_true (g_str_has_prefix (list_tools (peer), "echo sleep"));

  /* Following the advice needs no restart, though the directory did not exist. */
  mcp_test_dir_write_json (home, "config/mcp-glib/plugins/a.json",
                           "{'module': 'diagnostics', 'prefix': 'new_'}");
  mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");
  mcp_assert_contains (list_tools (peer), "new_echo");
  mcp_test_peer_finish (peer);
}

static void
test_default_directories (void)
{
  static const char *const files[][2] = {
    { "config/mcp-glib/plugins/a.json", "mine_" }, { "data/mcp-glib/plugins/b.json", "data_" },
    { "etc/mcp-glib/plugins/c.json", "etc_" },     { "usr/mcp-glib/plugins/a.json", "hidden_" },
    { "usr/mcp-glib/plugins/d.json", "usr_" },
  };
  g_autoptr (McpTestDir) home = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    mcp_test_dir_write_json (home, files[i][0],
                             "{'module': 'diagnostics', 'include': ['echo'], 'prefix': '%s'}",
                             files[i][1]);
  peer = serve_defaults (home);

  g_assert_cmpstr (list_tools (peer), ==, "mine_echo data_echo etc_echo usr_echo");
  mcp_test_peer_finish (peer);
  g_assert_cmpstr (mcp_test_peer_get_stderr (peer), ==, "");
}

static void
test_diagnostics (const char *revision)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (revision, SERVER, "--plugin", "diagnostics",
                                                      "--max-concurrency=1", NULL);
  gint64 ids[200];

  mcp_test_peer_handshake (peer);
  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    ids[i] = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");

  /* It would be queued behind those, if the module had a limit. */
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': 'héllo'}"),
                          "result.content[0].text", "héllo");
  mcp_assert_json_string (mcp_test_peer_call (peer, "sleep", "{'ms': 1.5}"),
                          "result.content[0].text", "Slept 1.5 ms");
  mcp_assert_failure (mcp_test_peer_call (peer, "sleep", "{'ms': -1}"), "invalid_arguments");

  mcp_test_peer_signal (peer, SIGTERM);
  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    mcp_assert_failure (mcp_test_peer_wait_response (peer, ids[i]), "shutdown");
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 0);
}

static void
test_limits (void)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin=diagnostics", "--timeout", "0.05",
                           "--max-message-size", "1000", "--max-depth", "6", NULL);
  g_autofree char *text = g_strnfill (1000, 'x');

  mcp_assert_json (
      mcp_assert_failure (mcp_test_peer_call (peer, "sleep", "{'ms': 1e300}"), "timeout"),
      "timeout_seconds", "0.05");
  mcp_assert_json_contains (mcp_test_peer_call (peer, "echo", "{'text': '%s'}", text),
                            "error.message", "1000");
  mcp_assert_json_contains (mcp_test_peer_call (peer, "echo", "{'text': [[[[[]]]]]}"),
                            "error.message", "6");
  mcp_test_peer_finish (peer);
}

static void
test_drain_limit (void)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin=diagnostics", "--drain-timeout",
                           "0.05", "--max-pending", "1", NULL);
  gint64 id = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");

  mcp_assert_failure (mcp_test_peer_call (peer, "echo", "{'text': ''}"), "overloaded");
  mcp_test_peer_finish (peer);
  mcp_assert_failure (mcp_test_peer_wait_response (peer, id), "shutdown");
}

static void
test_stdout_is_protocol_only (void)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin", FIXTURE_MODULE),
                       .env = MCP_TEST_STRV ("G_MESSAGES_DEBUG=all") });

  g_assert_cmpstr (call_text (peer, "print"), ==, "plain");
  mcp_test_peer_finish (peer);
  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from printf");
  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from write");
  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from g_debug");
}

static void
test_exits_with_stuck_worker (void)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin",
                                                      FIXTURE_MODULE, "--timeout=0.5", NULL);

  mcp_assert_failure (mcp_test_peer_call (peer, "stick", "{}"), "timeout");
  mcp_test_peer_finish (peer);

  /* The worker may still use what the module would free. */
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), "unloaded"));
}

static void
test_json_log (void)
{
  g_autoptr (JsonNode) line = NULL;
  g_autofree char *err = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (SERVER, "--log-format", "json", "--plugin", "nope"),
                                 NULL, "", NULL, &err),
                   ==, 0);
  line = mcp_test_json_parse (err);
  mcp_assert_json_contains (line, "message", "There is no module “nope”");
}

static void
test_check_warns (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autofree char *report = NULL;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'module': 'fixture', 'prefix': 'my.', 'include': ['t'], 'settings':"
                           "{'load': 'later'}, 'tools': {'t': {'reply': '',"
                           "'description': 'Red\\u001b[31m\\nmore'}}}");
  report = check_dir (dir, 0);

  mcp_assert_contains (report, "Red [31m\n");
  mcp_assert_contains (report, "Warnings:\n  my.t: ");
  mcp_assert_contains (report, "test://a/people/{name}");
  mcp_assert_contains (report, "Tools: 1, warnings: 1, problems: 0");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/program/usage-errors", test_usage_errors);
  g_test_add_func ("/program/falls-back-to-diagnostics", test_falls_back_to_diagnostics);
  g_test_add_func ("/program/default-directories", test_default_directories);
  mcp_test_add_eras ("/program/diagnostics", test_diagnostics);
  g_test_add_func ("/program/limits", test_limits);
  g_test_add_func ("/program/drain-limit", test_drain_limit);
  g_test_add_func ("/program/stdout-is-protocol-only", test_stdout_is_protocol_only);
  g_test_add_func ("/program/exits-with-stuck-worker", test_exits_with_stuck_worker);
  g_test_add_func ("/program/json-log", test_json_log);
  g_test_add_func ("/program/check-warns", test_check_warns);

  return g_test_run ();
}
