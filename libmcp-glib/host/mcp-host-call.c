/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-error.h"
#include "host/mcp-approval-private.h"
#include "host/mcp-host-private.h"
#include "host/mcp-host-server-private.h"
#include "host/mcp-host-tool-private.h"
#include "runtime/mcp-completion-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json.h"

/* One call through a host. Its server may restart with other tools while the call waits, so each
 * wait is followed by a new look at the catalogue. */
typedef struct
{
  char *name;
  JsonNode *arguments;
  McpCall *call;
  McpHostTool *tool;
  char *approved; /* the fingerprint that the user has said yes to */
  McpHostServer *approved_server;
  gint64 sent_time;
} HostCall;

static void advance (GTask *task);

static void
host_call_free (gpointer data)
{
  HostCall *self = data;

  g_free (self->name);
  g_clear_pointer (&self->arguments, json_node_unref);
  g_object_unref (self->call);
  g_clear_object (&self->tool);
  g_free (self->approved);
  g_clear_object (&self->approved_server);
  g_free (self);
}

static void
on_progress (GTask *task, double progress, double total, const char *message)
{
  HostCall *self = g_task_get_task_data (task);

  g_signal_emit_by_name (g_task_get_source_object (task), "progress", self->tool, progress, total,
                         message);
}

static void
on_called (GObject *client, GAsyncResult *outcome, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  HostCall *self = g_task_get_task_data (task);
  GError *error = NULL;
  McpResult *result = mcp_client_call_tool_finish (MCP_CLIENT (client), outcome, &error);

  g_signal_handlers_disconnect_by_data (self->call, task);
  mcp_host_server_end_call (mcp_host_tool_get_server (self->tool), self->sent_time, error);
  if (result != NULL)
    g_task_return_pointer (task, result, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void
send_call (GTask *task)
{
  HostCall *self = g_task_get_task_data (task);
  McpHostServer *server = mcp_host_tool_get_server (self->tool);

  self->sent_time = mcp_host_server_begin_call (server);
  g_signal_connect_swapped (self->call, "progress", G_CALLBACK (on_progress), task);
  mcp_client_call_tool_async (
      mcp_host_server_get_client (server),
      mcp_feature_get_name (MCP_FEATURE (mcp_host_tool_get_tool (self->tool))), self->arguments,
      self->call, g_task_get_cancellable (task), on_called, g_object_ref (task));
}

static void
on_decided (McpPermission decision, gboolean remember, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  HostCall *self = g_task_get_task_data (task);
  McpHostServer *server = mcp_host_tool_get_server (self->tool);

  if (remember)
    mcp_host_set_permission (g_task_get_source_object (task), server, self->tool, decision);

  if (decision == MCP_PERMISSION_ALLOW)
    {
      g_free (self->approved);
      self->approved = mcp_host_tool_dup_fingerprint (self->tool);
      g_set_object (&self->approved_server, server);
      advance (task);
    }
  else if (!g_task_return_error_if_cancelled (task))
    {
      g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_DENIED,
                               decision == MCP_PERMISSION_DENY
                                   ? "The user did not allow this call of %s"
                                   : "%s needs the user's approval, and nobody gave an answer",
                               self->name);
    }
}

static void
ask (GTask *task)
{
  HostCall *self = g_task_get_task_data (task);
  g_autoptr (McpApproval) approval = mcp_approval_new (
      self->tool, self->arguments, g_task_get_cancellable (task), on_decided, g_object_ref (task));
  gboolean handled = FALSE;

  g_signal_emit_by_name (g_task_get_source_object (task), "approve", approval, &handled);
  if (!handled)
    mcp_approval_withdraw (approval);
}

static gboolean
is_approved (HostCall *self)
{
  g_autofree char *fingerprint = mcp_host_tool_dup_fingerprint (self->tool);

  return self->approved_server == mcp_host_tool_get_server (self->tool) &&
         g_str_equal (self->approved, fingerprint);
}

static void
on_server_ready (GObject *server, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (mcp_host_server_wait_finish (MCP_HOST_SERVER (server), result, &error))
    advance (task);
  else
    g_task_return_error (task, error);
}

static void
advance (GTask *task)
{
  McpHost *host = g_task_get_source_object (task);
  HostCall *self = g_task_get_task_data (task);
  McpPermission permission;
  McpHostServer *server;

  g_set_object (&self->tool, mcp_host_lookup_tool (host, self->name));
  if (self->tool == NULL)
    {
      g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_NOT_FOUND, "There is no tool %s",
                               self->name);
      return;
    }

  server = mcp_host_tool_get_server (self->tool);
  permission = mcp_host_get_permission (host, server, self->tool);

  if (permission == MCP_PERMISSION_DENY)
    g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_DENIED, "The user does not allow %s",
                             self->name);
  else if (mcp_host_server_get_client (server) == NULL)
    mcp_host_server_wait_async (server, g_task_get_cancellable (task), on_server_ready,
                                g_object_ref (task));
  else if (permission == MCP_PERMISSION_ASK && !is_approved (self))
    ask (task);
  else
    send_call (task);
}

static void
on_permissions_reloaded (GObject *host, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    mcp_host_report_problem (MCP_HOST (host), error->message);
  advance (task);
}

/**
 * mcp_host_call_tool_async:
 * @self: a host
 * @name: what [method@HostTool.get_name] gives
 * @arguments: (nullable): an object; it is copied
 * @call: (nullable): the options and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Calls a tool as [method@Client.call_tool_async] does, once its server runs and the user has
 * consented. Its deadline starts then.
 *
 * Since: 1.2
 */
void
mcp_host_call_tool_async (McpHost *self,
                          const char *name,
                          JsonNode *arguments,
                          McpCall *call,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  g_autofree char *text = NULL;
  GError *error = NULL;
  HostCall *host_call;

  g_return_if_fail (MCP_IS_HOST (self));
  g_return_if_fail (name != NULL);
  g_return_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  /* Nothing may change them between the user's look and the call. */
  text = arguments != NULL ? mcp_json_to_string (arguments, FALSE) : g_strdup ("{}");
  host_call = g_new0 (HostCall, 1);
  host_call->name = g_strdup (name);
  host_call->arguments =
      mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT | MCP_JSON_FLAGS_TRUSTED, &error);
  host_call->call = call != NULL ? g_object_ref (call) : mcp_call_new ();

  task = mcp_call_task_new (self, cancellable, callback, user_data, mcp_host_call_tool_async);
  g_task_set_task_data (task, host_call, host_call_free);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    mcp_host_reload_permissions (self, on_permissions_reloaded, g_object_ref (task));
}

/**
 * mcp_host_call_tool_finish:
 * @self: a host
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@Host.call_tool_async]. Besides the errors of a client it has
 * [error@McpGLib.Error.DENIED] and [error@McpGLib.Error.NOT_FOUND]. The message of any of them can
 * be given to the model.
 *
 * Returns: (transfer full): the result, which may itself tell of a failure
 *
 * Since: 1.2
 */
McpResult *
mcp_host_call_tool_finish (McpHost *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}
