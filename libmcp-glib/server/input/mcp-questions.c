/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/input/mcp-questions-private.h"

#include "protocol/mcp-question-private.h"

struct _McpQuestions
{
  GHashTable *askers; /* id → the McpRequest that asked */
  guint last_id;
};

McpQuestions *
mcp_questions_new (void)
{
  McpQuestions *self = g_new0 (McpQuestions, 1);

  self->askers = g_hash_table_new (NULL, NULL);

  return self;
}

void
mcp_questions_free (McpQuestions *self)
{
  g_hash_table_unref (self->askers);
  g_free (self);
}

static GArray *
get_open (McpRequest *request)
{
  return mcp_rounds_get_open (mcp_request_get_rounds (request));
}

void
mcp_questions_send (McpQuestions *self, McpRequest *request)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  GArray *open = get_open (request);

  for (guint i = 0; i < open->len; i++)
    {
      McpOpenQuestion *entry = &g_array_index (open, McpOpenQuestion, i);
      g_autoptr (GString) params = g_string_new (NULL);
      g_autofree char *id = g_strdup_printf ("%u", ++self->last_id);

      entry->id = self->last_id;
      g_hash_table_insert (self->askers, GUINT_TO_POINTER (entry->id), request);
      mcp_question_write_params (entry->question, call->revision, params);
      mcp_reply_sink_send_call (call->sink, id, mcp_question_get_method (entry->question),
                                params->str);
    }
}

void
mcp_questions_receive (McpQuestions *self, const McpMessage *message)
{
  g_autoptr (GError) error = NULL;
  const McpOpenQuestion *entry;
  gpointer request;
  gint64 id;

  if (!mcp_json_as_integer (message->id, &id) || id < 1 || id > G_MAXUINT ||
      !g_hash_table_steal_extended (self->askers, GUINT_TO_POINTER (id), NULL, &request))
    return;

  if (message->kind == MCP_MESSAGE_RESULT)
    {
      for (entry = &g_array_index (get_open (request), McpOpenQuestion, 0); entry->id != id;)
        entry++;
      mcp_request_answer_question (request, entry->key, message->result);
      return;
    }

  error =
      g_error_new (MCP_ERROR, MCP_ERROR_FAILED, "The client did not answer the question: %.500s",
                   mcp_json_get_string (message->error, "message") ?: "it gave no reason");
  mcp_request_interrupt (request, error);
}

void
mcp_questions_withdraw (McpQuestions *self, McpRequest *request, gboolean tell_client)
{
  GArray *open = get_open (request);

  for (guint i = 0; i < open->len; i++)
    {
      guint id = g_array_index (open, McpOpenQuestion, i).id;
      g_autofree char *params = g_strdup_printf ("{\"requestId\":%u}", id);

      if (g_hash_table_remove (self->askers, GUINT_TO_POINTER (id)) && tell_client)
        mcp_reply_sink_send_call (mcp_request_get_invocation (request)->sink, NULL,
                                  "notifications/cancelled", params);
    }
}
