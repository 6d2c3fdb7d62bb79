/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-test.h"

#include <glib/gstdio.h>
#include <mcp-glib.h>

/* Runs mcp-glib doctor with @dir as its whole world. @settings are more variables, or NULL. */
static JsonNode *
examine (const char *dir, int status, const char *const *settings)
{
  static const char *const folders[] = { "HOME",           "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS",
                                         "XDG_DATA_HOME",  "XDG_DATA_DIRS",   "XDG_RUNTIME_DIR",
                                         "XDG_STATE_HOME", "CODEX_HOME" };
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) env = NULL;
  const CliOutput *output;

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *variable = g_strconcat (folders[i], "=", dir, NULL);

      g_strv_builder_add (builder, variable);
    }

  g_strv_builder_add (builder, "DBUS_SESSION_BUS_ADDRESS");
  if (settings != NULL)
    g_strv_builder_addv (builder, (const char **) settings);
  env = g_strv_builder_end (builder);

  g_assert_no_errno (g_chdir (dir));
  output =
      cli_run_full (status, (const char *const *) env, NULL, MCP_TEST_STRV ("doctor", "--json"));
  g_assert_no_errno (g_chdir ("/"));

  return mcp_test_json_parse (output->out);
}

static void
assert_finding (JsonNode *report, const char *check, const char *result, const char *detail)
{
  JsonArray *findings = json_node_get_array (mcp_test_json_find (report, "findings"));
  g_autofree char *text = mcp_json_to_string (report, TRUE);

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonNode *finding = json_array_get_element (findings, i);

      if (g_str_equal (mcp_test_json_string (finding, "check"), check) &&
          g_str_equal (mcp_test_json_string (finding, "result"), result) &&
          strstr (mcp_test_json_string (finding, "detail"), detail) != NULL)
        {
          g_assert_cmpint (mcp_test_json_find (finding, "remedy") == NULL, ==,
                           g_str_equal (result, "ok"));
          return;
        }
    }

  g_error ("No %s %s with “%s” in %s", check, result, detail, text);
}

static void
test_bare_machine (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (JsonNode) report = examine (dir, 0, NULL);

  assert_finding (report, "server", "ok", SERVER);
  assert_finding (report, "plugins", "ok", "problems: 0");
  assert_finding (report, "hosts", "warning", "No host");
  assert_finding (report, "bus", "warning", "DBUS_SESSION_BUS_ADDRESS");
}

static void
test_manifests (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (JsonNode) report = NULL;

  mcp_test_dir_write (dir, "mcp-glib/plugins/broken.json", "{\n  \"module\": }");
  mcp_test_dir_write_json (dir, "mcp-glib/plugins/odd.json",
                           "{'module': 'diagnostics', 'prefix': 'a.'}");
  mcp_test_dir_write_json (dir, "mcp-glib/plugins/gone.json",
                           "{'module': 'exec', 'tools': {'t': {'argv': ['no-such-program']}}}");
  report = examine (dir, 1, NULL);

  assert_finding (report, "plugins", "problem", "broken.json:2:");
  assert_finding (report, "plugins", "problem", "no-such-program");
  assert_finding (report, "plugins", "warning", "a.echo");
}

static void
test_hosts (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (JsonNode) report = NULL;

  mcp_test_dir_write_json (
      dir, ".mcp.json",
      "\n{'mcpServers': {'a': {'command': 'sh'}, 'b': {'command': '${X}/b'}, 'c': {'url': 'u'}}}");
  mcp_test_dir_write_json (dir, ".cursor/mcp.json",
                           "{'mcpServers': {'moved': {'command': '/no/such/program'}}}");
  mcp_test_dir_write (dir, ".gemini/settings.json", "{");
  mcp_test_dir_write (dir, "config.toml", "[mcp_servers.lost]\ncommand = 'no-such-program'\n");
  report = examine (dir, 1, NULL);

  assert_finding (report, "hosts", "ok", ".mcp.json (commands: 2)");
  assert_finding (report, "hosts", "problem", "moved");
  assert_finding (report, "hosts", "problem", "settings.json");
  assert_finding (report, "hosts", "problem", "“no-such-program” of “lost”");
}

static void
test_bus (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *daemon = g_find_program_in_path ("dbus-daemon");
  const char *socket = mcp_test_dir_path (dir, "bus");
  g_autofree char *address = g_strconcat ("--address=unix:path=", socket, NULL);
  g_autoptr (McpTestPeer) bus = NULL;
  g_autoptr (JsonNode) alive = NULL;
  g_autoptr (JsonNode) dead = NULL;

  if (daemon == NULL)
    {
      mcp_test_skip_missing ("dbus-daemon");
      return;
    }

  bus = mcp_test_peer_spawn (MCP_TEST_STATELESS, daemon, "--session", "--nofork",
                             "--print-address=2", address, NULL);
  mcp_test_peer_wait_stderr (bus, "guid=");
  alive = examine (dir, 0, NULL);
  assert_finding (alive, "bus", "ok", socket);

  mcp_test_peer_signal (bus, SIGKILL);
  mcp_test_peer_wait_exit (bus);
  dead = examine (dir, 1, NULL);
  assert_finding (dead, "bus", "problem", socket);
}

static void
test_missing_runtime (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (JsonNode) report = examine (dir, 0, MCP_TEST_STRV ("PATH=/nonexistent"));

  assert_finding (report, "gjs", "warning", "missing");
}

#ifdef LIBRARY_DIR
static void
test_overrides (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *gjs = g_find_program_in_path ("gjs");
  g_autoptr (JsonNode) report = NULL;

  if (gjs == NULL)
    {
      mcp_test_skip_missing ("gjs");
      return;
    }

  report = examine (dir, 0,
                    MCP_TEST_STRV ("GI_TYPELIB_PATH=" LIBRARY_DIR, "LD_LIBRARY_PATH=" LIBRARY_DIR,
                                   "PYTHONPATH=" OVERRIDES_DIR "/python",
                                   "GJS_PATH=" OVERRIDES_DIR "/gjs", "PYTHONDONTWRITEBYTECODE=1"));
  assert_finding (report, "python", "ok", "override");
  assert_finding (report, "gjs", "ok", "override");
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/doctor/bare-machine", test_bare_machine);
  g_test_add_func ("/doctor/manifests", test_manifests);
  g_test_add_func ("/doctor/hosts", test_hosts);
  g_test_add_func ("/doctor/bus", test_bus);
  g_test_add_func ("/doctor/missing-runtime", test_missing_runtime);

#ifdef LIBRARY_DIR
  g_test_add_func ("/doctor/overrides", test_overrides);
#endif

  return g_test_run ();
}
