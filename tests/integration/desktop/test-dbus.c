/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#define NAME "org.example.Service"
#define COUNT "dbus://" NAME "/org/example/Service/" NAME "/Count"
#define STATUS "dbus://" MPV "/org/mpris/MediaPlayer2/org.mpris.MediaPlayer2.Player/PlaybackStatus"
#define MANIFEST(more) "{'module': 'dbus', 'settings': {'name': '" NAME "', " more "}}"

static Service *
start_service (void)
{
  return service_start (NAME, MCP_TEST_STRV (FIXTURE_SERVICE, NAME), NULL);
}

static JsonNode *
list_tools (McpTestPeer *peer)
{
  return mcp_test_json_find (mcp_test_peer_request (peer, "tools/list", NULL), "result.tools");
}

static const char *
read_resource (McpTestPeer *peer, const char *uri)
{
  return mcp_test_json_string (mcp_test_peer_request (peer, "resources/read", "{'uri': '%s'}", uri),
                               "result.contents[0].text");
}

static void
assert_changes_to (McpTestPeer *peer, guint n_tools)
{
  /* The first notification may be that the plugin has loaded. */
  do
    mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");
  while (mcp_test_json_length (list_tools (peer), "") != n_tools);
}

static void
test_typed_tools (const char *revision)
{
  g_autoptr (Service) service = start_service ();
  g_autoptr (McpTestPeer) peer =
      session_serve (revision, NULL,
                     MANIFEST ("'methods': [{'name': 'Echo', 'description': 'Echoes',"
                               " 'annotations': {'readOnlyHint': true}}]"));

  mcp_assert_json_includes (
      list_tools (peer), "",
      "[{'name': 'Echo', 'description': 'Echoes', 'annotations': {'readOnlyHint': true},"
      "  'inputSchema': {'required': ['small', 'options', 'arg_2'],"
      "                  'properties': {'small': {'type': 'integer', 'maximum': 255}}},"
      "  'outputSchema': {'required': ['value', 'value_1', 'large']}}]");
  mcp_assert_json (mcp_test_peer_call (peer, "Echo",
                                       "{'small': 255, 'arg_2': '18446744073709551615', 'options':"
                                       " {'a': [1, 'b'], 'c': {'@type': 'g', '@value': 'a{sh}'}}}"),
                   "result.structuredContent",
                   "{'value': 255, 'value_1': {'a': [1, 'b'], 'c': 'a{sh}'},"
                   " 'large': '18446744073709551615'}");
  mcp_assert_json (mcp_test_peer_call (peer, "Exit", NULL), "error.code", "-32602");
  mcp_test_peer_finish (peer);
}

static void
test_bad_arguments (void)
{
  static const char *const options[] = {
    "null",
    "{'@type': 'y', '@value': 256}",
    "{'@type': '()', '@value': []}",
    "{'@type': '{si}', '@value': ['a', 1]}",
    "{'@type': 'h', '@value': 0}",
    "{'@type': 'g', '@value': '()'}",
    "{'@type': 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaai', '@value': []}",
    "[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]",
  };
  g_autoptr (Service) service = start_service ();
  g_autoptr (McpTestPeer) peer =
      session_serve (MCP_TEST_STATELESS, NULL, MANIFEST ("'methods': ['Echo']"));

  mcp_assert_failure (
      mcp_test_peer_call (peer, "Echo", "{'small': 256, 'options': {}, 'arg_2': 0}"),
      "invalid_arguments");
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    mcp_assert_json_contains (
        mcp_assert_failure (mcp_test_peer_call (peer, "Echo",
                                                "{'small': 0, 'options': {'a': %s}, 'arg_2': 0}",
                                                options[i]),
                            "invalid_arguments"),
        "message", "'options'");

  g_assert_cmpstr (read_resource (peer, COUNT), ==, "0");
  mcp_test_peer_finish (peer);
}

static void
test_failures (void)
{
  g_autoptr (Service) service = start_service ();
  g_autoptr (McpTestPeer) peer =
      session_serve (MCP_TEST_STATELESS, NULL, MANIFEST ("'methods': ['Hang', 'Fail', 'Exit']"));
  gint64 cancelled;
  gint64 pending;

  list_tools (peer);
  cancelled = mcp_test_peer_send_call (peer, "Hang", NULL);
  pending = mcp_test_peer_send_call (peer, "Hang", NULL);
  mcp_test_peer_cancel (peer, cancelled);

  mcp_assert_json_includes (
      mcp_assert_failure (mcp_test_peer_call (peer, "Fail", NULL), "upstream_error"), "",
      "{'status': 'org.example.Error.Jammed', 'retryable': false,"
      " 'message': '" NAME " failed: It jammed'}");

  mcp_assert_failure (mcp_test_peer_call (peer, "Exit", NULL), "upstream_error");
  mcp_assert_failure (mcp_test_peer_wait_response (peer, pending), "upstream_error");
  mcp_test_peer_finish (peer);
  g_assert_null (mcp_test_peer_take_response (peer, cancelled));
}

static void
test_deadline (void)
{
  g_autoptr (Service) service = start_service ();
  g_autoptr (McpTestPeer) peer = session_serve (
      MCP_TEST_STATELESS, NULL,
      "{'module': 'dbus', 'timeout': 0.5, 'settings': {'name': '" NAME "', 'methods': ['Hang']}}");

  mcp_assert_json (mcp_assert_failure (mcp_test_peer_call (peer, "Hang", NULL), "timeout"),
                   "retryable", "false");
  mcp_test_peer_finish (peer);
}

static void
test_properties (const char *revision)
{
  g_autoptr (Service) service = start_service ();
  g_autoptr (McpTestPeer) peer = session_serve (revision, NULL, MANIFEST ("'methods': ['Bump']"));

  mcp_assert_json_includes (mcp_test_peer_request (peer, "resources/list", NULL),
                            "result.resources",
                            "[{'uri': '" COUNT "', 'mimeType': 'application/json'}]");
  session_subscribe (peer, revision, COUNT);
  mcp_test_peer_call (peer, "Bump", NULL);
  mcp_assert_json_string (mcp_test_peer_wait_method (peer, "notifications/resources/updated"),
                          "params.uri", COUNT);
  g_assert_cmpstr (read_resource (peer, COUNT), ==, "1");
  mcp_test_peer_finish (peer);
}

static void
test_come_and_go (const char *revision)
{
  g_autoptr (McpTestPeer) peer = session_serve (revision, NULL, MANIFEST ("'methods': ['Bump']"));

  g_assert_cmpuint (mcp_test_json_length (list_tools (peer), ""), ==, 0);
  mcp_test_peer_wait_stderr (peer, NAME " is not on the bus");
  mcp_test_peer_listen (peer, "{'toolsListChanged': true}");

  for (guint i = 0; i < 2; i++)
    {
      Service *service =
          service_start (NAME, MCP_TEST_STRV (FIXTURE_SERVICE, NAME, i > 0 ? "late" : NULL), NULL);

      assert_changes_to (peer, 1);
      g_assert_cmpstr (read_resource (peer, COUNT), ==, "0");
      service_stop (service);
      assert_changes_to (peer, 0);
    }

  mcp_test_peer_finish (peer);
}

/* The proxy stands for a bus that starts late, ends and comes back. */
static void
test_bus_comes_back (void)
{
  g_autofree char *address = session_dup_bus_proxy_variable ();
  g_autoptr (Service) service = start_service ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (!session_has ("xdg-dbus-proxy"))
    return;

  peer =
      session_serve (MCP_TEST_HANDSHAKE, MCP_TEST_STRV (address), MANIFEST ("'methods': ['Bump']"));
  mcp_test_peer_wait_stderr (peer, "Cannot reach the bus");

  for (guint i = 0; i < 3; i++)
    {
      Service *proxy = service_start_bus_proxy ();

      assert_changes_to (peer, 1);
      mcp_assert_json (mcp_test_peer_call (peer, "Bump", NULL), "result.structuredContent", "{}");
      service_stop (proxy);
      assert_changes_to (peer, 0);
    }

  mcp_test_peer_finish (peer);
}

static void
test_activation (void)
{
  g_autoptr (McpTestPeer) peer = NULL;

  session_add_service_file ("org.example.Idle", "'" FIXTURE_SERVICE "' org.example.Idle");
  peer = session_serve (MCP_TEST_STATELESS, NULL,
                        "{'module': 'dbus', 'settings': {'name': 'org.example.Idle',"
                        " 'path': '/org/example/Service', 'interface': '" NAME "',"
                        " 'methods': ['Exit', 'Bump'], 'activate': true}}");

  mcp_assert_failure (mcp_test_peer_call (peer, "Exit", NULL), "upstream_error");
  mcp_assert_json (mcp_test_peer_call (peer, "Bump", NULL), "result.structuredContent", "{}");
  mcp_assert_failure (mcp_test_peer_call (peer, "Exit", NULL), "upstream_error");
  mcp_test_peer_finish (peer);
}

static void
test_system_bus (void)
{
  g_autofree char *variable =
      g_strconcat ("DBUS_SYSTEM_BUS_ADDRESS=", g_getenv ("DBUS_SESSION_BUS_ADDRESS"), NULL);
  g_autoptr (McpTestPeer) peer = session_serve (
      MCP_TEST_STATELESS, MCP_TEST_STRV (variable, "DBUS_SESSION_BUS_ADDRESS=disabled:"),
      "{'module': 'dbus', 'settings': {'bus': 'system', 'name': 'org.freedesktop.DBus',"
      " 'methods': ['ListNames']}}");

  mcp_assert_json_contains (mcp_test_peer_call (peer, "ListNames", NULL), "result.content[0].text",
                            "org.freedesktop.DBus");
  mcp_test_peer_finish (peer);
}

static void
assert_problem (const char *manifest, const char *const *env, const char *message)
{
  const char *path = mcp_test_dir_write_json (session_get_home (), "bad.json", "%s", manifest);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  g_autofree char *both = NULL;

  g_assert_cmpint (
      mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin", path), env, NULL, &out, &err), ==,
      1);
  both = g_strconcat (out, err, NULL);
  mcp_assert_contains (both, message);
}

static void
test_problems (void)
{
  g_autoptr (Service) service = start_service ();
  g_autofree char *empty = g_strconcat ("XDG_RUNTIME_DIR=", session_get_home (), NULL);

  assert_problem (MANIFEST ("'methods': ['Absent']"), NULL, "has no method Absent");
  assert_problem (MANIFEST ("'methods': ['Take']"), NULL, "type “h”");
  assert_problem (MANIFEST ("'properties': ['Secret']"), NULL, "no readable property Secret");
  assert_problem (MANIFEST ("'interface': 'org.example.Other'"), NULL, "no interface");
  assert_problem (MANIFEST ("'path': 'relative'"), NULL, "not a valid D-Bus path");
  assert_problem (MANIFEST ("'bus': 'system'"), NULL, "Cannot reach the bus");
  assert_problem (MANIFEST ("'bus': 'session'"), MCP_TEST_STRV ("DBUS_SESSION_BUS_ADDRESS", empty),
                  "DBUS_SESSION_BUS_ADDRESS");
}

static void
test_sample_with_mpv (void)
{
  g_autoptr (Service) mpv = service_start_mpv ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (mpv == NULL)
    return;

  peer = mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, SERVER, "--plugin", SAMPLE_DIR "/mpv.json", NULL);
  mcp_test_peer_handshake (peer);
  mcp_assert_json (list_tools (peer), "[2].inputSchema.required", "['Offset']");
  MCP_TEST_WAIT_UNTIL (g_str_equal (read_resource (peer, STATUS), "\"Paused\""));

  session_subscribe (peer, MCP_TEST_HANDSHAKE, STATUS);
  mcp_test_peer_call (peer, "mpv_Play", NULL);
  do
    mcp_test_peer_wait_method (peer, "notifications/resources/updated");
  while (!g_str_equal (read_resource (peer, STATUS), "\"Playing\""));

  g_clear_pointer (&mpv, service_stop);
  assert_changes_to (peer, 0);
  mcp_test_peer_finish (peer);
}

static void
test_mute_bus (void)
{
  g_autofree char *variable = NULL;
  g_autoptr (GSocket) bus = session_add_mute_bus (&variable);
  g_autoptr (McpTestPeer) peer = session_serve (MCP_TEST_HANDSHAKE, MCP_TEST_STRV (variable),
                                                MANIFEST ("'methods': ['Bump']"));

  /* The server answers, and stops, while the plugin still waits. */
  MCP_TEST_WAIT_UNTIL (g_socket_condition_check (bus, G_IO_IN) != 0);
  mcp_test_peer_ping (peer);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/dbus/typed-tools", test_typed_tools);
  g_test_add_func ("/dbus/bad-arguments", test_bad_arguments);
  g_test_add_func ("/dbus/failures", test_failures);
  g_test_add_func ("/dbus/deadline", test_deadline);
  mcp_test_add_eras ("/dbus/properties", test_properties);
  mcp_test_add_eras ("/dbus/come-and-go", test_come_and_go);
  g_test_add_func ("/dbus/bus-comes-back", test_bus_comes_back);
  g_test_add_func ("/dbus/activation", test_activation);
  g_test_add_func ("/dbus/system-bus", test_system_bus);
  g_test_add_func ("/dbus/problems", test_problems);
  g_test_add_func ("/dbus/sample-with-mpv", test_sample_with_mpv);
  g_test_add_func ("/dbus/mute-bus", test_mute_bus);

  return session_run_tests ();
}
