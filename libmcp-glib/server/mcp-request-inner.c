/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-result-private.h"
#include "server/mcp-idempotency-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-rounds-private.h"
#include "server/mcp-session-private.h"

/* Requests that another request makes: the step from an interceptor to what follows it, and a call
 * from inside. Each is an McpRequest of its own, so whose answer is whose is never in doubt. */

#define MAX_NESTING 16

static McpRequest *
new_child (McpRequest *parent, McpServer *server, GTask *waiter)
{
  McpRequest *self = g_object_new (MCP_TYPE_REQUEST, NULL);

  self->server = g_object_ref (server);
  self->parent = g_object_ref (parent);
  self->root = parent->root;
  self->depth = parent->depth;
  self->revision = parent->revision;
  self->reply_revision = waiter != NULL ? MCP_REVISION_LATEST : mcp_request_reply_revision (parent);
  self->peer = g_object_ref (parent->peer);
  self->meta = parent->meta;
  self->capabilities = parent->capabilities;
  self->client_info = parent->client_info;
  self->caller = g_strdup (parent->caller);
  self->scopes = g_strdup (parent->scopes);
  self->log_level = parent->log_level;
  self->received = self->epoch = g_get_monotonic_time ();
  self->waiter = waiter;
  return self;
}

static void
cancel (gpointer data)
{
  mcp_request_interrupt (data, NULL);
}

static void
on_cancelled (GCancellable *cancellable, gpointer data)
{
  mcp_request_post (data, cancel);
}

static gboolean
is_passing_on (McpRequest *self)
{
  for (GList *link = self->children.head; link != NULL; link = link->next)
    if (MCP_REQUEST (link->data)->waiter == NULL)
      return TRUE;

  return FALSE;
}

/* Returns whether the request is still wanted. */
static gboolean
join_parent (McpRequest *self)
{
  GCancellable *cancellable = self->waiter != NULL ? g_task_get_cancellable (self->waiter) : NULL;
  gboolean wanted = mcp_request_get_state (self->parent) == MCP_REQUEST_RUNNING &&
                    !g_cancellable_is_cancelled (cancellable) &&
                    (self->waiter != NULL || !is_passing_on (self->parent));

  g_queue_push_tail_link (&self->parent->children, &self->session_link);
  if (!wanted)
    mcp_request_interrupt (self, NULL);
  else if (cancellable != NULL)
    self->cancelled_id = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), self, NULL);
  return wanted;
}

static void
launch (McpRequest *self, void (*start) (gpointer data))
{
  g_autoptr (McpRequest) held = g_object_ref (self);

  if (mcp_request_in_context (self))
    start (held);
  else
    mcp_request_post (self, start);
}

void
mcp_request_run (McpRequest *self)
{
  g_autoptr (McpInterceptors) held = NULL;

  if (self->call == self && self->interceptors == NULL && self->server->interceptors != NULL &&
      !g_atomic_int_get (&self->started) && self->claim == NULL)
    self->interceptors = mcp_interceptors_ref (self->server->interceptors);

  if (mcp_interceptors_get (self->interceptors, self->position) != NULL)
    {
      held = mcp_interceptors_ref (self->interceptors);
      if (!self->intercepted)
        self->intercepted = TRUE;
      mcp_request_set_state (self, MCP_REQUEST_RUNNING);
      mcp_request_invoke (self, mcp_interceptors_get (held, self->position), FALSE);
    }
  else if (self->idempotency_key != NULL && self->claim == NULL)
    {
      mcp_idempotency_claim (self);
    }
  else
    {
      mcp_request_admit (self);
    }
}

static void
start_step (gpointer data)
{
  McpRequest *self = data;
  g_autoptr (GError) error = NULL;

  if (!join_parent (self))
    return;

  self->entry = mcp_entry_ref (self->parent->entry);
  self->interceptors = mcp_interceptors_ref (self->parent->interceptors);

  if (self->arguments_document == NULL || mcp_request_check_arguments (self, &error))
    mcp_request_run (self);
  else
    mcp_request_fail (self, error);
}

static void
proceed (McpRequest *parent, JsonNode *arguments, GTask *waiter)
{
  McpRequest *self = new_child (parent, parent->server, waiter);

  self->call = parent->call;
  self->position = parent->position + 1;
  self->document = mcp_json_document_ref (parent->document);
  self->method = parent->method;
  self->id = parent->id;
  self->params = parent->params;
  self->name = parent->name;
  self->feature = g_object_ref (parent->feature);
  self->idempotency_key = g_strdup (parent->idempotency_key);
  self->key_scope = g_strdup (parent->key_scope);
  self->arguments = parent->arguments;
  if (arguments != NULL)
    {
      self->arguments_document = mcp_json_document_new_from_node (arguments);
      self->arguments = mcp_json_document_get_root (self->arguments_document);
    }

  g_mutex_lock (&parent->lock);
  self->epoch = parent->epoch;
  self->timeout = parent->timeout;
  g_mutex_unlock (&parent->lock);

  launch (self, start_step);
}

static GTask *
new_waiter (McpRequest *self,
            GCancellable *cancellable,
            GAsyncReadyCallback callback,
            gpointer user_data,
            gpointer source_tag)
{
  GTask *waiter = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (waiter, source_tag);
  /* Work that was done must not look as if it was not. */
  g_task_set_check_cancellable (waiter, FALSE);
  return waiter;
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
  g_return_if_fail (self->intercepted);

  proceed (self, NULL, NULL);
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
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (self->intercepted);

  proceed (self, arguments,
           new_waiter (self, cancellable, callback, user_data, mcp_request_proceed_async));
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

static gboolean
check_limits (McpRequest *self, GError **error)
{
  McpRequest *outer = self->parent->call;
  /* The outer call has paid for the first. */
  gboolean is_paid = outer->server == self->server && outer->n_calls_made++ == 0;

  if (self->depth > MAX_NESTING)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                   "Calls from inside a call nest at most %d deep", MAX_NESTING);
      return FALSE;
    }

  return is_paid || self->server->policy.rate_limit == 0 || mcp_request_check_rate (self, error);
}

static void
start_call (gpointer data)
{
  McpRequest *self = data;
  g_autoptr (GError) error = NULL;

  if (!join_parent (self))
    return;

  self->timeout = self->server->policy.timeout;
  if (check_limits (self, &error))
    mcp_request_serve (self);
  else
    mcp_request_fail (self, error);

  self->indexed = TRUE;
  mcp_request_watch_deadline (self);
}

static void
call (McpRequest *parent,
      McpServer *server,
      const char *method,
      const char *name,
      JsonNode *arguments,
      GTask *waiter)
{
  McpRequest *self = new_child (parent, server != NULL ? server : parent->server, waiter);
  g_autoptr (JsonNode) params = json_node_init_object (json_node_alloc (), NULL);
  g_autoptr (GString) identity = g_string_new (method);
  g_autofree char *digest = NULL;
  g_autofree char *scope = NULL;

  self->method = mcp_method_find (method);
  json_node_take_object (params, json_object_new ());
  json_object_set_string_member (json_node_get_object (params), self->method->subject, name);
  if (arguments != NULL)
    json_object_set_member (json_node_get_object (params), "arguments", json_node_ref (arguments));

  self->depth++;
  self->document = mcp_json_document_new_from_node (params);
  self->params = mcp_json_document_get_root (self->document);
  self->id = mcp_json_get (self->params, self->method->subject);
  self->name = self->id->string;

  /* An answer to a question holds only for the call that asked it. */
  mcp_json_write_canonical (identity, self->params);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, identity->str, -1);
  scope = g_strdup_printf ("call-%.24s/", digest);
  self->key_scope = mcp_request_dup_scoped_key (parent, scope);

  launch (self, start_call);
}

static gboolean
can_call (McpRequest *self, McpServer *server)
{
  return server == NULL || (MCP_IS_SERVER (server) && server->context == self->server->context);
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
        new_waiter (self, cancellable, callback, user_data, mcp_request_call_tool_async));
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

  call (self, server, "resources/read", uri, NULL,
        new_waiter (self, cancellable, callback, user_data, mcp_request_read_resource_async));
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
        new_waiter (self, cancellable, callback, user_data, mcp_request_get_prompt_async));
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

char *
mcp_request_dup_scoped_key (McpRequest *self, const char *key)
{
  const char *scope = self->key_scope != NULL ? self->key_scope : "";

  if (self->intercepted)
    return g_strdup_printf ("%sinterceptor-%u/%s", scope, self->position, key);
  return g_strconcat (scope, key, NULL);
}

static void
return_result (GTask *waiter, McpReply *reply)
{
  g_autoptr (McpJsonDocument) document = NULL;
  GError *error = NULL;
  McpResult *result = NULL;

  if (reply->meta != NULL)
    {
      mcp_member_write (reply->text, "_meta", "{");
      g_string_append_printf (reply->text, "%s}", reply->meta);
    }
  MCP_JSON_APPEND (reply->text, "}");

  document = mcp_json_document_parse (reply->text->str + reply->result_offset,
                                      reply->text->len - reply->result_offset,
                                      MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH, &error);
  if (document != NULL)
    result = mcp_result_new_from_value (document, mcp_json_document_get_root (document), &error);

  if (result != NULL)
    g_task_return_pointer (waiter, result, g_object_unref);
  else
    g_task_return_error (waiter, error);
}

/* The details wait with the parent, in case it fails with the same error. */
static void
leave_details (McpRequest *self)
{
  McpRequest *parent = self->parent;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_clear_error (&parent->inner_error);
  g_clear_pointer (&parent->inner_details, g_tree_unref);
  parent->inner_error = g_error_copy (self->error);
  parent->inner_details = g_steal_pointer (&self->details);

  if (self->call != self || !g_error_matches (self->error, MCP_ERROR, MCP_ERROR_TIMEOUT) ||
      mcp_request_get_state (parent) == MCP_REQUEST_DONE)
    return;

  if (parent->inner_details == NULL)
    parent->inner_details = mcp_members_new ();
  if (g_tree_lookup (parent->inner_details, "timeout_seconds") == NULL)
    {
      GString *seconds = g_string_new (NULL);

      mcp_json_write_double (seconds, self->timeout);
      g_tree_insert (parent->inner_details, g_strdup ("timeout_seconds"),
                     g_string_free (seconds, FALSE));
    }
}

void
mcp_request_adopt_details (McpRequest *self, const GError *error)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (self->inner_details == NULL ||
      !g_error_matches (self->inner_error, error->domain, error->code) ||
      strstr (error->message, self->inner_error->message) == NULL)
    return;

  locker = g_mutex_locker_new (&self->lock);
  if (self->details == NULL)
    self->details = mcp_members_new ();

  /* That an inner call can be repeated says nothing of the handler that made it. */
  MCP_MEMBERS_FOREACH (node, self->inner_details)
    if (g_tree_lookup (self->details, g_tree_node_key (node)) == NULL &&
        (self->intercepted || !g_str_equal (g_tree_node_key (node), "retryable")))
      mcp_members_set (self->details, g_tree_node_key (node), g_tree_node_value (node));
}

void
mcp_request_report_to_parent (McpRequest *self, McpReply *reply)
{
  g_autoptr (GTask) waiter = g_steal_pointer (&self->waiter);

  if (self->cancelled_id != 0)
    g_cancellable_disconnect (g_task_get_cancellable (waiter), self->cancelled_id);
  g_queue_unlink (&self->parent->children, &self->session_link);
  if (self->error != NULL)
    leave_details (self);

  if (waiter != NULL && self->error != NULL)
    g_task_return_error (waiter, g_error_copy (self->error));
  else if (waiter != NULL && reply != NULL)
    return_result (waiter, reply);
  else if (waiter != NULL)
    g_task_return_new_error (waiter, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call was cancelled");
  else if (self->error != NULL)
    mcp_request_return_error (self->parent, self->error);
  else if (reply != NULL)
    {
      McpReply passed = *reply;

      *reply = (McpReply){ NULL };
      mcp_request_offer (self->parent, &passed);
    }
}

void
mcp_request_end_children (McpRequest *self, const GError *why)
{
  g_autolist (McpRequest) children = NULL;

  for (GList *link = self->children.tail; link != NULL; link = link->prev)
    children = g_list_prepend (children, g_object_ref (link->data));
  for (GList *link = children; link != NULL; link = link->next)
    mcp_request_interrupt (link->data, why);
}
