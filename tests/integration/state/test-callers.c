/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What belongs to one caller, on a server in this process with its memory store. */

#include "whoami.h"

static void
test_tasks (McpServer **server, gconstpointer data)
{
  const char *id = mcp_test_json_string (
      send_as (*server, "first", "tools/call", "'name': 'whoami', 'arguments': {'task': true}"),
      "result.taskId");
  const char *const others[] = { "second", "", NULL };
  const char *const methods[] = { "tasks/get", "tasks/update", "tasks/cancel" };

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (methods); j++)
      mcp_assert_json_contains (
          send_as (*server, others[i], methods[j], "'taskId': '%s', 'inputResponses': {}", id),
          "error.message", "Task not found");

  mcp_assert_json_string (send_as (*server, "first", "tasks/get", "'taskId': '%s'", id),
                          "result.status", "working");
}

static void
test_keys (McpServer **server, gconstpointer data)
{
  const char *const callers[] = { "first", "second", "first" };

  for (gsize i = 0; i < G_N_ELEMENTS (callers); i++)
    mcp_assert_json_string (send_as (*server, callers[i], "tools/call",
                                     "'name': 'whoami', 'arguments': {'idempotency_key': 'a'}"),
                            "result.content[0].text", callers[i]);
}

#define ASK "'name': 'whoami', 'arguments': {'ask': true}"
#define ANSWER ASK ", 'inputResponses': {'q': {'action': 'cancel'}}, 'requestState': '%s'"

static void
test_request_state (McpServer **server, gconstpointer data)
{
  const char *state =
      mcp_test_json_string (send_as (*server, "first", "tools/call", ASK), "result.requestState");

  mcp_assert_json_includes (send_as (*server, "second", "tools/call", ANSWER, state), "error",
                            "{'code': -32602}");
  mcp_assert_json_string (send_as (*server, "first", "tools/call", ANSWER, state),
                          "result.content[0].text", "first");
}

static void
test_rate_limit (McpServer **server, gconstpointer data)
{
  JsonNode *failure;

  g_object_set (*server, "rate-limit", 0.001, "rate-burst", 2, NULL);
  for (int i = 0; i < 2; i++)
    mcp_assert_json_absent (send_as (*server, "first", "tools/call", "'name': 'whoami'"),
                            "result.isError");

  failure = mcp_assert_failure (send_as (*server, "first", "tools/call", "'name': 'whoami'"),
                                "overloaded");
  g_assert_cmpfloat_with_epsilon (mcp_test_json_double (failure, "retry_after_seconds"), 950,
                                  50.001);
  mcp_assert_json_includes (failure, "", "{'retryable': true}");

  /* Enough other callers for the table to be tidied, which must not forget this one. */
  for (int i = 0; i < 300; i++)
    {
      g_autofree char *caller = g_strdup_printf ("caller%d", i);

      mcp_assert_json_absent (send_as (*server, caller, "tools/call", "'name': 'whoami'"),
                              "result.isError");
    }
  mcp_assert_failure (send_as (*server, "first", "tools/call", "'name': 'whoami'"), "overloaded");
  mcp_assert_json_absent (send_as (*server, "first", "tools/list", "'x': 0"), "error");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add ("/callers/tasks", McpServer *, NULL, set_up, test_tasks, tear_down);
  g_test_add ("/callers/keys", McpServer *, NULL, set_up, test_keys, tear_down);
  g_test_add ("/callers/request-state", McpServer *, NULL, set_up, test_request_state, tear_down);
  g_test_add ("/callers/rate-limit", McpServer *, NULL, set_up, test_rate_limit, tear_down);

  return g_test_run ();
}
