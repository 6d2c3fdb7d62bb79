/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Expands a leading ~, ${VAR} and ${VAR:-default}; $${ is a literal ${. With a @workspace, the
 * variables of editors are known too: ${env:VAR}, ${workspaceFolder}, ${userHome} and the like.
 * An error names the variable and never holds a value. */
char *mcp_expand (const char *text, const char *workspace, GError **error);

G_END_DECLS
