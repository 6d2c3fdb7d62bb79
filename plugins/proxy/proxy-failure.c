/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-failure.h"

#include "proxy-util.h"

static void
set_detail (McpRequest *request, const char *key, const char *json)
{
  g_autoptr (JsonNode) value = mcp_json_parse (json, -1, NULL);

  mcp_request_set_failure_detail (request, key, value);
}

static void
copy_detail (JsonObject *data, const char *key, JsonNode *value, gpointer request)
{
  mcp_request_set_failure_detail (request, key, value);
}

static McpError
get_kind_of_loss (McpPlugin *plugin)
{
  return json_object_has_member (mcp_plugin_get_settings (plugin), "command")
             ? MCP_ERROR_PLUGIN_CRASHED
             : MCP_ERROR_UPSTREAM_ERROR;
}

static void
return_failure (McpRequest *request, McpPlugin *plugin, McpError code, const char *cause)
{
  g_autoptr (GError) error =
      g_error_new (MCP_ERROR, code, "Plugin \"%s\": %s", mcp_plugin_get_name (plugin), cause);

  mcp_request_return_error (request, error);
}

void
proxy_failure_return (McpRequest *request, McpPlugin *plugin, const GError *error, JsonNode *data)
{
  JsonObject *details = mcp_json_node_get_object (data);
  McpError code = get_kind_of_loss (plugin);

  if (details != NULL)
    json_object_foreach_member (details, copy_detail, request);

  switch (error->domain == MCP_CLIENT_ERROR ? error->code : -1)
    {
    case MCP_CLIENT_ERROR_UNREACHABLE:
      set_detail (request, "retryable", "true");
      break;
    case MCP_CLIENT_ERROR_CLOSED:
    case MCP_CLIENT_ERROR_DISCONNECTED:
      break;
    case MCP_CLIENT_ERROR_REFUSED:
      code = MCP_ERROR_UPSTREAM_ERROR;
      break;
    case MCP_CLIENT_ERROR_UNANSWERED:
    case MCP_CLIENT_ERROR_TASK_CANCELLED:
      code = MCP_ERROR_FAILED;
      break;
    default:
      code = MCP_ERROR_UPSTREAM_ERROR;
      set_detail (request, "retryable", "false");
    }

  return_failure (request, plugin, code, error->message);
}

void
proxy_failure_return_unsent (McpRequest *request, McpPlugin *plugin, const GError *cause)
{
  g_autofree char *message = NULL;

  set_detail (request, "retryable", "true");
  if (cause->domain == MCP_ERROR)
    {
      return_failure (request, plugin, cause->code, cause->message);
      return;
    }

  message = g_strconcat ("The server is down and will be restarted. ", cause->message, NULL);
  return_failure (request, plugin, get_kind_of_loss (plugin), message);
}

void
proxy_failure_mark_unsent (McpRequest *request)
{
  set_detail (request, "phase", "\"restart\"");
  set_detail (request, "started", "false");
  set_detail (request, "retryable", "true");
}
