/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-file-stamps-private.h"

#include <sys/stat.h>

struct _McpFileStamps
{
  GHashTable *stamps; /* by path; NULL for a missing file */
};

McpFileStamps *
mcp_file_stamps_new (void)
{
  McpFileStamps *self = g_atomic_rc_box_new0 (McpFileStamps);

  self->stamps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

McpFileStamps *
mcp_file_stamps_ref (McpFileStamps *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_file_stamps_clear (gpointer data)
{
  g_hash_table_unref (((McpFileStamps *) data)->stamps);
}

void
mcp_file_stamps_unref (McpFileStamps *self)
{
  g_atomic_rc_box_release_full (self, mcp_file_stamps_clear);
}

/* The time of the last status change also covers chmod. */
static char *
make_stamp (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return NULL;

  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%ld",
                          (guint64) status.st_ino, (gint64) status.st_size,
                          (gint64) status.st_ctim.tv_sec, (long) status.st_ctim.tv_nsec);
}

void
mcp_file_stamps_add (McpFileStamps *self, const char *path)
{
  if (!g_hash_table_contains (self->stamps, path))
    g_hash_table_insert (self->stamps, g_strdup (path), make_stamp (path));
}

static gboolean
has_changed (const char *path, const char *stamp)
{
  g_autofree char *now = make_stamp (path);

  return g_strcmp0 (now, stamp) != 0;
}

gboolean
mcp_file_stamps_have_changed (McpFileStamps *self)
{
  GHashTableIter iter;
  gpointer path, stamp;

  g_hash_table_iter_init (&iter, self->stamps);
  while (g_hash_table_iter_next (&iter, &path, &stamp))
    if (has_changed (path, stamp))
      return TRUE;

  return FALSE;
}

const char **
mcp_file_stamps_list_paths (McpFileStamps *self)
{
  return (const char **) g_hash_table_get_keys_as_array (self->stamps, NULL);
}
