/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What belongs to one caller, on a server in this process with its memory store. */

#include "mcp-test.h"
#include "server/mcp-outlet-private.h"

#include <mcp-glib.h>

#define META                                                          \
  "'io.modelcontextprotocol/protocolVersion': '2026-07-28',"          \
  "'io.modelcontextprotocol/clientCapabilities': {'elicitation': {}," \
  " 'extensions': {'io.modelcontextprotocol/tasks': {}}}"

typedef struct
{
  McpOutlet outlet;
  JsonNode *reply;
} Exchange;

static void
exchange_send (McpOutlet *outlet, McpMessageKind kind, int code, const char *json, gsize length)
{
  ((Exchange *) outlet)->reply = mcp_json_parse (json, (gssize) length, NULL);
}

static JsonNode *send_as (McpServer *server,
                          const char *caller,
                          const char *method,
                          const char *format,
                          ...) G_GNUC_PRINTF (4, 5);

static JsonNode *
send_as (McpServer *server, const char *caller, const char *method, const char *format, ...)
{
  static const McpOutletFuncs funcs = { exchange_send };
  Exchange exchange = { { &funcs, 1, caller } };
  g_autoptr (McpSession) session = mcp_session_new (server, NULL);
  g_autofree char *params = NULL;
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  params = g_strdup_vprintf (format, args);
  va_end (args);

  message = g_strdup_printf (
      "{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {%s, '_meta': {" META "}}}", method,
      params);
  g_strdelimit (message, "'", '"');
  mcp_session_receive_text (session, message, strlen (message), &exchange.outlet);
  MCP_TEST_WAIT_UNTIL (exchange.reply != NULL);
  mcp_session_abort (session);

  g_test_queue_destroy ((GDestroyNotify) json_node_unref, exchange.reply);
  return exchange.reply;
}

static gboolean
whoami (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Go on?", NULL);
  g_autoptr (JsonNode) answer = NULL;

  if (mcp_request_get_boolean (request, "task", FALSE))
    return mcp_request_start_task (request, error) != NULL;
  if (mcp_request_get_boolean (request, "ask", FALSE) &&
      (answer = mcp_request_ask (request, "q", question, error)) == NULL)
    return FALSE;

  mcp_request_return_text (request, mcp_request_get_caller (request));
  return TRUE;
}

static void
set_up (McpServer **server, gconstpointer data)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("whoami", NULL, NULL);

  *server = mcp_server_new ("test", "1");
  mcp_tool_set_idempotency (tool, TRUE);
  g_assert_true (mcp_server_add_tool (*server, tool, whoami, NULL, NULL, NULL));
}

static void
tear_down (McpServer **server, gconstpointer data)
{
  g_object_add_weak_pointer (G_OBJECT (*server), (gpointer *) server);
  mcp_server_close (*server);
  g_object_unref (*server);
  MCP_TEST_WAIT_UNTIL (*server == NULL);
}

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
