/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <signal.h>

#include "http/server/mcp-http-server-private.h"

#define DEFAULT_HOST "127.0.0.1"
/* How long the answers that closing gives may take to go out. */
#define CLOSE_SECONDS 2.0

/* Each call can end any session, so they are collected first. */
static void
for_each_session (McpHttpServer *self, void (*func) (McpSession *session))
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
mcp_http_server_tear_down (McpHttpServer *self)
{
  self->state = MCP_HTTP_SERVER_CLOSED;
  mcp_timer_stop (&self->stop_timer);
  g_clear_pointer (&self->acceptor, mcp_acceptor_free);
  g_clear_pointer (&self->pool, mcp_http_pool_free);
  for_each_session (self, mcp_session_abort);
}

static void
on_head (McpHttpConnection *connection, gpointer self)
{
  mcp_http_check_access (self, connection);
}

static void
on_request (McpHttpConnection *connection, gpointer self)
{
  mcp_http_route (self, connection);
}

static void
on_emptied (gpointer user_data)
{
  McpHttpServer *self = user_data;

  /* A call of the handshake era runs on without its connection. */
  if (self->session_order.length > 0)
    return;

  mcp_http_server_tear_down (self);
  g_signal_emit_by_name (self, "closed");
}

static void
on_accepted (GSocketConnection *socket, gpointer user_data)
{
  McpHttpServer *self = user_data;

  mcp_http_connection_open (self->pool, socket, self->certificate);
}

static gboolean
make_room (gpointer user_data)
{
  return mcp_http_pool_evict (MCP_HTTP_SERVER (user_data)->pool);
}

static char *
describe_refusal (const char *reason, gpointer user_data)
{
  return MCP_HTTP_SERVER (user_data)->certificate == NULL ? mcp_http_format_unavailable (reason)
                                                          : NULL;
}

static GSocketAddress *
resolve (const char *address, char **host, GError **error)
{
  const char *colon = strrchr (address, ':');
  g_autoptr (GInetAddress) ip = NULL;
  guint64 port;

  if (colon == NULL)
    *host = g_strdup (DEFAULT_HOST);
  else if (address[0] == '[' && colon[-1] == ']')
    *host = g_strndup (address + 1, colon - address - 2);
  else if (strchr (address, ':') == colon)
    *host = g_strndup (address, colon - address);

  if (*host == NULL || **host == '\0' ||
      !g_ascii_string_to_unsigned (colon ? colon + 1 : address, 10, 0, G_MAXUINT16, &port, NULL))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _ ("“%s” is not PORT, HOST:PORT or [IPV6]:PORT"), address);
      return NULL;
    }

  ip = g_inet_address_new_from_string (g_str_equal (*host, "localhost") ? DEFAULT_HOST : *host);
  if (ip == NULL)
    {
      g_autoptr (GResolver) resolver = g_resolver_get_default ();
      g_autolist (GInetAddress) found = g_resolver_lookup_by_name (resolver, *host, NULL, error);

      if (found == NULL)
        return NULL;
      ip = g_object_ref (found->data);
    }

  return g_inet_socket_address_new (ip, port);
}

static char *
build_url (McpHttpServer *self, GSocket *socket)
{
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (socket, NULL);

  return g_uri_join (G_URI_FLAGS_NONE, self->certificate != NULL ? "https" : "http", NULL,
                     self->host, g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (local)),
                     MCP_HTTP_PATH, NULL, NULL);
}

static gboolean
check_protection (McpHttpServer *self, GSocketAddress *address, const char *host, GError **error)
{
  self->is_loopback = g_inet_address_get_is_loopback (
      g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address)));

  if (self->verifier != NULL)
    return mcp_http_check_secure_url (self->issuer ?: "", error) &&
           ((self->resource == NULL && self->is_loopback) ||
            mcp_http_check_secure_url (self->resource ?: "", error));
  if (self->is_loopback || self->token != NULL || self->allow_anonymous)
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("Other machines can reach %s, so it needs a token"), host);
  return FALSE;
}

static gboolean
start (McpHttpServer *self, GSocket *socket, const char *host, GError **error)
{
  static const McpHttpPoolFuncs pool_funcs = { on_head, on_request, on_emptied };
  static const McpAcceptorCallbacks callbacks = { on_accepted, make_room, describe_refusal };
  GMainContext *context = mcp_server_get_context (self->server);

  self->limits.max_body = &mcp_server_get_policy (self->server)->max_message_size;

  g_main_context_push_thread_default (context);
  self->pool = mcp_http_pool_new (G_OBJECT (self), &pool_funcs, &self->limits,
                                  mcp_server_get_timers (self->server), error);
  if (self->pool != NULL)
    self->acceptor = mcp_acceptor_new (socket, self->max_connections, &callbacks, self);
  g_main_context_pop_thread_default (context);
  if (self->pool == NULL)
    return FALSE;

  self->state = MCP_HTTP_SERVER_LISTENING;
  self->host = g_strdup (host);
  self->url = build_url (self, socket);
  return TRUE;
}

/**
 * mcp_http_server_listen:
 * @self: an HTTP server that has not listened yet
 * @address: `PORT`, `HOST:PORT` or `[IPV6]:PORT`
 * @error: return location for an error
 *
 * Starts to accept connections.
 *
 * The host is 127.0.0.1 unless one is given, and port 0 takes any free port. A host name is looked
 * up before this returns. An address beyond loopback fails with `G_IO_ERROR_PERMISSION_DENIED`
 * unless there is a token or a verifier, or [property@HttpServer:allow-anonymous] is set.
 *
 * Returns: whether the server listens
 */
gboolean
mcp_http_server_listen (McpHttpServer *self, const char *address, GError **error)
{
  g_autoptr (GSocketAddress) resolved = NULL;
  g_autoptr (GSocket) socket = NULL;
  g_autofree char *host = NULL;

  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), FALSE);
  g_return_val_if_fail (self->server != NULL && self->state == MCP_HTTP_SERVER_NEW, FALSE);
  g_return_val_if_fail (address != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  resolved = resolve (address, &host, error);
  if (resolved == NULL || !check_protection (self, resolved, host, error))
    return FALSE;

  socket = mcp_socket_listen (resolved, error);
  self->owns_socket = socket != NULL && start (self, socket, host, error);
  return self->owns_socket;
}

/**
 * mcp_http_server_listen_socket:
 * @self: an HTTP server that has not listened yet
 * @socket: a TCP socket that listens, such as one from a service manager
 * @error: return location for an error
 *
 * As [method@HttpServer.listen], on a socket that may outlive the server. Clients that connect
 * after the server has stopped wait there for its successor.
 *
 * Returns: whether the server listens
 */
gboolean
mcp_http_server_listen_socket (McpHttpServer *self, GSocket *socket, GError **error)
{
  g_autoptr (GSocketAddress) address = NULL;
  g_autofree char *host = NULL;

  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), FALSE);
  g_return_val_if_fail (self->server != NULL && self->state == MCP_HTTP_SERVER_NEW, FALSE);
  g_return_val_if_fail (G_IS_SOCKET (socket), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  address = g_socket_get_local_address (socket, NULL);
  if (!G_IS_INET_SOCKET_ADDRESS (address))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                           _ ("HTTP needs a TCP socket"));
      return FALSE;
    }

  host = g_inet_address_to_string (
      g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address)));
  return check_protection (self, address, host, error) && start (self, socket, host, error);
}

/**
 * mcp_http_server_get_url:
 * @self: an HTTP server
 *
 * Gets the URL of the endpoint, with the port that was really taken.
 *
 * Returns: (transfer none) (nullable): the URL, or %NULL before the server has listened
 */
const char *
mcp_http_server_get_url (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->url;
}

static void
stop (McpHttpServer *self, McpHttpServerState state, double seconds, McpTimerFunc func)
{
  self->state = state;
  mcp_timer_start (&self->stop_timer, mcp_server_get_timers (self->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);

  /* Closing the socket would reset the clients that have connected but were not accepted yet. */
  if (self->acceptor != NULL && self->owns_socket)
    mcp_acceptor_accept_last (self->acceptor);
  g_clear_pointer (&self->acceptor, mcp_acceptor_free);
  mcp_http_pool_drain (self->pool);
}

static void
on_drain_timeout (gpointer self)
{
  mcp_http_server_close (self);
}

/**
 * mcp_http_server_drain:
 * @self: an HTTP server
 *
 * Stops accepting, ends the notification streams, and lets pending requests finish.
 *
 * After [property@McpGLib.Server:drain-timeout] the server is closed. [signal@HttpServer::closed]
 * follows from the main context. Nothing happens unless the server listens.
 */
void
mcp_http_server_drain (McpHttpServer *self)
{
  GHashTableIter iter;
  gpointer session;

  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  if (self->state != MCP_HTTP_SERVER_LISTENING)
    return;

  stop (self, MCP_HTTP_SERVER_DRAINING, mcp_server_get_policy (self->server)->drain_timeout,
        on_drain_timeout);
  for_each_session (self, mcp_session_drain);

  /* Disconnecting reorders the queue, but leaves the table alone. */
  g_hash_table_iter_init (&iter, self->sessions);
  while (g_hash_table_iter_next (&iter, NULL, &session))
    mcp_http_stream_disconnect (((McpHttpSession *) session)->standalone);
}

static void
on_close_timeout (gpointer user_data)
{
  mcp_http_pool_expire (MCP_HTTP_SERVER (user_data)->pool);
}

/**
 * mcp_http_server_close:
 * @self: an HTTP server
 *
 * Stops accepting, cancels the pending requests and answers each with `shutdown`.
 *
 * [signal@HttpServer::closed] follows from the main context once the answers are out, or after two
 * seconds. Nothing happens unless the server listens or drains.
 */
void
mcp_http_server_close (McpHttpServer *self)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  if (self->state != MCP_HTTP_SERVER_LISTENING && self->state != MCP_HTTP_SERVER_DRAINING)
    return;

  stop (self, MCP_HTTP_SERVER_CLOSING, CLOSE_SECONDS, on_close_timeout);
  for_each_session (self, mcp_session_close);
}

static gboolean
on_signal (gpointer user_data)
{
  McpHttpServer *self = user_data;

  if (self->state == MCP_HTTP_SERVER_LISTENING)
    mcp_http_server_drain (self);
  else
    mcp_http_server_close (self);

  return G_SOURCE_CONTINUE;
}

static GSource *
watch_signal (McpHttpServer *self, int number)
{
  GSource *source = g_unix_signal_source_new (number);

  g_source_set_callback (source, on_signal, self, NULL);
  g_source_attach (source, mcp_server_get_context (self->server));
  return source;
}

/**
 * mcp_http_server_run:
 * @self: an HTTP server that has listened
 *
 * Is the main loop of a program that only serves HTTP: iterates the server's main context until
 * [signal@HttpServer::closed].
 *
 * The first SIGTERM or SIGINT drains the server, and a second closes it.
 */
void
mcp_http_server_run (McpHttpServer *self)
{
  g_autoptr (GSource) terminate = NULL;
  g_autoptr (GSource) interrupt = NULL;

  g_return_if_fail (MCP_IS_HTTP_SERVER (self));
  g_return_if_fail (self->state != MCP_HTTP_SERVER_NEW);

  terminate = watch_signal (self, SIGTERM);
  interrupt = watch_signal (self, SIGINT);

  while (self->state != MCP_HTTP_SERVER_CLOSED)
    g_main_context_iteration (mcp_server_get_context (self->server), TRUE);

  g_source_destroy (terminate);
  g_source_destroy (interrupt);
}
