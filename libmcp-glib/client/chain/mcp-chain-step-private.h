/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* A tool call whose arguments may hold references. */
typedef struct
{
  char *tool; /* NULL if there is no such call */
  McpJsonDocument *arguments;
  double timeout;
} McpChainAction;

/* A plain record. It is reference-counted, since a report outlives its chain. */
typedef struct
{
  char *id;
  McpChainAction action;
  McpChainAction compensation;
} McpChainStep;

McpChainStep *mcp_chain_step_new (const char *id);
McpChainStep *mcp_chain_step_ref (McpChainStep *self);
void mcp_chain_step_unref (McpChainStep *self);

void mcp_chain_action_set (McpChainAction *action, const char *tool, JsonNode *arguments);

G_END_DECLS
