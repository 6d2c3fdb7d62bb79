/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "files-place.h"

#include <errno.h>
#include <fcntl.h>

gboolean
files_fail (const char *path, GError **error)
{
  int code = errno;
  McpError kind = MCP_ERROR_FAILED;

  if (code == ENOENT || code == ENOTDIR)
    kind = MCP_ERROR_NOT_FOUND;
  else if (code == EACCES || code == EPERM || code == EROFS || code == ELOOP)
    kind = MCP_ERROR_DENIED;
  else if (code == ENAMETOOLONG)
    kind = MCP_ERROR_INVALID_ARGUMENTS;

  g_set_error (error, MCP_ERROR, kind, "'%s': %s.", path, g_strerror (code));
  return FALSE;
}

static gboolean
is_inside_roots (const Files *files, const char *real)
{
  for (guint i = 0; files->real_roots[i] != NULL; i++)
    {
      const char *root = files->real_roots[i];
      gsize length = g_str_equal (root, "/") ? 0 : strlen (root);

      if (strncmp (real, root, length) == 0 && (real[length] == '/' || real[length] == '\0'))
        return TRUE;
    }

  return FALSE;
}

/* Resolves as much of @absolute as exists. NULL if a link on the way leads nowhere. */
static char *
resolve_existing_part (const char *absolute)
{
  g_autofree char *head = g_strdup (absolute);
  g_autofree char *real = NULL;
  struct stat info;

  while ((real = realpath (*head != '\0' ? head : "/", NULL)) == NULL)
    {
      if (*head == '\0' || lstat (head, &info) == 0)
        return NULL;
      *strrchr (head, '/') = '\0';
    }

  return g_build_filename (real, absolute + strlen (head), NULL);
}

char *
files_resolve (const Files *files, const char *path, char **absolute, GError **error)
{
  g_autofree char *from_uri = NULL;
  g_autofree char *canonical = NULL;
  g_autofree char *real = NULL;
  g_autofree char *roots = NULL;

  if (strlen (path) >= PATH_MAX ||
      (g_str_has_prefix (path, "file:/") && !(from_uri = g_filename_from_uri (path, NULL, NULL))))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "The path is too long, or is a file: URI that is not valid.");
      return NULL;
    }

  /* ".." is removed as text, so that it cannot be used to learn what exists outside. */
  canonical = g_canonicalize_filename (from_uri != NULL ? from_uri : path, files->roots[0]);
  real = resolve_existing_part (canonical);

  if (real != NULL && is_inside_roots (files, real))
    {
      if (absolute != NULL)
        *absolute = g_steal_pointer (&canonical);
      return g_steal_pointer (&real);
    }

  roots = g_strjoinv (", ", files->roots);
  g_set_error (
      error, MCP_ERROR, MCP_ERROR_DENIED,
      "'%s' is outside the allowed folders (%s), or is a link that does not lead into them.",
      canonical, roots);
  return NULL;
}

/* @real had no links when it was checked. Refusing to follow any on the way down means that one
 * put there since cannot lead outside. */
static gboolean
descend (FilesPlace *self, const Files *files, const char *real, FilesPlaceMode mode)
{
  g_auto (GStrv) names = g_strsplit (real + 1, "/", -1);
  g_autoptr (GString) reached = g_string_new (NULL);
  guint count = g_strv_length (names);

  self->name = g_strdup (count > 0 ? names[count - 1] : ".");
  self->folder = open ("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

  for (guint i = 0; i + 1 < count && self->folder >= 0; i++)
    {
      g_auto (FilesFd) parent = self->folder;

      self->folder = -1;
      g_string_append_printf (reached, "/%s", names[i]);
      if (mode == FILES_PLACE_MAKE_FOLDERS && is_inside_roots (files, reached->str) &&
          mkdirat (parent, names[i], 0777) < 0 && errno != EEXIST)
        return FALSE;

      self->folder = openat (parent, names[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }

  return self->folder >= 0;
}

FilesPlace *
files_place_new (const Files *files, const char *path, FilesPlaceMode mode, GError **error)
{
  g_autoptr (FilesPlace) self = g_new0 (FilesPlace, 1);
  g_autofree char *real = NULL;

  self->folder = -1;
  real = files_resolve (files, path, &self->path, error);
  if (real == NULL)
    return NULL;

  if (!descend (self, files, real, mode))
    {
      files_fail (self->path, error);
      return NULL;
    }

  return g_steal_pointer (&self);
}

void
files_place_free (FilesPlace *self)
{
  if (self->folder >= 0)
    close (self->folder);
  g_free (self->path);
  g_free (self->name);
  g_free (self);
}

gboolean
files_place_stat (const FilesPlace *self, struct stat *info, GError **error)
{
  return fstatat (self->folder, self->name, info, AT_SYMLINK_NOFOLLOW) == 0 ||
         files_fail (self->path, error);
}

gboolean
files_place_require_file (const FilesPlace *self, const struct stat *info, GError **error)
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

int
files_place_open_file (const FilesPlace *self, struct stat *info, GError **error)
{
  g_auto (FilesFd) fd = -1;

  /* Checked before, since opening a device can have effects, and after, in case of a swap. */
  if (!files_place_stat (self, info, error) || !files_place_require_file (self, info, error))
    return -1;

  fd = openat (self->folder, self->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0 || fstat (fd, info) < 0)
    {
      files_fail (self->path, error);
      return -1;
    }

  return files_place_require_file (self, info, error) ? g_steal_fd (&fd) : -1;
}

int
files_place_open_folder (const FilesPlace *self, GError **error)
{
  int fd = openat (self->folder, self->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

  if (fd < 0 && errno == ENOTDIR)
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "'%s' is not a folder.",
                 self->path);
  else if (fd < 0)
    files_fail (self->path, error);

  return fd;
}
