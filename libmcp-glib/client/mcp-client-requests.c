/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The requests that a server of the handshake era makes of its client. */

#include "client/mcp-inquiry-private.h"
#include "protocol/mcp-question-private.h"

#define MAX_OPEN_QUESTIONS 1024
/* Past this many questions a call's clock runs on, so that a server cannot stop it for ever. */
#define MAX_HOLDS 256
/* The code that the specification shows for a user's refusal. */
#define CODE_REJECTED (-1)

typedef struct
{
  McpClient *client;
  char *id; /* as JSON */
  McpInquiry *inquiry;
  GPtrArray *held;     /* the calls that it may be about */
  McpOperation *asker; /* the likeliest of them */
} ServerRequest;

GPtrArray *
mcp_client_dup_related (McpClient *self, gint64 id)
{
  GPtrArray *related = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_operation_unref);
  McpOperation *known = g_hash_table_lookup (self->requests, &id);

  if (known != NULL)
    g_ptr_array_add (related, mcp_operation_ref (known));

  for (GList *l = self->operations.head; l != NULL && id == 0; l = l->next)
    {
      McpOperation *operation = l->data;

      if (operation->request.id != 0 && mcp_operation_can_ask (operation))
        g_ptr_array_add (related, mcp_operation_ref (operation));
    }

  return related;
}

static void
send_result (McpClient *self, const char *id, const char *result)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_message_write_response (text, id, "result", result);
  mcp_client_send_text (self, NULL, text);
}

static void
send_error (McpClient *self, const char *id, int code, const char *message)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_message_write_error (text, self->revision, id, code, message, NULL);
  mcp_client_send_text (self, NULL, text);
}

/* It is out of the table by now. */
static void
server_request_free (ServerRequest *request)
{
  for (guint i = 0; i < request->held->len; i++)
    mcp_operation_release (request->held->pdata[i]);
  if (request->asker != NULL)
    request->asker->open_questions--;

  mcp_inquiry_withdraw (request->inquiry);
  g_ptr_array_unref (request->held);
  g_free (request->id);
  g_free (request);
}

static void
on_settled (McpInquiry *inquiry, McpInquiryOutcome outcome, const char *text, gpointer user_data)
{
  ServerRequest *request = user_data;
  McpClient *self = request->client;

  g_hash_table_remove (self->server_requests, request->id);

  if (outcome == MCP_INQUIRY_ANSWERED)
    send_result (self, request->id, text);
  else
    send_error (self, request->id,
                outcome == MCP_INQUIRY_UNHANDLED ? MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND
                                                 : CODE_REJECTED,
                text);

  if (outcome == MCP_INQUIRY_EXPIRED && request->held->len == 1)
    {
      McpOperation *operation = request->held->pdata[0];

      operation->clock.exceeded = self->input_timeout;
      mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_UNANSWERED,
                              "The server asked a question, but %s", text);
    }

  server_request_free (request);
}

/* A server works through its calls in order, so of those that have asked least, the oldest is the
 * likeliest to ask now. */
static McpOperation *
guess_asker (GPtrArray *related)
{
  McpOperation *best = NULL;

  for (guint i = 0; i < related->len; i++)
    {
      McpOperation *operation = related->pdata[i];

      if (mcp_call_has_handler (operation->call, MCP_CALL_SIGNAL_QUESTION) &&
          (best == NULL || operation->open_questions < best->open_questions))
        best = operation;
    }

  return best;
}

static void
ask (McpClient *self, const char *id, const char *key, McpQuestion *question, gint64 related_id)
{
  ServerRequest *request = g_new0 (ServerRequest, 1);
  GPtrArray *related = mcp_client_dup_related (self, related_id);
  guint n_related = related->len;
  gboolean is_guess = n_related > 1;

  for (guint i = n_related; i-- > 0;)
    {
      McpOperation *operation = related->pdata[i];

      operation->all_questions += 1.0 / n_related;
      if (operation->all_questions > MAX_HOLDS)
        g_ptr_array_remove_index (related, i);
      else
        mcp_operation_hold (operation);
    }

  request->client = self;
  request->id = g_strdup (id);
  request->held = related;
  request->asker = guess_asker (related);
  if (request->asker != NULL)
    request->asker->open_questions++;

  request->inquiry = mcp_inquiry_start (self, request->asker != NULL ? request->asker->call : NULL,
                                        is_guess, question, key, on_settled, request);
  g_hash_table_insert (self->server_requests, request->id, request);
}

void
mcp_client_serve_request (McpClient *self,
                          McpJsonDocument *document,
                          const McpMessage *request,
                          gint64 related_id)
{
  g_autoptr (GString) id = g_string_new (NULL);
  g_autoptr (McpQuestion) question = NULL;
  g_autoptr (GError) error = NULL;
  const char *key = mcp_json_as_string (request->id);

  /* A stateless server makes no requests, and its client must send no responses. */
  if (self->server != NULL && mcp_client_is_stateless (self))
    return;

  mcp_json_document_write_source (document, request->id, id);

  if (g_str_equal (request->method, "ping"))
    send_result (self, id->str, "{}");
  else if (g_hash_table_contains (self->server_requests, id->str))
    send_error (self, id->str, MCP_PROTOCOL_ERROR_INVALID_REQUEST, "That id is still in use");
  else if (g_hash_table_size (self->server_requests) >= MAX_OPEN_QUESTIONS)
    send_error (self, id->str, MCP_PROTOCOL_ERROR_INTERNAL,
                "The limit of " G_STRINGIFY (MAX_OPEN_QUESTIONS) " open questions is reached");
  else if ((question = mcp_question_new_from_value (request->method, request->params, &error)) ==
               NULL ||
           !mcp_question_check_mode (question, self->capabilities, &error))
    send_error (self, id->str, error->code, error->message);
  else
    ask (self, id->str, key != NULL ? key : id->str, question, related_id);
}

void
mcp_client_cancel_request (McpClient *self, McpJsonDocument *document, const McpJson *id)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gpointer request;

  if (!mcp_json_is (id, MCP_JSON_STRING) && !mcp_json_is (id, MCP_JSON_INTEGER))
    return;

  mcp_json_document_write_source (document, id, text);
  if (g_hash_table_steal_extended (self->server_requests, text->str, NULL, &request))
    server_request_free (request);
}

/* A call that succeeded evidently did not depend on the question, which then stands alone. */
static gboolean
is_orphaned (ServerRequest *request)
{
  for (guint i = 0; i < request->held->len; i++)
    if (((McpOperation *) request->held->pdata[i])->error == NULL)
      return FALSE;

  return request->held->len > 0;
}

void
mcp_client_withdraw_requests (McpClient *self, gboolean all)
{
  GHashTableIter iter;
  ServerRequest *request;

  g_hash_table_iter_init (&iter, self->server_requests);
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
