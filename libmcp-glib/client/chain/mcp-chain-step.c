/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/chain/mcp-chain-step-private.h"

static void
action_clear (McpChainAction *action)
{
  g_clear_pointer (&action->tool, g_free);
  g_clear_pointer (&action->arguments, mcp_json_document_unref);
}

void
mcp_chain_action_set (McpChainAction *action, const char *tool, JsonNode *arguments)
{
  action_clear (action);
  action->tool = g_strdup (tool);
  action->arguments = arguments != NULL
                          ? mcp_json_document_new_from_node (arguments)
                          : mcp_json_document_parse ("{}", 2, MCP_JSON_FLAGS_NONE, 0, NULL);
}

static void
step_clear (gpointer data)
{
  McpChainStep *step = data;

  g_free (step->id);
  action_clear (&step->action);
  action_clear (&step->compensation);
}

McpChainStep *
mcp_chain_step_new (const char *id)
{
  McpChainStep *self = g_atomic_rc_box_new0 (McpChainStep);

  self->id = g_strdup (id);
  return self;
}

McpChainStep *
mcp_chain_step_ref (McpChainStep *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
mcp_chain_step_unref (McpChainStep *self)
{
  g_atomic_rc_box_release_full (self, step_clear);
}
