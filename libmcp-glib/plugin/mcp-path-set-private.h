/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Files and folders, which need not exist. It only grows, and may be used from any thread. */
typedef struct _McpPathSet McpPathSet;

McpPathSet *mcp_path_set_new (void);
McpPathSet *mcp_path_set_ref (McpPathSet *self);
void mcp_path_set_unref (McpPathSet *self);

/* Adds @path, and where its symbolic links lead. This asks the file system. */
void mcp_path_set_add (McpPathSet *self, const char *path);
char **mcp_path_set_dup_paths (McpPathSet *self);
guint mcp_path_set_get_size (McpPathSet *self);

/* As ASCII, for another process. */
char *mcp_path_set_to_string (McpPathSet *self);
void mcp_path_set_add_from_string (McpPathSet *self, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpPathSet, mcp_path_set_unref)

G_END_DECLS
