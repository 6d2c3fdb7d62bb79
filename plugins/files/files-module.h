/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "files-place.h"

G_BEGIN_DECLS

/* A tool. It runs on a worker thread, with the Files as the data of its handler. */
typedef struct
{
  const char *name;
  const char *description;
  const char *input_schema;
  McpToolHints hints;
  McpHandler handler;
} FilesTool;

extern const FilesTool files_read_tool;
extern const FilesTool files_list_tool;
extern const FilesTool files_search_tool;
extern const FilesTool files_write_tool;

gboolean files_add_resources (McpPlugin *plugin, Files *files, GError **error);

/* Tells subscribers of changes inside the roots, until @plugin is unloaded. */
void files_watch (McpPlugin *plugin, const Files *files);

/* Up to @length bytes from @offset; fewer only at the end of the file. */
GString *files_read_range (int fd, const char *path, gint64 offset, gsize length, GError **error);
/* A block with the URI of @path, for bytes that are not text. */
McpContent *files_make_blob (const char *path, const GString *data);
char *files_make_uri (const char *path);

/* The first @limit names in @folder that sort after @after, which may be NULL. Takes memory for
 * those alone, however large the folder is. */
GStrv files_list_names (int folder,
                        const char *path,
                        const char *after,
                        guint limit,
                        GCancellable *cancellable,
                        GError **error);

/* Answers with both, since some hosts show the model only one. */
void files_answer (McpRequest *request, const char *text, JsonObject *structured);
/* A file name need not be UTF-8, but a JSON string has to be. */
void files_set_text (JsonObject *object, const char *key, const char *bytes);

G_END_DECLS
