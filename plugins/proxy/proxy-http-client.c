/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "proxy-http-client.h"

#include <mcp-glib-http.h>

McpClient *
proxy_http_client_new (const char *url, JsonObject *headers, GError **error)
{
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new (url, error);
  g_autoptr (GList) names = headers != NULL ? json_object_get_members (headers) : NULL;

  if (endpoint == NULL)
    return NULL;

  for (GList *name = names; name != NULL; name = name->next)
    if (!mcp_http_endpoint_set_header (endpoint, name->data,
                                       json_object_get_string_member (headers, name->data), error))
      return NULL;

  mcp_http_endpoint_enable_oauth (endpoint, TRUE);
  return mcp_http_endpoint_create_client (endpoint);
}
