/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A host's file means what it means to that host. */

#include <glib/gstdio.h>

#include "program-helpers.h"

/* A server that writes down how it was started. */
#define RECORDER                                                                    \
  "#!/bin/sh\n"                                                                     \
  "printf '%%s|%%s|%%s|%%s' \"$(pwd -P)\" \"$WORD\" \"$OTHER\" \"$*\" >%s/record\n" \
  "exec " SERVER " --plugin diagnostics\n"

#define SERVERS(entry) "'mcpServers': {'a': {'command': 'recorder', " entry "}}"
#define VSCODE(entry) "'servers': {'a': {'command': 'recorder', " entry "}}"

/* The home folder is home/, and the server is started in work/ with TOKEN=t and OTHER=o. */
typedef struct
{
  const char *name;
  const char *path;
  const char *members;
  const char *record;  /* a pattern; NULL if the server must not start */
  const char *message; /* that is printed, or NULL */
  const char *env_file;
} Case;

static const Case cases[] = {
  { "user-workspace", "home/.cursor/mcp.json", SERVERS ("'args': ['${workspaceFolder}']"),
    "*/work|*|*/work" },
  { "user-workspace-vscode", "home/.config/Code/User/mcp.json",
    VSCODE ("'args': ['${workspaceFolder}']"), "*/work|*|*/work" },
  { "project-workspace", "project/.vscode/mcp.json", VSCODE ("'args': ['${workspaceFolder}']"),
    "*/project|*|*/project" },
  { "project-cwd", "project/.vscode/mcp.json", VSCODE ("'cwd': '.vscode'"), "*/project/.vscode|*" },
  { "own-file", "home/.mine/servers.json", SERVERS ("'args': ['${workspaceFolder}']"),
    "*/.mine|*|*/work" },

  { "gemini-names", "home/.gemini/settings.json",
    SERVERS ("'env': {'WORD': 'a $TOKEN.'}, 'args': ['$TOKEN', '$MCP_UNSET', '$']"),
    "*|a t.|*|t $MCP_UNSET $" },
  { "copied-names", "project/host.json",
    SERVERS ("'env': {'WORD': '$TOKEN', 'OTHER': 'pa$TOKEN'}, 'args': ['$TOKEN']"),
    "*|t|pa$TOKEN|$TOKEN" },
  { "vscode-names", "project/.vscode/mcp.json", VSCODE ("'env': {'WORD': '$TOKEN'}"),
    "*|$TOKEN|*" },
  { "own-variable", "project/host.json",
    SERVERS ("'args': ['A:${WORD}', '${TOKEN}'], 'env': {'WORD': 'w', 'TOKEN': '${TOKEN}'}"),
    "*|w|*|A:${WORD} t" },
  { "digits", "project/host.json",
    SERVERS ("'args': [9223372036854775809, 1e3], 'env': {'WORD': 1.10}"),
    "*|1.10|*|9223372036854775809 1e3" },

  { "env-file", "project/.vscode/mcp.json",
    VSCODE ("'envFile': '${workspaceFolder}/.env', 'env': {'OTHER': 'own'}"), "*|p#${TOKEN}|own|",
    NULL,
    "\xef\xbb\xbf# why\r\n\r\nWORD=first\r\nexport WORD = p#${TOKEN} # "
    "note\r\nOTHER=file\r\nEMPTY=" },
  { "env-file-quotes", "project/.vscode/mcp.json", VSCODE ("'envFile': '.env'"),
    "*|a # \"b\"\nc\nd|\\n é|", NULL, "WORD=\"a # \\\"b\\\"\\nc\nd\"\nOTHER='\\n é' # note\n" },
  { "env-file-broken", "project/.vscode/mcp.json", VSCODE ("'envFile': '.env'"), NULL,
    ".env:2: Expected NAME=value", "A=1\nWORD=\"open\n" },
  { "env-file-missing", "project/.vscode/mcp.json", VSCODE ("'envFile': '.env'"), NULL,
    "project/.env: No such file" },

  { "inherit-at-top", "project/host.json", "'inherit_env': true, " SERVERS ("'args': []"), "*|o|" },
  { "inherit-in-entry", "project/host.json",
    "'settings': {'inherit_env': true}, " SERVERS ("'inherit_env': false"), "*|||" },
  { "settings-at-top", "project/host.json",
    "'settings': {'inherit_env': false, 'env': {'WORD': '$${TOKEN}'}}, 'mcpServers': {'b': "
    "{'command': 'recorder'}, 'a': {'command': 'recorder'}}",
    "*|${TOKEN}||" },
  { "settings-in-entry", "project/host.json",
    "'settings': {'inherit_env': false}, " SERVERS ("'settings': {'inherit_env': true}"), "*|o|" },
  { "settings-misspelt", "project/host.json", SERVERS ("'settings': {'inheritEnv': false}"), NULL,
    "did you mean “inherit_env”" },

  { "sandbox-vscode", "project/.vscode/mcp.json", VSCODE ("'sandboxEnabled': true"), NULL,
    "“sandboxEnabled” asks for the host’s sandbox" },
  { "sandbox-off", "project/.vscode/mcp.json",
    "'sandbox': {'network': {}}, " VSCODE ("'sandboxEnabled': false"), "*" },
  { "sandbox-gemini", "home/.gemini/settings.json",
    "'tools': {'sandbox': 'docker'}, " SERVERS ("'args': []"), NULL, "“sandbox” asks for" },
  { "excluded", "home/.gemini/settings.json",
    "'mcp': {'allowed': ['a'], 'excluded': ['a']}, " SERVERS ("'args': []"), NULL,
    "“a” is skipped" },
  { "not-allowed", "home/.gemini/settings.json",
    "'mcp': {'allowed': ['b']}, " SERVERS ("'args': []"), NULL, "“a” is skipped" },
  { "allowed", "home/.gemini/settings.json",
    "'mcp': {'allowed': ['a'], 'excluded': ['b']}, " SERVERS ("'args': []"), "*" },
  { "tool-lists", "project/host.json",
    "'tools': {'exclude': ['sleep']}, " SERVERS ("'tools': ['echo', 'sleep']"), "*", "Tools: 1," },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *script = g_strdup_printf (RECORDER, dir);
  g_autofree char *home = g_strconcat ("HOME=", dir, "/home", NULL);
  g_autofree char *search_path = g_strconcat ("PATH=", dir, "/work:", g_getenv ("PATH"), NULL);
  const char *path = mcp_test_dir_write_json (dir, test->path, "{%s}", test->members);
  g_autofree char *output = NULL;
  g_autofree char *record = NULL;

  g_assert_no_errno (g_chmod (mcp_test_dir_write (dir, "work/recorder", script), 0755));
  if (test->env_file != NULL)
    mcp_test_dir_write (dir, "project/.env", test->env_file);

  mcp_test_run (MCP_TEST_STRV ("sh", "-c", "cd \"$0\" && exec \"$@\" 2>&1",
                               mcp_test_dir_path (dir, "work"), SERVER, "--check", "--plugin",
                               path),
                MCP_TEST_STRV (home, search_path, "TOKEN=t", "OTHER=o", "LC_ALL=C.UTF-8"), NULL,
                &output, NULL);

  g_file_get_contents (mcp_test_dir_path (dir, "record"), &record, NULL, NULL);
  if (test->record != NULL ? !g_pattern_match_simple (test->record, record ?: "") || record == NULL
                           : record != NULL)
    g_test_fail_printf ("Started as %s: %s", record ?: "nothing", output);
  if (test->message != NULL)
    mcp_assert_contains (output, test->message);
}

#define FIXTURE "{'command': '" SERVER "', 'args': ['--plugin', '" FIXTURE_MODULE "']%s}"

static GPid
get_pid (McpTestPeer *peer, const char *tool)
{
  return mcp_test_json_int (mcp_test_peer_call (peer, tool, "{}"), "result.structuredContent.pid");
}

static void
test_entries_come_and_go (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  GPid pid;

  mcp_test_dir_write_json (
      dir, "host.json",
      "{'include': ['settings'], 'mcpServers': {'a': " FIXTURE ", 'b': " FIXTURE "}}", "", "");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  pid = get_pid (peer, "a_settings");
  get_pid (peer, "b_settings");

  mcp_test_dir_write (dir, "host.json", "{");
  mcp_test_peer_wait_stderr (peer, "“host” keeps its previous version");
  mcp_test_dir_write_json (dir, "host.json",
                           "{'include': ['settings'], 'mcpServers': {'a': " FIXTURE "}}", "");
  wait_for_tools (peer, "a_settings");
  g_assert_cmpint (get_pid (peer, "a_settings"), ==, pid);

  /* Unlike a broken edit, a demand for a sandbox does not leave the old version running. */
  mcp_test_dir_write_json (dir, "host.json",
                           "{'include': ['settings'], 'mcpServers': {'a': " FIXTURE "}}",
                           ", 'sandboxEnabled': true");
  wait_for_tools (peer, "");
  mcp_test_assert_process_ends (pid);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/hosts/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/hosts/entries-come-and-go", test_entries_come_and_go);

  return g_test_run ();
}
