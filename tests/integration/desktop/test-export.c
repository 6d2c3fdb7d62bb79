/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#include <mcp-glib.h>
#include <signal.h>

#define APP "org.example.Test-App"

static GIOStream *
connect_to (const char *id)
{
  g_autoptr (GError) error = NULL;
  GIOStream *stream = mcp_connect_to_application (id, MCP_TEST_HUNG_SECONDS, NULL, &error);

  g_assert_no_error (error);
  return stream;
}

static McpTestPeer *
open_peer (const char *revision, const char *id)
{
  g_autoptr (GIOStream) stream = connect_to (id);
  McpTestPeer *peer = mcp_test_peer_new (revision, stream);

  mcp_test_peer_handshake (peer);
  return peer;
}

static Service *
start_app (const char *when)
{
  return service_start (APP, MCP_TEST_STRV (FIXTURE_APP, APP, when), NULL);
}

static void
assert_works (McpTestPeer *peer)
{
  mcp_assert_json (mcp_test_peer_call (peer, "view", "{'value': 'grid'}"),
                   "result.structuredContent", "{'state': 'grid'}");
  mcp_assert_json_string (mcp_test_peer_call (peer, "context", NULL), "result.content[0].text",
                          "main");
}

static void
assert_exits_well (Service *app)
{
  MCP_TEST_WAIT_UNTIL (g_subprocess_get_identifier (app->process) == NULL);
  g_assert_true (g_subprocess_get_successful (app->process));
}

static void
assert_refused (const char *id, double timeout, McpClientError code, const char *message)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mcp_connect_to_application (id, timeout, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, (int) code);
  mcp_assert_contains (error->message, message);
}

static void
test_sessions_hold (const char *revision)
{
  g_autoptr (Service) app = start_app ("early");
  g_autoptr (McpTestPeer) first = open_peer (revision, APP);
  g_autoptr (McpTestPeer) second = open_peer (revision, APP);

  assert_works (first);
  mcp_test_peer_finish (first);
  mcp_test_run_for (0.2);
  assert_works (second);
  mcp_test_peer_finish (second);
  assert_exits_well (app);
}

static void
test_activation (void)
{
  g_autoptr (McpTestPeer) peer = NULL;
  GPid pid;

  session_add_service_file ("org.example.Slow", "'" FIXTURE_APP "' org.example.Slow late");
  peer = open_peer (MCP_TEST_STATELESS, "org.example.Slow");
  pid = session_get_owner_pid ("org.example.Slow");
  assert_works (peer);
  mcp_test_peer_finish (peer);
  mcp_test_assert_process_ends (pid);
}

static void
test_quit_answers (const char *revision)
{
  g_autoptr (Service) app = start_app ("early");
  g_autoptr (McpTestPeer) peer = open_peer (revision, APP);
  gint64 pending = mcp_test_peer_send_call (peer, "hang", NULL);

  mcp_assert_json_string (mcp_test_peer_call (peer, "quit", NULL), "result.content[0].text",
                          "Done");
  mcp_assert_failure (mcp_test_peer_wait_response (peer, pending), "shutdown");
  mcp_test_peer_wait_output_end (peer);
  assert_exits_well (app);
}

static void
test_crash_fails_calls (void)
{
  g_autoptr (Service) app = start_app ("early");
  g_autoptr (GIOStream) stream = connect_to (APP);
  g_autoptr (McpClient) client = mcp_client_new_for_stream (stream);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GError) error = NULL;

  g_signal_connect_swapped (call, "progress", G_CALLBACK (g_subprocess_force_exit), app->process);
  g_assert_null (mcp_client_call_tool (client, "hang", NULL, call, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
}

static void
test_session_limit (void)
{
  g_autoptr (Service) app = start_app ("early");
  g_autoptr (McpTestPeer) peer = open_peer (MCP_TEST_STATELESS, APP);
  g_autoptr (GPtrArray) streams = g_ptr_array_new_with_free_func (g_object_unref);
  guint n_theirs = mcp_test_count_fds (app->pid);
  guint n_ours = mcp_test_count_fds (0);

  while (streams->len < 63)
    g_ptr_array_add (streams, connect_to (APP));
  assert_refused (APP, MCP_TEST_HUNG_SECONDS, MCP_CLIENT_ERROR_UNREACHABLE, "limit of 64");

  g_ptr_array_set_size (streams, 0);
  mcp_test_assert_fds_at_most (app->pid, n_theirs);
  mcp_test_assert_fds_at_most (0, n_ours);
  assert_works (peer);
}

static void
test_unreachable (void)
{
  g_autoptr (Service) app = start_app ("never");

  session_add_service_file ("org.example.Broken", "/bin/false");

  assert_refused (APP, 30, MCP_CLIENT_ERROR_UNREACHABLE, "does not offer an MCP server");
  assert_refused ("org.example.Absent", 30, MCP_CLIENT_ERROR_UNREACHABLE, "is not running");
  assert_refused ("org.example.Broken", 30, MCP_CLIENT_ERROR_UNREACHABLE, "exited with status 1");
  assert_refused ("notes", 30, MCP_CLIENT_ERROR_UNREACHABLE, "not an application ID");
}

static void
test_frozen (void)
{
  g_autoptr (Service) app = start_app ("early");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  kill (app->pid, SIGSTOP);
  mcp_connect_to_application_async (APP, 3600, cancellable, mcp_test_store_result, &result);
  assert_refused (APP, 0.3, MCP_CLIENT_ERROR_TIMEOUT, "did not answer within 0.3 s");

  g_cancellable_cancel (cancellable);
  g_assert_null (mcp_connect_to_application_finish (mcp_test_wait_result (&result), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_finds_the_bus (void)
{
  g_autofree char *address = g_strdup (g_getenv ("DBUS_SESSION_BUS_ADDRESS"));
  g_autofree char *runtime_dir = g_strdup (g_getenv ("XDG_RUNTIME_DIR"));
  g_autofree char *dead = g_strconcat (address, "-gone", NULL);
  g_autoptr (Service) app = start_app ("early");
  g_autoptr (McpTestPeer) peer = NULL;

  g_unsetenv ("DBUS_SESSION_BUS_ADDRESS");
  peer = open_peer (MCP_TEST_STATELESS, APP);
  assert_works (peer);

  g_setenv ("XDG_RUNTIME_DIR", session_get_home (), TRUE);
  assert_refused (APP, 30, MCP_CLIENT_ERROR_UNREACHABLE, "DBUS_SESSION_BUS_ADDRESS names none");
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", dead, TRUE);
  assert_refused (APP, 30, MCP_CLIENT_ERROR_UNREACHABLE, "Cannot reach the session bus");

  g_setenv ("XDG_RUNTIME_DIR", runtime_dir, TRUE);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
}

static gboolean
accepts (const char *address)
{
  g_autoptr (GIOStream) stream = g_dbus_address_get_stream_sync (address, NULL, NULL, NULL);

  return stream != NULL;
}

static Service *
start_proxy (const char *socket_name, const char *rule, char **out_address)
{
  const char *path = mcp_test_dir_path (session_get_home (), socket_name);
  Service *proxy =
      service_start (NULL,
                     MCP_TEST_STRV ("xdg-dbus-proxy", g_getenv ("DBUS_SESSION_BUS_ADDRESS"), path,
                                    "--filter", rule),
                     NULL);

  *out_address = g_strconcat ("unix:path=", path, NULL);
  MCP_TEST_WAIT_UNTIL (accepts (*out_address));
  return proxy;
}

/* Each side is behind a proxy, with the permissions that Flatpak would give it. */
static void
test_bus_proxy (void)
{
  g_autofree char *address = g_strdup (g_getenv ("DBUS_SESSION_BUS_ADDRESS"));
  g_autofree char *app_address = NULL;
  g_autofree char *host_address = NULL;
  g_autoptr (Service) app_proxy = NULL;
  g_autoptr (Service) host_proxy = NULL;
  g_autoptr (Service) app = NULL;
  g_autoptr (McpTestPeer) peer = NULL;

  if (!session_has ("xdg-dbus-proxy"))
    return;

  app_proxy = start_proxy ("app-proxy", "--own=" APP, &app_address);
  host_proxy = start_proxy ("host-proxy", "--talk=" APP, &host_address);

  g_setenv ("DBUS_SESSION_BUS_ADDRESS", app_address, TRUE);
  app = start_app ("late");
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", host_address, TRUE);
  peer = open_peer (MCP_TEST_HANDSHAKE, APP);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);

  assert_works (peer);
  mcp_test_peer_finish (peer);
  assert_exits_well (app);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/export/sessions-hold", test_sessions_hold);
  g_test_add_func ("/export/activation", test_activation);
  mcp_test_add_eras ("/export/quit-answers", test_quit_answers);
  g_test_add_func ("/export/crash-fails-calls", test_crash_fails_calls);
  g_test_add_func ("/export/session-limit", test_session_limit);
  g_test_add_func ("/export/unreachable", test_unreachable);
  g_test_add_func ("/export/frozen", test_frozen);
  g_test_add_func ("/export/finds-the-bus", test_finds_the_bus);
  g_test_add_func ("/export/bus-proxy", test_bus_proxy);

  return session_run_tests ();
}
