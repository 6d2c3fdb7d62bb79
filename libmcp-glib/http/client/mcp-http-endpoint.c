/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-http-endpoint-private.h"

#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"

/**
 * McpHttpEndpoint:
 *
 * Where a remote server is, and what to present to it.
 *
 * Its clients speak Streamable HTTP in either era, and fall back to the old HTTP+SSE transport.
 * Nothing is ever sent to another origin, and errors never show the path, the query or a header,
 * so those may hold secrets.
 */

struct _McpHttpEndpoint
{
  GObject parent_instance;

  GUri *url;
  SoupMessageHeaders *headers;
  GTlsDatabase *tls_database;
  McpHttpAuthorizer *authorizer;
};

G_DEFINE_FINAL_TYPE (McpHttpEndpoint, mcp_http_endpoint, G_TYPE_OBJECT)

typedef enum
{
  PROP_URL = 1,
  PROP_TLS_DATABASE,
} McpHttpEndpointProperty;

static GParamSpec *properties[PROP_TLS_DATABASE + 1];

static void
mcp_http_endpoint_finalize (GObject *object)
{
  McpHttpEndpoint *self = MCP_HTTP_ENDPOINT (object);

  g_clear_pointer (&self->url, g_uri_unref);
  g_clear_pointer (&self->headers, soup_message_headers_unref);
  g_clear_object (&self->tls_database);
  g_clear_object (&self->authorizer);

  G_OBJECT_CLASS (mcp_http_endpoint_parent_class)->finalize (object);
}

static void
mcp_http_endpoint_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpHttpEndpoint *self = MCP_HTTP_ENDPOINT (object);

  switch ((McpHttpEndpointProperty) id)
    {
    case PROP_URL:
      g_value_take_string (value, self->url != NULL ? g_uri_to_string (self->url) : NULL);
      break;
    case PROP_TLS_DATABASE:
      g_value_set_object (value, self->tls_database);
      break;
    }
}

static void
mcp_http_endpoint_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_TLS_DATABASE)
    g_set_object (&MCP_HTTP_ENDPOINT (object)->tls_database, g_value_get_object (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
mcp_http_endpoint_class_init (McpHttpEndpointClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = mcp_http_endpoint_finalize;
  object_class->get_property = mcp_http_endpoint_get_property;
  object_class->set_property = mcp_http_endpoint_set_property;

  /**
   * McpHttpEndpoint:url:
   *
   * The URL of the server.
   */
  properties[PROP_URL] =
      g_param_spec_string ("url", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * McpHttpEndpoint:tls-database:
   *
   * The certificate authorities to trust in place of the system's. Set it before creating a client.
   */
  properties[PROP_TLS_DATABASE] = g_param_spec_object (
      "tls-database", NULL, NULL, G_TYPE_TLS_DATABASE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);
}

static void
mcp_http_endpoint_init (McpHttpEndpoint *self)
{
  self->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
}

GUri *
mcp_http_endpoint_get_uri (McpHttpEndpoint *self)
{
  return self->url;
}

SoupMessageHeaders *
mcp_http_endpoint_get_headers (McpHttpEndpoint *self)
{
  return self->headers;
}

McpHttpAuthorizer *
mcp_http_endpoint_get_authorizer (McpHttpEndpoint *self)
{
  return self->authorizer;
}

void
mcp_http_endpoint_set_authorizer (McpHttpEndpoint *self, McpHttpAuthorizer *authorizer)
{
  g_set_object (&self->authorizer, authorizer);
}

/**
 * mcp_http_endpoint_new:
 * @url: an `http` or `https` URL without a user name
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Creates an endpoint.
 *
 * Returns: (transfer full): the endpoint, or `NULL` if the URL is not valid
 */
McpHttpEndpoint *
mcp_http_endpoint_new (const char *url, GError **error)
{
  McpHttpEndpoint *self;
  GUri *parsed;

  g_return_val_if_fail (url != NULL, NULL);

  parsed = mcp_url_parse (NULL, url, error);
  if (parsed == NULL)
    return NULL;

  self = g_object_new (MCP_TYPE_HTTP_ENDPOINT, NULL);
  self->url = parsed;
  return self;
}

/**
 * mcp_http_endpoint_set_header:
 * @self: an endpoint
 * @name: the name of a header, such as `Authorization`
 * @value: its value
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Sets a header for every later request, in place of any of the same name. The headers that the
 * protocol prescribes take precedence.
 *
 * Returns: `FALSE` if the name is malformed or belongs to HTTP's own framing, or if the value has
 *   a control character such as a line break
 */
gboolean
mcp_http_endpoint_set_header (McpHttpEndpoint *self,
                              const char *name,
                              const char *value,
                              GError **error)
{
  g_return_val_if_fail (MCP_IS_HTTP_ENDPOINT (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);
  g_return_val_if_fail (value != NULL, FALSE);

  return mcp_headers_set_checked (self->headers, name, value, error);
}

/**
 * mcp_http_endpoint_get_tls_database:
 * @self: an endpoint
 *
 * Gets [property@HttpEndpoint:tls-database].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
GTlsDatabase *
mcp_http_endpoint_get_tls_database (McpHttpEndpoint *self)
{
  g_return_val_if_fail (MCP_IS_HTTP_ENDPOINT (self), NULL);

  return self->tls_database;
}

/**
 * mcp_http_endpoint_set_tls_database:
 * @self: an endpoint
 * @database: (nullable): the new value
 *
 * Sets [property@HttpEndpoint:tls-database].
 *
 * Since: 1.2
 */
void
mcp_http_endpoint_set_tls_database (McpHttpEndpoint *self, GTlsDatabase *database)
{
  g_return_if_fail (MCP_IS_HTTP_ENDPOINT (self));
  g_return_if_fail (database == NULL || G_IS_TLS_DATABASE (database));

  g_object_set (self, "tls-database", database, NULL);
}
