/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The files that something was made from, as they were at the time. Some may have been missing. */
typedef struct _McpFileStamps McpFileStamps;

McpFileStamps *mcp_file_stamps_new (void);
McpFileStamps *mcp_file_stamps_ref (McpFileStamps *self);
void mcp_file_stamps_unref (McpFileStamps *self);

/* Call it before reading the file. */
void mcp_file_stamps_add (McpFileStamps *self, const char *path);
gboolean mcp_file_stamps_have_changed (McpFileStamps *self);
/* Free the array with g_free(). */
const char **mcp_file_stamps_list_paths (McpFileStamps *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpFileStamps, mcp_file_stamps_unref)

G_END_DECLS
