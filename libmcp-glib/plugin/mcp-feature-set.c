/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-feature-set-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-confirmation-private.h"
#include "plugin/mcp-worker-guard-private.h"
#include "protocol/mcp-resource-private.h"
#include "runtime/mcp-random-private.h"
#include "server/mcp-peer-private.h"

/* This many go into the server, or out of it, in well under a turn. */
#define BATCH 256

struct _McpFeatureSet
{
  McpServer *server;
  McpManifest *manifest;
  McpManifest *rules;
  McpBulkhead *bulkhead;
  gboolean is_isolated;
  const McpFeatureSetEvents *events;
  gpointer owner;

  gboolean is_published;
  GQueue bindings; /* in the order of adding */
  GList *offered;  /* the last that mcp_feature_set_publish_some() has been through */
  GHashTable *bindings_by_id;
  GHashTable *bindings_by_feature;
  GHashTable *reported_clashes; /* names, since each peer may have the same clash */
  guint n_in_server;            /* bindings that the server still holds */
};

/* Held by the set until the feature is removed, and by the server until its calls have ended. */
typedef struct
{
  GList link;
  McpFeatureSet *set;
  McpFeature *feature;
  McpPeer *peer; /* NULL if it is for everyone */
  char *id;
  char *exposed_name; /* NULL for a resource or a method */
  gboolean is_published;
  McpFeatureHandler handler;
  McpFeatureHandler *completer; /* until it is handed to the server */
} Binding;

McpFeatureSet *
mcp_feature_set_new (McpServer *server,
                     McpManifest *manifest,
                     McpManifest *rules,
                     McpBulkhead *bulkhead,
                     gboolean is_isolated,
                     const McpFeatureSetEvents *events,
                     gpointer owner)
{
  McpFeatureSet *self = g_new (McpFeatureSet, 1);

  *self = (McpFeatureSet){ server, manifest, rules, bulkhead, is_isolated, events, owner };
  self->bindings_by_id = g_hash_table_new (mcp_secret_hash, g_str_equal);
  self->bindings_by_feature = g_hash_table_new (NULL, NULL);
  self->reported_clashes = g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, NULL);
  return self;
}

void
mcp_feature_set_free (McpFeatureSet *self)
{
  g_hash_table_unref (self->reported_clashes);
  g_hash_table_unref (self->bindings_by_feature);
  g_hash_table_unref (self->bindings_by_id);
  g_free (self);
}

static void
handler_clear (McpFeatureHandler *handler)
{
  if (handler->destroy != NULL)
    handler->destroy (handler->user_data);
}

static void
handler_free (McpFeatureHandler *handler)
{
  handler_clear (handler);
  g_free (handler);
}

static void
binding_clear (gpointer data)
{
  Binding *binding = data;

  handler_clear (&binding->handler);
  g_clear_pointer (&binding->completer, handler_free);
  g_free (binding->exposed_name);
  g_free (binding->id);
  g_clear_object (&binding->peer);
  g_object_unref (binding->feature);
  g_object_unref (binding->set->owner);
}

static char *
make_id (McpPeer *peer, GType type, const char *key)
{
  return g_strdup_printf ("%p %s %s", (void *) peer, g_type_name (type), key);
}

static gboolean
serve (McpRequest *request, gpointer data, GError **error)
{
  Binding *binding = data;
  McpFeatureHandler *handler = &binding->handler;

  if (G_UNLIKELY (binding->set->is_isolated) && mcp_feature_get_blocking (binding->feature))
    return mcp_worker_guard_run (binding->set->server, request, handler->func, handler->user_data,
                                 error);

  return handler->func (request, handler->user_data, error);
}

static void
remove_binding (McpFeatureSet *self, Binding *binding)
{
  if (self->offered == &binding->link)
    self->offered = binding->link.prev;

  g_queue_unlink (&self->bindings, &binding->link);
  g_hash_table_remove (self->bindings_by_id, binding->id);
  g_hash_table_remove (self->bindings_by_feature, binding->feature);

  if (binding->is_published)
    {
      mcp_server_remove (self->server, binding->feature);
      self->events->changed (self->owner);
    }

  g_rc_box_release_full (binding, binding_clear);
}

static void
release_from_server (gpointer data)
{
  Binding *binding = data;
  McpFeatureSet *self = binding->set;
  g_autoptr (GObject) owner = g_object_ref (self->owner);

  /* The server has dropped it with its peer. */
  if (binding->peer != NULL && binding->is_published &&
      g_hash_table_lookup (self->bindings_by_feature, binding->feature) == binding)
    {
      binding->is_published = FALSE;
      remove_binding (self, binding);
    }

  g_rc_box_release_full (binding, binding_clear);
  if (--self->n_in_server == 0)
    self->events->drained (owner);
}

static void
publish_completer (McpFeatureSet *self, Binding *binding)
{
  g_autofree McpFeatureHandler *completer = g_steal_pointer (&binding->completer);

  if (completer != NULL)
    mcp_server_set_completer (self->server, binding->feature, completer->func, completer->user_data,
                              completer->destroy);
}

static void
report_clash (McpFeatureSet *self, Binding *binding, const char *name)
{
  g_autofree char *message = NULL;

  if (binding->exposed_name != NULL)
    message = g_strdup_printf (
        _ ("“%s” is skipped, because another plugin has that name; a “prefix” tells them apart"),
        name);
  else
    message = g_strdup_printf (_ ("“%s” is skipped, because another plugin has that URI"), name);

  self->events->problem (self->owner, message);
}

static void
apply_rules (McpFeatureSet *self, McpFeature *feature, const char *name)
{
  mcp_manifest_apply_scopes (self->rules, feature, name);
  if (!MCP_IS_TOOL (feature))
    return;

  feature->pinned = mcp_manifest_names_tool (self->rules, "listed", name);

  /* The parent of an isolated plugin has asked already. */
  if (!self->is_isolated && mcp_manifest_names_tool (self->rules, "confirm", name))
    mcp_confirmation_require (self->server, MCP_TOOL (feature));
}

static void
publish (McpFeatureSet *self, Binding *binding)
{
  const char *name = binding->exposed_name ?: mcp_feature_get_key (binding->feature);
  g_autoptr (GError) error = NULL;

  if (binding->is_published)
    return;

  if (binding->peer != NULL && mcp_peer_has_ended (binding->peer))
    {
      remove_binding (self, binding);
      return;
    }

  if (mcp_server_lookup (self->server, binding->peer, G_OBJECT_TYPE (binding->feature), name) !=
      NULL)
    {
      if (g_hash_table_add (self->reported_clashes, g_strdup (name)))
        report_clash (self, binding, name);
      return;
    }

  if (binding->feature->alias != NULL)
    {
      g_autofree char *alias = g_strconcat (self->manifest->prefix, binding->feature->alias, NULL);

      apply_rules (self, binding->feature, alias);
    }
  apply_rules (self, binding->feature, name);

  self->n_in_server++;
  if (!mcp_server_add_full (self->server, binding->feature, binding->peer, binding->exposed_name,
                            self->bulkhead, serve, g_rc_box_acquire (binding), release_from_server,
                            &error))
    {
      self->events->problem (self->owner, error->message);
      return;
    }

  binding->is_published = TRUE;
  publish_completer (self, binding);
}

void
mcp_feature_set_publish (McpFeatureSet *self)
{
  self->is_published = TRUE;

  for (GList *link = self->bindings.head, *next; link != NULL; link = next)
    {
      next = link->next;
      publish (self, link->data);
    }
}

gboolean
mcp_feature_set_publish_some (McpFeatureSet *self)
{
  for (guint i = 0; i < BATCH && self->offered != self->bindings.tail; i++)
    {
      self->offered = self->offered != NULL ? self->offered->next : self->bindings.head;
      publish (self, self->offered->data);
    }

  return self->offered != self->bindings.tail;
}

/* From the end, where the server's list has the least to move up. */
gboolean
mcp_feature_set_remove_some (McpFeatureSet *self)
{
  for (guint i = 0; i < BATCH && self->bindings.tail != NULL; i++)
    remove_binding (self, self->bindings.tail->data);

  return self->bindings.tail != NULL;
}

gboolean
mcp_feature_set_is_drained (McpFeatureSet *self)
{
  return self->n_in_server == 0;
}

gboolean
mcp_feature_set_has_resource (McpFeatureSet *self, const char *uri)
{
  g_autofree char *id = make_id (NULL, MCP_TYPE_RESOURCE, uri);

  if (g_hash_table_contains (self->bindings_by_id, id))
    return TRUE;

  for (GList *link = self->bindings.head; link != NULL; link = link->next)
    {
      const Binding *binding = link->data;
      g_autoptr (JsonObject) variables = NULL;

      if (binding->peer == NULL && MCP_IS_RESOURCE (binding->feature) &&
          mcp_resource_is_template (MCP_RESOURCE (binding->feature)))
        variables = mcp_resource_match (MCP_RESOURCE (binding->feature), uri);
      if (variables != NULL)
        return TRUE;
    }

  return FALSE;
}

void
mcp_feature_set_add (McpFeatureSet *self,
                     McpFeature *feature,
                     McpPeer *peer,
                     McpFeatureHandler handler)
{
  Binding *binding = g_rc_box_new0 (Binding);
  Binding *previous;

  binding->link.data = binding;
  binding->set = self;
  g_object_ref (self->owner);
  binding->feature = g_object_ref (feature);
  g_set_object (&binding->peer, peer);
  binding->id = make_id (peer, G_OBJECT_TYPE (feature), mcp_feature_get_key (feature));
  binding->handler = handler;
  if (MCP_IS_TOOL (feature) || MCP_IS_PROMPT (feature))
    binding->exposed_name =
        g_strconcat (self->manifest->prefix, mcp_feature_get_name (feature), NULL);

  previous = g_hash_table_lookup (self->bindings_by_id, binding->id);
  if (previous != NULL)
    remove_binding (self, previous);
  mcp_feature_set_remove (self, feature);

  g_queue_push_tail_link (&self->bindings, &binding->link);
  g_hash_table_insert (self->bindings_by_id, binding->id, binding);
  g_hash_table_insert (self->bindings_by_feature, feature, binding);

  if (self->is_published)
    publish (self, binding);
  if (MCP_IS_RESOURCE (feature) && peer == NULL)
    self->events->changed (self->owner);
}

void
mcp_feature_set_add_completer (McpFeatureSet *self,
                               McpFeature *feature,
                               McpFeatureHandler completer)
{
  Binding *binding = g_hash_table_lookup (self->bindings_by_feature, feature);

  if (binding == NULL)
    {
      handler_clear (&completer);
      return;
    }

  g_clear_pointer (&binding->completer, handler_free);
  binding->completer = g_memdup2 (&completer, sizeof completer);
  if (binding->is_published)
    publish_completer (self, binding);
}

gboolean
mcp_feature_set_remove (McpFeatureSet *self, McpFeature *feature)
{
  Binding *binding = g_hash_table_lookup (self->bindings_by_feature, feature);

  if (binding != NULL)
    remove_binding (self, binding);
  return binding != NULL;
}
