/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-approval-private.h"

#include "runtime/mcp-text-private.h"
#include "json/mcp-json.h"

/* A call must end even if its question was lost. */
#define PATIENCE_SECONDS 600

/**
 * McpApproval:
 *
 * A call that waits for the user's consent. The first answer counts, and with none in ten minutes
 * the call is refused.
 *
 * Since: 1.2
 */
struct _McpApproval
{
  GObject parent_instance;

  McpHostTool *tool;
  JsonNode *arguments;
  GCancellable *withdrawn;
  GSource *limit; /* holds a reference; NULL once there is an answer */
  McpDecidedFunc decided;
  gpointer user_data;
};

G_DEFINE_FINAL_TYPE (McpApproval, mcp_approval, G_TYPE_OBJECT)
G_DEFINE_ENUM_TYPE (McpPermission,
                    mcp_permission,
                    G_DEFINE_ENUM_VALUE (MCP_PERMISSION_ASK, "ask"),
                    G_DEFINE_ENUM_VALUE (MCP_PERMISSION_ALLOW, "allow"),
                    G_DEFINE_ENUM_VALUE (MCP_PERMISSION_DENY, "deny"))

static void
mcp_approval_finalize (GObject *object)
{
  McpApproval *self = MCP_APPROVAL (object);

  g_clear_object (&self->tool);
  g_clear_object (&self->withdrawn);
  g_clear_pointer (&self->arguments, json_node_unref);

  G_OBJECT_CLASS (mcp_approval_parent_class)->finalize (object);
}

static void
mcp_approval_class_init (McpApprovalClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_approval_finalize;
}

static void
mcp_approval_init (McpApproval *self)
{
  self->withdrawn = g_cancellable_new ();
}

static void
decide (McpApproval *self, McpPermission decision, gboolean remember)
{
  g_autoptr (McpApproval) guard = g_object_ref (self);
  g_autoptr (GSource) limit = g_steal_pointer (&guard->limit);

  if (limit == NULL)
    return;

  g_source_destroy (limit);
  if (decision == MCP_PERMISSION_ASK)
    g_cancellable_cancel (self->withdrawn);
  self->decided (decision, remember, self->user_data);
}

void
mcp_approval_withdraw (McpApproval *self)
{
  decide (self, MCP_PERMISSION_ASK, FALSE);
}

static gboolean
on_limit (gpointer self)
{
  mcp_approval_withdraw (self);
  return G_SOURCE_REMOVE;
}

McpApproval *
mcp_approval_new (McpHostTool *tool,
                  JsonNode *arguments,
                  GCancellable *cancellable,
                  McpDecidedFunc decided,
                  gpointer user_data)
{
  McpApproval *self = g_object_new (MCP_TYPE_APPROVAL, NULL);
  g_autoptr (GSource) cancelled = g_cancellable_source_new (cancellable);

  self->tool = g_object_ref (tool);
  self->arguments = json_node_ref (arguments);
  self->decided = decided;
  self->user_data = user_data;

  self->limit = g_timeout_source_new_seconds (PATIENCE_SECONDS);
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (self->limit, cancelled);
  g_source_set_callback (self->limit, on_limit, g_object_ref (self), g_object_unref);
  g_source_attach (self->limit, g_main_context_get_thread_default ());
  return self;
}

/**
 * mcp_approval_get_tool:
 * @self: a request for approval
 *
 * Gets what would be called.
 *
 * Returns: (transfer none): the tool
 *
 * Since: 1.2
 */
McpHostTool *
mcp_approval_get_tool (McpApproval *self)
{
  g_return_val_if_fail (MCP_IS_APPROVAL (self), NULL);

  return self->tool;
}

/**
 * mcp_approval_get_arguments:
 * @self: a request for approval
 *
 * Gets what it would be called with, which must not be changed.
 *
 * Returns: (transfer none): an object
 *
 * Since: 1.2
 */
JsonNode *
mcp_approval_get_arguments (McpApproval *self)
{
  g_return_val_if_fail (MCP_IS_APPROVAL (self), NULL);

  return self->arguments;
}

/**
 * mcp_approval_get_cancellable:
 * @self: a request for approval
 *
 * Gets the cancellable that fires when an answer is no longer wanted.
 *
 * Returns: (transfer none): the cancellable
 *
 * Since: 1.2
 */
GCancellable *
mcp_approval_get_cancellable (McpApproval *self)
{
  g_return_val_if_fail (MCP_IS_APPROVAL (self), NULL);

  return self->withdrawn;
}

/**
 * mcp_approval_dup_arguments_text:
 * @self: a request for approval
 *
 * Gets the arguments for a person to read: indented, and with invisible characters spelt out.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.2
 */
char *
mcp_approval_dup_arguments_text (McpApproval *self)
{
  g_autofree char *text = NULL;

  g_return_val_if_fail (MCP_IS_APPROVAL (self), NULL);

  text = mcp_json_to_string (self->arguments, TRUE);
  return mcp_text_reveal (text);
}

/**
 * mcp_approval_allow:
 * @self: a request for approval
 * @remember: whether this also holds for later calls of the tool
 *
 * Lets the call go ahead.
 *
 * Since: 1.2
 */
void
mcp_approval_allow (McpApproval *self, gboolean remember)
{
  g_return_if_fail (MCP_IS_APPROVAL (self));

  decide (self, MCP_PERMISSION_ALLOW, remember);
}

/**
 * mcp_approval_deny:
 * @self: a request for approval
 * @remember: whether this also holds for later calls of the tool
 *
 * Fails the call with [error@McpGLib.Error.DENIED].
 *
 * Since: 1.2
 */
void
mcp_approval_deny (McpApproval *self, gboolean remember)
{
  g_return_if_fail (MCP_IS_APPROVAL (self));

  decide (self, MCP_PERMISSION_DENY, remember);
}
