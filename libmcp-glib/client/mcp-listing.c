/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-listing-private.h"

#include <glib/gi18n-lib.h>

#include "client/mcp-outputs-private.h"
#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-prompt.h"
#include "protocol/mcp-resource.h"
#include "protocol/mcp-tool-private.h"
#include "runtime/mcp-turn-private.h"

#define MAX_PAGES 10000
#define MAX_ITEMS 200000

static const struct
{
  const char *method;
  const char *member;
  const char *capability;
  GType (*get_type) (void);
} kinds[] = {
  [MCP_LIST_KIND_TOOLS] = { "tools/list", "tools", "tools", mcp_tool_get_type },
  [MCP_LIST_KIND_RESOURCES] = { "resources/list", "resources", "resources", mcp_resource_get_type },
  [MCP_LIST_KIND_TEMPLATES] = { "resources/templates/list", "resourceTemplates", "resources",
                                mcp_resource_get_type },
  [MCP_LIST_KIND_PROMPTS] = { "prompts/list", "prompts", "prompts", mcp_prompt_get_type },
};

typedef struct
{
  McpListKind kind;
  GPtrArray *items;
  GHashTable *outputs;
  GHashTable *cursors; /* digests, since the server could make them huge or collide */
  gboolean saw_empty_cursor;
  McpOperationFunc done;

  /* The page that is being read. */
  McpJsonDocument *document;
  const McpJson *next;
  const char *cursor;
} Listing;

static void request_page (McpOperation *operation, const char *params);

static void
listing_free (gpointer data)
{
  Listing *listing = data;

  g_clear_pointer (&listing->items, g_ptr_array_unref);
  g_clear_pointer (&listing->document, mcp_json_document_unref);
  g_hash_table_unref (listing->cursors);
  g_hash_table_unref (listing->outputs);
  g_free (listing);
}

static void
attach_listing (McpOperation *operation, McpListKind kind, McpOperationFunc done)
{
  Listing *listing = g_new0 (Listing, 1);

  listing->kind = kind;
  listing->items = g_ptr_array_new_with_free_func (g_object_unref);
  listing->cursors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  listing->outputs = mcp_outputs_new ();
  listing->done = done;
  mcp_operation_set_data (operation, listing, listing_free);
}

static gboolean
mirrors_headers (McpConnection *connection, McpListKind kind)
{
  return kind == MCP_LIST_KIND_TOOLS && mcp_connection_is_connectionless (connection) &&
         mcp_connection_is_stateless (connection);
}

/* The application owns the listed tool, so the client keeps one of its own. */
static gboolean
remember_headers (McpConnection *connection,
                  McpTool *tool,
                  const McpJson *definition,
                  GError **error)
{
  const char *name = mcp_feature_get_name (MCP_FEATURE (tool));
  guint n_headers = 0;

  if (!mcp_tool_check_headers (tool, error))
    return FALSE;

  mcp_tool_get_headers (tool, &n_headers);
  mcp_connection_set_header_tool (connection, name, n_headers > 0 ? definition : NULL);
  return TRUE;
}

/* One bad definition does not cost the others. */
static void
add_item (McpConnection *connection, Listing *listing, const McpJson *definition)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpFeature) item =
      mcp_feature_new_from_value (kinds[listing->kind].get_type (), definition, &error);
  const char *name = mcp_json_get_string (definition, "name");

  if (item == NULL || (mirrors_headers (connection, listing->kind) &&
                       !remember_headers (connection, MCP_TOOL (item), definition, &error)))
    {
      g_message (_ ("Left \"%.64s\" out of the server's %s: %s"), name != NULL ? name : "",
                 kinds[listing->kind].member, error->message);
      return;
    }

  if (listing->kind == MCP_LIST_KIND_TOOLS &&
      mcp_connection_get_settings (connection)->validate_results)
    mcp_outputs_add (listing->outputs, definition);
  g_ptr_array_add (listing->items, g_steal_pointer (&item));
}

static gboolean
starts_over (Listing *listing, const McpJson *items)
{
  const McpJson *first = mcp_json_first (items);
  g_autoptr (McpFeature) item = NULL;

  if (first == NULL || listing->items->len == 0)
    return first == NULL;

  item = mcp_feature_new_from_value (kinds[listing->kind].get_type (), first, NULL);
  return item != NULL &&
         g_str_equal (mcp_feature_get_key (item), mcp_feature_get_key (listing->items->pdata[0]));
}

/* Returns whether it is new. */
static gboolean
remember_cursor (Listing *listing, const char *cursor)
{
  listing->saw_empty_cursor |= *cursor == '\0';
  return g_hash_table_add (listing->cursors,
                           g_compute_checksum_for_string (G_CHECKSUM_SHA256, cursor, -1));
}

static void
read_page (McpOperation *operation)
{
  Listing *listing = mcp_operation_get_data (operation);
  const char *member = kinds[listing->kind].member;
  const char *cursor = listing->cursor;
  gint64 turn = mcp_turn_begin ();
  g_autoptr (GString) params = NULL;

  for (; listing->next != NULL && !mcp_turn_is_over (turn); listing->next = listing->next->next)
    add_item (mcp_operation_get_connection (operation), listing, listing->next);

  if (listing->next != NULL)
    mcp_operation_delay (operation, 0, read_page);
  else if (cursor != NULL && !remember_cursor (listing, cursor))
    mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The pages of the server's %s go round in a circle", member);
  else if (g_hash_table_size (listing->cursors) >= MAX_PAGES || listing->items->len > MAX_ITEMS)
    mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server's %s pass the limit of %d pages or %d entries", member,
                            MAX_PAGES, MAX_ITEMS);
  else if (cursor == NULL)
    listing->done (operation);
  else
    {
      params = g_string_new (NULL);
      mcp_json_add_string (params, "cursor", cursor);
      request_page (operation, params->str);
    }
}

static void
on_page (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  Listing *listing = mcp_operation_get_data (operation);
  const char *member = kinds[listing->kind].member;
  const McpJson *items = mcp_json_get (result, member);

  /* Servers in Go write an empty list as null. */
  if (!mcp_json_is (items, MCP_JSON_ARRAY) && !mcp_json_is (items, MCP_JSON_NULL))
    {
      mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_INVALID_REPLY,
                              "The server's list has no array \"%s\"", member);
      return;
    }

  /* An empty cursor is valid, but some servers mean "no more" by it, and so start over. */
  if (listing->saw_empty_cursor && starts_over (listing, items))
    {
      listing->done (operation);
      return;
    }

  g_clear_pointer (&listing->document, mcp_json_document_unref);
  listing->document = mcp_json_document_ref (document);
  listing->next = mcp_json_first (items);
  listing->cursor = mcp_json_get_string (result, "nextCursor");
  read_page (operation);
}

/* A server that does not offer a kind has none of it. Many have resources but no templates. */
static gboolean
on_page_failed (McpOperation *operation, const GError *error, const McpJson *data)
{
  Listing *listing = mcp_operation_get_data (operation);

  if (!g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND) ||
      (listing->kind != MCP_LIST_KIND_TEMPLATES &&
       mcp_connection_server_has (mcp_operation_get_connection (operation),
                                  kinds[listing->kind].capability, NULL)))
    return FALSE;

  listing->done (operation);
  return TRUE;
}

static void
request_page (McpOperation *operation, const char *params)
{
  Listing *listing = mcp_operation_get_data (operation);

  mcp_operation_send_other (operation, kinds[listing->kind].method, NULL, params, on_page,
                            on_page_failed);
}

static void
call_again (McpOperation *operation)
{
  mcp_operation_send (operation, NULL);
}

/* The call has not run: the tool mirrors arguments in headers that we did not know of. A call that
 * has a listing attached has been through this once. */
gboolean
mcp_listing_learn_headers (McpOperation *operation, const GError *error, const McpJson *data)
{
  if (!g_str_equal (mcp_operation_get_method (operation), "tools/call") ||
      !g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_HEADER_MISMATCH) ||
      !mcp_connection_is_connectionless (mcp_operation_get_connection (operation)) ||
      mcp_operation_get_data (operation) != NULL)
    return FALSE;

  attach_listing (operation, MCP_LIST_KIND_TOOLS, call_again);
  request_page (operation, NULL);
  return TRUE;
}

static void
return_items (McpOperation *operation)
{
  Listing *listing = mcp_operation_get_data (operation);

  if (listing->kind == MCP_LIST_KIND_TOOLS)
    mcp_connection_set_outputs (mcp_operation_get_connection (operation), listing->outputs);

  mcp_operation_succeed (operation, g_steal_pointer (&listing->items),
                         (GDestroyNotify) g_ptr_array_unref);
}

void
mcp_listing_attach (McpOperation *operation, McpListKind kind)
{
  attach_listing (operation, kind, return_items);
}

void
mcp_listing_begin (McpOperation *operation)
{
  request_page (operation, NULL);
}

const char *
mcp_list_kind_get_method (McpListKind kind)
{
  return kinds[kind].method;
}

const char *
mcp_list_kind_get_member (McpListKind kind)
{
  return kinds[kind].member;
}

GType
mcp_list_kind_get_feature_type (McpListKind kind)
{
  return kinds[kind].get_type ();
}
