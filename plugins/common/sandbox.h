/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The "sandbox" setting of a plugin: how to run a program under bubblewrap. It does not change, and
 * any thread may use it. */
typedef struct _Sandbox Sandbox;

/* NULL if @setting, which may be NULL, turns it off. @cwd is absolute, and will be readable. */
Sandbox *sandbox_new (McpPlugin *plugin, JsonNode *setting, const char *cwd);
Sandbox *sandbox_ref (Sandbox *self);
void sandbox_unref (Sandbox *self);

/* For --check, and so in the user's language. Fails with MCP_ERROR_NOT_FOUND if a listed path does
 * not exist, and with MCP_ERROR_DENIED if bubblewrap does not. It blocks. */
gboolean sandbox_check (Sandbox *self, GError **error);

/* The command line that runs @argv in @cwd, where it cannot see or change @private_paths. Those are
 * from mcp_plugin_dup_private_paths(), and hold only for this start. It blocks: see workers.h. */
GStrv sandbox_wrap (Sandbox *self,
                    const char *const *private_paths,
                    const char *cwd,
                    const char *const *argv,
                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sandbox, sandbox_unref)

G_END_DECLS
