/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-tool-private.h"
#include "protocol/mcp-uri-template-private.h"
#include "server/methods/mcp-methods-private.h"

/* The methods that reach a handler: look-up, then validation, then admission. */

#define MAX_KEY_LENGTH 255

static gboolean
wait_or_refuse (McpRequest *request, int code, const char *what, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  McpLoading *loading = call->services->loading;

  if (mcp_loading_wait (loading, request, MCP_WAIT_FEATURE))
    return TRUE;

  g_set_error (error, MCP_PROTOCOL_ERROR, code, "%s: %.200s%s", what, call->name,
               mcp_loading_explain (loading, call->peer));

  return FALSE;
}

static gboolean
read_arguments (McpRequest *request, const McpJson *holder, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  g_autofree char *path = NULL;

  call->arguments = mcp_json_get (holder, "arguments");
  if (call->arguments == NULL || call->arguments->kind == MCP_JSON_NULL)
    call->arguments = mcp_json_document_new_object (call->document);
  if (call->arguments->kind != MCP_JSON_OBJECT)
    return mcp_invalid_params (error, "\"arguments\" must be an object");

  if (mcp_json_document_has_nul (call->document) && !mcp_feature_is_foreign (call->feature))
    path = mcp_json_find_nul (call->arguments);
  if (path == NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "“%.200s” holds the character U+0000, which arguments cannot have", path);
  return FALSE;
}

static gboolean
read_idempotency_key (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  const McpJson *key = mcp_request_get_parent (request) == NULL
                           ? mcp_json_get (call->meta, MCP_META_IDEMPOTENCY_KEY)
                           : NULL;

  if (key == NULL && mcp_tool_get_idempotency (MCP_TOOL (call->feature)))
    key = mcp_json_get (call->arguments, MCP_TOOL_IDEMPOTENCY_ARGUMENT);
  if (key == NULL || key->kind == MCP_JSON_NULL || call->services->is_delegate)
    return TRUE;

  if (mcp_json_as_string (key) == NULL || key->length == 0 || key->length > MAX_KEY_LENGTH)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "An idempotency key is a string of 1 to %d bytes", MAX_KEY_LENGTH);
      return FALSE;
    }

  call->idempotency_key = g_strdup (key->string);
  return TRUE;
}

/* In the stateless era, takes up where the request before left off. */
static gboolean
restore_rounds_and_run (McpRequest *request, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (request);

  if (mcp_request_get_parent (request) == NULL && mcp_invocation_is_stateless (call))
    {
      const McpJson *answers = mcp_json_get (call->params, "inputResponses");
      const McpJson *state = mcp_json_get (call->params, "requestState");
      gboolean has_state = state != NULL && state->kind != MCP_JSON_NULL;

      if (answers != NULL && answers->kind != MCP_JSON_OBJECT)
        return mcp_invalid_params (error, "\"inputResponses\" must be an object");
      if (has_state && mcp_json_as_string (state) == NULL)
        return mcp_invalid_params (error, "\"requestState\" must be a string");
      if (has_state &&
          !mcp_rounds_unseal (mcp_request_get_rounds (request), call, state->string, error))
        return FALSE;
    }

  mcp_request_run (request);

  return TRUE;
}

static gboolean
run_tool (McpRequest *request, GError **error)
{
  return read_idempotency_key (request, error) && restore_rounds_and_run (request, error);
}

gboolean
mcp_serve_call_tool (McpRequest *request, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  McpEntry *entry =
      mcp_catalog_lookup (call->services->catalog, call->peer, MCP_FEATURE_KIND_TOOL, call->name);

  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_INVALID_PARAMS, "Unknown tool", error);
  if (!mcp_request_bind (request, entry, error))
    return FALSE;

  mcp_entry_get_stats (entry, call->services->stats)->in_flight++;

  return read_arguments (request, call->params, error) &&
         mcp_check_arguments (request, run_tool, error);
}

gboolean
mcp_serve_read_resource (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpCatalog *catalog = call->services->catalog;
  g_autoptr (JsonObject) variables = NULL;
  McpEntry *entry = mcp_catalog_find_resource (catalog, call->peer, call->name, &variables);

  if (entry == NULL && strlen (call->name) > MCP_URI_TEMPLATE_MAX_URI)
    return mcp_invalid_params (error, "A URI has at most %d bytes", MCP_URI_TEMPLATE_MAX_URI);
  if (entry == NULL && mcp_loading_wait (call->services->loading, request, MCP_WAIT_FEATURE))
    return TRUE;
  if (entry == NULL)
    entry = mcp_catalog_find_method (catalog, call->peer, call->scopes, call->method->name, 0);
  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND, "Resource not found",
                           error);

  if (variables != NULL)
    {
      call->arguments_node = json_node_init_object (json_node_alloc (), variables);
      mcp_invocation_take_arguments (call, mcp_json_document_new_from_node (call->arguments_node));
    }
  else
    {
      call->arguments = mcp_json_document_new_object (call->document);
    }

  return mcp_request_bind (request, entry, error) && restore_rounds_and_run (request, error);
}

gboolean
mcp_serve_get_prompt (McpRequest *request, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  McpEntry *entry =
      mcp_catalog_lookup (call->services->catalog, call->peer, MCP_FEATURE_KIND_PROMPT, call->name);

  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_INVALID_PARAMS, "Unknown prompt", error);

  return mcp_request_bind (request, entry, error) &&
         read_arguments (request, call->params, error) &&
         mcp_check_arguments (request, restore_rounds_and_run, error);
}

gboolean
mcp_serve_complete (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpCatalog *catalog = call->services->catalog;
  const McpJson *ref = mcp_json_get (call->params, "ref");
  const char *type = mcp_json_get_string (ref, "type");
  gboolean is_prompt = g_strcmp0 (type, "ref/prompt") == 0;
  const char *typed;
  McpEntry *entry;

  if (is_prompt || g_strcmp0 (type, "ref/resource") == 0)
    call->name = mcp_json_get_string (ref, is_prompt ? "name" : "uri");
  if (call->name == NULL)
    return mcp_invalid_params (error, "\"ref\" must name a prompt or a resource template");
  if (mcp_request_get_completion_argument (request, &typed) == NULL || typed == NULL)
    return mcp_invalid_params (error, "\"argument\" needs the strings \"name\" and \"value\"");

  entry = mcp_catalog_lookup (catalog, call->peer,
                              is_prompt ? MCP_FEATURE_KIND_PROMPT : MCP_FEATURE_KIND_TEMPLATE,
                              call->name);
  if (entry == NULL && !is_prompt)
    entry = mcp_catalog_lookup (catalog, call->peer, MCP_FEATURE_KIND_RESOURCE, call->name);
  if (entry == NULL)
    return wait_or_refuse (request, MCP_PROTOCOL_ERROR_INVALID_PARAMS,
                           is_prompt ? "Unknown prompt" : "Unknown resource template", error);

  if (!mcp_request_bind (request, entry, error))
    return FALSE;
  if (!read_arguments (request, mcp_json_get (call->params, "context"), error))
    return FALSE;

  if (entry->complete.handler != NULL)
    mcp_request_run (request);
  else
    mcp_request_succeed_with (request,
                              "\"completion\":{\"values\":[],\"total\":0,\"hasMore\":false}");
  return TRUE;
}
