/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The life of a peer, and the checks on what it receives. */

#include "mcp-test-private.h"

#include "json/mcp-json.h"

#include <sys/socket.h>

#define VERSION_PATH "params._meta[io.modelcontextprotocol/protocolVersion]"
#define SHOWN_MESSAGES 8
#define SHOWN_BYTES 600
#define SHOWN_STDERR 8000

typedef struct
{
  JsonNode *node;
  char *source;
  const char *method;
  gboolean has_number;
  gint64 number; /* the id of a response */
} Message;

/* The requests with one id. */
typedef struct
{
  const char *method;
  const char *revision;
  guint count;
} Outstanding;

static void
message_free (gpointer data)
{
  Message *message = data;

  json_node_unref (message->node);
  g_free (message->source);
  g_free (message);
}

static const char *
find_string (JsonNode *root, const char *path, const char *fallback)
{
  JsonNode *node = mcp_test_json_find (root, path);

  if (node == NULL || json_node_get_value_type (node) != G_TYPE_STRING)
    return fallback;

  return json_node_get_string (node);
}

static void
trace (const char *arrow, const char *line, gsize length)
{
  if (g_getenv ("MCP_TEST_TRACE") != NULL)
    g_printerr ("%s %.*s\n", arrow, (int) MIN (length, SHOWN_BYTES), line);
}

void
mcp_test_peer_fail (McpTestPeer *self, const char *format, ...)
{
  g_autoptr (GString) report = g_string_new (NULL);
  guint count = self->messages->len;
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (report, format, args);
  va_end (args);

  for (guint i = count - MIN (count, SHOWN_MESSAGES); i < count; i++)
    g_string_append_printf (report, "\n<- %.*s", SHOWN_BYTES,
                            ((Message *) self->messages->pdata[i])->source);

  if (self->child != NULL)
    {
      GString *errors = self->child->errors->received;

      mcp_test_wire_drain (self->child->errors);
      g_string_append_printf (report, "\nstderr of %s:\n%s", self->child->argv[0],
                              errors->str + errors->len - MIN (errors->len, SHOWN_STDERR));
    }

  mcp_test_fail (self->revision, "%s", report->str);
}

static void
note_request (McpTestPeer *self, JsonNode *message)
{
  JsonNode *id = mcp_test_json_find (message, "id");
  const char *method = find_string (message, "method", NULL);
  g_autofree char *key = NULL;
  Outstanding *outstanding;

  if (method == NULL && mcp_test_json_find (message, "result") == NULL)
    self->sent_garbage = TRUE;
  if (id == NULL || method == NULL)
    return;

  key = mcp_json_to_string (id, FALSE);
  outstanding = g_hash_table_lookup (self->outstanding, key);
  if (outstanding == NULL)
    {
      outstanding = g_new0 (Outstanding, 1);
      outstanding->method = g_intern_string (method);
      outstanding->revision = g_intern_string (find_string (message, VERSION_PATH, self->revision));
      g_hash_table_insert (self->outstanding, g_steal_pointer (&key), outstanding);
    }
  outstanding->count++;
}

static void
note_line (McpTestPeer *self)
{
  g_autoptr (JsonNode) node = NULL;
  const char *line;

  /* The library answers these, though a JsonNode cannot hold them. */
  g_string_replace (self->partial_line, "\\u0000", "\\u0020", 0);

  line = self->partial_line->str;
  if (g_str_has_prefix (line, "\xef\xbb\xbf"))
    line += 3;

  if (line[strspn (line, " \t\r")] != '\0')
    {
      trace ("->", line, strlen (line));
      node = mcp_json_parse (line, -1, NULL);

      if (node == NULL)
        self->sent_garbage = TRUE;
      else if (!JSON_NODE_HOLDS_ARRAY (node))
        note_request (self, node);
      else
        for (guint i = 0; i < mcp_test_json_length (node, ""); i++)
          note_request (self, json_array_get_element (json_node_get_array (node), i));
    }

  g_string_truncate (self->partial_line, 0);
}

void
mcp_test_peer_note_sent (McpTestPeer *self, const char *data, gsize length)
{
  const char *end = data + length;
  const char *newline;

  for (; (newline = memchr (data, '\n', end - data)) != NULL; data = newline + 1)
    {
      g_string_append_len (self->partial_line, data, newline - data);
      note_line (self);
    }
  g_string_append_len (self->partial_line, data, end - data);
}

static void
check_message (McpTestPeer *self, JsonNode *message)
{
  JsonNode *id = mcp_test_json_find (message, "id");
  gboolean is_error = mcp_test_json_find (message, "error") != NULL;
  const char *revision = find_string (message, VERSION_PATH, self->revision);
  const char *method = NULL;

  if (id != NULL && !JSON_NODE_HOLDS_NULL (id) && mcp_test_json_find (message, "method") == NULL)
    {
      g_autofree char *key = mcp_json_to_string (id, FALSE);
      Outstanding *outstanding = g_hash_table_lookup (self->outstanding, key);

      if (outstanding != NULL)
        {
          method = outstanding->method;
          revision = find_string (message, "result.protocolVersion", outstanding->revision);
          if (--outstanding->count == 0)
            g_hash_table_remove (self->outstanding, key);
        }
      else if (!is_error || !self->sent_garbage)
        mcp_test_peer_fail (self, "no request is waiting for an answer with id %s", key);
    }

  mcp_test_assert_message (revision, method, message);
}

static void
receive_line (McpTestPeer *self, const char *line, gsize length)
{
  g_autoptr (GError) error = NULL;
  JsonNode *node = mcp_json_parse (line, (gssize) length, &error);
  Message *message;
  JsonNode *id;

  trace ("<-", line, length);
  if (node == NULL)
    mcp_test_peer_fail (self, "%s: %.*s", error->message, (int) MIN (length, SHOWN_BYTES), line);

  id = mcp_test_json_find (node, "id");
  message = g_new0 (Message, 1);
  message->node = node;
  message->source = g_strndup (line, length);
  message->method = find_string (node, "method", NULL);
  message->has_number =
      message->method == NULL && id != NULL && json_node_get_value_type (id) == G_TYPE_INT64;
  message->number = message->has_number ? json_node_get_int (id) : 0;
  g_ptr_array_add (self->messages, message);
  g_queue_push_tail (&self->inbox, message);

  if (!JSON_NODE_HOLDS_ARRAY (node))
    check_message (self, node);
  else
    for (guint i = 0; i < mcp_test_json_length (node, ""); i++)
      check_message (self, json_array_get_element (json_node_get_array (node), i));
}

static void
on_received (gpointer user_data)
{
  McpTestPeer *self = user_data;
  GString *buffer = self->wire->received;
  const char *end = buffer->str + buffer->len;
  const char *line = buffer->str;
  const char *newline;

  for (const char *from = line + self->n_scanned; (newline = memchr (from, '\n', end - from));
       from = line = newline + 1)
    receive_line (self, line, newline - line);

  g_string_erase (buffer, 0, line - buffer->str);
  self->n_scanned = buffer->len;
}

McpTestPeer *
mcp_test_peer_alloc (const char *revision)
{
  McpTestPeer *self = g_new0 (McpTestPeer, 1);

  self->revision = g_strdup (revision);
  self->capabilities = mcp_test_json_parse ("{}");
  self->wire = mcp_test_wire_new (on_received, self);
  self->messages = g_ptr_array_new_with_free_func (message_free);
  self->partial_line = g_string_new (NULL);
  self->outstanding = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  return self;
}

McpTestPeer *
mcp_test_peer_new (const char *revision, GIOStream *stream)
{
  McpTestPeer *self = mcp_test_peer_alloc (revision);

  self->stream = g_object_ref (stream);
  if (G_IS_SOCKET_CONNECTION (stream))
    self->wire->socket = g_socket_connection_get_socket (G_SOCKET_CONNECTION (stream));
  mcp_test_wire_connect (self->wire, g_io_stream_get_input_stream (stream),
                         g_io_stream_get_output_stream (stream));

  return self;
}

static GIOStream *
wrap_socket (int fd)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, &error);

  g_assert_no_error (error);

  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}

McpTestPeer *
mcp_test_peer_new_pair (const char *revision, GIOStream **other_end)
{
  g_autoptr (GIOStream) stream = NULL;
  int fds[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds));
  stream = wrap_socket (fds[0]);
  *other_end = wrap_socket (fds[1]);

  return mcp_test_peer_new (revision, stream);
}

void
mcp_test_peer_free (McpTestPeer *self)
{
  mcp_test_wire_set_reading (self->wire, FALSE);
  g_clear_pointer (&self->child, mcp_test_child_free);
  mcp_test_wire_free (self->wire);
  g_clear_object (&self->stream);
  g_queue_clear (&self->inbox);
  g_ptr_array_unref (self->messages);
  g_string_free (self->partial_line, TRUE);
  g_hash_table_unref (self->outstanding);
  json_node_unref (self->capabilities);
  g_free (self->revision);
  g_free (self);
}

static JsonNode *
take (McpTestPeer *self, GList *link)
{
  Message *message;

  if (link == NULL)
    return NULL;

  message = link->data;
  g_queue_delete_link (&self->inbox, link);

  return message->node;
}

static int
compare_number (gconstpointer item, gconstpointer id)
{
  const Message *message = item;

  return !message->has_number || message->number != *(const gint64 *) id;
}

static int
compare_method (gconstpointer item, gconstpointer method)
{
  return g_strcmp0 (((const Message *) item)->method, method);
}

JsonNode *
mcp_test_peer_take_response (McpTestPeer *self, gint64 id)
{
  return take (self, g_queue_find_custom (&self->inbox, &id, compare_number));
}

JsonNode *
mcp_test_peer_take_method (McpTestPeer *self, const char *method)
{
  return take (self, g_queue_find_custom (&self->inbox, method, compare_method));
}

static JsonNode *
wait_for (McpTestPeer *self, GCompareFunc compare, gconstpointer data, const char *what)
{
  GList *link = NULL;

  PEER_WAIT_UNTIL (
      self, (link = g_queue_find_custom (&self->inbox, data, compare)) || self->wire->input_ended,
      "%s", what);
  if (link == NULL)
    mcp_test_peer_fail (self, "the output ended before %s", what);

  return take (self, link);
}

JsonNode *
mcp_test_peer_wait_response (McpTestPeer *self, gint64 id)
{
  g_autofree char *what = g_strdup_printf ("the answer to %" G_GINT64_FORMAT, id);

  return wait_for (self, compare_number, &id, what);
}

JsonNode *
mcp_test_peer_wait_method (McpTestPeer *self, const char *method)
{
  return wait_for (self, compare_method, method, method);
}

static int
compare_nothing (gconstpointer item, gconstpointer data)
{
  return 0;
}

JsonNode *
mcp_test_peer_wait_next (McpTestPeer *self)
{
  return wait_for (self, compare_nothing, NULL, "a message");
}

const char *
mcp_test_peer_get_source (McpTestPeer *self, JsonNode *message)
{
  for (guint i = self->messages->len; i > 0; i--)
    {
      Message *candidate = g_ptr_array_index (self->messages, i - 1);

      if (candidate->node == message)
        return candidate->source;
    }

  g_assert_not_reached ();
}

void
mcp_test_peer_assert_quiet (McpTestPeer *self)
{
  Message *message;

  mcp_test_wire_drain (self->wire);
  message = g_queue_peek_head (&self->inbox);
  if (message != NULL)
    mcp_test_peer_fail (self, "unexpected: %.*s", SHOWN_BYTES, message->source);
}

void
mcp_test_peer_set_reading (McpTestPeer *self, gboolean reading)
{
  mcp_test_wire_set_reading (self->wire, reading);
}

void
mcp_test_peer_close_input (McpTestPeer *self)
{
  note_line (self);
  mcp_test_peer_before_end_of_input (self);
  mcp_test_wire_end_sending (self->wire);
}

void
mcp_test_peer_close_output (McpTestPeer *self)
{
  mcp_test_wire_end_reading (self->wire);
}

void
mcp_test_peer_wait_output_end (McpTestPeer *self)
{
  PEER_WAIT_UNTIL (self, self->wire->input_ended, "the end of the output");
}

void
mcp_test_peer_finish (McpTestPeer *self)
{
  mcp_test_peer_close_input (self);

  if (self->child != NULL)
    {
      int status = mcp_test_peer_wait_exit (self);

      if (status != 0)
        mcp_test_peer_fail (self, "the child ended with status %d", status);
      mcp_test_peer_assert_no_process_left (self);
    }

  mcp_test_peer_wait_output_end (self);
  if (self->wire->received->len > 0)
    mcp_test_peer_fail (self, "the last line is cut: %.*s", SHOWN_BYTES, self->wire->received->str);
}
