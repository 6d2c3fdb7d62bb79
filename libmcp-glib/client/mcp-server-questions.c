/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-server-questions-private.h"

#include "client/mcp-inquiry-private.h"
#include "client/mcp-operation-private.h"
#include "protocol/mcp-question-private.h"
#include "runtime/mcp-random-private.h"

#define MAX_OPEN_QUESTIONS 1024
/* The code that the specification shows for a user's refusal. */
#define CODE_REJECTED (-1)

struct _McpServerQuestions
{
  McpConnection *connection;
  GHashTable *open;   /* id as JSON → ServerRequest */
  GHashTable *askers; /* McpOperation → for how many of those it is the asker */
};

typedef struct
{
  McpServerQuestions *owner;
  char *id; /* as JSON */
  McpInquiry *inquiry;
  GPtrArray *held;     /* the calls that it may be about */
  McpOperation *asker; /* the likeliest of them */
} ServerRequest;

McpServerQuestions *
mcp_server_questions_new (McpConnection *connection)
{
  McpServerQuestions *self = g_new0 (McpServerQuestions, 1);

  self->connection = connection;
  self->open = g_hash_table_new (mcp_secret_hash, g_str_equal);
  self->askers = g_hash_table_new (NULL, NULL);
  return self;
}

void
mcp_server_questions_free (McpServerQuestions *self)
{
  g_hash_table_unref (self->open);
  g_hash_table_unref (self->askers);
  g_free (self);
}

static int
get_n_asked (McpServerQuestions *self, McpOperation *asker)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (self->askers, asker));
}

static void
count_asked (McpServerQuestions *self, McpOperation *asker, int change)
{
  int n_asked = get_n_asked (self, asker) + change;

  if (asker != NULL && n_asked > 0)
    g_hash_table_insert (self->askers, asker, GINT_TO_POINTER (n_asked));
  else
    g_hash_table_remove (self->askers, asker);
}

static void
send_result (McpServerQuestions *self, const char *id, const char *result)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_message_write_response (text, id, "result", result);
  mcp_connection_send_text (self->connection, NULL, text);
}

static void
send_error (McpServerQuestions *self, const char *id, int code, const char *message)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_message_write_error (text, mcp_connection_get_revision (self->connection), id, code, message,
                           NULL);
  mcp_connection_send_text (self->connection, NULL, text);
}

/* It is out of the table by now. */
static void
server_request_free (ServerRequest *request)
{
  for (guint i = 0; i < request->held->len; i++)
    mcp_operation_release (request->held->pdata[i]);
  count_asked (request->owner, request->asker, -1);

  mcp_inquiry_withdraw (request->inquiry);
  g_ptr_array_unref (request->held);
  g_free (request->id);
  g_free (request);
}

static void
on_settled (McpInquiry *inquiry, McpInquiryOutcome outcome, const char *text, gpointer user_data)
{
  ServerRequest *request = user_data;
  McpServerQuestions *self = request->owner;

  g_hash_table_remove (self->open, request->id);

  if (outcome == MCP_INQUIRY_ANSWERED)
    send_result (self, request->id, text);
  else
    send_error (self, request->id,
                outcome == MCP_INQUIRY_UNHANDLED ? MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND
                                                 : CODE_REJECTED,
                text);

  if (outcome == MCP_INQUIRY_EXPIRED && request->held->len == 1)
    mcp_operation_fail_unanswered (request->held->pdata[0], TRUE, text);

  server_request_free (request);
}

/* A server works through its calls in order, so of those that have asked least, the oldest is the
 * likeliest to ask now. */
static McpOperation *
guess_asker (McpServerQuestions *self, GPtrArray *related)
{
  McpOperation *best = NULL;

  for (guint i = 0; i < related->len; i++)
    {
      McpOperation *operation = related->pdata[i];

      if (mcp_call_has_handler (mcp_operation_get_call (operation), MCP_CALL_SIGNAL_QUESTION) &&
          (best == NULL || get_n_asked (self, operation) < get_n_asked (self, best)))
        best = operation;
    }

  return best;
}

static void
ask (McpServerQuestions *self,
     const char *id,
     const char *key,
     McpQuestion *question,
     GPtrArray *related)
{
  ServerRequest *request = g_new0 (ServerRequest, 1);
  guint n_related = related->len;
  gboolean is_guess = n_related > 1;

  for (guint i = n_related; i-- > 0;)
    if (!mcp_operation_hold_for_question (related->pdata[i], n_related))
      g_ptr_array_remove_index (related, i);

  request->owner = self;
  request->id = g_strdup (id);
  request->held = g_ptr_array_ref (related);
  request->asker = guess_asker (self, related);
  count_asked (self, request->asker, 1);

  request->inquiry = mcp_inquiry_start (
      self->connection, request->asker != NULL ? mcp_operation_get_call (request->asker) : NULL,
      is_guess, question, key, on_settled, request);
  g_hash_table_insert (self->open, request->id, request);
}

void
mcp_server_questions_serve (McpServerQuestions *self,
                            McpJsonDocument *document,
                            const McpMessage *request,
                            GPtrArray *related)
{
  g_autoptr (GString) id = g_string_new (NULL);
  g_autoptr (McpQuestion) question = NULL;
  g_autoptr (GError) error = NULL;
  const char *key = mcp_json_as_string (request->id);

  /* A stateless server makes no requests, and its client must send no responses. */
  if (mcp_connection_get_server (self->connection) != NULL &&
      mcp_connection_is_stateless (self->connection))
    return;

  mcp_json_document_write_source (document, request->id, id);

  if (g_str_equal (request->method, "ping"))
    send_result (self, id->str, "{}");
  else if (g_hash_table_contains (self->open, id->str))
    send_error (self, id->str, MCP_PROTOCOL_ERROR_INVALID_REQUEST, "That id is still in use");
  else if (g_hash_table_size (self->open) >= MAX_OPEN_QUESTIONS)
    send_error (self, id->str, MCP_PROTOCOL_ERROR_INTERNAL,
                "The limit of " G_STRINGIFY (MAX_OPEN_QUESTIONS) " open questions is reached");
  else if ((question = mcp_question_new_from_value (request->method, request->params, &error)) ==
               NULL ||
           !mcp_question_check_mode (
               question, mcp_connection_get_settings (self->connection)->capabilities, &error))
    send_error (self, id->str, error->code, error->message);
  else
    ask (self, id->str, key != NULL ? key : id->str, question, related);
}

void
mcp_server_questions_cancel (McpServerQuestions *self, McpJsonDocument *document, const McpJson *id)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gpointer request;

  if (!mcp_json_is (id, MCP_JSON_STRING) && !mcp_json_is (id, MCP_JSON_INTEGER))
    return;

  mcp_json_document_write_source (document, id, text);
  if (g_hash_table_steal_extended (self->open, text->str, NULL, &request))
    server_request_free (request);
}

/* A call that succeeded evidently did not depend on the question, which then stands alone. */
static gboolean
is_orphaned (ServerRequest *request)
{
  for (guint i = 0; i < request->held->len; i++)
    if (!mcp_operation_has_failed (request->held->pdata[i]))
      return FALSE;

  return request->held->len > 0;
}

void
mcp_server_questions_withdraw (McpServerQuestions *self, gboolean all)
{
  GHashTableIter iter;
  ServerRequest *request;

  g_hash_table_iter_init (&iter, self->open);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &request))
    {
      if (!all && !is_orphaned (request))
        continue;

      if (!all)
        send_error (self, request->id, CODE_REJECTED, "The call that asked has ended");
      g_hash_table_iter_remove (&iter);
      server_request_free (request);
    }
}
