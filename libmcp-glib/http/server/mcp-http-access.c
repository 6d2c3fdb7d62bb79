/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-access-private.h"
#include "http/server/mcp-http-address-private.h"
#include "http/server/mcp-http-headers-private.h"
#include "runtime/mcp-random-private.h"
#include "server/mcp-server-private.h"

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

static gboolean
is_resource_host (McpHttpAccess *self, const char *host)
{
  g_autofree char *own = NULL;

  return self->rules.resource != NULL &&
         g_uri_split_network (self->rules.resource, G_URI_FLAGS_NONE, NULL, &own, NULL, NULL) &&
         g_ascii_strcasecmp (host, own) == 0;
}

/* DNS rebinding needs a name that the attacker controls, and gains nothing against a token. */
static gboolean
host_is_allowed (McpHttpAccess *self, const char *host)
{
  return g_hostname_is_ip_address (host) || mcp_http_is_loopback (host) ||
         g_ascii_strcasecmp (host, self->host) == 0 || list_contains (self->allowed_hosts, host) ||
         is_resource_host (self, host) ||
         (self->allowed_hosts == NULL && (self->token != NULL || self->oauth != NULL) &&
          !self->is_loopback);
}

static gboolean
check_host (McpHttpAccess *self, McpHttpConnection *connection)
{
  const char *authority = mcp_http_get_header (connection, "Host");
  g_autofree char *host = authority != NULL ? get_host (authority) : NULL;

  if (host == NULL)
    mcp_http_refuse (connection, SOUP_STATUS_BAD_REQUEST,
                     "The request needs one valid Host header");
  else if (!host_is_allowed (self, host))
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
check_origin (McpHttpAccess *self, McpHttpConnection *connection)
{
  const char *origin = mcp_http_get_header (connection, "Origin");

  if (origin == NULL)
    return TRUE;

  if (list_contains (self->allowed_origins, origin))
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
  return g_str_equal (mcp_http_get_method (connection), "GET") ||
         g_str_equal (mcp_http_get_method (connection), "HEAD");
}

/* Health is answered here, from the main loop, so a loop that is stuck fails the probe. */
static gboolean
check_open_paths (McpHttpAccess *self, McpHttpConnection *connection)
{
  const char *path = mcp_http_get_path (connection);
  gboolean healthy = !self->is_stopping;
  const char *health = healthy ? "ok\n" : "stopping\n";

  if (is_get (connection) && g_str_equal (path, "/healthz"))
    mcp_http_respond_text (connection, healthy ? SOUP_STATUS_OK : SOUP_STATUS_SERVICE_UNAVAILABLE,
                           "text/plain", health, strlen (health));
  else if (is_get (connection) && self->oauth != NULL &&
           g_str_has_prefix (path, MCP_HTTP_METADATA_PATH))
    mcp_http_oauth_respond_metadata (self->oauth, connection);
  else if (!g_str_equal (path, MCP_HTTP_PATH) && !g_str_equal (path, MCP_HTTP_PATH "/") &&
           !(is_get (connection) && g_str_equal (path, METRICS_PATH)))
    mcp_http_refuse (connection, SOUP_STATUS_NOT_FOUND, "The endpoint is " MCP_HTTP_PATH);
  else
    return TRUE;

  return FALSE;
}

static gboolean
check_metrics_path (McpHttpAccess *self, McpHttpConnection *connection)
{
  g_autoptr (GString) text = NULL;

  if (!g_str_equal (mcp_http_get_path (connection), METRICS_PATH))
    return TRUE;

  text = g_string_new (NULL);
  mcp_server_write_metrics (self->server, text);
  mcp_http_respond_text (connection, SOUP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8",
                         text->str, text->len);
  return FALSE;
}

/* A browser sends its preflight without credentials. */
static gboolean
check_preflight (McpHttpAccess *self, McpHttpConnection *connection)
{
  const char *headers;

  if (!g_str_equal (mcp_http_get_method (connection), "OPTIONS"))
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
check_method (McpHttpAccess *self, McpHttpConnection *connection)
{
  const char *method = mcp_http_get_method (connection);

  if (g_str_equal (method, "POST") ||
      ((g_str_equal (method, "GET") || g_str_equal (method, "DELETE")) &&
       mcp_http_get_header (connection, MCP_HTTP_SESSION_HEADER) != NULL))
    return TRUE;

  mcp_http_response_add_header (connection, "Allow", METHODS);
  mcp_http_refuse (connection, SOUP_STATUS_METHOD_NOT_ALLOWED,
                   "Send messages with POST; GET and DELETE need " MCP_HTTP_SESSION_HEADER);
  return FALSE;
}

/* A page on another site can send a form or plain text without a preflight, but not JSON. */
static gboolean
check_media_types (McpHttpAccess *self, McpHttpConnection *connection)
{
  gboolean is_post = g_str_equal (mcp_http_get_method (connection), "POST");

  if (is_post && !mcp_http_has_content_type (connection, "application/json"))
    mcp_http_refuse (connection, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                     "Content-Type must be application/json");
  else if (is_post && mcp_http_get_header (connection, "Content-Encoding") != NULL)
    mcp_http_refuse (connection, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                     "Content-Encoding is not supported");
  else if (!g_str_equal (mcp_http_get_method (connection), "DELETE") &&
           !mcp_http_accepts (connection, "text/event-stream") &&
           !(is_post && mcp_http_accepts (connection, "application/json")))
    mcp_http_refuse (connection, SOUP_STATUS_NOT_ACCEPTABLE,
                     "Accept must list application/json and text/event-stream");
  else
    return TRUE;

  return FALSE;
}

/* The checks that follow authentication. */
static void
check_admitted (McpHttpConnection *connection, gpointer self)
{
  if (check_metrics_path (self, connection) && check_method (self, connection))
    check_media_types (self, connection);
}

static gboolean
check_token (McpHttpAccess *self, McpHttpConnection *connection)
{
  const char *credentials = mcp_http_get_header (connection, "Authorization");
  const char *token = NULL;

  if (self->token == NULL && self->oauth == NULL && (self->is_loopback || self->allow_anonymous))
    return TRUE;

  if (credentials != NULL && g_ascii_strncasecmp (credentials, "Bearer ", strlen ("Bearer ")) == 0)
    token = credentials + strlen ("Bearer") + strspn (credentials + strlen ("Bearer"), " ");
  if (token != NULL && self->oauth != NULL)
    return mcp_http_oauth_check (self->oauth, connection, token, check_admitted, self);
  if (token != NULL && self->token != NULL && mcp_secret_equal (token, self->token))
    {
      mcp_http_connection_take_grant (connection, mcp_http_grant_new_unlimited (TOKEN_CALLER));
      return TRUE;
    }

  mcp_http_add_challenge (self->oauth, connection, token != NULL ? "invalid_token" : NULL, NULL);
  mcp_http_refuse (connection, SOUP_STATUS_UNAUTHORIZED,
                   token != NULL ? "The bearer token is wrong" : "A bearer token is required");
  return FALSE;
}

/* Each check gives FALSE once it has taken the request out of our hands. */
void
mcp_http_access_check (McpHttpAccess *self, McpHttpConnection *connection)
{
  if (check_host (self, connection) && check_origin (self, connection) &&
      check_preflight (self, connection) && check_open_paths (self, connection) &&
      check_token (self, connection))
    check_admitted (connection, self);
}

void
mcp_http_access_clear (McpHttpAccess *self)
{
  g_free (self->host);
  g_strfreev (self->allowed_hosts);
  g_strfreev (self->allowed_origins);
  g_free (self->token);
  g_free (self->rules.issuer);
  g_free (self->rules.resource);
  g_free (self->rules.url);
  g_free (self->rules.audience);
  g_free (self->rules.scopes);
  g_free (self->rules.scope_claim);
}
