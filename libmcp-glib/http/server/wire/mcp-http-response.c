/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-http-connection-private.h"
#include "protocol/mcp-message-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json-private.h"

static void
append (McpHttpConnection *connection, const char *text)
{
  mcp_buffer_append (&connection->output, text, strlen (text));
}

static const char *
get_date (McpHttpConnectionSet *set)
{
  gint64 second = g_get_real_time () / G_USEC_PER_SEC;

  if (second != set->date_second)
    {
      g_autoptr (GDateTime) now = g_date_time_new_from_unix_utc (second);
      g_autofree char *text = soup_date_time_to_string (now, SOUP_DATE_HTTP);

      g_strlcpy (set->date, text, sizeof set->date);
      set->date_second = second;
    }

  return set->date;
}

void
mcp_http_response_add_header (McpHttpConnection *connection, const char *name, const char *value)
{
  mcp_json_append (connection->headers, name, strlen (name));
  MCP_JSON_APPEND (connection->headers, ": ");
  mcp_json_append (connection->headers, value, strlen (value));
  MCP_JSON_APPEND (connection->headers, "\r\n");
}

static void
write_head (McpHttpConnection *connection, SoupStatus status)
{
  const char *phrase = status == 431 ? "Headers Too Large" : soup_status_get_phrase (status);
  char line[80];

  /* After a refusal, a body that was not read would be taken for the next request. */
  if (connection->set->draining || (connection->phase != MCP_HTTP_PHASE_SERVING &&
                                    mcp_http_reader_expects_body (&connection->request)))
    connection->keep_alive = FALSE;
  if (!connection->keep_alive)
    mcp_http_response_add_header (connection, "Connection", "close");
  if (status == SOUP_STATUS_SERVICE_UNAVAILABLE)
    mcp_http_response_add_header (connection, "Retry-After", "1");
  mcp_http_response_add_header (connection, "Date", get_date (connection->set));

  g_snprintf (line, sizeof line, "HTTP/1.1 %u %s\r\n", status, phrase);
  append (connection, line);
  append (connection, connection->headers->str);
  append (connection, "\r\n");
  g_string_truncate (connection->headers, 0);
}

static void
complete (McpHttpConnection *connection)
{
  mcp_http_connection_enter_phase (connection, MCP_HTTP_PHASE_FLUSHING);
  mcp_http_connection_flush (connection);
}

void
mcp_http_respond_text (McpHttpConnection *connection,
                       SoupStatus status,
                       const char *content_type,
                       const char *text,
                       gsize length)
{
  char digits[24];

  g_snprintf (digits, sizeof digits, "%" G_GSIZE_FORMAT, length);
  if (text != NULL)
    mcp_http_response_add_header (connection, "Content-Type", content_type);
  if (status != SOUP_STATUS_NO_CONTENT)
    mcp_http_response_add_header (connection, "Content-Length", digits);

  write_head (connection, status);
  if (g_strcmp0 (connection->request.method, "HEAD") != 0)
    mcp_buffer_append (&connection->output, text, length);
  complete (connection);
}

void
mcp_http_respond (McpHttpConnection *connection, SoupStatus status, const char *json, gsize length)
{
  mcp_http_respond_text (connection, status, "application/json", json, length);
}

static GString *
format_refusal (SoupStatus status, const char *message)
{
  GString *json = g_string_new (NULL);

  mcp_message_write_error (json, MCP_REVISION_LATEST, NULL,
                           status == SOUP_STATUS_SERVICE_UNAVAILABLE
                               ? MCP_PROTOCOL_ERROR_INTERNAL
                               : MCP_PROTOCOL_ERROR_INVALID_REQUEST,
                           message, NULL);
  return json;
}

void
mcp_http_refuse (McpHttpConnection *connection, SoupStatus status, const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autoptr (GString) json = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  g_debug ("Refused a request with %u: %s", status, message);
  json = format_refusal (status, message);
  mcp_http_respond (connection, status, json->str, json->len);
}

char *
mcp_http_format_unavailable (const char *reason)
{
  g_autoptr (GString) json = format_refusal (SOUP_STATUS_SERVICE_UNAVAILABLE, reason);

  return g_strdup_printf ("HTTP/1.1 503 Service Unavailable\r\n"
                          "Content-Type: application/json\r\n"
                          "Content-Length: %" G_GSIZE_FORMAT "\r\n"
                          "Connection: close\r\n"
                          "Retry-After: 1\r\n"
                          "\r\n%s",
                          json->len, json->str);
}

/* For HTTP/1.0, which nginx speaks unless told otherwise, the connection's end ends the body. */
static gboolean
is_chunked (McpHttpConnection *connection)
{
  return connection->request.version != SOUP_HTTP_1_0;
}

void
mcp_http_response_begin_events (McpHttpConnection *connection)
{
  /* A client that closes once it has begun to get events is gone. */
  connection->outlives_input &= connection->input_ended;

  mcp_http_response_add_header (connection, "Content-Type", "text/event-stream");
  mcp_http_response_add_header (connection, "Cache-Control", "no-cache, no-transform");
  mcp_http_response_add_header (connection, "X-Accel-Buffering", "no");
  if (is_chunked (connection))
    mcp_http_response_add_header (connection, "Transfer-Encoding", "chunked");

  write_head (connection, SOUP_STATUS_OK);
  mcp_http_connection_flush (connection);
}

void
mcp_http_response_write (McpHttpConnection *connection, const char *data, gsize length)
{
  char size[24];

  g_snprintf (size, sizeof size, "%" G_GSIZE_MODIFIER "x\r\n", length);
  if (is_chunked (connection))
    append (connection, size);
  mcp_buffer_append (&connection->output, data, length);
  if (is_chunked (connection))
    append (connection, "\r\n");

  mcp_http_connection_flush (connection);
}

void
mcp_http_response_end (McpHttpConnection *connection)
{
  mcp_http_response_write (connection, NULL, 0);
  complete (connection);
}
