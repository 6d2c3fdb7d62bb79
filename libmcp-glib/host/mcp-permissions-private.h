/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-approval.h"

G_BEGIN_DECLS

/* The decisions that a user has had remembered. */
typedef struct _McpPermissions McpPermissions;

/* With no @directory they last only as long as this does. */
McpPermissions *mcp_permissions_new (const char *directory);
void mcp_permissions_free (McpPermissions *self);
/* Takes in what other processes have decided, and returns from @task, which has to keep @self. */
void mcp_permissions_reload (McpPermissions *self, GTask *task);

/* For @tool, or with NULL for the server as a whole. It is @fallback if nothing was decided. */
McpPermission mcp_permissions_get (McpPermissions *self,
                                   McpHostServer *server,
                                   McpHostTool *tool,
                                   McpPermission fallback);
/* For the whole server, this replaces what was decided for its tools. After an error it holds
 * until the file can be read again. */
gboolean mcp_permissions_set (McpPermissions *self,
                              McpHostServer *server,
                              McpHostTool *tool,
                              McpPermission permission,
                              GError **error);

G_END_DECLS
