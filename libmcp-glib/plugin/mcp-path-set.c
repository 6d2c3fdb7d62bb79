/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-path-set-private.h"

#include <stdlib.h>

/* As in the kernel. */
#define MAX_LINKS 40

struct _McpPathSet
{
  GMutex mutex;
  GPtrArray *paths; /* in the order of adding */
  GHashTable *members;
};

McpPathSet *
mcp_path_set_new (void)
{
  McpPathSet *self = g_atomic_rc_box_new0 (McpPathSet);

  g_mutex_init (&self->mutex);
  self->paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->members = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

McpPathSet *
mcp_path_set_ref (McpPathSet *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_path_set_clear (gpointer data)
{
  McpPathSet *self = data;

  g_hash_table_unref (self->members);
  g_ptr_array_unref (self->paths);
  g_mutex_clear (&self->mutex);
}

void
mcp_path_set_unref (McpPathSet *self)
{
  g_atomic_rc_box_release_full (self, mcp_path_set_clear);
}

/* What lies directly in a member is left out, so the set does not grow with a plugin folder. */
static void
insert (McpPathSet *self, const char *path)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autofree char *parent = g_path_get_dirname (path);
  char *copy;

  if (g_hash_table_contains (self->members, path) || g_hash_table_contains (self->members, parent))
    return;

  copy = g_strdup (path);
  g_ptr_array_add (self->paths, copy);
  g_hash_table_add (self->members, copy);
}

/* Like realpath(), for as much of the absolute @path as exists. */
static char *
resolve (const char *path)
{
  char *resolved = realpath (path, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *resolved_parent = NULL;

  if (resolved != NULL || g_str_equal (parent, path))
    return resolved ?: g_strdup (path);

  resolved_parent = resolve (parent);
  return g_canonicalize_filename (name, resolved_parent);
}

void
mcp_path_set_add (McpPathSet *self, const char *path)
{
  g_autofree char *current = g_canonicalize_filename (path, NULL);

  insert (self, current);

  /* Link by link: whoever replaces one in the middle, or creates a missing target, also decides
   * what is read. */
  for (guint i = 0; i < MAX_LINKS; i++)
    {
      g_autofree char *parent = g_path_get_dirname (current);
      g_autofree char *name = g_path_get_basename (current);
      g_autofree char *folder = resolve (parent);
      g_autofree char *entry = g_canonicalize_filename (name, folder);
      g_autofree char *target = g_file_read_link (entry, NULL);

      insert (self, entry);
      if (target == NULL)
        break;

      g_free (current);
      current =
          g_path_is_absolute (target) ? g_strdup (target) : g_build_filename (folder, target, NULL);
    }
}

char **
mcp_path_set_dup_paths (McpPathSet *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return g_strdupv ((char **) self->paths->pdata);
}

guint
mcp_path_set_get_size (McpPathSet *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->paths->len;
}

char *
mcp_path_set_to_string (McpPathSet *self)
{
  g_auto (GStrv) paths = mcp_path_set_dup_paths (self);

  for (char **path = paths; *path != NULL; path++)
    {
      g_autofree char *plain = *path;

      *path = g_uri_escape_string (plain, "/", FALSE);
    }

  return g_strjoinv (":", paths);
}

void
mcp_path_set_add_from_string (McpPathSet *self, const char *text)
{
  g_auto (GStrv) escaped = g_strsplit (text, ":", -1);

  for (char **item = escaped; *item != NULL; item++)
    {
      g_autofree char *path = g_uri_unescape_string (*item, NULL);

      if (path != NULL && g_path_is_absolute (path))
        insert (self, path);
    }
}
