/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-plugin-loader-private.h"

#include "plugin/loader/mcp-isolation-private.h"
#include "plugin/loader/mcp-plugin-versions-private.h"
#include "plugin/loader/mcp-watcher-private.h"
#include "runtime/mcp-paths-private.h"

/**
 * McpPluginLoader:
 *
 * Loads plugins into a [class@Server] and keeps them in step with their files.
 *
 * When a manifest is added, changed or removed, the server's features follow. Pending calls
 * finish on the version that took them, and a version that fails to load leaves the one before it
 * in place. Use the loader from the main context of the server.
 *
 * The functions that add to the loader read the files before they return. Later changes are read on
 * a thread, so a slow disk does not hold up the server.
 */

struct _McpPluginLoader
{
  GObject parent_instance;

  McpServer *server;
  McpPluginEnvironment *environment;
  McpPluginRegistry *registry;
  gboolean watch;
  gboolean frozen;

  McpScan *scan;       /* the newest */
  McpScan *applied;    /* the one that the plugins follow */
  GHashTable *plugins; /* the key of a source → the name of a plugin → McpPluginVersions */
  McpWatcher *watcher;
};

G_DEFINE_FINAL_TYPE (McpPluginLoader, mcp_plugin_loader, G_TYPE_OBJECT)

typedef enum
{
  PROP_SERVER = 1,
  PROP_MODULE_DIRECTORY,
  PROP_ISOLATION_COMMAND,
  PROP_STATE_DIRECTORY,
  PROP_WATCH,
  PROP_LOADING,
} McpPluginLoaderProperty;

static GParamSpec *properties[PROP_LOADING + 1];
static guint problem_signal;

static void
report (gpointer self, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);

  if (g_signal_has_handler_pending (self, problem_signal, 0, FALSE))
    g_signal_emit (self, problem_signal, 0, valid);
  else
    g_log (MCP_PLUGIN_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "%s", valid);
}

static void
on_loading_changed (gpointer self)
{
  g_object_notify_by_pspec (self, properties[PROP_LOADING]);
}

/* Making the plugins follow a scan */

static GHashTable *
get_plugins_of (McpPluginLoader *self, const char *key)
{
  GHashTable *plugins = g_hash_table_lookup (self->plugins, key);

  if (plugins == NULL)
    {
      plugins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify) mcp_plugin_versions_free);
      g_hash_table_insert (self->plugins, g_strdup (key), plugins);
    }

  return plugins;
}

static void
apply_entry (McpPluginLoader *self, const char *key, const McpSourceEntry *entry, gboolean is_retry)
{
  GHashTable *plugins = get_plugins_of (self, key);

  if (!g_hash_table_contains (plugins, entry->name))
    g_hash_table_insert (plugins, g_strdup (entry->name),
                         mcp_plugin_versions_new (self->registry, key, entry->name));
  mcp_plugin_versions_update (g_hash_table_lookup (plugins, entry->name), entry, is_retry);
}

/* What came from the file before goes on serving. */
static void
apply_unreadable (McpPluginLoader *self, const char *key, McpSource *source)
{
  const McpSourceEntry entry = { .name = (char *) mcp_source_get_name (source),
                                 .error = (GError *) mcp_source_get_error (source) };
  GHashTable *plugins = get_plugins_of (self, key);

  if (g_hash_table_size (plugins) == 0 || g_hash_table_contains (plugins, entry.name))
    apply_entry (self, key, &entry, FALSE);
  else
    mcp_plugin_registry_report_rejected (self->registry, entry.name, TRUE, entry.error);
}

static gboolean
is_gone_from_source (gpointer name, gpointer versions, gpointer source)
{
  GPtrArray *entries = mcp_source_get_entries (source);

  for (guint i = 0; i < entries->len; i++)
    if (g_str_equal (((McpSourceEntry *) g_ptr_array_index (entries, i))->name, name))
      return FALSE;

  return TRUE;
}

static void
apply_source (McpPluginLoader *self, const char *key, McpSource *source)
{
  GPtrArray *notices = mcp_source_get_notices (source);
  GPtrArray *entries = mcp_source_get_entries (source);
  gboolean is_retry = mcp_source_is_retry (source);

  for (guint i = 0; i < notices->len && !is_retry; i++)
    g_log (MCP_PLUGIN_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "%s", (char *) notices->pdata[i]);

  /* Those that are gone leave first, and free their names. */
  g_hash_table_foreach_remove (get_plugins_of (self, key), is_gone_from_source, source);
  for (guint i = 0; i < entries->len; i++)
    apply_entry (self, key, g_ptr_array_index (entries, i), is_retry);
}

static void
refresh (gpointer name, gpointer versions, gpointer user_data)
{
  mcp_plugin_versions_refresh (versions);
}

static gboolean
is_gone_from_scan (gpointer key, gpointer plugins, gpointer scan)
{
  return mcp_scan_get_source (scan, key) == NULL;
}

static void
apply_scan (McpPluginLoader *self)
{
  g_autoptr (McpScan) before = g_steal_pointer (&self->applied);
  GPtrArray *problems = mcp_scan_get_problems (self->scan);
  GPtrArray *keys = mcp_scan_get_keys (self->scan);

  self->applied = mcp_scan_ref (self->scan);

  for (guint i = 0; i < problems->len; i++)
    if (!g_ptr_array_find_with_equal_func (mcp_scan_get_problems (before), problems->pdata[i],
                                           g_str_equal, NULL))
      report (self, problems->pdata[i]);

  g_hash_table_foreach_remove (self->plugins, is_gone_from_scan, self->scan);
  for (guint i = 0; i < keys->len; i++)
    {
      const char *key = g_ptr_array_index (keys, i);
      McpSource *source = mcp_scan_get_source (self->scan, key);

      if (source == mcp_scan_get_source (before, key))
        g_hash_table_foreach (get_plugins_of (self, key), refresh, NULL);
      else if (mcp_source_get_error (source) != NULL)
        apply_unreadable (self, key, source);
      else
        apply_source (self, key, source);
    }
}

/* Takes over @scan. */
static void
set_scan (McpPluginLoader *self, McpScan *scan)
{
  mcp_scan_unref (self->scan);
  self->scan = scan;
}

static void
on_rescanned (McpScan *scan, gpointer user_data)
{
  g_autoptr (McpPluginLoader) self = g_object_ref (user_data);

  set_scan (self, mcp_scan_ref (scan));
  apply_scan (self);
}

static void
restart_watcher (McpPluginLoader *self)
{
  g_clear_pointer (&self->watcher, mcp_watcher_free);
  if (self->watch && !self->frozen && !self->environment->is_isolated &&
      g_hash_table_size (mcp_scan_get_watched_paths (self->scan)) > 0)
    self->watcher =
        mcp_watcher_new (self->scan, mcp_server_get_context (self->server), on_rescanned, self);
}

void
mcp_plugin_loader_set_frozen (McpPluginLoader *self, gboolean frozen)
{
  self->frozen = frozen;
  if (!frozen)
    apply_scan (self);
  restart_watcher (self);
}

static void
add_location (McpPluginLoader *self, McpLocationKind kind, const char *path, const char *settings)
{
  set_scan (self, mcp_scan_extend (self->scan, kind, path, settings));
  if (!self->frozen)
    apply_scan (self);
  restart_watcher (self);
}

static void
retire_all (McpPluginLoader *self)
{
  set_scan (self, mcp_scan_new (self->environment));
  restart_watcher (self);
  apply_scan (self);
}

/* The object */

static void
mcp_plugin_loader_constructed (GObject *object)
{
  static const McpPluginRegistryEvents events = { report, on_loading_changed };
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  G_OBJECT_CLASS (mcp_plugin_loader_parent_class)->constructed (object);

  mcp_path_set_add (self->environment->private_paths, self->environment->module_directory);
  self->registry = mcp_plugin_registry_new (self->server, self->environment, &events, self);
}

static void
mcp_plugin_loader_dispose (GObject *object)
{
  retire_all (MCP_PLUGIN_LOADER (object));

  G_OBJECT_CLASS (mcp_plugin_loader_parent_class)->dispose (object);
}

static void
mcp_plugin_loader_finalize (GObject *object)
{
  McpPluginLoader *self = MCP_PLUGIN_LOADER (object);

  g_hash_table_unref (self->plugins);
  mcp_scan_unref (self->applied);
  mcp_scan_unref (self->scan);
  g_clear_pointer (&self->registry, mcp_plugin_registry_free);
  mcp_plugin_environment_unref (self->environment);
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
      g_value_set_string (value, self->environment->module_directory);
      break;
    case PROP_ISOLATION_COMMAND:
      g_value_set_boxed (value, self->environment->isolation_command);
      break;
    case PROP_WATCH:
      g_value_set_boolean (value, self->watch);
      break;
    case PROP_STATE_DIRECTORY:
      g_value_set_string (value, self->environment->state_directory);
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
      self->environment->module_directory =
          g_value_get_string (value) != NULL
              ? g_canonicalize_filename (g_value_get_string (value), NULL)
              : mcp_path_find (MCP_PATH_MODULES);
      break;
    case PROP_ISOLATION_COMMAND:
      self->environment->isolation_command =
          g_value_dup_boxed (value) ?: g_strsplit ("mcp-glib-server", " ", 0);
      break;
    case PROP_WATCH:
      mcp_plugin_loader_set_watch (self, g_value_get_boolean (value));
      break;
    case PROP_STATE_DIRECTORY:
      mcp_plugin_loader_set_state_directory (self, g_value_get_string (value));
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
   * McpPluginLoader:state-directory:
   *
   * The folder in which modules may keep what they remember between runs, or `NULL` for none. It is
   * private, as for [method@PluginLoader.add_private_path]. Set it before loading any plugin.
   *
   * Since: 1.2
   */
  properties[PROP_STATE_DIRECTORY] = g_param_spec_string (
      "state-directory", NULL, NULL, NULL, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);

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
  self->environment = mcp_plugin_environment_new ();
  self->scan = mcp_scan_new (self->environment);
  self->applied = mcp_scan_ref (self->scan);
  self->plugins =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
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
 * mcp_plugin_loader_add_directory:
 * @self: a loader
 * @path: (type filename): a directory
 *
 * Loads each `NAME.json` in @path, in the order of their names, and each module there that no
 * manifest speaks for. What fails is told to [signal@PluginLoader::problem] and skipped.
 */
void
mcp_plugin_loader_add_directory (McpPluginLoader *self, const char *path)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (path != NULL);

  add_location (self, MCP_LOCATION_FOLDER, path, NULL);
}

/**
 * mcp_plugin_loader_add_file:
 * @self: a loader
 * @path: (type filename): a manifest, a host's configuration file or a module
 *
 * Loads one file. A failure is told to [signal@PluginLoader::problem].
 */
void
mcp_plugin_loader_add_file (McpPluginLoader *self, const char *path)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (path != NULL);

  add_location (self, MCP_LOCATION_FILE, path, NULL);
}

void
mcp_plugin_loader_add_search_directory (McpPluginLoader *self, const char *path)
{
  add_location (self, MCP_LOCATION_DEFAULT_FOLDER, path, NULL);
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
  g_autofree char *text = NULL;

  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (name != NULL);

  if (settings != NULL)
    text = mcp_json_to_string (settings, FALSE);
  add_location (self, MCP_LOCATION_MODULE, name, text);
}

void
mcp_plugin_loader_add_isolated (McpPluginLoader *self, const char *path)
{
  mcp_isolation_enter (self->environment);
  mcp_server_become_delegate (self->server);
  add_location (self, MCP_LOCATION_FILE, path, NULL);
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

  mcp_path_set_add (self->environment->private_paths, path);
}

/**
 * mcp_plugin_loader_get_state_directory: (get-property state-directory)
 * @self: a loader
 *
 * Gets [property@PluginLoader:state-directory].
 *
 * Returns: (nullable): the folder
 *
 * Since: 1.2
 */
const char *
mcp_plugin_loader_get_state_directory (McpPluginLoader *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN_LOADER (self), NULL);

  return self->environment->state_directory;
}

/**
 * mcp_plugin_loader_set_state_directory: (set-property state-directory)
 * @self: a loader that has no plugins yet
 * @path: (nullable): a folder, which need not exist
 *
 * Sets [property@PluginLoader:state-directory].
 *
 * Since: 1.2
 */
void
mcp_plugin_loader_set_state_directory (McpPluginLoader *self, const char *path)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (mcp_plugin_loader_is_empty (self));

  g_free (self->environment->state_directory);
  self->environment->state_directory = path != NULL ? g_canonicalize_filename (path, NULL) : NULL;
  if (path != NULL)
    mcp_plugin_loader_add_private_path (self, path);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATE_DIRECTORY]);
}

/**
 * mcp_plugin_loader_get_watch: (get-property watch)
 * @self: a loader
 *
 * Gets [property@PluginLoader:watch].
 *
 * Returns: whether changes to the files take effect
 *
 * Since: 1.2
 */
gboolean
mcp_plugin_loader_get_watch (McpPluginLoader *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN_LOADER (self), FALSE);

  return self->watch;
}

/**
 * mcp_plugin_loader_set_watch: (set-property watch)
 * @self: a loader
 * @watch: whether changes to the files take effect
 *
 * Sets [property@PluginLoader:watch].
 *
 * Since: 1.2
 */
void
mcp_plugin_loader_set_watch (McpPluginLoader *self, gboolean watch)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));

  if (self->watch == !!watch)
    return;

  self->watch = !!watch;
  restart_watcher (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_WATCH]);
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

  return mcp_plugin_registry_is_loading (self->registry);
}

gboolean
mcp_plugin_loader_is_empty (McpPluginLoader *self)
{
  return mcp_scan_get_keys (self->scan)->len == 0;
}

gboolean
mcp_plugin_loader_is_serving (McpPluginLoader *self)
{
  return mcp_plugin_registry_is_serving (self->registry);
}

gboolean
mcp_plugin_loader_uses_only (McpPluginLoader *self, const char *name)
{
  GPtrArray *keys = mcp_scan_get_keys (self->scan);

  for (guint i = 0; i < keys->len; i++)
    {
      McpSource *source = mcp_scan_get_source (self->scan, g_ptr_array_index (keys, i));

      if (g_strcmp0 (mcp_source_get_module (source), name) != 0 ||
          mcp_source_has_failed_entry (source))
        return FALSE;
    }

  return TRUE;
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
  GTask *task;

  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));

  retire_all (self);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_plugin_loader_close_async);

  mcp_plugin_registry_wait_until_empty (self->registry, task);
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
