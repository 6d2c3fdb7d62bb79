/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-sandbox.h"

#include "runtime/mcp-error.h"
#include "runtime/mcp-mounts-private.h"
#include "runtime/mcp-search-path.h"
#include "json/mcp-json-node.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>

/**
 * McpSandbox:
 *
 * How to run a program under bubblewrap, as the `sandbox` setting of a manifest describes it.
 *
 * It does not change, and any thread may use it.
 *
 * Since: 1.2
 */
struct _McpSandbox
{
  char *manifest_folder;
  char *cwd;
  GStrv readable;
  GStrv writable;
  gboolean network;
  char *path; /* where to look for bubblewrap */
};

G_DEFINE_BOXED_TYPE (McpSandbox, mcp_sandbox, mcp_sandbox_ref, mcp_sandbox_unref)

/* Not all of /, which holds the user's files and the sockets of the session. */
static const char *const system_paths[] = {
  "/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store",
};

/* Leaving out what is not a path shows less, never more. */
static GStrv
resolve_paths (const char *directory, JsonArray *paths)
{
  GStrv resolved = g_new0 (char *, mcp_json_array_get_length (paths) + 1);

  for (guint i = 0, n = 0; i < mcp_json_array_get_length (paths); i++)
    {
      const char *path = mcp_json_node_get_string (json_array_get_element (paths, i));

      if (path != NULL)
        resolved[n++] = g_canonicalize_filename (path, directory);
    }

  return resolved;
}

/**
 * mcp_sandbox_new:
 * @setting: (nullable): `true`, or an object with `readable`, `writable` and `network`
 * @directory: (type filename): the folder of the manifest, where relative paths start
 * @cwd: (type filename): an absolute folder that will be readable
 *
 * Creates a sandbox.
 *
 * Returns: (transfer full) (nullable): the sandbox, unless @setting turns it off
 *
 * Since: 1.2
 */
McpSandbox *
mcp_sandbox_new (JsonNode *setting, const char *directory, const char *cwd)
{
  JsonObject *details = mcp_json_node_get_object (setting);
  McpSandbox *self;

  if (details == NULL && !mcp_json_node_get_boolean (setting, FALSE))
    return NULL;

  self = g_atomic_rc_box_new0 (McpSandbox);
  self->manifest_folder = g_strdup (directory);
  self->cwd = g_strdup (cwd);
  self->readable = resolve_paths (directory, mcp_json_object_get_array (details, "readable"));
  self->writable = resolve_paths (directory, mcp_json_object_get_array (details, "writable"));
  self->network = mcp_json_object_get_boolean (details, "network", FALSE);
  self->path = mcp_clean_search_path (g_getenv ("PATH"));
  return self;
}

/**
 * mcp_sandbox_ref:
 * @self: a sandbox
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 *
 * Since: 1.2
 */
McpSandbox *
mcp_sandbox_ref (McpSandbox *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
sandbox_clear (gpointer data)
{
  McpSandbox *self = data;

  g_free (self->manifest_folder);
  g_free (self->cwd);
  g_strfreev (self->readable);
  g_strfreev (self->writable);
  g_free (self->path);
}

/**
 * mcp_sandbox_unref:
 * @self: (transfer full): a sandbox
 *
 * Gives up a reference.
 *
 * Since: 1.2
 */
void
mcp_sandbox_unref (McpSandbox *self)
{
  g_atomic_rc_box_release_full (self, sandbox_clear);
}

/* Returns the first listed path that does not exist, or NULL. */
static const char *
show_paths (McpSandbox *self, McpMounts *mounts)
{
  if (!g_strv_contains ((const char *const *) self->readable, "/") &&
      !g_strv_contains ((const char *const *) self->writable, "/"))
    for (gsize i = 0; i < G_N_ELEMENTS (system_paths); i++)
      mcp_mounts_show (mounts, system_paths[i], FALSE);

  /* /etc/resolv.conf is often a link into that folder. */
  if (self->network)
    mcp_mounts_show (mounts, "/run/systemd/resolve", FALSE);

  /* Hosts often start their servers in /, which is no reason to show everything. */
  if (!g_str_equal (self->cwd, "/"))
    mcp_mounts_show (mounts, self->cwd, FALSE);

  for (char **path = self->readable; *path != NULL; path++)
    if (!mcp_mounts_show (mounts, *path, FALSE))
      return *path;

  for (char **path = self->writable; *path != NULL; path++)
    if (!mcp_mounts_show (mounts, *path, TRUE))
      return *path;

  return NULL;
}

/**
 * mcp_sandbox_check:
 * @self: a sandbox
 * @error: return location for a message to the user
 *
 * Checks that the sandbox can be made. It blocks.
 *
 * The error is %MCP_ERROR_NOT_FOUND if a listed path does not exist, and %MCP_ERROR_DENIED if
 * bubblewrap does not.
 *
 * Returns: whether it can
 *
 * Since: 1.2
 */
gboolean
mcp_sandbox_check (McpSandbox *self, GError **error)
{
  g_autoptr (McpMounts) mounts = mcp_mounts_new ();
  g_autofree char *bubblewrap = mcp_find_program ("bwrap", self->path);
  const char *missing = show_paths (self, mounts);

  if (missing != NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("The sandbox path “%s” does not exist"),
                 missing);
  else if (bubblewrap == NULL)
    g_set_error (
        error, MCP_ERROR, MCP_ERROR_DENIED,
        _ ("“sandbox” needs bubblewrap, but bwrap is not in PATH (%s). No command will run"),
        self->path);

  return missing == NULL && bubblewrap != NULL;
}

/* A script beside the manifest is there to be run. Anything that looks like a manifest or module
 * stays hidden even if it is not loaded, since an editor's backup has the same secrets. */
static gboolean
is_script_or_data (const char *name)
{
  return name[0] != '.' && strstr (name, ".json") == NULL && strstr (name, ".mcp.") == NULL &&
         !g_str_has_suffix (name, ".so") && !g_str_has_suffix (name, ".env");
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static void
hide_private_paths (McpSandbox *self, McpMounts *mounts, const char *const *paths)
{
  g_autofree char *manifest_folder = realpath (self->manifest_folder, NULL);
  g_autoptr (GPtrArray) existing = g_ptr_array_new_with_free_func (g_free);

  for (gsize i = 0; paths[i] != NULL; i++)
    {
      char *path = realpath (paths[i], NULL);

      if (path != NULL)
        g_ptr_array_add (existing, path);
    }

  /* Folders first, so that no name shows in one that is hidden. */
  g_ptr_array_sort (existing, compare_paths);
  for (guint i = 0; i < existing->len; i++)
    mcp_mounts_hide (mounts, existing->pdata[i],
                     g_strcmp0 (existing->pdata[i], manifest_folder) == 0 ? is_script_or_data
                                                                          : NULL);
}

/* A read-only mount does not keep a program from connecting to a socket, and behind one there may
 * be a terminal multiplexer, Docker or the session bus, which would run anything for it. */
static void
hide_sockets (McpSandbox *self, McpMounts *mounts)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *table = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents ("/proc/net/unix", &table, NULL, NULL))
    return;

  lines = g_strsplit (table, "\n", -1);
  for (gsize i = 0; lines[i] != NULL; i++)
    {
      char *path = strstr (lines[i], " /");
      GStatBuf status;

      if (path++ != NULL && g_hash_table_add (seen, path) &&
          !g_strv_contains ((const char *const *) self->readable, path) &&
          !g_strv_contains ((const char *const *) self->writable, path) &&
          g_stat (path, &status) == 0 && S_ISSOCK (status.st_mode))
        mcp_mounts_hide (mounts, path, NULL);
    }
}

/**
 * mcp_sandbox_wrap:
 * @self: a sandbox
 * @private_paths: (array zero-terminated=1) (element-type filename): what the program can neither
 *   see nor change, as from [method@Plugin.dup_private_paths]
 * @cwd: (type filename): its working directory
 * @argv: (array zero-terminated=1) (element-type filename): the program and its arguments
 * @error: return location for an error
 *
 * Makes the command line that runs a program in the sandbox. It blocks, and holds for the files as
 * they are now.
 *
 * Returns: (transfer full) (array zero-terminated=1) (element-type filename): the command line
 *
 * Since: 1.2
 */
GStrv
mcp_sandbox_wrap (McpSandbox *self,
                  const char *const *private_paths,
                  const char *cwd,
                  const char *const *argv,
                  GError **error)
{
  g_autoptr (McpMounts) mounts = mcp_mounts_new ();
  g_autoptr (GStrvBuilder) wrapped = g_strv_builder_new ();
  g_autofree char *bubblewrap = mcp_find_program ("bwrap", self->path);
  const char *missing = show_paths (self, mounts);

  if (bubblewrap == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED,
                           "Commands must run in a sandbox here, and bubblewrap (bwrap) is not "
                           "installed. Nothing was run.");
      return NULL;
    }

  if (missing != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                   "The sandbox path '%s' does not exist. Nothing was run.", missing);
      return NULL;
    }

  hide_private_paths (self, mounts, private_paths);
  hide_sockets (self, mounts);
  for (gsize i = 0; private_paths[i] != NULL; i++)
    mcp_mounts_pin (mounts, private_paths[i]);

  /* There is no --new-session or --die-with-parent. The command already has a session without a
   * terminal, and its guard gives it SIGTERM, and time to act on that, before SIGKILL. */
  g_strv_builder_add_many (wrapped, bubblewrap, "--unshare-all", "--cap-drop", "ALL", NULL);
  if (self->network)
    g_strv_builder_add (wrapped, "--share-net");
  mcp_mounts_write (mounts, wrapped);
  g_strv_builder_add_many (wrapped, "--setenv", "TMPDIR", "/tmp", "--chdir", cwd, "--", NULL);
  g_strv_builder_addv (wrapped, (const char **) argv);
  return g_strv_builder_end (wrapped);
}
