/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-result.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* The output schemas of a list of tools, by name. */
GHashTable *mcp_outputs_new (void);
/* @tool is a valid definition. */
void mcp_outputs_add (GHashTable *outputs, const McpJson *tool);
gboolean mcp_outputs_check (GHashTable *outputs,
                            const char *tool,
                            McpResult *result,
                            GError **error);

G_END_DECLS
