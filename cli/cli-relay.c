/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-relay.h"
#include "plugin/mcp-plugin-loader-private.h"
#include "protocol/mcp-node-private.h"
#include "runtime/mcp-log-private.h"

#define OPEN_TIMEOUT 30.0

/* This also tells the user at once about a wrong URL or token, which the proxy would retry. */
static McpServer *
create_stand_in (McpCliHttp *http, double timeout, GError **error)
{
  g_autoptr (McpClient) client = mcp_cli_http_create_client (http, error);
  McpServer *server = NULL;

  if (client == NULL)
    return NULL;

  mcp_client_set_timeout (client, MIN (timeout, OPEN_TIMEOUT));
  if (mcp_client_open (client, NULL, NULL, error))
    {
      JsonObject *info = mcp_json_node_get_object (mcp_client_get_server_info (client));
      const char *name = mcp_json_object_get_string (info, "name");
      const char *version = mcp_json_object_get_string (info, "version");

      server = mcp_server_new (name != NULL ? name : "mcp-glib",
                               version != NULL ? version : PACKAGE_VERSION);
      g_object_set (server, "title", mcp_json_object_get_string (info, "title"), "instructions",
                    mcp_client_get_instructions (client), "timeout", timeout, NULL);
    }

  mcp_client_close (client, NULL, NULL);
  return server;
}

static void
load_proxy (McpPluginLoader *loader, McpCliHttp *http)
{
  g_autoptr (JsonObject) settings = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), settings);

  json_object_set_string_member (settings, "url", http->url);
  json_object_set_object_member (settings, "headers", json_object_ref (http->headers));
  mcp_plugin_loader_add_module (loader, "proxy", node);

  while (mcp_plugin_loader_get_loading (loader))
    g_main_context_iteration (NULL, TRUE);
}

static void
on_closed (GObject *loader, GAsyncResult *result, gpointer closed)
{
  mcp_plugin_loader_close_finish (MCP_PLUGIN_LOADER (loader), result, NULL);
  *(gboolean *) closed = TRUE;
}

gboolean
mcp_cli_relay (McpCliHttp *http, double timeout, double drain_timeout, GError **error)
{
  g_autoptr (McpServer) server = create_stand_in (http, timeout, error);
  g_autoptr (McpPluginLoader) loader = NULL;
  gboolean served = FALSE;
  gboolean closed = FALSE;

  if (server == NULL)
    return FALSE;

  mcp_log_install (MCP_LOG_FORMAT_TEXT);
  g_object_set (server, "drain-timeout", drain_timeout, NULL);
  loader = mcp_plugin_loader_new (server);
  load_proxy (loader, http);

  if (mcp_plugin_loader_is_serving (loader))
    served = mcp_server_run_stdio (server, error);
  else
    g_set_error_literal (error, MCP_CLI_ERROR, MCP_CLI_STATUS_UNREACHABLE,
                         _ ("The bridge could not be set up"));

  mcp_server_close (server);
  mcp_plugin_loader_close_async (loader, NULL, on_closed, &closed);
  while (!closed)
    g_main_context_iteration (NULL, TRUE);

  return served;
}
