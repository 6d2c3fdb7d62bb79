/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-scan-private.h"

#define FIRST_BLOCK_MAX 4096
#define BLOCK_MAX (1024 * 1024)

McpJsonDocument *
mcp_json_document_new (const char *text, gsize length)
{
  /* Room for the values of a usual message of this length. */
  gsize block_size = 256 + 4 * MIN (length, FIRST_BLOCK_MAX / 4);
  McpJsonDocument *self = g_malloc (sizeof *self + block_size + length + MCP_JSON_PADDING);

  g_atomic_ref_count_init (&self->ref_count);
  self->flaws = 0;
  self->has_whole_double = FALSE;
  self->n_values = 1;
  self->root = (McpJson){ MCP_JSON_NULL };
  self->unused = (char *) (self + 1);
  self->n_unused = block_size;
  self->block_size = block_size;
  self->blocks = NULL;
  self->block_bytes = 0;
  self->text = self->unused + block_size;
  self->length = length;

  if (length > 0)
    memcpy (self->text, text, length);
  memset (self->text + length, 0, MCP_JSON_PADDING);

  return self;
}

McpJsonDocument *
mcp_json_document_ref (McpJsonDocument *self)
{
  g_atomic_ref_count_inc (&self->ref_count);
  return self;
}

void
mcp_json_document_unref (McpJsonDocument *self)
{
  if (!g_atomic_ref_count_dec (&self->ref_count))
    return;

  if (self->blocks != NULL)
    g_slist_free_full (self->blocks, g_free);
  g_free (self);
}

gpointer
mcp_json_document_alloc_block (McpJsonDocument *self, gsize size)
{
  char *block;

  if (size > self->block_size)
    {
      block = g_malloc (size);
      self->block_bytes += size;
    }
  else
    {
      self->block_size = MIN (2 * self->block_size, BLOCK_MAX);
      block = g_malloc (self->block_size);
      self->block_bytes += self->block_size;
      self->unused = block + size;
      self->n_unused = self->block_size - size;
    }

  self->blocks = g_slist_prepend (self->blocks, block);
  return block;
}

McpJson *
mcp_json_document_get_root (McpJsonDocument *self)
{
  return &self->root;
}

gboolean
mcp_json_document_has_nul (McpJsonDocument *self)
{
  return (self->flaws & MCP_JSON_FLAW_NUL) != 0;
}

McpJson *
mcp_json_document_new_object (McpJsonDocument *self)
{
  McpJson *object = mcp_json_document_new_value (self);

  object->kind = MCP_JSON_OBJECT;
  return object;
}

const char *
mcp_json_document_copy_text (McpJsonDocument *self, const char *text, gsize length)
{
  char *copy = mcp_json_document_alloc (self, length + 1);

  memcpy (copy, text, length);
  copy[length] = '\0';
  return copy;
}

McpJson *
mcp_json_document_copy (McpJsonDocument *self, const McpJson *value, guint32 offset)
{
  McpJson *copy = mcp_json_document_new_value (self);
  McpJson **link = &copy->children;

  mcp_json_replace (copy, value);
  copy->offset = offset;

  if (value->kind == MCP_JSON_STRING)
    {
      copy->string = mcp_json_document_copy_text (self, value->string, value->length);
      copy->source = NULL;
    }
  else if (value->source != NULL)
    {
      copy->source = mcp_json_document_copy_text (self, value->source, value->length);
      mcp_json_document_note_number (self, copy);
    }

  MCP_JSON_FOREACH (child, value)
    {
      McpJson *item = mcp_json_document_copy (self, child, offset);

      if (child->key != NULL)
        item->key = mcp_json_document_copy_text (self, child->key, child->key_length);
      item->key_length = child->key_length;
      item->has_nul = child->has_nul;
      self->flaws |= item->has_nul ? MCP_JSON_FLAW_NUL : 0;

      *link = item;
      link = &item->next;
    }

  self->flaws |= copy->has_nul ? MCP_JSON_FLAW_NUL : 0;
  return copy;
}

void
mcp_json_replace (McpJson *target, const McpJson *replacement)
{
  McpJson place = *target;

  *target = *replacement;
  target->key = place.key;
  target->key_length = place.key_length;
  target->next = place.next;
  target->has_half_pair |= place.has_half_pair;
  target->is_repeated = place.is_repeated;
  target->has_nul =
      (target->kind == MCP_JSON_STRING && strlen (target->string) != target->length) ||
      (target->key != NULL && strlen (target->key) != target->key_length);
}

void
mcp_json_document_locate_offset (McpJsonDocument *self, gsize offset, guint *line, guint *column)
{
  gsize start = g_str_has_prefix (self->text, "\xef\xbb\xbf") ? 3 : 0;

  *line = 1;
  *column = 1;

  for (gsize i = start; i < MIN (offset, self->length); i++)
    {
      if (self->text[i] == '\n')
        {
          *line += 1;
          *column = 1;
        }
      else if ((self->text[i] & 0xc0) != 0x80)
        {
          *column += 1;
        }
    }
}

void
mcp_json_document_locate (McpJsonDocument *self, const McpJson *value, guint *line, guint *column)
{
  mcp_json_document_locate_offset (self, value->offset, line, column);
}

void
mcp_json_document_write_source (McpJsonDocument *self, const McpJson *scalar, GString *out)
{
  const char *start = self->text + scalar->offset;

  /* Only a string with escapes is written in another way than it came. A string that a schema
   * added has no source, and stands at the offset of its object. */
  if (scalar->kind != MCP_JSON_STRING || scalar->source != NULL || *start != '"')
    {
      mcp_json_write (out, scalar);
      return;
    }

  mcp_json_append (out, start, (gsize) (mcp_json_skip_source (start + 1) - start));
  MCP_JSON_APPEND (out, "\"");
}

void
mcp_json_document_write_verbatim (McpJsonDocument *self, const McpJson *value, GString *out)
{
  const char *p = self->text + value->offset;
  const char *unwritten = p;
  guint depth = 0;

  if (value->kind < MCP_JSON_ARRAY)
    {
      mcp_json_document_write_source (self, value, out);
      return;
    }

  do
    {
      char substitute = '\0';

      if (*p == '{' || *p == '[')
        depth++;
      else if (*p == '}' || *p == ']')
        depth--;
      else if (*p == '\n' || *p == '\r')
        substitute = ' ';
      else if (*p == '"' && *(p = mcp_json_skip_source (p + 1)) == '\0')
        substitute = '"';

      p++;
      if (substitute != '\0')
        {
          mcp_json_append (out, unwritten, (gsize) (p - unwritten));
          out->str[out->len - 1] = substitute;
          unwritten = p;
        }
    }
  while (depth > 0);

  mcp_json_append (out, unwritten, (gsize) (p - unwritten));
}

gsize
mcp_json_document_get_size (McpJsonDocument *self)
{
  return self->length + self->block_bytes;
}
