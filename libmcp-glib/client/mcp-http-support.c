/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-http-support-private.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "runtime/mcp-error.h"
#include "runtime/mcp-paths-private.h"

const McpHttpSupport *
mcp_http_support_load (GError **error)
{
  g_autofree char *path = mcp_path_find (MCP_PATH_HTTP_LIBRARY);
  GModule *library = g_module_open (path, G_MODULE_BIND_LOCAL);
  const McpHttpSupport *(*get_support) (void);

  if (library == NULL ||
      !g_module_symbol (library, MCP_HTTP_SUPPORT_SYMBOL, (gpointer *) &get_support))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("A “url” needs the HTTP library: %s"),
                   g_module_error ());
      return NULL;
    }

  g_module_make_resident (library);
  return get_support ();
}

/**
 * mcp_client_new_for_url:
 * @url: the address of a server that speaks Streamable HTTP
 * @headers: (nullable): strings to send with each request, by name
 * @error: return location for an error
 *
 * Creates a client that uses the logins of `mcp-glib login`. This loads the HTTP library, whose
 * `McpHttpEndpoint` has more options.
 *
 * Returns: (transfer full): the client, or `NULL` if @url or a header is not valid
 *
 * Since: 1.2
 */
McpClient *
mcp_client_new_for_url (const char *url, JsonObject *headers, GError **error)
{
  const McpHttpSupport *http;

  g_return_val_if_fail (url != NULL, NULL);

  http = mcp_http_support_load (error);
  return http != NULL ? http->new_client (url, headers, error) : NULL;
}
