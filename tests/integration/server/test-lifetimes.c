/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How long a server, its sessions and its requests live, whoever lets go of them and when. */

#include "harness.h"

#include "server/mcp-session-private.h"

static gboolean
close_server (McpRequest *request, gpointer server, GError **error)
{
  mcp_server_close (server);

  return TRUE;
}

/* A handler that holds its server, as a closure in a binding does, is a cycle that closing breaks.
 */
static void
test_close_from_a_handler_frees_all (const char *revision)
{
  McpServer *server = mcp_server_new ("test", "1");
  g_autoptr (McpTool) tool = mcp_tool_new ("quit", NULL, NULL);
  g_autoptr (McpTestPeer) peer = NULL;

  g_object_add_weak_pointer (G_OBJECT (server), (gpointer *) &server);
  mcp_server_add_tool (server, tool, close_server, g_object_ref (server), g_object_unref, NULL);
  peer = harness_connect_peer (server, revision, NULL);
  g_object_unref (server);

  mcp_assert_failure (mcp_test_peer_call (peer, "quit", NULL), "shutdown");
  mcp_test_peer_wait_output_end (peer);
  MCP_TEST_WAIT_UNTIL (server == NULL);
}

static void
note_thread (gpointer location)
{
  g_atomic_pointer_set ((GThread **) location, g_thread_self ());
}

static gpointer
drop (gpointer object)
{
  g_object_unref (object);

  return NULL;
}

/* A request and its task each hold the server, and any thread may keep one past the rest. */
static void
test_last_reference_on_another_thread (gconstpointer keeps_task)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpTool) tool = mcp_tool_new ("other", NULL, NULL);
  McpServer *server = mcp_server_new ("test", "1");
  McpSession *session;
  McpTestPeer *peer;
  GThread *freed_on = NULL;
  GObject *kept;

  harness_add_tool (server, "hold", harness_hold, held);
  mcp_server_add_tool (server, tool, harness_answer, &freed_on, note_thread, NULL);
  peer = harness_connect_peer (server, MCP_TEST_STATELESS, &session);
  mcp_test_peer_set_capabilities (peer, "{'extensions': {'io.modelcontextprotocol/tasks': {}}}");
  mcp_test_peer_send_call (peer, "hold", NULL);
  MCP_TEST_WAIT_UNTIL (held->len == 1);

  kept = held->pdata[0];
  if (keeps_task != NULL)
    kept = G_OBJECT (mcp_request_start_task (held->pdata[0], NULL));
  g_object_ref (kept);
  g_ptr_array_set_size (held, 0);
  mcp_session_abort (session);
  mcp_test_peer_free (peer);
  g_object_unref (session);
  g_object_unref (server);
  MCP_TEST_WAIT_UNTIL (kept->ref_count == 1);

  g_thread_join (g_thread_new ("drop", drop, kept));
  MCP_TEST_WAIT_UNTIL (freed_on != NULL);
  g_assert_true (freed_on == g_thread_self ());
}

static void
abort_and_drop (McpSession **session)
{
  McpSession *dropped = *session;

  g_object_add_weak_pointer (G_OBJECT (dropped), (gpointer *) session);
  mcp_session_abort (dropped);
  g_object_unref (dropped);
  g_assert_nonnull (*session);
}

/* An application that shuts down does this to its sessions on the bus. */
static void
test_session_outlives_a_call_that_is_ending (void)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = NULL;
  McpSession *session;

  harness_add_tool (server, "hold", harness_hold, held);
  peer = harness_connect_peer (server, MCP_TEST_STATELESS, &session);
  g_signal_connect_swapped (server, "call-finished", G_CALLBACK (abort_and_drop), &session);

  mcp_test_peer_send_call (peer, "hold", NULL);
  MCP_TEST_WAIT_UNTIL (held->len == 1);
  mcp_request_return_text (held->pdata[0], "last");
  MCP_TEST_WAIT_UNTIL (session == NULL);
}

static gboolean
answer_and_keep (McpRequest *request, gpointer held, GError **error)
{
  return harness_answer (request, NULL, error) && harness_hold (request, held, error);
}

static gboolean
answer_and_watch (McpRequest *request, gpointer location, GError **error)
{
  g_set_weak_pointer ((McpRequest **) location, request);

  return harness_answer (request, NULL, error);
}

static gboolean
fail_with_detail (McpRequest *request, gpointer user_data, GError **error)
{
  if (mcp_request_has_argument (request, "n"))
    mcp_request_set_failure_detail (request, "given", mcp_request_get_arguments (request));

  return FALSE;
}

static void
test_every_request_looks_new (const char *revision)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = NULL;
  McpRequest *watched = NULL;

  harness_add_tool (server, "keep", answer_and_keep, held);
  harness_add_tool (server, "watch", answer_and_watch, &watched);
  harness_add_tool (server, "fail", fail_with_detail, NULL);
  peer = harness_connect_peer (server, revision, NULL);

  mcp_assert_json_string (mcp_test_peer_call (peer, "keep", "{'n': 1}"), TEXT, "here");
  mcp_assert_json_string (mcp_test_peer_call (peer, "watch", NULL), TEXT, "here");
  g_assert_null (watched);

  mcp_assert_contains (mcp_test_json_string (mcp_test_peer_call (peer, "fail", "{'n': 2}"), TEXT),
                       "\"given\":{\"n\":2}");
  g_assert_null (
      strstr (mcp_test_json_string (mcp_test_peer_call (peer, "fail", NULL), TEXT), "given"));

  g_assert_cmpstr (mcp_request_get_name (held->pdata[0]), ==, "keep");
  g_assert_cmpint (mcp_request_get_int (held->pdata[0], "n", 0), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/lifetimes/close-from-a-handler-frees-all",
                     test_close_from_a_handler_frees_all);
  g_test_add_data_func ("/server/lifetimes/last-reference-on-another-thread/request", NULL,
                        test_last_reference_on_another_thread);
  g_test_add_data_func ("/server/lifetimes/last-reference-on-another-thread/task", "",
                        test_last_reference_on_another_thread);
  mcp_test_add_eras ("/server/lifetimes/every-request-looks-new", test_every_request_looks_new);
  g_test_add_func ("/server/lifetimes/session-outlives-a-call-that-is-ending",
                   test_session_outlives_a_call_that_is_ending);

  return g_test_run ();
}
