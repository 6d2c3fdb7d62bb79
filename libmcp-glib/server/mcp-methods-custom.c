/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "server/mcp-methods-private.h"

/* Methods that the protocol does not define. */

McpEntry *
mcp_find_custom_method (McpRequest *request, guint64 after)
{
  const McpShelf *shelf = &request->server->catalog.shelves[MCP_SHELF_METHODS];
  const char *name = mcp_request_get_method (request);
  McpEntry *denied = NULL;

  for (guint i = mcp_shelf_find_after (shelf, after); i < shelf->entries->len; i++)
    {
      McpEntry *entry = g_ptr_array_index (shelf->entries, i);

      if (!mcp_entry_is_for (entry, request->peer) || !g_pattern_match_simple (entry->key, name))
        continue;
      if (mcp_scopes_cover (request->scopes, mcp_feature_get_scopes (entry->feature)))
        return entry;

      /* One that has this very name tells the client which scopes it lacks. */
      if (after == 0 && denied == NULL && g_str_equal (entry->key, name))
        denied = entry;
    }

  return denied;
}

gboolean
mcp_serve_custom (McpRequest *request, GError **error)
{
  McpEntry *entry = mcp_find_custom_method (request, 0);

  /* What is still loading may have this very name. */
  if ((entry == NULL || !g_str_equal (entry->key, request->name)) &&
      mcp_catalog_wait (&request->server->catalog, request, MCP_WAIT_FEATURE))
    return TRUE;

  if (entry == NULL)
    {
      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND,
                   "Method not found: %.200s", request->name);
      return FALSE;
    }

  if (!mcp_request_bind_entry (request, entry, error))
    return FALSE;

  request->arguments = request->params ?: mcp_json_document_new_object (request->document);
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
  McpEntry *last;

  g_return_val_if_fail (MCP_IS_REQUEST (self), FALSE);
  g_return_val_if_fail (
      MCP_IS_CUSTOM_METHOD (self->feature) && !mcp_feature_get_blocking (self->feature), FALSE);
  g_return_val_if_fail (!self->intercepted, FALSE);

  if (mcp_request_get_state (self) != MCP_REQUEST_RUNNING)
    return FALSE;

  last = self->entry;
  next = mcp_find_custom_method (self, last->serial);
  if (next == NULL)
    return FALSE;

  mcp_request_release_slot (self);
  mcp_request_set_state (self, MCP_REQUEST_WAITING);
  self->entry = mcp_entry_ref (next);
  g_set_object (&self->feature, next->feature);
  mcp_request_admit (self);
  mcp_entry_unref (last);
  return TRUE;
}
