/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A text that is being edited. It remembers which bytes are still those that it began with. */
typedef struct _FilesBuffer FilesBuffer;

/* Bytes that no edit has touched. */
typedef struct
{
  gsize old_offset;
  gsize new_offset;
  gsize size;
} FilesSpan;

/* @text may have any line ends, and need not be valid UTF-8. */
FilesBuffer *files_buffer_new (const char *text);
void files_buffer_free (FilesBuffer *self);

const char *files_buffer_get_text (FilesBuffer *self);
/* FilesSpan, in order. */
GArray *files_buffer_get_spans (FilesBuffer *self);
/* '\r' for a text of classic Mac OS, otherwise '\n'. */
char files_buffer_get_line_end (FilesBuffer *self);

/* Replaces @old_text, which must be there and, without @all, only once. Any line end matches any
 * other, and new lines end as those around them do. After a failure the buffer is of no use. */
gboolean files_buffer_replace (FilesBuffer *self,
                               const char *old_text,
                               const char *new_text,
                               gboolean all,
                               gsize max_size,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FilesBuffer, files_buffer_free)

G_END_DECLS
