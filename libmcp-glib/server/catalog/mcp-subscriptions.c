/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/catalog/mcp-subscriptions-private.h"

#include "protocol/mcp-feature-private.h"
#include "server/mcp-peer-private.h"
#include "server/mcp-text-map-private.h"
#include "json/mcp-json-writer-private.h"

#define MAX_URI_LENGTH 8192

struct _McpSubscriptions
{
  McpServices *services;
  McpCatalog *catalog;
  McpSubscribedFunc subscribed;
  gpointer user_data;

  GQueue listeners;
  GQueue behind; /* those that have yet to hear of a change */
  GTree *uris;   /* URI → the set of its listeners */
  GTree *tasks;  /* store key → likewise */
  McpTimer flush;
};

struct _McpListener
{
  GList link;
  McpSubscriptions *all;
  McpPeer *peer;
  McpReplySink *sink;
  char *id;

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

/* An index maps a key to the set of its listeners, so that a change costs the others nothing. */
static GTree *
index_new (void)
{
  return g_tree_new_full (mcp_compare_keys, NULL, g_free, (GDestroyNotify) g_hash_table_unref);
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

McpSubscriptions *
mcp_subscriptions_new (McpServices *services,
                       McpCatalog *catalog,
                       McpSubscribedFunc func,
                       gpointer user_data)
{
  McpSubscriptions *self = g_new (McpSubscriptions, 1);

  *self = (McpSubscriptions){ services, catalog, func, user_data };
  self->uris = index_new ();
  self->tasks = index_new ();
  return self;
}

void
mcp_subscriptions_free (McpSubscriptions *self)
{
  mcp_timer_stop (&self->flush);
  g_tree_unref (self->uris);
  g_tree_unref (self->tasks);
  g_free (self);
}

static void
fall_behind (McpListener *self)
{
  if (self->behind_link.data == NULL)
    {
      self->behind_link.data = self;
      g_queue_push_tail_link (&self->all->behind, &self->behind_link);
    }

  mcp_subscriptions_schedule_flush (self->all);
}

static void
leave_behind_queue (McpListener *self)
{
  if (g_steal_pointer (&self->behind_link.data) != NULL)
    g_queue_unlink (&self->all->behind, &self->behind_link);
}

static void
unindex_uri (McpListener *self, const char *uri)
{
  McpSubscriptions *all = self->all;
  gboolean is_last = index_remove (all->uris, uri, self);

  mcp_peer_count_subscription (self->peer, uri, -1);
  if (is_last)
    all->subscribed (uri, FALSE, all->user_data);
}

McpListener *
mcp_listener_new (McpSubscriptions *subscriptions,
                  McpPeer *peer,
                  McpReplySink *sink,
                  const char *id,
                  McpLists lists)
{
  McpListener *self = g_new0 (McpListener, 1);

  self->link.data = self;
  self->all = subscriptions;
  self->peer = g_object_ref (peer);
  self->sink = sink;
  self->id = g_strdup (id);
  self->lists = lists;
  self->uris = mcp_text_map_new ();
  self->tasks = mcp_text_map_new ();
  self->changed_uris = mcp_text_map_new ();
  self->changed_tasks = mcp_text_map_new ();

  g_queue_push_tail_link (&subscriptions->listeners, &self->link);
  return self;
}

void
mcp_listener_free (McpListener *self)
{
  g_queue_unlink (&self->all->listeners, &self->link);
  MCP_TREE_FOREACH (node, self->tasks)
  index_remove (self->all->tasks, g_tree_node_key (node), self);
  MCP_TREE_FOREACH (node, self->uris)
  unindex_uri (self, g_tree_node_key (node));
  /* A handler of that signal may just have changed a resource. */
  leave_behind_queue (self);

  g_tree_unref (self->uris);
  g_tree_unref (self->tasks);
  g_tree_unref (self->changed_uris);
  g_tree_unref (self->changed_tasks);
  g_object_unref (self->peer);
  g_free (self->id);
  g_free (self);
}

static gboolean
check_room (McpListener *self, GError **error)
{
  guint limit = self->all->services->policy.max_subscriptions;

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
  McpSubscriptions *all = self->all;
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
  is_first = index_add (all->uris, uri, self);

  /* A handler of either signal may free the listener. */
  mcp_peer_count_subscription (self->peer, uri, +1);
  if (is_first && contains (all->uris, uri))
    all->subscribed (uri, TRUE, all->user_data);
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
  index_add (self->all->tasks, key, self);
  return TRUE;
}

void
mcp_listener_notify (McpListener *self, const char *method, const char *members)
{
  g_autoptr (GString) params = g_string_new (NULL);

  mcp_json_begin_object (params, NULL);
  mcp_json_add_run (params, members, -1);
  if (self->id != NULL)
    {
      mcp_json_begin_object (params, "_meta");
      mcp_json_add_raw (params, MCP_META_SUBSCRIPTION_ID, self->id);
      mcp_json_end_object (params);
    }
  mcp_json_end_object (params);

  mcp_reply_sink_send_call (self->sink, NULL, method,
                            params->len > strlen ("{}") ? params->str : NULL);
}

void
mcp_listener_flush (McpListener *self)
{
  if (!mcp_peer_is_greeted (self->peer) || mcp_reply_sink_is_congested (self->sink))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (list_notifications); i++)
    if (self->changed_lists & list_notifications[i].list)
      mcp_listener_notify (self, list_notifications[i].method, "");

  MCP_TREE_FOREACH (node, self->changed_uris)
  {
    g_autoptr (GString) members = g_string_new (NULL);

    mcp_json_add_string (members, "uri", g_tree_node_key (node));
    mcp_listener_notify (self, "notifications/resources/updated", members->str);
  }

  MCP_TREE_FOREACH (node, self->changed_tasks)
  mcp_listener_notify (self, "notifications/tasks", g_tree_node_value (node));

  leave_behind_queue (self);
  self->changed_lists = 0;
  g_tree_remove_all (self->changed_uris);
  g_tree_remove_all (self->changed_tasks);
}

static void
flush (gpointer data)
{
  McpSubscriptions *self = data;
  GList *next;

  for (GList *link = self->behind.head; link != NULL; link = next)
    {
      next = link->next;
      mcp_listener_flush (link->data);
    }
}

void
mcp_subscriptions_schedule_flush (McpSubscriptions *self)
{

  if (self->behind.length > 0 && !mcp_timer_is_running (&self->flush))
    mcp_timer_start (&self->flush, self->services->timers, 0, flush, self);
}

void
mcp_subscriptions_list_changed (McpSubscriptions *self,
                                McpPeer *peer,
                                McpFeatureKind kind,
                                gboolean is_start_up)
{
  static const McpLists lists[MCP_N_FEATURE_KINDS] = {
    [MCP_FEATURE_KIND_TOOL] = MCP_LISTS_TOOLS,
    [MCP_FEATURE_KIND_RESOURCE] = MCP_LISTS_RESOURCES,
    [MCP_FEATURE_KIND_TEMPLATE] = MCP_LISTS_RESOURCES,
    [MCP_FEATURE_KIND_PROMPT] = MCP_LISTS_PROMPTS,
  };

  for (GList *link = self->listeners.head; link != NULL; link = link->next)
    {
      McpListener *listener = link->data;

      if ((peer != NULL && listener->peer != peer) ||
          (is_start_up && !mcp_peer_has_listed (listener->peer)))
        continue;

      listener->changed_lists |= listener->lists & lists[kind];
      if (listener->changed_lists != 0)
        fall_behind (listener);
    }
}

void
mcp_subscriptions_task_seen (McpSubscriptions *self,
                             const char *key,
                             const char *members,
                             gboolean ended)
{
  g_autoptr (GList) listeners = index_list (self->tasks, key);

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
    g_tree_remove (self->tasks, key);
}

gboolean
mcp_subscriptions_has_task (McpSubscriptions *self, const char *key)
{
  return contains (self->tasks, key);
}

void
mcp_subscriptions_collect_tasks (McpSubscriptions *self, GHashTable *keys)
{
  MCP_TREE_FOREACH (node, self->tasks)
  g_hash_table_add (keys, g_strdup (g_tree_node_key (node)));
}

/* The resource may have come after the subscription, which nothing then refused. One that is not
 * listed is read through custom methods, whose scopes count instead. */
static gboolean
may_hear (McpListener *self, const char *uri)
{
  McpCatalog *catalog = self->all->catalog;
  GPtrArray *methods = mcp_catalog_get_entries (catalog, MCP_FEATURE_KIND_METHOD);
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

void
mcp_subscriptions_resource_updated (McpSubscriptions *self, McpPeer *peer, const char *uri)
{
  g_autoptr (GList) listeners = index_list (self->uris, uri);

  for (GList *link = listeners; link != NULL; link = link->next)
    {
      McpListener *listener = link->data;

      if ((peer != NULL && listener->peer != peer) || !may_hear (listener, uri))
        continue;

      g_tree_replace (listener->changed_uris, g_strdup (uri), NULL);
      fall_behind (listener);
    }
}

char **
mcp_subscriptions_dup_uris (McpSubscriptions *self)
{
  g_autoptr (GStrvBuilder) uris = g_strv_builder_new ();

  MCP_TREE_FOREACH (node, self->uris)
  g_strv_builder_add (uris, g_tree_node_key (node));
  return g_strv_builder_end (uris);
}
