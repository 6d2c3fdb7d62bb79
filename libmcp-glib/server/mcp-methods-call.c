/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-prompt-private.h"
#include "protocol/mcp-resource-private.h"
#include "protocol/mcp-tool-private.h"
#include "protocol/mcp-uri-template-private.h"
#include "server/mcp-idempotency-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-rounds-private.h"

/* The methods that reach a handler: look-up, then validation, then admission. */

static gboolean
wait_or_refuse (McpRequest *request, int code, const char *what, GError **error)
{
  McpCatalog *catalog = &request->server->catalog;

  if (mcp_catalog_wait (catalog, request, MCP_WAIT_FEATURE))
    return TRUE;

  g_set_error (
      error, MCP_PROTOCOL_ERROR, code, "%s: %.200s%s", what, request->name,
      mcp_catalog_is_loading (catalog, request->peer) ? " (some plugins are still starting)" : "");
  return FALSE;
}

gboolean
mcp_request_bind_entry (McpRequest *request, McpEntry *entry, GError **error)
{
  if (request->parent == NULL &&
      !mcp_reply_sink_check (request->sink, entry->feature, request->params, error))
    return FALSE;
  if (request->parent != NULL && !mcp_scopes_cover (request->scopes, entry->feature->scopes))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "This needs a token with the scopes: %s",
                   entry->feature->scopes);
      return FALSE;
    }

  request->entry = mcp_entry_ref (entry);
  request->feature = g_object_ref (entry->feature);

  if (entry->feature->timeout > 0)
    request->timeout = entry->feature->timeout;
  else if (mcp_bulkhead_get_timeout (entry->bulkhead) > 0)
    request->timeout = mcp_bulkhead_get_timeout (entry->bulkhead);

  /* It has waited for its plugin, which has a limit of its own. */
  if (request->indexed)
    {
      request->epoch = g_get_monotonic_time ();
      mcp_request_watch_deadline (request);
    }

  return TRUE;
}

static gboolean
read_arguments (McpRequest *request, const McpJson *holder, GError **error)
{
  g_autofree char *path = NULL;

  request->arguments = mcp_json_get (holder, "arguments");
  if (request->arguments == NULL || request->arguments->kind == MCP_JSON_NULL)
    request->arguments = mcp_json_document_new_object (request->document);
  if (request->arguments->kind != MCP_JSON_OBJECT)
    return mcp_invalid_params (error, "\"arguments\" must be an object");

  if (mcp_json_document_has_nul (request->document) && !mcp_feature_is_foreign (request->feature))
    path = mcp_json_find_nul (request->arguments);
  if (path == NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "“%.200s” holds the character U+0000, which arguments cannot have", path);
  return FALSE;
}

gboolean
mcp_request_check_arguments (McpRequest *self, GError **error)
{
  if (self->arguments->kind != MCP_JSON_OBJECT)
    return mcp_invalid_params (error, "\"arguments\" must be an object");
  if (mcp_feature_is_foreign (self->feature))
    return TRUE;
  if (self->method->kind == MCP_REQUEST_KIND_TOOL)
    return mcp_tool_check_arguments (MCP_TOOL (self->feature),
                                     self->arguments_document ?: self->document, self->arguments,
                                     self->server->policy.coerce_arguments, error);
  return self->method->kind != MCP_REQUEST_KIND_PROMPT ||
         mcp_prompt_check_arguments (MCP_PROMPT (self->feature), self->arguments, error);
}

gboolean
mcp_serve_call_tool (McpRequest *request, GError **error)
{
  McpEntry *entry =
      mcp_catalog_lookup (&request->server->catalog, request->peer, MCP_SHELF_TOOLS, request->name);

  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_INVALID_PARAMS, "Unknown tool", error);

  if (!mcp_request_bind_entry (request, entry, error))
    return FALSE;
  mcp_stats_call_started (request);
  if (!read_arguments (request, request->params, error) ||
      !mcp_request_check_arguments (request, error) || !mcp_idempotency_read_key (request, error) ||
      !mcp_rounds_restore (request, error))
    return FALSE;

  mcp_request_run (request);
  return TRUE;
}

static void
use_variables (McpRequest *request, JsonObject *variables)
{
  request->arguments_node = json_node_init_object (json_node_alloc (), variables);
  request->arguments_document = mcp_json_document_new_from_node (request->arguments_node);
  request->arguments = mcp_json_document_get_root (request->arguments_document);
}

gboolean
mcp_serve_read_resource (McpRequest *request, GError **error)
{
  g_autoptr (JsonObject) variables = NULL;
  McpCatalog *catalog = &request->server->catalog;
  McpEntry *entry = mcp_catalog_find_resource (catalog, request->peer, request->name, &variables);

  if (variables != NULL)
    use_variables (request, variables);
  else
    request->arguments = mcp_json_document_new_object (request->document);

  if (entry == NULL && strlen (request->name) > MCP_URI_TEMPLATE_MAX_URI)
    return mcp_invalid_params (error, "A URI has at most %d bytes", MCP_URI_TEMPLATE_MAX_URI);
  if (entry == NULL && mcp_catalog_wait (catalog, request, MCP_WAIT_FEATURE))
    return TRUE;
  if (entry == NULL)
    entry = mcp_find_custom_method (request, 0);
  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND, "Resource not found",
                           error);

  if (!mcp_request_bind_entry (request, entry, error))
    return FALSE;
  if (!mcp_rounds_restore (request, error))
    return FALSE;

  mcp_request_run (request);
  return TRUE;
}

gboolean
mcp_serve_get_prompt (McpRequest *request, GError **error)
{
  McpEntry *entry = mcp_catalog_lookup (&request->server->catalog, request->peer, MCP_SHELF_PROMPTS,
                                        request->name);

  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_INVALID_PARAMS, "Unknown prompt", error);

  if (!mcp_request_bind_entry (request, entry, error))
    return FALSE;
  if (!read_arguments (request, request->params, error) ||
      !mcp_request_check_arguments (request, error) || !mcp_rounds_restore (request, error))
    return FALSE;

  mcp_request_run (request);
  return TRUE;
}

gboolean
mcp_serve_complete (McpRequest *request, GError **error)
{
  McpCatalog *catalog = &request->server->catalog;
  const McpJson *ref = mcp_json_get (request->params, "ref");
  const char *type = mcp_json_get_string (ref, "type");
  gboolean is_prompt = g_strcmp0 (type, "ref/prompt") == 0;
  const char *typed;
  McpEntry *entry;

  if (is_prompt || g_strcmp0 (type, "ref/resource") == 0)
    request->name = mcp_json_get_string (ref, is_prompt ? "name" : "uri");
  if (request->name == NULL)
    return mcp_invalid_params (error, "\"ref\" must name a prompt or a resource template");
  if (mcp_request_get_completion_argument (request, &typed) == NULL || typed == NULL)
    return mcp_invalid_params (error, "\"argument\" needs the strings \"name\" and \"value\"");

  entry = mcp_catalog_lookup (catalog, request->peer,
                              is_prompt ? MCP_SHELF_PROMPTS : MCP_SHELF_TEMPLATES, request->name);
  if (entry == NULL && !is_prompt)
    entry = mcp_catalog_lookup (catalog, request->peer, MCP_SHELF_RESOURCES, request->name);
  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_INVALID_PARAMS,
                           is_prompt ? "Unknown prompt" : "Unknown resource template", error);

  if (!mcp_request_bind_entry (request, entry, error))
    return FALSE;
  if (!read_arguments (request, mcp_json_get (request->params, "context"), error))
    return FALSE;

  if (entry->complete.handler != NULL)
    mcp_request_run (request);
  else
    mcp_request_succeed_with (request,
                              "\"completion\":{\"values\":[],\"total\":0,\"hasMore\":false}");
  return TRUE;
}
