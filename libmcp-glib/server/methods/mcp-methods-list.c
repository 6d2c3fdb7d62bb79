/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "server/mcp-peer-private.h"
#include "server/methods/mcp-methods-private.h"
#include "json/mcp-json-writer-private.h"

/* A cursor holds the serial of the last entry of its page. Entries that come and go in between
 * therefore make no other entry repeat or go missing. */
#define CURSOR_PREFIX "after-"

/* A page also ends at this size, which is well inside any client's limit. */
#define MAX_PAGE_BYTES (2 * 1024 * 1024)

static gboolean
read_cursor (McpRequest *request, guint64 *serial, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  const McpJson *cursor = mcp_json_get (call->params, "cursor");
  const char *text = mcp_json_as_string (cursor);

  *serial = 0;
  if (cursor == NULL || cursor->kind == MCP_JSON_NULL)
    return TRUE;

  if (text == NULL || !g_str_has_prefix (text, CURSOR_PREFIX) ||
      !g_ascii_string_to_unsigned (text + strlen (CURSOR_PREFIX), 10, 1, G_MAXINT64, serial, NULL))
    return mcp_invalid_params (error, "The cursor is not one that this server gave out");
  return TRUE;
}

static gboolean
serve_list (McpRequest *request, McpFeatureKind kind, const char *member, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpServices *services = call->services;
  GPtrArray *entries = mcp_catalog_get_entries (services->catalog, kind);
  gboolean is_named = kind == MCP_FEATURE_KIND_TOOL || kind == MCP_FEATURE_KIND_PROMPT;
  gboolean is_common = call->caller == NULL;
  guint n_listed = 0;
  McpReply reply;
  guint64 serial;
  guint next;

  if (!read_cursor (request, &serial, error))
    return FALSE;
  if (serial == 0 && !mcp_request_has_waited (request))
    mcp_peer_emit_listing (call->peer, call->method->name);
  if (mcp_request_get_state (request) == MCP_REQUEST_DONE ||
      (serial == 0 && mcp_loading_wait (call->services->loading, request, MCP_WAIT_LIST)))
    return TRUE;

  mcp_peer_note_listed (call->peer);
  mcp_reply_begin (&reply, call);
  mcp_json_begin_array (reply.text, member);

  for (next = mcp_catalog_find_after (services->catalog, kind, serial); next < entries->len; next++)
    {
      const McpEntry *entry = g_ptr_array_index (entries, next);

      if (kind == MCP_FEATURE_KIND_TOOL && services->lists_only_pinned_tools &&
          !entry->feature->pinned)
        continue;

      is_common = is_common && entry->peer == NULL;
      if (!mcp_entry_is_for (entry, call->peer) ||
          !mcp_scopes_cover (call->scopes, mcp_feature_get_scopes (entry->feature)))
        continue;
      if (n_listed == services->policy.page_size ||
          (n_listed > 0 && reply.text->len >= MAX_PAGE_BYTES))
        break;

      mcp_json_add_key (reply.text, NULL);
      mcp_feature_write (entry->feature, is_named ? entry->key : NULL, call->revision, reply.text);
      serial = entry->serial;
      n_listed++;
    }

  mcp_json_end_array (reply.text);
  if (next < entries->len)
    {
      g_autofree char *cursor = g_strdup_printf (CURSOR_PREFIX "%" G_GUINT64_FORMAT, serial);

      mcp_json_add_string (reply.text, "nextCursor", cursor);
    }

  /* A list that is still growing is stale at once. */
  mcp_reply_add_cache_hints (
      &reply, call,
      mcp_loading_is_active (call->services->loading, call->peer) ? 0 : services->policy.cache_ttl,
      is_common);
  mcp_request_succeed (request, &reply);
  return TRUE;
}

gboolean
mcp_serve_list_tools (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_FEATURE_KIND_TOOL, "tools", error);
}

gboolean
mcp_serve_list_resources (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_FEATURE_KIND_RESOURCE, "resources", error);
}

gboolean
mcp_serve_list_templates (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_FEATURE_KIND_TEMPLATE, "resourceTemplates", error);
}

gboolean
mcp_serve_list_prompts (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_FEATURE_KIND_PROMPT, "prompts", error);
}
