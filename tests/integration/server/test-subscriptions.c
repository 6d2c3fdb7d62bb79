/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Changes to lists and to resources. */

#include "harness.h"

#define SUBSCRIPTION "_meta[io.modelcontextprotocol/subscriptionId]"
#define UPDATED "notifications/resources/updated"
#define TOOLS_CHANGED "notifications/tools/list_changed"

/* A change is announced within an iteration or two of the server's loop. */
static void
settle (McpTestPeer *peer)
{
  mcp_test_peer_ping (peer);
  mcp_test_peer_ping (peer);
}

static void
test_list_changes (const char *revision)
{
  static const char *const kinds[] = { "tools", "resources", "prompts" };
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 id = mcp_test_peer_listen (
      peer, "{'toolsListChanged': true, 'resourcesListChanged': true, 'promptsListChanged': true}");

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_autofree char *method = g_strdup_printf ("notifications/%s/list_changed", kinds[i]);
      g_autofree char *list = g_strdup_printf ("%s/list", kinds[i]);
      g_autofree char *path = g_strdup_printf ("result.%s", kinds[i]);
      guint before = mcp_test_json_length (mcp_test_peer_request (peer, list, NULL), path);
      JsonNode *change;

      mcp_test_peer_call (peer, "add", "{'kind': '%s', 'count': 5}", kinds[i]);
      change = mcp_test_peer_wait_method (peer, method);
      if (id != 0)
        g_assert_cmpint (mcp_test_json_int (change, "params." SUBSCRIPTION), ==, id);
      g_assert_cmpuint (mcp_test_json_length (mcp_test_peer_request (peer, list, NULL), path), ==,
                        before + 5);

      /* Once for all five. */
      mcp_test_peer_assert_quiet (peer);
    }

  mcp_test_peer_cancel (peer, id);
  harness_end (peer);
}

static void
test_removed_tool_finishes_its_calls (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 id = mcp_test_peer_listen (peer, "{'toolsListChanged': true}");
  gint64 held = mcp_test_peer_send_call (peer, "hold", NULL);

  mcp_test_peer_call (peer, "remove", "{'name': 'hold'}");
  mcp_test_peer_wait_method (peer, TOOLS_CHANGED);
  assert_rpc_error (mcp_test_peer_call (peer, "hold", NULL), INVALID_PARAMS);

  mcp_test_peer_call (peer, "release", NULL);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, held), TEXT, "released");

  mcp_test_peer_cancel (peer, id);
  harness_end (peer);
}

static void
test_resource_updates (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 id = mcp_test_peer_listen (peer, "{'resourceSubscriptions': ['test://text']}");

  if (id == 0)
    for (int i = 0; i < 2; i++)
      mcp_assert_json (
          mcp_test_peer_request (peer, "resources/subscribe", "{'uri': 'test://text'}"), "result",
          "{}");

  mcp_test_peer_call (peer, "touch", "{'uri': 'test://blob'}");
  mcp_test_peer_call (peer, "touch", "{'uri': 'test://text'}");
  mcp_assert_json_string (mcp_test_peer_wait_method (peer, UPDATED), "params.uri", "test://text");

  if (id == 0)
    mcp_test_peer_request (peer, "resources/unsubscribe", "{'uri': 'test://text'}");
  else
    mcp_test_peer_cancel (peer, id);
  mcp_test_peer_call (peer, "touch", "{'uri': 'test://text'}");

  settle (peer);
  harness_end (peer);
}

static void
test_only_what_was_asked_for (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS);
  gint64 tools;
  gint64 prompts;

  mcp_test_peer_call (peer, "add", "{'kind': 'tools'}");
  settle (peer);

  tools = mcp_test_peer_listen (peer, "{'toolsListChanged': true, 'promptsListChanged': false}");
  prompts = mcp_test_peer_listen (peer, "{'promptsListChanged': true}");
  mcp_test_peer_call (peer, "add", "{'kind': 'resources'}");
  mcp_test_peer_call (peer, "add", "{'kind': 'prompts'}");
  g_assert_cmpint (mcp_test_json_int (mcp_test_peer_wait_next (peer), "params." SUBSCRIPTION), ==,
                   prompts);

  mcp_test_peer_cancel (peer, tools);
  mcp_test_peer_cancel (peer, prompts);
  mcp_test_peer_call (peer, "add", "{'kind': 'tools'}");

  settle (peer);
  harness_end (peer);
}

static void
test_acknowledgement (void)
{
  static const char *const bad[] = {
    "{}",
    "{'notifications': 1}",
    "{'notifications': {'resourceSubscriptions': [1]}}",
  };
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS);
  gint64 id =
      mcp_test_peer_send_request (peer, "subscriptions/listen",
                                  "{'notifications': {'toolsListChanged': true, 'unheardOf': true,"
                                  " 'resourceSubscriptions': ['test://text']}}");

  mcp_assert_json (mcp_test_peer_wait_next (peer), "params.notifications",
                   "{'toolsListChanged': true, 'resourceSubscriptions': ['test://text']}");
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    assert_rpc_error (mcp_test_peer_request (peer, "subscriptions/listen", "%s", bad[i]),
                      INVALID_PARAMS);

  mcp_test_peer_cancel (peer, id);
  harness_end (peer);
}

static void
test_stream_outlives_deadline_but_not_drain (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, "timeout=0.05");
  gint64 id = mcp_test_peer_listen (peer, "{'toolsListChanged': true}");
  JsonNode *reply;

  mcp_assert_failure (mcp_test_peer_call (peer, "hold", NULL), "timeout");
  mcp_test_peer_assert_quiet (peer);

  mcp_test_peer_finish (peer);
  reply = mcp_test_peer_take_response (peer, id);
  mcp_assert_json_string (reply, "result.resultType", "complete");
  g_assert_cmpint (mcp_test_json_int (reply, "result." SUBSCRIPTION), ==, id);
}

static void
test_subscriptions_are_bounded (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-subscriptions=2");
  JsonNode *reply = NULL;

  if (mcp_test_is_stateless (revision))
    reply = mcp_test_peer_request (peer, "subscriptions/listen",
                                   "{'notifications': {'resourceSubscriptions':"
                                   " ['test://users/0', 'test://users/1', 'test://users/2']}}");
  else
    for (int i = 0; i < 3; i++)
      reply = mcp_test_peer_request (peer, "resources/subscribe", "{'uri': 'test://users/%d'}", i);
  mcp_assert_json_contains (reply, "error.message", "2");

  harness_end (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_revisions ("/server/subscriptions/list-changes", test_list_changes);
  mcp_test_add_eras ("/server/subscriptions/removed-tool-finishes-its-calls",
                     test_removed_tool_finishes_its_calls);
  mcp_test_add_eras ("/server/subscriptions/resource-updates", test_resource_updates);
  g_test_add_func ("/server/subscriptions/only-what-was-asked-for", test_only_what_was_asked_for);
  g_test_add_func ("/server/subscriptions/acknowledgement", test_acknowledgement);
  g_test_add_func ("/server/subscriptions/stream-outlives-deadline-but-not-drain",
                   test_stream_outlives_deadline_but_not_drain);
  mcp_test_add_eras ("/server/subscriptions/are-bounded", test_subscriptions_are_bounded);

  return g_test_run ();
}
