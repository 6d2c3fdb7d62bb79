/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-file-stamps-private.h"

G_BEGIN_DECLS

/* What ~ and ${…} stand for in one manifest. An error names the variable and never holds a value.
 */
typedef struct _McpVariables McpVariables;

/* What $NAME without braces is. One that is not set always stays as it is. */
typedef enum
{
  MCP_BARE_NAMES_TEXT,
  MCP_BARE_NAMES_ALONE, /* a variable if it is the whole string */
  MCP_BARE_NAMES_ANYWHERE,
} McpBareNames;

/* A relative ${file:PATH} starts at @directory, and each such file is added to @stamps. With a
 * @workspace, the variables of editors are known too, such as ${env:VAR} and ${userHome}. */
McpVariables *mcp_variables_new (const char *directory,
                                 const char *workspace,
                                 McpFileStamps *stamps);
void mcp_variables_free (McpVariables *self);

/* A ${NAME} that is not set stays as it is if it is among @left_to_child, which may be NULL. Blocks
 * for a secret that it has not read before. */
char *mcp_variables_expand (McpVariables *self,
                            const char *text,
                            McpBareNames bare_names,
                            const char *const *left_to_child,
                            GError **error);
/* From now on nothing in @self changes, so any thread may use it. */
void mcp_variables_seal (McpVariables *self);

G_END_DECLS
