/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GLib's own atomic write takes a path, which could be made to lead elsewhere after our check. */

#include "config.h"

#include "files-store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/xattr.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* A file beside the real one, which is removed unless it has taken its place. */
typedef struct
{
  int folder;
  char *name;
  int fd;
} Draft;

static void
draft_clear (Draft *draft)
{
  if (draft->fd >= 0 && draft->name != NULL)
    unlinkat (draft->folder, draft->name, 0);
  if (draft->fd >= 0)
    close (draft->fd);
  g_free (draft->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Draft, draft_clear)

/* The functions without a GError leave the cause in errno. */

static gboolean
draft_open (Draft *draft, FilesEntry *entry, mode_t mode)
{
  g_autofree char *id = mcp_random_token ();

  draft->folder = files_entry_get_folder (entry);
  draft->name = g_strconcat (".", id, ".tmp", NULL);
  draft->fd = openat (draft->folder, draft->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  return draft->fd >= 0;
}

static gboolean
draft_publish (Draft *draft, FilesEntry *entry)
{
  if (renameat (draft->folder, draft->name, draft->folder, files_entry_get_name (entry)) < 0)
    return FALSE;

  g_clear_pointer (&draft->name, g_free);
  return TRUE;
}

static gboolean
write_range (int fd, GBytes *content, gsize start, gsize end)
{
  const char *data = g_bytes_get_data (content, NULL);

  for (gssize done; start < end; start += done)
    if ((done = TEMP_FAILURE_RETRY (pwrite (fd, data + start, end - start, (off_t) start))) < 0)
      return FALSE;

  return TRUE;
}

static gboolean
write_all (int fd, GBytes *content)
{
  return write_range (fd, content, 0, g_bytes_get_size (content)) && fsync (fd) == 0;
}

static gboolean
copy_extended_attributes (int from, int to)
{
  g_autofree char *names = g_malloc (XATTR_LIST_MAX);
  g_autofree char *value = g_malloc (XATTR_SIZE_MAX);
  gssize length = flistxattr (from, names, XATTR_LIST_MAX);

  /* A new file inherits the folder's access list. */
  fremovexattr (to, ACL_ATTRIBUTE);

  for (gssize i = 0; i < length; i += (gssize) strlen (names + i) + 1)
    {
      gssize size = fgetxattr (from, names + i, value, XATTR_SIZE_MAX);

      /* Any write takes a program's privileges away, as it does setuid. */
      if (!g_str_equal (names + i, "security.capability") &&
          (size < 0 || fsetxattr (to, names + i, value, size, 0) < 0))
        return FALSE;
    }

  return length >= 0 || errno == ENOTSUP;
}

static gboolean
copy_metadata (int from, const struct stat *info, int to)
{
  return fchown (to, info->st_uid, info->st_gid) == 0 && copy_extended_attributes (from, to) &&
         fchmod (to, info->st_mode & 0777) == 0;
}

/* What lies past the old end is written first, so that a full disk leaves the file as it was. */
static gboolean
write_in_place (int fd, gsize old_size, GBytes *content)
{
  gsize size = g_bytes_get_size (content);

  if (size > old_size && !write_range (fd, content, old_size, size))
    {
      int code = errno;

      if (ftruncate (fd, (off_t) old_size) == 0)
        errno = code;
      return FALSE;
    }

  return write_range (fd, content, 0, MIN (size, old_size)) && ftruncate (fd, (off_t) size) == 0 &&
         fsync (fd) == 0;
}

/* By its bytes, because a time stamp can miss a quick second write. */
static gboolean
check_unchanged (FilesEntry *entry, int fd, GBytes *expected, GError **error)
{
  const char *path = files_entry_get_path (entry);
  GString *data = files_read_range (fd, path, 0, g_bytes_get_size (expected) + 1, error);
  g_autoptr (GBytes) present = data != NULL ? g_string_free_to_bytes (data) : NULL;
  struct stat opened, named;

  if (present == NULL || !files_entry_find (entry, &named, error))
    return FALSE;
  if (fstat (fd, &opened) == 0 && opened.st_ino == named.st_ino &&
      g_bytes_equal (present, expected))
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
               "Something else changed '%s' meanwhile, so it was left alone. Read it again.", path);
  return FALSE;
}

gboolean
files_store_new (FilesEntry *entry, GBytes *content, GCancellable *cancellable, GError **error)
{
  g_auto (Draft) draft = { .fd = -1 };

  if (!draft_open (&draft, entry, 0666) || !write_all (draft.fd, content))
    return files_fail (files_entry_get_path (entry), error);

  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         (draft_publish (&draft, entry) || files_fail (files_entry_get_path (entry), error));
}

gboolean
files_store_replace (FilesEntry *entry,
                     GBytes *content,
                     GBytes *expected,
                     GCancellable *cancellable,
                     GError **error)
{
  const char *path = files_entry_get_path (entry);
  struct stat info;
  /* For writing, because a rename would replace a read-only file all the same. */
  g_auto (FilesFd) fd = files_entry_open_file (entry, O_RDWR, &info, error);
  g_auto (Draft) draft = { .fd = -1 };
  gboolean atomic;

  if (fd < 0)
    return FALSE;

  /* A new file can take its place in one step only if nothing is lost with the old one. */
  atomic =
      info.st_nlink == 1 && draft_open (&draft, entry, 0600) && copy_metadata (fd, &info, draft.fd);
  if (atomic && !write_all (draft.fd, content))
    return files_fail (path, error);

  if ((expected != NULL && !check_unchanged (entry, fd, expected, error)) ||
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  /* A file that is mounted by itself, as in a container, is busy. */
  if (atomic && draft_publish (&draft, entry))
    return TRUE;
  return ((!atomic || errno == EBUSY) && write_in_place (fd, info.st_size, content)) ||
         files_fail (path, error);
}
