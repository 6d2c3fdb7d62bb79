/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plugin's tools, resources and prompts, and their way into the server. */

#include "config.h"

#include "plugin/mcp-plugin-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-isolation-private.h"
#include "plugin/mcp-plugin-loader-private.h"
#include "protocol/mcp-resource-private.h"

typedef struct
{
  McpHandler func;
  gpointer user_data;
  GDestroyNotify destroy;
} Handler;

typedef enum
{
  BINDING_NEW,
  BINDING_CLASHED,
  BINDING_PUBLISHED,
} BindingState;

/* Held by the plugin until the feature is removed, and by the server until its calls have ended. */
typedef struct
{
  GList link;
  McpPlugin *plugin;
  McpFeature *feature;
  char *id;
  char *exposed_name; /* NULL for a resource */
  BindingState state;
  Handler handler;
  Handler *completer; /* until it is handed to the server */
} Binding;

static void
handler_clear (Handler *handler)
{
  if (handler->destroy != NULL)
    handler->destroy (handler->user_data);
}

static void
handler_free (Handler *handler)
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
  g_object_unref (binding->feature);
  g_object_unref (binding->plugin);
}

static char *
make_id (GType type, const char *key)
{
  return g_strconcat (g_type_name (type), " ", key, NULL);
}

static Binding *
find_binding (McpPlugin *self, GType type, const char *key)
{
  g_autofree char *id = make_id (type, key);

  return g_hash_table_lookup (self->bindings_by_id, id);
}

static Binding *
find_binding_of (McpPlugin *self, McpFeature *feature)
{
  Binding *binding = find_binding (self, G_OBJECT_TYPE (feature), mcp_feature_get_key (feature));

  return binding != NULL && binding->feature == feature ? binding : NULL;
}

static gboolean
serve (McpRequest *request, gpointer data, GError **error)
{
  Binding *binding = data;
  Handler *handler = &binding->handler;

  if (G_UNLIKELY (binding->plugin->isolated) && mcp_feature_get_blocking (binding->feature))
    return mcp_isolation_run_blocking (binding->plugin->server, request, handler->func,
                                       handler->user_data, error);

  return handler->func (request, handler->user_data, error);
}

static void
release_from_server (gpointer data)
{
  Binding *binding = data;
  g_autoptr (McpPlugin) plugin = g_object_ref (binding->plugin);

  g_rc_box_release_full (binding, binding_clear);
  plugin->n_in_server--;
  mcp_plugin_unload_if_drained (plugin);
}

static void
publish_completer (McpPlugin *self, Binding *binding)
{
  g_autofree Handler *completer = g_steal_pointer (&binding->completer);

  if (completer != NULL)
    mcp_server_set_completer (self->server, binding->feature, completer->func, completer->user_data,
                              completer->destroy);
}

static void
report_clash (McpPlugin *self, Binding *binding, const char *name)
{
  g_autofree char *message = NULL;

  if (binding->exposed_name != NULL)
    message = g_strdup_printf (
        _ ("“%s” is skipped, because another plugin has that name; a “prefix” tells them apart"),
        name);
  else
    message = g_strdup_printf (_ ("“%s” is skipped, because another plugin has that URI"), name);

  binding->state = BINDING_CLASHED;
  mcp_plugin_report_problem (self, message);
}

static void
publish (McpPlugin *self, Binding *binding)
{
  const char *name = binding->exposed_name ?: mcp_feature_get_key (binding->feature);
  g_autoptr (GError) error = NULL;

  if (binding->state == BINDING_PUBLISHED)
    return;

  if (mcp_server_lookup (self->server, NULL, G_OBJECT_TYPE (binding->feature), name) != NULL)
    {
      if (binding->state == BINDING_NEW)
        report_clash (self, binding, name);
      return;
    }

  mcp_manifest_apply_scopes (self->manifest, binding->feature, name);

  self->n_in_server++;
  if (!mcp_server_add_full (self->server, binding->feature, NULL, binding->exposed_name,
                            self->bulkhead, serve, g_rc_box_acquire (binding), release_from_server,
                            &error))
    {
      mcp_plugin_report_problem (self, error->message);
      return;
    }

  binding->state = BINDING_PUBLISHED;
  publish_completer (self, binding);
}

void
mcp_plugin_publish (McpPlugin *self)
{
  self->state = MCP_PLUGIN_SERVING;

  for (GList *link = self->bindings.head; link != NULL; link = link->next)
    publish (self, link->data);
}

static void
remove_binding (McpPlugin *self, Binding *binding)
{
  g_queue_unlink (&self->bindings, &binding->link);
  g_hash_table_remove (self->bindings_by_id, binding->id);

  if (binding->state == BINDING_PUBLISHED)
    {
      mcp_server_remove (self->server, binding->feature);
      if (self->loader != NULL)
        mcp_plugin_loader_schedule_review (self->loader);
    }

  g_rc_box_release_full (binding, binding_clear);
}

void
mcp_plugin_remove_all (McpPlugin *self)
{
  while (self->bindings.head != NULL)
    remove_binding (self, self->bindings.head->data);
}

gboolean
mcp_plugin_has_resource (McpPlugin *self, const char *uri)
{
  if (find_binding (self, MCP_TYPE_RESOURCE, uri) != NULL)
    return TRUE;

  for (GList *link = self->bindings.head; link != NULL; link = link->next)
    {
      McpFeature *feature = ((Binding *) link->data)->feature;
      g_autoptr (JsonObject) variables = NULL;

      if (MCP_IS_RESOURCE (feature) && mcp_resource_is_template (MCP_RESOURCE (feature)))
        variables = mcp_resource_match (MCP_RESOURCE (feature), uri);
      if (variables != NULL)
        return TRUE;
    }

  return FALSE;
}

static gboolean
add_feature (McpPlugin *self, McpFeature *feature, Handler handler, GError **error)
{
  gboolean wanted = self->state <= MCP_PLUGIN_SERVING &&
                    (!MCP_IS_TOOL (feature) ||
                     mcp_manifest_wants_tool (self->manifest, mcp_feature_get_name (feature)));
  Binding *previous;
  Binding *binding;

  if (!wanted || !mcp_feature_prepare (feature, error))
    {
      handler_clear (&handler);
      if (wanted && g_hash_table_contains (self->declarations, feature))
        mcp_plugin_locate_error (self, MCP_TOOL (feature), NULL, error);
      return !wanted;
    }

  binding = g_rc_box_new0 (Binding);
  binding->link.data = binding;
  binding->plugin = g_object_ref (self);
  binding->feature = g_object_ref (feature);
  binding->id = make_id (G_OBJECT_TYPE (feature), mcp_feature_get_key (feature));
  binding->handler = handler;
  if (!MCP_IS_RESOURCE (feature))
    binding->exposed_name =
        g_strconcat (self->manifest->prefix, mcp_feature_get_name (feature), NULL);

  previous = g_hash_table_lookup (self->bindings_by_id, binding->id);
  if (previous != NULL)
    remove_binding (self, previous);

  g_queue_push_tail_link (&self->bindings, &binding->link);
  g_hash_table_insert (self->bindings_by_id, binding->id, binding);

  if (self->state == MCP_PLUGIN_SERVING)
    publish (self, binding);
  if (MCP_IS_RESOURCE (feature) && self->loader != NULL)
    mcp_plugin_loader_schedule_review (self->loader);

  return TRUE;
}

/**
 * mcp_plugin_add_tool:
 * @self: a plugin
 * @tool: the tool
 * @handler: (scope notified) (closure user_data) (destroy destroy): serves its calls
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data, also if the tool is not added
 * @error: return location for an error
 *
 * Offers a tool, while the plugin loads or at any time after. It replaces one of the plugin's
 * that has the same name.
 *
 * The manifest's prefix, filters and limits apply. A tool that the filters leave out, or whose
 * name another plugin has, is no error here.
 *
 * Returns: `FALSE` if the definition is faulty
 */
gboolean
mcp_plugin_add_tool (McpPlugin *self,
                     McpTool *tool,
                     McpHandler handler,
                     gpointer user_data,
                     GDestroyNotify destroy,
                     GError **error)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (MCP_IS_TOOL (tool), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return add_feature (self, MCP_FEATURE (tool), (Handler){ handler, user_data, destroy }, error);
}

/**
 * mcp_plugin_add_resource:
 * @self: a plugin
 * @resource: the resource or template
 * @handler: (scope notified) (closure user_data) (destroy destroy): serves its reads
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data, also if the resource is not added
 * @error: return location for an error
 *
 * Offers a resource, as [method@Plugin.add_tool] does a tool. Its URI gets no prefix.
 *
 * Returns: `FALSE` if the definition is faulty
 */
gboolean
mcp_plugin_add_resource (McpPlugin *self,
                         McpResource *resource,
                         McpHandler handler,
                         gpointer user_data,
                         GDestroyNotify destroy,
                         GError **error)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (MCP_IS_RESOURCE (resource), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return add_feature (self, MCP_FEATURE (resource), (Handler){ handler, user_data, destroy },
                      error);
}

/**
 * mcp_plugin_add_prompt:
 * @self: a plugin
 * @prompt: the prompt
 * @handler: (scope notified) (closure user_data) (destroy destroy): fills it in
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data, also if the prompt is not added
 * @error: return location for an error
 *
 * Offers a prompt, as [method@Plugin.add_tool] does a tool. It gets the prefix, but no filter.
 *
 * Returns: `FALSE` if the definition is faulty
 */
gboolean
mcp_plugin_add_prompt (McpPlugin *self,
                       McpPrompt *prompt,
                       McpHandler handler,
                       gpointer user_data,
                       GDestroyNotify destroy,
                       GError **error)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (MCP_IS_PROMPT (prompt), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  return add_feature (self, MCP_FEATURE (prompt), (Handler){ handler, user_data, destroy }, error);
}

/**
 * mcp_plugin_set_completer:
 * @self: a plugin
 * @feature: one of its prompts or resource templates
 * @handler: (scope notified) (closure user_data) (destroy destroy): suggests values
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data
 *
 * Like [method@Server.set_completer], for a feature that was added to the plugin.
 */
void
mcp_plugin_set_completer (McpPlugin *self,
                          McpFeature *feature,
                          McpHandler handler,
                          gpointer user_data,
                          GDestroyNotify destroy)
{
  Handler completer = { handler, user_data, destroy };
  Binding *binding;

  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (MCP_IS_FEATURE (feature));
  g_return_if_fail (handler != NULL);

  binding = find_binding_of (self, feature);
  if (binding == NULL)
    {
      handler_clear (&completer);
      return;
    }

  g_clear_pointer (&binding->completer, handler_free);
  binding->completer = g_memdup2 (&completer, sizeof completer);
  if (binding->state == BINDING_PUBLISHED)
    publish_completer (self, binding);
}

/**
 * mcp_plugin_remove:
 * @self: a plugin
 * @feature: a tool, resource or prompt
 *
 * Withdraws a feature. Its pending calls finish.
 *
 * Returns: whether the plugin had it
 */
gboolean
mcp_plugin_remove (McpPlugin *self, McpFeature *feature)
{
  Binding *binding;

  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (MCP_IS_FEATURE (feature), FALSE);

  binding = find_binding_of (self, feature);
  if (binding != NULL)
    remove_binding (self, binding);

  return binding != NULL;
}
