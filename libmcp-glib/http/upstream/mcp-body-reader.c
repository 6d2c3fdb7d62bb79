/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-body-reader-private.h"
#include "runtime/mcp-error.h"

struct _McpBodyReader
{
  GString *body;
  gsize max_bytes;
  gboolean encoded;
  GConverter *inflater; /* NULL if the encoding is unknown */
  gboolean inflating;
};

McpBodyReader *
mcp_body_reader_new (const char *content_encoding, gsize max_bytes)
{
  static const struct
  {
    const char *name;
    GZlibCompressorFormat format;
  } encodings[] = {
    { "gzip", G_ZLIB_COMPRESSOR_FORMAT_GZIP },
    { "x-gzip", G_ZLIB_COMPRESSOR_FORMAT_GZIP },
    { "deflate", G_ZLIB_COMPRESSOR_FORMAT_ZLIB },
  };
  McpBodyReader *self = g_new0 (McpBodyReader, 1);

  self->body = g_string_new (NULL);
  self->max_bytes = max_bytes;
  self->encoded = content_encoding != NULL && content_encoding[0] != '\0' &&
                  g_ascii_strcasecmp (content_encoding, "identity") != 0;

  for (gsize i = 0; self->encoded && i < G_N_ELEMENTS (encodings); i++)
    if (g_ascii_strcasecmp (content_encoding, encodings[i].name) == 0)
      self->inflater = G_CONVERTER (g_zlib_decompressor_new (encodings[i].format));

  return self;
}

void
mcp_body_reader_free (McpBodyReader *self)
{
  if (self->body != NULL)
    g_string_free (self->body, TRUE);
  g_clear_object (&self->inflater);
  g_free (self);
}

static gboolean
append (McpBodyReader *self, const guint8 *data, gsize size, GError **error)
{
  gsize room = self->max_bytes - self->body->len;

  g_string_append_len (self->body, (const char *) data, MIN (size, room));
  if (size <= room)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
               "The response is larger than the limit of %" G_GSIZE_FORMAT " bytes. Ask for less.",
               self->max_bytes);
  return FALSE;
}

static gboolean
inflate_and_append (McpBodyReader *self, const guint8 *data, gsize size, GError **error)
{
  guint8 block[16384];
  gsize n_written = 0;

  /* After a full block there may be more output, even if the input is used up. */
  while (size > 0 || (self->inflating && n_written == sizeof block))
    {
      g_autoptr (GError) cause = NULL;
      GConverterResult result;
      gsize n_read;

      result = g_converter_convert (self->inflater, data, size, block, sizeof block,
                                    G_CONVERTER_NO_FLAGS, &n_read, &n_written, &cause);
      if (size == 0 && g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
        break;
      if (result == G_CONVERTER_ERROR)
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                       "The response could not be decompressed: %s.", cause->message);
          return FALSE;
        }
      if (!append (self, block, n_written, error))
        return FALSE;

      /* A gzip body may be several members in a row. */
      self->inflating = result != G_CONVERTER_FINISHED;
      if (!self->inflating)
        g_converter_reset (self->inflater);

      data += n_read;
      size -= n_read;
    }

  return TRUE;
}

gboolean
mcp_body_reader_feed (McpBodyReader *self, const guint8 *data, gsize size, GError **error)
{
  if (!self->encoded)
    return append (self, data, size, error);
  if (self->inflater != NULL)
    return inflate_and_append (self, data, size, error);

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                       "The response has a Content-Encoding other than gzip or deflate.");
  return FALSE;
}

gboolean
mcp_body_reader_is_complete (McpBodyReader *self)
{
  return !self->inflating;
}

GBytes *
mcp_body_reader_steal_bytes (McpBodyReader *self)
{
  return g_string_free_to_bytes (g_steal_pointer (&self->body));
}
