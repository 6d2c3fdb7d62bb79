/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/methods/mcp-methods-private.h"

/* Methods that the protocol does not define. */

static McpEntry *
find_method (McpRequest *request, guint64 after)
{
  const McpInvocation *call = mcp_request_get_invocation (request);

  return mcp_catalog_find_method (call->services->catalog, call->peer, call->scopes,
                                  mcp_request_get_method (request), after);
}

gboolean
mcp_serve_custom (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpEntry *entry = find_method (request, 0);

  /* What is still loading may have this very name. */
  if ((entry == NULL || !g_str_equal (entry->key, call->name)) &&
      mcp_loading_wait (call->services->loading, request, MCP_WAIT_FEATURE))
    return TRUE;

  if (entry == NULL)
    {
      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND,
                   "Method not found: %.200s", call->name);
      return FALSE;
    }

  if (!mcp_request_bind (request, entry, error))
    return FALSE;

  call->arguments = call->params ?: mcp_json_document_new_object (call->document);
  mcp_request_run (request);
  return TRUE;
}

/**
 * mcp_request_pass_on:
 * @self: a request for a [class@CustomMethod] that is not blocking
 *
 * Hands the request to the next custom method whose name matches, with what is left of its
 * deadline. Call it on the main context of the server.
 *
 * Returns: `FALSE` if there is none, so that the caller still has to answer
 *
 * Since: 1.2
 */
gboolean
mcp_request_pass_on (McpRequest *self)
{
  McpEntry *next;

  g_return_val_if_fail (MCP_IS_REQUEST (self), FALSE);
  g_return_val_if_fail (MCP_IS_CUSTOM_METHOD (mcp_request_get_feature (self)), FALSE);
  g_return_val_if_fail (!mcp_feature_get_blocking (mcp_request_get_feature (self)), FALSE);
  g_return_val_if_fail (!mcp_request_is_intercepted (self), FALSE);

  if (mcp_request_get_state (self) != MCP_REQUEST_RUNNING)
    return FALSE;

  next = find_method (self, mcp_request_get_entry (self)->serial);
  if (next != NULL)
    mcp_request_move (self, next);

  return next != NULL;
}
