/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-lines.h"

#include "files-ripgrep.h"
#include "text-encoding.h"

#define MAX_LINE_BYTES 300

typedef struct
{
  char *path;
  gsize end; /* of its text */
} File;

struct _FilesLines
{
  GString *text; /* of all files, each with a line end after its last line */
  GArray *files;
};

/* Follows the matches through the text. */
typedef struct
{
  FilesLines *lines;
  FilesLineFunc func;
  gpointer data;
  gsize offset;    /* of the start of a line */
  guint64 number;  /* of that line in the text */
  guint file;      /* that it is in */
  guint file_line; /* its number there */
} Cursor;

static void
file_clear (gpointer data)
{
  g_free (((File *) data)->path);
}

FilesLines *
files_lines_new (void)
{
  FilesLines *self = g_new0 (FilesLines, 1);

  self->text = g_string_new (NULL);
  self->files = g_array_new (FALSE, FALSE, sizeof (File));
  g_array_set_clear_func (self->files, file_clear);
  return self;
}

void
files_lines_free (FilesLines *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->files);
  g_free (self);
}

gboolean
files_lines_add (FilesLines *self, const char *path, const GString *data)
{
  g_autofree char *encoding = text_find_encoding (data->str, data->len, NULL);
  gsize start = self->text->len;
  gsize mark;

  if (encoding == NULL)
    return FALSE;

  mark = text_measure_mark (encoding, data->str, data->len);
  text_append_decoded (self->text, encoding, data->str + mark, data->len - mark, FALSE);
  if (self->text->len == start)
    return TRUE;

  if (strchr (self->text->str + start, '\n') == NULL)
    g_strdelimit (self->text->str + start, "\r", '\n');
  if (self->text->str[self->text->len - 1] != '\n')
    g_string_append_c (self->text, '\n');

  g_array_append_vals (self->files, &(File){ g_strdup (path), self->text->len }, 1);
  return TRUE;
}

gsize
files_lines_get_size (FilesLines *self)
{
  return self->text->len;
}

static const char *
round_to_character (const char *p)
{
  while ((*p & 0xc0) == 0x80)
    p--;
  return p;
}

static char *
make_excerpt (const char *line, gsize position)
{
  gsize length = strchr (line, '\n') - line;
  gsize start = length > MAX_LINE_BYTES
                    ? CLAMP (position, MAX_LINE_BYTES / 3, length) - MAX_LINE_BYTES / 3
                    : 0;
  const char *from = round_to_character (line + start);

  return g_strchomp (
      g_strndup (from, round_to_character (line + MIN (length, start + MAX_LINE_BYTES)) - from));
}

/* "LINE:COLUMN:", and a note that the line is left out. */
static gboolean
on_match (const char *record, gpointer data)
{
  Cursor *cursor = data;
  const GString *text = cursor->lines->text;
  const File *files = (const File *) (gpointer) cursor->lines->files->data;
  char *rest;
  guint64 number = g_ascii_strtoull (record, &rest, 10);
  guint64 column = *rest == ':' ? g_ascii_strtoull (rest + 1, NULL, 10) : 0;
  g_autofree char *excerpt = NULL;

  for (; cursor->number < number && cursor->offset < text->len; cursor->number++)
    {
      cursor->offset = strchr (text->str + cursor->offset, '\n') + 1 - text->str;
      cursor->file_line++;
      if (cursor->offset == files[cursor->file].end)
        {
          cursor->file++;
          cursor->file_line = 1;
        }
    }

  if (cursor->number != number || cursor->offset == text->len)
    return TRUE;

  excerpt = make_excerpt (text->str + cursor->offset, column);
  return cursor->func (files[cursor->file].path, cursor->file_line, excerpt, cursor->data);
}

static GStrv
make_arguments (const FilesQuery *query)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  files_query_add_line_arguments (query, arguments);
  g_strv_builder_add_many (arguments, "--encoding=none", "--line-number", "--column",
                           "--max-columns=1", "-", NULL);
  return g_strv_builder_end (arguments);
}

gboolean
files_lines_search (FilesLines *self,
                    const char *ripgrep,
                    const FilesQuery *query,
                    double timeout,
                    GCancellable *cancellable,
                    FilesLineFunc func,
                    gpointer data,
                    GError **error)
{
  g_auto (GStrv) arguments = make_arguments (query);
  /* A copy, because the writing may outlast the run. */
  g_autoptr (GBytes) input = g_bytes_new (self->text->str, self->text->len);
  FilesRipgrep options = {
    .program = ripgrep,
    .arguments = (const char *const *) arguments,
    .folder = "/",
    .input = input,
    .timeout = timeout,
    .separator = '\n',
    .func = on_match,
    .data = &(Cursor){ self, func, data, .number = 1, .file_line = 1 },
  };
  gboolean done = files_ripgrep_run (&options, cancellable, NULL, error);

  g_string_truncate (self->text, 0);
  g_array_set_size (self->files, 0);
  return done;
}
