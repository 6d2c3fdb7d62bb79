/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-router-private.h"

#include "http/server/mcp-http-sessions-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json-writer-private.h"

typedef enum
{
  MCP_HTTP_ROUTER_OPEN,
  MCP_HTTP_ROUTER_DRAINING,
  MCP_HTTP_ROUTER_CLOSED,
} McpHttpRouterState;

struct _McpHttpRouter
{
  const McpHttpSessionOptions *options;
  McpHttpRouterState state;
  McpHttpStreams *streams;
  McpHttpSessions *sessions;
};

typedef struct
{
  McpHttpRouter *router;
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

static McpHttpStreamGroup *
require_session (McpHttpRouter *router, McpHttpConnection *connection)
{
  const char *version = mcp_http_get_header (connection, MCP_HTTP_VERSION_HEADER);
  const char *id = mcp_http_get_header (connection, MCP_HTTP_SESSION_HEADER);
  McpHttpStreamGroup *session = NULL;

  if (version != NULL && !is_handshake_version (version))
    mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                     MCP_HTTP_VERSION_HEADER " is not a revision that has sessions");
  else if (id == NULL)
    mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                     "Send " MCP_HTTP_SESSION_HEADER " from the answer to initialize, or "
                     "the protocol version in _meta");
  else if ((session = mcp_http_sessions_use (
                router->sessions, id,
                mcp_http_grant_get_caller (mcp_http_connection_get_grant (connection)))) == NULL)
    mcp_http_refuse (connection, SOUP_STATUS_NOT_FOUND,
                     "The session is unknown or has ended; send initialize again");

  return session;
}

static void
open_session (Post *post)
{
  McpHttpRouter *router = post->router;
  g_autoptr (McpSession) session = NULL;
  McpHttpStreamGroup *group;

  if (router->state != MCP_HTTP_ROUTER_OPEN)
    {
      mcp_http_refuse (post->connection, SOUP_STATUS_SERVICE_UNAVAILABLE, "The server is stopping");
      return;
    }

  group = mcp_http_sessions_open (
      router->sessions,
      mcp_http_grant_get_caller (mcp_http_connection_get_grant (post->connection)));
  if (group == NULL)
    {
      mcp_http_refuse (post->connection, SOUP_STATUS_SERVICE_UNAVAILABLE,
                       "The server is at its limit of %u sessions", router->options->max_sessions);
      return;
    }

  session = g_object_ref (mcp_http_stream_group_get_session (group));
  mcp_http_streams_serve (router->streams, group, post->connection, post->document,
                          MCP_HTTP_STREAM_EXPECTS_ANSWER | MCP_HTTP_STREAM_OPENS_SESSION);
  if (mcp_session_get_revision (session) == MCP_REVISION_NONE)
    mcp_session_abort (session);
}

static void
post_in_session (Post *post)
{
  McpHttpStreamGroup *group = require_session (post->router, post->connection);

  if (group != NULL)
    mcp_http_streams_serve (post->router->streams, group, post->connection, post->document,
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
    mcp_http_streams_serve (post->router->streams, NULL, post->connection, post->document,
                            MCP_HTTP_STREAM_EXPECTS_ANSWER);
  else if (!mcp_http_accepts (post->connection, "text/event-stream"))
    mcp_http_refuse (post->connection, SOUP_STATUS_NOT_ACCEPTABLE,
                     "Accept must list text/event-stream");
  else
    mcp_http_streams_serve (post->router->streams, NULL, post->connection, post->document,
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
route_post (McpHttpRouter *router, McpHttpConnection *connection)
{
  McpBuffer *body = mcp_http_get_body (connection);
  const char *text = body->length > 0 ? mcp_buffer_peek (body) : "";
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document =
      mcp_server_parse (router->options->server, text, body->length, &error);
  Post post = { router, connection, document };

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
mcp_http_router_serve (McpHttpRouter *self, McpHttpConnection *connection)
{
  const char *method = mcp_http_get_method (connection);
  McpHttpStreamGroup *group;

  if (self->state == MCP_HTTP_ROUTER_CLOSED)
    mcp_http_refuse (connection, SOUP_STATUS_SERVICE_UNAVAILABLE, "The server is stopping");
  else if (g_str_equal (method, "POST"))
    route_post (self, connection);
  else if ((group = require_session (self, connection)) == NULL)
    return;
  else if (g_str_equal (method, "GET"))
    mcp_http_stream_group_resume (group, connection,
                                  mcp_http_get_header (connection, "Last-Event-ID"));
  else
    {
      mcp_http_respond (connection, SOUP_STATUS_NO_CONTENT, NULL, 0);
      mcp_session_close (mcp_http_stream_group_get_session (group));
    }
}

/* Only the stateless era takes the end of a client's input for a cancellation. */
void
mcp_http_router_expect (McpHttpConnection *connection)
{
  const char *version = mcp_http_get_header (connection, MCP_HTTP_VERSION_HEADER);

  mcp_http_connection_set_outlives_input (connection,
                                          g_str_equal (mcp_http_get_method (connection), "POST") &&
                                              (version == NULL || is_handshake_version (version)));
}

/* Each call can end any session, so they are collected first. */
static void
for_each_session (McpHttpRouter *self, void (*func) (McpSession *session))
{
  g_autoptr (GPtrArray) sessions = g_ptr_array_new_with_free_func (g_object_unref);

  mcp_http_sessions_collect (self->sessions, sessions);
  mcp_http_streams_collect_sessions (self->streams, sessions);
  for (guint i = 0; i < sessions->len; i++)
    func (sessions->pdata[i]);
}

void
mcp_http_router_drain (McpHttpRouter *self)
{
  self->state = MCP_HTTP_ROUTER_DRAINING;
  mcp_http_streams_stop (self->streams);
  for_each_session (self, mcp_session_drain);
  mcp_http_sessions_drop_listeners (self->sessions);
}

void
mcp_http_router_close (McpHttpRouter *self)
{
  self->state = MCP_HTTP_ROUTER_CLOSED;
  for_each_session (self, mcp_session_close);
}

void
mcp_http_router_abort (McpHttpRouter *self)
{
  self->state = MCP_HTTP_ROUTER_CLOSED;
  for_each_session (self, mcp_session_abort);
}

gboolean
mcp_http_router_has_sessions (McpHttpRouter *self)
{
  return !mcp_http_sessions_is_empty (self->sessions);
}

McpHttpRouter *
mcp_http_router_new (const McpHttpSessionOptions *options,
                     void (*session_ended) (gpointer user_data),
                     gpointer user_data)
{
  McpHttpRouter *self = g_new0 (McpHttpRouter, 1);

  self->options = options;
  self->streams = mcp_http_streams_new (options);
  self->sessions = mcp_http_sessions_new (options, self->streams, session_ended, user_data);
  return self;
}

void
mcp_http_router_free (McpHttpRouter *self)
{
  mcp_http_sessions_free (self->sessions);
  mcp_http_streams_free (self->streams);
  g_free (self);
}
