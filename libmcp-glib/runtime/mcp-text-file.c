/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-text-file-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-error.h"

#define CHUNK_SIZE 65536

/* That of UTF-32LE starts with that of UTF-16LE, and so comes first. The last is for no mark. */
static const struct
{
  const char *bytes;
  gsize size;
  const char *encoding;
} marks[] = {
  { "\xff\xfe\0\0", 4, "UTF-32LE" }, { "\0\0\xfe\xff", 4, "UTF-32BE" },
  { "\xff\xfe", 2, "UTF-16LE" },     { "\xfe\xff", 2, "UTF-16BE" },
  { "\xef\xbb\xbf", 3, "UTF-8" },    { "", 0, "UTF-8" },
};

static char *
decode (const GString *bytes, const char *name, GError **error)
{
  g_autofree char *text = NULL;
  gsize mark = 0;
  gsize used = 0;
  gsize length = 0;
  guint line = 1;

  while (bytes->len < marks[mark].size ||
         memcmp (bytes->str, marks[mark].bytes, marks[mark].size) != 0)
    mark++;

  text = g_convert (bytes->str + marks[mark].size, (gssize) (bytes->len - marks[mark].size),
                    "UTF-8", marks[mark].encoding, &used, &length, NULL);
  used += marks[mark].size;
  if (text != NULL && used == bytes->len && strlen (text) == length)
    return g_steal_pointer (&text);

  for (gsize i = 0; i < used && (text == NULL || bytes->str[i] != '\0'); i++)
    line += bytes->str[i] == '\n';
  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
               _ ("%s:%u: This line is not text in UTF-8; save the file in that encoding"), name,
               line);
  return NULL;
}

char *
mcp_text_file_read_stream (GInputStream *stream, const char *name, gsize max_size, GError **error)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autofree char *chunk = g_malloc (CHUNK_SIZE);
  g_autofree char *limit = NULL;

  while (bytes->len <= max_size)
    {
      gssize length = g_input_stream_read (stream, chunk, CHUNK_SIZE, NULL, error);

      if (length < 0)
        {
          g_prefix_error (error, "%s: ", name);
          return NULL;
        }
      if (length == 0)
        return decode (bytes, name, error);

      g_string_append_len (bytes, chunk, length);
    }

  limit = max_size >= 1 << 20 ? g_strdup_printf ("%u MiB", (guint) (max_size >> 20))
                              : g_strdup_printf ("%u KiB", (guint) (max_size >> 10));
  g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE, _ ("%s is larger than %s"), name, limit);
  return NULL;
}

char *
mcp_text_file_read (const char *path, gsize max_size, GError **error)
{
  /* The default VFS may be GVfs, which would connect to the session bus. */
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autofree char *name = g_filename_display_name (path);

  return stream != NULL ? mcp_text_file_read_stream (G_INPUT_STREAM (stream), name, max_size, error)
                        : NULL;
}
