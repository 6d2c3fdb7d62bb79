/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-subscriptions-private.h"

#include "protocol/mcp-feature-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-session-private.h"

#define MAX_URI_LENGTH 8192

struct _McpListener
{
  GList link;
  McpServer *server;
  McpPeer *peer;
  McpReplySink *sink;
  McpRequest *request;

  McpLists lists;
  GTree *uris;  /* URI → the scopes that it was subscribed to with, or NULL */
  GTree *tasks; /* store key → what was last seen of the task, or NULL */

  GList behind_link; /* its data is NULL while there is nothing to tell */
  McpLists changed_lists;
  GTree *changed_uris;  /* a set */
  GTree *changed_tasks; /* store key → the members of its notification */
};

static const struct
{
  McpLists list;
  const char *method;
} list_notifications[] = {
  { MCP_LISTS_TOOLS, "notifications/tools/list_changed" },
  { MCP_LISTS_RESOURCES, "notifications/resources/list_changed" },
  { MCP_LISTS_PROMPTS, "notifications/prompts/list_changed" },
};

static gboolean
contains (GTree *tree, const char *key)
{
  return g_tree_lookup_node (tree, key) != NULL;
}

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

/* An index maps a key to the set of its listeners, so that a change costs the others nothing. */
static GTree *
index_new (void)
{
  return g_tree_new_full (compare_keys, NULL, g_free, (GDestroyNotify) g_hash_table_unref);
}

/* Returns whether @listener is the first. */
static gboolean
index_add (GTree *index, const char *key, McpListener *listener)
{
  GHashTable *listeners = g_tree_lookup (index, key);
  gboolean is_first = listeners == NULL;

  if (is_first)
    {
      listeners = g_hash_table_new (NULL, NULL);
      g_tree_insert (index, g_strdup (key), listeners);
    }

  g_hash_table_add (listeners, listener);
  return is_first;
}

/* Returns whether @listener was the last. */
static gboolean
index_remove (GTree *index, const char *key, McpListener *listener)
{
  GHashTable *listeners = g_tree_lookup (index, key);

  g_hash_table_remove (listeners, listener);
  return g_hash_table_size (listeners) == 0 && g_tree_remove (index, key);
}

static GList *
index_list (GTree *index, const char *key)
{
  GHashTable *listeners = g_tree_lookup (index, key);

  return listeners != NULL ? g_hash_table_get_keys (listeners) : NULL;
}

void
mcp_subscriptions_init (McpSubscriptions *self)
{
  self->uris = index_new ();
  self->tasks = index_new ();
}

void
mcp_subscriptions_clear (McpSubscriptions *self)
{
  mcp_timer_stop (&self->flush);
  g_tree_unref (self->uris);
  g_tree_unref (self->tasks);
}

static void
fall_behind (McpListener *self)
{
  if (self->behind_link.data == NULL)
    {
      self->behind_link.data = self;
      g_queue_push_tail_link (&self->server->subscriptions.behind, &self->behind_link);
    }

  mcp_subscriptions_schedule_flush (self->server);
}

static void
leave_behind_queue (McpListener *self)
{
  if (g_steal_pointer (&self->behind_link.data) != NULL)
    g_queue_unlink (&self->server->subscriptions.behind, &self->behind_link);
}

static void
unindex_uri (McpListener *self, const char *uri)
{
  McpServer *server = self->server;
  gboolean is_last = index_remove (server->subscriptions.uris, uri, self);

  mcp_peer_count_subscription (self->peer, uri, -1);
  if (is_last)
    mcp_server_emit_subscription_changed (server, uri, FALSE);
}

McpListener *
mcp_listener_new (McpServer *server,
                  McpPeer *peer,
                  McpReplySink *sink,
                  McpRequest *request,
                  McpLists lists)
{
  McpListener *self = g_new0 (McpListener, 1);

  self->link.data = self;
  self->server = server;
  self->peer = g_object_ref (peer);
  self->sink = sink;
  self->request = request;
  self->lists = lists;
  self->uris = mcp_members_new ();
  self->tasks = mcp_members_new ();
  self->changed_uris = mcp_members_new ();
  self->changed_tasks = mcp_members_new ();

  g_queue_push_tail_link (&server->subscriptions.listeners, &self->link);
  return self;
}

void
mcp_listener_free (McpListener *self)
{
  g_queue_unlink (&self->server->subscriptions.listeners, &self->link);
  MCP_MEMBERS_FOREACH (node, self->tasks)
    index_remove (self->server->subscriptions.tasks, g_tree_node_key (node), self);
  MCP_MEMBERS_FOREACH (node, self->uris)
    unindex_uri (self, g_tree_node_key (node));
  /* A handler of that signal may just have changed a resource. */
  leave_behind_queue (self);

  g_tree_unref (self->uris);
  g_tree_unref (self->tasks);
  g_tree_unref (self->changed_uris);
  g_tree_unref (self->changed_tasks);
  g_object_unref (self->peer);
  g_free (self);
}

static gboolean
check_room (McpListener *self, GError **error)
{
  guint limit = self->server->policy.max_subscriptions;

  if ((guint) (g_tree_nnodes (self->uris) + g_tree_nnodes (self->tasks)) < limit)
    return TRUE;
  return mcp_invalid_params (error, "The limit is %u subscriptions (max-subscriptions)", limit);
}

gboolean
mcp_listener_has_uri (McpListener *self, const char *uri)
{
  return contains (self->uris, uri);
}

gboolean
mcp_listener_add_uri (McpListener *self, const char *uri, const char *scopes, GError **error)
{
  McpServer *server = self->server;
  gboolean is_first;

  if (contains (self->uris, uri))
    {
      g_tree_insert (self->uris, g_strdup (uri), g_strdup (scopes));
      return TRUE;
    }

  if (strlen (uri) > MAX_URI_LENGTH)
    return mcp_invalid_params (error, "A URI to subscribe to has at most %d bytes", MAX_URI_LENGTH);
  if (!check_room (self, error))
    return FALSE;

  g_tree_insert (self->uris, g_strdup (uri), g_strdup (scopes));
  is_first = index_add (server->subscriptions.uris, uri, self);

  /* A handler of either signal may free the listener. */
  mcp_peer_count_subscription (self->peer, uri, +1);
  if (is_first && contains (server->subscriptions.uris, uri))
    mcp_server_emit_subscription_changed (server, uri, TRUE);
  return TRUE;
}

void
mcp_listener_remove_uri (McpListener *self, const char *uri)
{
  g_tree_remove (self->changed_uris, uri);
  if (g_tree_remove (self->uris, uri))
    unindex_uri (self, uri);
}

gboolean
mcp_listener_add_task (McpListener *self, const char *key, GError **error)
{
  if (!check_room (self, error))
    return FALSE;

  g_tree_replace (self->tasks, g_strdup (key), NULL);
  index_add (self->server->subscriptions.tasks, key, self);
  return TRUE;
}

static void
write_subscription_id (McpListener *self, GString *out)
{
  mcp_member_write (out, MCP_META_SUBSCRIPTION_ID, "");
  mcp_json_document_write_source (self->request->document, self->request->id, out);
}

void
mcp_listener_notify (McpListener *self, const char *method, const char *members)
{
  g_autoptr (GString) params = g_string_append (g_string_new ("{"), members);

  if (self->request != NULL)
    {
      mcp_member_write (params, "_meta", "{");
      write_subscription_id (self, params);
      MCP_JSON_APPEND (params, "}");
    }
  MCP_JSON_APPEND (params, "}");

  mcp_reply_sink_send_call (self->sink, self->server, MCP_MESSAGE_NOTIFICATION, NULL, method,
                            params->len > 2 ? params->str : NULL);
}

static void
flush_listener (McpListener *self)
{
  if (!mcp_peer_is_greeted (self->peer) || mcp_reply_sink_is_congested (self->sink))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (list_notifications); i++)
    if (self->changed_lists & list_notifications[i].list)
      mcp_listener_notify (self, list_notifications[i].method, "");

  MCP_MEMBERS_FOREACH (node, self->changed_uris)
    {
      g_autoptr (GString) members = g_string_new (NULL);

      mcp_member_write_string (members, "uri", g_tree_node_key (node));
      mcp_listener_notify (self, "notifications/resources/updated", members->str);
    }

  MCP_MEMBERS_FOREACH (node, self->changed_tasks)
    mcp_listener_notify (self, "notifications/tasks", g_tree_node_value (node));

  leave_behind_queue (self);
  self->changed_lists = 0;
  g_tree_remove_all (self->changed_uris);
  g_tree_remove_all (self->changed_tasks);
}

void
mcp_listener_end (McpListener *self)
{
  McpRequest *request = self->request;
  GString *meta = g_string_new (NULL);
  McpReply reply;

  flush_listener (self);
  write_subscription_id (self, meta);
  mcp_reply_begin (&reply, request, mcp_server_take_buffer (self->server));
  reply.meta = g_string_free (meta, FALSE);
  mcp_request_succeed (request, &reply);
}

static void
flush (gpointer data)
{
  McpServer *server = data;
  GList *next;

  for (GList *link = server->subscriptions.behind.head; link != NULL; link = next)
    {
      next = link->next;
      flush_listener (link->data);
    }
}

void
mcp_subscriptions_schedule_flush (McpServer *server)
{
  McpSubscriptions *self = &server->subscriptions;

  if (self->behind.length > 0 && !mcp_timer_is_running (&self->flush))
    mcp_timer_start (&self->flush, server->timers, 0, flush, server);
}

void
mcp_subscriptions_list_changed (McpServer *server, McpPeer *peer, McpShelfKind shelf)
{
  static const McpLists lists[MCP_N_SHELVES] = {
    [MCP_SHELF_TOOLS] = MCP_LISTS_TOOLS,
    [MCP_SHELF_RESOURCES] = MCP_LISTS_RESOURCES,
    [MCP_SHELF_TEMPLATES] = MCP_LISTS_RESOURCES,
    [MCP_SHELF_PROMPTS] = MCP_LISTS_PROMPTS,
  };

  for (GList *link = server->subscriptions.listeners.head; link != NULL; link = link->next)
    {
      McpListener *listener = link->data;

      if (peer != NULL && listener->peer != peer)
        continue;

      listener->changed_lists |= listener->lists & lists[shelf];
      if (listener->changed_lists != 0)
        fall_behind (listener);
    }
}

void
mcp_subscriptions_task_seen (McpServer *server,
                             const char *key,
                             const char *members,
                             gboolean ended)
{
  g_autoptr (GList) listeners = index_list (server->subscriptions.tasks, key);

  for (GList *link = listeners; link != NULL; link = link->next)
    {
      McpListener *listener = link->data;

      if (members != NULL && g_strcmp0 (g_tree_lookup (listener->tasks, key), members) != 0)
        {
          g_tree_replace (listener->changed_tasks, g_strdup (key), g_strdup (members));
          fall_behind (listener);
        }

      if (ended)
        g_tree_remove (listener->tasks, key);
      else
        g_tree_replace (listener->tasks, g_strdup (key), g_strdup (members));
    }

  if (ended)
    g_tree_remove (server->subscriptions.tasks, key);
}

void
mcp_subscriptions_collect_tasks (McpServer *server, GHashTable *keys)
{
  MCP_MEMBERS_FOREACH (node, server->subscriptions.tasks)
    g_hash_table_add (keys, g_strdup (g_tree_node_key (node)));
}

/* The resource may have come after the subscription, which nothing then refused. One that is not
 * listed is read through custom methods, whose scopes count instead. */
static gboolean
may_hear (McpListener *self, const char *uri)
{
  McpCatalog *catalog = &self->server->catalog;
  GPtrArray *methods = catalog->shelves[MCP_SHELF_METHODS].entries;
  const char *scopes = g_tree_lookup (self->uris, uri);
  g_autoptr (JsonObject) variables = NULL;
  McpEntry *entry;

  if (scopes == NULL)
    return TRUE;

  entry = mcp_catalog_find_resource (catalog, self->peer, uri, &variables);
  if (entry != NULL)
    return mcp_scopes_cover (scopes, mcp_feature_get_scopes (entry->feature));

  for (guint i = 0; i < methods->len; i++)
    {
      entry = g_ptr_array_index (methods, i);
      if (mcp_entry_is_for (entry, self->peer) &&
          g_pattern_match_simple (entry->key, "resources/read") &&
          !mcp_scopes_cover (scopes, mcp_feature_get_scopes (entry->feature)))
        return FALSE;
    }

  return TRUE;
}

static void
notify_updated (McpServer *server, McpPeer *peer, const char *uri)
{
  g_autoptr (GList) listeners = index_list (server->subscriptions.uris, uri);

  for (GList *link = listeners; link != NULL; link = link->next)
    {
      McpListener *listener = link->data;

      if ((peer != NULL && listener->peer != peer) || !may_hear (listener, uri))
        continue;

      g_tree_replace (listener->changed_uris, g_strdup (uri), NULL);
      fall_behind (listener);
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

  notify_updated (self, NULL, uri);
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

  notify_updated (self, peer, uri);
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
  g_autoptr (GStrvBuilder) uris = NULL;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  uris = g_strv_builder_new ();
  MCP_MEMBERS_FOREACH (node, self->subscriptions.uris)
    g_strv_builder_add (uris, g_tree_node_key (node));
  return g_strv_builder_end (uris);
}
