/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "server/catalog/mcp-loading-private.h"
#include "server/mcp-peer-private.h"

/* The methods of McpServer that change and search its catalog. */

static McpCatalog *
catalog_of (McpServer *self)
{
  return mcp_server_get_services (self)->catalog;
}

static McpSubscriptions *
subscriptions_of (McpServer *self)
{
  return mcp_server_get_services (self)->subscriptions;
}

void
mcp_server_begin_loading (McpServer *self)
{
  mcp_loading_begin (mcp_server_get_services (self)->loading);
}

void
mcp_server_end_loading (McpServer *self)
{
  mcp_loading_end (mcp_server_get_services (self)->loading);
}

void
mcp_server_set_load_hint (McpServer *self, const char *hint)
{
  mcp_loading_set_hint (mcp_server_get_services (self)->loading, hint);
}

void
mcp_server_list_only_pinned_tools (McpServer *self)
{
  mcp_server_get_services (self)->lists_only_pinned_tools = TRUE;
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
  McpServices *services = mcp_server_get_services (self);
  McpCallback serve = { handler, user_data, destroy };
  gboolean is_valid = mcp_feature_prepare (feature, error);
  gboolean is_wanted = peer == NULL || !mcp_peer_has_ended (peer);
  McpEntry *entry = NULL;

  if (is_valid && is_wanted)
    entry = mcp_catalog_add (services->catalog, feature, peer, exposed_name, error);

  if (entry == NULL)
    {
      mcp_callback_clear (&serve);
      return is_valid && !is_wanted;
    }

  entry->bulkhead = mcp_bulkhead_ref (bulkhead ?: services->bulkhead);
  entry->serve = serve;
  mcp_subscriptions_list_changed (services->subscriptions, peer, entry->kind,
                                  mcp_loading_is_starting (services->loading));
  mcp_loading_wake (services->loading);
  if (peer == NULL)
    g_signal_emit_by_name (self, "feature-added", feature);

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

  entry = mcp_catalog_find_feature (catalog_of (self), feature);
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

  entry = mcp_catalog_find_feature (catalog_of (self), feature);
  if (entry == NULL)
    return FALSE;

  mcp_subscriptions_list_changed (subscriptions_of (self), entry->peer, entry->kind, FALSE);
  g_object_ref (feature);
  mcp_catalog_remove (catalog_of (self), entry);
  g_signal_emit_by_name (self, "feature-removed", feature);
  g_object_unref (feature);
  return TRUE;
}

McpFeature *
mcp_server_lookup (McpServer *self, McpPeer *peer, GType type, const char *key)
{
  McpEntry *entry = mcp_catalog_find_rival (catalog_of (self), peer, type, key);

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

  entry = mcp_catalog_lookup (catalog_of (self), NULL, MCP_FEATURE_KIND_TOOL, name);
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

  entry = mcp_catalog_lookup (catalog_of (self), peer, MCP_FEATURE_KIND_TEMPLATE, uri)
              ?: mcp_catalog_find_resource (catalog_of (self), peer, uri, &variables);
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
 * Returns: (transfer container) (element-type McpFeature): the features
 *
 * Since: 1.2
 */
GPtrArray *
mcp_server_list_features (McpServer *self, GType type, McpRequest *request)
{
  McpPeer *peer = request != NULL ? mcp_request_get_invocation (request)->peer : NULL;
  const char *scopes = request != NULL ? mcp_request_get_invocation (request)->scopes : NULL;
  GPtrArray *features;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (g_type_is_a (type, MCP_TYPE_FEATURE), NULL);

  features = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < MCP_N_FEATURE_KINDS; i++)
    {
      GPtrArray *entries = mcp_catalog_get_entries (catalog_of (self), i);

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

  entry = mcp_catalog_find_feature (catalog_of (self), feature);
  return entry != NULL ? entry->key : NULL;
}

void
mcp_server_foreach (McpServer *self, McpFeatureFunc func, gpointer user_data)
{
  for (guint i = 0; i < MCP_FEATURE_KIND_METHOD; i++)
    {
      GPtrArray *entries = mcp_catalog_get_entries (catalog_of (self), i);

      for (guint j = 0; j < entries->len; j++)
        {
          const McpEntry *entry = g_ptr_array_index (entries, j);

          func (entry->feature, entry->key, user_data);
        }
    }
}

/**
 * mcp_server_notify_resource_updated:
 * @self: a server
 * @uri: the URI of a resource
 *
 * Tells the clients that subscribed to @uri that it has changed. Changes in quick succession may
 * be told as one.
 */
void
mcp_server_notify_resource_updated (McpServer *self, const char *uri)
{
  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (uri != NULL);

  mcp_subscriptions_resource_updated (subscriptions_of (self), NULL, uri);
  g_signal_emit_by_name (self, "resource-updated", uri);
}

/**
 * mcp_server_notify_peer_resource_updated:
 * @self: a server
 * @peer: one of its clients
 * @uri: the URI of a resource
 *
 * Is [method@Server.notify_resource_updated] for a resource that only @peer has.
 *
 * Since: 1.2
 */
void
mcp_server_notify_peer_resource_updated (McpServer *self, McpPeer *peer, const char *uri)
{
  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (MCP_IS_PEER (peer));
  g_return_if_fail (uri != NULL);

  mcp_subscriptions_resource_updated (subscriptions_of (self), peer, uri);
}

/**
 * mcp_server_dup_subscribed_uris:
 * @self: a server
 *
 * Lists the URIs that clients are subscribed to, for code that starts later than they did. From
 * then on, [signal@Server::subscription-changed] tells of changes.
 *
 * Returns: (transfer full) (array zero-terminated=1): the URIs
 */
char **
mcp_server_dup_subscribed_uris (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return mcp_subscriptions_dup_uris (subscriptions_of (self));
}
