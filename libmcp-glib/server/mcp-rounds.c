/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-rounds-private.h"

#include "protocol/mcp-question-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-session-private.h"

/* The library's side of asking: a result that the client answers with a new request, requests of
 * our own, or a task's status. A request that is not running changes only on the server's
 * context, so reading its rounds there needs no lock. */

static void
open_question_clear (gpointer data)
{
  McpOpenQuestion *self = data;

  g_free (self->key);
  g_object_unref (self->question);
}

McpRounds *
mcp_rounds_ensure (McpRequest *request)
{
  if (request->rounds == NULL)
    {
      McpRounds *self = g_new0 (McpRounds, 1);

      self->answers = mcp_members_new ();
      self->saved = mcp_members_new ();
      self->open = g_array_new (FALSE, FALSE, sizeof (McpOpenQuestion));
      g_array_set_clear_func (self->open, open_question_clear);
      request->rounds = self;
    }

  return request->rounds;
}

void
mcp_rounds_free (McpRounds *self)
{
  g_tree_unref (self->answers);
  g_tree_unref (self->saved);
  g_array_unref (self->open);
  g_free (self);
}

gboolean
mcp_rounds_restore (McpRequest *request, GError **error)
{
  const McpJson *answers;
  const McpJson *state;

  if (request->parent != NULL || !mcp_revision_has (request->revision, MCP_HAS_STATELESS))
    return TRUE;

  answers = mcp_json_get (request->params, "inputResponses");
  if (answers != NULL && answers->kind != MCP_JSON_OBJECT)
    return mcp_invalid_params (error, "\"inputResponses\" must be an object");

  state = mcp_json_get (request->params, "requestState");
  if (state == NULL || state->kind == MCP_JSON_NULL)
    return TRUE;
  if (mcp_json_as_string (state) == NULL)
    return mcp_invalid_params (error, "\"requestState\" must be a string");
  return mcp_request_state_open (request, state->string, error);
}

static char *
dup_input_requests (McpRequest *request)
{
  GArray *open = request->rounds->open;
  GString *out = g_string_new ("{");

  for (guint i = 0; i < open->len; i++)
    {
      const McpOpenQuestion *entry = &g_array_index (open, McpOpenQuestion, i);

      mcp_member_write (out, entry->key, "{");
      mcp_member_write_string (out, "method", mcp_question_get_method (entry->question));
      mcp_member_write (out, "params", "");
      mcp_question_write_params (entry->question, request->revision, out);
      MCP_JSON_APPEND (out, "}");
    }

  return g_string_free (g_string_append_c (out, '}'), FALSE);
}

static void
ask_by_result (McpRequest *request)
{
  g_autofree char *questions = dup_input_requests (request);
  g_autofree char *state = mcp_request_state_seal (request);
  McpReply reply;

  mcp_reply_begin (&reply, request, mcp_server_take_buffer (request->server));
  reply.result_type = "input_required";
  if (request->rounds->open->len > 0)
    mcp_member_write (reply.text, "inputRequests", questions);
  mcp_member_write_string (reply.text, "requestState", state);
  mcp_request_succeed (request, &reply);
}

static void
ask_by_requests (McpRequest *request)
{
  McpSession *session = request->session;
  GArray *open = request->rounds->open;

  if (session->questions == NULL)
    session->questions = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < open->len; i++)
    {
      McpOpenQuestion *entry = &g_array_index (open, McpOpenQuestion, i);
      g_autoptr (GString) params = g_string_new (NULL);
      g_autofree char *id = NULL;

      entry->id = ++session->last_question_id;
      id = g_strdup_printf ("%u", entry->id);
      g_hash_table_insert (session->questions, GUINT_TO_POINTER (entry->id), request);

      mcp_question_write_params (entry->question, request->revision, params);
      mcp_request_send (request, MCP_MESSAGE_REQUEST, id, mcp_question_get_method (entry->question),
                        params->str);
    }
}

static void
resume (gpointer data)
{
  g_autoptr (McpRequest) request = g_object_ref (data);

  g_mutex_lock (&request->lock);
  request->epoch += g_get_monotonic_time () - request->rounds->asked_at;
  request->state = MCP_REQUEST_WAITING;
  g_mutex_unlock (&request->lock);

  mcp_request_watch_deadline (request);
  mcp_request_run (request);
}

static void
on_input_limit (gpointer data)
{
  McpRequest *request = data;
  g_autoptr (JsonNode) phase = json_node_init_string (json_node_alloc (), "input");
  g_autoptr (JsonNode) limit =
      json_node_init_double (json_node_alloc (), request->server->policy.input_timeout);
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_TIMEOUT,
                                                  "The client did not answer a question in time");

  mcp_request_set_failure_detail (request, "phase", phase);
  mcp_request_set_failure_detail (request, "timeout_seconds", limit);
  mcp_request_interrupt (request, error);
}

static gboolean
check_can_ask (McpRequest *request, GError **error)
{
  guint max_rounds = request->server->policy.max_input_rounds;

  if (!mcp_request_has_rounds (request))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                         "A completer or custom method cannot ask questions");
  else if (request->rounds->round > max_rounds)
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                 "The call asked for more than %u rounds of input (max-input-rounds)", max_rounds);
  else if (mcp_revision_has (request->revision, MCP_HAS_HANDSHAKE) &&
           request->session->state != MCP_SESSION_OPEN)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN,
                         "The call has a question, but the session is ending");
  else
    return TRUE;

  return FALSE;
}

void
mcp_rounds_begin (McpRequest *request)
{
  McpServer *server = request->server;
  gint64 now = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;
  McpRounds *self;

  g_mutex_lock (&request->lock);
  self = mcp_rounds_ensure (request);
  self->round++;
  self->asked_at = now;
  request->state = MCP_REQUEST_ASKING;
  g_mutex_unlock (&request->lock);

  mcp_request_end_children (request, NULL);
  if (!check_can_ask (request, &error))
    {
      mcp_request_fail (request, error);
      return;
    }
  if (request->sink != NULL && mcp_revision_has (request->revision, MCP_HAS_STATELESS))
    {
      ask_by_result (request);
      return;
    }

  mcp_request_release_slot (request);
  mcp_timer_stop (&request->retry);
  mcp_timer_start (&request->deadline, server->timers,
                   now + mcp_seconds_to_span (server->policy.input_timeout), on_input_limit,
                   request);

  if (self->open->len == 0)
    {
      mcp_timer_start (&request->retry, server->timers, now, resume, request);
    }
  else if (request->sink != NULL)
    {
      ask_by_requests (request);
    }
  else
    {
      g_autofree char *questions = dup_input_requests (request);

      mcp_task_ask (request->task, questions);
    }
}

static void
record_answer (McpRequest *request, guint index, const McpJson *answer)
{
  McpRounds *self = request->rounds;

  g_mutex_lock (&request->lock);
  mcp_members_add (self->answers, g_array_index (self->open, McpOpenQuestion, index).key, answer);
  g_array_remove_index (self->open, index);
  g_mutex_unlock (&request->lock);

  if (self->open->len == 0)
    resume (request);
}

void
mcp_rounds_take_answers (McpRequest *request, const McpJson *answers)
{
  if (mcp_request_get_state (request) != MCP_REQUEST_ASKING)
    return;

  for (guint i = request->rounds->open->len; i > 0; i--)
    {
      const char *key = g_array_index (request->rounds->open, McpOpenQuestion, i - 1).key;

      if (mcp_json_get (answers, key) != NULL)
        record_answer (request, i - 1, mcp_json_get (answers, key));
    }
}

void
mcp_rounds_receive (McpSession *session, const McpMessage *message)
{
  g_autoptr (GError) error = NULL;
  McpRequest *request = NULL;
  const char *reason;
  guint index = 0;
  gint64 id;

  if (session->questions == NULL || !mcp_json_as_integer (message->id, &id) || id < 1 ||
      id > G_MAXUINT ||
      !g_hash_table_steal_extended (session->questions, GUINT_TO_POINTER (id), NULL,
                                    (gpointer *) &request))
    return;

  while (g_array_index (request->rounds->open, McpOpenQuestion, index).id != id)
    index++;

  if (message->kind == MCP_MESSAGE_RESULT)
    {
      record_answer (request, index, message->result);
      return;
    }

  reason = mcp_json_get_string (message->error, "message");
  error =
      g_error_new (MCP_ERROR, MCP_ERROR_FAILED, "The client did not answer the question: %.500s",
                   reason != NULL ? reason : "it gave no reason");
  mcp_request_interrupt (request, error);
}

void
mcp_rounds_withdraw (McpRequest *request)
{
  McpSession *session = request->session;

  if (session == NULL || session->questions == NULL || request->rounds == NULL)
    return;

  for (guint i = 0; i < request->rounds->open->len; i++)
    {
      guint id = g_array_index (request->rounds->open, McpOpenQuestion, i).id;
      g_autofree char *params = g_strdup_printf ("{\"requestId\":%u}", id);

      if (g_hash_table_remove (session->questions, GUINT_TO_POINTER (id)) &&
          session->state != MCP_SESSION_CLOSED)
        mcp_request_send (request, MCP_MESSAGE_NOTIFICATION, NULL, "notifications/cancelled",
                          params);
    }
}
