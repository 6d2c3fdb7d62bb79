/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-endpoint-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json-writer-private.h"

typedef struct
{
  McpHttpEndpoint *endpoint;
  McpHttpConnection *connection;
  McpJsonDocument *document;
  McpMessage message; /* MCP_MESSAGE_INVALID for a batch */
} Post;

/* @id and @data are JSON text, or NULL. */
static void
respond_error (McpHttpConnection *connection,
               const char *id,
               int code,
               const char *message,
               const char *data)
{
  g_autoptr (GString) json = g_string_new (NULL);

  mcp_message_write_error (json, MCP_REVISION_LATEST, id, code, message, data);
  mcp_http_respond (connection, SOUP_STATUS_BAD_REQUEST, json->str, json->len);
}

static void
reject (Post *post, int code, const char *message, const char *data)
{
  g_autoptr (GString) id = g_string_new (NULL);

  if (post->message.id != NULL)
    mcp_json_document_write_source (post->document, post->message.id, id);
  respond_error (post->connection, id->len > 0 ? id->str : NULL, code, message, data);
}

static void
reject_version (Post *post, const char *version)
{
  g_autoptr (GString) data = g_string_new (NULL);

  mcp_json_begin_object (data, NULL);
  mcp_json_add_key (data, "supported");
  mcp_revision_write_all (MCP_HAS_STATELESS | MCP_HAS_HANDSHAKE, data);
  mcp_json_add_string (data, "requested", version);
  mcp_json_end_object (data);
  reject (post, MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION, "Unsupported protocol version", data->str);
}

static gboolean
is_handshake_version (const char *version)
{
  return mcp_revision_has (mcp_revision_from_string (version), MCP_HAS_HANDSHAKE);
}

static McpHttpSession *
require_session (McpHttpEndpoint *endpoint, McpHttpConnection *connection)
{
  const char *version = mcp_http_get_header (connection, MCP_HTTP_VERSION_HEADER);
  const char *id = mcp_http_get_header (connection, MCP_HTTP_SESSION_HEADER);
  McpHttpSession *session = NULL;

  if (version != NULL && !is_handshake_version (version))
    mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                     MCP_HTTP_VERSION_HEADER " is not a revision that has sessions");
  else if (id == NULL)
    mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                     "Send " MCP_HTTP_SESSION_HEADER " from the answer to initialize, or "
                     "the protocol version in _meta");
  else if ((session = mcp_http_session_find (
                endpoint, id, mcp_http_grant_get_caller (connection->grant))) == NULL)
    mcp_http_refuse (connection, SOUP_STATUS_NOT_FOUND,
                     "The session is unknown or has ended; send initialize again");
  else
    mcp_http_session_touch (session);

  return session;
}

static void
open_session (Post *post)
{
  McpHttpEndpoint *endpoint = post->endpoint;
  g_autoptr (McpSession) session = NULL;
  McpHttpSession *owner;

  if (endpoint->state != MCP_HTTP_ENDPOINT_OPEN)
    {
      mcp_http_refuse (post->connection, SOUP_STATUS_SERVICE_UNAVAILABLE, "The server is stopping");
      return;
    }

  owner = mcp_http_session_new (endpoint, mcp_http_grant_get_caller (post->connection->grant));
  if (owner == NULL)
    {
      mcp_http_refuse (post->connection, SOUP_STATUS_SERVICE_UNAVAILABLE,
                       "The server is at its limit of %u sessions", endpoint->max_sessions);
      return;
    }

  session = g_object_ref (owner->session);
  mcp_http_stream_serve (endpoint, owner, post->connection, post->document,
                         MCP_HTTP_STREAM_EXPECTS_ANSWER | MCP_HTTP_STREAM_OPENS_SESSION);
  if (mcp_session_get_revision (session) == MCP_REVISION_NONE)
    mcp_session_abort (session);
}

static void
post_in_session (Post *post)
{
  McpHttpSession *owner = require_session (post->endpoint, post->connection);

  if (owner != NULL)
    mcp_http_stream_serve (post->endpoint, owner, post->connection, post->document,
                           post->message.kind == MCP_MESSAGE_REQUEST
                               ? MCP_HTTP_STREAM_EXPECTS_ANSWER
                               : MCP_HTTP_STREAM_NONE);
}

static void
post_stateless (Post *post)
{
  const McpMessage *message = &post->message;
  const McpJson *meta = mcp_json_get (message->params, "_meta");
  const char *version = mcp_json_get_string (meta, MCP_META_PROTOCOL_VERSION);
  const char *header = mcp_http_get_header (post->connection, MCP_HTTP_VERSION_HEADER);
  g_autoptr (GError) error = NULL;

  if (version == NULL && mcp_revision_from_string (header) == MCP_REVISION_NONE)
    reject_version (post, header);
  else if (message->kind == MCP_MESSAGE_NOTIFICATION)
    mcp_http_respond (post->connection, SOUP_STATUS_ACCEPTED, NULL, 0);
  else if (message->kind != MCP_MESSAGE_REQUEST)
    reject (post, MCP_PROTOCOL_ERROR_INVALID_REQUEST,
            message->problem != NULL ? message->problem : "Send one request or notification", NULL);
  else if (version == NULL ||
           !mcp_json_is (mcp_json_get (meta, MCP_META_CLIENT_CAPABILITIES), MCP_JSON_OBJECT))
    reject (post, MCP_PROTOCOL_ERROR_INVALID_PARAMS,
            "_meta must have " MCP_META_PROTOCOL_VERSION " and " MCP_META_CLIENT_CAPABILITIES,
            NULL);
  else if (!mcp_http_check_mcp_headers (post->connection, message, &error))
    reject (post, error->code, error->message, NULL);
  else if (!g_str_equal (message->method, "subscriptions/listen"))
    mcp_http_stream_serve (post->endpoint, NULL, post->connection, post->document,
                           MCP_HTTP_STREAM_EXPECTS_ANSWER);
  else if (!mcp_http_accepts (post->connection, "text/event-stream"))
    mcp_http_refuse (post->connection, SOUP_STATUS_NOT_ACCEPTABLE,
                     "Accept must list text/event-stream");
  else
    mcp_http_stream_serve (post->endpoint, NULL, post->connection, post->document,
                           MCP_HTTP_STREAM_EXPECTS_ANSWER | MCP_HTTP_STREAM_ENDLESS);
}

static void
route_message (Post *post)
{
  const McpMessage *message = &post->message;
  const char *version =
      mcp_json_get_string (mcp_json_get (message->params, "_meta"), MCP_META_PROTOCOL_VERSION);
  const char *header = mcp_http_get_header (post->connection, MCP_HTTP_VERSION_HEADER);

  if (version != NULL && !is_handshake_version (version))
    post_stateless (post);
  else if (message->kind == MCP_MESSAGE_REQUEST && g_str_equal (message->method, "initialize"))
    open_session (post);
  else if (header != NULL && !is_handshake_version (header))
    post_stateless (post);
  else
    post_in_session (post);
}

static void
route_post (McpHttpEndpoint *endpoint, McpHttpConnection *connection)
{
  McpBuffer *body = &connection->request.body;
  const char *text = body->length > 0 ? mcp_buffer_peek (body) : "";
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document =
      mcp_server_parse (endpoint->server, text, body->length, &error);
  Post post = { endpoint, connection, document };

  if (document == NULL)
    {
      g_autoptr (GString) id = g_string_new (NULL);

      respond_error (connection, mcp_json_salvage_id (text, body->length, id) ? id->str : NULL,
                     MCP_PROTOCOL_ERROR_PARSE, error->message, NULL);
      return;
    }

  mcp_buffer_clear (body);
  mcp_message_read (&post.message, mcp_json_document_get_root (document));
  route_message (&post);
}

void
mcp_http_endpoint_serve (McpHttpEndpoint *self, McpHttpConnection *connection)
{
  const char *method = connection->request.method;
  McpHttpSession *owner;

  if (self->state == MCP_HTTP_ENDPOINT_CLOSED)
    mcp_http_refuse (connection, SOUP_STATUS_SERVICE_UNAVAILABLE, "The server is stopping");
  else if (g_str_equal (method, "POST"))
    route_post (self, connection);
  else if ((owner = require_session (self, connection)) == NULL)
    return;
  else if (g_str_equal (method, "GET"))
    mcp_http_stream_resume (owner, connection, mcp_http_get_header (connection, "Last-Event-ID"));
  else
    {
      mcp_http_respond (connection, SOUP_STATUS_NO_CONTENT, NULL, 0);
      mcp_session_close (owner->session);
    }
}

/* Only the stateless era takes the end of a client's input for a cancellation. */
void
mcp_http_endpoint_expect (McpHttpConnection *connection)
{
  const char *version = mcp_http_get_header (connection, MCP_HTTP_VERSION_HEADER);

  connection->outlives_input = g_str_equal (connection->request.method, "POST") &&
                               (version == NULL || is_handshake_version (version));
}

/* Each call can end any session, so they are collected first. */
static void
for_each_session (McpHttpEndpoint *self, void (*func) (McpSession *session))
{
  g_autoptr (GPtrArray) sessions = g_ptr_array_new_with_free_func (g_object_unref);
  GHashTableIter iter;
  gpointer session;

  for (GList *link = self->session_order.head; link != NULL; link = link->next)
    g_ptr_array_add (sessions, g_object_ref (((McpHttpSession *) link->data)->session));
  g_hash_table_iter_init (&iter, self->exchanges);
  while (g_hash_table_iter_next (&iter, &session, NULL))
    g_ptr_array_add (sessions, g_object_ref (session));

  for (guint i = 0; i < sessions->len; i++)
    func (sessions->pdata[i]);
}

void
mcp_http_endpoint_drain (McpHttpEndpoint *self)
{
  GHashTableIter iter;
  gpointer session;

  self->state = MCP_HTTP_ENDPOINT_DRAINING;
  for_each_session (self, mcp_session_drain);

  /* Disconnecting reorders the queue, but leaves the table alone. */
  g_hash_table_iter_init (&iter, self->sessions);
  while (g_hash_table_iter_next (&iter, NULL, &session))
    mcp_http_stream_disconnect (((McpHttpSession *) session)->standalone);
}

void
mcp_http_endpoint_close (McpHttpEndpoint *self)
{
  self->state = MCP_HTTP_ENDPOINT_CLOSED;
  for_each_session (self, mcp_session_close);
}

void
mcp_http_endpoint_abort (McpHttpEndpoint *self)
{
  self->state = MCP_HTTP_ENDPOINT_CLOSED;
  for_each_session (self, mcp_session_abort);
}

void
mcp_http_endpoint_init (McpHttpEndpoint *self, void (*session_ended) (gpointer), gpointer user_data)
{
  self->session_ended = session_ended;
  self->user_data = user_data;
  self->exchanges = g_hash_table_new (NULL, NULL);
  self->sessions = g_hash_table_new (g_str_hash, g_str_equal);
}

void
mcp_http_endpoint_clear (McpHttpEndpoint *self)
{
  g_hash_table_unref (self->exchanges);
  g_hash_table_unref (self->sessions);
}
