/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-entry.h"

#include "files-spelling.h"

#include <errno.h>
#include <fcntl.h>

struct _FilesEntry
{
  FilesPolicy *policy;
  char *path;
  char *real;
  int folder;

  /* What exists in place of the first name on the way that does not. */
  char *nearest;
  FilesSpelling spelling;
};

static char *
make_absolute (const FilesSettings *settings, const char *path, GError **error)
{
  g_autofree char *expanded = NULL;

  if (g_str_has_prefix (path, "file:/"))
    expanded = g_filename_from_uri (path, NULL, NULL);
  else if (g_str_equal (path, "~") || g_str_has_prefix (path, "~/"))
    expanded = g_build_filename (g_get_home_dir (), path + 1, NULL);
  else
    expanded = g_strdup (path);

  if (expanded == NULL || strlen (expanded) >= PATH_MAX)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "The path is too long, or is a file: URI that is not valid.");
      return NULL;
    }

  /* ".." is removed as text, so that it cannot be used to learn what exists outside. */
  return g_canonicalize_filename (expanded, settings->roots[0]);
}

/* The path of @name in the real @folder, spelt as it is stored. NULL if there is none. */
static char *
look_up (FilesEntry *self, const char *folder, const char *name, struct stat *info)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *stored = NULL;

  if (lstat (path, info) == 0)
    return g_steal_pointer (&path);
  if (errno != ENOENT || (stored = files_spelling_find (folder, name, &self->spelling)) == NULL)
    return NULL;

  self->nearest = g_build_filename (folder, stored, NULL);
  if (self->spelling != FILES_SPELLING_SAME || lstat (self->nearest, info) < 0)
    return NULL;

  return g_steal_pointer (&self->nearest);
}

/* Resolves as much of the path as exists. NULL if a link on the way leads nowhere. */
static char *
resolve (FilesEntry *self, gboolean follow_last)
{
  g_auto (GStrv) names = g_strsplit (self->path + strspn (self->path, "/"), "/", -1);
  g_autofree char *real = g_strdup ("/");

  for (GStrv name = names; real != NULL && *name != NULL; name++)
    {
      struct stat info;
      g_autofree char *next = look_up (self, real, *name, &info);

      if (next == NULL)
        {
          g_autofree char *rest = g_strjoinv ("/", name);

          return g_build_filename (real, rest, NULL);
        }

      g_free (real);
      real = S_ISLNK (info.st_mode) && (follow_last || name[1] != NULL) ? realpath (next, NULL)
                                                                        : g_steal_pointer (&next);
    }

  return g_steal_pointer (&real);
}

FilesEntry *
files_entry_new (FilesPolicy *policy, const char *path, FilesEntryFlags flags, GError **error)
{
  const FilesSettings *settings = files_policy_get_settings (policy);
  g_autoptr (FilesEntry) self = g_new0 (FilesEntry, 1);

  self->policy = policy;
  self->folder = -1;
  self->path = make_absolute (settings, path, error);
  if (self->path == NULL)
    return NULL;

  self->real = resolve (self, !(flags & FILES_ENTRY_NO_FOLLOW));
  if (self->real == NULL || files_policy_find_root (policy, self->real) == NULL)
    {
      g_autofree char *roots = g_strjoinv (", ", settings->roots);

      g_set_error (
          error, MCP_ERROR, MCP_ERROR_DENIED,
          "'%s' is outside the allowed folders (%s), or is a link that does not lead into them.",
          self->path, roots);
      return NULL;
    }

  if (!files_policy_check_path (policy, self->path, self->real,
                                flags & FILES_ENTRY_WRITE ? FILES_ACCESS_WRITE : FILES_ACCESS_READ,
                                error))
    return NULL;

  if (self->nearest != NULL && files_policy_find_root (policy, self->nearest) == NULL)
    g_clear_pointer (&self->nearest, g_free);

  return g_steal_pointer (&self);
}

void
files_entry_free (FilesEntry *self)
{
  if (self->folder >= 0)
    close (self->folder);
  g_free (self->path);
  g_free (self->real);
  g_free (self->nearest);
  g_free (self);
}

const char *
files_entry_get_path (FilesEntry *self)
{
  return self->path;
}

const char *
files_entry_get_real_path (FilesEntry *self)
{
  return self->real;
}

const char *
files_entry_get_name (FilesEntry *self)
{
  return self->real[1] != '\0' ? strrchr (self->real, '/') + 1 : ".";
}

int
files_entry_get_folder (FilesEntry *self)
{
  return self->folder;
}

/* The real path had no links when it was checked. Refusing to follow any on the way down means
 * that one put there since cannot lead outside. */
static gboolean
descend (FilesEntry *self, gboolean make_folders, GError **error)
{
  gsize root_length = strlen (files_policy_find_root (self->policy, self->real));
  g_auto (FilesFd) folder = -1;
  const char *end;

  if (self->folder >= 0)
    return TRUE;

  folder = open ("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (const char *p = self->real + 1; folder >= 0 && (end = strchr (p, '/')) != NULL; p = end + 1)
    {
      g_autofree char *name = g_strndup (p, end - p);
      g_auto (FilesFd) parent = g_steal_fd (&folder);
      gboolean inside = (gsize) (end - self->real) >= root_length;
      struct stat info;

      if (make_folders && inside && mkdirat (parent, name, 0777) < 0 && errno != EEXIST)
        return files_fail (self->path, error);

      folder = openat (parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
      if (folder < 0 || (inside && fstat (folder, &info) < 0))
        return files_fail (self->path, error);
      if (inside && !files_policy_check_file (self->policy, self->path, &info, error))
        return FALSE;
    }

  self->folder = g_steal_fd (&folder);
  return self->folder >= 0 || files_fail (self->path, error);
}

static gboolean
refuse_for_nearest (FilesEntry *self, McpError code, const char *advice, GError **error)
{
  g_autofree char *escaped = files_spelling_escape (strrchr (self->nearest, '/') + 1);

  g_set_error (error, MCP_ERROR, code, "'%s' does not exist, but '%s' does, spelt \"%s\". %s",
               self->path, self->nearest, escaped, advice);
  return FALSE;
}

gboolean
files_entry_find (FilesEntry *self, struct stat *info, GError **error)
{
  if (self->nearest != NULL)
    return refuse_for_nearest (self, MCP_ERROR_NOT_FOUND, "Is that the one?", error);
  if (!descend (self, FALSE, error))
    return FALSE;
  if (fstatat (self->folder, files_entry_get_name (self), info, AT_SYMLINK_NOFOLLOW) < 0)
    return files_fail (self->path, error);

  return files_policy_check_file (self->policy, self->path, info, error);
}

gboolean
files_entry_prepare (FilesEntry *self, FilesEntry *replaced, struct stat *info, GError **error)
{
  if (self->nearest != NULL && self->spelling == FILES_SPELLING_LOOK_ALIKE &&
      (replaced == NULL || !g_str_equal (self->nearest, replaced->real)))
    return refuse_for_nearest (self, MCP_ERROR_INVALID_ARGUMENTS,
                               "Use that name, or one that does not look the same.", error);

  g_clear_pointer (&self->nearest, g_free);
  if (!descend (self, TRUE, error))
    return FALSE;
  if (fstatat (self->folder, files_entry_get_name (self), info, AT_SYMLINK_NOFOLLOW) == 0)
    return files_policy_check_file (self->policy, self->path, info, error);

  *info = (struct stat){ 0 };
  return errno == ENOENT || files_fail (self->path, error);
}

static gboolean
require_file (FilesEntry *self, const struct stat *info, GError **error)
{
  if (S_ISREG (info->st_mode))
    return TRUE;

  if (S_ISDIR (info->st_mode))
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "'%s' is a folder, not a file.",
                 self->path);
  else
    g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                 "'%s' is not a regular file. FIFOs, sockets and devices are refused.", self->path);
  return FALSE;
}

static int
open_checked (FilesEntry *self, int flags, struct stat *info, GError **error)
{
  g_auto (FilesFd) fd = openat (self->folder, files_entry_get_name (self),
                                flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

  if (fd < 0 || fstat (fd, info) < 0)
    {
      files_fail (self->path, error);
      return -1;
    }

  return files_policy_check_file (self->policy, self->path, info, error) ? g_steal_fd (&fd) : -1;
}

int
files_entry_open_file (FilesEntry *self, int mode, struct stat *info, GError **error)
{
  g_auto (FilesFd) fd = -1;

  /* Checked before, since opening a device can have effects, and after, in case of a swap. */
  if (!files_entry_find (self, info, error) || !require_file (self, info, error))
    return -1;

  fd = open_checked (self, mode, info, error);
  return fd >= 0 && require_file (self, info, error) ? g_steal_fd (&fd) : -1;
}

int
files_entry_open_folder (FilesEntry *self, GError **error)
{
  struct stat info;

  if (!files_entry_find (self, &info, error))
    return -1;
  if (S_ISDIR (info.st_mode))
    return open_checked (self, O_RDONLY | O_DIRECTORY, &info, error);

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "'%s' is not a folder.", self->path);
  return -1;
}
