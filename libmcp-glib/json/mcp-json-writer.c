/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes scalars and McpJson values. */

#include "config.h"

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-number-private.h"
#include "json/mcp-json-scan-private.h"

#include <math.h>
#include <stdlib.h>

#define MAX_EXCERPT 60

static inline void
reserve (GString *out, gsize length)
{
  gsize used = out->len;

  if (G_UNLIKELY (length >= out->allocated_len - used))
    g_string_truncate (g_string_set_size (out, used + length), used);
}

static void
write_escape (GString *out, guint8 byte)
{
  static const char letters[128] = {
    ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
    ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
  };
  static const char hex[] = "0123456789abcdef";

  if (byte >= 0x80)
    MCP_JSON_APPEND (out, MCP_JSON_REPLACEMENT);
  else if (letters[byte] != '\0')
    mcp_json_append (out, (char[]){ '\\', letters[byte] }, 2);
  else
    mcp_json_append (out, (char[]){ '\\', 'u', '0', '0', hex[byte / 16], hex[byte % 16] }, 6);
}

void
mcp_json_write_string (GString *out, const char *text, gssize length)
{
  const char *end;

  if (text == NULL)
    {
      MCP_JSON_APPEND (out, "null");
      return;
    }

  end = text + (length < 0 ? strlen (text) : (gsize) length);
  reserve (out, (gsize) (end - text) + 2);
  MCP_JSON_APPEND (out, "\"");

  while (text < end)
    {
      const char *stop = mcp_json_skip_literal_text (text, end);

      if (stop > text)
        mcp_json_append (out, text, (gsize) (stop - text));
      if (stop == end)
        break;

      write_escape (out, (guint8) *stop);
      text = stop + 1;
    }

  MCP_JSON_APPEND (out, "\"");
}

void
mcp_json_write_excerpt (GString *out, const char *text, gsize length)
{
  gsize kept = MIN (length, MAX_EXCERPT);

  while (kept > 0 && kept < length && (text[kept] & 0xc0) == 0x80)
    kept--;

  mcp_json_write_string (out, text, (gssize) kept);
  if (kept < length)
    g_string_insert (out, (gssize) out->len - 1, "…");
}

/* Writes @scaled / 10^@decimals, without trailing zeros after the point. */
static inline void
write_decimal (GString *out, gint64 scaled, guint decimals)
{
  guint64 rest = scaled < 0 ? 0 - (guint64) scaled : (guint64) scaled;
  char buffer[24];
  char *end = buffer + sizeof buffer;
  char *p = end;

  for (; decimals > 0; decimals--, rest /= 10)
    if (p < end || rest % 10 != 0)
      *--p = (char) ('0' + rest % 10);
  if (p < end)
    *--p = '.';

  do
    *--p = (char) ('0' + rest % 10);
  while ((rest /= 10) != 0);

  if (scaled < 0)
    *--p = '-';

  mcp_json_append (out, p, (gsize) (end - p));
}

void
mcp_json_write_integer (GString *out, gint64 integer)
{
  write_decimal (out, integer, 0);
}

void
mcp_json_write_double (GString *out, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite (number))
    {
      MCP_JSON_APPEND (out, "null");
      return;
    }

  /* Durations and progress have few decimals, and printf costs more than a whole call. */
  if (fabs (number) < 1e9 && (number != 0 || !signbit (number)))
    {
      gint64 millionths = llround (number * 1e6);

      if ((double) millionths / 1e6 == number)
        {
          write_decimal (out, millionths, 6);
          return;
        }
    }

  mcp_json_append (out, text, mcp_json_format_double (text, number));
}

void
mcp_json_write_fraction (GString *out, double number)
{
  gsize start = out->len;

  mcp_json_write_double (out, number);
  if (isfinite (number) && strpbrk (out->str + start, ".e") == NULL)
    MCP_JSON_APPEND (out, ".0");
}

static void
write_key (GString *out, const McpJson *member)
{
  mcp_json_write_string (out, member->key, member->key_length);
  MCP_JSON_APPEND (out, ":");
}

static void
write_children (GString *out,
                const McpJson *container,
                void (*write_child) (GString *, const McpJson *))
{
  gboolean is_object = container->kind == MCP_JSON_OBJECT;

  mcp_json_append (out, is_object ? "{" : "[", 1);
  MCP_JSON_FOREACH (child, container)
    {
      if (is_object)
        write_key (out, child);
      write_child (out, child);
      if (child->next != NULL)
        MCP_JSON_APPEND (out, ",");
    }
  mcp_json_append (out, is_object ? "}" : "]", 1);
}

void
mcp_json_write (GString *out, const McpJson *value)
{
  switch (value != NULL ? value->kind : MCP_JSON_NULL)
    {
    case MCP_JSON_NULL:
      MCP_JSON_APPEND (out, "null");
      break;

    case MCP_JSON_BOOLEAN:
      if (value->boolean)
        MCP_JSON_APPEND (out, "true");
      else
        MCP_JSON_APPEND (out, "false");
      break;

    case MCP_JSON_INTEGER:
    case MCP_JSON_DOUBLE:
      if (value->source != NULL)
        mcp_json_append (out, value->source, value->length);
      else if (value->kind == MCP_JSON_INTEGER)
        mcp_json_write_integer (out, value->integer);
      else
        mcp_json_write_fraction (out, value->number);
      break;

    case MCP_JSON_STRING:
      if (value->source == NULL)
        {
          mcp_json_write_string (out, value->string, value->length);
          break;
        }
      reserve (out, value->length + 2);
      MCP_JSON_APPEND (out, "\"");
      mcp_json_append (out, value->source,
                       G_UNLIKELY (value->has_half_pair)
                           ? (gsize) (mcp_json_skip_source (value->source) - value->source)
                           : value->length);
      MCP_JSON_APPEND (out, "\"");
      break;

    case MCP_JSON_ARRAY:
    case MCP_JSON_OBJECT:
      write_children (out, value, mcp_json_write);
      break;
    }
}

static int
compare_keys (const void *left, const void *right)
{
  const McpJson *a = *(const McpJson *const *) left;
  const McpJson *b = *(const McpJson *const *) right;
  int order = memcmp (a->key, b->key, MIN (a->key_length, b->key_length));

  return order != 0 ? order : (a->key_length > b->key_length) - (a->key_length < b->key_length);
}

static void
write_sorted_members (GString *out, const McpJson *object)
{
  g_autofree const McpJson **members = g_new (const McpJson *, object->length);
  guint n_members = 0;

  MCP_JSON_FOREACH (member, object)
    members[n_members++] = member;
  qsort (members, n_members, sizeof (const McpJson *), compare_keys);

  MCP_JSON_APPEND (out, "{");
  for (guint i = 0; i < n_members; i++)
    {
      if (i > 0)
        MCP_JSON_APPEND (out, ",");
      write_key (out, members[i]);
      mcp_json_write_canonical (out, members[i]);
    }
  MCP_JSON_APPEND (out, "}");
}

/* Digests of this text are stored, so a spelling must never change. */
static void
write_canonical_number (GString *out, const McpJson *number)
{
  gint64 integer;

  if (mcp_json_as_integer (number, &integer))
    mcp_json_write_integer (out, integer);
  else if (mcp_json_number_is_plain (number))
    mcp_json_write (out, number);
  else if (mcp_json_number_fits_double (number))
    mcp_json_write_double (out, number->number);
  else
    mcp_json_number_write_canonical (out, number);
}

void
mcp_json_write_canonical (GString *out, const McpJson *value)
{
  if (mcp_json_is_number (value))
    write_canonical_number (out, value);
  else if (mcp_json_first (value) == NULL)
    mcp_json_write (out, value);
  else if (value->kind == MCP_JSON_ARRAY)
    write_children (out, value, mcp_json_write_canonical);
  else
    write_sorted_members (out, value);
}
