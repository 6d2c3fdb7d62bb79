/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an earlier release stored has to mean the same to this one. That includes the
 * checksums of callers, keys and arguments. */

#include "server-sqlite-store.h"
#include "whoami.h"

#include <sqlite3.h>

/* What the samples were made with. */
#define SIGNING_KEY "the key of the samples, which is no secret"
#define ARGUMENTS "'z': [1.0, 2.5, 1e30, null], 'a': {'y': 'Grüße\\n', 'x': true}"
#define COMPLETED_TASK "a6bafc8a58a88e5ad80b29b601ea17a2"
#define INTERRUPTED_TASK "bf68cda8f5d444ffc8260532e92cb3be"

#define REPEAT "'name': 'whoami', 'arguments': {'idempotency_key': 'a', " ARGUMENTS "}"
#define RESUME "'name': 'resume', 'arguments': {" ARGUMENTS "}, 'requestState': '%s'"

/* Gives @server the sample database, after applying @change to it. */
static void
use_sample (McpServer *server, const char *change)
{
  McpTestDir *dir = mcp_test_dir_new ();
  g_autoptr (McpStore) store = sqlite_store_new (dir);
  g_autofree char *sample = mcp_test_dir_read (SAMPLES, "version-1/state.sql");
  sqlite3 *database;

  g_test_queue_destroy ((GDestroyNotify) mcp_test_dir_free, dir);
  g_assert_cmpint (sqlite3_open (mcp_test_dir_path (dir, "state.db"), &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, sample, NULL, NULL, NULL), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, change, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);

  mcp_server_set_store (server, store);
}

static JsonNode *
get_task (McpServer *server, const char *id)
{
  return send_as (server, "first", "tasks/get", "'taskId': '%s'", id);
}

static void
test_keys (McpServer **server, gconstpointer data)
{
  const char *const callers[] = { "first", NULL };

  use_sample (*server, "");
  for (gsize i = 0; i < G_N_ELEMENTS (callers); i++)
    mcp_assert_json_string (send_as (*server, callers[i], "tools/call", REPEAT),
                            "result.content[0].text", "from the sample");
}

static void
test_tasks (McpServer **server, gconstpointer data)
{
  use_sample (*server, "");
  mcp_assert_json_string (get_task (*server, COMPLETED_TASK), "result.result.content[0].text",
                          "from the sample");
  mcp_assert_json_string (get_task (*server, INTERRUPTED_TASK), "result.status", "failed");
}

static void
test_newer_records (McpServer **server, gconstpointer data)
{
  JsonNode *failure;

  use_sample (*server, "UPDATE records SET value = replace (value, '\"v\":1', '\"v\":2')");
  failure = mcp_assert_failure (send_as (*server, "first", "tools/call", REPEAT), "failed");
  mcp_assert_json_contains (failure, "message", "newer version");
  mcp_assert_json_contains (get_task (*server, COMPLETED_TASK), "error.message", "newer version");
}

static gboolean
resume (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Go on?", NULL);
  g_autoptr (JsonNode) answer = mcp_request_ask (request, "first", question, error);
  g_autoptr (JsonNode) saved = mcp_request_dup_saved (request, "step");

  if (answer == NULL)
    return FALSE;

  mcp_assert_json_string (answer, "action", "decline");
  mcp_request_return_text (request, json_node_get_string (saved));
  return TRUE;
}

static void
test_request_state (McpServer **server, gconstpointer data)
{
  g_autoptr (GBytes) key = g_bytes_new_static (SIGNING_KEY, strlen (SIGNING_KEY));
  g_autoptr (McpTool) tool = mcp_tool_new ("resume", NULL, NULL);
  g_autofree char *state = mcp_test_dir_read (SAMPLES, "version-2/request-state.txt");
  g_autofree char *unencrypted = mcp_test_dir_read (SAMPLES, "version-1/request-state.txt");

  g_object_set (*server, "signing-key", key, NULL);
  g_assert_true (mcp_server_add_tool (*server, tool, resume, NULL, NULL, NULL));
  mcp_assert_json_string (send_as (*server, "first", "tools/call", RESUME, g_strchomp (state)),
                          "result.content[0].text", "saved");

  state[0] = '3';
  mcp_assert_json_contains (send_as (*server, "first", "tools/call", RESUME, state),
                            "error.message", "another version");
  mcp_assert_json_contains (
      send_as (*server, "first", "tools/call", RESUME, g_strchomp (unencrypted)), "error.message",
      "another version");
}

static gboolean
save_a_secret (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Go on?", NULL);
  g_autoptr (JsonNode) secret = json_node_init_string (json_node_alloc (), "hunter2");
  g_autoptr (JsonNode) answer = NULL;

  mcp_request_save (request, "token", secret);
  answer = mcp_request_ask (request, "first", question, error);
  return answer != NULL;
}

static void
test_request_state_is_secret (McpServer **server, gconstpointer data)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("login", NULL, NULL);
  const char *state;
  g_autofree guchar *bytes = NULL;
  gsize size;

  g_assert_true (mcp_server_add_tool (*server, tool, save_a_secret, NULL, NULL, NULL));
  state = mcp_test_json_string (send_as (*server, "first", "tools/call", "'name': 'login'"),
                                "result.requestState");

  g_assert_true (g_str_has_prefix (state, "2."));
  bytes = g_base64_decode (state + 2, &size);
  g_assert_cmpuint (size, >, strlen ("{'saved':{'token':'hunter2'}}"));
  g_assert_null (memmem (bytes, size, "hunter2", strlen ("hunter2")));
  g_assert_null (memmem (bytes, size, "token", strlen ("token")));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add ("/formats/keys", McpServer *, NULL, set_up, test_keys, tear_down);
  g_test_add ("/formats/tasks", McpServer *, NULL, set_up, test_tasks, tear_down);
  g_test_add ("/formats/newer-records", McpServer *, NULL, set_up, test_newer_records, tear_down);
  g_test_add ("/formats/request-state", McpServer *, NULL, set_up, test_request_state, tear_down);
  g_test_add ("/formats/request-state-is-secret", McpServer *, NULL, set_up,
              test_request_state_is_secret, tear_down);

  return g_test_run ();
}
