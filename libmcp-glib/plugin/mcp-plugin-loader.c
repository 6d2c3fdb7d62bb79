/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-plugin-loader-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-isolation-private.h"
#include "plugin/mcp-plugin-private.h"
#include "plugin/mcp-source-private.h"
#include "runtime/mcp-paths-private.h"

/**
 * McpPluginLoader:
 *
 * Loads plugins into a [class@Server] and keeps them in step with their files.
 *
 * When a manifest is added, changed or removed, the server's features follow. Pending calls
 * finish on the version that took them, and a version that fails to load leaves the one before it
 * in place. Use the loader from the main context of the server.
 */

/* How long closing waits for workers to come back, and then for modules that asked for time. */
#define CALL_GRACE_SECONDS 1.0
#define UNLOAD_GRACE_SECONDS 5.0

G_DEFINE_FINAL_TYPE (McpPluginLoader, mcp_plugin_loader, G_TYPE_OBJECT)

typedef enum
{
  PROP_SERVER = 1,
  PROP_MODULE_DIRECTORY,
  PROP_ISOLATION_COMMAND,
  PROP_WATCH,
  PROP_LOADING,
} McpPluginLoaderProperty;

static GParamSpec *properties[PROP_LOADING + 1];
static guint problem_signal;

static GPtrArray *
copy_plugins (McpPluginLoader *self)
{
  return g_ptr_array_copy (self->plugins, (GCopyFunc) (GCallback) g_object_ref, NULL);
}

static void
on_subscription_changed (McpPluginLoader *self, const char *uri, gboolean subscribed)
{
  g_autoptr (GPtrArray) plugins = copy_plugins (self);

  for (guint i = 0; i < plugins->len; i++)
    mcp_plugin_follow_subscription (g_ptr_array_index (plugins, i), uri, subscribed);
}

static void
review (gpointer user_data)
{
  McpPluginLoader *self = user_data;
  g_autoptr (GPtrArray) plugins = copy_plugins (self);
  g_auto (GStrv) subscribed = mcp_server_dup_subscribed_uris (self->server);

  for (guint i = 0; i < plugins->len; i++)
    {
      McpPlugin *plugin = g_ptr_array_index (plugins, i);

      if (plugin->state == MCP_PLUGIN_SERVING)
        mcp_plugin_publish (plugin);

      for (char **uri = subscribed; *uri != NULL; uri++)
        mcp_plugin_follow_subscription (plugin, *uri, TRUE);
    }
}

void
mcp_plugin_loader_schedule_review (McpPluginLoader *self)
{
  mcp_timer_start (&self->review_timer, self->timers, g_get_monotonic_time (), review, self);
}

void
mcp_plugin_loader_report (McpPluginLoader *self, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  if (g_signal_has_handler_pending (self, problem_signal, 0, FALSE))
    g_signal_emit (self, problem_signal, 0, valid);
  else
    g_message ("%s", valid);
}

void
mcp_plugin_loader_report_rejected (McpPluginLoader *self,
                                   const char *name,
                                   gboolean has_previous,
                                   const GError *error)
{
  g_autofree char *message = NULL;

  if (has_previous)
    message = g_strdup_printf (_ ("“%s” keeps its previous version: %s"), name, error->message);
  else
    message = g_strdup_printf (_ ("“%s” is not loaded: %s"), name, error->message);

  mcp_plugin_loader_report (self, message);
}

void
mcp_plugin_loader_count_loading (McpPluginLoader *self, int change)
{
  gboolean was_loading = self->n_loading > 0;

  self->n_loading += change;
  if (was_loading != (self->n_loading > 0))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LOADING]);
}

static void
end_close (gpointer user_data)
{
  McpPluginLoader *self = user_data;
  g_autoptr (GTask) task = g_steal_pointer (&self->close_task);

  mcp_timer_stop (&self->close_timer);
  if (self->plugins->len == 0)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                             _ ("“%s” did not stop in time"),
                             mcp_plugin_get_name (g_ptr_array_index (self->plugins, 0)));
}

static void
on_call_grace_over (gpointer user_data)
{
  McpPluginLoader *self = user_data;

  for (guint i = 0; i < self->plugins->len; i++)
    if (MCP_PLUGIN (g_ptr_array_index (self->plugins, i))->state == MCP_PLUGIN_UNLOADING)
      {
        mcp_timer_start (&self->close_timer, self->timers,
                         g_get_monotonic_time () + mcp_seconds_to_span (UNLOAD_GRACE_SECONDS),
                         end_close, self);
        return;
      }

  end_close (self);
}

void
mcp_plugin_loader_forget (McpPluginLoader *self, McpPlugin *plugin)
{
  plugin->loader = NULL;
  g_ptr_array_remove (self->plugins, plugin);

  /* From the timer, because the task may hold the last reference to the loader. */
  if (self->close_task != NULL && self->plugins->len == 0)
    mcp_timer_start (&self->close_timer, self->timers, g_get_monotonic_time (), end_close, self);
}

static void
retire_all (McpPluginLoader *self)
{
  g_ptr_array_set_size (self->places, 0);
  g_hash_table_remove_all (self->sources);
  g_ptr_array_set_size (self->fixed_sources, 0);
  mcp_timer_stop (&self->scan_timer);
  mcp_timer_stop (&self->review_timer);
}

static void
mcp_plugin_loader_constructed (GObject *object)
{
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  G_OBJECT_CLASS (mcp_plugin_loader_parent_class)->constructed (object);

  mcp_path_set_add (self->private_paths, self->module_directory);
  self->timers = mcp_timer_queue_new (mcp_server_get_context (self->server));
  g_signal_connect_object (self->server, "subscription-changed",
                           G_CALLBACK (on_subscription_changed), self, G_CONNECT_SWAPPED);
}

static void
mcp_plugin_loader_dispose (GObject *object)
{
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  retire_all (self);
  while (self->plugins->len > 0)
    mcp_plugin_loader_forget (self, g_ptr_array_index (self->plugins, 0));

  G_OBJECT_CLASS (mcp_plugin_loader_parent_class)->dispose (object);
}

static void
mcp_plugin_loader_finalize (GObject *object)
{
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  g_ptr_array_unref (self->places);
  g_hash_table_unref (self->sources);
  g_ptr_array_unref (self->fixed_sources);
  g_ptr_array_unref (self->plugins);
  mcp_path_set_unref (self->private_paths);
  g_strfreev (self->isolation_command);
  g_free (self->module_directory);
  g_clear_object (&self->server);

  G_OBJECT_CLASS (mcp_plugin_loader_parent_class)->finalize (object);
}

static void
mcp_plugin_loader_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  switch ((McpPluginLoaderProperty) id)
    {
    case PROP_SERVER:
      g_value_set_object (value, self->server);
      break;
    case PROP_MODULE_DIRECTORY:
      g_value_set_string (value, self->module_directory);
      break;
    case PROP_ISOLATION_COMMAND:
      g_value_set_boxed (value, self->isolation_command);
      break;
    case PROP_WATCH:
      g_value_set_boolean (value, self->watch);
      break;
    case PROP_LOADING:
      g_value_set_boolean (value, mcp_plugin_loader_get_loading (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_plugin_loader_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  switch ((McpPluginLoaderProperty) id)
    {
    case PROP_SERVER:
      self->server = g_value_dup_object (value);
      break;
    case PROP_MODULE_DIRECTORY:
      self->module_directory = g_value_get_string (value) != NULL
                                   ? g_canonicalize_filename (g_value_get_string (value), NULL)
                                   : mcp_path_find (MCP_PATH_MODULES);
      break;
    case PROP_ISOLATION_COMMAND:
      self->isolation_command = g_value_dup_boxed (value) ?: g_strsplit ("mcp-glib-server", " ", 0);
      break;
    case PROP_WATCH:
      self->watch = g_value_get_boolean (value);
      mcp_plugin_loader_update_monitors (self);
      break;
    case PROP_LOADING:
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
mcp_plugin_loader_class_init (McpPluginLoaderClass *klass)
{
  const GParamFlags fixed = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->constructed = mcp_plugin_loader_constructed;
  object_class->dispose = mcp_plugin_loader_dispose;
  object_class->finalize = mcp_plugin_loader_finalize;
  object_class->get_property = mcp_plugin_loader_get_property;
  object_class->set_property = mcp_plugin_loader_set_property;

  /**
   * McpPluginLoader:server:
   *
   * The server that offers the plugins' features.
   */
  properties[PROP_SERVER] = g_param_spec_object ("server", NULL, NULL, MCP_TYPE_SERVER, fixed);

  /**
   * McpPluginLoader:module-directory:
   *
   * Where the shipped modules are; by default, where they were installed.
   */
  properties[PROP_MODULE_DIRECTORY] =
      g_param_spec_string ("module-directory", NULL, NULL, NULL, fixed);

  /**
   * McpPluginLoader:isolation-command:
   *
   * The `mcp-glib-server`, with any flags, that runs a manifest with `"isolate": true`; by
   * default, the one on the `PATH`.
   */
  properties[PROP_ISOLATION_COMMAND] =
      g_param_spec_boxed ("isolation-command", NULL, NULL, G_TYPE_STRV, fixed);

  /**
   * McpPluginLoader:watch:
   *
   * Whether changes to the files take effect while running.
   */
  properties[PROP_WATCH] =
      g_param_spec_boolean ("watch", NULL, NULL, TRUE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);

  /**
   * McpPluginLoader:loading: (getter get_loading)
   *
   * Whether a plugin has begun to load and not yet finished.
   */
  properties[PROP_LOADING] = g_param_spec_boolean ("loading", NULL, NULL, FALSE,
                                                   G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpPluginLoader::problem:
   * @self: the loader
   * @message: the place and the cause, for a person
   *
   * Emitted when a plugin, or a part of one, is skipped. If nothing is connected, the message is
   * logged. A handler must not add to the loader or close it.
   */
  problem_signal = g_signal_new ("problem", MCP_TYPE_PLUGIN_LOADER, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
mcp_plugin_loader_init (McpPluginLoader *self)
{
  self->watch = TRUE;
  self->private_paths = mcp_path_set_new ();
  self->places = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_place_free);
  self->sources =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) mcp_source_free);
  self->fixed_sources = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_source_free);
  self->plugins = g_ptr_array_new_with_free_func (g_object_unref);
}

/**
 * mcp_plugin_loader_new:
 * @server: the server to load plugins into
 *
 * Creates a loader. Its plugins serve for as long as it lives.
 *
 * Returns: (transfer full): the loader
 */
McpPluginLoader *
mcp_plugin_loader_new (McpServer *server)
{
  g_return_val_if_fail (MCP_IS_SERVER (server), NULL);

  return g_object_new (MCP_TYPE_PLUGIN_LOADER, "server", server, NULL);
}

/**
 * mcp_plugin_loader_add_module:
 * @self: a loader
 * @name: a shipped module
 * @settings: (nullable): its settings as an object, in which nothing is expanded
 *
 * Loads a module without a manifest. A failure is told to [signal@PluginLoader::problem].
 */
void
mcp_plugin_loader_add_module (McpPluginLoader *self, const char *name, JsonNode *settings)
{
  McpSource *source;

  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (name != NULL);

  source = mcp_source_new_for_module (self, name, settings);
  g_ptr_array_add (self->fixed_sources, source);
  mcp_source_apply (source);
}

void
mcp_plugin_loader_add_isolated (McpPluginLoader *self, const char *path)
{
  McpSource *source = mcp_source_new (self, path);
  GError *error = NULL;
  McpManifestFile *file = mcp_isolation_read (path, &error);

  self->isolated = TRUE;
  mcp_isolation_inherit_paths (self->private_paths);
  mcp_server_become_delegate (self->server);
  g_ptr_array_add (self->fixed_sources, source);
  mcp_source_take (source, file, error);
  mcp_source_apply (source);
}

/**
 * mcp_plugin_loader_add_private_path:
 * @self: a loader
 * @path: (type filename): a file or folder, which need not exist
 *
 * Keeps the tools of plugins away from @path, as for the application's own keys and state. Call
 * this before loading any. What the loader itself reads is private already.
 *
 * Modules learn of it through [method@Plugin.dup_private_paths].
 *
 * Since: 1.2
 */
void
mcp_plugin_loader_add_private_path (McpPluginLoader *self, const char *path)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (path != NULL);

  mcp_path_set_add (self->private_paths, path);
}

/**
 * mcp_plugin_loader_get_loading: (get-property loading)
 * @self: a loader
 *
 * Tells whether a plugin has begun to load and not yet finished.
 *
 * Returns: `TRUE` while one is loading
 */
gboolean
mcp_plugin_loader_get_loading (McpPluginLoader *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN_LOADER (self), FALSE);

  return self->n_loading > 0;
}

gboolean
mcp_plugin_loader_is_empty (McpPluginLoader *self)
{
  return g_hash_table_size (self->sources) == 0 && self->fixed_sources->len == 0;
}

gboolean
mcp_plugin_loader_is_serving (McpPluginLoader *self)
{
  for (guint i = 0; i < self->plugins->len; i++)
    if (MCP_PLUGIN (g_ptr_array_index (self->plugins, i))->state == MCP_PLUGIN_SERVING)
      return TRUE;

  return FALSE;
}

static gboolean
uses_other_module (gpointer key, gpointer value, gpointer name)
{
  McpSource *source = value;
  g_autofree char *directory = NULL;
  g_autofree char *beside = NULL;

  if (source->path != NULL)
    {
      directory = g_path_get_dirname (source->path);
      beside = mcp_module_find_beside (name, directory);
    }

  return g_strcmp0 (source->module, name) != 0 || beside != NULL;
}

gboolean
mcp_plugin_loader_uses_only (McpPluginLoader *self, const char *name)
{
  for (guint i = 0; i < self->fixed_sources->len; i++)
    if (uses_other_module (NULL, g_ptr_array_index (self->fixed_sources, i), (gpointer) name))
      return FALSE;

  return g_hash_table_find (self->sources, uses_other_module, (gpointer) name) == NULL;
}

/**
 * mcp_plugin_loader_close_async:
 * @self: a loader
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called when the plugins have stopped
 * @user_data: data for @callback
 *
 * Unloads every plugin, and gives them a few seconds to stop their children. Close the server
 * first, because a plugin unloads only when its calls have ended.
 */
void
mcp_plugin_loader_close_async (McpPluginLoader *self,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  double grace;

  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (self->close_task == NULL);

  retire_all (self);

  self->close_task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (self->close_task, mcp_plugin_loader_close_async);

  grace = self->plugins->len > 0 ? CALL_GRACE_SECONDS : 0;
  mcp_timer_start (&self->close_timer, self->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (grace), on_call_grace_over, self);
}

/**
 * mcp_plugin_loader_close_finish:
 * @self: a loader
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [method@PluginLoader.close_async].
 *
 * Returns: `FALSE` if a plugin has not stopped in time, as with a worker that is stuck
 */
gboolean
mcp_plugin_loader_close_finish (McpPluginLoader *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}
