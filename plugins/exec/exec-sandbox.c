/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-sandbox.h"

#include <glib/gi18n-lib.h>

/* Not all of /, because a read-only mount does not keep a program from connecting to a socket,
 * and the session bus in /run would run anything for it outside the sandbox. */
static const char *const system_paths[] = {
  "/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store",
};

/* A later mount hides an earlier one, and this order puts a folder before what it holds. */
static int
compare_paths (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

static gboolean
add_option (gpointer path, gpointer option, gpointer options)
{
  g_strv_builder_add_many (options, option, path, path, NULL);
  return FALSE;
}

static gboolean
add_listed (GTree *mounts,
            McpPlugin *plugin,
            JsonObject *settings,
            const char *key,
            const char *option,
            GError **error)
{
  JsonArray *paths;

  if (settings == NULL || !json_object_has_member (settings, key))
    return TRUE;

  paths = json_object_get_array_member (settings, key);
  for (guint i = 0; i < json_array_get_length (paths); i++)
    {
      g_autofree char *path =
          mcp_plugin_resolve_path (plugin, json_array_get_string_element (paths, i));

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                       _ ("The sandbox path “%s” does not exist"), path);
          return FALSE;
        }

      g_tree_insert (mounts, g_steal_pointer (&path), (gpointer) option);
    }

  return TRUE;
}

GStrv
exec_sandbox_build_options (McpPlugin *plugin,
                            JsonObject *settings,
                            const char *cwd,
                            GError **error)
{
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();
  g_autoptr (GTree) mounts = g_tree_new_full (compare_paths, NULL, g_free, NULL);
  const char *root_option;

  /* Hosts often start their servers in /, which is no reason to show everything. */
  if (!g_str_equal (cwd, "/"))
    g_tree_insert (mounts, g_strdup (cwd), (gpointer) "--ro-bind");
  if (!add_listed (mounts, plugin, settings, "readable", "--ro-bind", error) ||
      !add_listed (mounts, plugin, settings, "writable", "--bind", error))
    return NULL;

  /* There is no --new-session or --die-with-parent. The command already has a session without a
   * terminal, and by staying in it gets SIGTERM, and time to act on it, before SIGKILL. */
  g_strv_builder_add_many (options, "--unshare-all", "--cap-drop", "ALL", NULL);

  root_option = g_tree_lookup (mounts, "/");
  g_tree_remove (mounts, "/");
  if (root_option != NULL)
    g_strv_builder_add_many (options, root_option, "/", "/", NULL);
  else
    for (gsize i = 0; i < G_N_ELEMENTS (system_paths); i++)
      g_strv_builder_add_many (options, "--ro-bind-try", system_paths[i], system_paths[i], NULL);

  /* /etc/resolv.conf is often a link into that folder. */
  if (settings != NULL && json_object_get_boolean_member_with_default (settings, "network", FALSE))
    g_strv_builder_add_many (options, "--share-net", "--ro-bind-try", "/run/systemd/resolve",
                             "/run/systemd/resolve", NULL);

  g_strv_builder_add_many (options, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
                           "--setenv", "TMPDIR", "/tmp", NULL);
  g_tree_foreach (mounts, add_option, options);

  if (root_option == NULL)
    g_strv_builder_add_many (options, "--remount-ro", "/", NULL);

  return g_strv_builder_end (options);
}
