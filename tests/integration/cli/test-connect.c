/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Servers that already run: --socket, --url and the bridge to them. */

#include "cli-test.h"

#include <signal.h>

#define TOKEN "s3cret-0123456789abcdef"

typedef struct
{
  McpTestDir *dir;
  McpTestPeer *process;
  const char *option;
  const char *address;
  const char *token_file;
} Server;

static Server *
server_new_on_socket (void)
{
  Server *self = g_new0 (Server, 1);

  self->dir = mcp_test_dir_new ();
  self->option = "--socket";
  self->address = mcp_test_dir_path (self->dir, "socket");
  self->process = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin", "diagnostics",
                                       "--socket", self->address, NULL);
  mcp_test_peer_wait_stderr (self->process, self->address);

  return self;
}

#ifdef HAVE_HTTP
static char *
wait_for_url (McpTestPeer *server)
{
  const char *start;

  mcp_test_peer_wait_stderr (server, " http");
  mcp_test_peer_wait_stderr (server, "/mcp");
  start = strstr (mcp_test_peer_get_stderr (server), " http") + 1;

  return g_strndup (start, strstr (start, "/mcp") + strlen ("/mcp") - start);
}

static Server *
server_new_on_http (gboolean with_token)
{
  Server *self = g_new0 (Server, 1);
  g_autofree char *url = NULL;

  self->dir = mcp_test_dir_new ();
  self->option = "--url";
  self->token_file = mcp_test_dir_write (self->dir, "token", TOKEN "\n");
  self->process = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin", "diagnostics",
                                       "--http", "127.0.0.1:0", with_token ? "--token-file" : NULL,
                                       self->token_file, NULL);
  url = wait_for_url (self->process);
  self->address = g_intern_string (url);

  return self;
}
#endif

static void
server_free (Server *self)
{
  mcp_test_peer_free (self->process);
  mcp_test_dir_free (self->dir);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Server, server_free)

static void
test_idempotency_key (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *state = g_strconcat ("XDG_STATE_HOME=", dir, NULL);
  const char *path = mcp_test_dir_path (dir, "socket");
  g_autoptr (McpTestPeer) server = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin", "diagnostics", "--socket", path),
                       .env = MCP_TEST_STRV (state) });

  mcp_test_peer_wait_stderr (server, path);
  cli_run (0, "call", "echo", "text=one", "--idempotency-key", "k", "--socket", path);
  mcp_assert_contains (
      cli_run (1, "call", "echo", "text=two", "--idempotency-key", "k", "--socket", path)->out,
      "other arguments");
}

static void
test_call_on_socket (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autofree char *too_long = g_strnfill (200, 'x');

  g_assert_cmpstr (cli_run (0, "call", "echo", "text=5", "--socket", server->address)->out, ==,
                   "5\n");
  mcp_assert_contains (cli_run (2, "list", "--socket", too_long)->err, "too long");
  mcp_assert_contains (cli_run (2, "connect", "--", SERVER)->err, "directly");
}

static void
test_stats (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autoptr (JsonNode) json = NULL;
  const char *out;

  mcp_assert_contains (cli_run (0, "stats", "--socket", server->address)->out, "No tool");
  cli_run (0, "call", "sleep", "ms=110", "--socket", server->address);
  cli_run (1, "call", "sleep", "--socket", server->address);

  out = cli_run (0, "stats", "--socket", server->address, "--protocol-version", "2024-11-05")->out;
  g_assert_true (
      g_regex_match_simple ("^sleep +2 +1 +0 +0 .*s +\\S*█\\S*█·*$", out, G_REGEX_MULTILINE, 0));
  g_assert_null (strstr (out, "server_stats"));

  json = mcp_test_json_parse (cli_run (0, "stats", "--json", "--socket", server->address)->out);
  mcp_assert_json_includes (json, "tools[1]", "{'name': 'sleep', 'calls': 2}");

  mcp_assert_contains (cli_run (1, "stats", "--", FIXTURE)->err, "--plugin diagnostics");
}

/* It goes on until its reader has had enough. */
static void
test_stats_watch (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  const char *script = "\"$0\" stats --json --interval 0.01 --socket \"$1\" | sed -n '3{p;q}'";
  g_autofree char *out = NULL;
  g_autoptr (JsonNode) third = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV ("sh", "-c", script, CLI, server->address), NULL,
                                 NULL, &out, NULL),
                   ==, 0);
  third = mcp_test_json_parse (out);
  mcp_assert_json (third, "tools[0].calls", "2");
}

static void
assert_bridge_drains (Server *server, const char *revision)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (revision, CLI, "connect", server->option, server->address, NULL);
  g_autofree char *large = g_strnfill (500000, 'x');
  gint64 ids[20];

  mcp_test_peer_handshake (peer);
  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    ids[i] = i % 2 ? mcp_test_peer_send_call (peer, "sleep", "{'ms': 100}")
                   : mcp_test_peer_send_call (peer, "echo", "{'text': '%s'}", large);
  mcp_test_peer_finish (peer);

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      JsonNode *response = mcp_test_peer_take_response (peer, ids[i]);

      mcp_assert_json_contains (response, "result.content[0].text", i % 2 ? "" : large);
      mcp_assert_json_absent (response, "result.isError");
    }
}

static void
test_socket_bridge_drains (const char *revision)
{
  g_autoptr (Server) server = server_new_on_socket ();

  assert_bridge_drains (server, revision);
}

static void
test_socket_bridge_loses_server (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, CLI, "connect", "--socket", server->address, NULL);
  gint64 pending;

  mcp_test_peer_handshake (peer);
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}"));
  pending = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");
  mcp_test_peer_ping (peer);
  mcp_test_peer_signal (server->process, SIGKILL);

  mcp_assert_json_contains (mcp_test_peer_wait_response (peer, pending), "error.message",
                            "may have run");
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 3);
  mcp_test_peer_assert_quiet (peer);
}

static void
test_socket_bridge_drain_timeout (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, CLI, "connect", "--socket", server->address,
                           "--drain-timeout", "0.2", NULL);
  gint64 pending = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");

  mcp_test_peer_close_input (peer);
  mcp_assert_json (mcp_test_peer_wait_response (peer, pending), "error.code", "-32603");
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 4);
}

#ifdef HAVE_HTTP

static void
test_call_on_url (const char *revision)
{
  g_autoptr (Server) server = server_new_on_http (TRUE);
  const char *headers = mcp_test_dir_write (server->dir, "headers",
                                            "X-Other: 1\r\n\nAuthorization: Bearer " TOKEN "\n");
  g_autofree char *from_file = g_strconcat ("@", headers, NULL);
  const char *const credentials[][2] = {
    { "--token-file", server->token_file },
    { "--header", "Authorization: Bearer " TOKEN },
    { "-H", from_file },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (credentials); i++)
    g_assert_cmpstr (cli_run (0, "call", "echo", "text=5", "--url", server->address,
                              credentials[i][0], credentials[i][1], "--protocol-version", revision)
                         ->out,
                     ==, "5\n");

  mcp_assert_contains (cli_run (1, "list", "--url", server->address)->err, "--token-file");
  cli_run (4, "call", "sleep", "ms=40000", "--timeout", "0.3", "--url", server->address,
           "--token-file", server->token_file);
}

/* A host starts both programs without a shell, and an editor may add a BOM and CRLF. */
static void
test_paths_at_home (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *home = g_strconcat ("HOME=", dir, NULL);
  g_autoptr (McpTestPeer) server = NULL;
  g_autofree char *url = NULL;

  mcp_test_dir_write (dir, "token", TOKEN);
  mcp_test_dir_write (dir, "edited-token", "\xef\xbb\xbf" TOKEN "\r\n");
  mcp_test_dir_write_script (dir, "greet", "#!/bin/sh\necho hello\n");
  server = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--allow-command", "~/greet", "--socket",
                                              "~/socket", "--http", "127.0.0.1:0", "--token-file",
                                              "~/token"),
                       .env = MCP_TEST_STRV (home) });
  url = wait_for_url (server);

  cli_run_full (0, MCP_TEST_STRV (home), NULL,
                MCP_TEST_STRV ("list", "--url", url, "--token-file", "~/edited-token"));
  mcp_assert_contains (
      cli_run_full (0, MCP_TEST_STRV (home), NULL,
                    MCP_TEST_STRV ("call", "run_command", "command=greet", "--socket", "~/socket"))
          ->out,
      "hello");
}

static void
test_private_authority (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *key = mcp_test_dir_path (dir, "key.pem");
  const char *certificate = mcp_test_dir_path (dir, "cert.pem");
  g_autoptr (McpTestPeer) server = NULL;
  g_autofree char *url = NULL;

  if (!mcp_test_dir_write_certificate (dir))
    return;

  server =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin", "diagnostics", "--http",
                           "127.0.0.1:0", "--tls-certificate", certificate, "--tls-key", key, NULL);
  url = wait_for_url (server);

  mcp_assert_contains (cli_run (3, "list", "--url", url)->err, "certificate");
  mcp_assert_contains (cli_run (0, "list", "--url", url, "--ca-file", certificate)->out, "echo");
  cli_run (0, "connect", "--url", url, "--ca-file", certificate);
}

static void
test_url_mistakes (void)
{
  static const char *const headers[] = { TOKEN, "Bad Name: " TOKEN, "A: " TOKEN "\r\nB: c" };
  g_autoptr (Server) server = server_new_on_http (FALSE);
  const char *url = server->address;

  for (gsize i = 0; i < G_N_ELEMENTS (headers); i++)
    g_assert_null (strstr (cli_run (2, "list", "--url", url, "-H", headers[i])->err, TOKEN));

  cli_run (2, "list", "--url", "not a URL");
  cli_run (2, "list", "--url", url, "--token-file", "/dev/null");
  cli_run (2, "list", "--url", url, "--ca-file", server->token_file);
  cli_run (2, "list", "--token-file", server->token_file, "--", SERVER);

  mcp_test_peer_signal (server->process, SIGKILL);
  mcp_test_peer_wait_exit (server->process);
  cli_run (3, "list", "--url", url);
  cli_run (3, "connect", "--url", url);
}

static void
test_url_bridge_drains (const char *revision)
{
  g_autoptr (Server) server = server_new_on_http (FALSE);

  assert_bridge_drains (server, revision);
}

static void
test_url_bridge_loses_server (void)
{
  g_autoptr (Server) server = server_new_on_http (TRUE);
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn ("2024-11-05", CLI, "connect", "--url", server->address, "--token-file",
                           server->token_file, NULL);
  gint64 pending;

  mcp_assert_json_string (mcp_test_peer_handshake (peer), "result.serverInfo.name",
                          "mcp-glib-server");
  pending = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': 'hi'}"),
                          "result.content[0].text", "hi");

  mcp_test_peer_signal (server->process, SIGKILL);
  mcp_assert_failure (mcp_test_peer_wait_response (peer, pending), "upstream_error");
  mcp_test_peer_finish (peer);
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), TOKEN));
}

#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/stats/table", test_stats);
  g_test_add_func ("/stats/watch", test_stats_watch);
  g_test_add_func ("/socket/idempotency-key", test_idempotency_key);
  g_test_add_func ("/socket/call", test_call_on_socket);
  mcp_test_add_eras ("/socket/bridge-drains", test_socket_bridge_drains);
  g_test_add_func ("/socket/bridge-loses-server", test_socket_bridge_loses_server);
  g_test_add_func ("/socket/bridge-drain-timeout", test_socket_bridge_drain_timeout);

#ifdef HAVE_HTTP
  mcp_test_add_eras ("/url/call", test_call_on_url);
  g_test_add_func ("/url/private-authority", test_private_authority);
  g_test_add_func ("/url/paths-at-home", test_paths_at_home);
  g_test_add_func ("/url/mistakes", test_url_mistakes);
  mcp_test_add_eras ("/url/bridge-drains", test_url_bridge_drains);
  g_test_add_func ("/url/bridge-loses-server", test_url_bridge_loses_server);
#endif

  return g_test_run ();
}
