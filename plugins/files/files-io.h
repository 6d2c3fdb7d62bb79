/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>
#include <sys/stat.h>
#include <unistd.h>

G_BEGIN_DECLS

/* Descriptors. All of this blocks. A @path is only for messages. */

/* A descriptor that closes itself: g_auto (FilesFd) fd = -1; */
typedef int FilesFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (FilesFd, close, -1)

/* Sets @error from errno, and returns FALSE. */
gboolean files_fail (const char *path, GError **error);

/* Up to @length bytes from @offset; fewer only at the end of the file. */
GString *files_read_range (int fd, const char *path, gint64 offset, gsize length, GError **error);
/* Fails for a file that is larger than @max_file_bytes. */
GString *files_read_whole (int fd, const char *path, gsize max_file_bytes, GError **error);

/* Returns FALSE, with @error set, to end the reading. */
typedef gboolean (*FilesNameFunc) (int folder, const char *name, gpointer data, GError **error);

/* Calls @func for each entry of the folder @name in @parent, which must not be a link. */
gboolean files_read_folder (int parent,
                            const char *name,
                            const char *path,
                            FilesNameFunc func,
                            gpointer data,
                            GError **error);

/* The first @limit names in @folder that sort after @after, which may be NULL. Takes memory for
 * those alone, however large the folder is. */
GStrv files_list_names (int folder,
                        const char *path,
                        const char *after,
                        guint limit,
                        GCancellable *cancellable,
                        GError **error);

G_END_DECLS
