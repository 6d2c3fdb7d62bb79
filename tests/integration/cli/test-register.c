/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-test.h"

#include <glib/gstdio.h>

/* Runs mcp-glib register with @dir as the home and the working directory. */
static const CliOutput *
register_full (const char *dir, int status, const char *const *arguments)
{
  g_autofree char *home = g_strconcat ("HOME=", dir, NULL);
  const CliOutput *output;

  g_assert_no_errno (g_chdir (dir));
  output =
      cli_run_full (status, MCP_TEST_STRV (home, "XDG_CONFIG_HOME", "CODEX_HOME"), NULL, arguments);
  g_assert_no_errno (g_chdir ("/"));

  return output;
}

#define register_in(dir, status, ...) \
  register_full (dir, status, MCP_TEST_STRV ("register", __VA_ARGS__))

static JsonNode *
read_json (const char *dir, const char *name)
{
  g_autofree char *text = mcp_test_dir_read (dir, name);

  g_assert_nonnull (text);
  return mcp_test_json_parse (text);
}

static void
assert_file (const char *dir, const char *name, const char *expected)
{
  g_autofree char *text = mcp_test_dir_read (dir, name);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_hosts (void)
{
  static const char *const hosts[][3] = {
    { "claude-code", ".mcp.json", "mcpServers.mcp-glib.command" },
    { "claude-desktop", ".config/Claude/claude_desktop_config.json",
      "mcpServers.mcp-glib.command" },
    { "cursor", ".cursor/mcp.json", "mcpServers.mcp-glib.command" },
    { "gemini", ".gemini/settings.json", "mcpServers.mcp-glib.command" },
    { "vscode", ".config/Code/User/mcp.json", "servers.mcp-glib.command" },
  };
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (JsonNode) project = NULL;
  g_autofree char *toml = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (hosts); i++)
    {
      g_autoptr (JsonNode) file = NULL;

      register_in (dir, 0, hosts[i][0]);
      file = read_json (dir, hosts[i][1]);
      mcp_assert_json_string (file, hosts[i][2], SERVER);
    }

  register_in (dir, 0, "vscode", "--project");
  project = read_json (dir, ".vscode/mcp.json");
  mcp_assert_json_string (project, "servers.mcp-glib.type", "stdio");

  register_in (dir, 0, "codex");
  toml = mcp_test_dir_read (dir, ".codex/config.toml");
  mcp_assert_contains (toml, "[mcp_servers.mcp-glib]\ncommand = \"" SERVER
                             "\"\nargs = []\nenv_vars = [\"DBUS_SESSION");

  mcp_assert_contains (register_in (dir, 2, "emacs")->err, "claude-desktop");
  register_in (dir, 2, "claude-desktop", "--project");
  register_in (dir, 2, "cursor", "--name", "a\"b");
  register_in (dir, 2, "cursor", "--env", "A");
  mcp_assert_contains (register_in (dir, 2, "cursor", "--", "no-such-program")->err, "PATH");
}

static void
test_absolute_paths (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *state = g_strconcat ("--state-dir=", mcp_test_dir_path (dir, "state"), NULL);
  g_autoptr (JsonNode) file = NULL;

  mcp_test_dir_write (dir, "git.json", "");
  mcp_test_dir_write (dir, "exec", "");
  mcp_test_dir_write_script (dir, "run", "#!/bin/sh\n");
  register_in (dir, 0, "claude-code", "--", "--plugin", "git.json", "--plugin", "exec",
               "--state-dir=state", "a\"\\b");
  register_in (dir, 0, "claude-code", "--name", "own", "--", "./run");

  file = read_json (dir, ".mcp.json");
  mcp_assert_json_string (file, "mcpServers.mcp-glib.command", SERVER);
  mcp_assert_json_string (file, "mcpServers.mcp-glib.args[1]", mcp_test_dir_path (dir, "git.json"));
  mcp_assert_json_string (file, "mcpServers.mcp-glib.args[3]", "exec");
  mcp_assert_json_string (file, "mcpServers.mcp-glib.args[4]", state);
  mcp_assert_json_string (file, "mcpServers.mcp-glib.args[5]", "a\"\\b");
  mcp_assert_json_string (file, "mcpServers.own.command", mcp_test_dir_path (dir, "run"));
}

/* With @after NULL, the file must be refused and left alone. */
static void
assert_edit (const char *host, const char *before, const char *after)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();

  mcp_test_dir_write (dir, "f", before);
  register_in (dir, after == NULL, host, "--file", "f", "--name", "n", "--env", "K=v", "--",
               "/bin/sh", "x");
  assert_file (dir, "f", after != NULL ? after : before);
  assert_file (dir, "f.bak", after != NULL ? before : NULL);

  if (after != NULL)
    mcp_assert_contains (
        register_in (dir, 0, host, "--file", "f", "--name", "n", "--", "/bin/sh", "x")->out,
        "already");
}

static void
test_json_is_kept (void)
{
  assert_edit ("cursor",
               "// } top\n"
               "{\n"
               "\t\"mcpServers\": {\n"
               "\t\t\"a\": {\"args\": [\"}\\\"\", 1.50]} // about a\n"
               "\t\t/* \"n\": {} */\n"
               "\t},\n"
               "\t\"z\": 1,\n"
               "}",
               "// } top\n"
               "{\n"
               "\t\"mcpServers\": {\n"
               "\t\t\"a\": {\"args\": [\"}\\\"\", 1.50]}, // about a\n"
               "\t\t/* \"n\": {} */\n"
               "\t\t\"n\": {\n"
               "\t\t\t\"command\": \"/bin/sh\",\n"
               "\t\t\t\"args\": [\"x\"],\n"
               "\t\t\t\"env\": {\n"
               "\t\t\t\t\"K\": \"v\"\n"
               "\t\t\t}\n"
               "\t\t}\n"
               "\t},\n"
               "\t\"z\": 1,\n"
               "}");
  assert_edit ("cursor",
               "\xef\xbb\xbf{\"mcpServers\": {\"n\": {\"command\": \"old\" /* c */, \"args\": "
               "[[]], \"env\": {\"A\": \"b\",}}}}\r\n",
               "\xef\xbb\xbf{\"mcpServers\": {\"n\": {\"command\": \"/bin/sh\" /* c */, \"args\": "
               "[\"x\"], \"env\": {\"A\": \"b\",\r\n  \"K\": \"v\",\r\n}}}}\r\n");
}

static void
test_toml_is_kept (void)
{
  assert_edit ("codex",
               "note = '''\n[mcp_servers.n]\n'''\n"
               "[mcp_servers.\"n\"] # ours\n"
               "args = [\n  \"]\", # old\n]\n"
               "env_vars = [] # none\n"
               "\n# next\n[[other]]\ncommand = 'x'",
               "note = '''\n[mcp_servers.n]\n'''\n"
               "[mcp_servers.\"n\"] # ours\n"
               "args = [\"x\"]\n"
               "env_vars = [] # none\n"
               "command = \"/bin/sh\"\n"
               "\n# next\n[[other]]\ncommand = 'x'\n"
               "\n[mcp_servers.n.env]\nK = \"v\"\n");
}

static void
test_refusals (void)
{
  assert_edit ("cursor", "{\"mcpServers\": ", NULL);
  assert_edit ("cursor", "{\"mcpServers\": []}", NULL);
  assert_edit ("cursor", "[]", NULL);
  assert_edit ("cursor", "{\"mcpServers\": {\"n\": {\"url\": \"https://example.org\"}}}", NULL);
  assert_edit ("codex", "a = \"open\n", NULL);
  assert_edit ("codex", "a = [1\n", NULL);
  assert_edit ("codex", "mcp_servers = {}\n", NULL);
  assert_edit ("codex", "[mcp_servers]\nn.command = 'x'\n", NULL);
  assert_edit ("codex", "[mcp_servers.n]\nenv = { A = 'b' }\n", NULL);
}

static void
test_dry_run (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *before = "{\n  \"token\": \"secret\",\n  \"mcpServers\": {}\n}\n";
  const char *out;

  mcp_test_dir_write (dir, ".mcp.json", before);
  out = register_in (dir, 0, "claude-code", "--dry-run")->out;

  mcp_assert_contains (out, "+       \"command\": \"" SERVER "\",\n");
  g_assert_null (strstr (out, "secret"));
  assert_file (dir, ".mcp.json", before);
  assert_file (dir, ".mcp.json.bak", NULL);
}

static void
test_link_mode_and_backups (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *real = mcp_test_dir_write (dir, "dotfiles/mcp.json", "{}");
  const char *link = mcp_test_dir_path (dir, ".mcp.json");
  g_autoptr (JsonNode) file = NULL;
  GStatBuf status;

  g_assert_no_errno (g_chmod (real, 0640));
  g_assert_no_errno (symlink (real, link));
  register_in (dir, 0, "claude-code", "--name", "first");
  register_in (dir, 0, "claude-code", "--name", "second");

  file = read_json (dir, "dotfiles/mcp.json");
  g_assert_cmpuint (mcp_test_json_length (file, "mcpServers"), ==, 2);
  g_assert_true (g_file_test (link, G_FILE_TEST_IS_SYMLINK));
  assert_file (dir, ".mcp.json.bak", "{}");

  g_assert_no_errno (g_stat (real, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
  g_assert_no_errno (g_stat (mcp_test_dir_path (dir, ".mcp.json.bak2"), &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/register/hosts", test_hosts);
  g_test_add_func ("/register/absolute-paths", test_absolute_paths);
  g_test_add_func ("/register/json-is-kept", test_json_is_kept);
  g_test_add_func ("/register/toml-is-kept", test_toml_is_kept);
  g_test_add_func ("/register/refusals", test_refusals);
  g_test_add_func ("/register/dry-run", test_dry_run);
  g_test_add_func ("/register/link-mode-and-backups", test_link_mode_and_backups);

  return g_test_run ();
}
