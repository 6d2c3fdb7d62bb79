/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <json-glib/json-glib.h>

#include "mcp-version.h"

G_BEGIN_DECLS

typedef struct _McpSandbox McpSandbox;

#define MCP_TYPE_SANDBOX (mcp_sandbox_get_type ())

MCP_AVAILABLE_IN_1_2
GType mcp_sandbox_get_type (void);
MCP_AVAILABLE_IN_1_2
McpSandbox *mcp_sandbox_new (JsonNode *setting, const char *directory, const char *cwd);
MCP_AVAILABLE_IN_1_2
McpSandbox *mcp_sandbox_ref (McpSandbox *self);
MCP_AVAILABLE_IN_1_2
void mcp_sandbox_unref (McpSandbox *self);
MCP_AVAILABLE_IN_1_2
gboolean mcp_sandbox_check (McpSandbox *self, GError **error);
MCP_AVAILABLE_IN_1_2
GStrv mcp_sandbox_wrap (McpSandbox *self,
                        const char *const *private_paths,
                        const char *cwd,
                        const char *const *argv,
                        GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpSandbox, mcp_sandbox_unref)

G_END_DECLS
