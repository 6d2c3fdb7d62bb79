/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "raw-client.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glib-unix.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

struct _RawClient
{
  int fd;
  guint watch;
  gboolean closed;
  GString *input;

  char *head;
  GString *body;
  gsize body_seen;
  gboolean ended;
  GPtrArray *messages;
};

guint16
raw_port_of (const char *url)
{
  return g_ascii_strtoull (strrchr (url, ':') + 1, NULL, 10);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  RawClient *self = user_data;
  char buffer[65536];
  gssize count = recv (fd, buffer, sizeof buffer, MSG_DONTWAIT);

  if (count > 0)
    g_string_append_len (self->input, buffer, count);
  else if (count == 0 || errno != EAGAIN)
    {
      self->closed = TRUE;
      self->watch = 0;
    }
  return !self->closed;
}

void
raw_set_reading (RawClient *self, gboolean reading)
{
  g_clear_handle_id (&self->watch, g_source_remove);
  if (reading)
    self->watch = g_unix_fd_add (self->fd, G_IO_IN, on_readable, self);
}

RawClient *
raw_connect (guint16 port)
{
  struct sockaddr_in address = { AF_INET, htons (port), { htonl (INADDR_LOOPBACK) } };
  RawClient *self = g_new0 (RawClient, 1);

  g_assert_no_errno (self->fd = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  g_assert_no_errno (connect (self->fd, (struct sockaddr *) &address, sizeof address));
  setsockopt (self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){ TRUE }, sizeof (int));
  self->input = g_string_new (NULL);
  self->body = g_string_new (NULL);
  self->messages = g_ptr_array_new_with_free_func ((GDestroyNotify) json_node_unref);
  raw_set_reading (self, TRUE);
  return self;
}

void
raw_free (RawClient *self)
{
  raw_set_reading (self, FALSE);
  close (self->fd);
  g_string_free (self->input, TRUE);
  g_string_free (self->body, TRUE);
  g_ptr_array_unref (self->messages);
  g_free (self->head);
  g_free (self);
}

void
raw_abort (RawClient *self)
{
  setsockopt (self->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ TRUE, 0 }, sizeof (struct linger));
  raw_free (self);
}

void
raw_end_input (RawClient *self)
{
  g_assert_no_errno (shutdown (self->fd, SHUT_WR));
}

gboolean
raw_send (RawClient *self, const char *text)
{
  gint64 deadline = mcp_test_get_deadline ();

  for (gsize left = strlen (text); left > 0;)
    {
      gssize count = send (self->fd, text, left, MSG_DONTWAIT | MSG_NOSIGNAL);

      if (count < 0 && errno != EAGAIN)
        return FALSE;
      if (count < 0)
        g_assert_true (mcp_test_iterate (deadline));
      text += MAX (count, 0);
      left -= MAX (count, 0);
    }

  return TRUE;
}

void
raw_request (RawClient *self, const char *method, const char *headers, const char *json)
{
  g_autofree char *body = mcp_test_json_requote (json != NULL ? json : "");
  g_autofree char *text = g_strdup_printf (
      "%s /mcp HTTP/1.1\r\n%s%s%sContent-Length: %zu\r\n\r\n%s", method,
      strstr (headers, "Host:") ? "" : "Host: localhost\r\n",
      strstr (headers, "Content-Type:") ? "" : "Content-Type: application/json\r\n", headers,
      strlen (body), body);

  raw_send (self, text);
}

void
raw_call (RawClient *self, const char *headers, int id, const char *tool, const char *arguments)
{
  gboolean stateless = strstr (headers, "Mcp-Session-Id") == NULL;
  g_autofree char *all_headers = g_strdup_printf ("%s%sMcp-Method: tools/call\r\nMcp-Name: %s\r\n",
                                                  headers, stateless ? RAW_VERSION : "", tool);
  g_autofree char *json =
      g_strdup_printf ("{'jsonrpc': '2.0', 'id': %d, 'method': 'tools/call', "
                       "'params': {'name': '%s', 'arguments': %s, %s}}",
                       id, tool, arguments, stateless ? RAW_META : "'_meta': {'progressToken': 1}");

  raw_request (self, "POST", all_headers, json);
}

const char *
raw_initialize (RawClient *self, const char *revision)
{
  g_autofree char *json = g_strdup_printf (
      "{'jsonrpc': '2.0', 'id': 0, 'method': 'initialize', 'params': {'protocolVersion': '%s', "
      "'capabilities': {'roots': {}}, 'clientInfo': {'name': 'raw', 'version': '1'}}}",
      revision);
  g_autofree char *header = NULL;

  raw_request (self, "POST", "", json);
  mcp_assert_json_string (raw_wait_json (self, 200), "result.protocolVersion", revision);
  header = g_strdup_printf ("Mcp-Session-Id: %s\r\n", raw_get_header (self, "Mcp-Session-Id"));

  raw_request (self, "POST", header, "{'jsonrpc': '2.0', 'method': 'notifications/initialized'}");
  g_assert_cmpuint (raw_wait_status (self), ==, 202);
  return g_intern_string (header);
}

static void
take (RawClient *self, gsize start, gsize length, gsize consumed)
{
  g_string_append_len (self->body, self->input->str + start, length);
  g_string_erase (self->input, 0, consumed);
}

static gboolean
take_chunk (RawClient *self)
{
  char *end;
  gsize size = g_ascii_strtoull (self->input->str, &end, 16);
  gsize start = end - self->input->str + 2;

  if (self->input->len < start + size + 2)
    return FALSE;

  g_assert_true (g_str_has_prefix (end, "\r\n") && g_str_has_prefix (end + 2 + size, "\r\n"));
  take (self, start, size, start + size + 2);
  self->ended = size == 0;
  return !self->ended;
}

const char *
raw_get_body (RawClient *self)
{
  const char *length = raw_get_header (self, "Content-Length");
  gsize size = length != NULL ? g_ascii_strtoull (length, NULL, 10) : 0;

  if (self->ended)
    return self->body->str;

  if (raw_get_header (self, "Transfer-Encoding") != NULL)
    {
      while (take_chunk (self))
        ;
    }
  else if (length == NULL && raw_get_header (self, "Content-Type") != NULL)
    {
      take (self, 0, self->input->len, self->input->len);
      self->ended = self->closed;
    }
  else if (self->input->len >= size)
    {
      take (self, 0, size, size);
      self->ended = TRUE;
    }

  return self->body->str;
}

void
raw_wait_end (RawClient *self)
{
  MCP_TEST_WAIT_UNTIL ((raw_get_body (self), self->ended));
}

guint
raw_wait_status (RawClient *self)
{
  const char *end;

  if (self->head != NULL)
    raw_wait_end (self);
  MCP_TEST_WAIT_UNTIL ((end = strstr (self->input->str, "\r\n\r\n")) != NULL || self->closed);
  g_assert_nonnull (end);

  g_free (self->head);
  self->head = g_strndup (self->input->str, end - self->input->str + 2);
  g_string_erase (self->input, 0, strlen (self->head) + 2);
  g_string_truncate (self->body, 0);
  self->body_seen = 0;
  self->ended = FALSE;

  g_assert_true (g_str_has_prefix (self->head, "HTTP/1.1 "));
  return g_ascii_strtoull (self->head + strlen ("HTTP/1.1 "), NULL, 10);
}

const char *
raw_get_header (RawClient *self, const char *name)
{
  g_autofree char *start = g_strconcat ("\r\n", name, ": ", NULL);
  const char *found = strcasestr (self->head, start);
  g_autofree char *value = NULL;

  if (found == NULL)
    return NULL;

  found += strlen (start);
  value = g_strndup (found, strcspn (found, "\r"));
  return g_intern_string (value);
}

static JsonNode *
keep (RawClient *self, const char *text)
{
  JsonNode *message = mcp_test_json_parse (text);

  g_ptr_array_add (self->messages, message);
  return message;
}

JsonNode *
raw_wait_json (RawClient *self, guint status)
{
  guint got = raw_wait_status (self);

  raw_wait_end (self);
  if (got != status)
    g_error ("Expected status %u: %s\n%.500s", status, self->head, self->body->str);
  g_assert_cmpstr (raw_get_header (self, "Content-Type"), ==, "application/json");
  return keep (self, self->body->str);
}

JsonNode *
raw_wait_event (RawClient *self)
{
  const char *start, *end = NULL;
  g_autofree char *text = NULL;

  g_assert_cmpstr (raw_get_header (self, "Content-Type"), ==, "text/event-stream");
  MCP_TEST_WAIT_UNTIL ((start = strstr (raw_get_body (self) + self->body_seen, "data: {")) &&
                       (end = strstr (start, "\n\n")));

  self->body_seen = end - self->body->str;
  text = g_strndup (start, end - start);
  return keep (self, text + strlen ("data: "));
}

const char *
raw_get_last_event (RawClient *self)
{
  g_autofree char *header = NULL;
  const char *id;

  MCP_TEST_WAIT_UNTIL ((id = g_strrstr (raw_get_body (self), "id: ")) != NULL);
  id += strlen ("id: ");
  header = g_strdup_printf ("Last-Event-ID: %.*s\r\n", (int) strcspn (id, "\n"), id);
  return g_intern_string (header);
}

gboolean
raw_is_closed (RawClient *self)
{
  return self->closed;
}
