/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-http-reader-private.h"

#define MAX_HEAD (32 * 1024)
#define MAX_LINES 128
#define MAX_CHUNK_LINE 1024
#define HEX_DIGITS "0123456789abcdefABCDEF"

typedef enum
{
  LINE_PARTIAL,
  LINE_WHOLE,
  LINE_BAD,
} Line;

G_GNUC_PRINTF (3, 4)
static McpHttpRead
fail (McpHttpReader *self, SoupStatus status, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  self->status = status;
  self->problem = g_strdup_vprintf (format, args);
  va_end (args);
  return MCP_HTTP_READ_ERROR;
}

static McpHttpRead
fail_too_large (McpHttpReader *self, gsize max_body)
{
  return fail (self, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
               "The body is larger than the limit of %" G_GSIZE_FORMAT " bytes", max_body);
}

/* A whole line ends in CRLF, which @length leaves out, and has no control character but tab. */
static Line
find_line (McpBuffer *input, gsize start, gsize *length)
{
  const char *line, *newline;

  if (start == input->length)
    return LINE_PARTIAL;

  line = mcp_buffer_peek (input) + start;
  newline = memchr (line, '\n', input->length - start);
  if (newline == NULL)
    return LINE_PARTIAL;
  if (newline == line || newline[-1] != '\r')
    return LINE_BAD;

  *length = newline - line - 1;
  for (gsize i = 0; i < *length; i++)
    if (g_ascii_iscntrl (line[i]) && line[i] != '\t')
      return LINE_BAD;
  return LINE_WHOLE;
}

static gboolean
is_token_char (char c)
{
  return g_ascii_isalnum (c) || c == '-' || (c != '\0' && strchr ("!#$%&'*+.^_`|~", c) != NULL);
}

/* libsoup would skip such a line, or join it to the one before. */
static gboolean
is_field (const char *line)
{
  const char *end = line;

  while (is_token_char (*end))
    end++;
  return end > line && *end == ':';
}

static McpHttpRead
choose_framing (McpHttpReader *self)
{
  const char *coding = mcp_http_reader_get_header (self, "Transfer-Encoding");
  const char *length = mcp_http_reader_get_header (self, "Content-Length");

  if (coding != NULL && (length != NULL || self->version == SOUP_HTTP_1_0))
    return fail (self, SOUP_STATUS_BAD_REQUEST,
                 "Transfer-Encoding goes with neither Content-Length nor HTTP/1.0");
  if (coding != NULL && g_ascii_strcasecmp (coding, "chunked") != 0)
    return fail (self, SOUP_STATUS_NOT_IMPLEMENTED, "The only transfer coding is chunked");
  if (length != NULL &&
      !g_ascii_string_to_unsigned (length, 10, 0, G_MAXINT64, &self->remaining, NULL))
    return fail (self, SOUP_STATUS_BAD_REQUEST, "Content-Length is not one number");

  self->part = coding != NULL ? MCP_HTTP_PART_CHUNK_SIZE : MCP_HTTP_PART_BODY;
  return MCP_HTTP_READ_HEAD;
}

static McpHttpRead
parse_head (McpHttpReader *self, McpBuffer *input)
{
  g_autofree char *target = NULL;
  SoupStatus status;

  self->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  status = soup_headers_parse_request (mcp_buffer_peek (input), self->checked, self->headers,
                                       &self->method, &target, &self->version);
  mcp_buffer_consume (input, self->checked + 2);

  if (status != SOUP_STATUS_OK)
    return fail (self, status, "Not a request that HTTP/1.1 allows");
  if (!g_uri_split (target, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &self->path, NULL, NULL,
                    NULL))
    return fail (self, SOUP_STATUS_BAD_REQUEST, "The request's target is not a URI");

  self->n_lines = 0;
  return choose_framing (self);
}

static McpHttpRead
read_head (McpHttpReader *self, McpBuffer *input)
{
  for (;;)
    {
      gsize length = 0;
      Line line = find_line (input, self->checked, &length);

      if ((line == LINE_PARTIAL ? input->length : self->checked + length) > MAX_HEAD ||
          self->n_lines > MAX_LINES)
        return fail (self, 431, "The headers pass the limit of %d bytes or %d lines", MAX_HEAD,
                     MAX_LINES);
      if (line == LINE_PARTIAL)
        return MCP_HTTP_READ_MORE;
      if (line == LINE_BAD ||
          (self->checked > 0 && length > 0 && !is_field (mcp_buffer_peek (input) + self->checked)))
        return fail (self, SOUP_STATUS_BAD_REQUEST, "Line %u of the request is malformed",
                     self->n_lines + 1);

      self->n_lines++;
      if (length > 0)
        self->checked += length + 2;
      else if (self->checked > 0)
        return parse_head (self, input);
      else
        mcp_buffer_consume (input, 2);
    }
}

/* TRUE once nothing remains. */
static gboolean
move_to_body (McpHttpReader *self, McpBuffer *input)
{
  gsize count = MIN (self->remaining, input->length);

  if (count > 0)
    {
      mcp_buffer_append (&self->body, mcp_buffer_peek (input), count);
      mcp_buffer_consume (input, count);
      self->remaining -= count;
    }
  return self->remaining == 0;
}

/* FALSE if the line does not belong there. */
static gboolean
take_chunk_line (McpHttpReader *self, const char *line, gsize length)
{
  gsize n_digits = strspn (line, HEX_DIGITS);

  switch (self->part)
    {
    case MCP_HTTP_PART_CHUNK_SIZE:
      if (n_digits == 0 || n_digits > 15 || (n_digits < length && line[n_digits] != ';'))
        return FALSE;
      self->remaining = g_ascii_strtoull (line, NULL, 16);
      self->part = self->remaining > 0 ? MCP_HTTP_PART_CHUNK : MCP_HTTP_PART_TRAILER;
      return TRUE;

    case MCP_HTTP_PART_CHUNK_END:
      self->part = MCP_HTTP_PART_CHUNK_SIZE;
      return length == 0;

    default:
      return length == 0 || (is_field (line) && ++self->n_lines <= MAX_LINES);
    }
}

static McpHttpRead
read_chunks (McpHttpReader *self, McpBuffer *input, gsize max_body)
{
  for (;;)
    {
      gboolean in_trailer = self->part == MCP_HTTP_PART_TRAILER;
      gsize length = 0;
      Line line;

      if (self->part == MCP_HTTP_PART_CHUNK)
        {
          if (self->body.length + self->remaining > max_body)
            return fail_too_large (self, max_body);
          if (!move_to_body (self, input))
            return MCP_HTTP_READ_MORE;
          self->part = MCP_HTTP_PART_CHUNK_END;
        }

      line = find_line (input, 0, &length);
      if (line == LINE_PARTIAL && input->length <= MAX_CHUNK_LINE + 1)
        return MCP_HTTP_READ_MORE;
      if (line != LINE_WHOLE || length > MAX_CHUNK_LINE ||
          !take_chunk_line (self, mcp_buffer_peek (input), length))
        return fail (self, SOUP_STATUS_BAD_REQUEST, "The chunked body is malformed");

      mcp_buffer_consume (input, length + 2);
      if (in_trailer && length == 0)
        return MCP_HTTP_READ_DONE;
    }
}

McpHttpRead
mcp_http_reader_read (McpHttpReader *self, McpBuffer *input, gsize max_body)
{
  if (self->part == MCP_HTTP_PART_HEAD)
    return read_head (self, input);
  if (self->part != MCP_HTTP_PART_BODY)
    return read_chunks (self, input, max_body);

  if (self->body.length + self->remaining > max_body)
    return fail_too_large (self, max_body);
  return move_to_body (self, input) ? MCP_HTTP_READ_DONE : MCP_HTTP_READ_MORE;
}

gboolean
mcp_http_reader_expects_body (McpHttpReader *self)
{
  return self->part != MCP_HTTP_PART_BODY || self->remaining > 0;
}

const char *
mcp_http_reader_get_header (McpHttpReader *self, const char *name)
{
  return soup_message_headers_get_list (self->headers, name);
}

void
mcp_http_reader_clear (McpHttpReader *self)
{
  g_free (self->method);
  g_free (self->path);
  g_free (self->problem);
  g_clear_pointer (&self->headers, soup_message_headers_unref);
  mcp_buffer_clear (&self->body);
  *self = (McpHttpReader){ NULL };
}
