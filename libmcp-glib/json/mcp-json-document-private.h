/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the files of this folder share about documents. */

#pragma once

#include "json/mcp-json-private.h"

#include <math.h>

G_BEGIN_DECLS

/* Zero bytes after the text, so that the reader can look ahead without checking for the end. */
#define MCP_JSON_PADDING 16

struct _McpJsonDocument
{
  gatomicrefcount ref_count;
  McpJsonFlaws flaws;        /* those that some value may have */
  gboolean has_whole_double; /* such as 5.0, or an integer beyond 64 bits */
  guint n_values;
  /* As it came, except that NUL stands for the closing quote of each string without escapes. */
  char *text;
  gsize length;
  McpJson root;

  /* The arena. Its first block and the text share the allocation of the document. */
  char *unused;
  gsize n_unused;
  gsize block_size;
  GSList *blocks;
  gsize block_bytes; /* the size of all of those */
};

McpJsonDocument *mcp_json_document_new (const char *text, gsize length);
gpointer mcp_json_document_alloc_block (McpJsonDocument *self, gsize size);
void mcp_json_document_locate_offset (McpJsonDocument *self,
                                      gsize offset,
                                      guint *line,
                                      guint *column);
/* A deep copy of @value, without its key, that is said to stand at @offset. */
McpJson *mcp_json_document_copy (McpJsonDocument *self, const McpJson *value, guint32 offset);
const char *mcp_json_document_copy_text (McpJsonDocument *self, const char *text, gsize length);

static inline gpointer
mcp_json_document_alloc (McpJsonDocument *self, gsize size)
{
  char *memory = self->unused;

  size = (size + 7) & ~(gsize) 7;
  if (G_UNLIKELY (size > self->n_unused))
    return mcp_json_document_alloc_block (self, size);

  self->unused += size;
  self->n_unused -= size;
  return memory;
}

static inline McpJson *
mcp_json_document_new_value (McpJsonDocument *self)
{
  McpJson *value = mcp_json_document_alloc (self, sizeof (McpJson));

  self->n_values++;
  *value = (McpJson){ MCP_JSON_NULL };
  return value;
}

static inline void
mcp_json_document_note_number (McpJsonDocument *self, const McpJson *number)
{
  if (number->kind != MCP_JSON_DOUBLE || number->number != floor (number->number))
    return;

  self->has_whole_double = TRUE;
  self->flaws |= MCP_JSON_FLAW_BEYOND_DOUBLE | MCP_JSON_FLAW_BEYOND_INTEGER;
}

/* Gives @target the value of @replacement. It keeps its own key and its place in its parent. */
void mcp_json_replace (McpJson *target, const McpJson *replacement);

/* Leaves one member for each key: the last value, in the first place. Returns FALSE if
 * @limit_work is set and the keys collide so much that a JsonObject would be quadratic. */
gboolean mcp_json_merge_duplicates (McpJson *object, gboolean limit_work);

/* Appends one step to a path such as files[2].name: the key of @child, or else @index. */
void mcp_json_append_path (GString *path, const McpJson *child, guint index);
/* Appends @text as a JSON string, cut short if it is too long for a message. */
void mcp_json_write_excerpt (GString *out, const char *text, gsize length);
/* Like mcp_json_write_double(), but the text never reads back as an integer. */
void mcp_json_write_fraction (GString *out, double number);

G_END_DECLS
