/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-buffer.h"

#include "files-nearest.h"

#include <mcp-glib.h>

#define MAX_NAMED_LINES 10

struct _FilesBuffer
{
  GString *text;
  GArray *spans;
  char line_end;
};

/* One pass over the text, which makes the next. */
typedef struct
{
  FilesBuffer *buffer;
  gsize offset;         /* how far the old text is used up */
  gsize plain_offset;   /* the same place with each line end as one byte */
  guint span;           /* the first of the old spans that ends after it */
  const char *line_end; /* as last found, which holds up to line_end_offset */
  gsize line_end_offset;
  GString *text;
  GArray *spans;
} Pass;

FilesBuffer *
files_buffer_new (const char *text)
{
  FilesBuffer *self = g_new0 (FilesBuffer, 1);
  FilesSpan all = { 0, 0, strlen (text) };

  self->text = g_string_new (text);
  self->line_end = strchr (text, '\n') == NULL && strchr (text, '\r') != NULL ? '\r' : '\n';
  self->spans = g_array_new (FALSE, FALSE, sizeof (FilesSpan));
  g_array_append_val (self->spans, all);
  return self;
}

void
files_buffer_free (FilesBuffer *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->spans);
  g_free (self);
}

const char *
files_buffer_get_text (FilesBuffer *self)
{
  return self->text->str;
}

GArray *
files_buffer_get_spans (FilesBuffer *self)
{
  return self->spans;
}

char
files_buffer_get_line_end (FilesBuffer *self)
{
  return self->line_end;
}

static gboolean
is_at_crlf (const char *text)
{
  return text[0] == '\r' && text[1] == '\n';
}

/* @text with each line end as one \n. */
static char *
make_plain (FilesBuffer *self, const char *text)
{
  char *plain = g_malloc (strlen (text) + 1);
  char *out = plain;

  for (; *text != '\0'; text++)
    if (!is_at_crlf (text))
      *out++ = (char) (*text == self->line_end ? '\n' : *text);

  *out = '\0';
  return plain;
}

static void
skip_to (Pass *pass, gsize plain_offset)
{
  for (; pass->plain_offset < plain_offset; pass->plain_offset++)
    pass->offset += is_at_crlf (pass->buffer->text->str + pass->offset) ? 2 : 1;
}

static void
keep_to (Pass *pass, gsize plain_offset)
{
  GArray *spans = pass->buffer->spans;
  gsize from = pass->offset;

  skip_to (pass, plain_offset);

  for (; pass->span < spans->len; pass->span++)
    {
      const FilesSpan *old = &g_array_index (spans, FilesSpan, pass->span);
      gsize start = MAX (from, old->new_offset);
      gsize end = MIN (pass->offset, old->new_offset + old->size);
      FilesSpan kept = { old->old_offset + (start - old->new_offset),
                         pass->text->len + (start - from), end - start };

      if (start < end)
        g_array_append_val (pass->spans, kept);
      if (old->new_offset + old->size > pass->offset)
        break;
    }

  g_string_append_len (pass->text, pass->buffer->text->str + from, (gssize) (pass->offset - from));
}

/* That of the line that the pass is in or, if it is the last and has none, of the line before. */
static const char *
find_line_end (Pass *pass)
{
  const GString *text = pass->buffer->text;
  const char *feed;

  if (pass->line_end != NULL && pass->offset <= pass->line_end_offset)
    return pass->line_end;

  feed = strchrnul (text->str + pass->offset, '\n');
  pass->line_end_offset = feed - text->str;
  if (*feed == '\0')
    feed = memrchr (text->str, '\n', text->len);

  if (pass->buffer->line_end == '\r')
    pass->line_end = "\r";
  else
    pass->line_end = feed != NULL && feed > text->str && feed[-1] == '\r' ? "\r\n" : "\n";
  return pass->line_end;
}

static void
insert (Pass *pass, const char *plain, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (plain[i] == '\n')
      g_string_append (pass->text, find_line_end (pass));
    else
      g_string_append_c (pass->text, plain[i]);
}

static char *
list_lines (const char *plain, const char *wanted)
{
  GString *lines = g_string_new (NULL);
  const char *counted = plain;
  const char *found = strstr (plain, wanted);
  guint line = 1;

  for (guint i = 0; found != NULL && i < MAX_NAMED_LINES; i++, found = strstr (found + 1, wanted))
    {
      for (; counted < found; counted++)
        line += *counted == '\n';
      g_string_append_printf (lines, "%s%u", i > 0 ? ", " : "", line);
    }

  return g_string_free (g_string_append (lines, found != NULL ? " and more" : ""), FALSE);
}

static gboolean
check_matches (const char *plain, const char *wanted, gboolean all, GError **error)
{
  const char *first = strstr (plain, wanted);
  g_autofree char *nearest = NULL;
  g_autofree char *lines = NULL;

  if (first != NULL && (all || strstr (first + 1, wanted) == NULL))
    return TRUE;

  nearest = files_quote_nearest (plain, wanted);
  lines = list_lines (plain, wanted);

  if (first == NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                 "'old_text' is not in the file; it must match exactly, with its indentation.%s",
                 nearest);
  else
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                 "'old_text' is there more than once, at lines %s. Add some of the text around the "
                 "one that you mean, or set 'replace_all'.%s",
                 lines, nearest);
  return FALSE;
}

gboolean
files_buffer_replace (FilesBuffer *self,
                      const char *old_text,
                      const char *new_text,
                      gboolean all,
                      gsize max_size,
                      GError **error)
{
  g_autofree char *plain = make_plain (self, self->text->str);
  g_autofree char *old = make_plain (self, old_text);
  g_autofree char *new = make_plain (self, new_text);
  gsize size = strlen (plain), old_size = strlen (old), new_size = strlen (new);
  gsize head = 0, tail = 0;
  Pass pass = { self };

  if (!check_matches (plain, old, all, error))
    return FALSE;

  /* What the two have in common at their ends is only there to find the place. */
  while (head < MIN (old_size, new_size) && old[head] == new[head])
    head++;
  while (head + tail < MIN (old_size, new_size) &&
         old[old_size - tail - 1] == new[new_size - tail - 1])
    tail++;

  pass.text = g_string_sized_new (self->text->len);
  pass.spans = g_array_new (FALSE, FALSE, sizeof (FilesSpan));

  for (const char *p = plain;
       pass.text->len <= max_size && (p = memmem (p, size - (p - plain), old, old_size)) != NULL;
       p += old_size)
    {
      keep_to (&pass, p - plain + head);
      insert (&pass, new + head, new_size - head - tail);
      skip_to (&pass, p - plain + old_size - tail);
    }

  keep_to (&pass, size);
  g_string_free (self->text, TRUE);
  g_array_unref (self->spans);
  self->text = pass.text;
  self->spans = pass.spans;
  if (self->text->len <= max_size)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
               "the file would grow by more than max_file_bytes.");
  return FALSE;
}
