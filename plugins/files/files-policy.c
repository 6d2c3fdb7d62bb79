/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-policy.h"

#include <fcntl.h>

#define MAX_PRIVATE_DEPTH 16

typedef struct
{
  dev_t device;
  ino_t inode;
} Identity;

struct _FilesPolicy
{
  const FilesSettings *settings;
  GStrv private_paths;
  GArray *private_files; /* the Identity of those that exist */
  GArray *linked_files;  /* that of the files in them with several names; NULL until needed */
};

static void
add_identity (GArray *identities, const struct stat *info)
{
  Identity identity = { info->st_dev, info->st_ino };

  g_array_append_val (identities, identity);
}

static gboolean
has_identity (GArray *identities, const struct stat *info)
{
  for (guint i = 0; i < identities->len; i++)
    if (g_array_index (identities, Identity, i).device == info->st_dev &&
        g_array_index (identities, Identity, i).inode == info->st_ino)
      return TRUE;

  return FALSE;
}

FilesPolicy *
files_policy_new (const FilesSettings *settings)
{
  FilesPolicy *self = g_new0 (FilesPolicy, 1);
  struct stat info;

  self->settings = settings;
  self->private_paths = mcp_plugin_dup_private_paths (settings->plugin);
  self->private_files = g_array_new (FALSE, FALSE, sizeof (Identity));

  for (GStrv path = self->private_paths; *path != NULL; path++)
    if (stat (*path, &info) == 0)
      add_identity (self->private_files, &info);

  return self;
}

void
files_policy_free (FilesPolicy *self)
{
  g_strfreev (self->private_paths);
  g_array_unref (self->private_files);
  g_clear_pointer (&self->linked_files, g_array_unref);
  g_free (self);
}

const FilesSettings *
files_policy_get_settings (FilesPolicy *self)
{
  return self->settings;
}

gboolean
files_path_is_within (const char *path, const char *folder)
{
  gsize length = g_str_equal (folder, "/") ? 0 : strlen (folder);

  return strncmp (path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static const char *
find_innermost (GStrv folders, const char *path)
{
  const char *found = NULL;

  for (; *folders != NULL; folders++)
    if (files_path_is_within (path, *folders) &&
        (found == NULL || strlen (*folders) > strlen (found)))
      found = *folders;

  return found;
}

const char *
files_policy_find_root (FilesPolicy *self, const char *real)
{
  return find_innermost (self->settings->real_roots, real);
}

static gboolean
refuse_private (const char *path, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
               "'%s' belongs to this server: no tool reads or changes its manifests, modules, "
               "state or keys.",
               path);
  return FALSE;
}

/* The user named @root, so a rule that matches it or a folder above it does not count. */
static const char *
find_rule (FilesPolicy *self, const char *path, const char *root, FilesAccess access)
{
  g_autofree char *part = g_strdup (path);
  const char *rule = NULL;

  for (; rule == NULL && root != NULL && strlen (part) > strlen (root); *strrchr (part, '/') = '\0')
    rule = files_deny_find (self->settings->deny, part, access);

  return rule;
}

/* Those of the server and its children hold the secrets of every plugin. */
static gboolean
is_process_folder (const char *real)
{
  return g_str_has_prefix (real, "/proc/") && g_ascii_isdigit (real[strlen ("/proc/")]);
}

gboolean
files_policy_check_path (FilesPolicy *self,
                         const char *path,
                         const char *real,
                         FilesAccess access,
                         GError **error)
{
  const char *root = files_policy_find_root (self, real);
  const char *private = find_innermost (self->private_paths, real);
  const char *rule;

  /* A root inside a plugin folder holds data, and no plugins. */
  if (private != NULL && files_path_is_within (private, root))
    return refuse_private (path, error);

  if (is_process_folder (real))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                   "'%s' would show the memory and secrets of a process.", path);
      return FALSE;
    }

  rule = find_rule (self, real, root, access);
  if (rule == NULL && !g_str_equal (path, real))
    rule = find_rule (self, path, find_innermost (self->settings->roots, path), access);
  if (rule == NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
               "'%s' may not be %s, by the rule '%s' of the setting 'deny'. Only the user can "
               "change that.",
               path, access == FILES_ACCESS_READ ? "read" : "changed", rule);
  return FALSE;
}

typedef struct
{
  FilesPolicy *policy;
  const char *path;
  guint depth;
} Walk;

static gboolean
find_linked_files (int folder, const char *name, gpointer data, GError **error)
{
  const Walk *walk = data;
  g_autofree char *path = g_build_filename (walk->path, name, NULL);
  struct stat info;

  if (fstatat (folder, name, &info, 0) < 0)
    return TRUE;

  if (S_ISREG (info.st_mode) && info.st_nlink > 1)
    add_identity (walk->policy->linked_files, &info);
  else if (S_ISDIR (info.st_mode) && walk->depth < MAX_PRIVATE_DEPTH &&
           (walk->depth == 0 ||
            !g_strv_contains ((const char *const *) walk->policy->settings->real_roots, path)))
    files_read_folder (folder, name, path, find_linked_files,
                       &(Walk){ walk->policy, path, walk->depth + 1 }, NULL);

  return TRUE;
}

static GArray *
get_linked_files (FilesPolicy *self)
{
  if (self->linked_files == NULL)
    {
      self->linked_files = g_array_new (FALSE, FALSE, sizeof (Identity));
      for (GStrv path = self->private_paths; *path != NULL; path++)
        find_linked_files (AT_FDCWD, *path, &(Walk){ self, "/" }, NULL);
    }

  return self->linked_files;
}

gboolean
files_policy_check_file (FilesPolicy *self,
                         const char *path,
                         const struct stat *info,
                         GError **error)
{
  if (has_identity (self->private_files, info) || (S_ISREG (info->st_mode) && info->st_nlink > 1 &&
                                                   has_identity (get_linked_files (self), info)))
    return refuse_private (path, error);

  return TRUE;
}

gboolean
files_policy_check_movable (FilesPolicy *self, const char *real, GError **error)
{
  GStrv lists[] = { self->private_paths, self->settings->roots, self->settings->real_roots };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (GStrv path = lists[i]; *path != NULL; path++)
      if (files_path_is_within (*path, real))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "'%s' is or holds %s.", real,
                       i == 0 ? "a path that belongs to this server"
                              : "one of the allowed folders");
          return FALSE;
        }

  return TRUE;
}
