/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-trust-private.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean
fail_with_errno (const char *path, GError **error)
{
  int code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: %s", path, g_strerror (code));
  return FALSE;
}

static gboolean
refuse_writable (const char *path, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("%s is world-writable, so any user could run code here; mend it with chmod o-w"),
               path);
  return FALSE;
}

static gboolean
check_parent (const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  struct stat folder;
  struct stat entry;

  if (stat (parent, &folder) != 0 || lstat (path, &entry) != 0)
    return fail_with_errno (path, error);

  /* In a sticky folder, such as /tmp, only its owner can replace an entry. */
  if ((folder.st_mode & S_IWOTH) == 0 ||
      ((folder.st_mode & S_ISVTX) != 0 && (entry.st_uid == geteuid () || entry.st_uid == 0)))
    return TRUE;

  return refuse_writable (parent, error);
}

gboolean
mcp_trust_file (const char *path, GError **error)
{
  g_autofree char *target = realpath (path, NULL);
  struct stat file;

  if (target == NULL || stat (target, &file) != 0)
    return fail_with_errno (path, error);

  if (!S_ISREG (file.st_mode))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, _ ("%s is not a regular file"),
                   path);
      return FALSE;
    }

  if ((file.st_mode & S_IWOTH) != 0)
    return refuse_writable (path, error);

  return check_parent (path, error) && check_parent (target, error);
}

gboolean
mcp_trust_directory (const char *path, GError **error)
{
  struct stat folder;

  if (stat (path, &folder) != 0)
    return fail_with_errno (path, error);

  if (!S_ISDIR (folder.st_mode))
    {
      errno = ENOTDIR;
      return fail_with_errno (path, error);
    }

  return (folder.st_mode & S_IWOTH) == 0 || refuse_writable (path, error);
}
