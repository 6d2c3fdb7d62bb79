/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-plugin-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-feature-set-private.h"
#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-random-private.h"
#include "runtime/mcp-turn-private.h"

/**
 * McpPlugin:
 *
 * One loaded manifest, as its module sees it.
 *
 * A module may serve several manifests, and during a reload the old and the new version of one
 * overlap. So it keeps its state on the plugin, with [method@GObject.Object.set_data_full], and
 * not in global variables. A plugin lives at least until its last call has ended.
 *
 * Each plugin has its own concurrency limit, queue and worker threads, which its versions share.
 *
 * The methods that only read may be called from any thread, and the rest from the main context of
 * the server.
 */

struct _McpPlugin
{
  GObject parent_instance;

  McpPluginState state;
  McpServer *server;
  McpPluginEnvironment *environment;
  McpPluginConfig *config;
  McpManifest *manifest; /* of that */
  McpManifest *isolated;
  const McpPluginEvents *events;
  gpointer events_data;

  McpBulkhead *bulkhead;
  guint max_concurrency;

  McpPluginLoadedFunc loaded; /* NULL once it was called */
  gpointer loaded_data;
  gboolean holds_listings;
  gboolean deferred; /* the module will finish the load or unload later */

  JsonObject *settings;
  GPtrArray *declared_tools;
  GPtrArray *included_tools; /* names */
  McpFeatureSet *features;
  GHashTable *subscriptions;
};

G_DEFINE_FINAL_TYPE (McpPlugin, mcp_plugin, G_TYPE_OBJECT)

enum
{
  SIGNAL_PUBLISHED,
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
  g_clear_pointer (&self->features, mcp_feature_set_free);
  g_clear_pointer (&self->included_tools, g_ptr_array_unref);
  g_clear_pointer (&self->declared_tools, mcp_release_in_turns);
  g_clear_pointer (&self->settings, json_object_unref);
  g_clear_pointer (&self->bulkhead, mcp_bulkhead_unref);
  g_clear_pointer (&self->isolated, mcp_manifest_unref);
  g_clear_pointer (&self->config, mcp_plugin_config_unref);
  g_clear_pointer (&self->environment, mcp_plugin_environment_unref);
  g_clear_object (&self->server);

  G_OBJECT_CLASS (mcp_plugin_parent_class)->finalize (object);
}

static void
mcp_plugin_class_init (McpPluginClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_plugin_finalize;

  /**
   * McpPlugin::published:
   *
   * Its features are being offered, and those of an earlier version are gone.
   *
   * Since: 1.2
   */
  signals[SIGNAL_PUBLISHED] = g_signal_new ("published", G_TYPE_FROM_CLASS (klass),
                                            G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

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
  self->included_tools = g_ptr_array_new_with_free_func (g_free);
  self->subscriptions = g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, NULL);
}

/* The life cycle */

static void
end_unload (McpPlugin *self)
{
  self->state = MCP_PLUGIN_GONE;
  if (self->events != NULL)
    self->events->gone (self->events_data, self);
}

static void
unload_if_drained (gpointer plugin)
{
  g_autoptr (McpPlugin) self = g_object_ref (plugin);

  if (self->state != MCP_PLUGIN_DRAINING || !mcp_feature_set_is_drained (self->features))
    return;

  self->state = MCP_PLUGIN_UNLOADING;
  self->deferred = FALSE;
  g_signal_emit (self, signals[SIGNAL_UNLOAD], 0);

  if (!self->deferred)
    end_unload (self);
}

static void
on_feature_problem (gpointer self, const char *message)
{
  mcp_plugin_report_problem (self, message);
}

static void
on_features_changed (gpointer plugin)
{
  McpPlugin *self = plugin;

  if (self->events != NULL)
    self->events->features_changed (self->events_data);
}

McpPlugin *
mcp_plugin_new (McpServer *server,
                McpPluginEnvironment *environment,
                McpPluginConfig *config,
                McpManifest *isolated,
                McpBulkhead *bulkhead)
{
  static const McpFeatureSetEvents events = { on_feature_problem, on_features_changed,
                                              unload_if_drained };
  McpPlugin *self = g_object_new (MCP_TYPE_PLUGIN, NULL);

  self->server = g_object_ref (server);
  self->environment = mcp_plugin_environment_ref (environment);
  self->config = mcp_plugin_config_ref (config);
  self->manifest = mcp_plugin_config_get_manifest (config);
  self->isolated = isolated != NULL ? mcp_manifest_ref (isolated) : NULL;
  self->bulkhead = mcp_bulkhead_ref (bulkhead);
  self->max_concurrency = self->manifest->max_concurrency;
  self->settings = mcp_plugin_config_dup_settings (config);
  self->declared_tools = mcp_plugin_config_take_tools (config);
  /* Only the parent of an isolated plugin knows the caller's scopes. */
  self->features = mcp_feature_set_new (server, self->manifest, isolated ?: self->manifest,
                                        bulkhead, environment->is_isolated, &events, self);
  return self;
}

void
mcp_plugin_set_events (McpPlugin *self, const McpPluginEvents *events, gpointer user_data)
{
  self->events = events;
  self->events_data = user_data;
}

McpManifest *
mcp_plugin_get_manifest (McpPlugin *self)
{
  return self->manifest;
}

McpPluginState
mcp_plugin_get_state (McpPlugin *self)
{
  return self->state;
}

static void
report_loaded (McpPlugin *self, const GError *error)
{
  McpPluginLoadedFunc loaded = self->loaded;
  g_autoptr (GError) attributed = NULL;

  if (loaded == NULL)
    return;

  if (error != NULL)
    {
      attributed = g_error_copy (error);
      mcp_manifest_attribute_error (self->manifest, &attributed);
    }

  self->loaded = NULL;
  self->deferred = FALSE;
  loaded (self, attributed, self->loaded_data);
}

void
mcp_plugin_load (McpPlugin *self, McpPluginLoadedFunc loaded, gpointer user_data)
{
  g_autoptr (McpPlugin) guard = g_object_ref (self);
  const McpModule *module = mcp_plugin_config_get_module (self->config);
  g_autoptr (GError) error = NULL;

  self->loaded = loaded;
  self->loaded_data = user_data;

  if (module->load (self, &error))
    {
      if (!self->deferred)
        report_loaded (guard, NULL);
      return;
    }

  if (error == NULL)
    error = g_error_new_literal (MCP_ERROR, MCP_ERROR_FAILED, _ ("The module gave no reason"));
  report_loaded (guard, error);
}

gboolean
mcp_plugin_publish_some (McpPlugin *self)
{
  mcp_bulkhead_set_timeout (self->bulkhead, self->manifest->timeout);
  mcp_bulkhead_set_max_concurrency (self->bulkhead, self->max_concurrency);
  return mcp_feature_set_publish_some (self->features);
}

void
mcp_plugin_publish (McpPlugin *self)
{
  gboolean is_new = self->state != MCP_PLUGIN_SERVING;

  self->state = MCP_PLUGIN_SERVING;
  mcp_feature_set_publish (self->features);
  if (is_new)
    g_signal_emit (self, signals[SIGNAL_PUBLISHED], 0);
}

gboolean
mcp_plugin_withdraw_some (McpPlugin *self)
{
  return mcp_feature_set_remove_some (self->features);
}

/**
 * mcp_plugin_set_listings_held:
 * @self: a plugin
 * @held: whether it is adding features
 *
 * Has listings wait as they do while a plugin loads, for one that adds many features later and
 * [func@run_in_turns].
 *
 * Since: 1.2
 */
void
mcp_plugin_set_listings_held (McpPlugin *self, gboolean held)
{
  g_return_if_fail (MCP_IS_PLUGIN (self));

  if (self->holds_listings == !!held)
    return;

  self->holds_listings = !!held;
  (held ? mcp_server_begin_loading : mcp_server_end_loading) (self->server);
  if (self->events != NULL)
    self->events->loading_changed (self->events_data, held ? +1 : -1);
}

void
mcp_plugin_retire (McpPlugin *self)
{
  g_autoptr (McpPlugin) guard = g_object_ref (self);

  self->loaded = NULL;
  while (mcp_feature_set_remove_some (self->features))
    continue;
  mcp_plugin_set_listings_held (self, FALSE);
  self->state = MCP_PLUGIN_DRAINING;
  unload_if_drained (guard);
}

void
mcp_plugin_follow_subscription (McpPlugin *self, const char *uri, gboolean subscribed)
{
  if (self->state != MCP_PLUGIN_SERVING ||
      subscribed == g_hash_table_contains (self->subscriptions, uri))
    return;

  if (!subscribed)
    g_hash_table_remove (self->subscriptions, uri);
  else if (mcp_feature_set_has_resource (self->features, uri))
    g_hash_table_add (self->subscriptions, g_strdup (uri));
  else
    return;

  g_signal_emit (self, signals[SIGNAL_SUBSCRIPTION_CHANGED], 0, uri, subscribed);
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
  const char *path;

  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (message != NULL);

  path = self->manifest->path;
  if (path == NULL || !g_str_has_prefix (message, path))
    message = attributed = g_strdup_printf ("%s: %s", path ?: self->manifest->name, message);

  if (self->events != NULL)
    self->events->problem (self->events_data, message);
}

/* What the plugin is */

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
 * mcp_plugin_get_prefix:
 * @self: a plugin
 *
 * Gets what goes before the names of its tools and prompts, for a description that names one.
 *
 * Returns: the prefix, which may be empty
 *
 * Since: 1.2
 */
const char *
mcp_plugin_get_prefix (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->manifest->prefix;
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

  return mcp_path_set_dup_paths (self->environment->private_paths);
}

/**
 * mcp_plugin_get_state_directory:
 * @self: a plugin
 *
 * Gets [property@PluginLoader:state-directory], where a module may keep what it remembers between
 * runs, under a name of its own. The folder may not exist yet.
 *
 * Returns: (type filename) (nullable): the folder, or `NULL` if nothing is to be kept
 *
 * Since: 1.2
 */
const char *
mcp_plugin_get_state_directory (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->environment->state_directory;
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
 * mcp_plugin_is_isolating:
 * @self: a plugin
 *
 * Tells the proxy module whether its command is a server of ours that runs a manifest with
 * `"isolate": true`. Such a child takes the caller and the idempotency key from `_meta`.
 *
 * Returns: whether the plugin stands in for an isolated one
 *
 * Since: 1.2
 */
gboolean
mcp_plugin_is_isolating (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);

  return self->isolated != NULL;
}

/**
 * mcp_plugin_get_isolated_timeout:
 * @self: a plugin
 * @exposed_name: the name of a feature, as the child lists it
 *
 * Gets the deadline that the isolated plugin's manifest gives a feature: that of the declared tool,
 * else [method@Plugin.get_timeout]. See [method@Plugin.is_isolating].
 *
 * Returns: the deadline in seconds
 *
 * Since: 1.2
 */
double
mcp_plugin_get_isolated_timeout (McpPlugin *self, const char *exposed_name)
{
  const McpJson *tool = NULL;
  double timeout;

  g_return_val_if_fail (MCP_IS_PLUGIN (self), 0);
  g_return_val_if_fail (exposed_name != NULL, 0);

  if (self->isolated != NULL && g_str_has_prefix (exposed_name, self->isolated->prefix))
    tool = mcp_json_get (mcp_json_get (self->isolated->root, "tools"),
                         exposed_name + strlen (self->isolated->prefix));

  return mcp_json_as_double (mcp_json_get (tool, "timeout"), &timeout)
             ? timeout
             : mcp_plugin_get_timeout (self);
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
    self->max_concurrency = max_concurrency ?: MCP_BULKHEAD_UNLIMITED;
  if (self->state == MCP_PLUGIN_SERVING)
    mcp_bulkhead_set_max_concurrency (self->bulkhead, self->max_concurrency);
}

/* What its manifest says */

/**
 * mcp_plugin_get_settings:
 * @self: a plugin
 *
 * Gets the manifest's `settings`. They are expanded and valid under the module's schema, and its
 * defaults are filled in.
 *
 * Returns: (transfer none): the settings
 */
JsonObject *
mcp_plugin_get_settings (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->settings;
}

/**
 * mcp_plugin_dup_setting_strv:
 * @self: a plugin
 * @key: a setting that is an array
 *
 * Gets the items of a setting as strings. One that is not a string is written as JSON.
 *
 * Returns: (transfer full) (array zero-terminated=1): the items; none if the setting is absent
 */
char **
mcp_plugin_dup_setting_strv (McpPlugin *self, const char *key)
{
  GPtrArray *items;

  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  items = g_ptr_array_new ();
  MCP_JSON_FOREACH (item, mcp_json_get (self->manifest->settings, key))
    {
      GString *text = g_string_new (mcp_json_as_string (item));

      if (!mcp_json_is (item, MCP_JSON_STRING))
        mcp_json_write (text, item);
      g_ptr_array_add (items, g_string_free (text, FALSE));
    }
  g_ptr_array_add (items, NULL);

  return (char **) g_ptr_array_free (items, FALSE);
}

/**
 * mcp_plugin_resolve_path:
 * @self: a plugin
 * @path: (type filename): a path from the manifest
 *
 * Makes @path absolute, starting at the folder of the manifest, or at the working directory if the
 * plugin has none.
 *
 * Returns: (transfer full) (type filename): the path
 */
char *
mcp_plugin_resolve_path (McpPlugin *self, const char *path)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (path != NULL, NULL);

  return g_canonicalize_filename (path, self->manifest->directory);
}

/**
 * mcp_plugin_expand:
 * @self: a plugin
 * @text: text from the manifest, never from a call
 * @error: return location for an error
 *
 * Expands `~`, `${VAR}` and `${VAR:-default}`. The settings are expanded already; the keys of a
 * declared tool are not.
 *
 * Returns: (transfer full): the text, or `NULL` if a variable is not set
 */
char *
mcp_plugin_expand (McpPlugin *self, const char *text, GError **error)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (text != NULL, NULL);

  return mcp_variables_expand (self->manifest->variables, text, MCP_BARE_NAMES_TEXT, NULL, error);
}

/**
 * mcp_plugin_get_declared_tools:
 * @self: a plugin
 *
 * Gets the manifest's `tools`, for the module to give each a handler with
 * [method@Plugin.add_tool].
 *
 * Returns: (transfer none) (element-type McpTool): the tools
 */
GPtrArray *
mcp_plugin_get_declared_tools (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->declared_tools;
}

/**
 * mcp_plugin_get_declaration:
 * @self: a plugin
 * @tool: a tool
 *
 * Gets the module's own keys of a declared tool. They are valid under the module's tool schema,
 * and its defaults are filled in.
 *
 * Returns: (transfer none) (nullable): the keys, or `NULL` if the manifest did not declare @tool
 */
JsonObject *
mcp_plugin_get_declaration (McpPlugin *self, McpTool *tool)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (MCP_IS_TOOL (tool), NULL);

  return mcp_plugin_config_get_declaration (tool);
}

/**
 * mcp_plugin_locate_error:
 * @self: a plugin
 * @tool: (nullable): a declared tool, or `NULL` for the settings
 * @key: (nullable): a key there
 * @error: the error to change, if one is set
 *
 * Puts the file, line and column of @key before the message of @error. If the manifest does not
 * have the key, it is the place of the tool or the settings.
 */
void
mcp_plugin_locate_error (McpPlugin *self, McpTool *tool, const char *key, GError **error)
{
  const McpJson *value = NULL;
  const McpJson *place;
  const char *path;

  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (tool == NULL || MCP_IS_TOOL (tool));

  path = self->manifest->path;
  if (error == NULL || *error == NULL || path == NULL || g_str_has_prefix ((*error)->message, path))
    return;

  place = self->manifest->settings;
  if (tool != NULL)
    place = mcp_json_get (mcp_json_get (self->manifest->root, "tools"),
                          mcp_feature_get_name (MCP_FEATURE (tool)));
  if (key != NULL)
    value = mcp_json_get (place, key);

  /* A default that the schema supplied has no place in the file. */
  if (value == NULL || value->offset <= place->offset)
    value = place ?: self->manifest->root;

  mcp_manifest_file_locate (self->manifest->file, value, error);
}

/**
 * mcp_plugin_wants_tool:
 * @self: a plugin
 * @name: the name of a tool, without the prefix
 *
 * Applies the manifest's `include` and `exclude`. [method@Plugin.add_tool] does that too; this is
 * for a module that wants to skip the work, or the problems, of a tool that is left out.
 *
 * Returns: whether the tool would be offered
 */
gboolean
mcp_plugin_wants_tool (McpPlugin *self, const char *name)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  return mcp_manifest_wants_tool (
      self->manifest, name,
      g_ptr_array_find_with_equal_func (self->included_tools, name, g_str_equal, NULL));
}

/**
 * mcp_plugin_include_tool:
 * @self: a plugin
 * @name: the name of a tool, without the prefix
 *
 * Treats a tool as if the manifest's `include` listed it, for one that the module's other tools
 * depend on. `exclude` still applies. Call it while loading, before the tool is added.
 *
 * Since: 1.2
 */
void
mcp_plugin_include_tool (McpPlugin *self, const char *name)
{
  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (name != NULL);

  g_ptr_array_add (self->included_tools, g_strdup (name));
}

/* Its features */

/**
 * mcp_plugin_add_feature:
 * @self: a plugin
 * @feature: a tool, resource, prompt or [class@CustomMethod]
 * @peer: (nullable): the only client to offer it to, or `NULL` for all
 * @handler: (scope notified) (closure user_data) (destroy destroy): serves its requests
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data, also if the feature is not added
 * @error: return location for an error
 *
 * Offers any feature, as [method@Plugin.add_tool] does a tool. One for a peer is removed when that
 * ends, and plays no part in [signal@Plugin::subscription-changed]. A method gets no prefix.
 *
 * Returns: `FALSE` if the definition is faulty
 *
 * Since: 1.2
 */
gboolean
mcp_plugin_add_feature (McpPlugin *self,
                        McpFeature *feature,
                        McpPeer *peer,
                        McpHandler handler,
                        gpointer user_data,
                        GDestroyNotify destroy,
                        GError **error)
{
  gboolean wanted;

  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (MCP_IS_FEATURE (feature), FALSE);
  g_return_val_if_fail (peer == NULL || MCP_IS_PEER (peer), FALSE);
  g_return_val_if_fail (handler != NULL, FALSE);

  wanted =
      self->state <= MCP_PLUGIN_SERVING &&
      (!MCP_IS_TOOL (feature) ||
       mcp_plugin_wants_tool (self, mcp_feature_get_name (feature) ?: "")) &&
      (feature->alias == NULL || mcp_manifest_wants_tool (self->manifest, feature->alias, TRUE));
  if (wanted && mcp_feature_prepare (feature, error))
    {
      mcp_feature_set_add (self->features, feature, peer,
                           (McpFeatureHandler){ handler, user_data, destroy });
      return TRUE;
    }

  if (destroy != NULL)
    destroy (user_data);
  if (wanted && MCP_IS_TOOL (feature) &&
      mcp_plugin_get_declaration (self, MCP_TOOL (feature)) != NULL)
    mcp_plugin_locate_error (self, MCP_TOOL (feature), NULL, error);
  return !wanted;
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

  return mcp_plugin_add_feature (self, MCP_FEATURE (tool), NULL, handler, user_data, destroy,
                                 error);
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

  return mcp_plugin_add_feature (self, MCP_FEATURE (resource), NULL, handler, user_data, destroy,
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

  return mcp_plugin_add_feature (self, MCP_FEATURE (prompt), NULL, handler, user_data, destroy,
                                 error);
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
  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (MCP_IS_FEATURE (feature));
  g_return_if_fail (handler != NULL);

  mcp_feature_set_add_completer (self->features, feature,
                                 (McpFeatureHandler){ handler, user_data, destroy });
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
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (MCP_IS_FEATURE (feature), FALSE);

  return mcp_feature_set_remove (self->features, feature);
}
