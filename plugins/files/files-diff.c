/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The buffer knows which bytes were kept, so no common lines have to be searched for. */

#include "config.h"

#include "files-diff.h"

#define CONTEXT_LINES 3

/* Whole lines of a text. */
typedef struct
{
  const char *start;
  const char *end;
} Lines;

typedef struct
{
  Lines old;
  Lines new;
} Change;

typedef struct
{
  Change all;
  char line_end;
  GArray *changes;
} Diff;

static const char *
next_line (const Diff *self, const char *line)
{
  const char *end = strchrnul (line, self->line_end);

  return end + (*end != '\0');
}

/* The start of the last of @lines. */
static const char *
last_line (const Diff *self, Lines lines)
{
  const char *end = lines.end > lines.start
                        ? memrchr (lines.start, self->line_end, lines.end - lines.start - 1)
                        : NULL;

  return end != NULL ? end + 1 : lines.start;
}

static guint
count_lines (const Diff *self, const char *start, const char *end)
{
  guint count = 0;

  for (; start < end; start = next_line (self, start))
    count++;
  return count;
}

static gboolean
are_equal (Lines a, Lines b)
{
  return a.end - a.start == b.end - b.start && memcmp (a.start, b.start, a.end - a.start) == 0;
}

/* An edit inside a line can leave it as it was, as when a line is added after it. */
static void
add_change (Diff *self, Lines old, Lines new)
{
  while (old.start < old.end && new.start < new.end &&
         are_equal ((Lines){ old.start, next_line (self, old.start) },
                    (Lines){ new.start, next_line (self, new.start) }))
    {
      old.start = next_line (self, old.start);
      new.start = next_line (self, new.start);
    }

  while (old.start < old.end && are_equal ((Lines){ last_line (self, old), old.end },
                                           (Lines){ last_line (self, new), new.end }))
    {
      old.end = last_line (self, old);
      new.end = last_line (self, new);
    }

  if (old.start < old.end || new.start < new.end)
    g_array_append_vals (self->changes, &(Change){ old, new }, 1);
}

/* The lines that lie wholly inside a span are kept, and all between them is a change. */
static void
find_changes (Diff *self, GArray *spans, gsize max_changes)
{
  const char *old_done = self->all.old.start;
  const char *new_done = self->all.new.start;

  for (guint i = 0; i < spans->len && self->changes->len < max_changes; i++)
    {
      const FilesSpan *span = &g_array_index (spans, FilesSpan, i);
      const char *old = self->all.old.start + span->old_offset;
      const char *new = self->all.new.start + span->new_offset;
      const char *first = memchr (old, self->line_end, span->size);
      const char *last = memrchr (old, self->line_end, span->size);

      if (first == NULL)
        continue;

      add_change (self, (Lines){ old_done, first + 1 },
                  (Lines){ new_done, new + (first + 1 - old) });
      old_done = last + 1;
      new_done = new + (last + 1 - old);
    }

  if (self->changes->len < max_changes)
    add_change (self, (Lines){ old_done, self->all.old.end },
                (Lines){ new_done, self->all.new.end });
}

static void
append_lines (const Diff *self, GString *out, char sign, const char *start, const char *end)
{
  for (; start < end; start = next_line (self, start))
    {
      const char *stop = strchrnul (start, self->line_end);
      gboolean has_return = *stop == '\n' && stop > start && stop[-1] == '\r';

      g_string_append_c (out, sign);
      g_string_append_len (out, start, stop - start - has_return);
      g_string_append (out, *stop != '\0' ? "\n" : "\n\\ No newline at end of file\n");
    }
}

/* Changes that are near each other share a hunk. Returns the index of the last. */
static guint
find_hunk (const Diff *self, guint first, Change *hunk)
{
  const Change *changes = (const Change *) (gpointer) self->changes->data;
  guint last = first;

  while (last + 1 < self->changes->len &&
         count_lines (self, changes[last].old.end, changes[last + 1].old.start) <=
             2 * CONTEXT_LINES)
    last++;

  *hunk = (Change){ { changes[first].old.start, changes[last].old.end },
                    { changes[first].new.start, changes[last].new.end } };

  for (guint i = 0; i < CONTEXT_LINES; i++)
    {
      hunk->old.start = last_line (self, (Lines){ self->all.old.start, hunk->old.start });
      hunk->new.start = last_line (self, (Lines){ self->all.new.start, hunk->new.start });
      hunk->old.end = next_line (self, hunk->old.end);
      hunk->new.end = next_line (self, hunk->new.end);
    }

  return last;
}

/* @before are the lines that come before *@counted, which is moved on. */
static void
append_range (const Diff *self, GString *out, Lines lines, const char **counted, guint *before)
{
  guint count = count_lines (self, lines.start, lines.end);

  *before += count_lines (self, *counted, lines.start);
  *counted = lines.start;
  g_string_append_printf (out, "%u,%u", *before + (count > 0), count);
}

GString *
files_diff_new (const char *original, FilesBuffer *buffer, gsize max_size)
{
  const char *edited = files_buffer_get_text (buffer);
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (Change));
  Diff self = {
    { { original, strchr (original, '\0') }, { edited, strchr (edited, '\0') } },
    files_buffer_get_line_end (buffer),
    changes,
  };
  GString *out = g_string_new (NULL);
  guint old_before = 0, new_before = 0;

  /* Each takes at least two bytes. */
  find_changes (&self, files_buffer_get_spans (buffer), max_size / 2 + 1);

  for (guint i = 0; i < changes->len && out->len <= max_size;)
    {
      Change hunk;
      guint last = find_hunk (&self, i, &hunk);
      const char *context = hunk.old.start;

      g_string_append (out, "@@ -");
      append_range (&self, out, hunk.old, &original, &old_before);
      g_string_append (out, " +");
      append_range (&self, out, hunk.new, &edited, &new_before);
      g_string_append (out, " @@\n");

      for (; i <= last; i++)
        {
          const Change *change = &g_array_index (changes, Change, i);

          append_lines (&self, out, ' ', context, change->old.start);
          append_lines (&self, out, '-', change->old.start, change->old.end);
          append_lines (&self, out, '+', change->new.start, change->new.end);
          context = change->old.end;
        }

      append_lines (&self, out, ' ', context, hunk.old.end);
    }

  return out;
}
