/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-tail-private.h"

#define REPLACEMENT_LENGTH 3 /* of U+FFFD in UTF-8 */

struct _McpTail
{
  GString *kept; /* raw, and up to twice max_bytes so that little is moved */
  guint max_lines;
  gsize max_bytes;
  guint64 total_bytes;
  guint64 total_lines;
};

McpTail *
mcp_tail_new (guint max_lines, gsize max_bytes)
{
  McpTail *self = g_new0 (McpTail, 1);

  self->kept = g_string_new (NULL);
  self->max_lines = max_lines;
  self->max_bytes = max_bytes;
  return self;
}

void
mcp_tail_free (McpTail *self)
{
  g_string_free (self->kept, TRUE);
  g_free (self);
}

static gsize
count_lines (const char *start, const char *end)
{
  gsize count = 0;

  for (const char *p = start; (p = memchr (p, '\n', end - p)) != NULL; p++)
    count++;

  return count;
}

void
mcp_tail_append (McpTail *self, const char *data, gsize length)
{
  self->total_bytes += length;
  self->total_lines += count_lines (data, data + length);

  if (length >= self->max_bytes)
    {
      g_string_truncate (self->kept, 0);
      data += length - self->max_bytes;
      length = self->max_bytes;
    }
  else if ((self->kept->len + length) / 2 > self->max_bytes)
    {
      g_string_erase (self->kept, 0, (gssize) (self->kept->len + length - self->max_bytes));
    }

  g_string_append_len (self->kept, data, (gssize) length);
}

/* The last line counts whether or not it has ended. */
static const char *
find_last_lines (const char *start, const char *end, guint count)
{
  const char *newline = end > start ? end - 1 : start;

  while (count-- > 0)
    if ((newline = memrchr (start, '\n', newline - start)) == NULL)
      return start;

  return newline + 1;
}

/* Steps over a character or an invalid byte, and returns how long it is once repaired. */
static gsize
step (const char **position, const char *end)
{
  gboolean valid = g_unichar_validate (g_utf8_get_char_validated (*position, end - *position));
  gsize length = valid ? (gsize) (g_utf8_next_char (*position) - *position) : 1;

  *position += length;
  return valid ? length : REPLACEMENT_LENGTH;
}

char *
mcp_tail_dup_text (McpTail *self, guint64 *dropped_bytes, guint64 *dropped_lines)
{
  const char *end = self->kept->str + self->kept->len;
  const char *start = end - MIN (self->kept->len, self->max_bytes);
  gsize repaired_length = 0;

  /* The rest of a character that the limit cut is dropped, not shown as damage. */
  if ((guint64) (end - start) < self->total_bytes)
    for (guint i = 0; i < 3 && start < end && (*start & 0xc0) == 0x80; i++)
      start++;

  start = find_last_lines (start, end, self->max_lines);

  for (const char *p = start; p < end;)
    repaired_length += step (&p, end);
  while (repaired_length > self->max_bytes)
    repaired_length -= step (&start, end);

  if (dropped_bytes != NULL)
    *dropped_bytes = self->total_bytes - (end - start);
  if (dropped_lines != NULL)
    *dropped_lines = self->total_lines - count_lines (start, end);

  return g_utf8_make_valid (start, end - start);
}
