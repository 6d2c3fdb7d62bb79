/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-question-private.h"
#include "protocol/mcp-tool-private.h"
#include "server/mcp-peer-private.h"
#include "server/mcp-request-private.h"
#include "server/mcp-text-map-private.h"

/* The handler's side of asking. */

static const char *
get_missing_capability (McpRequest *self, McpQuestion *question)
{
  const McpInvocation *call = mcp_request_get_invocation (self);

  return mcp_question_get_missing_capability (question, call->revision, call->capabilities);
}

static gboolean
is_running (McpRequest *self)
{
  return mcp_request_get_state (self) == MCP_REQUEST_RUNNING &&
         mcp_request_get_state (mcp_request_get_root (self)) == MCP_REQUEST_RUNNING;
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

  return mcp_invocation_can_ask (mcp_request_get_invocation (mcp_request_get_root (self))) &&
         get_missing_capability (self, question) == NULL;
}

static JsonNode *
parse_member (const char *text, McpJsonKeep keep)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse_own (text);

  return document != NULL ? mcp_json_to_node_full (mcp_json_document_get_root (document), keep)
                          : NULL;
}

/* An answer in the sealed state stands. Of the new ones, only those that are asked for count. */
static JsonNode *
dup_answer (McpRequest *self, const char *key)
{
  const McpInvocation *root = mcp_request_get_invocation (mcp_request_get_root (self));
  const McpJson *offered =
      mcp_invocation_is_stateless (root) ? mcp_json_get (root->params, "inputResponses") : NULL;
  g_autofree char *text =
      mcp_rounds_dup_answer (mcp_request_get_rounds (self), key, mcp_json_get (offered, key));

  return text != NULL ? parse_member (
                            text, mcp_feature_get_keep (mcp_request_get_invocation (self)->feature))
                      : NULL;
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
  g_autoptr (JsonNode) answer = NULL;
  g_autofree char *scoped = NULL;
  const char *missing;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (mcp_invocation_can_ask (mcp_request_get_invocation (self)), NULL);
  g_return_val_if_fail (key != NULL && g_utf8_validate (key, -1, NULL), NULL);
  g_return_val_if_fail (MCP_IS_QUESTION (question), NULL);

  if (!mcp_question_check (question, error))
    return NULL;

  scoped = mcp_request_dup_scoped_key (self, key);
  answer = dup_answer (self, scoped);
  if (answer != NULL)
    return mcp_question_check_answer (question, answer, error) ? g_steal_pointer (&answer) : NULL;

  missing = get_missing_capability (self, question);
  if (missing != NULL)
    {
      mcp_request_set_missing_capability (mcp_request_get_root (self), missing);
      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_MISSING_CAPABILITY,
                   "This call needs the client capability %s", missing);
      return NULL;
    }

  if (is_running (self))
    mcp_rounds_add_question (mcp_request_get_rounds (self), scoped, question);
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
 * In the stateless era the client carries it, encrypted: it can neither read nor change it.
 */
void
mcp_request_save (McpRequest *self, const char *key, JsonNode *value)
{
  g_autofree char *scoped = NULL;
  g_autofree char *text = NULL;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (key != NULL);
  g_return_if_fail (value != NULL);

  if (!is_running (self))
    return;

  scoped = mcp_request_dup_scoped_key (self, key);
  text = mcp_json_to_string (value, FALSE);
  mcp_rounds_save (mcp_request_get_rounds (self), scoped, text);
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
  g_autofree char *scoped = NULL;
  g_autofree char *text = NULL;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  scoped = mcp_request_dup_scoped_key (self, key);
  if (mcp_request_has_rounds (self))
    text = mcp_rounds_dup_saved (mcp_request_get_rounds (self), scoped);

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
  mcp_peer_send_request_on (mcp_request_get_peer (self),
                            mcp_request_get_invocation (mcp_request_get_root (self))->sink, method,
                            params, task);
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
