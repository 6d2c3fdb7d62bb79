/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-custom-method.h"
#include "protocol/mcp-feature-private.h"
#include "server/mcp-server-private.h"
#include "json/mcp-json-node.h"
#include "json/mcp-json.h"

/* The features of one server as those of another. */
typedef struct
{
  McpServer *outer; /* which owns this */
  McpServer *inner;
  char *prefix;
  GHashTable *copies; /* a feature of the inner server → that of the outer */
  gboolean is_adding;
} Mount;

/* What a copy passes its requests to. */
typedef struct
{
  McpServer *server;
  char *name; /* NULL for a resource, whose URI is the same on both */
} Target;

static Target *
target_new (McpServer *server, const char *name)
{
  return g_memdup2 (&(Target){ g_object_ref (server), g_strdup (name) }, sizeof (Target));
}

static void
target_free (gpointer data)
{
  Target *self = data;

  g_object_unref (self->server);
  g_free (self->name);
  g_free (self);
}

static void
on_answered (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  McpRequest *request = MCP_REQUEST (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_request_forward_finish (request, outcome, &error);

  if (result != NULL)
    mcp_request_return_result (request, result);
  else
    mcp_request_return_error (request, error);
}

static gboolean
forward (McpRequest *request, gpointer user_data, GError **error)
{
  Target *target = user_data;
  g_autofree char *text = mcp_request_dup_params_text (request, NULL, NULL);
  g_autoptr (JsonNode) params = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, error);
  JsonObject *object = mcp_json_node_get_object (params);

  if (object == NULL)
    return FALSE;

  if (target->name != NULL)
    json_object_set_string_member (mcp_json_object_get_object (object, "ref") ?: object, "name",
                                   target->name);
  mcp_request_forward_async (request, target->server, mcp_request_get_method (request), params,
                             on_answered, NULL);
  return TRUE;
}

static gboolean
add_copy (Mount *self, McpFeature *feature, GError **error)
{
  gboolean is_named = !MCP_IS_RESOURCE (feature);
  const char *name = is_named ? mcp_server_get_feature_name (self->inner, feature) : NULL;
  g_autofree char *exposed_name = is_named ? g_strconcat (self->prefix, name, NULL) : NULL;
  g_autoptr (JsonNode) definition = NULL;
  g_autoptr (McpFeature) copy = NULL;
  gboolean added;

  /* Servers that are mounted in each other would go on for ever. */
  if (MCP_IS_CUSTOM_METHOD (feature) || self->is_adding)
    return TRUE;

  definition = mcp_feature_to_json (feature);
  copy = mcp_feature_new_from_node (G_OBJECT_TYPE (feature), definition, error);
  if (copy == NULL)
    return FALSE;

  /* The inner server validates. */
  mcp_feature_set_origin (copy, mcp_revision_to_string (MCP_REVISION_LATEST));
  mcp_feature_set_scopes (copy, mcp_feature_get_scopes (feature));
  mcp_feature_set_timeout (copy, mcp_feature_get_timeout (feature)
                                     ?: mcp_server_get_timeout (self->inner));

  self->is_adding = TRUE;
  added = mcp_server_add_full (self->outer, copy, NULL, exposed_name, NULL, forward,
                               target_new (self->inner, name), target_free, error);
  self->is_adding = FALSE;
  if (!added)
    return FALSE;

  if (!MCP_IS_TOOL (copy))
    mcp_server_set_completer (self->outer, copy, forward, target_new (self->inner, name),
                              target_free);
  g_hash_table_insert (self->copies, feature, g_steal_pointer (&copy));
  return TRUE;
}

static void
on_feature_added (Mount *self, McpFeature *feature)
{
  g_autoptr (GError) error = NULL;

  if (!add_copy (self, feature, &error))
    g_message ("%s", error->message);
}

static void
on_feature_removed (Mount *self, McpFeature *feature)
{
  g_autoptr (McpFeature) copy = NULL;

  if (g_hash_table_steal_extended (self->copies, feature, NULL, (gpointer *) &copy))
    mcp_server_remove (self->outer, copy);
}

static void
on_resource_updated (Mount *self, const char *uri)
{
  if (g_hash_table_contains (self->copies, mcp_server_find_resource (self->inner, uri, NULL)))
    mcp_server_notify_resource_updated (self->outer, uri);
}

static void
mount_free (gpointer data, GObject *outer)
{
  Mount *self = data;

  g_signal_handlers_disconnect_by_data (self->inner, self);
  g_hash_table_unref (self->copies);
  g_object_unref (self->inner);
  g_free (self->prefix);
  g_free (self);
}

/**
 * mcp_server_mount:
 * @self: a server
 * @other: another server on the same main context
 * @prefix: (nullable): text to put before the names of its tools and prompts
 * @error: return location for an error
 *
 * Offers the tools, resources and prompts of @other, now and as they change.
 *
 * A request passes the interceptors and limits of @self, and then those of @other.
 *
 * Returns: `FALSE`, with nothing added, if a name or URI is taken
 *
 * Since: 1.2
 */
gboolean
mcp_server_mount (McpServer *self, McpServer *other, const char *prefix, GError **error)
{
  g_autoptr (GPtrArray) features = NULL;
  Mount *mount;

  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (MCP_IS_SERVER (other) && other != self, FALSE);
  g_return_val_if_fail (mcp_server_get_context (self) == mcp_server_get_context (other), FALSE);

  mount = g_new (Mount, 1);
  *mount = (Mount){ self, g_object_ref (other), g_strdup (prefix ?: ""),
                    g_hash_table_new_full (NULL, NULL, NULL, g_object_unref) };

  features = mcp_server_list_features (other, MCP_TYPE_FEATURE, NULL);
  for (guint i = 0; i < features->len; i++)
    if (!add_copy (mount, features->pdata[i], error))
      {
        while (i > 0)
          on_feature_removed (mount, features->pdata[--i]);
        mount_free (mount, NULL);
        return FALSE;
      }

  g_signal_connect_swapped (other, "feature-added", G_CALLBACK (on_feature_added), mount);
  g_signal_connect_swapped (other, "feature-removed", G_CALLBACK (on_feature_removed), mount);
  g_signal_connect_swapped (other, "resource-updated", G_CALLBACK (on_resource_updated), mount);
  g_object_weak_ref (G_OBJECT (self), mount_free, mount);
  return TRUE;
}
