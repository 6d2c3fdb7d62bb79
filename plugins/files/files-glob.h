/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A pattern for paths: *, ? and [...] inside a name, ** for any number of folders, and {a,b}.
 * Without a slash it matches a name at any depth. Any thread may use it. */
typedef struct _FilesGlob FilesGlob;

/* Fails for syntax that would match nothing here, though it means something elsewhere. */
FilesGlob *files_glob_new (const char *pattern, gboolean ignore_case, GError **error);
void files_glob_free (FilesGlob *self);

/* The names in @path, in the form that files_glob_matches() takes. */
GStrv files_glob_split_path (const char *path, gboolean ignore_case);
gboolean files_glob_matches (const FilesGlob *self, GStrv names);

/* Patterns without braces that together match the same, each from the start of the path. */
const char *const *files_glob_get_choices (const FilesGlob *self);

/* A pattern that matches only @text. */
char *files_glob_escape (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilesGlob, files_glob_free)

G_END_DECLS
