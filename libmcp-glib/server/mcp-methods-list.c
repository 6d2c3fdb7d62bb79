/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"

/* A cursor holds the serial of the last entry of its page. Entries that come and go in between
 * therefore make no other entry repeat or go missing. */
#define CURSOR_PREFIX "after-"

/* A page also ends at this size, which is well inside any client's limit. */
#define MAX_PAGE_BYTES (2 * 1024 * 1024)

static gboolean
read_cursor (McpRequest *request, guint64 *serial, GError **error)
{
  const McpJson *cursor = mcp_json_get (request->params, "cursor");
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
serve_list (McpRequest *request, McpShelfKind kind, const char *member, GError **error)
{
  McpServer *server = request->server;
  const McpShelf *shelf = &server->catalog.shelves[kind];
  McpReply reply;
  guint64 serial;
  guint first;
  guint next;

  if (!read_cursor (request, &serial, error))
    return FALSE;
  if (serial == 0 && mcp_catalog_wait (&server->catalog, request))
    return TRUE;

  mcp_reply_begin (&reply, request, mcp_server_take_buffer (server));
  mcp_member_write (reply.text, member, "[");

  first = mcp_shelf_find_after (shelf, serial);
  for (next = first; next < shelf->entries->len && next - first < server->policy.page_size &&
                     (next == first || reply.text->len < MAX_PAGE_BYTES);
       next++)
    {
      const McpEntry *entry = g_ptr_array_index (shelf->entries, next);
      gboolean is_named = kind == MCP_SHELF_TOOLS || kind == MCP_SHELF_PROMPTS;

      if (next > first)
        MCP_JSON_APPEND (reply.text, ",");
      mcp_feature_write (entry->feature, is_named ? entry->key : NULL, request->revision,
                         reply.text);
      serial = entry->serial;
    }

  MCP_JSON_APPEND (reply.text, "]");
  if (next < shelf->entries->len)
    g_string_append_printf (reply.text,
                            ",\"nextCursor\":\"" CURSOR_PREFIX "%" G_GUINT64_FORMAT "\"", serial);

  /* A list that is still growing is stale at once. */
  mcp_reply_add_cache_hints (&reply, request,
                             server->catalog.n_loading > 0 ? 0 : server->policy.cache_ttl,
                             request->caller == NULL);
  mcp_request_succeed (request, &reply);
  return TRUE;
}

gboolean
mcp_serve_list_tools (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_SHELF_TOOLS, "tools", error);
}

gboolean
mcp_serve_list_resources (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_SHELF_RESOURCES, "resources", error);
}

gboolean
mcp_serve_list_templates (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_SHELF_TEMPLATES, "resourceTemplates", error);
}

gboolean
mcp_serve_list_prompts (McpRequest *request, GError **error)
{
  return serve_list (request, MCP_SHELF_PROMPTS, "prompts", error);
}
