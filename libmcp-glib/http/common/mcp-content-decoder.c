/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-content-decoder-private.h"

#include "runtime/mcp-error.h"

struct _McpContentDecoder
{
  GConverter *inflater; /* NULL if the encoding is unknown */
  gboolean inflating;
};

McpContentDecoder *
mcp_content_decoder_new (const char *content_encoding)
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
  McpContentDecoder *self;

  if (content_encoding == NULL || content_encoding[0] == '\0' ||
      g_ascii_strcasecmp (content_encoding, "identity") == 0)
    return NULL;

  self = g_new0 (McpContentDecoder, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (encodings); i++)
    if (g_ascii_strcasecmp (content_encoding, encodings[i].name) == 0)
      self->inflater = G_CONVERTER (g_zlib_decompressor_new (encodings[i].format));

  return self;
}

void
mcp_content_decoder_free (McpContentDecoder *self)
{
  g_clear_object (&self->inflater);
  g_free (self);
}

gboolean
mcp_content_decoder_feed (McpContentDecoder *self,
                          const char *data,
                          gsize size,
                          McpChunkFunc func,
                          gpointer user_data,
                          GError **error)
{
  char block[16384];
  gsize n_written = 0;

  if (self->inflater == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                           "The response has a Content-Encoding other than gzip or deflate.");
      return FALSE;
    }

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
      if (!func (block, n_written, user_data, error))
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
mcp_content_decoder_is_complete (McpContentDecoder *self)
{
  return !self->inflating;
}
