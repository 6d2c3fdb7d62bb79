/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-result-private.h"
#include "runtime/mcp-completion-private.h"
#include "server/methods/mcp-methods-private.h"

/* Requests that another request makes: the step from an interceptor to what follows it, and a call
 * from inside. Each is an McpRequest of its own, so whose answer is whose is never in doubt. */

#define MAX_NESTING 16

/* The owner of one whose outcome goes to a callback. */
typedef struct
{
  GTask *task; /* until it has returned */
  GCancellable *cancellable;
  gulong cancelled_id;
} Waiter;

static void
waiter_answer (gpointer owner, McpRequest *request, McpAnswer *answer)
{
  g_autoptr (GTask) task = g_steal_pointer (&((Waiter *) owner)->task);
  g_autoptr (McpJsonDocument) document = NULL;
  g_autofree char *text = NULL;
  McpResult *result = NULL;
  GError *error = NULL;

  if (answer->failure.cause != NULL)
    {
      g_task_return_error (task, g_steal_pointer (&answer->failure.cause));
      return;
    }

  text = mcp_reply_dup_result (&answer->reply);
  document = mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_TRUSTED,
                                      MCP_JSON_MAX_DEPTH, &error);
  if (document != NULL)
    result = mcp_result_new_from_value (document, mcp_json_document_get_root (document), &error);

  if (result != NULL)
    g_task_return_pointer (task, result, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void
waiter_ended (gpointer owner, McpRequest *request)
{
  g_autofree Waiter *self = owner;
  g_autoptr (GCancellable) cancellable = self->cancellable;
  g_autoptr (GTask) task = self->task;

  g_cancellable_disconnect (cancellable, self->cancelled_id);
  if (task != NULL)
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call was cancelled");
}

static void
cancel (McpRequest *request)
{
  mcp_request_interrupt (request, NULL);
}

static void
on_cancelled (GCancellable *cancellable, gpointer request)
{
  mcp_request_post (request, cancel);
}

static gboolean
is_wanted (McpRequest *self)
{
  return mcp_request_get_state (mcp_request_get_parent (self)) == MCP_REQUEST_RUNNING;
}

static gboolean
run (McpRequest *self, GError **error)
{
  mcp_request_run (self);

  return TRUE;
}

static void
start_step (McpRequest *self)
{
  g_autoptr (GError) error = NULL;

  if (mcp_request_get_invocation (self)->arguments_document == NULL)
    mcp_request_run (self);
  else if (!mcp_check_arguments (self, run, &error))
    mcp_request_fail (self, error);
}

/* The outer call has paid for the first call that it makes. */
static gboolean
check_limits (McpRequest *self, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (self);
  McpInvocation *outer = mcp_request_get_invocation (mcp_request_get_parent (self));
  gboolean is_paid = outer->services == call->services && !outer->has_called;

  outer->has_called = outer->has_called || is_paid;
  if (call->depth > MAX_NESTING)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                   "Calls from inside a call nest at most %d deep", MAX_NESTING);
      return FALSE;
    }

  return is_paid || mcp_request_check_rate (self, error);
}

static void
start_call (McpRequest *self)
{
  g_autoptr (GError) error = NULL;

  if (check_limits (self, &error))
    mcp_request_serve (self);
  else
    mcp_request_fail (self, error);

  mcp_request_watch_deadline (self);
}

typedef struct
{
  McpRequest *request;
  Waiter *waiter;
  McpRequestFunc start;
} Launch;

static void
launch_on_context (gpointer data)
{
  Launch *launch = data;
  Waiter *waiter = launch->waiter;
  g_autoptr (McpRequest) self = g_object_ref (launch->request);

  mcp_request_join_parent (self);
  if (!is_wanted (self) || g_cancellable_is_cancelled (waiter->cancellable))
    {
      cancel (self);
      return;
    }

  if (waiter->cancellable != NULL)
    waiter->cancelled_id =
        g_cancellable_connect (waiter->cancellable, G_CALLBACK (on_cancelled), self, NULL);
  launch->start (self);
}

static void
launch_with_waiter (McpRequest *self, McpRequestFunc start, GTask *task)
{
  static const McpRequestOwner funcs = { waiter_answer, waiter_ended };
  McpInvocation *call = mcp_request_get_invocation (self);
  Launch launch = { self, g_new0 (Waiter, 1), start };

  launch.waiter->task = task;
  g_set_object (&launch.waiter->cancellable, g_task_get_cancellable (task));
  mcp_request_set_owner (self, &funcs, launch.waiter);

  /* An answer that an interceptor or a handler will read loses nothing to an old revision. */
  call->reply_revision = MCP_REVISION_LATEST;

  if (mcp_services_in_context (call->services))
    launch_on_context (&launch);
  else
    mcp_context_queue_post (call->services->queue, launch_on_context,
                            g_memdup2 (&launch, sizeof launch), g_free);
}

/* The owner of a step whose answer is that of its parent. */

static void
parent_answer (gpointer parent, McpRequest *request, McpAnswer *answer)
{
  McpReply reply = answer->reply;

  mcp_request_set_passing_on (parent, FALSE);
  if (answer->failure.cause != NULL)
    {
      mcp_request_return_error (parent, answer->failure.cause);
      return;
    }

  answer->reply = (McpReply){ NULL };
  mcp_request_offer (parent, &reply);
}

static void
parent_ended (gpointer parent, McpRequest *request)
{
}

static void
pass_through (McpRequest *parent)
{
  static const McpRequestOwner funcs = { parent_answer, parent_ended };
  g_autoptr (McpRequest) self = NULL;

  if (mcp_request_get_state (parent) != MCP_REQUEST_RUNNING || mcp_request_is_passing_on (parent))
    return;

  self = g_object_ref (mcp_request_new_step (parent));
  mcp_request_set_passing_on (parent, TRUE);
  mcp_request_set_owner (self, &funcs, parent);
  mcp_request_join_parent (self);
  mcp_request_run (self);
}

/**
 * mcp_request_proceed:
 * @self: the request that an interceptor was given
 *
 * Passes the request on as it is, to the next interceptor or to its handler. What that answers is
 * the answer to @self.
 *
 * Since: 1.2
 */
void
mcp_request_proceed (McpRequest *self)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (mcp_request_is_intercepted (self));

  if (mcp_services_in_context (mcp_request_get_invocation (self)->services))
    pass_through (self);
  else
    mcp_request_post (self, pass_through);
}

/**
 * mcp_request_proceed_async:
 * @self: the request that an interceptor was given
 * @arguments: (nullable): an object that replaces the arguments
 * @cancellable: (nullable): gives up the handler's work; the end of @self does that in any case
 * @callback: (scope async) (closure user_data): called once, with the outcome
 * @user_data: data for @callback
 *
 * Passes the request on, and gives the outcome to the interceptor, which still has to answer
 * @self. New @arguments are validated as the client's were. Call this again to retry.
 *
 * Since: 1.2
 */
void
mcp_request_proceed_async (McpRequest *self,
                           JsonNode *arguments,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  McpRequest *step;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (mcp_request_is_intercepted (self));

  step = mcp_request_new_step (self);
  if (arguments != NULL)
    {
      mcp_invocation_take_arguments (mcp_request_get_invocation (step),
                                     mcp_json_document_new_from_node (arguments));
      mcp_request_get_invocation (step)->has_other_arguments = TRUE;
    }

  launch_with_waiter (
      step, start_step,
      mcp_call_task_new (self, cancellable, callback, user_data, mcp_request_proceed_async));
}

static McpResult *
finish (McpRequest *self, GAsyncResult *result, gpointer source_tag, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, source_tag), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_request_proceed_finish:
 * @self: a request
 * @result: what the callback was given
 * @error: return location for the failure
 *
 * Finishes [method@Request.proceed_async].
 *
 * Failing @self with the same @error passes the failure on with its details. Always do that for
 * [error@McpGLib.Error.INPUT_REQUIRED], which means that the handler has a question. If @self has
 * ended meanwhile, the error says why.
 *
 * Returns: (transfer full): the handler's answer, which may be changed
 *
 * Since: 1.2
 */
McpResult *
mcp_request_proceed_finish (McpRequest *self, GAsyncResult *result, GError **error)
{
  return finish (self, result, mcp_request_proceed_async, error);
}

static McpServices *
choose_services (McpRequest *self, McpServer *server)
{
  return server != NULL ? mcp_server_get_services (server)
                        : mcp_request_get_invocation (self)->services;
}

static void
call (McpRequest *parent,
      McpServer *server,
      const char *method_name,
      const char *name,
      JsonNode *arguments,
      GTask *task)
{
  const McpMethod *method = mcp_method_find (method_name);
  g_autoptr (JsonObject) params = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), params);

  json_object_set_string_member (params, method->subject, name);
  if (arguments != NULL)
    json_object_set_member (params, "arguments", json_node_ref (arguments));

  launch_with_waiter (mcp_request_new_inner (parent, choose_services (parent, server), method,
                                             mcp_json_document_new_from_node (node)),
                      start_call, task);
}

void
mcp_request_forward_async (McpRequest *self,
                           McpServer *server,
                           const char *method,
                           JsonNode *params,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  launch_with_waiter (
      mcp_request_new_inner (self, choose_services (self, server), mcp_method_find (method),
                             mcp_json_document_new_from_node (params)),
      start_call, mcp_call_task_new (self, NULL, callback, user_data, mcp_request_forward_async));
}

McpResult *
mcp_request_forward_finish (McpRequest *self, GAsyncResult *result, GError **error)
{
  return finish (self, result, mcp_request_forward_async, error);
}

static gboolean
can_call (McpRequest *self, McpServer *server)
{
  return (server == NULL || MCP_IS_SERVER (server)) &&
         choose_services (self, server)->context == choose_services (self, NULL)->context;
}

/**
 * mcp_request_call_tool_async:
 * @self: a request that is being served
 * @server: (nullable): another server on the same main context, or `NULL` for that of @self
 * @name: the name of a tool, as clients see it
 * @arguments: (nullable): an object
 * @cancellable: (nullable): gives up the call; the end of @self does that in any case
 * @callback: (scope async) (closure user_data): called once, with the outcome
 * @user_data: data for @callback
 *
 * Calls a tool on behalf of the client that sent @self.
 *
 * All that holds for the client's own calls holds for this one: its identity and scopes,
 * validation, interceptors, limits and statistics. The tool has its own deadline, within that of
 * @self. Its progress, log messages and questions reach the client.
 *
 * Since: 1.2
 */
void
mcp_request_call_tool_async (McpRequest *self,
                             McpServer *server,
                             const char *name,
                             JsonNode *arguments,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (can_call (self, server));
  g_return_if_fail (name != NULL);

  call (self, server, "tools/call", name, arguments,
        mcp_call_task_new (self, cancellable, callback, user_data, mcp_request_call_tool_async));
}

/**
 * mcp_request_call_tool_finish:
 * @self: a request
 * @result: what the callback was given
 * @error: return location for the failure
 *
 * Finishes [method@Request.call_tool_async]. Treat @error as [method@Request.proceed_finish] says.
 *
 * Returns: (transfer full): the tool's answer
 *
 * Since: 1.2
 */
McpResult *
mcp_request_call_tool_finish (McpRequest *self, GAsyncResult *result, GError **error)
{
  return finish (self, result, mcp_request_call_tool_async, error);
}

/**
 * mcp_request_read_resource_async:
 * @self: a request that is being served
 * @server: (nullable): another server on the same main context, or `NULL` for that of @self
 * @uri: the URI to read
 * @cancellable: (nullable): gives up the read; the end of @self does that in any case
 * @callback: (scope async) (closure user_data): called once, with the outcome
 * @user_data: data for @callback
 *
 * Is [method@Request.call_tool_async] for a resource.
 *
 * Since: 1.2
 */
void
mcp_request_read_resource_async (McpRequest *self,
                                 McpServer *server,
                                 const char *uri,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (can_call (self, server));
  g_return_if_fail (uri != NULL);

  call (
      self, server, "resources/read", uri, NULL,
      mcp_call_task_new (self, cancellable, callback, user_data, mcp_request_read_resource_async));
}

/**
 * mcp_request_read_resource_finish:
 * @self: a request
 * @result: what the callback was given
 * @error: return location for the failure
 *
 * Finishes [method@Request.read_resource_async].
 *
 * Returns: (transfer full): the contents
 *
 * Since: 1.2
 */
McpResult *
mcp_request_read_resource_finish (McpRequest *self, GAsyncResult *result, GError **error)
{
  return finish (self, result, mcp_request_read_resource_async, error);
}

/**
 * mcp_request_get_prompt_async:
 * @self: a request that is being served
 * @server: (nullable): another server on the same main context, or `NULL` for that of @self
 * @name: the name of a prompt, as clients see it
 * @arguments: (nullable): an object of strings
 * @cancellable: (nullable): gives up the request; the end of @self does that in any case
 * @callback: (scope async) (closure user_data): called once, with the outcome
 * @user_data: data for @callback
 *
 * Is [method@Request.call_tool_async] for a prompt.
 *
 * Since: 1.2
 */
void
mcp_request_get_prompt_async (McpRequest *self,
                              McpServer *server,
                              const char *name,
                              JsonNode *arguments,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (can_call (self, server));
  g_return_if_fail (name != NULL);

  call (self, server, "prompts/get", name, arguments,
        mcp_call_task_new (self, cancellable, callback, user_data, mcp_request_get_prompt_async));
}

/**
 * mcp_request_get_prompt_finish:
 * @self: a request
 * @result: what the callback was given
 * @error: return location for the failure
 *
 * Finishes [method@Request.get_prompt_async].
 *
 * Returns: (transfer full): the messages
 *
 * Since: 1.2
 */
McpResult *
mcp_request_get_prompt_finish (McpRequest *self, GAsyncResult *result, GError **error)
{
  return finish (self, result, mcp_request_get_prompt_async, error);
}
