/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-server-private.h"

/**
 * McpHttpServer:
 *
 * Serves a [class@McpGLib.Server] over Streamable HTTP, at the path `/mcp`, to clients of every
 * protocol revision at once.
 *
 * ```c
 * g_autoptr (McpHttpServer) http = mcp_http_server_new (server);
 *
 * g_object_set (http, "token", token, NULL);
 * if (!mcp_http_server_listen (http, "8080", &error))
 *   return FALSE;
 * ```
 *
 * It runs on the main context of its server. Dropping the last reference cuts all connections;
 * [method@HttpServer.drain] and [method@HttpServer.close] answer what is pending first.
 */

typedef enum
{
  PROP_SERVER = 1,
  PROP_TOKEN,
  PROP_ALLOW_ANONYMOUS,
  PROP_ISSUER,
  PROP_RESOURCE,
  PROP_SCOPES,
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
mcp_http_server_dispose (GObject *object)
{
  mcp_http_server_tear_down (MCP_HTTP_SERVER (object));
  mcp_http_oauth_clear (MCP_HTTP_SERVER (object));

  G_OBJECT_CLASS (mcp_http_server_parent_class)->dispose (object);
}

static void
mcp_http_server_finalize (GObject *object)
{
  McpHttpServer *self = MCP_HTTP_SERVER (object);

  g_clear_object (&self->server);
  g_clear_object (&self->certificate);
  g_strfreev (self->allowed_hosts);
  g_strfreev (self->allowed_origins);
  g_free (self->token);
  g_free (self->issuer);
  g_free (self->resource);
  g_free (self->scopes);
  g_hash_table_unref (self->grants);
  g_free (self->host);
  g_free (self->url);
  g_hash_table_unref (self->exchanges);
  g_hash_table_unref (self->sessions);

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
      g_value_set_string (value, self->issuer);
      break;
    case PROP_RESOURCE:
      g_value_set_string (value, self->resource);
      break;
    case PROP_SCOPES:
      g_value_set_string (value, self->scopes);
      break;
    case PROP_ALLOW_ANONYMOUS:
      g_value_set_boolean (value, self->allow_anonymous);
      break;
    case PROP_ALLOWED_HOSTS:
      g_value_set_boxed (value, self->allowed_hosts);
      break;
    case PROP_ALLOWED_ORIGINS:
      g_value_set_boxed (value, self->allowed_origins);
      break;
    case PROP_TLS_CERTIFICATE:
      g_value_set_object (value, self->certificate);
      break;
    case PROP_MAX_CONNECTIONS:
      g_value_set_uint (value, self->max_connections);
      break;
    case PROP_MAX_SESSIONS:
      g_value_set_uint (value, self->max_sessions);
      break;
    case PROP_IDLE_TIMEOUT:
      g_value_set_double (value, self->limits.idle_timeout);
      break;
    case PROP_IO_TIMEOUT:
      g_value_set_double (value, self->limits.io_timeout);
      break;
    case PROP_SESSION_TIMEOUT:
      g_value_set_double (value, self->session_timeout);
      break;
    case PROP_KEEP_ALIVE_INTERVAL:
      g_value_set_double (value, self->keep_alive_interval);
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
      g_free (self->token);
      self->token = g_value_dup_string (value);
      break;
    case PROP_ISSUER:
      g_free (self->issuer);
      self->issuer = g_value_dup_string (value);
      break;
    case PROP_RESOURCE:
      g_free (self->resource);
      self->resource = g_value_dup_string (value);
      break;
    case PROP_SCOPES:
      g_free (self->scopes);
      self->scopes = g_value_dup_string (value);
      break;
    case PROP_ALLOW_ANONYMOUS:
      self->allow_anonymous = g_value_get_boolean (value);
      break;
    case PROP_ALLOWED_HOSTS:
      g_strfreev (self->allowed_hosts);
      self->allowed_hosts = g_value_dup_boxed (value);
      break;
    case PROP_ALLOWED_ORIGINS:
      g_strfreev (self->allowed_origins);
      self->allowed_origins = g_value_dup_boxed (value);
      break;
    case PROP_TLS_CERTIFICATE:
      g_set_object (&self->certificate, g_value_get_object (value));
      break;
    case PROP_MAX_CONNECTIONS:
      self->max_connections = g_value_get_uint (value);
      break;
    case PROP_MAX_SESSIONS:
      self->max_sessions = g_value_get_uint (value);
      break;
    case PROP_IDLE_TIMEOUT:
      self->limits.idle_timeout = g_value_get_double (value);
      break;
    case PROP_IO_TIMEOUT:
      self->limits.io_timeout = g_value_get_double (value);
      break;
    case PROP_SESSION_TIMEOUT:
      self->session_timeout = g_value_get_double (value);
      break;
    case PROP_KEEP_ALIVE_INTERVAL:
      self->keep_alive_interval = g_value_get_double (value);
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
  self->exchanges = g_hash_table_new (NULL, NULL);
  self->grants = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify) mcp_http_grant_unref);
  self->sessions = g_hash_table_new (g_str_hash, g_str_equal);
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
