/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-server-private.h"
#include "runtime/mcp-random-private.h"

#define METHODS "POST, GET, DELETE, OPTIONS"
#define METRICS_PATH "/metrics"
#define TOKEN_CALLER "token"

static gboolean
list_contains (GStrv list, const char *text)
{
  for (guint i = 0; list != NULL && list[i] != NULL; i++)
    if (g_ascii_strcasecmp (list[i], text) == 0)
      return TRUE;
  return FALSE;
}

/* NULL unless @authority is a host with an optional port, and nothing else. */
static char *
get_host (const char *authority)
{
  g_autofree char *uri = g_strconcat ("http://", authority, NULL);
  char *host = NULL;

  if (*authority != '\0' && strpbrk (authority, "/?#@,% \t") == NULL)
    g_uri_split_network (uri, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
  return host;
}

gboolean
mcp_http_is_loopback (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  return address != NULL ? g_inet_address_get_is_loopback (address)
                         : g_ascii_strcasecmp (host, "localhost") == 0;
}

static gboolean
is_resource_host (McpHttpServer *server, const char *host)
{
  g_autofree char *own = NULL;

  return server->resource != NULL &&
         g_uri_split_network (server->resource, G_URI_FLAGS_NONE, NULL, &own, NULL, NULL) &&
         g_ascii_strcasecmp (host, own) == 0;
}

/* DNS rebinding needs a name that the attacker controls, and gains nothing against a token. */
static gboolean
host_is_allowed (McpHttpServer *server, const char *host)
{
  return g_hostname_is_ip_address (host) || mcp_http_is_loopback (host) ||
         g_ascii_strcasecmp (host, server->host) == 0 ||
         list_contains (server->allowed_hosts, host) || is_resource_host (server, host) ||
         (server->allowed_hosts == NULL && (server->token != NULL || server->verifier != NULL) &&
          !server->is_loopback);
}

static gboolean
check_host (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *authority = mcp_http_get_header (connection, "Host");
  g_autofree char *host = authority != NULL ? get_host (authority) : NULL;

  if (host == NULL)
    mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                     "The request needs one valid Host header");
  else if (!host_is_allowed (server, host))
    mcp_http_refuse (connection, SOUP_STATUS_FORBIDDEN,
                     "The host %.200s is not among this server's allowed hosts", host);
  else
    return TRUE;

  return FALSE;
}

static gboolean
origin_is_local (const char *origin, const char *own_authority)
{
  g_autofree char *host = NULL;

  if (!g_str_has_prefix (origin, "http://") && !g_str_has_prefix (origin, "https://"))
    return FALSE;

  origin = strstr (origin, "//") + 2;
  host = get_host (origin);
  return host != NULL &&
         (mcp_http_is_loopback (host) || g_ascii_strcasecmp (origin, own_authority) == 0);
}

/* Only a listed origin gets CORS headers, so a browser keeps all other pages out by itself too. */
static gboolean
check_origin (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *origin = mcp_http_get_header (connection, "Origin");

  if (origin == NULL)
    return TRUE;

  if (list_contains (server->allowed_origins, origin))
    {
      mcp_http_response_add_header (connection, "Access-Control-Allow-Origin", origin);
      mcp_http_response_add_header (connection, "Access-Control-Expose-Headers",
                                    MCP_HTTP_SESSION_HEADER ", WWW-Authenticate");
      mcp_http_response_add_header (connection, "Vary", "Origin");
      return TRUE;
    }

  if (origin_is_local (origin, mcp_http_get_header (connection, "Host")))
    return TRUE;

  mcp_http_refuse (connection, SOUP_STATUS_FORBIDDEN,
                   "The origin %.200s is not among this server's allowed origins", origin);
  return FALSE;
}

static gboolean
is_get (McpHttpConnection *connection)
{
  return g_str_equal (connection->request.method, "GET") ||
         g_str_equal (connection->request.method, "HEAD");
}

/* Health is answered here, from the main loop, so a loop that is stuck fails the probe. */
static gboolean
check_open_paths (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *path = connection->request.path;
  gboolean healthy = server->state == MCP_HTTP_SERVER_LISTENING;
  const char *health = healthy ? "ok\n" : "stopping\n";

  if (is_get (connection) && g_str_equal (path, "/healthz"))
    mcp_http_respond_text (connection, healthy ? SOUP_STATUS_OK : SOUP_STATUS_SERVICE_UNAVAILABLE,
                           "text/plain", health, strlen (health));
  else if (is_get (connection) && server->verifier != NULL &&
           g_str_has_prefix (path, MCP_HTTP_METADATA_PATH))
    mcp_http_oauth_respond_metadata (server, connection);
  else if (!g_str_equal (path, MCP_HTTP_PATH) && !g_str_equal (path, MCP_HTTP_PATH "/") &&
           !(is_get (connection) && g_str_equal (path, METRICS_PATH)))
    mcp_http_refuse (connection, SOUP_STATUS_NOT_FOUND, "The endpoint is " MCP_HTTP_PATH);
  else
    return TRUE;

  return FALSE;
}

static gboolean
check_metrics_path (McpHttpServer *server, McpHttpConnection *connection)
{
  g_autoptr (GString) text = NULL;

  if (!g_str_equal (connection->request.path, METRICS_PATH))
    return TRUE;

  text = g_string_new (NULL);
  mcp_server_write_metrics (server->server, text);
  mcp_http_respond_text (connection, SOUP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
                         text->str, text->len);
  return FALSE;
}

/* A browser sends its preflight without credentials. */
static gboolean
check_preflight (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *headers;

  if (!g_str_equal (connection->request.method, "OPTIONS"))
    return TRUE;

  headers = mcp_http_get_header (connection, "Access-Control-Request-Headers");
  mcp_http_response_add_header (connection, "Allow", METHODS);
  mcp_http_response_add_header (connection, "Access-Control-Allow-Methods", METHODS);
  if (headers != NULL)
    mcp_http_response_add_header (connection, "Access-Control-Allow-Headers", headers);
  mcp_http_respond (connection, SOUP_STATUS_NO_CONTENT, NULL, 0);
  return FALSE;
}

static gboolean
check_token (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *credentials = mcp_http_get_header (connection, "Authorization");
  const char *token = NULL;

  if (server->token == NULL && server->verifier == NULL &&
      (server->is_loopback || server->allow_anonymous))
    return TRUE;

  if (credentials != NULL && g_ascii_strncasecmp (credentials, "Bearer ", strlen ("Bearer ")) == 0)
    token = credentials + strlen ("Bearer") + strspn (credentials + strlen ("Bearer"), " ");
  if (token != NULL && server->verifier != NULL)
    return mcp_http_oauth_check (server, connection, token);
  if (token != NULL && server->token != NULL && mcp_secret_equal (token, server->token))
    {
      connection->grant = mcp_http_grant_new_unlimited (TOKEN_CALLER);
      return TRUE;
    }

  mcp_http_add_challenge (server, connection, token != NULL ? "invalid_token" : NULL, NULL);
  mcp_http_refuse (connection, SOUP_STATUS_UNAUTHORIZED,
                   token != NULL ? "The bearer token is wrong" : "A bearer token is required");
  return FALSE;
}

static gboolean
check_method (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *method = connection->request.method;

  if (g_str_equal (method, "POST") ||
      ((g_str_equal (method, "GET") || g_str_equal (method, "DELETE")) &&
       mcp_http_get_header (connection, MCP_HTTP_SESSION_HEADER) != NULL))
    return TRUE;

  mcp_http_response_add_header (connection, "Allow", METHODS);
  mcp_http_refuse (connection, SOUP_STATUS_METHOD_NOT_ALLOWED,
                   "Send messages with POST; GET and DELETE need " MCP_HTTP_SESSION_HEADER);
  return FALSE;
}

/* The length of the media type that @value starts with, without its parameters. */
static gsize
get_type_length (const char *value)
{
  return strcspn (value, ";, \t");
}

static gboolean
has_type (const char *value, const char *media_type, gsize length)
{
  return get_type_length (value) == length && g_ascii_strncasecmp (value, media_type, length) == 0;
}

static gboolean
range_covers (const char *range, const char *media_type)
{
  gsize family = strcspn (media_type, "/") + 1;

  return has_type (range, media_type, strlen (media_type)) || has_type (range, "*/*", 3) ||
         (get_type_length (range) == family + 1 && range[family] == '*' &&
          g_ascii_strncasecmp (range, media_type, family) == 0);
}

gboolean
mcp_http_accepts (McpHttpConnection *connection, const char *media_type)
{
  const char *range = mcp_http_get_header (connection, "Accept");

  if (range == NULL)
    return TRUE;

  while (*(range += strspn (range, ", \t")) != '\0')
    {
      gsize length = strcspn (range, ",");
      const char *weight = g_strstr_len (range, length, "q=");

      if (range_covers (range, media_type) &&
          (weight == NULL || g_ascii_strtod (weight + 2, NULL) > 0))
        return TRUE;
      range += length;
    }

  return FALSE;
}

/* A page on another site can send a form or plain text without a preflight, but not JSON. */
static gboolean
check_media_types (McpHttpServer *server, McpHttpConnection *connection)
{
  const char *type = mcp_http_get_header (connection, "Content-Type");
  gboolean is_post = g_str_equal (connection->request.method, "POST");

  if (is_post &&
      (type == NULL || !has_type (type, "application/json", strlen ("application/json"))))
    mcp_http_refuse (connection, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                     "Content-Type must be application/json");
  else if (is_post && mcp_http_get_header (connection, "Content-Encoding") != NULL)
    mcp_http_refuse (connection, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                     "Content-Encoding is not supported");
  else if (!g_str_equal (connection->request.method, "DELETE") &&
           !mcp_http_accepts (connection, "text/event-stream") &&
           !(is_post && mcp_http_accepts (connection, "application/json")))
    mcp_http_refuse (connection, SOUP_STATUS_NOT_ACCEPTABLE,
                     "Accept must list application/json and text/event-stream");
  else
    return TRUE;

  return FALSE;
}

/* Each check gives FALSE once it has taken the request out of our hands. */
void
mcp_http_check_request (McpHttpServer *server, McpHttpConnection *connection)
{
  if (check_metrics_path (server, connection) && check_method (server, connection))
    check_media_types (server, connection);
}

void
mcp_http_check_access (McpHttpServer *server, McpHttpConnection *connection)
{
  if (check_host (server, connection) && check_origin (server, connection) &&
      check_preflight (server, connection) && check_open_paths (server, connection) &&
      check_token (server, connection))
    mcp_http_check_request (server, connection);
}
