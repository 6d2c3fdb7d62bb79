/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Answers with both, since some hosts show the model only one. */
void files_answer (McpRequest *request, const char *text, JsonObject *structured);
/* A file name need not be UTF-8, but a JSON string has to be. */
void files_set_text (JsonObject *object, const char *key, const char *bytes);

char *files_make_uri (const char *path);
/* The media type of a file that holds @data. This blocks. */
char *files_guess_type (const char *path, const GString *data, const char *fallback);
/* A block for bytes that are not text. */
McpContent *files_make_blob (const char *uri, const char *path, const GString *data);

G_END_DECLS
