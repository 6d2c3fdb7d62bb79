/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-plugins.h"

#include <glib/gi18n.h>

#include "plugin/mcp-plugin-loader-private.h"
#include "runtime/mcp-paths-private.h"

static void
add_plugin_folders (GStrvBuilder *folders, const char *const *bases)
{
  for (; *bases != NULL; bases++)
    {
      g_autofree char *path = g_build_filename (*bases, "mcp-glib", "plugins", NULL);

      g_strv_builder_add (folders, path);
    }
}

/* Where plugins are read from when no flag names any. */
static char **
list_default_folders (void)
{
  const char *const user[] = { g_get_user_config_dir (), g_get_user_data_dir (), NULL };
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  g_autofree char *installed = mcp_path_find (MCP_PATH_PLUGINS);

  add_plugin_folders (folders, user);
  add_plugin_folders (folders, g_get_system_config_dirs ());
  add_plugin_folders (folders, g_get_system_data_dirs ());
  g_strv_builder_add (folders, installed);
  return g_strv_builder_end (folders);
}

/* The default folders count even if this server does not use them: the user's next one may. */
static void
add_private_paths (McpPluginLoader *loader, Options *options)
{
  g_autofree char *state = g_build_filename (g_get_user_state_dir (), "mcp-glib", NULL);
  g_auto (GStrv) folders = list_default_folders ();
  const NetworkOptions *network = options->network;
  const char *paths[] = { state, network->token_file, network->secret_file, network->tls_key,
                          network->tls_certificate };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    if (paths[i] != NULL)
      mcp_plugin_loader_add_private_path (loader, paths[i]);
  for (guint i = 0; i < options->private_paths->len; i++)
    mcp_plugin_loader_add_private_path (loader, g_ptr_array_index (options->private_paths, i));
  for (char **folder = folders; *folder != NULL; folder++)
    mcp_plugin_loader_add_private_path (loader, *folder);
}

McpPluginLoader *
plugins_create_loader (Options *options)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) command = NULL;

  g_strv_builder_add (builder, program ?: g_get_prgname ());
  g_strv_builder_add (builder, "--no-call-log");
  for (guint i = 0; i < options->inherited->len; i++)
    g_strv_builder_add (builder, g_ptr_array_index (options->inherited, i));
  command = g_strv_builder_end (builder);

  return g_object_new (MCP_TYPE_PLUGIN_LOADER, "server", options->server, "isolation-command",
                       command, "watch", !options->check && !options->no_watch, NULL);
}

static gboolean
allows_commands (Options *options)
{
  return options->allow_shell || options->allowed_commands != NULL;
}

static void
load_exec (McpPluginLoader *loader, Options *options)
{
  g_autoptr (JsonObject) settings = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), settings);
  JsonArray *allow = json_array_new ();

  for (char **program = options->allowed_commands; program != NULL && *program != NULL; program++)
    {
      g_autofree char *path = mcp_path_expand_home (*program);

      json_array_add_string_element (allow, path);
    }

  json_object_set_array_member (settings, "allow", allow);
  json_object_set_boolean_member (settings, "shell", options->allow_shell);

  mcp_plugin_loader_add_module (loader, "exec", node);
}

static void
load_flag (McpPluginLoader *loader, Options *options, const PluginFlag *flag)
{
  if (flag->is_directory)
    mcp_plugin_loader_add_directory (loader, flag->value);
  else if (strpbrk (flag->value, "/.") != NULL)
    mcp_plugin_loader_add_file (loader, flag->value);
  else if (!g_str_equal (flag->value, "exec") || !allows_commands (options))
    mcp_plugin_loader_add_module (loader, flag->value, NULL);
}

static void
load_defaults (McpPluginLoader *loader)
{
  g_auto (GStrv) folders = list_default_folders ();

  for (char **folder = folders; *folder != NULL; folder++)
    mcp_plugin_loader_add_search_directory (loader, *folder);

  if (!mcp_plugin_loader_is_empty (loader))
    return;

  g_message (
      _ ("No plugin was found, so only the diagnostics tools are served. To add tools, put a "
         "manifest in %s/mcp-glib/plugins, or use --plugin, --plugin-dir or --allow-command."),
      g_get_user_config_dir ());
  mcp_plugin_loader_add_module (loader, "diagnostics", NULL);
}

void
plugins_load (McpPluginLoader *loader, Options *options)
{
  mcp_plugin_loader_set_state_directory (loader, options->state_directory);
  add_private_paths (loader, options);
  mcp_plugin_loader_set_frozen (loader, TRUE);

  if (options->isolated != NULL)
    mcp_plugin_loader_add_isolated (loader, options->isolated);
  else if (allows_commands (options))
    load_exec (loader, options);
  else if (options->plugins->len == 0)
    load_defaults (loader);

  for (guint i = 0; i < options->plugins->len; i++)
    load_flag (loader, options, &g_array_index (options->plugins, PluginFlag, i));

  mcp_plugin_loader_set_frozen (loader, FALSE);
}

void
plugins_wait (McpPluginLoader *loader)
{
  while (mcp_plugin_loader_get_loading (loader))
    g_main_context_iteration (NULL, TRUE);
}

gboolean
plugins_restrict_to_diagnostics (McpPluginLoader *loader)
{
  mcp_plugin_loader_set_watch (loader, FALSE);
  return mcp_plugin_loader_uses_only (loader, "diagnostics");
}

static void
on_closed (GObject *loader, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!mcp_plugin_loader_close_finish (MCP_PLUGIN_LOADER (loader), result, &error))
    g_message ("%s", error->message);
  *(gboolean *) user_data = TRUE;
}

void
plugins_unload (McpPluginLoader *loader)
{
  gboolean closed = FALSE;

  mcp_plugin_loader_close_async (loader, NULL, on_closed, &closed);
  while (!closed)
    g_main_context_iteration (NULL, TRUE);
}
