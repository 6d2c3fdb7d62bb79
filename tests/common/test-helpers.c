/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every other test trusts these helpers, so show that they notice what they claim to. */

#include "mcp-test.h"

#include <dlfcn.h>
#include <signal.h>

static void
test_paths_and_quotes (void)
{
  g_autoptr (JsonNode) root =
      mcp_test_json_parse ("{'a': [1, {'b.c': \"it's\"}, 'say \"hi\"'], 'n': null, 'd': 2.0}");

  mcp_assert_json_string (root, "a[1][b.c]", "it's");
  mcp_assert_json_string (root, "a[-1]", "say \"hi\"");
  mcp_assert_json (root, "n", "null");
  mcp_assert_json (root, "d", "2");
  mcp_assert_json_includes (root, "", "{'a': [1, {}, 'say \"hi\"']}");
  mcp_assert_json_absent (root, "a[3]");
  mcp_assert_json_absent (root, "n.x");
  g_assert_cmpuint (mcp_test_json_length (root, "a"), ==, 3);
}

static void
test_extra_member_is_not_equal (void)
{
  if (g_test_subprocess ())
    mcp_assert_json (mcp_test_json_parse ("{'a': {'b': 1, 'c': 2}}"), "", "{'a': {'b': 1}}");

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("*should equal*");
}

typedef struct
{
  const char *name;
  const char *output;
  const char *complaint;
  gboolean needs_schema;
} BadServer;

static const BadServer bad_servers[] = {
  { "banner", "Welcome", "*Welcome*" },
  { "two-answers",
    "{'jsonrpc':'2.0','id':1,'result':{'tools':[]}}\n{'jsonrpc':'2.0','id':1,'result':{'tools':[]}"
    "}",
    "*no request is waiting*" },
  { "wrong-result", "{'jsonrpc':'2.0','id':1,'result':{'content':[]}}", "*not a ListToolsResult*",
    TRUE },
  { "wrong-notification", "{'jsonrpc':'2.0','method':'notifications/progress','params':{}}",
    "*not a ProgressNotification*", TRUE },
};

static void
test_bad_server (gconstpointer data)
{
  const BadServer *server = data;
  g_autofree char *schemas = mcp_test_find_data ("mcp-schema");

  if (server->needs_schema && schemas == NULL)
    {
      g_test_skip ("The official schemas are absent");
      return;
    }

  if (g_test_subprocess ())
    {
      g_autofree char *output = mcp_test_json_requote (server->output);
      g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (
          MCP_TEST_HANDSHAKE, "sh", "-c", "read -r line; echo \"$0\"", output, NULL);

      mcp_test_peer_request (peer, "tools/list", NULL);
      mcp_test_peer_finish (peer);
      return;
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr (server->complaint);
}

static void
test_stdio_kinds (const char *revision)
{
  guint fds = 0;

  for (McpTestStdio stdio = MCP_TEST_STDIO_PIPE; stdio <= MCP_TEST_STDIO_FILE; stdio++)
    {
      McpTestSpawn options = { .argv = MCP_TEST_STRV ("cat"), .stdio = stdio };
      McpTestPeer *peer = mcp_test_peer_spawn_full (revision, &options);
      g_autofree char *text = g_strnfill (1 << 20, 'x');

      mcp_test_peer_send_call (peer, "echo", "{'text': '%s'}", text);
      mcp_test_peer_finish (peer);
      mcp_assert_json_string (mcp_test_peer_wait_method (peer, "tools/call"),
                              "params.arguments.text", text);
      mcp_test_peer_assert_quiet (peer);
      mcp_test_peer_free (peer);

      if (fds == 0)
        fds = mcp_test_count_fds (0);
    }

  mcp_test_assert_fds_at_most (0, fds);
  mcp_test_assert_no_children (0);
}

static void
test_descendants (void)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (
      MCP_TEST_HANDSHAKE, "sh", "-c", "exec 3<&0; cat <&3 & echo ready >&2; wait", NULL);
  g_autoptr (GArray) descendants = NULL;

  mcp_test_peer_wait_stderr (peer, "ready");
  descendants = mcp_test_list_descendants (mcp_test_peer_get_pid (peer));
  g_assert_cmpuint (descendants->len, ==, 1);

  mcp_test_peer_signal (peer, SIGKILL);
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, -SIGKILL);
  g_assert_true (mcp_test_process_is_running (g_array_index (descendants, GPid, 0)));

  mcp_test_peer_close_input (peer);
  mcp_test_peer_assert_no_process_left (peer);
  g_assert_false (mcp_test_process_is_running (g_array_index (descendants, GPid, 0)));
}

static void
test_symbolizer_is_no_leak (gconstpointer symbol)
{
  void (*symbolize) (void *pc, const char *format, char *buffer, size_t size) = symbol;
  guint fds = mcp_test_count_fds (0);
  char name[64];

  symbolize (__builtin_return_address (0), "%f", name, sizeof name);

  g_assert_cmpuint (mcp_test_count_fds (0), ==, fds);
  mcp_test_assert_no_children (0);
}

static void
test_run (void)
{
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV ("sh", "-c", "cat; echo $A$HOME >&2; exit 3"),
                                 MCP_TEST_STRV ("A=a", "HOME"), "in", &out, &err),
                   ==, 3);
  g_assert_cmpstr (out, ==, "in");
  g_assert_cmpstr (err, ==, "a\n");
}

static void
test_nginx (void)
{
  g_autoptr (McpTestNginx) nginx = mcp_test_nginx_start (NULL, "return 204;");

  if (nginx != NULL)
    mcp_test_wait_for_port (mcp_test_nginx_get_port (nginx));
}

int
main (int argc, char **argv)
{
  gconstpointer symbolize = dlsym (RTLD_DEFAULT, "__sanitizer_symbolize_pc");

  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/helpers/json/paths-and-quotes", test_paths_and_quotes);
  g_test_add_func ("/helpers/json/extra-member-is-not-equal", test_extra_member_is_not_equal);
  for (gsize i = 0; i < G_N_ELEMENTS (bad_servers); i++)
    {
      g_autofree char *path = g_strconcat ("/helpers/peer/refuses/", bad_servers[i].name, NULL);

      g_test_add_data_func (path, &bad_servers[i], test_bad_server);
    }
  mcp_test_add_eras ("/helpers/peer/stdio-kinds", test_stdio_kinds);
  g_test_add_func ("/helpers/peer/descendants", test_descendants);
  if (symbolize != NULL)
    g_test_add_data_func ("/helpers/symbolizer-is-no-leak", symbolize, test_symbolizer_is_no_leak);
  g_test_add_func ("/helpers/run", test_run);
  g_test_add_func ("/helpers/nginx", test_nginx);

  return g_test_run ();
}
