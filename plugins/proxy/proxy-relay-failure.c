/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns what went wrong with the upstream into the failure that our client gets. */

#include "config.h"

#include "proxy-relay.h"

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

void
relay_mark_unsent (McpRequest *request)
{
  set_detail (request, "phase", "\"restart\"");
  set_detail (request, "started", "false");
  set_detail (request, "retryable", "true");
}

/* These are about the exchange with the upstream, and our client could do nothing about them. */
static gboolean
is_about_the_link (const GError *error)
{
  return error->code == MCP_PROTOCOL_ERROR_PARSE ||
         error->code == MCP_PROTOCOL_ERROR_INVALID_REQUEST ||
         error->code == MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND ||
         error->code == MCP_PROTOCOL_ERROR_HEADER_MISMATCH ||
         error->code == MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION;
}

static GError *
translate_protocol_error (Relay *self)
{
  McpListKind kind = self->route->kind;
  gboolean is_read = (kind == MCP_LIST_KIND_RESOURCES || kind == MCP_LIST_KIND_TEMPLATES) &&
                     mcp_request_get_completion_argument (self->request, NULL) == NULL;
  GError *error = g_error_copy (self->error);

  /* The stateless era's code for it. Our server picks the one for its client. */
  if (is_read && error->code == MCP_PROTOCOL_ERROR_INVALID_PARAMS)
    error->code = MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND;

  return error;
}

static GError *
translate_client_error (Relay *self)
{
  Proxy *proxy = self->route->proxy;
  McpError code = proxy->has_child ? MCP_ERROR_PLUGIN_CRASHED : MCP_ERROR_UPSTREAM_ERROR;
  const char *cause = self->error->message;

  switch (self->error->domain == MCP_CLIENT_ERROR ? self->error->code : -1)
    {
    case MCP_CLIENT_ERROR_UNREACHABLE:
      set_detail (self->request, "retryable", "true");
      break;
    case MCP_CLIENT_ERROR_CLOSED:
      cause = proxy->last_failure != NULL ? proxy->last_failure : cause;
      break;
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
      set_detail (self->request, "retryable", "false");
    }

  return g_error_new (MCP_ERROR, code, "Plugin \"%s\": %s", mcp_plugin_get_name (proxy->plugin),
                      cause);
}

void
relay_return_failure (Relay *self)
{
  JsonNode *data = self->call != NULL ? mcp_call_get_error_data (self->call) : NULL;
  gboolean from_peer = self->error->domain == MCP_PROTOCOL_ERROR;
  gboolean passes = from_peer && !is_about_the_link (self->error);
  g_autoptr (GError) error = NULL;

  /* The client's own data is the HTTP status. */
  if (data != NULL && JSON_NODE_HOLDS_OBJECT (data) && (passes || !from_peer))
    json_object_foreach_member (json_node_get_object (data), copy_detail, self->request);

  error = passes ? translate_protocol_error (self) : translate_client_error (self);
  mcp_request_return_error (self->request, error);
}
