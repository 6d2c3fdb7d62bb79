/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The Notes example under Xvfb, with the test as the agent and xdotool as the user. */

#include "session.h"

#include <glib/gstdio.h>
#include <mcp-glib.h>

#define APP "org.example.Notes"

static gboolean
prepare (void)
{
  g_autofree char *command = NULL;

  g_remove (mcp_test_dir_path (session_get_home (), "data/" APP ".txt"));
  if (!session_has ("xdotool") || !session_ensure_display ())
    return FALSE;

  command = g_strdup_printf ("/usr/bin/env DISPLAY=%s GSK_RENDERER=cairo GDK_DEBUG=gl-disable "
                             "G_DEBUG=fatal-criticals '%s' --gapplication-service",
                             g_getenv ("DISPLAY"), NOTES);
  session_add_service_file (APP, command);
  return TRUE;
}

/* D-Bus starts the application. */
static McpTestPeer *
open_notes (const char *revision, const char *capabilities)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) stream =
      mcp_connect_to_application (APP, MCP_TEST_HUNG_SECONDS, NULL, &error);
  McpTestPeer *peer;

  g_assert_no_error (error);
  peer = mcp_test_peer_new (revision, stream);
  mcp_test_peer_set_capabilities (peer, capabilities);
  mcp_test_peer_handshake (peer);
  return peer;
}

/* It exits once it has neither a window nor a session. */
static void
close_notes (McpTestPeer *peer, gboolean has_window)
{
  GPid pid = session_get_owner_pid (APP);

  if (has_window)
    g_variant_unref (session_call (APP, "/org/example/Notes", "org.gtk.Actions", "Activate",
                                   "('quit', @av [], @a{sv} {})"));
  mcp_test_peer_finish (peer);
  mcp_test_assert_process_ends (pid);
  MCP_TEST_WAIT_UNTIL (!session_has_name (APP));
}

static gboolean
xdotool (const char *const *argv)
{
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;

  return mcp_test_run (argv, NULL, NULL, &out, &err) == 0;
}

#define FIND_WINDOW(title, ...) \
  xdotool (MCP_TEST_STRV ("xdotool", "search", "--onlyvisible", "--name", title, ##__VA_ARGS__))

static void
assert_notes (McpTestPeer *peer, const char *json)
{
  mcp_assert_json (mcp_test_peer_call (peer, "list_notes", NULL), "result.structuredContent.notes",
                   json);
}

static void
test_window_follows (void)
{
  g_autoptr (McpTestPeer) peer = NULL;

  if (!prepare ())
    return;

  peer = open_notes (MCP_TEST_STATELESS, "{}");
  mcp_test_peer_call (peer, "show_window", NULL);
  MCP_TEST_WAIT_UNTIL (FIND_WINDOW ("Notes: 0 to do"));
  mcp_assert_json (mcp_test_peer_call (peer, "complete_all", NULL), "error.code", "-32602");

  mcp_test_peer_call (peer, "add_note", "{'text': 'Milk & <eggs>'}");
  mcp_test_peer_call (peer, "add_note", "{'text': 'Tea'}");
  MCP_TEST_WAIT_UNTIL (FIND_WINDOW ("Notes: 2 to do"));
  mcp_assert_json (mcp_test_peer_call (peer, "hide_completed", NULL), "result.structuredContent",
                   "{'state': true}");
  mcp_test_peer_call (peer, "complete_note", "{'id': 1}");
  mcp_assert_failure (mcp_test_peer_call (peer, "complete_note", "{'id': 9}"), "not_found");

  session_subscribe (peer, MCP_TEST_STATELESS, "notes://all");
  MCP_TEST_WAIT_UNTIL (FIND_WINDOW ("Notes: 1 to do", "windowfocus", "--sync"));
  g_assert_true (xdotool (MCP_TEST_STRV ("xdotool", "key", "j", "a", "m", "Return")));
  mcp_test_peer_wait_method (peer, "notifications/resources/updated");

  mcp_test_peer_call (peer, "complete_all", NULL);
  MCP_TEST_WAIT_UNTIL (FIND_WINDOW ("Notes: 0 to do"));
  close_notes (peer, TRUE);

  g_clear_pointer (&peer, mcp_test_peer_free);
  peer = open_notes (MCP_TEST_HANDSHAKE, "{}");
  assert_notes (peer, "[{'id': 1, 'text': 'Milk & <eggs>', 'done': true},"
                      " {'id': 2, 'text': 'Tea', 'done': true},"
                      " {'id': 3, 'text': 'jam', 'done': true}]");
  close_notes (peer, FALSE);
}

static void
assert_deleted (McpTestPeer *peer, gint64 call, const char *deleted)
{
  mcp_assert_json (mcp_test_peer_wait_response (peer, call), "result.structuredContent.deleted",
                   deleted);
}

static gint64
delete_and_answer (McpTestPeer *peer, const char *answer)
{
  gint64 call = mcp_test_peer_send_call (peer, "delete_note", "{'id': 1}");
  JsonNode *question = mcp_test_peer_wait_method (peer, "elicitation/create");

  mcp_assert_json_contains (question, "params.message", "“Tea”");
  mcp_test_peer_respond (peer, question, "%s", answer);
  return call;
}

static void
test_asks_through_the_host (void)
{
  g_autoptr (McpTestPeer) peer = NULL;

  if (!prepare ())
    return;

  peer = open_notes (MCP_TEST_HANDSHAKE, "{'elicitation': {'form': {}}}");
  mcp_test_peer_call (peer, "add_note", "{'text': 'Tea'}");
  assert_deleted (peer, delete_and_answer (peer, "{'action': 'decline'}"), "false");
  assert_notes (peer, "[{'id': 1, 'text': 'Tea', 'done': false}]");
  assert_deleted (peer, delete_and_answer (peer, "{'action': 'accept', 'content': {}}"), "true");
  assert_notes (peer, "[]");
  close_notes (peer, FALSE);
}

static gint64
delete_and_press (McpTestPeer *peer, const char *key)
{
  gint64 call;

  MCP_TEST_WAIT_UNTIL (!FIND_WINDOW ("^Delete Note"));
  call = mcp_test_peer_send_call (peer, "delete_note", "{'id': 1}");
  MCP_TEST_WAIT_UNTIL (FIND_WINDOW ("^Delete Note", "windowfocus", "--sync"));
  if (key != NULL)
    g_assert_true (xdotool (MCP_TEST_STRV ("xdotool", "key", key)));
  return call;
}

static void
test_asks_in_its_window (void)
{
  g_autoptr (McpTestPeer) peer = NULL;

  if (!prepare ())
    return;

  peer = open_notes (MCP_TEST_STATELESS, "{}");
  mcp_test_peer_call (peer, "add_note", "{'text': 'Tea'}");
  mcp_test_peer_cancel (peer, delete_and_press (peer, NULL));
  assert_deleted (peer, delete_and_press (peer, "Escape"), "false");
  assert_notes (peer, "[{'id': 1, 'text': 'Tea', 'done': false}]");
  assert_deleted (peer, delete_and_press (peer, "alt+d"), "true");
  assert_notes (peer, "[]");
  close_notes (peer, TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_setenv ("LSAN_OPTIONS", "print_suppressions=0:suppressions='" KNOWN_LEAKS "'", TRUE);

  g_test_add_func ("/notes/window-follows", test_window_follows);
  g_test_add_func ("/notes/asks-through-the-host", test_asks_through_the_host);
  g_test_add_func ("/notes/asks-in-its-window", test_asks_in_its_window);

  return session_run_tests ();
}
