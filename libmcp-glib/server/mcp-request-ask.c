/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-question-private.h"
#include "protocol/mcp-tool-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-rounds-private.h"

/* The handler's side of asking. */

static const char *
get_missing_capability (McpRequest *self, McpQuestion *question)
{
  return mcp_question_get_missing_capability (question, self->revision, self->capabilities);
}

/**
 * mcp_request_can_ask:
 * @self: a request
 * @question: a question
 *
 * Checks whether the client has the capability to answer @question.
 *
 * Returns: whether [method@Request.ask] can get an answer
 */
gboolean
mcp_request_can_ask (McpRequest *self, McpQuestion *question)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), FALSE);
  g_return_val_if_fail (MCP_IS_QUESTION (question), FALSE);

  return mcp_request_has_rounds (self->root) && get_missing_capability (self, question) == NULL;
}

static JsonNode *
parse_member (const char *text, McpJsonKeep keep)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse_own (text);

  return document != NULL ? mcp_json_to_node_full (mcp_json_document_get_root (document), keep)
                          : NULL;
}

/* An answer in the signed state stands. Of the new ones, only those that are asked for count. */
static const char *
find_answer (McpRequest *self, McpRounds *rounds, const char *key)
{
  const McpJson *given = mcp_json_get (mcp_json_get (self->params, "inputResponses"), key);

  if (given != NULL && g_tree_lookup (rounds->answers, key) == NULL &&
      mcp_revision_has (self->revision, MCP_HAS_STATELESS))
    mcp_members_add (rounds->answers, key, given);

  return g_tree_lookup (rounds->answers, key);
}

static void
add_question (McpRounds *rounds, const char *key, McpQuestion *question)
{
  McpOpenQuestion open = { NULL };

  for (guint i = 0; i < rounds->open->len; i++)
    if (g_str_equal (g_array_index (rounds->open, McpOpenQuestion, i).key, key))
      return;

  open.key = g_strdup (key);
  open.question = g_object_ref (question);
  g_array_append_val (rounds->open, open);
}

/**
 * mcp_request_ask:
 * @self: a request for a tool, resource or prompt
 * @key: names the question within this call
 * @question: what to ask the user, the model or the client
 * @error: return location for an error
 *
 * Gets the answer to a question, without waiting for it.
 *
 * The first time, this records the question and fails with [error@McpGLib.Error.INPUT_REQUIRED].
 * Fail the request with that error. The library then gets the answer and runs the handler again
 * from its start, and this time the same @key gives the answer. So do nothing before an `ask`
 * that must not happen twice, or note that it did with [method@Request.save]. To ask several
 * questions in one round, ask them all before failing.
 *
 * The time that the client takes does not count against the deadline, but against
 * [property@Server:input-timeout]. The content of an accepted form is valid for its schema.
 *
 * Returns: (transfer full): the client's result, such as `{"action": "accept", "content": {…}}`
 */
JsonNode *
mcp_request_ask (McpRequest *self, const char *key, McpQuestion *question, GError **error)
{
  g_autoptr (GMutexLocker) locker = NULL;
  g_autoptr (JsonNode) answer = NULL;
  g_autofree char *scoped = NULL;
  gboolean is_running;
  McpJsonKeep keep;
  const char *missing;
  const char *text;
  McpRounds *rounds;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (mcp_request_has_rounds (self), NULL);
  g_return_val_if_fail (key != NULL && g_utf8_validate (key, -1, NULL), NULL);
  g_return_val_if_fail (MCP_IS_QUESTION (question), NULL);

  if (!mcp_question_check (question, error))
    return NULL;

  scoped = mcp_request_dup_scoped_key (self, key);
  keep = mcp_feature_get_keep (self->feature);
  is_running = mcp_request_get_state (self) == MCP_REQUEST_RUNNING;
  self = self->root;
  locker = g_mutex_locker_new (&self->lock);
  rounds = mcp_rounds_ensure (self);

  text = find_answer (self, rounds, scoped);
  answer = text != NULL ? parse_member (text, keep) : NULL;
  if (answer != NULL)
    return mcp_question_check_answer (question, answer, error) ? g_steal_pointer (&answer) : NULL;

  missing = get_missing_capability (self, question);
  if (missing != NULL)
    {
      self->missing_capability = missing;
      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_MISSING_CAPABILITY,
                   "This call needs the client capability %s", missing);
      return NULL;
    }

  if (is_running && self->state == MCP_REQUEST_RUNNING)
    add_question (rounds, scoped, question);
  g_set_error (error, MCP_ERROR, MCP_ERROR_INPUT_REQUIRED, "“%s” has no answer yet", key);
  return NULL;
}

/**
 * mcp_request_save:
 * @self: a request
 * @key: a name for the value
 * @value: the value
 *
 * Keeps a value for the handler's next run, after a round of questions.
 *
 * In the stateless era the client carries it. It cannot change the value, but it can read it, so
 * save no secret.
 */
void
mcp_request_save (McpRequest *self, const char *key, JsonNode *value)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (key != NULL);
  g_return_if_fail (value != NULL);

  if (mcp_request_get_state (self) != MCP_REQUEST_RUNNING)
    return;

  locker = g_mutex_locker_new (&self->root->lock);
  if (self->root->state == MCP_REQUEST_RUNNING)
    g_tree_replace (mcp_rounds_ensure (self->root)->saved, mcp_request_dup_scoped_key (self, key),
                    mcp_json_to_string (value, FALSE));
}

/**
 * mcp_request_dup_saved:
 * @self: a request
 * @key: the name that was given to [method@Request.save]
 *
 * Gets a value that this or an earlier run of the handler saved.
 *
 * Returns: (transfer full) (nullable): the value
 */
JsonNode *
mcp_request_dup_saved (McpRequest *self, const char *key)
{
  g_autoptr (GMutexLocker) locker = NULL;
  g_autofree char *scoped = NULL;
  const char *text;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  scoped = mcp_request_dup_scoped_key (self, key);
  self = self->root;
  locker = g_mutex_locker_new (&self->lock);
  text = self->rounds != NULL ? g_tree_lookup (self->rounds->saved, scoped) : NULL;
  return text != NULL ? parse_member (text, MCP_JSON_KEEP_VALUE) : NULL;
}

/**
 * mcp_request_send_request_async:
 * @self: a request
 * @method: the method
 * @params: (nullable): the text of a JSON object
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Is [method@Peer.send_request_async] for a request that belongs to @self, so that over HTTP it
 * travels on the stream of @self. The deadline of @self runs on meanwhile. Call it on the main
 * context of the server.
 *
 * Since: 1.2
 */
void
mcp_request_send_request_async (McpRequest *self,
                                const char *method,
                                const char *params,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GTask *task;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (method != NULL);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_request_send_request_async);
  mcp_peer_send_request_on (self->peer, self->root->sink, method, params, task);
}

/**
 * mcp_request_send_request_finish:
 * @self: a request
 * @result: the result given to the callback
 * @out_error_object: (out) (optional) (nullable) (transfer full): the text of the client's
 *   `error`, if it answered with one
 * @error: return location for an error
 *
 * Finishes [method@Request.send_request_async].
 *
 * Returns: (transfer full): the text of the result as it came, or `NULL` on error
 *
 * Since: 1.2
 */
char *
mcp_request_send_request_finish (McpRequest *self,
                                 GAsyncResult *result,
                                 char **out_error_object,
                                 GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return mcp_peer_propagate_response (G_TASK (result), out_error_object, error);
}
