/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-query.h"

G_BEGIN_DECLS

/* The lines of some files, which ripgrep searches in one run without opening any. */
typedef struct _FilesLines FilesLines;

/* @excerpt is the line or, of a long one, the part around the match. Returns FALSE if it wants no
 * more. */
typedef gboolean (*FilesLineFunc) (const char *path,
                                   guint number,
                                   const char *excerpt,
                                   gpointer data);

FilesLines *files_lines_new (void);
void files_lines_free (FilesLines *self);

/* Decodes the file that holds @data. FALSE if that is not text. */
gboolean files_lines_add (FilesLines *self, const char *path, const GString *data);
gsize files_lines_get_size (FilesLines *self);

/* Calls @func for each line that matches, in order, and empties @self. This blocks. */
gboolean files_lines_search (FilesLines *self,
                             const char *ripgrep,
                             const FilesQuery *query,
                             double timeout,
                             GCancellable *cancellable,
                             FilesLineFunc func,
                             gpointer data,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilesLines, files_lines_free)

G_END_DECLS
