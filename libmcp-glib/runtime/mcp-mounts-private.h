/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What a sandbox sees of the file system. Every path is absolute, and every function blocks. */
typedef struct _McpMounts McpMounts;

/* At first there are only /proc, /dev and an empty /tmp. */
McpMounts *mcp_mounts_new (void);
void mcp_mounts_free (McpMounts *self);

/* Returns FALSE if @path does not exist. Call it for everything before hiding anything. */
gboolean mcp_mounts_show (McpMounts *self, const char *path, gboolean writable);

/* Hides a file or folder, wherever it would be seen. Within a folder, what was shown by name stays,
 * and so do, read-only, the entries for whose names @keep, which may be NULL, returns TRUE. */
void mcp_mounts_hide (McpMounts *self, const char *path, gboolean (*keep) (const char *));

/* Keeps @path leading where it leads now, or nowhere if it does not exist. Call it after hiding. */
void mcp_mounts_pin (McpMounts *self, const char *path);

/* Adds bubblewrap's options. */
void mcp_mounts_write (McpMounts *self, GStrvBuilder *options);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpMounts, mcp_mounts_free)

G_END_DECLS
