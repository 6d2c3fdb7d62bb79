/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "whoami.h"

#include "server/mcp-session-private.h"

#define META                                                          \
  "'io.modelcontextprotocol/protocolVersion': '2026-07-28',"          \
  "'io.modelcontextprotocol/clientCapabilities': {'elicitation': {}," \
  " 'extensions': {'io.modelcontextprotocol/tasks': {}}}"

typedef struct
{
  McpReplySink sink;
  JsonNode *reply;
} Exchange;

static void
exchange_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  ((Exchange *) sink)->reply = mcp_json_parse (json, (gssize) length, NULL);
}

JsonNode *
send_as (McpServer *server, const char *caller, const char *method, const char *format, ...)
{
  static const McpReplySinkFuncs funcs = { exchange_send };
  Exchange exchange = { { &funcs, 1, caller } };
  g_autoptr (McpSession) session = mcp_server_open_session (server, NULL);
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
  mcp_session_receive_text (session, message, strlen (message), &exchange.sink);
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

void
set_up (McpServer **server, gconstpointer data)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("whoami", NULL, NULL);

  *server = mcp_server_new ("test", "1");
  mcp_tool_set_idempotency (tool, TRUE);
  g_assert_true (mcp_server_add_tool (*server, tool, whoami, NULL, NULL, NULL));
}

void
tear_down (McpServer **server, gconstpointer data)
{
  g_object_add_weak_pointer (G_OBJECT (*server), (gpointer *) server);
  mcp_server_close (*server);
  g_object_unref (*server);
  MCP_TEST_WAIT_UNTIL (*server == NULL);
}
