/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-plugin-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-plugin-loader-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-random-private.h"

/**
 * McpPlugin:
 *
 * One loaded manifest, as its module sees it.
 *
 * A module may serve several manifests, and during a reload the old and the new version of one
 * overlap. So it keeps its state on the plugin, with [method@GObject.Object.set_data_full], and
 * not in global variables. A plugin lives at least until its last call has ended.
 *
 * Each plugin has its own concurrency limit, queue and worker threads.
 *
 * The methods that only read may be called from any thread, and the rest from the main context of
 * the server.
 */

G_DEFINE_FINAL_TYPE (McpPlugin, mcp_plugin, G_TYPE_OBJECT)

enum
{
  SIGNAL_UNLOAD,
  SIGNAL_SUBSCRIPTION_CHANGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
mcp_plugin_finalize (GObject *object)
{
  McpPlugin *self = MCP_PLUGIN (object);

  g_clear_pointer (&self->subscriptions, g_hash_table_unref);
  g_clear_pointer (&self->bindings_by_id, g_hash_table_unref);
  g_clear_pointer (&self->declarations, g_hash_table_unref);
  g_clear_pointer (&self->declared_tools, g_ptr_array_unref);
  g_clear_pointer (&self->settings, json_object_unref);
  g_clear_pointer (&self->bulkhead, mcp_bulkhead_unref);
  g_clear_pointer (&self->private_paths, mcp_path_set_unref);
  g_clear_pointer (&self->manifest, mcp_manifest_unref);
  g_clear_object (&self->server);

  G_OBJECT_CLASS (mcp_plugin_parent_class)->finalize (object);
}

static void
mcp_plugin_class_init (McpPluginClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_plugin_finalize;

  /**
   * McpPlugin::unload:
   * @self: the plugin
   *
   * Emitted once, when its features are withdrawn and their last call has ended, or when loading
   * has failed or is given up. Stop jobs, monitors and children here.
   */
  signals[SIGNAL_UNLOAD] = g_signal_new ("unload", MCP_TYPE_PLUGIN, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 0);

  /**
   * McpPlugin::subscription-changed:
   * @self: the plugin
   * @uri: one of its resources, or a match for one of its templates
   * @subscribed: whether any client now wants to hear of changes
   *
   * Like [signal@Server::subscription-changed], for the plugin's own resources. It is also
   * emitted for subscriptions that are older than the plugin or the resource.
   */
  signals[SIGNAL_SUBSCRIPTION_CHANGED] =
      g_signal_new ("subscription-changed", MCP_TYPE_PLUGIN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void
mcp_plugin_init (McpPlugin *self)
{
  self->declared_tools = g_ptr_array_new_with_free_func (g_object_unref);
  self->declarations = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) json_object_unref);
  self->bindings_by_id = g_hash_table_new (mcp_secret_hash, g_str_equal);
  self->subscriptions = g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, NULL);
}

McpPlugin *
mcp_plugin_new (McpPluginLoader *loader, McpServer *server, McpManifest *manifest)
{
  McpPlugin *self = g_object_new (MCP_TYPE_PLUGIN, NULL);

  self->loader = loader;
  self->private_paths = mcp_path_set_ref (loader->private_paths);
  self->server = g_object_ref (server);
  self->manifest = mcp_manifest_ref (manifest);
  self->bulkhead = mcp_bulkhead_new (manifest->name);
  mcp_bulkhead_set_timeout (self->bulkhead, manifest->timeout);
  mcp_bulkhead_set_max_concurrency (self->bulkhead, manifest->max_concurrency);

  return self;
}

/* Makes @message start with where it comes from, unless it does already. */
static char *
attribute (McpPlugin *self, const char *message)
{
  const char *path = self->manifest->file->path;

  if (path != NULL && g_str_has_prefix (message, path))
    return g_strdup (message);

  return g_strdup_printf ("%s: %s", path ?: self->manifest->name, message);
}

static void
report_loaded (McpPlugin *self, const GError *error)
{
  McpPluginLoadedFunc loaded = self->loaded;
  g_autoptr (GError) attributed = NULL;

  if (loaded == NULL)
    return;

  if (error != NULL && self->manifest->file->path != NULL)
    {
      g_autofree char *message = attribute (self, error->message);

      error = attributed = g_error_new_literal (error->domain, error->code, message);
    }

  self->loaded = NULL;
  self->deferred = FALSE;
  loaded (self, error, self->loaded_data);
}

void
mcp_plugin_load (McpPlugin *self,
                 const char *module_directory,
                 McpPluginLoadedFunc loaded,
                 gpointer user_data)
{
  g_autoptr (McpPlugin) guard = g_object_ref (self);
  g_autoptr (McpModule) module = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;

  self->loaded = loaded;
  self->loaded_data = user_data;

  path = mcp_module_find (self->manifest, module_directory, &error);
  if (path != NULL)
    module = mcp_module_open (path, &error);

  if (module != NULL && mcp_plugin_configure (self, module, &error) && module->load (self, &error))
    {
      if (!self->deferred)
        report_loaded (guard, NULL);
      return;
    }

  if (error == NULL)
    error = g_error_new_literal (MCP_ERROR, MCP_ERROR_FAILED, _ ("The module gave no reason"));
  report_loaded (guard, error);
}

static void
end_unload (McpPlugin *self)
{
  self->state = MCP_PLUGIN_GONE;
  if (self->loader != NULL)
    mcp_plugin_loader_forget (self->loader, self);
}

void
mcp_plugin_unload_if_drained (McpPlugin *self)
{
  g_autoptr (McpPlugin) guard = NULL;

  if (self->state != MCP_PLUGIN_DRAINING || self->n_in_server > 0)
    return;

  guard = g_object_ref (self);
  self->state = MCP_PLUGIN_UNLOADING;
  self->deferred = FALSE;
  g_signal_emit (guard, signals[SIGNAL_UNLOAD], 0);

  if (!self->deferred)
    end_unload (self);
}

void
mcp_plugin_retire (McpPlugin *self)
{
  g_autoptr (McpPlugin) guard = g_object_ref (self);

  self->loaded = NULL;
  mcp_plugin_remove_all (self);
  self->state = MCP_PLUGIN_DRAINING;
  mcp_plugin_unload_if_drained (guard);
}

void
mcp_plugin_follow_subscription (McpPlugin *self, const char *uri, gboolean subscribed)
{
  if (self->state != MCP_PLUGIN_SERVING ||
      subscribed == g_hash_table_contains (self->subscriptions, uri))
    return;

  if (!subscribed)
    g_hash_table_remove (self->subscriptions, uri);
  else if (mcp_plugin_has_resource (self, uri))
    g_hash_table_add (self->subscriptions, g_strdup (uri));
  else
    return;

  g_signal_emit (self, signals[SIGNAL_SUBSCRIPTION_CHANGED], 0, uri, subscribed);
}

/**
 * mcp_plugin_get_name:
 * @self: a plugin
 *
 * Gets the name of the manifest without `.json`, or that of the server in a host's file.
 *
 * Returns: (transfer none): the name
 */
const char *
mcp_plugin_get_name (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->manifest->name;
}

/**
 * mcp_plugin_get_server:
 * @self: a plugin
 *
 * Gets the server that offers the plugin's features. Add them through the plugin.
 *
 * Returns: (transfer none): the server
 */
McpServer *
mcp_plugin_get_server (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->server;
}

/**
 * mcp_plugin_dup_private_paths:
 * @self: a plugin
 *
 * Gets the files and folders that no tool may read or change: plugin folders, manifests, modules,
 * and those of [method@PluginLoader.add_private_path], such as the server's state and keys.
 *
 * A folder stands for all that is in it. Each path is absolute, and is listed both as it was named
 * and with its symbolic links resolved. Some do not exist, and must not be created. The list grows
 * as plugins are loaded, so ask for it at each call. This does not touch the file system.
 *
 * Returns: (transfer full) (array zero-terminated=1) (element-type filename): the paths
 *
 * Since: 1.2
 */
char **
mcp_plugin_dup_private_paths (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return mcp_path_set_dup_paths (self->private_paths);
}

/**
 * mcp_plugin_get_timeout:
 * @self: a plugin
 *
 * Gets the deadline of features that have none of their own: the manifest's, else the server's.
 *
 * Returns: the deadline in seconds
 */
double
mcp_plugin_get_timeout (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), 0);

  if (self->manifest->timeout > 0)
    return self->manifest->timeout;

  return mcp_server_get_policy (self->server)->timeout;
}

/**
 * mcp_plugin_set_max_concurrency:
 * @self: a plugin
 * @max_concurrency: how many calls run at once, or 0 for any number
 *
 * Replaces the server's default limit. A `max_concurrency` in the manifest goes before both.
 */
void
mcp_plugin_set_max_concurrency (McpPlugin *self, guint max_concurrency)
{
  g_return_if_fail (MCP_IS_PLUGIN (self));

  if (self->manifest->max_concurrency == 0)
    mcp_bulkhead_set_max_concurrency (self->bulkhead, max_concurrency ?: MCP_BULKHEAD_UNLIMITED);
}

/**
 * mcp_plugin_report_problem:
 * @self: a plugin
 * @message: what is wrong, for a person
 *
 * Reports a fault that the plugin survives, such as one tool that it cannot offer. It is logged,
 * and it makes `mcp-glib-server --check` fail.
 */
void
mcp_plugin_report_problem (McpPlugin *self, const char *message)
{
  g_autofree char *attributed = NULL;

  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (message != NULL);

  attributed = attribute (self, message);
  if (self->loader != NULL)
    mcp_plugin_loader_report (self->loader, attributed);
}

/**
 * mcp_plugin_defer_load:
 * @self: a plugin
 *
 * Says, from the load function, that loading goes on until [method@Plugin.finish_load].
 *
 * The server does not wait, but a listing or a call to an unknown tool does, for a few seconds.
 * The plugin's features appear together when it has finished.
 */
void
mcp_plugin_defer_load (McpPlugin *self)
{
  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (self->state == MCP_PLUGIN_LOADING);

  self->deferred = TRUE;
}

/**
 * mcp_plugin_finish_load:
 * @self: a plugin
 * @error: (nullable): why the plugin cannot serve, or `NULL`
 *
 * Ends a deferred load. It does nothing once the plugin has been unloaded.
 *
 * A failure emits [signal@Plugin::unload]. After `MCP_ERROR_UPSTREAM_ERROR`, which says that the
 * cause may pass, the manifest is loaded again later.
 */
void
mcp_plugin_finish_load (McpPlugin *self, const GError *error)
{
  g_autoptr (McpPlugin) guard = NULL;

  g_return_if_fail (MCP_IS_PLUGIN (self));

  guard = g_object_ref (self);
  report_loaded (guard, error);
}

/**
 * mcp_plugin_defer_unload:
 * @self: a plugin
 *
 * Says, from [signal@Plugin::unload], that the clean-up goes on until
 * [method@Plugin.finish_unload]. A server that is stopping waits a few seconds for that.
 */
void
mcp_plugin_defer_unload (McpPlugin *self)
{
  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (self->state == MCP_PLUGIN_UNLOADING);

  self->deferred = TRUE;
}

/**
 * mcp_plugin_finish_unload:
 * @self: a plugin
 *
 * Ends a deferred unload. This may drop the last reference to the plugin.
 */
void
mcp_plugin_finish_unload (McpPlugin *self)
{
  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (self->state == MCP_PLUGIN_UNLOADING);

  end_unload (self);
}
