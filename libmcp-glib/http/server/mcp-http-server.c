/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <signal.h>

#include "http/server/mcp-http-access-private.h"
#include "http/server/mcp-http-address-private.h"
#include "http/server/mcp-http-router-private.h"
#include "http/server/mcp-http-server.h"
#include "transport/mcp-acceptor-private.h"

/* How long the answers that closing gives may take to go out. */
#define CLOSE_SECONDS 2.0

typedef enum
{
  MCP_HTTP_SERVER_NEW,
  MCP_HTTP_SERVER_LISTENING,
  MCP_HTTP_SERVER_DRAINING,
  MCP_HTTP_SERVER_CLOSING, /* the last answers are going out */
  MCP_HTTP_SERVER_CLOSED,
} McpHttpServerState;

/**
 * McpHttpServer:
 *
 * Serves a [class@McpGLib.Server] over Streamable HTTP, at the path `/mcp`, to clients of every
 * protocol revision at once.
 *
 * ```c
 * g_autoptr (McpHttpServer) http = mcp_http_server_new (server);
 *
 * mcp_http_server_set_token (http, token);
 * if (!mcp_http_server_listen (http, "8080", &error))
 *   return FALSE;
 * ```
 *
 * It runs on the main context of its server. Dropping the last reference cuts all connections;
 * [method@HttpServer.drain] and [method@HttpServer.close] answer what is pending first.
 */
struct _McpHttpServer
{
  GObject parent_instance;

  McpServer *server;
  McpHttpServerState state;
  McpTimer stop_timer;
  GTlsCertificate *certificate;
  McpHttpConnectionOptions wire;
  guint max_connections;
  gboolean owns_socket; /* nobody else will accept on it */

  /* A request passes through these in turn. */
  McpAcceptor *acceptor;
  McpHttpConnectionSet *connections;
  McpHttpAccess access;
  McpHttpSessionOptions options;
  McpHttpRouter *router;
};

typedef enum
{
  PROP_SERVER = 1,
  PROP_TOKEN,
  PROP_ALLOW_ANONYMOUS,
  PROP_ISSUER,
  PROP_RESOURCE,
  PROP_AUDIENCE,
  PROP_SCOPES,
  PROP_SCOPE_CLAIM,
  PROP_ALLOWED_HOSTS,
  PROP_ALLOWED_ORIGINS,
  PROP_TLS_CERTIFICATE,
  PROP_MAX_CONNECTIONS,
  PROP_MAX_SESSIONS,
  PROP_IDLE_TIMEOUT,
  PROP_IO_TIMEOUT,
  PROP_SESSION_TIMEOUT,
  PROP_KEEP_ALIVE_INTERVAL,
} McpHttpServerProperty;

static GParamSpec *properties[PROP_KEEP_ALIVE_INTERVAL + 1];

G_DEFINE_FINAL_TYPE (McpHttpServer, mcp_http_server, G_TYPE_OBJECT)

static void
tear_down (McpHttpServer *self)
{
  self->state = MCP_HTTP_SERVER_CLOSED;
  mcp_timer_stop (&self->stop_timer);
  g_clear_pointer (&self->acceptor, mcp_acceptor_free);
  g_clear_pointer (&self->connections, mcp_http_connection_set_free);
  mcp_http_router_abort (self->router);
}

static void
on_session_ended (gpointer user_data)
{
  McpHttpServer *self = user_data;

  if (self->connections != NULL && self->state != MCP_HTTP_SERVER_LISTENING)
    mcp_http_connection_set_wake (self->connections);
}

static void
mcp_http_server_dispose (GObject *object)
{
  McpHttpServer *self = MCP_HTTP_SERVER (object);

  tear_down (self);
  g_clear_pointer (&self->access.oauth, mcp_http_oauth_free);

  G_OBJECT_CLASS (mcp_http_server_parent_class)->dispose (object);
}

static void
mcp_http_server_finalize (GObject *object)
{
  McpHttpServer *self = MCP_HTTP_SERVER (object);

  g_clear_object (&self->server);
  g_clear_object (&self->certificate);
  mcp_http_access_clear (&self->access);
  mcp_http_router_free (self->router);

  G_OBJECT_CLASS (mcp_http_server_parent_class)->finalize (object);
}

static void
mcp_http_server_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpHttpServer *self = MCP_HTTP_SERVER (object);

  switch ((McpHttpServerProperty) id)
    {
    case PROP_SERVER:
      g_value_set_object (value, self->server);
      break;
    case PROP_ISSUER:
      g_value_set_string (value, self->access.rules.issuer);
      break;
    case PROP_RESOURCE:
      g_value_set_string (value, self->access.rules.resource);
      break;
    case PROP_AUDIENCE:
      g_value_set_string (value, self->access.rules.audience);
      break;
    case PROP_SCOPE_CLAIM:
      g_value_set_string (value, self->access.rules.scope_claim);
      break;
    case PROP_SCOPES:
      g_value_set_string (value, self->access.rules.scopes);
      break;
    case PROP_ALLOW_ANONYMOUS:
      g_value_set_boolean (value, self->access.allow_anonymous);
      break;
    case PROP_ALLOWED_HOSTS:
      g_value_set_boxed (value, self->access.allowed_hosts);
      break;
    case PROP_ALLOWED_ORIGINS:
      g_value_set_boxed (value, self->access.allowed_origins);
      break;
    case PROP_TLS_CERTIFICATE:
      g_value_set_object (value, self->certificate);
      break;
    case PROP_MAX_CONNECTIONS:
      g_value_set_uint (value, self->max_connections);
      break;
    case PROP_MAX_SESSIONS:
      g_value_set_uint (value, self->options.max_sessions);
      break;
    case PROP_IDLE_TIMEOUT:
      g_value_set_double (value, self->wire.idle_timeout);
      break;
    case PROP_IO_TIMEOUT:
      g_value_set_double (value, self->wire.io_timeout);
      break;
    case PROP_SESSION_TIMEOUT:
      g_value_set_double (value, self->options.session_timeout);
      break;
    case PROP_KEEP_ALIVE_INTERVAL:
      g_value_set_double (value, self->options.keep_alive_interval);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_http_server_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpHttpServer *self = MCP_HTTP_SERVER (object);

  switch ((McpHttpServerProperty) id)
    {
    case PROP_SERVER:
      g_set_object (&self->server, g_value_get_object (value));
      break;
    case PROP_TOKEN:
      g_free (self->access.token);
      self->access.token = g_value_dup_string (value);
      break;
    case PROP_ISSUER:
      g_free (self->access.rules.issuer);
      self->access.rules.issuer = g_value_dup_string (value);
      break;
    case PROP_RESOURCE:
      g_free (self->access.rules.resource);
      self->access.rules.resource = g_value_dup_string (value);
      break;
    case PROP_AUDIENCE:
      g_free (self->access.rules.audience);
      self->access.rules.audience = g_value_dup_string (value);
      break;
    case PROP_SCOPE_CLAIM:
      g_free (self->access.rules.scope_claim);
      self->access.rules.scope_claim = g_value_dup_string (value);
      break;
    case PROP_SCOPES:
      g_free (self->access.rules.scopes);
      self->access.rules.scopes = g_value_dup_string (value);
      break;
    case PROP_ALLOW_ANONYMOUS:
      self->access.allow_anonymous = g_value_get_boolean (value);
      break;
    case PROP_ALLOWED_HOSTS:
      g_strfreev (self->access.allowed_hosts);
      self->access.allowed_hosts = g_value_dup_boxed (value);
      break;
    case PROP_ALLOWED_ORIGINS:
      g_strfreev (self->access.allowed_origins);
      self->access.allowed_origins = g_value_dup_boxed (value);
      break;
    case PROP_TLS_CERTIFICATE:
      g_set_object (&self->certificate, g_value_get_object (value));
      break;
    case PROP_MAX_CONNECTIONS:
      self->max_connections = g_value_get_uint (value);
      break;
    case PROP_MAX_SESSIONS:
      self->options.max_sessions = g_value_get_uint (value);
      break;
    case PROP_IDLE_TIMEOUT:
      self->wire.idle_timeout = g_value_get_double (value);
      break;
    case PROP_IO_TIMEOUT:
      self->wire.io_timeout = g_value_get_double (value);
      break;
    case PROP_SESSION_TIMEOUT:
      self->options.session_timeout = g_value_get_double (value);
      break;
    case PROP_KEEP_ALIVE_INTERVAL:
      self->options.keep_alive_interval = g_value_get_double (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_http_server_class_init (McpHttpServerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;

  object_class->dispose = mcp_http_server_dispose;
  object_class->finalize = mcp_http_server_finalize;
  object_class->get_property = mcp_http_server_get_property;
  object_class->set_property = mcp_http_server_set_property;

  /**
   * McpHttpServer:server:
   *
   * The server whose tools, resources and prompts are offered.
   */
  properties[PROP_SERVER] =
      g_param_spec_object ("server", NULL, NULL, MCP_TYPE_SERVER,
                           G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * McpHttpServer:token:
   *
   * The bearer token that every request must carry. Their caller is then `token`.
   */
  properties[PROP_TOKEN] =
      g_param_spec_string ("token", NULL, NULL, NULL, flags & ~G_PARAM_READABLE);

  /**
   * McpHttpServer:allow-anonymous:
   *
   * Whether the server may go without a token beyond loopback.
   */
  properties[PROP_ALLOW_ANONYMOUS] =
      g_param_spec_boolean ("allow-anonymous", NULL, NULL, FALSE, flags);

  /**
   * McpHttpServer:issuer:
   *
   * The URL of the OAuth authorization server. A server with a verifier needs it, and it must not
   * change once the server listens.
   */
  properties[PROP_ISSUER] = g_param_spec_string ("issuer", NULL, NULL, NULL, flags);

  /**
   * McpHttpServer:resource:
   *
   * The URL by which clients know this server, and for which their tokens must have been issued.
   * %NULL stands for [method@HttpServer.get_url].
   */
  properties[PROP_RESOURCE] = g_param_spec_string ("resource", NULL, NULL, NULL, flags);

  /**
   * McpHttpServer:audience:
   *
   * What the `aud` claim of a token must name, for an identity provider that knows this server by
   * an id such as `api://tools`. %NULL stands for [property@HttpServer:resource].
   *
   * Since: 1.2
   */
  properties[PROP_AUDIENCE] = g_param_spec_string ("audience", NULL, NULL, NULL, flags);

  /**
   * McpHttpServer:scope-claim:
   *
   * A claim whose values count as scopes too, such as `groups` or `realm_access.roles`. A value
   * with a space in it does not count.
   *
   * Since: 1.2
   */
  properties[PROP_SCOPE_CLAIM] = g_param_spec_string ("scope-claim", NULL, NULL, NULL, flags);

  /**
   * McpHttpServer:scopes:
   *
   * The OAuth scopes, separated by spaces, that every token must have.
   * [property@McpGLib.Feature:scopes] asks for more.
   */
  properties[PROP_SCOPES] = g_param_spec_string ("scopes", NULL, NULL, NULL, flags);

  /**
   * McpHttpServer:allowed-hosts:
   *
   * The names, without a port, that the `Host` header may have besides `localhost`, an address and
   * the name that the server listens on. If this is %NULL, a server with a token that listens
   * beyond loopback takes any name.
   */
  properties[PROP_ALLOWED_HOSTS] =
      g_param_spec_boxed ("allowed-hosts", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * McpHttpServer:allowed-origins:
   *
   * The web pages that may use the server, such as `https://app.example`. They get CORS headers.
   * Any other `Origin` is refused unless it is on loopback or the server's own.
   */
  properties[PROP_ALLOWED_ORIGINS] =
      g_param_spec_boxed ("allowed-origins", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * McpHttpServer:tls-certificate:
   *
   * The certificate and key for HTTPS. A new one applies to later connections.
   */
  properties[PROP_TLS_CERTIFICATE] =
      g_param_spec_object ("tls-certificate", NULL, NULL, G_TYPE_TLS_CERTIFICATE, flags);

  /**
   * McpHttpServer:max-connections:
   *
   * The most connections at once, read when listening starts. Three quarters of the process's limit
   * on open files applies if that is less. At the limit an idle connection is closed to make room,
   * or else the new one gets status 503.
   */
  properties[PROP_MAX_CONNECTIONS] =
      g_param_spec_uint ("max-connections", NULL, NULL, 1, G_MAXUINT, 4096, flags);

  /**
   * McpHttpServer:max-sessions:
   *
   * The most sessions of the handshake era. At the limit the one that has been idle longest is
   * ended, or else `initialize` gets status 503.
   */
  properties[PROP_MAX_SESSIONS] =
      g_param_spec_uint ("max-sessions", NULL, NULL, 1, G_MAXUINT, 4096, flags);

  /**
   * McpHttpServer:idle-timeout:
   *
   * Seconds after which a connection without a request is closed.
   */
  properties[PROP_IDLE_TIMEOUT] =
      g_param_spec_double ("idle-timeout", NULL, NULL, 0.001, G_MAXDOUBLE, 75, flags);

  /**
   * McpHttpServer:io-timeout:
   *
   * Seconds that a client has to send a request, with one more for each 16 KiB of body, and for
   * which it may leave a response unread.
   */
  properties[PROP_IO_TIMEOUT] =
      g_param_spec_double ("io-timeout", NULL, NULL, 0.001, G_MAXDOUBLE, 30, flags);

  /**
   * McpHttpServer:session-timeout:
   *
   * Seconds after which a session with no request and no open stream is ended.
   */
  properties[PROP_SESSION_TIMEOUT] =
      g_param_spec_double ("session-timeout", NULL, NULL, 0.001, G_MAXDOUBLE, 1800, flags);

  /**
   * McpHttpServer:keep-alive-interval:
   *
   * Seconds between the comments that keep proxies from closing a quiet event stream.
   */
  properties[PROP_KEEP_ALIVE_INTERVAL] =
      g_param_spec_double ("keep-alive-interval", NULL, NULL, 0.001, G_MAXDOUBLE, 3, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpHttpServer::closed:
   *
   * The last connection and session have ended, after [method@HttpServer.drain] or
   * [method@HttpServer.close].
   */
  g_signal_new ("closed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
mcp_http_server_init (McpHttpServer *self)
{
  self->router = mcp_http_router_new (&self->options, on_session_ended, self);
}

/**
 * mcp_http_server_new:
 * @server: the server whose tools, resources and prompts to offer
 *
 * Creates an HTTP server that does not listen yet.
 *
 * Returns: (transfer full): the HTTP server
 */
McpHttpServer *
mcp_http_server_new (McpServer *server)
{
  g_return_val_if_fail (MCP_IS_SERVER (server), NULL);

  return g_object_new (MCP_TYPE_HTTP_SERVER, "server", server, NULL);
}

/**
 * mcp_http_server_set_verifier:
 * @self: an HTTP server that has not listened yet
 * @verifier: (scope notified) (closure user_data) (destroy destroy): verifies access tokens
 * @user_data: data for @verifier
 * @destroy: (nullable): frees @user_data
 *
 * Makes the server an OAuth protected resource, in place of [property@HttpServer:token].
 *
 * It then publishes its metadata, and every request needs a token from
 * [property@HttpServer:issuer]. A token that was found good is not verified again for 30 seconds.
 */
void
mcp_http_server_set_verifier (McpHttpServer *self,
                              McpTokenVerifier verifier,
                              gpointer user_data,
                              GDestroyNotify destroy)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));
  g_return_if_fail (self->state == MCP_HTTP_SERVER_NEW);
  g_return_if_fail (verifier != NULL);

  g_clear_pointer (&self->access.oauth, mcp_http_oauth_free);
  self->access.oauth =
      mcp_http_oauth_new (self->server, &self->access.rules, verifier, user_data, destroy);
}

static void
on_head (McpHttpConnection *connection, gpointer user_data)
{
  McpHttpServer *self = user_data;

  mcp_http_router_expect (connection);
  mcp_http_access_check (&self->access, connection);
}

static void
on_request (McpHttpConnection *connection, gpointer user_data)
{
  McpHttpServer *self = user_data;

  mcp_http_router_serve (self->router, connection);
}

static void
on_emptied (gpointer user_data)
{
  McpHttpServer *self = user_data;

  /* A call of the handshake era runs on without its connection. */
  if (mcp_http_router_has_sessions (self->router))
    return;

  tear_down (self);
  g_signal_emit_by_name (self, "closed");
}

static void
on_accepted (GSocketConnection *socket, gpointer user_data)
{
  McpHttpServer *self = user_data;

  mcp_http_connection_open (self->connections, &self->wire, socket, self->certificate);
}

static gboolean
make_room (gpointer user_data)
{
  return mcp_http_connection_set_evict (MCP_HTTP_SERVER (user_data)->connections);
}

static char *
describe_refusal (const char *reason, gpointer user_data)
{
  return MCP_HTTP_SERVER (user_data)->certificate == NULL ? mcp_http_format_unavailable (reason)
                                                          : NULL;
}

static char *
build_url (McpHttpServer *self, GSocket *socket)
{
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (socket, NULL);

  return g_uri_join (
      G_URI_FLAGS_NONE, self->certificate != NULL ? "https" : "http", NULL, self->access.host,
      g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (local)), MCP_HTTP_PATH, NULL, NULL);
}

static gboolean
check_protection (McpHttpServer *self, GSocketAddress *address, const char *host, GError **error)
{
  self->access.is_loopback = g_inet_address_get_is_loopback (
      g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address)));

  if (self->access.oauth != NULL)
    return mcp_http_check_secure_url (self->access.rules.issuer ?: "", error) &&
           ((self->access.rules.resource == NULL && self->access.is_loopback) ||
            mcp_http_check_secure_url (self->access.rules.resource ?: "", error));
  if (self->access.is_loopback || self->access.token != NULL || self->access.allow_anonymous)
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("Other machines can reach %s, so it needs a token"), host);
  return FALSE;
}

static gboolean
start (McpHttpServer *self, GSocket *socket, const char *host, GError **error)
{
  static const McpAcceptorCallbacks callbacks = { on_accepted, make_room, describe_refusal };
  GMainContext *context = mcp_server_get_context (self->server);

  self->wire.max_body = &mcp_server_get_policy (self->server)->max_message_size;
  self->wire.timers = mcp_server_get_timers (self->server);
  self->wire.head = on_head;
  self->wire.request = on_request;
  self->wire.user_data = self;

  g_main_context_push_thread_default (context);
  self->connections = mcp_http_connection_set_new (G_OBJECT (self), on_emptied, error);
  if (self->connections != NULL)
    self->acceptor = mcp_acceptor_new (socket, self->max_connections, &callbacks, self);
  g_main_context_pop_thread_default (context);
  if (self->connections == NULL)
    return FALSE;

  self->state = MCP_HTTP_SERVER_LISTENING;
  self->options.server = self->server;
  self->options.oauth = self->access.oauth;
  self->access.server = self->server;
  self->access.host = g_strdup (host);
  self->access.rules.url = build_url (self, socket);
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

  resolved = mcp_http_resolve_address (address, &host, error);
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

  return self->access.rules.url;
}

static void
stop (McpHttpServer *self, McpHttpServerState state, double seconds, McpTimerFunc func)
{
  self->state = state;
  self->access.is_stopping = TRUE;
  mcp_timer_start (&self->stop_timer, mcp_server_get_timers (self->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);

  /* Closing the socket would reset the clients that have connected but were not accepted yet. */
  if (self->acceptor != NULL && self->owns_socket)
    mcp_acceptor_accept_last (self->acceptor);
  g_clear_pointer (&self->acceptor, mcp_acceptor_free);
  mcp_http_connection_set_drain (self->connections);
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
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  if (self->state != MCP_HTTP_SERVER_LISTENING)
    return;

  stop (self, MCP_HTTP_SERVER_DRAINING, mcp_server_get_policy (self->server)->drain_timeout,
        on_drain_timeout);
  mcp_http_router_drain (self->router);
}

static void
on_close_timeout (gpointer user_data)
{
  mcp_http_connection_set_expire (MCP_HTTP_SERVER (user_data)->connections);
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
  mcp_http_router_close (self->router);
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

/**
 * mcp_http_server_set_token:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:token].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_token (McpHttpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "token", value, NULL);
}

/**
 * mcp_http_server_get_allow_anonymous:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:allow-anonymous].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
gboolean
mcp_http_server_get_allow_anonymous (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), FALSE);

  return self->access.allow_anonymous;
}

/**
 * mcp_http_server_set_allow_anonymous:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:allow-anonymous].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_allow_anonymous (McpHttpServer *self, gboolean value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "allow-anonymous", value, NULL);
}

/**
 * mcp_http_server_get_issuer:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:issuer].
 *
 * Returns: (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_http_server_get_issuer (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->access.rules.issuer;
}

/**
 * mcp_http_server_set_issuer:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:issuer].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_issuer (McpHttpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "issuer", value, NULL);
}

/**
 * mcp_http_server_get_resource:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:resource].
 *
 * Returns: (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_http_server_get_resource (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->access.rules.resource;
}

/**
 * mcp_http_server_set_resource:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:resource].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_resource (McpHttpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "resource", value, NULL);
}

/**
 * mcp_http_server_get_audience:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:audience].
 *
 * Returns: (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_http_server_get_audience (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->access.rules.audience;
}

/**
 * mcp_http_server_set_audience:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:audience].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_audience (McpHttpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "audience", value, NULL);
}

/**
 * mcp_http_server_get_scopes:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:scopes].
 *
 * Returns: (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_http_server_get_scopes (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->access.rules.scopes;
}

/**
 * mcp_http_server_set_scopes:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:scopes].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_scopes (McpHttpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "scopes", value, NULL);
}

/**
 * mcp_http_server_get_scope_claim:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:scope-claim].
 *
 * Returns: (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *
mcp_http_server_get_scope_claim (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->access.rules.scope_claim;
}

/**
 * mcp_http_server_set_scope_claim:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:scope-claim].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_scope_claim (McpHttpServer *self, const char *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "scope-claim", value, NULL);
}

/**
 * mcp_http_server_get_allowed_hosts:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:allowed-hosts].
 *
 * Returns: (array zero-terminated=1) (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *const *
mcp_http_server_get_allowed_hosts (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return (const char *const *) self->access.allowed_hosts;
}

/**
 * mcp_http_server_set_allowed_hosts:
 * @self: an HTTP server
 * @value: (array zero-terminated=1) (nullable): the new value
 *
 * Sets [property@HttpServer:allowed-hosts].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_allowed_hosts (McpHttpServer *self, const char *const *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "allowed-hosts", value, NULL);
}

/**
 * mcp_http_server_get_allowed_origins:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:allowed-origins].
 *
 * Returns: (array zero-terminated=1) (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
const char *const *
mcp_http_server_get_allowed_origins (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return (const char *const *) self->access.allowed_origins;
}

/**
 * mcp_http_server_set_allowed_origins:
 * @self: an HTTP server
 * @value: (array zero-terminated=1) (nullable): the new value
 *
 * Sets [property@HttpServer:allowed-origins].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_allowed_origins (McpHttpServer *self, const char *const *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "allowed-origins", value, NULL);
}

/**
 * mcp_http_server_get_tls_certificate:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:tls-certificate].
 *
 * Returns: (transfer none) (nullable): its value
 *
 * Since: 1.2
 */
GTlsCertificate *
mcp_http_server_get_tls_certificate (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), NULL);

  return self->certificate;
}

/**
 * mcp_http_server_set_tls_certificate:
 * @self: an HTTP server
 * @value: (nullable): the new value
 *
 * Sets [property@HttpServer:tls-certificate].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_tls_certificate (McpHttpServer *self, GTlsCertificate *value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "tls-certificate", value, NULL);
}

/**
 * mcp_http_server_get_max_connections:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:max-connections].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_http_server_get_max_connections (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), 0);

  return self->max_connections;
}

/**
 * mcp_http_server_set_max_connections:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:max-connections].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_max_connections (McpHttpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "max-connections", value, NULL);
}

/**
 * mcp_http_server_get_max_sessions:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:max-sessions].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
guint
mcp_http_server_get_max_sessions (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), 0);

  return self->options.max_sessions;
}

/**
 * mcp_http_server_set_max_sessions:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:max-sessions].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_max_sessions (McpHttpServer *self, guint value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "max-sessions", value, NULL);
}

/**
 * mcp_http_server_get_idle_timeout:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:idle-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_http_server_get_idle_timeout (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), 0);

  return self->wire.idle_timeout;
}

/**
 * mcp_http_server_set_idle_timeout:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:idle-timeout].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_idle_timeout (McpHttpServer *self, double value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "idle-timeout", value, NULL);
}

/**
 * mcp_http_server_get_io_timeout:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:io-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_http_server_get_io_timeout (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), 0);

  return self->wire.io_timeout;
}

/**
 * mcp_http_server_set_io_timeout:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:io-timeout].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_io_timeout (McpHttpServer *self, double value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "io-timeout", value, NULL);
}

/**
 * mcp_http_server_get_session_timeout:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:session-timeout].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_http_server_get_session_timeout (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), 0);

  return self->options.session_timeout;
}

/**
 * mcp_http_server_set_session_timeout:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:session-timeout].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_session_timeout (McpHttpServer *self, double value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "session-timeout", value, NULL);
}

/**
 * mcp_http_server_get_keep_alive_interval:
 * @self: an HTTP server
 *
 * Gets [property@HttpServer:keep-alive-interval].
 *
 * Returns: its value
 *
 * Since: 1.2
 */
double
mcp_http_server_get_keep_alive_interval (McpHttpServer *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), 0);

  return self->options.keep_alive_interval;
}

/**
 * mcp_http_server_set_keep_alive_interval:
 * @self: an HTTP server
 * @value: the new value
 *
 * Sets [property@HttpServer:keep-alive-interval].
 *
 * Since: 1.2
 */
void
mcp_http_server_set_keep_alive_interval (McpHttpServer *self, double value)
{
  g_return_if_fail (MCP_IS_HTTP_SERVER (self));

  g_object_set (self, "keep-alive-interval", value, NULL);
}
