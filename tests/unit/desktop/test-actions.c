/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"

#include <mcp-glib.h>

#define LIST_CHANGED "notifications/tools/list_changed"

typedef struct
{
  McpServer *server;
  GSimpleActionGroup *group;
  McpSession *session;
  McpTestPeer *peer;
  GString *log; /* of activations */
} Fixture;

static Fixture *
fixture_new (const char *revision)
{
  Fixture *self = g_new0 (Fixture, 1);
  g_autoptr (GIOStream) stream = NULL;

  self->server = mcp_server_new ("actions", "1");
  self->group = g_simple_action_group_new ();
  self->log = g_string_new (NULL);
  self->peer = mcp_test_peer_new_pair (revision, &stream);
  self->session = mcp_server_serve (self->server, stream);
  mcp_test_peer_handshake (self->peer);
  return self;
}

static void
fixture_free (Fixture *self)
{
  mcp_test_peer_finish (self->peer);
  MCP_TEST_WAIT_UNTIL (mcp_session_is_closed (self->session));
  mcp_test_peer_free (self->peer);
  g_object_unref (self->session);
  g_assert_finalize_object (self->server);
  g_clear_object (&self->group);
  g_string_free (self->log, TRUE);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)

static void
record (GSimpleAction *action, GVariant *parameter, Fixture *self)
{
  g_string_append_c (self->log, '[');
  if (parameter != NULL)
    g_variant_print_string (parameter, self->log, FALSE);
  g_string_append_c (self->log, ']');
}

static GSimpleAction *
add (Fixture *self, const char *name, const char *type, const char *state, const char *hint)
{
  g_autoptr (GSimpleAction) action =
      state != NULL ? g_simple_action_new_stateful (name, (const GVariantType *) type,
                                                    g_variant_new_parsed (state))
                    : g_simple_action_new (name, (const GVariantType *) type);

  if (hint != NULL)
    {
      g_autoptr (GVariant) value = g_variant_parse (NULL, hint, NULL, NULL, NULL);

      g_simple_action_set_state_hint (action, value);
    }
  if (state == NULL)
    g_signal_connect (action, "activate", G_CALLBACK (record), self);

  g_action_map_add_action (G_ACTION_MAP (self->group), G_ACTION (action));
  return action;
}

static void
offer (Fixture *self, const char *name)
{
  mcp_server_add_action (self->server, G_ACTION_GROUP (self->group), name, NULL, "Described",
                         MCP_TOOL_HINTS_NONE);
}

static JsonNode *
list (Fixture *self)
{
  return mcp_test_json_find (mcp_test_peer_request (self->peer, "tools/list", NULL),
                             "result.tools");
}

static void
assert_changes_to (Fixture *self, guint n_tools)
{
  mcp_test_peer_wait_method (self->peer, LIST_CHANGED);
  g_assert_cmpuint (mcp_test_json_length (list (self), ""), ==, n_tools);
}

static void
test_only_chosen (const char *revision)
{
  g_autoptr (Fixture) self = fixture_new (revision);

  add (self, "refresh", NULL, NULL, NULL);
  add (self, "private", NULL, NULL, NULL);
  mcp_server_add_action (self->server, G_ACTION_GROUP (self->group), "refresh", "reload", "Reloads",
                         MCP_TOOL_HINTS_IDEMPOTENT);

  mcp_assert_json_includes (list (self), "",
                            "[{'name': 'reload', 'description': 'Reloads',"
                            "  'annotations': {'idempotentHint': true}}]");
  mcp_assert_json (mcp_test_peer_call (self->peer, "private", NULL), "error.code", "-32602");
  mcp_assert_json_string (mcp_test_peer_call (self->peer, "reload", NULL), "result.content[0].text",
                          "Done");
  g_assert_cmpstr (self->log->str, ==, "[]");
}

static void
test_parameter (const char *revision)
{
  g_autoptr (Fixture) self = fixture_new (revision);

  add (self, "go", "(sqo)", NULL, NULL);
  offer (self, "go");

  mcp_assert_json (list (self), "[0].inputSchema.properties.value.prefixItems[1]",
                   "{'type': 'integer', 'minimum': 0, 'maximum': 65535}");
  mcp_assert_failure (mcp_test_peer_call (self->peer, "go", NULL), "invalid_arguments");
  mcp_assert_failure (mcp_test_peer_call (self->peer, "go", "{'value': ['a', 65536, '/']}"),
                      "invalid_arguments");
  mcp_test_peer_call (self->peer, "go", "{'value': ['a', 65535, '/']}");
  g_assert_cmpstr (self->log->str, ==, "[('a', 65535, '/')]");
}

static void
assert_state_after (Fixture *self, const char *tool, const char *arguments, const char *state)
{
  mcp_assert_json (mcp_test_peer_call (self->peer, tool, "%s", arguments),
                   "result.structuredContent.state", state);
}

static void
count (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  g_autoptr (GVariant) state = g_action_get_state (G_ACTION (action));

  g_simple_action_set_state (action, g_variant_new_int32 (g_variant_get_int32 (state) + 1));
}

static void
test_state (const char *revision)
{
  g_autoptr (Fixture) self = fixture_new (revision);

  add (self, "dark", NULL, "false", NULL);
  add (self, "view", "s", "'list'", "['list', 'grid']");
  add (self, "volume", NULL, "0.5", "(0.0, 1.0)");
  add (self, "title", NULL, "''", NULL);
  g_signal_connect (add (self, "count", NULL, "0", NULL), "activate", G_CALLBACK (count), NULL);
  offer (self, "dark");
  offer (self, "view");
  offer (self, "volume");
  offer (self, "title");
  offer (self, "count");

  assert_state_after (self, "dark", "{}", "true");
  assert_state_after (self, "dark", "{'value': true}", "true");
  assert_state_after (self, "dark", "{'value': false}", "false");
  assert_state_after (self, "view", "{'value': 'grid'}", "'grid'");
  assert_state_after (self, "volume", "{'value': 0.25}", "0.25");
  assert_state_after (self, "title", "{'value': 'a'}", "'a'");
  assert_state_after (self, "count", "{}", "1");

  mcp_assert_json (list (self), "[1].inputSchema.properties.value.enum", "['list', 'grid']");
  mcp_assert_failure (mcp_test_peer_call (self->peer, "view", "{'value': 'x'}"),
                      "invalid_arguments");
  mcp_assert_failure (mcp_test_peer_call (self->peer, "volume", "{'value': 1.5}"),
                      "invalid_arguments");
}

static void
test_follows_the_action (const char *revision)
{
  g_autoptr (Fixture) self = fixture_new (revision);
  g_autoptr (GVariant) hint = g_variant_ref_sink (g_variant_new_parsed ("(0, 9)"));
  GSimpleAction *action;

  mcp_test_peer_listen (self->peer, "{'toolsListChanged': true}");
  offer (self, "page");
  g_assert_cmpuint (mcp_test_json_length (list (self), ""), ==, 0);

  action = add (self, "page", "i", "0", "(0, 3)");
  assert_changes_to (self, 1);

  g_simple_action_set_enabled (action, FALSE);
  assert_changes_to (self, 0);
  mcp_assert_json (mcp_test_peer_call (self->peer, "page", "{'value': 1}"), "error.code", "-32602");

  g_simple_action_set_enabled (action, TRUE);
  assert_changes_to (self, 1);

  assert_state_after (self, "page", "{'value': 1}", "1");
  mcp_test_peer_ping (self->peer);
  g_assert_null (mcp_test_peer_take_method (self->peer, LIST_CHANGED));

  g_simple_action_set_state_hint (action, hint);
  g_simple_action_set_state (action, g_variant_new_int32 (2));
  assert_changes_to (self, 1);
  assert_state_after (self, "page", "{'value': 9}", "9");

  g_action_map_remove_action (G_ACTION_MAP (self->group), "page");
  assert_changes_to (self, 0);

  add (self, "page", NULL, NULL, NULL);
  assert_changes_to (self, 1);

  g_clear_object (&self->group);
  assert_changes_to (self, 0);
}

static void
test_removed_tool_stays_away (void)
{
  g_autoptr (Fixture) self = fixture_new (MCP_TEST_STATELESS);
  GSimpleAction *action = add (self, "go", NULL, NULL, NULL);

  offer (self, "go");
  mcp_server_remove (self->server, MCP_FEATURE (mcp_server_lookup_tool (self->server, "go")));
  g_simple_action_set_enabled (action, FALSE);
  g_simple_action_set_enabled (action, TRUE);
  g_assert_null (mcp_server_lookup_tool (self->server, "go"));
}

static void
drop_group (GSimpleAction *action, GVariant *parameter, Fixture *self)
{
  g_clear_object (&self->group);
}

static void
test_action_ends_its_group (void)
{
  g_autoptr (Fixture) self = fixture_new (MCP_TEST_STATELESS);

  g_signal_connect (add (self, "close", NULL, "1", NULL), "activate", G_CALLBACK (drop_group),
                    self);
  offer (self, "close");
  assert_state_after (self, "close", "{}", "1");
  g_assert_null (mcp_server_lookup_tool (self->server, "close"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/actions/only-chosen", test_only_chosen);
  mcp_test_add_eras ("/actions/parameter", test_parameter);
  mcp_test_add_eras ("/actions/state", test_state);
  mcp_test_add_eras ("/actions/follows-the-action", test_follows_the_action);
  g_test_add_func ("/actions/removed-tool-stays-away", test_removed_tool_stays_away);
  g_test_add_func ("/actions/action-ends-its-group", test_action_ends_its_group);

  return g_test_run ();
}
