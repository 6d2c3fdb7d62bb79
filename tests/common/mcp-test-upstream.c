/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "mcp-test-upstream.h"
#include "mcp-test-wait.h"

#define DRIP_MICROSECONDS 20000

typedef struct
{
  GString *bytes;
  McpTestThen then;
} Reply;

struct _McpTestUpstream
{
  GSocketService *service;
  GCancellable *stopping;
  guint16 port;
  gboolean deaf;
  GPtrArray *connections; /* Connection */
  int n_open;             /* atomic */

  GMutex lock;
  GPtrArray *replies;
  GPtrArray *requests;
};

typedef struct
{
  McpTestUpstream *server;
  GIOStream *stream;
  GThread *thread; /* NULL if it is never read */
} Connection;

static void
reply_free (gpointer data)
{
  g_string_free (((Reply *) data)->bytes, TRUE);
  g_free (data);
}

static void
connection_free (gpointer data)
{
  Connection *connection = data;

  g_clear_pointer (&connection->thread, g_thread_join);
  g_object_unref (connection->stream);
  g_free (connection);
}

static gboolean
receive (Connection *connection, GString *into)
{
  char block[4096];
  gssize size = g_input_stream_read (g_io_stream_get_input_stream (connection->stream), block,
                                     sizeof block, connection->server->stopping, NULL);

  g_string_append_len (into, block, MAX (size, 0));
  return size > 0;
}

static gboolean
transmit (Connection *connection, const char *data, gsize size)
{
  return g_output_stream_write_all (g_io_stream_get_output_stream (connection->stream), data, size,
                                    NULL, connection->server->stopping, NULL);
}

static gboolean
is_whole_request (const GString *text)
{
  const char *end = strstr (text->str, "\r\n\r\n");
  const char *length = strstr (text->str, "\r\nContent-Length:");
  gsize size = 0;

  if (end == NULL)
    return FALSE;
  if (length != NULL && length < end)
    size = g_ascii_strtoull (strchr (length, ':') + 1, NULL, 10);

  return text->len >= (end + 4 - text->str) + size;
}

static gboolean
serve_request (Connection *connection)
{
  McpTestUpstream *self = connection->server;
  g_autoptr (GString) input = g_string_new (NULL);
  const Reply *reply;

  while (!is_whole_request (input))
    if (!receive (connection, input))
      return FALSE;

  g_mutex_lock (&self->lock);
  g_assert_cmpuint (self->replies->len, >, 0);
  reply = g_ptr_array_index (self->replies, MIN (self->requests->len, self->replies->len - 1));
  g_ptr_array_add (self->requests, g_strdup (input->str));
  g_mutex_unlock (&self->lock);

  do
    if (!transmit (connection, reply->bytes->str, reply->bytes->len))
      return FALSE;
  while (reply->then == MCP_TEST_THEN_FLOOD);

  while (reply->then == MCP_TEST_THEN_DRIP && transmit (connection, "x", 1))
    g_usleep (DRIP_MICROSECONDS);
  while (reply->then == MCP_TEST_THEN_STALL && receive (connection, input))
    continue;

  return reply->then == MCP_TEST_THEN_KEEP_ALIVE;
}

static gpointer
serve (gpointer data)
{
  Connection *connection = data;

  while (serve_request (connection))
    continue;

  g_io_stream_close (connection->stream, NULL, NULL);
  g_atomic_int_add (&connection->server->n_open, -1);
  return NULL;
}

static gboolean
on_incoming (McpTestUpstream *self, GIOStream *stream)
{
  Connection *connection = g_new0 (Connection, 1);

  connection->server = self;
  connection->stream = g_object_ref (stream);
  g_ptr_array_add (self->connections, connection);
  g_atomic_int_inc (&self->n_open);
  if (!self->deaf)
    connection->thread = g_thread_new ("upstream", serve, connection);

  return TRUE;
}

McpTestUpstream *
mcp_test_upstream_new (void)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) error = NULL;
  McpTestUpstream *self = g_new0 (McpTestUpstream, 1);

  g_mutex_init (&self->lock);
  self->stopping = g_cancellable_new ();
  self->connections = g_ptr_array_new_with_free_func (connection_free);
  self->replies = g_ptr_array_new_with_free_func (reply_free);
  self->requests = g_ptr_array_new_with_free_func (g_free);

  self->service = g_object_new (G_TYPE_SOCKET_SERVICE, "listen-backlog", 512, NULL);
  g_signal_connect_swapped (self->service, "incoming", G_CALLBACK (on_incoming), self);
  g_socket_listener_add_address (G_SOCKET_LISTENER (self->service), address, G_SOCKET_TYPE_STREAM,
                                 G_SOCKET_PROTOCOL_TCP, NULL, &bound, &error);
  g_assert_no_error (error);
  self->port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));

  return self;
}

void
mcp_test_upstream_free (McpTestUpstream *self)
{
  g_signal_handlers_disconnect_by_data (self->service, self);
  g_socket_service_stop (self->service);
  g_object_add_weak_pointer (G_OBJECT (self->service), (gpointer *) &self->service);
  g_object_unref (self->service);
  MCP_TEST_WAIT_UNTIL (self->service == NULL);

  g_cancellable_cancel (self->stopping);
  g_ptr_array_unref (self->connections);
  g_ptr_array_unref (self->replies);
  g_ptr_array_unref (self->requests);
  g_object_unref (self->stopping);
  g_mutex_clear (&self->lock);
  g_free (self);
}

guint16
mcp_test_upstream_get_port (McpTestUpstream *self)
{
  return self->port;
}

const char *
mcp_test_upstream_get_url (McpTestUpstream *self, const char *path)
{
  g_autofree char *url = g_strdup_printf ("http://127.0.0.1:%u%s", self->port, path);

  return g_intern_string (url);
}

static void
add (McpTestUpstream *self, GString *bytes, McpTestThen then)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Reply reply = { bytes, then };

  g_ptr_array_add (self->replies, g_memdup2 (&reply, sizeof reply));
}

void
mcp_test_upstream_add_reply (McpTestUpstream *self,
                             guint status,
                             const char *headers,
                             const char *body,
                             gssize size)
{
  GString *bytes = g_string_new (NULL);
  gsize length = size < 0 ? strlen (body) : (gsize) size;

  g_string_printf (bytes, "HTTP/1.1 %u Test\r\n%sContent-Length: %" G_GSIZE_FORMAT "\r\n\r\n",
                   status, headers, length);
  add (self, g_string_append_len (bytes, body, length), MCP_TEST_THEN_KEEP_ALIVE);
}

void
mcp_test_upstream_add_redirect (McpTestUpstream *self, guint status, const char *location)
{
  g_autofree char *header = g_strdup_printf ("Location: %s\r\n", location);

  mcp_test_upstream_add_reply (self, status, header, "Moved", -1);
}

void
mcp_test_upstream_add_raw (McpTestUpstream *self, const char *text, McpTestThen then)
{
  add (self, g_string_new (text), then);
}

void
mcp_test_upstream_stop_reading (McpTestUpstream *self)
{
  self->deaf = TRUE;
}

guint
mcp_test_upstream_count_requests (McpTestUpstream *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->requests->len;
}

const char *
mcp_test_upstream_get_request (McpTestUpstream *self, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_assert_cmpuint (index, <, self->requests->len);
  return g_ptr_array_index (self->requests, index);
}

guint
mcp_test_upstream_count_connections (McpTestUpstream *self)
{
  return self->connections->len;
}

guint
mcp_test_upstream_count_open (McpTestUpstream *self)
{
  return g_atomic_int_get (&self->n_open);
}
