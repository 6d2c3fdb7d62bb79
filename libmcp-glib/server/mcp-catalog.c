/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-catalog-private.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-resource-private.h"
#include "runtime/mcp-random-private.h"
#include "server/mcp-request-private.h"

/* How long a request waits for plugins that are still starting. */
#define LOADING_WAIT (5 * G_TIME_SPAN_SECOND)
#define INTRODUCTION_WAIT (2 * G_TIME_SPAN_SECOND)

void
mcp_callback_clear (McpCallback *self)
{
  McpCallback old = *self;

  *self = (McpCallback){ NULL };
  if (old.destroy != NULL)
    old.destroy (old.user_data);
}

static void
entry_clear (gpointer data)
{
  McpEntry *self = data;

  mcp_callback_clear (&self->complete);
  mcp_callback_clear (&self->serve);
  mcp_bulkhead_unref (self->bulkhead);
  g_object_unref (self->feature);
  g_clear_object (&self->peer);
  g_free (self->key);
  g_clear_pointer (&self->stats, g_rc_box_release);
}

McpEntry *
mcp_entry_ref (McpEntry *self)
{
  return g_rc_box_acquire (self);
}

void
mcp_entry_unref (McpEntry *self)
{
  g_rc_box_release_full (self, entry_clear);
}

guint
mcp_shelf_find_after (const McpShelf *self, guint64 serial)
{
  guint low = 0;
  guint high = self->entries->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const McpEntry *entry = g_ptr_array_index (self->entries, middle);

      if (entry->serial <= serial)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

void
mcp_catalog_init (McpCatalog *self)
{
  self->by_feature = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < MCP_N_SHELVES; i++)
    {
      self->shelves[i].by_key = g_hash_table_new (mcp_secret_hash, g_str_equal);
      self->shelves[i].entries = g_ptr_array_new ();
    }
}

static void
unlink_namesake (McpShelf *shelf, McpEntry *entry)
{
  McpEntry *first = g_hash_table_lookup (shelf->by_key, entry->key);
  McpEntry **link = &first;

  while (*link != entry)
    link = &(*link)->namesake;
  *link = entry->namesake;

  if (first != NULL)
    g_hash_table_replace (shelf->by_key, first->key, first);
  else
    g_hash_table_remove (shelf->by_key, entry->key);
}

/* Drops the entry last, because its destroy notification may change the catalog. */
static void
remove_entry (McpCatalog *self, McpEntry *entry)
{
  McpShelf *shelf = &self->shelves[entry->shelf];

  g_hash_table_remove (self->by_feature, entry->feature);
  unlink_namesake (shelf, entry);
  g_ptr_array_remove_index (shelf->entries, mcp_shelf_find_after (shelf, entry->serial - 1));
  mcp_entry_unref (entry);
}

void
mcp_catalog_empty (McpCatalog *self)
{
  for (guint i = 0; i < MCP_N_SHELVES; i++)
    {
      GPtrArray *entries = self->shelves[i].entries;

      while (entries->len > 0)
        remove_entry (self, g_ptr_array_index (entries, entries->len - 1));
    }
}

void
mcp_catalog_remove_peer (McpCatalog *self, McpPeer *peer)
{
  for (guint i = 0; i < MCP_N_SHELVES; i++)
    {
      GPtrArray *entries = self->shelves[i].entries;

      for (guint j = entries->len; j > 0; j = MIN (j - 1, entries->len))
        if (((McpEntry *) g_ptr_array_index (entries, j - 1))->peer == peer)
          remove_entry (self, g_ptr_array_index (entries, j - 1));
    }
}

void
mcp_catalog_clear (McpCatalog *self)
{
  mcp_catalog_empty (self);
  mcp_timer_stop (&self->wake_up);
  g_hash_table_unref (self->by_feature);
  for (guint i = 0; i < MCP_N_SHELVES; i++)
    {
      g_hash_table_unref (self->shelves[i].by_key);
      g_ptr_array_unref (self->shelves[i].entries);
    }
}

McpEntry *
mcp_catalog_lookup (McpCatalog *self, McpPeer *peer, McpShelfKind shelf, const char *key)
{
  McpEntry *entry = g_hash_table_lookup (self->shelves[shelf].by_key, key);

  while (entry != NULL && !mcp_entry_is_for (entry, peer))
    entry = entry->namesake;
  return entry;
}

gboolean
mcp_catalog_has (McpCatalog *self, McpShelfKind shelf, const char *key)
{
  return g_hash_table_contains (self->shelves[shelf].by_key, key);
}

McpEntry *
mcp_catalog_find_resource (McpCatalog *self, McpPeer *peer, const char *uri, JsonObject **variables)
{
  GPtrArray *templates = self->shelves[MCP_SHELF_TEMPLATES].entries;
  McpEntry *entry = mcp_catalog_lookup (self, peer, MCP_SHELF_RESOURCES, uri);

  for (guint i = 0; entry == NULL && i < templates->len; i++)
    {
      McpEntry *candidate = g_ptr_array_index (templates, i);

      if (mcp_entry_is_for (candidate, peer))
        *variables = mcp_resource_match (MCP_RESOURCE (candidate->feature), uri);
      if (*variables != NULL)
        entry = candidate;
    }

  return entry;
}

/* What is for everyone clashes with what any peer has. Methods never clash. */
static McpEntry *
find_rival (McpCatalog *self, McpPeer *peer, McpShelfKind shelf, const char *key)
{
  if (shelf == MCP_SHELF_METHODS)
    return NULL;
  return peer != NULL ? mcp_catalog_lookup (self, peer, shelf, key)
                      : g_hash_table_lookup (self->shelves[shelf].by_key, key);
}

static void
serve_again (gpointer data)
{
  g_autoptr (McpRequest) request = g_object_ref (data);

  mcp_request_leave_queue (request);
  mcp_timer_stop (&request->retry);
  mcp_request_serve (request);
}

gboolean
mcp_catalog_is_loading (McpCatalog *self, McpPeer *peer)
{
  return self->n_loading > 0 || (peer != NULL && mcp_peer_is_held (peer, MCP_PEER_HOLD_FEATURES));
}

static gint64
get_patience (McpCatalog *self, McpRequest *request, McpWait what)
{
  McpPeer *peer = request->peer;

  if (what == MCP_WAIT_INTRODUCTION)
    return mcp_peer_is_held (peer, MCP_PEER_HOLD_INTRODUCTION) ? INTRODUCTION_WAIT : 0;
  if (!mcp_catalog_is_loading (self, peer))
    return 0;

  /* With every plugin loaded, the client may well have seen the feature in an earlier life. */
  if (what == MCP_WAIT_FEATURE && self->n_loading == 0)
    return MAX (LOADING_WAIT, mcp_seconds_to_span (request->timeout));
  return LOADING_WAIT;
}

gboolean
mcp_catalog_wait (McpCatalog *self, McpRequest *request, McpWait what)
{
  gint64 limit = request->received + get_patience (self, request, what);

  if (g_get_monotonic_time () >= limit)
    return FALSE;

  request->has_waited = TRUE;
  mcp_request_join_queue (request, &self->waiting);
  mcp_timer_start (&request->retry, request->server->timers, limit, serve_again, request);
  return TRUE;
}

static void
wake_waiting (gpointer data)
{
  McpCatalog *self = data;

  for (guint n = self->waiting.length; n > 0 && self->waiting.length > 0; n--)
    serve_again (self->waiting.head->data);
}

void
mcp_catalog_wake (McpServer *server)
{
  McpCatalog *self = &server->catalog;

  if (self->waiting.length > 0)
    mcp_timer_start (&self->wake_up, server->timers, 0, wake_waiting, self);
}

void
mcp_server_begin_loading (McpServer *self)
{
  self->catalog.n_loading++;
}

void
mcp_server_end_loading (McpServer *self)
{
  g_return_if_fail (self->catalog.n_loading > 0);

  self->catalog.n_loading--;
  mcp_catalog_wake (self);
}

static McpShelfKind
shelf_for_type (GType type)
{
  if (type == MCP_TYPE_TOOL)
    return MCP_SHELF_TOOLS;
  if (type == MCP_TYPE_CUSTOM_METHOD)
    return MCP_SHELF_METHODS;
  return type == MCP_TYPE_PROMPT ? MCP_SHELF_PROMPTS : MCP_SHELF_RESOURCES;
}

static gboolean
check_free (McpCatalog *self,
            McpPeer *peer,
            McpShelfKind shelf,
            McpFeature *feature,
            const char *key,
            GError **error)
{
  static const char *const nouns[] = { "tool", "resource", "resource template", "prompt",
                                       "method" };

  if (find_rival (self, peer, shelf, key) == NULL &&
      !g_hash_table_contains (self->by_feature, feature))
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, "The server already has the %s “%s”",
               nouns[shelf], key);
  return FALSE;
}

gboolean
mcp_server_add_full (McpServer *self,
                     McpFeature *feature,
                     McpPeer *peer,
                     const char *exposed_name,
                     McpBulkhead *bulkhead,
                     McpHandler handler,
                     gpointer user_data,
                     GDestroyNotify destroy,
                     GError **error)
{
  McpCatalog *catalog = &self->catalog;
  McpCallback serve = { handler, user_data, destroy };
  McpShelfKind shelf = shelf_for_type (G_OBJECT_TYPE (feature));
  const char *key = exposed_name;
  McpEntry *entry;

  if (!mcp_feature_prepare (feature, error))
    {
      mcp_callback_clear (&serve);
      return FALSE;
    }
  if (peer != NULL && mcp_peer_has_ended (peer))
    {
      mcp_callback_clear (&serve);
      return TRUE;
    }

  if (key == NULL || shelf == MCP_SHELF_RESOURCES)
    key = mcp_feature_get_key (feature);
  if (shelf == MCP_SHELF_RESOURCES && mcp_resource_is_template (MCP_RESOURCE (feature)))
    shelf = MCP_SHELF_TEMPLATES;

  if (!check_free (catalog, peer, shelf, feature, key, error))
    {
      mcp_callback_clear (&serve);
      return FALSE;
    }

  entry = g_rc_box_new0 (McpEntry);
  entry->feature = g_object_ref (feature);
  entry->peer = peer != NULL ? g_object_ref (peer) : NULL;
  entry->namesake = g_hash_table_lookup (catalog->shelves[shelf].by_key, key);
  entry->key = g_strdup (key);
  entry->shelf = shelf;
  entry->serial = ++catalog->last_serial;
  entry->bulkhead = mcp_bulkhead_ref (bulkhead != NULL ? bulkhead : self->bulkhead);
  entry->serve = serve;

  g_hash_table_insert (catalog->by_feature, feature, entry);
  g_hash_table_replace (catalog->shelves[shelf].by_key, entry->key, entry);
  g_ptr_array_add (catalog->shelves[shelf].entries, entry);

  mcp_subscriptions_list_changed (self, peer, shelf);
  mcp_catalog_wake (self);
  return TRUE;
}

/**
 * mcp_server_add_tool:
 * @self: a server
 * @tool: the tool, whose definition is fixed from now on
 * @handler: (scope notified) (closure user_data) (destroy destroy): serves its calls
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data once the tool is removed and its last call has ended, or
 *   at once on failure
 * @error: return location for an error
 *
 * Offers a tool, and tells the clients. @handler sees only arguments that are valid for the
 * tool's input schema, with its defaults filled in.
 *
 * Returns: `FALSE` if a schema is invalid or the name is taken
 */
gboolean
mcp_server_add_tool (McpServer *self,
                     McpTool *tool,
                     McpHandler handler,
                     gpointer user_data,
                     GDestroyNotify destroy,
                     GError **error)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (MCP_IS_TOOL (tool), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return mcp_server_add_full (self, MCP_FEATURE (tool), NULL, NULL, NULL, handler, user_data,
                              destroy, error);
}

/**
 * mcp_server_add_resource:
 * @self: a server
 * @resource: the resource or template, whose definition is fixed from now on
 * @handler: (scope notified) (closure user_data) (destroy destroy): serves its reads
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data once the resource is removed and its last read has ended,
 *   or at once on failure
 * @error: return location for an error
 *
 * Offers a resource, and tells the clients. The name of a request is the URI to read, and its
 * arguments are the variables of the template. A URI goes to the resource that has it, or else to
 * the first template that matches.
 *
 * Returns: `FALSE` if the URI or template is invalid or taken
 */
gboolean
mcp_server_add_resource (McpServer *self,
                         McpResource *resource,
                         McpHandler handler,
                         gpointer user_data,
                         GDestroyNotify destroy,
                         GError **error)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (MCP_IS_RESOURCE (resource), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return mcp_server_add_full (self, MCP_FEATURE (resource), NULL, NULL, NULL, handler, user_data,
                              destroy, error);
}

/**
 * mcp_server_add_prompt:
 * @self: a server
 * @prompt: the prompt, whose definition is fixed from now on
 * @handler: (scope notified) (closure user_data) (destroy destroy): builds its messages
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data once the prompt is removed and its last call has ended,
 *   or at once on failure
 * @error: return location for an error
 *
 * Offers a prompt, and tells the clients.
 *
 * Returns: `FALSE` if the name is taken
 */
gboolean
mcp_server_add_prompt (McpServer *self,
                       McpPrompt *prompt,
                       McpHandler handler,
                       gpointer user_data,
                       GDestroyNotify destroy,
                       GError **error)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (MCP_IS_PROMPT (prompt), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return mcp_server_add_full (self, MCP_FEATURE (prompt), NULL, NULL, NULL, handler, user_data,
                              destroy, error);
}

/**
 * mcp_server_add_feature:
 * @self: a server
 * @feature: a tool, resource, prompt or [class@CustomMethod]
 * @peer: (nullable): the only client to offer it to, or `NULL` for all
 * @handler: (scope notified) (closure user_data) (destroy destroy): serves its requests
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data once @feature is removed and its last request has ended,
 *   or at once on failure
 * @error: return location for an error
 *
 * Offers any feature, as [method@Server.add_tool] does a tool. Different peers can each have a
 * feature of the same name. It is removed when its peer ends.
 *
 * Returns: `FALSE` if the definition is invalid or the name is taken
 *
 * Since: 1.2
 */
gboolean
mcp_server_add_feature (McpServer *self,
                        McpFeature *feature,
                        McpPeer *peer,
                        McpHandler handler,
                        gpointer user_data,
                        GDestroyNotify destroy,
                        GError **error)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (MCP_IS_FEATURE (feature), FALSE);
  g_return_val_if_fail (peer == NULL || MCP_IS_PEER (peer), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return mcp_server_add_full (self, feature, peer, NULL, NULL, handler, user_data, destroy, error);
}

/**
 * mcp_server_set_completer:
 * @self: a server
 * @feature: a prompt or resource template of @self that has no completer yet
 * @handler: (scope notified) (closure user_data) (destroy destroy): suggests values
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data once @feature is removed and its last call has ended
 *
 * Completes the arguments of @feature. @handler learns what to complete from
 * [method@Request.get_completion_argument], and answers with [method@Request.return_completions].
 */
void
mcp_server_set_completer (McpServer *self,
                          McpFeature *feature,
                          McpHandler handler,
                          gpointer user_data,
                          GDestroyNotify destroy)
{
  McpEntry *entry;

  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (handler != NULL);

  entry = g_hash_table_lookup (self->catalog.by_feature, feature);
  g_return_if_fail (entry != NULL && entry->complete.handler == NULL);

  entry->complete = (McpCallback){ handler, user_data, destroy };
}

/**
 * mcp_server_remove:
 * @self: a server
 * @feature: a tool, resource or prompt
 *
 * Stops offering @feature, and tells the clients. Its pending calls finish.
 *
 * Returns: whether @self offered it
 */
gboolean
mcp_server_remove (McpServer *self, McpFeature *feature)
{
  McpEntry *entry;

  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (MCP_IS_FEATURE (feature), FALSE);

  entry = g_hash_table_lookup (self->catalog.by_feature, feature);
  if (entry == NULL)
    return FALSE;

  mcp_subscriptions_list_changed (self, entry->peer, entry->shelf);
  remove_entry (&self->catalog, entry);
  return TRUE;
}

McpFeature *
mcp_server_lookup (McpServer *self, McpPeer *peer, GType type, const char *key)
{
  McpEntry *entry = find_rival (&self->catalog, peer, shelf_for_type (type), key);

  if (entry == NULL && type == MCP_TYPE_RESOURCE)
    entry = find_rival (&self->catalog, peer, MCP_SHELF_TEMPLATES, key);
  return entry != NULL ? entry->feature : NULL;
}

/**
 * mcp_server_lookup_tool:
 * @self: a server
 * @name: the name that clients see
 *
 * Finds a tool that @self offers.
 *
 * Returns: (transfer none) (nullable): the tool
 */
McpTool *
mcp_server_lookup_tool (McpServer *self, const char *name)
{
  McpEntry *entry;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  entry = mcp_catalog_lookup (&self->catalog, NULL, MCP_SHELF_TOOLS, name);
  return entry != NULL ? MCP_TOOL (entry->feature) : NULL;
}

/**
 * mcp_server_find_resource:
 * @self: a server
 * @uri: a URI, or the text of a template
 * @peer: (nullable): the client whose own resources count too
 *
 * Finds the resource or template that is @uri, or else the first template that matches it.
 *
 * Returns: (transfer none) (nullable): the resource or template
 *
 * Since: 1.2
 */
McpResource *
mcp_server_find_resource (McpServer *self, const char *uri, McpPeer *peer)
{
  g_autoptr (JsonObject) variables = NULL;
  McpEntry *entry;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (uri != NULL, NULL);

  entry = mcp_catalog_lookup (&self->catalog, peer, MCP_SHELF_TEMPLATES, uri)
              ?: mcp_catalog_find_resource (&self->catalog, peer, uri, &variables);
  return entry != NULL ? MCP_RESOURCE (entry->feature) : NULL;
}

/**
 * mcp_server_list_features:
 * @self: a server
 * @type: the type of the features to list, such as [class@Tool], or [class@Feature] for all
 * @request: (nullable): a request, to list what its client is offered and has the scopes for; or
 *   `NULL`, to list what is offered to everyone
 *
 * Lists features, in the order in which clients see them. Their names there, which include a
 * plugin's prefix, come from [method@Server.get_feature_name].
 *
 * Returns: (transfer full) (element-type McpFeature): the features
 *
 * Since: 1.2
 */
GPtrArray *
mcp_server_list_features (McpServer *self, GType type, McpRequest *request)
{
  McpPeer *peer = request != NULL ? request->peer : NULL;
  const char *scopes = request != NULL ? request->scopes : NULL;
  GPtrArray *features;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (g_type_is_a (type, MCP_TYPE_FEATURE), NULL);

  features = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < MCP_N_SHELVES; i++)
    {
      GPtrArray *entries = self->catalog.shelves[i].entries;

      for (guint j = 0; j < entries->len; j++)
        {
          const McpEntry *entry = g_ptr_array_index (entries, j);

          if (G_TYPE_CHECK_INSTANCE_TYPE (entry->feature, type) && mcp_entry_is_for (entry, peer) &&
              mcp_scopes_cover (scopes, mcp_feature_get_scopes (entry->feature)))
            g_ptr_array_add (features, g_object_ref (entry->feature));
        }
    }

  return features;
}

/**
 * mcp_server_get_feature_name:
 * @self: a server
 * @feature: a feature
 *
 * Gets what a request names @feature by: its name with any prefix, or its URI or template.
 *
 * Returns: (nullable): the name, or `NULL` if @self does not offer @feature
 *
 * Since: 1.2
 */
const char *
mcp_server_get_feature_name (McpServer *self, McpFeature *feature)
{
  const McpEntry *entry;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (MCP_IS_FEATURE (feature), NULL);

  entry = g_hash_table_lookup (self->catalog.by_feature, feature);
  return entry != NULL ? entry->key : NULL;
}

void
mcp_server_foreach (McpServer *self, McpFeatureFunc func, gpointer user_data)
{
  for (guint i = 0; i < MCP_SHELF_METHODS; i++)
    {
      GPtrArray *entries = self->catalog.shelves[i].entries;

      for (guint j = 0; j < entries->len; j++)
        {
          const McpEntry *entry = g_ptr_array_index (entries, j);

          func (entry->feature, entry->key, user_data);
        }
    }
}
