/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Several threads use each request at once, while it is cancelled, times out or loses its session.
 * This finds the most under ThreadSanitizer. */

#include "harness.h"

#define N_CALLS (g_test_thorough () ? 5000 : 200)
#define N_RIVALS 3

#define ABLE "{'elicitation': {'form': {}}, 'extensions': {'io.modelcontextprotocol/tasks': {}}}"

typedef struct
{
  McpServer *server;
  McpSession *session;
  McpTestPeer *peer;
  GThreadPool *rivals;
  GHashTable *owed; /* ids of the calls that were not cancelled */
} Race;

static GThread *main_thread;
static int n_handled; /* atomic */
static int n_alive; /* atomic: requests that a handler has seen, and callbacks not yet destroyed */

static void
assert_on_main_thread (void)
{
  g_assert_true (g_thread_self () == main_thread);
}

static void
on_finalized (gpointer data, GObject *object)
{
  g_atomic_int_add (&n_alive, -1);
}

static void
on_destroyed (gpointer data)
{
  assert_on_main_thread ();
  g_atomic_int_add (&n_alive, -1);
}

static gboolean
answer_later (McpRequest *request, gpointer user_data, GError **error)
{
  assert_on_main_thread ();
  mcp_request_return_text (request, "later");

  return TRUE;
}

static void
look (McpRequest *request)
{
  g_autoptr (JsonNode) meta = mcp_request_dup_meta (request);
  g_autoptr (JsonNode) capabilities = mcp_request_dup_client_capabilities (request);
  g_autofree char *text = mcp_request_dup_arguments_text (request);

  g_assert_true (g_str_has_prefix (mcp_request_get_name (request), "race"));
  g_assert_nonnull (mcp_request_get_arguments (request));
  g_assert_cmpstr (mcp_request_get_string (request, "text"), ==, "é\n");
  g_assert_cmpfloat (mcp_request_get_time_left (request), >=, 0);
  g_assert_cmpint (mcp_request_get_log_level (request), <=, MCP_LOG_LEVEL_NONE);
}

static void
tell (McpRequest *request)
{
  g_autoptr (JsonNode) data = mcp_test_json_parse ("'busy'");

  mcp_request_report_progress (request, g_random_int_range (1, 100), 100, "busy");
  mcp_request_heartbeat (request, "still busy");
  mcp_request_log (request, MCP_LOG_LEVEL_ERROR, NULL, data);
  mcp_request_set_failure_detail (request, "phase", data);
  mcp_request_save (request, "phase", data);
}

static void
hurry (McpRequest *request)
{
  mcp_request_set_timeout (request, g_random_double_range (0.0001, 0.01));
}

static void
watch (McpRequest *request)
{
  g_signal_connect (mcp_request_get_cancellable (request), "cancelled", assert_on_main_thread,
                    NULL);
}

static void
become_task (McpRequest *request)
{
  McpTask *task = mcp_request_start_task (request, NULL);

  if (task != NULL)
    mcp_task_set_status_message (task, "started");
}

static void
answer_with_text (McpRequest *request)
{
  mcp_request_return_text (request, "text");
}

static void
answer_with_json (McpRequest *request)
{
  mcp_request_return_structured_text (request, "{\"sum\": \"three\"}");
}

static void
answer_with_error (McpRequest *request)
{
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_DENIED, "No");

  mcp_request_return_error (request, error);
}

static void
answer_from_context (McpRequest *request)
{
  g_atomic_int_inc (&n_alive);
  mcp_request_call_later (request, g_random_double_range (0, 0.002), answer_later, NULL,
                          on_destroyed);
}

static void
answer_after_asking (McpRequest *request)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Go on?", NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) answer = mcp_request_ask (request, "go", question, &error);

  if (answer != NULL)
    mcp_request_return_text (request, "asked");
  else
    mcp_request_return_error (request, error);
}

#define PICK(array) ((array)[g_random_int_range (0, G_N_ELEMENTS (array))])

static void
compete (gpointer data, gpointer user_data)
{
  static void (*const steps[]) (
      McpRequest *) = { look, look, tell, tell, hurry, watch, become_task };
  static void (*const answers[]) (McpRequest *) = {
    answer_with_text, answer_with_json, answer_with_error, answer_from_context, answer_after_asking,
  };
  g_autoptr (McpRequest) request = data;

  PICK (steps) (request);
  g_usleep (g_random_int_range (0, 1000));
  PICK (steps) (request);
  PICK (answers) (request);
  PICK (steps) (request);
}

static gboolean
start_rivals (McpRequest *request, gpointer rivals, GError **error)
{
  g_atomic_int_inc (&n_alive);
  g_object_weak_ref (G_OBJECT (request), on_finalized, NULL);

  for (int i = 0; i < N_RIVALS; i++)
    g_thread_pool_push (rivals, g_object_ref (request), NULL);
  g_atomic_int_inc (&n_handled);

  return TRUE;
}

static void
add_tool (Race *race, const char *name, gboolean blocking)
{
  g_autoptr (McpTool) tool = mcp_tool_new (name, "For the tests", "{\"type\": \"object\"}");

  /* The rivals then share its validator. */
  if (blocking)
    mcp_tool_set_output_schema (
        tool, "{\"type\": \"object\", \"properties\": {\"sum\": {\"pattern\": \"^t\"}}}");
  mcp_feature_set_blocking (MCP_FEATURE (tool), blocking);
  g_assert_true (mcp_server_add_tool (race->server, tool, start_rivals, race->rivals, NULL, NULL));
}

static void
answer_questions (Race *race)
{
  JsonNode *question;

  while ((question = mcp_test_peer_take_method (race->peer, "elicitation/create")) != NULL)
    mcp_test_peer_respond (race->peer, question, "{'action': 'accept', 'content': {}}");
}

/* Returns with the last calls still under way. */
static void
race_start (Race *race, const char *revision)
{
  g_autoptr (GIOStream) stream = NULL;

  race->server = mcp_server_new ("test", "1");
  race->rivals = g_thread_pool_new (compete, NULL, 4 * N_RIVALS, FALSE, NULL);
  race->owed = g_hash_table_new (NULL, NULL);
  g_object_set (race->server, "max-concurrency", 8, "alarm-threshold", 1.0, NULL);
  add_tool (race, "race", FALSE);
  add_tool (race, "race_blocking", TRUE);

  race->peer = mcp_test_peer_new_pair (revision, &stream);
  race->session = mcp_server_serve (race->server, stream);
  mcp_test_peer_set_capabilities (race->peer, ABLE);
  mcp_test_peer_handshake (race->peer);

  for (int i = 0; i < N_CALLS; i++)
    {
      int n_before = g_atomic_int_get (&n_handled);
      g_autofree char *key = g_strdup_printf (", 'mcp-glib/idempotencyKey': 'k%d'", i);
      gint64 id = mcp_test_peer_send_request (
          race->peer, "tools/call",
          "{'name': '%s', 'arguments': {'text': 'é\\n'}, '_meta': {'progressToken': %d%s}}",
          g_test_rand_bit () ? "race" : "race_blocking", i, i % 5 == 0 ? key : "");

      MCP_TEST_WAIT_UNTIL ((answer_questions (race), g_atomic_int_get (&n_handled) != n_before));
      if (g_test_rand_int_range (0, 4) == 0)
        mcp_test_peer_cancel (race->peer, id);
      else
        g_hash_table_add (race->owed, GINT_TO_POINTER (id));
    }
}

/* The peer fails the test on a second answer. */
static void
assert_all_answered (Race *race)
{
  GHashTableIter iter;
  gpointer id;

  mcp_test_peer_wait_output_end (race->peer);
  g_hash_table_iter_init (&iter, race->owed);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    g_assert_nonnull (mcp_test_peer_take_response (race->peer, GPOINTER_TO_INT (id)));
}

/* The rivals may hold the last references. */
static void
race_end (Race *race)
{
  g_atomic_int_inc (&n_alive);
  g_object_weak_ref (G_OBJECT (race->server), on_finalized, NULL);
  mcp_server_close (race->server);
  g_clear_object (&race->session);
  g_clear_object (&race->server);
  g_clear_pointer (&race->peer, mcp_test_peer_free);

  MCP_TEST_WAIT_UNTIL (g_atomic_int_get (&n_alive) == 0);
  g_thread_pool_free (race->rivals, FALSE, TRUE);
  g_hash_table_unref (race->owed);
}

static void
test_end_of_input (const char *revision)
{
  Race race;

  race_start (&race, revision);
  mcp_test_peer_close_input (race.peer);
  assert_all_answered (&race);
  race_end (&race);
}

static void
test_close (const char *revision)
{
  Race race;

  race_start (&race, revision);
  /* What the server has not read by then is owed no answer. */
  mcp_test_peer_ping (race.peer);
  mcp_server_close (race.server);
  assert_all_answered (&race);
  race_end (&race);
}

static void
test_lost_peer (const char *revision)
{
  Race race;

  race_start (&race, revision);
  g_clear_pointer (&race.peer, mcp_test_peer_free);
  MCP_TEST_WAIT_UNTIL (mcp_session_is_closed (race.session));
  race_end (&race);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  main_thread = g_thread_self ();

  mcp_test_add_eras ("/server/races/end-of-input", test_end_of_input);
  mcp_test_add_eras ("/server/races/close", test_close);
  mcp_test_add_eras ("/server/races/lost-peer", test_lost_peer);

  return g_test_run ();
}
