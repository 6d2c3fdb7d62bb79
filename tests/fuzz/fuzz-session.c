/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each line is a message to a server. All that it says must be JSON, every request must get at
 * most one answer, and at the end nothing may hold the server. */

#include "fuzz.h"
#include "server/mcp-session-private.h"

typedef struct
{
  McpReplySink sink;
  guint n_answers;
} Exchange;

static void
exchange_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (json, length, MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH, &error);

  g_assert_no_error (error);
  g_assert_null (memchr (json, '\n', length));
  if (kind == MCP_MESSAGE_RESULT || kind == MCP_MESSAGE_ERROR)
    g_assert_cmpuint (++((Exchange *) sink)->n_answers, ==, 1);
}

static McpReplySink *
exchange_new (void)
{
  static const McpReplySinkFuncs funcs = { exchange_send, NULL,
                                           (void (*) (McpReplySink *)) g_free };
  Exchange *self = g_new0 (Exchange, 1);

  self->sink = (McpReplySink){ &funcs, 1 };
  return &self->sink;
}

/* The arguments choose what the handler does. */
static gboolean
act (McpRequest *request, gpointer server, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form ("Go on?", NULL);
  g_autoptr (JsonNode) answer = NULL;
  JsonNode *arguments = mcp_request_get_arguments (request);

  mcp_request_heartbeat (request, mcp_request_get_name (request));
  mcp_request_log (request, MCP_LOG_LEVEL_ERROR, NULL, arguments);
  mcp_request_set_failure_detail (request, "arguments", arguments);
  mcp_server_notify_resource_updated (server, "a:b");

  if (mcp_request_get_completion_argument (request, NULL) != NULL)
    {
      mcp_request_return_completions (request, (const char *const[]){ "a", NULL });
      return TRUE;
    }

  if (g_str_equal (mcp_request_get_name (request), "tool") &&
      mcp_request_has_argument (request, "task"))
    mcp_request_start_task (request, NULL);
  if (mcp_request_has_argument (request, "ask") &&
      (answer = mcp_request_ask (request, "q", question, error)) == NULL)
    return FALSE;

  if (!mcp_request_has_argument (request, "wait"))
    mcp_request_return_structured (request, arguments);
  return !mcp_request_has_argument (request, "fail");
}

static McpServer *
server_new (void)
{
  McpServer *server = g_object_new (MCP_TYPE_SERVER, "max-pending", 5, "max-subscriptions", 3,
                                    "page-size", 1, NULL);
  g_autoptr (McpTool) tool = mcp_tool_new (
      "tool", NULL,
      "{\"type\": \"object\", \"properties\": {\"n\": {\"type\": \"integer\", \"default\": 1}}}");
  g_autoptr (McpTool) other = mcp_tool_new ("other", NULL, NULL);
  g_autoptr (McpResource) resource = mcp_resource_new_template ("a:{x}{?ask,wait}", "a", NULL);
  g_autoptr (McpPrompt) prompt = mcp_prompt_new ("prompt", NULL);

  mcp_tool_set_idempotency (tool, TRUE);
  g_assert_true (mcp_server_add_tool (server, tool, act, server, NULL, NULL));
  g_assert_true (mcp_server_add_tool (server, other, act, server, NULL, NULL));
  g_assert_true (mcp_server_add_resource (server, resource, act, server, NULL, NULL));
  g_assert_true (mcp_server_add_prompt (server, prompt, act, server, NULL, NULL));
  mcp_server_set_completer (server, MCP_FEATURE (prompt), act, server, NULL);
  return server;
}

static void
on_finalized (gpointer gone, GObject *server)
{
  *(gboolean *) gone = TRUE;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  McpServer *server = server_new ();
  McpReplySink *sink = exchange_new ();
  McpSession *session = mcp_server_open_session (server, sink);
  gboolean gone = FALSE;

  mcp_reply_sink_release (sink);
  for (gsize at = 0, length = 0; at < size; at += length + 1)
    {
      const uint8_t *newline = memchr (data + at, '\n', size - at);

      length = newline != NULL ? (gsize) (newline - data) - at : size - at;
      sink = exchange_new ();
      mcp_session_receive_text (session, (const char *) data + at, length, sink);
      mcp_reply_sink_release (sink);
      g_main_context_iteration (NULL, FALSE);
    }

  if (size % 2 == 0)
    mcp_session_abort (session);
  g_object_unref (session);

  g_object_weak_ref (G_OBJECT (server), on_finalized, &gone);
  mcp_server_close (server);
  g_object_unref (server);
  while (!gone)
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
