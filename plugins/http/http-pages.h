/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The latest replies that were too long to show whole. Any thread can use it. */
typedef struct _HttpPages HttpPages;

HttpPages *http_pages_new (gsize page_bytes);
void http_pages_free (HttpPages *self);

/* Adds the first page of @text to @result, and a note on how to read on with the tool @reader.
 * Keeps @text for @caller (nullable). Without a @reader the note only says that it was cut. */
void http_pages_add_first (HttpPages *self,
                           GBytes *text,
                           const char *caller,
                           const char *reader,
                           McpResult *result);

/* The tool that reads on, and the answer to a call of it. */
McpTool *http_pages_new_reader (const char *name);
gboolean http_pages_answer (HttpPages *self, McpRequest *request, GError **error);

G_END_DECLS
