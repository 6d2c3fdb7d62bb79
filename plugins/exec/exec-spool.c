/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-spool.h"

#include "text-encoding.h"

#define MAX_RUNS 32768
#define N_STREAMS 2
#define LONGEST_MARK 4

/* A stretch of one stream. It ends where the next begins. */
typedef struct
{
  guint64 offset;
  McpCommandStream stream;
} Run;

/* The bytes are a ring, which is allocated as it first fills. */
struct _ExecSpool
{
  char *ring;
  gsize allocated;
  gsize capacity;
  guint64 start;
  guint64 end;
  GArray *runs;

  char *labels[N_STREAMS]; /* from the settings or a byte order mark, or NULL */
  gboolean begun[N_STREAMS];
};

ExecSpool *
exec_spool_new (gsize capacity, const char *label)
{
  ExecSpool *self = g_new0 (ExecSpool, 1);

  self->capacity = capacity;
  self->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  for (guint stream = 0; stream < N_STREAMS; stream++)
    self->labels[stream] = label != NULL ? text_encoding_for_label (label) : NULL;
  return self;
}

void
exec_spool_free (ExecSpool *self)
{
  for (guint stream = 0; stream < N_STREAMS; stream++)
    g_free (self->labels[stream]);
  g_array_unref (self->runs);
  g_free (self->ring);
  g_free (self);
}

static gboolean
write_ring (ExecSpool *self, guint64 offset, const char *data, gsize length)
{
  if (self->allocated < MIN (offset + length, self->capacity))
    {
      gsize size = MIN (2 * (offset + length), self->capacity);
      char *ring = g_try_realloc (self->ring, size);

      if (ring == NULL)
        return FALSE;
      self->ring = ring;
      self->allocated = size;
    }

  for (gsize size; length > 0; offset += size, data += size, length -= size)
    {
      size = MIN (length, self->capacity - offset % self->capacity);
      memcpy (self->ring + offset % self->capacity, data, size);
    }

  return TRUE;
}

static char *
read_ring (ExecSpool *self, guint64 offset, gsize length)
{
  char *data = g_malloc0 (length + 1);

  for (gsize filled = 0, size; filled < length; filled += size)
    {
      gsize position = (offset + filled) % self->capacity;

      size = MIN (length - filled, self->capacity - position);
      memcpy (data + filled, self->ring + position, size);
    }

  return data;
}

/* A byte order mark holds for the later pages too. */
static void
note_beginning (ExecSpool *self, McpCommandStream stream, const char *data, gsize length)
{
  g_autofree char *encoding = text_find_encoding (data, MIN (length, LONGEST_MARK), "UTF-8");

  self->begun[stream] = TRUE;
  if (text_measure_mark (encoding, data, length) > 0)
    {
      g_free (self->labels[stream]);
      self->labels[stream] = g_steal_pointer (&encoding);
    }
}

static const Run *
run_at (ExecSpool *self, guint index)
{
  return &g_array_index (self->runs, Run, index);
}

void
exec_spool_append (ExecSpool *self, McpCommandStream stream, GBytes *bytes)
{
  Run run = { self->end, stream };
  gsize length;
  const char *data = g_bytes_get_data (bytes, &length);

  if (!self->begun[stream])
    note_beginning (self, stream, data, length);

  if (self->runs->len == 0 || run_at (self, self->runs->len - 1)->stream != stream)
    g_array_append_val (self->runs, run);
  if (self->runs->len > MAX_RUNS)
    g_array_remove_range (self->runs, 0, MAX_RUNS / 4);

  self->end += length;
  self->start = MAX (self->start, run_at (self, 0)->offset);
  if (self->end - self->start > self->capacity)
    self->start = self->end - self->capacity;

  /* Readers are told of the gap, as if the ring had been overrun. */
  if (!write_ring (self, run.offset, data, length))
    self->start = self->end;
}

guint64
exec_spool_get_end (ExecSpool *self)
{
  return self->end;
}

gsize
exec_spool_get_size (ExecSpool *self)
{
  return self->end - self->start;
}

static gboolean
is_inside_character (char byte)
{
  return (byte & 0xc0) == 0x80;
}

static char *
extract_stream (ExecSpool *self, McpCommandStream stream, const char *data, const ExecPage *page)
{
  g_autoptr (GString) raw = g_string_new (NULL);

  for (guint i = 0; i < self->runs->len && run_at (self, i)->offset < page->next_offset; i++)
    {
      guint64 run_end = i + 1 < self->runs->len ? run_at (self, i + 1)->offset : self->end;
      guint64 from = MAX (run_at (self, i)->offset, page->offset);
      guint64 to = MIN (run_end, page->next_offset);

      if (run_at (self, i)->stream == stream && from < to)
        g_string_append_len (raw, data + (from - page->offset), (gssize) (to - from));
    }

  return text_decode (raw->str, raw->len, self->labels[stream]);
}

static gsize
get_unit_size (ExecSpool *self)
{
  gsize size = 1;

  for (guint stream = 0; stream < N_STREAMS; stream++)
    if (self->labels[stream] != NULL)
      size = MAX (size, text_get_unit_size (self->labels[stream]));

  return size;
}

/* Where a page that is followed by more should end. @data has one byte past @length. */
static gsize
find_page_end (ExecSpool *self, const char *data, gsize length)
{
  const char *newline = memrchr (data, '\n', length);
  gsize whole = length;

  if (get_unit_size (self) > 1)
    return length - length % get_unit_size (self);

  for (gsize back = 0; back < MIN (length, 4); back++)
    if (!is_inside_character (data[length - back]))
      {
        whole = length - back;
        break;
      }

  /* In other encodings, a line end is the one byte that is never part of another character. */
  if (newline != NULL && !g_utf8_validate_len (data, whole, NULL))
    return newline + 1 - data;
  return whole;
}

void
exec_spool_read (ExecSpool *self, guint64 offset, gsize max_bytes, ExecPage *page)
{
  guint64 from = CLAMP (offset, self->start, self->end);
  gsize length = MIN (self->end - from, max_bytes);
  g_autofree char *data = read_ring (self, from, MIN (self->end - from, length + 1));
  gsize lead = 0;

  if (from + length < self->end)
    length = find_page_end (self, data, length);

  /* The ring may have overwritten the start of the first character. */
  while (from > offset && get_unit_size (self) == 1 && lead < MIN (length, 3) &&
         is_inside_character (data[lead]))
    lead++;

  page->offset = from + lead;
  page->next_offset = from + length;
  for (guint stream = 0; stream < G_N_ELEMENTS (page->text); stream++)
    page->text[stream] = extract_stream (self, stream, data + lead, page);
}

void
exec_page_clear (ExecPage *page)
{
  for (guint stream = 0; stream < G_N_ELEMENTS (page->text); stream++)
    g_clear_pointer (&page->text[stream], g_free);
}
