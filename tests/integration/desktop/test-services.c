/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The desktop module against dunst, mpv and GNOME Calculator. */

#include "session.h"

#include <signal.h>

#define NOTIFICATIONS "org.freedesktop.Notifications"
#define CALCULATOR "/usr/libexec/gnome-calculator-search-provider"
#define ALLOW(list) "{'module': 'desktop', 'settings': {'allow': [" list "]}}"

static guint
count_tools (const char *manifest)
{
  g_autoptr (McpTestPeer) peer = session_serve (MCP_TEST_STATELESS, NULL, manifest);
  guint count =
      mcp_test_json_length (mcp_test_peer_request (peer, "tools/list", NULL), "result.tools");

  mcp_test_peer_finish (peer);
  return count;
}

static void
test_off_until_allowed (void)
{
  g_autofree char *sample = mcp_test_dir_read (SAMPLE_DIR, "desktop.json");
  g_autofree char *report = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin", "desktop"), NULL,
                                 NULL, &report, NULL),
                   ==, 1);
  mcp_assert_contains (report, "problems: 1");
  g_assert_cmpuint (count_tools ("{'module': 'desktop'}"), ==, 0);
  g_assert_cmpuint (count_tools (ALLOW ("'notifications'")), ==, 1);
  g_assert_cmpuint (count_tools (ALLOW ("'settings'")), ==, 2);
  g_assert_cmpuint (count_tools (strchr (sample, '{')), ==, 10);
}

static void
assert_no_bus (McpTestPeer *peer)
{
  static const char *const calls[][2] = {
    { "send_notification", "{'title': 'a'}" },
    { "list_media_players", "{}" },
    { "search_desktop", "{'query': 'a'}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    mcp_assert_json_contains (
        mcp_assert_failure (mcp_test_peer_call (peer, calls[i][0], "%s", calls[i][1]), "not_found"),
        "message", "DBUS_SESSION_BUS_ADDRESS");
}

static void
test_no_bus (void)
{
  g_autofree char *empty = g_strconcat ("XDG_RUNTIME_DIR=", session_get_home (), NULL);
  g_autoptr (McpTestPeer) peer =
      session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV ("DBUS_SESSION_BUS_ADDRESS", empty),
                     ALLOW ("'notifications', 'media', 'search'"));

  assert_no_bus (peer);
  mcp_test_peer_finish (peer);
}

static void
test_bus_ends (void)
{
  g_autofree char *address = session_dup_bus_proxy_variable ();
  g_autoptr (Service) proxy = NULL;
  g_autoptr (McpTestPeer) peer = NULL;

  if (!session_has ("xdg-dbus-proxy"))
    return;

  peer = session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV (address),
                        ALLOW ("'notifications', 'media', 'search'"));
  mcp_assert_failure (mcp_test_peer_call (peer, "list_media_players", NULL), "not_found");

  proxy = service_start_bus_proxy ();
  MCP_TEST_WAIT_UNTIL (mcp_test_json_find (mcp_test_peer_call (peer, "list_media_players", NULL),
                                           "result.structuredContent.players") != NULL);

  /* A call that is under way fails in its own way. */
  g_clear_pointer (&proxy, service_stop);
  MCP_TEST_WAIT_UNTIL (
      strstr (mcp_test_json_string (mcp_test_peer_call (peer, "list_media_players", NULL),
                                    "result.content[0].text"),
              "not_found") != NULL);
  assert_no_bus (peer);

  proxy = service_start_bus_proxy ();
  MCP_TEST_WAIT_UNTIL (mcp_test_json_find (mcp_test_peer_call (peer, "list_media_players", NULL),
                                           "result.structuredContent.players") != NULL);
  mcp_test_peer_finish (peer);
}

static void
test_notification (void)
{
  const char *config;
  g_autoptr (Service) dunst = NULL;
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *shown = NULL;
  g_autofree char *text = NULL;

  if (!session_has ("dunst") || !session_ensure_display ())
    return;

  peer = session_serve (MCP_TEST_HANDSHAKE, NULL, ALLOW ("'notifications'"));
  mcp_assert_json_contains (
      mcp_assert_failure (mcp_test_peer_call (peer, "send_notification", "{'title': 'a'}"),
                          "not_found"),
      "message", NOTIFICATIONS " is not on the bus");

  /* It runs the script when it shows a notification. */
  text = g_strdup_printf (
      "[global]\nmarkup = full\n[all]\nsummary = \"*\"\nscript = %s\n",
      mcp_test_dir_write_script (session_get_home (), "on-shown",
                                 "#!/bin/sh\nprintf '%s|' \"$2\" \"$3\" \"$5\" >~/new\n"
                                 "mv ~/new ~/shown\n"));
  config = mcp_test_dir_write (session_get_home (), "dunstrc", text);
  dunst = service_start (NOTIFICATIONS, MCP_TEST_STRV ("dunst", "-config", config), NULL);

  mcp_assert_json_contains (
      mcp_test_peer_call (peer, "send_notification",
                          "{'title': 'Done %%s', 'body': '<b>1</b> & 2', 'urgency': 'critical'}"),
      "result.content[0].text", "was sent");
  MCP_TEST_WAIT_UNTIL ((shown = mcp_test_dir_read (session_get_home (), "shown")) != NULL);
  g_assert_cmpstr (shown, ==, "Done %s|&lt;b&gt;1&lt;/b&gt; &amp; 2|CRITICAL|");
  mcp_test_peer_finish (peer);
}

static gboolean
player_has (McpTestPeer *peer, const char *key, const char *json)
{
  g_autoptr (JsonNode) expected = mcp_test_json_parse (json);
  g_autofree char *path = g_strconcat ("result.structuredContent.players[0].", key, NULL);
  JsonNode *value =
      mcp_test_json_find (mcp_test_peer_call (peer, "list_media_players", NULL), path);

  return value != NULL && json_node_equal (value, expected);
}

static JsonNode *
control (McpTestPeer *peer, const char *arguments)
{
  return mcp_test_peer_call (peer, "control_media_player", "%s", arguments);
}

static void
test_media (void)
{
  g_autoptr (McpTestPeer) peer = session_serve (MCP_TEST_STATELESS, NULL, ALLOW ("'media'"));
  g_autoptr (Service) mpv = NULL;

  mcp_assert_failure (control (peer, "{'action': 'play'}"), "not_found");
  mpv = service_start_mpv ();
  if (mpv == NULL)
    return;

  MCP_TEST_WAIT_UNTIL (player_has (peer, "title", "'Quiet'"));
  MCP_TEST_WAIT_UNTIL (player_has (peer, "length_seconds", "60.0"));
  control (peer, "{'action': 'seek', 'seconds': 30}");
  MCP_TEST_WAIT_UNTIL (player_has (peer, "position_seconds", "30.0"));
  control (peer, "{'action': 'set_volume', 'volume': 0.25, 'player': 'mpv'}");
  MCP_TEST_WAIT_UNTIL (player_has (peer, "volume", "0.25"));
  control (peer, "{'action': 'play'}");
  MCP_TEST_WAIT_UNTIL (player_has (peer, "status", "'Playing'"));
  control (peer, "{'action': 'pause'}");
  MCP_TEST_WAIT_UNTIL (player_has (peer, "status", "'Paused'"));

  mcp_assert_failure (control (peer, "{'action': 'seek'}"), "invalid_arguments");
  mcp_assert_failure (control (peer, "{'action': 'play', 'player': 'vlc'}"), "not_found");
  mcp_test_peer_finish (peer);
}

static void
test_stuck_player (void)
{
  g_autoptr (Service) stuck =
      service_start ("org.mpris.MediaPlayer2.a",
                     MCP_TEST_STRV (FIXTURE_SERVICE, "org.mpris.MediaPlayer2.a"), NULL);
  g_autoptr (Service) mpv = service_start_mpv ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  if (mpv == NULL)
    return;

  kill (stuck->pid, SIGSTOP);
  peer =
      session_serve (MCP_TEST_STATELESS, NULL,
                     "{'module': 'desktop', 'settings': {'allow': ['media'], 'reply_timeout': 1}}");
  MCP_TEST_WAIT_UNTIL (
      mcp_test_json_find (reply = mcp_test_peer_call (peer, "list_media_players", NULL),
                          "result.structuredContent.players[1].status") != NULL);
  mcp_assert_json_contains (reply, "result.structuredContent.players[0].error", "did not answer");

  mcp_assert_json_contains (
      mcp_assert_failure (control (peer, "{'action': 'play'}"), "invalid_arguments"), "message",
      "a, mpv");

  /* The server's exit would wait for a call that had not been cancelled. */
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "control_media_player",
                                                       "{'action': 'play', 'player': 'a'}"));
  mcp_test_peer_finish (peer);
}

static void
add_provider (const char *id, const char *name, const char *more)
{
  g_autofree char *file = g_strdup_printf ("data/gnome-shell/search-providers/%s.ini", id);
  g_autofree char *text =
      g_strdup_printf ("[Shell Search Provider]\nDesktopId=%s\nBusName=%s\nVersion=2\n"
                       "ObjectPath=/org/example/Service\n%s",
                       id, name, more);

  mcp_test_dir_write (session_get_home (), file, text);
}

static JsonNode *
find_provider (JsonNode *reply, const char *id)
{
  JsonArray *providers =
      json_node_get_array (mcp_test_json_find (reply, "result.structuredContent.providers"));

  for (guint i = 0; i < json_array_get_length (providers); i++)
    if (g_str_equal (mcp_test_json_string (json_array_get_element (providers, i), "application"),
                     id))
      return json_array_get_element (providers, i);

  return NULL;
}

static gboolean
has_calculated (JsonNode *reply)
{
  return mcp_test_json_find (find_provider (reply, "org.gnome.Calculator.desktop"), "results[0]") !=
         NULL;
}

static void
test_search (void)
{
  g_autoptr (Service) calculator = NULL;
  g_autoptr (Service) stuck = NULL;
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  if (!session_has (CALCULATOR) || !session_has ("bwrap") || !session_has ("gsettings") ||
      !session_ensure_display ())
    return;

  /* It would fetch exchange rates. */
  calculator = service_start ("org.gnome.Calculator.SearchProvider",
                              MCP_TEST_STRV ("bwrap", "--unshare-net", "--die-with-parent",
                                             "--dev-bind", "/", "/", CALCULATOR),
                              NULL);
  stuck = service_start ("org.example.Stuck", MCP_TEST_STRV (FIXTURE_SERVICE, "org.example.Stuck"),
                         NULL);
  add_provider ("a-stuck.desktop", "org.example.Stuck", "");
  add_provider ("absent.desktop", "org.example.Absent", "");
  add_provider ("broken.desktop", "not a name", "");
  add_provider ("off.desktop", "org.example.Stuck", "DefaultDisabled=true\n");
  add_provider ("unwanted.desktop", "org.example.Stuck", "");
  g_assert_cmpint (
      mcp_test_run (MCP_TEST_STRV ("gsettings", "set", "org.gnome.desktop.search-providers",
                                   "disabled", "['unwanted.desktop']"),
                    MCP_TEST_STRV ("GSETTINGS_BACKEND=keyfile"), NULL, NULL, NULL),
      ==, 0);

  peer = session_serve (
      MCP_TEST_STATELESS, MCP_TEST_STRV ("GSETTINGS_BACKEND=keyfile"),
      "{'module': 'desktop', 'settings': {'allow': ['search'], 'reply_timeout': 3}}");

  /* On a loaded machine the calculator too can miss a deadline. */
  MCP_TEST_WAIT_UNTIL (has_calculated (
      reply = mcp_test_peer_call (peer, "search_desktop", "{'query': ' 6 * 7 ', 'limit': 2}")));
  mcp_assert_json_contains (find_provider (reply, "org.gnome.Calculator.desktop"),
                            "results[0].description", "42");
  mcp_assert_json (find_provider (reply, "a-stuck.desktop"), "",
                   "{'application': 'a-stuck.desktop', 'results': [], 'total': 3,"
                   " 'error': 'org.example.Stuck did not answer in time'}");
  mcp_assert_json_contains (find_provider (reply, "absent.desktop"), "error", "not on the bus");
  g_assert_null (find_provider (reply, "broken.desktop"));
  g_assert_null (find_provider (reply, "off.desktop"));
  g_assert_null (find_provider (reply, "unwanted.desktop"));
  mcp_test_peer_finish (peer);
}

static void
test_mute_bus (void)
{
  g_autofree char *variable = NULL;
  g_autoptr (GSocket) bus = session_add_mute_bus (&variable);
  g_autoptr (McpTestPeer) peer =
      session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV (variable),
                     "{'module': 'desktop', 'timeout': 0.3, 'settings': {'allow': ['media']}}");

  mcp_assert_failure (mcp_test_peer_call (peer, "list_media_players", NULL), "timeout");
  mcp_assert_failure (mcp_test_peer_call (peer, "list_media_players", NULL), "timeout");
  mcp_test_peer_finish (peer);
}

static void
test_cancel_while_connecting (void)
{
  g_autofree char *variable = NULL;
  g_autoptr (GSocket) bus = session_add_mute_bus (&variable);
  g_autoptr (McpTestPeer) peer =
      session_serve (MCP_TEST_STATELESS, MCP_TEST_STRV (variable),
                     "{'module': 'desktop', 'timeout': 1, 'settings': {'allow': ['media']}}");
  gint64 first = mcp_test_peer_send_call (peer, "list_media_players", NULL);
  gint64 others[3];

  MCP_TEST_WAIT_UNTIL (g_socket_condition_check (bus, G_IO_IN) != 0);
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    others[i] = mcp_test_peer_send_call (peer, "list_media_players", NULL);
  mcp_test_peer_ping (peer);

  mcp_test_peer_cancel (peer, first);
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    mcp_assert_failure (mcp_test_peer_wait_response (peer, others[i]), "timeout");
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/desktop/off-until-allowed", test_off_until_allowed);
  g_test_add_func ("/desktop/no-bus", test_no_bus);
  g_test_add_func ("/desktop/bus-ends", test_bus_ends);
  g_test_add_func ("/desktop/notification", test_notification);
  g_test_add_func ("/desktop/media", test_media);
  g_test_add_func ("/desktop/stuck-player", test_stuck_player);
  g_test_add_func ("/desktop/search", test_search);
  g_test_add_func ("/desktop/mute-bus", test_mute_bus);
  g_test_add_func ("/desktop/cancel-while-connecting-spares-other-calls",
                   test_cancel_while_connecting);

  return session_run_tests ();
}
