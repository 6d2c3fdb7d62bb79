/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-tail-private.h"

#define REPLACEMENT_LENGTH 3 /* of U+FFFD in UTF-8 */
#define HEAD_SHARE 4

struct _McpTail
{
  GString *head; /* one byte more than is shown, to tell where a character ends */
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

  self->head = g_string_new (NULL);
  self->kept = g_string_new (NULL);
  self->max_lines = max_lines;
  self->max_bytes = max_bytes;
  return self;
}

void
mcp_tail_free (McpTail *self)
{
  g_string_free (self->head, TRUE);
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
  gsize head_room = self->max_bytes / HEAD_SHARE + 1 - self->head->len;

  g_string_append_len (self->head, data, (gssize) MIN (length, head_room));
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

static gboolean
is_inside_character (const char *byte)
{
  return (*byte & 0xc0) == 0x80;
}

static const char *
find_start (McpTail *self, guint max_lines, gsize max_bytes)
{
  const char *end = self->kept->str + self->kept->len;
  const char *start = end - MIN (self->kept->len, max_bytes);

  /* The rest of a character that the limit cut is dropped, not shown as damage. */
  if ((guint64) (end - start) < self->total_bytes)
    for (guint i = 0; i < 3 && start < end && is_inside_character (start); i++)
      start++;

  return find_last_lines (start, end, max_lines);
}

/* Whole lines, unless the first is too long. */
static gsize
measure_head (McpTail *self)
{
  const char *start = self->head->str;
  const char *end = start + MIN (self->head->len, self->max_bytes / HEAD_SHARE);
  const char *after_lines = start;
  const char *newline;
  guint max_lines = self->max_lines / HEAD_SHARE;

  if (self->max_lines == 1)
    return 0;

  for (guint i = 0; i < MAX (max_lines, 1); i++)
    if ((newline = memchr (after_lines, '\n', end - after_lines)) != NULL)
      after_lines = newline + 1;
    else
      break;

  if (after_lines > start)
    return after_lines - start;

  for (guint i = 0; i < 3 && end > start && is_inside_character (end); i++)
    end--;
  return end - start;
}

GBytes *
mcp_tail_dup_excerpt (McpTail *self, GBytes **head, guint64 *dropped_bytes, guint64 *dropped_lines)
{
  const char *end = self->kept->str + self->kept->len;
  const char *start = find_start (self, self->max_lines, self->max_bytes);
  gsize head_size = (guint64) (end - start) < self->total_bytes ? measure_head (self) : 0;
  guint head_lines = (guint) count_lines (self->head->str, self->head->str + head_size);

  if (head_size > 0)
    start = find_start (self, self->max_lines - MAX (head_lines, 1), self->max_bytes - head_size);

  *head = g_bytes_new (self->head->str, head_size);
  *dropped_bytes = self->total_bytes - head_size - (end - start);
  *dropped_lines = self->total_lines - head_lines - count_lines (start, end);
  return g_bytes_new (start, end - start);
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
  const char *start = find_start (self, self->max_lines, self->max_bytes);
  gsize repaired_length = 0;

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
