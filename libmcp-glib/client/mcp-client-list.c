/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Listing across pages, and completion. */

#include "config.h"

#include "client/mcp-client-private.h"

#include <glib/gi18n-lib.h>

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-prompt.h"
#include "protocol/mcp-resource.h"
#include "protocol/mcp-tool-private.h"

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
} Listing;

static void request_page (McpOperation *operation, const char *params);

static void
listing_free (gpointer data)
{
  Listing *listing = data;

  g_clear_pointer (&listing->items, g_ptr_array_unref);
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
  operation->data = listing;
  operation->data_destroy = listing_free;
}

static gboolean
mirrors_headers (McpClient *self, McpListKind kind)
{
  return kind == MCP_LIST_KIND_TOOLS && mcp_client_is_connectionless (self) &&
         mcp_client_is_stateless (self);
}

/* The application owns the listed tool, so the client keeps one of its own. */
static gboolean
remember_headers (McpClient *self, McpTool *tool, const McpJson *definition, GError **error)
{
  const char *name = mcp_feature_get_name (MCP_FEATURE (tool));
  guint n_headers = 0;

  if (!mcp_tool_check_headers (tool, error))
    return FALSE;

  mcp_tool_get_headers (tool, &n_headers);
  if (n_headers == 0)
    g_hash_table_remove (self->header_tools, name);
  else if (g_hash_table_size (self->header_tools) < MAX_ITEMS)
    g_hash_table_insert (self->header_tools, g_strdup (name),
                         mcp_feature_new_from_value (MCP_TYPE_TOOL, definition, NULL));
  return TRUE;
}

/* One bad definition does not cost the others. */
static void
add_item (McpClient *self, Listing *listing, const McpJson *definition)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpFeature) item =
      mcp_feature_new_from_value (kinds[listing->kind].get_type (), definition, &error);
  const char *name = mcp_json_get_string (definition, "name");

  if (item == NULL || (mirrors_headers (self, listing->kind) &&
                       !remember_headers (self, MCP_TOOL (item), definition, &error)))
    {
      g_message (_ ("Left \"%.64s\" out of the server's %s: %s"), name != NULL ? name : "",
                 kinds[listing->kind].member, error->message);
      return;
    }

  if (listing->kind == MCP_LIST_KIND_TOOLS && self->validate_results)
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
on_page (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  Listing *listing = operation->data;
  const char *member = kinds[listing->kind].member;
  const McpJson *items = mcp_json_get (result, member);
  const char *cursor = mcp_json_get_string (result, "nextCursor");
  g_autoptr (GString) params = NULL;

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

  MCP_JSON_FOREACH (definition, items)
    add_item (operation->client, listing, definition);

  if (cursor != NULL && !remember_cursor (listing, cursor))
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

/* A server that does not offer a kind has none of it. Many have resources but no templates. */
static gboolean
on_page_failed (McpOperation *operation, const GError *error, const McpJson *data)
{
  Listing *listing = operation->data;

  if (!g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND) ||
      (listing->kind != MCP_LIST_KIND_TEMPLATES &&
       mcp_client_server_has (operation->client, kinds[listing->kind].capability, NULL)))
    return FALSE;

  listing->done (operation);
  return TRUE;
}

static void
request_page (McpOperation *operation, const char *params)
{
  Listing *listing = operation->data;

  mcp_operation_send_other (operation, kinds[listing->kind].method, NULL, params, on_page,
                            on_page_failed);
}

static void
call_again (McpOperation *operation)
{
  mcp_operation_send (operation, NULL);
}

/* The call has not run: the tool mirrors arguments in headers that we did not know of. */
gboolean
mcp_client_learn_headers (McpOperation *operation, const GError *error, const McpJson *data)
{
  if (!g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_HEADER_MISMATCH) ||
      !mcp_client_is_connectionless (operation->client))
    return FALSE;

  operation->recover = NULL;
  attach_listing (operation, MCP_LIST_KIND_TOOLS, call_again);
  request_page (operation, NULL);
  return TRUE;
}

static void
begin_listing (McpOperation *operation)
{
  mcp_client_watch (operation->client);
  request_page (operation, NULL);
}

static void
return_items (McpOperation *operation)
{
  Listing *listing = operation->data;

  if (listing->kind == MCP_LIST_KIND_TOOLS)
    {
      g_hash_table_unref (operation->client->outputs);
      operation->client->outputs = g_hash_table_ref (listing->outputs);
    }

  mcp_operation_succeed (operation, g_steal_pointer (&listing->items),
                         (GDestroyNotify) g_ptr_array_unref);
}

static void
write_completion (GString *params,
                  McpListKind kind,
                  const char *name,
                  const char *argument,
                  const char *value,
                  JsonNode *other_arguments)
{
  mcp_json_begin_object (params, "ref");
  mcp_json_add_string (params, "type",
                       kind == MCP_LIST_KIND_PROMPTS ? "ref/prompt" : "ref/resource");
  mcp_json_add_string (params, kind == MCP_LIST_KIND_PROMPTS ? "name" : "uri", name);
  mcp_json_end_object (params);

  mcp_json_begin_object (params, "argument");
  mcp_json_add_string (params, "name", argument);
  mcp_json_add_string (params, "value", value);
  mcp_json_end_object (params);

  if (other_arguments != NULL)
    {
      mcp_json_begin_object (params, "context");
      mcp_json_add_node (params, "arguments", other_arguments);
      mcp_json_end_object (params);
    }
}

static void
on_completion (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  MCP_JSON_FOREACH (value, mcp_json_get (mcp_json_get (result, "completion"), "values"))
    if (mcp_json_as_string (value) != NULL)
      g_strv_builder_add (builder, value->string);

  mcp_operation_succeed (operation, g_strv_builder_end (builder), (GDestroyNotify) g_strfreev);
}

/**
 * mcp_client_list_async:
 * @self: a client
 * @kind: which list
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Lists the tools, resources, templates or prompts of the server, across all pages.
 *
 * A malformed entry is logged and left out. A kind that the server does not offer gives an empty
 * list.
 */
void
mcp_client_list_async (McpClient *self,
                       McpListKind kind,
                       McpCall *call,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  McpOperation *operation;
  GTask *task;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (kind < G_N_ELEMENTS (kinds));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  task = mcp_client_new_task (self, cancellable, callback, user_data, mcp_client_list_async);
  mcp_call_follow_task (call, task);
  operation = mcp_operation_new_for_task (self, kinds[kind].method, NULL, call, task);
  attach_listing (operation, kind, return_items);
  operation->begin = begin_listing;
  mcp_operation_submit (operation);
}

/**
 * mcp_client_list_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.list_async].
 *
 * Returns: (transfer container) (element-type McpFeature): the entries, or %NULL on error
 */
GPtrArray *
mcp_client_list_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_list_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_list:
 * @self: a client
 * @kind: which list
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.list_async].
 *
 * Returns: (transfer container) (element-type McpFeature): the entries, or %NULL on error
 */
GPtrArray *
mcp_client_list (McpClient *self,
                 McpListKind kind,
                 McpCall *call,
                 GCancellable *cancellable,
                 GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (kind < G_N_ELEMENTS (kinds), NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_waiter_begin (self->queue);
  mcp_client_list_async (self, kind, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_list_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_complete_async:
 * @self: a client
 * @kind: %MCP_LIST_KIND_PROMPTS or %MCP_LIST_KIND_TEMPLATES
 * @name: the name of the prompt, or the URI template
 * @argument: the name of the argument
 * @value: what has been typed so far
 * @other_arguments: (nullable): an object with the arguments that are already filled in
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Asks for values that complete an argument of a prompt or a variable of a template.
 */
void
mcp_client_complete_async (McpClient *self,
                           McpListKind kind,
                           const char *name,
                           const char *argument,
                           const char *value,
                           JsonNode *other_arguments,
                           McpCall *call,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  McpOperation *operation;
  GTask *task;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (kind != MCP_LIST_KIND_TOOLS);
  g_return_if_fail (name != NULL && argument != NULL && value != NULL);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  task = mcp_client_new_task (self, cancellable, callback, user_data, mcp_client_complete_async);
  mcp_call_follow_task (call, task);
  operation = mcp_operation_new_for_task (self, "completion/complete", on_completion, call, task);
  write_completion (operation->params, kind, name, argument, value, other_arguments);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_complete_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.complete_async].
 *
 * Returns: (transfer full) (array zero-terminated=1): the values, or %NULL on error
 */
char **
mcp_client_complete_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_complete_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_complete:
 * @self: a client
 * @kind: %MCP_LIST_KIND_PROMPTS or %MCP_LIST_KIND_TEMPLATES
 * @name: the name of the prompt, or the URI template
 * @argument: the name of the argument
 * @value: what has been typed so far
 * @other_arguments: (nullable): an object with the arguments that are already filled in
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.complete_async].
 *
 * Returns: (transfer full) (array zero-terminated=1): the values, or %NULL on error
 */
char **
mcp_client_complete (McpClient *self,
                     McpListKind kind,
                     const char *name,
                     const char *argument,
                     const char *value,
                     JsonNode *other_arguments,
                     McpCall *call,
                     GCancellable *cancellable,
                     GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (kind != MCP_LIST_KIND_TOOLS, NULL);
  g_return_val_if_fail (name != NULL && argument != NULL && value != NULL, NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_waiter_begin (self->queue);
  mcp_client_complete_async (self, kind, name, argument, value, other_arguments, call, cancellable,
                             mcp_waiter_wake, &waiter);
  return mcp_client_complete_finish (self, mcp_waiter_wait (&waiter), error);
}
