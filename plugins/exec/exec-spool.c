/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "exec-spool.h"

#include <sys/mman.h>
#include <unistd.h>

#define MAX_RUNS 32768

/* A stretch of one stream. It ends where the next begins. */
typedef struct
{
  guint64 offset;
  McpCommandStream stream;
} Run;

/* The bytes are a ring in an anonymous file: it has no name for others to open, never waits for a
 * disk, and is returned to the system whole, however we exit. */
struct _ExecSpool
{
  int fd;
  gsize capacity;
  guint64 start;
  guint64 end;
  GArray *runs;
};

ExecSpool *
exec_spool_new (gsize capacity)
{
  ExecSpool *self = g_new0 (ExecSpool, 1);

  self->fd = -1;
  self->capacity = capacity;
  self->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  return self;
}

void
exec_spool_free (ExecSpool *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->runs);
  g_free (self);
}

static gboolean
write_ring (ExecSpool *self, guint64 offset, const char *data, gsize length)
{
  if (self->fd < 0)
    self->fd = memfd_create ("mcp-glib-spool", MFD_CLOEXEC);

  for (gssize done; length > 0; offset += done, data += done, length -= done)
    {
      gsize position = offset % self->capacity;

      done = pwrite (self->fd, data, MIN (length, self->capacity - position), (off_t) position);
      if (done <= 0)
        return FALSE;
    }

  return TRUE;
}

/* What cannot be read stays zero, and so shows as damage. */
static char *
read_ring (ExecSpool *self, guint64 offset, gsize length)
{
  char *data = g_malloc0 (length + 1);

  for (gsize filled = 0; filled < length;)
    {
      gsize position = (offset + filled) % self->capacity;
      gssize done = pread (self->fd, data + filled,
                           MIN (length - filled, self->capacity - position), (off_t) position);

      if (done <= 0)
        break;
      filled += done;
    }

  return data;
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

  return g_utf8_make_valid (raw->str, (gssize) raw->len);
}

void
exec_spool_read (ExecSpool *self, guint64 offset, gsize max_bytes, ExecPage *page)
{
  guint64 from = CLAMP (offset, self->start, self->end);
  gsize length = MIN (self->end - from, max_bytes);
  /* One more byte shows whether the page ends inside a character. */
  g_autofree char *data = read_ring (self, from, MIN (self->end - from, length + 1));
  gsize lead = 0;

  for (gsize back = 0; back < MIN (length, 4); back++)
    if (!is_inside_character (data[length - back]))
      {
        length -= back;
        break;
      }

  /* The ring may have overwritten the start of the first character. */
  while (from > offset && lead < MIN (length, 3) && is_inside_character (data[lead]))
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
