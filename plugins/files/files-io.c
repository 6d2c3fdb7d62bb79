/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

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

GString *
files_read_range (int fd, const char *path, gint64 offset, gsize length, GError **error)
{
  g_autoptr (GString) data = g_string_sized_new (length);
  gssize done = 1;

  while (data->len < length && done > 0)
    {
      done = TEMP_FAILURE_RETRY (
          pread (fd, data->str + data->len, length - data->len, offset + (gint64) data->len));
      if (done < 0)
        {
          files_fail (path, error);
          return NULL;
        }

      g_string_set_size (data, data->len + done);
    }

  return g_steal_pointer (&data);
}

GString *
files_read_whole (int fd, const char *path, gsize max_file_bytes, GError **error)
{
  struct stat info;

  if (fstat (fd, &info) < 0)
    files_fail (path, error);
  else if ((guint64) info.st_size > max_file_bytes)
    g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                 "'%s' is larger than %" G_GSIZE_FORMAT
                 " bytes (max_file_bytes). The read_file tool reads it in pages, given an offset.",
                 path, max_file_bytes);
  else
    return files_read_range (fd, path, 0, info.st_size, error);

  return NULL;
}

gboolean
files_read_folder (int parent,
                   const char *name,
                   const char *path,
                   FilesNameFunc func,
                   gpointer data,
                   GError **error)
{
  g_auto (FilesFd) fd = openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  g_autoptr (DIR) dir = fd >= 0 ? fdopendir (fd) : NULL;
  struct dirent *entry;
  int folder;

  if (dir == NULL)
    return files_fail (path, error);

  folder = g_steal_fd (&fd);
  for (errno = 0; (entry = readdir (dir)) != NULL; errno = 0)
    if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, "..") &&
        !func (folder, entry->d_name, data, error))
      return FALSE;

  return errno == 0 || files_fail (path, error);
}

typedef struct
{
  GPtrArray *names;
  const char *after;
  guint limit;
  GCancellable *cancellable;
} Listing;

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static void
keep_first (GPtrArray *names, guint limit)
{
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_set_size (names, (int) MIN (names->len, limit));
}

static gboolean
add_name (int folder, const char *name, gpointer data, GError **error)
{
  Listing *listing = data;

  if (g_strcmp0 (name, listing->after) > 0)
    g_ptr_array_add (listing->names, g_strdup (name));
  if (listing->names->len / 2 > listing->limit)
    keep_first (listing->names, listing->limit);

  return !g_cancellable_set_error_if_cancelled (listing->cancellable, error);
}

GStrv
files_list_names (int folder,
                  const char *path,
                  const char *after,
                  guint limit,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (!files_read_folder (folder, ".", path, add_name,
                          &(Listing){ names, after, limit, cancellable }, error))
    return NULL;

  keep_first (names, limit);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&names), FALSE);
}
