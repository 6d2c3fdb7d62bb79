/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-glob.h"

G_BEGIN_DECLS

/* What a search looks for. */
typedef struct
{
  FilesGlob *glob;       /* nullable */
  GPtrArray *exclusions; /* FilesGlob */
  char *expression;      /* for lines, in ripgrep's syntax; NULL to look for names */
  gboolean only_ascii;   /* it matches the same bytes in any encoding that extends ASCII */
  gboolean ignore_case;
  gboolean no_ignore;
} FilesQuery;

/* From the arguments of search_files. */
gboolean files_query_init (FilesQuery *self, McpRequest *request, GError **error);
void files_query_clear (FilesQuery *self);

gboolean files_query_matches_path (const FilesQuery *self, const char *relative_path);

/* Adds the arguments of ripgrep that say which files to look at, and which lines match. */
void files_query_add_file_arguments (const FilesQuery *self, GStrvBuilder *arguments);
void files_query_add_line_arguments (const FilesQuery *self, GStrvBuilder *arguments);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FilesQuery, files_query_clear)

G_END_DECLS
