/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"
#include "http-openapi.h"
#include "http-route.h"
#include "http-schemas.h"

#define FETCH_SCHEMA                                                  \
  "{\"type\": \"object\", \"required\": [\"url\"], \"properties\": {" \
  "\"url\": {\"type\": \"string\", \"description\": \"An http or https URL\"}}}"

static gboolean
handle_fetch (McpRequest *request, gpointer user_data, GError **error)
{
  HttpService *service = user_data;
  const char *url = mcp_request_get_string (request, "url");
  g_autoptr (McpUpstreamCall) call = mcp_upstream_call_new ("GET", url, error);

  if (call == NULL)
    return FALSE;

  http_service_answer (service, service->web, call, url, request);
  return TRUE;
}

static gboolean
add_fetch (McpPlugin *plugin, HttpService *service, GError **error)
{
  g_auto (GStrv) hosts = mcp_plugin_dup_setting_strv (plugin, "allow_hosts");
  g_autofree char *list = g_strjoinv (", ", hosts);
  g_autofree char *description = g_strconcat ("Fetch a URL with GET. Allowed hosts: ", list, NULL);
  g_autoptr (McpTool) tool = mcp_tool_new ("http_fetch", description, FETCH_SCHEMA);

  mcp_tool_set_hints (tool, MCP_TOOL_HINTS_READ_ONLY);
  return mcp_plugin_add_tool (plugin, tool, handle_fetch, service, NULL, error);
}

/* Expands ${VAR} in the values under @key. Those values are secrets, and so is any header, unless
 * an argument goes into them. */
static gboolean
expand_values (McpPlugin *plugin,
               HttpService *service,
               McpTool *tool,
               JsonObject *declaration,
               const char *key,
               GError **error)
{
  JsonObject *patterns = http_json_get_object (declaration, key);
  g_autoptr (GList) names = http_json_list_keys (patterns);

  for (GList *l = names; l != NULL; l = l->next)
    {
      const char *pattern = http_json_get_string (patterns, l->data);
      gboolean has_variable = pattern != NULL && strstr (pattern, "${") != NULL;
      g_autofree char *expanded = NULL;
      g_auto (GStrv) parts = NULL;

      if (!has_variable && !g_str_equal (key, "headers"))
        continue;

      expanded = has_variable ? mcp_plugin_expand (plugin, pattern, error) : g_strdup (pattern);
      if (expanded == NULL)
        {
          mcp_plugin_locate_error (plugin, tool, key, error);
          return FALSE;
        }

      parts = mcp_placeholders_split (tool, expanded);
      if (parts[1] == NULL)
        http_secrets_add (service->secrets, l->data, parts[0]);
      json_node_init_string (http_json_get (patterns, l->data), expanded);
    }

  return TRUE;
}

static gboolean
add_declared_tools (McpPlugin *plugin, HttpService *service, GError **error)
{
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);

  for (guint i = 0; i < tools->len; i++)
    {
      McpTool *tool = g_ptr_array_index (tools, i);
      g_autoptr (JsonObject) declaration =
          http_json_copy_object (mcp_plugin_get_declaration (plugin, tool));
      const char *bad_key;

      if (!expand_values (plugin, service, tool, declaration, "headers", error) ||
          !expand_values (plugin, service, tool, declaration, "query", error))
        return FALSE;

      if (!http_route_add (plugin, service, tool, declaration, &bad_key, error))
        {
          mcp_plugin_locate_error (plugin, tool, bad_key, error);
          return FALSE;
        }
    }

  return TRUE;
}

static HttpService *
get_service (McpPlugin *plugin)
{
  return g_object_get_data (G_OBJECT (plugin), "http-service");
}

static void
add_operation (McpPlugin *plugin, HttpOperation *operation)
{
  g_autoptr (GError) error = operation->error != NULL ? g_error_copy (operation->error) : NULL;
  g_autoptr (McpTool) tool = NULL;
  g_autofree char *problem = NULL;

  if (!mcp_plugin_wants_tool (plugin, operation->name))
    return;

  if (error == NULL && (tool = mcp_tool_new_from_json (operation->tool, &error)) != NULL &&
      http_route_add (plugin, get_service (plugin), tool, operation->declaration, NULL, &error))
    return;

  /* Translators: a tool's name, an HTTP method with a path, and the reason. */
  problem = g_strdup_printf (_ ("Skipped the operation %s (%s): %s"), operation->name,
                             operation->label, error->message);
  mcp_plugin_report_problem (plugin, problem);
}

static gboolean
add_api (McpPlugin *plugin, HttpApi *api, GError **error)
{
  HttpService *service = get_service (plugin);

  if (service->base_url == NULL)
    {
      if (api->server_url == NULL)
        {
          g_set_error_literal (
              error, MCP_ERROR, MCP_ERROR_FAILED,
              _ ("the document has no absolute server URL, so the setting “base_url” is needed"));
          return FALSE;
        }
      if (!http_service_set_base_url (service, api->server_url, error))
        return FALSE;
    }

  for (guint i = 0; i < api->operations->len; i++)
    add_operation (plugin, g_ptr_array_index (api->operations, i));

  return TRUE;
}

static void
on_api_loaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpPlugin) plugin = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (HttpApi) api = http_api_load_finish (result, &error);

  /* Declared tools come last, so that they replace operations of the same name. */
  if (api != NULL && add_api (plugin, api, &error))
    add_declared_tools (plugin, get_service (plugin), &error);
  else
    mcp_plugin_locate_error (plugin, NULL, "openapi", &error);

  mcp_plugin_finish_load (plugin, error);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  const char *openapi = http_json_get_string (mcp_plugin_get_settings (plugin), "openapi");
  HttpService *service = http_service_new (plugin, error);
  g_autofree char *path = NULL;

  if (service == NULL)
    return FALSE;
  g_object_set_data_full (G_OBJECT (plugin), "http-service", service,
                          (GDestroyNotify) http_service_free);

  if (service->web != NULL && !add_fetch (plugin, service, error))
    return FALSE;

  if (openapi != NULL)
    {
      path = mcp_plugin_resolve_path (plugin, openapi);
      mcp_plugin_defer_load (plugin);
      http_api_load_async (path, service, on_api_loaded, g_object_ref (plugin));
      return TRUE;
    }

  if (service->web == NULL && mcp_plugin_get_declared_tools (plugin)->len == 0)
    {
      g_set_error_literal (
          error, MCP_ERROR, MCP_ERROR_FAILED,
          _ ("There is nothing to serve: declare “tools”, or set “openapi” or “allow_hosts”"));
      return FALSE;
    }

  return add_declared_tools (plugin, service, error);
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
