/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-mounts-private.h"

#include <stdlib.h>
#include <sys/stat.h>

/* bubblewrap takes 9,000 arguments, and slows down with each mount. */
#define MAX_ENTRIES 500

typedef enum
{
  MOUNT_READABLE,
  MOUNT_WRITABLE,
  MOUNT_HIDDEN_FILE,
  MOUNT_HIDDEN_FOLDER,
  MOUNT_PROC,
  MOUNT_DEV,
  MOUNT_TMP,
} MountKind;

typedef struct
{
  MountKind kind;
  char *source; /* without symbolic links; NULL unless it is readable or writable */
} Mount;

/* A place is a path inside the sandbox. */
struct _McpMounts
{
  GTree *mounts;     /* place → Mount. In this order a folder comes before what it holds */
  GHashTable *shown; /* place → source, for what was shown by name */
};

static void
mount_free (gpointer data)
{
  g_free (((Mount *) data)->source);
  g_free (data);
}

static int
compare_places (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

static void
put (McpMounts *self, const char *place, MountKind kind, const char *source)
{
  Mount mount = { kind, g_strdup (source) };

  g_tree_replace (self->mounts, g_strdup (place), g_memdup2 (&mount, sizeof mount));
}

McpMounts *
mcp_mounts_new (void)
{
  McpMounts *self = g_new0 (McpMounts, 1);

  self->mounts = g_tree_new_full (compare_places, NULL, g_free, mount_free);
  self->shown = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  put (self, "/proc", MOUNT_PROC, NULL);
  put (self, "/dev", MOUNT_DEV, NULL);
  put (self, "/tmp", MOUNT_TMP, NULL);
  return self;
}

void
mcp_mounts_free (McpMounts *self)
{
  g_tree_unref (self->mounts);
  g_hash_table_unref (self->shown);
  g_free (self);
}

gboolean
mcp_mounts_show (McpMounts *self, const char *path, gboolean writable)
{
  char *source = realpath (path, NULL);

  if (source == NULL)
    return FALSE;

  put (self, path, writable ? MOUNT_WRITABLE : MOUNT_READABLE, source);
  g_hash_table_replace (self->shown, g_strdup (path), source);
  return TRUE;
}

/* Where @path is if the folder @from is moved to @to, or NULL if it is not in that folder. */
static char *
move_path (const char *path, const char *from, const char *to)
{
  gsize length = g_str_equal (from, "/") ? 0 : strlen (from);

  if (strncmp (path, from, length) != 0 || (path[length] != '\0' && path[length] != '/'))
    return NULL;

  return g_build_filename (to, path + length + (path[length] == '/'), NULL);
}

/* The mount through which @place shows @source, or NULL if it shows something else. */
static const Mount *
find_mount (McpMounts *self, const char *place, const char *source)
{
  g_autofree char *top = g_strdup (place);
  g_autofree char *seen = NULL;
  const Mount *mount;

  while ((mount = g_tree_lookup (self->mounts, top)) == NULL && top[1] != '\0')
    top[MAX (strrchr (top, '/') - top, 1)] = '\0';

  if (mount != NULL && mount->source != NULL)
    seen = move_path (place, top, mount->source);
  return g_strcmp0 (seen, source) == 0 ? mount : NULL;
}

/* There can be several, since a folder can be shown under its own name and that of a link. */
static GStrv
find_places (McpMounts *self, const char *source, gboolean only_writable)
{
  g_autoptr (GStrvBuilder) places = g_strv_builder_new ();
  gpointer top, top_source;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->shown);
  while (g_hash_table_iter_next (&iter, &top, &top_source))
    {
      g_autofree char *place = move_path (source, top_source, top);
      const Mount *mount = place != NULL ? find_mount (self, place, source) : NULL;

      if (mount != NULL && (!only_writable || mount->kind == MOUNT_WRITABLE))
        g_strv_builder_add (places, place);
    }

  return g_strv_builder_end (places);
}

/* Links are left out, since mounting one would show what it leads to. */
static void
mount_entries (McpMounts *self,
               const char *place,
               const char *source,
               MountKind kind,
               gboolean (*keep) (const char *))
{
  g_autoptr (GDir) folder = g_dir_open (source, 0, NULL);
  const char *name;

  for (guint i = 0; folder != NULL && i < MAX_ENTRIES && (name = g_dir_read_name (folder)); i++)
    {
      g_autofree char *entry_place = g_build_filename (place, name, NULL);
      g_autofree char *entry_source = g_build_filename (source, name, NULL);

      if ((keep == NULL || keep (name)) && g_tree_lookup (self->mounts, entry_place) == NULL &&
          !g_file_test (entry_source, G_FILE_TEST_IS_SYMLINK))
        put (self, entry_place, kind, entry_source);
    }
}

void
mcp_mounts_hide (McpMounts *self, const char *path, gboolean (*keep) (const char *))
{
  g_autofree char *source = realpath (path, NULL);
  g_auto (GStrv) places = NULL;
  gboolean is_folder;

  if (source == NULL)
    return;

  is_folder = g_file_test (source, G_FILE_TEST_IS_DIR);
  places = find_places (self, source, FALSE);
  for (gsize i = 0; places[i] != NULL; i++)
    {
      put (self, places[i], is_folder ? MOUNT_HIDDEN_FOLDER : MOUNT_HIDDEN_FILE, NULL);
      if (is_folder && keep != NULL)
        mount_entries (self, places[i], source, MOUNT_READABLE, keep);
    }
}

/* A mount point cannot be renamed or removed. */
static void
pin_folder (McpMounts *self, const char *source)
{
  g_auto (GStrv) places = find_places (self, source, TRUE);

  for (gsize i = 0; places[i] != NULL; i++)
    put (self, places[i], MOUNT_WRITABLE, source);
}

/* Nothing can be mounted on a link or on a name that does not exist. So the folder itself becomes
 * read-only, while what is in it stays writable. */
static void
pin_names (McpMounts *self, const char *source)
{
  g_auto (GStrv) places = find_places (self, source, TRUE);

  for (gsize i = 0; places[i] != NULL; i++)
    {
      put (self, places[i], MOUNT_READABLE, source);
      mount_entries (self, places[i], source, MOUNT_WRITABLE, NULL);
    }
}

void
mcp_mounts_pin (McpMounts *self, const char *path)
{
  g_auto (GStrv) names = g_strsplit (path + 1, "/", -1);
  g_autofree char *reached = g_strdup ("/");

  for (gsize i = 0; names[i] != NULL && reached != NULL; i++)
    {
      g_autofree char *folder = g_steal_pointer (&reached);
      g_autofree char *next = g_build_filename (folder, names[i], NULL);
      struct stat status;

      if (lstat (next, &status) < 0 || S_ISLNK (status.st_mode))
        pin_names (self, folder);
      else
        pin_folder (self, next);

      reached = realpath (next, NULL);
    }
}

/* An entry may be gone by the time that bubblewrap looks. */
static gboolean
write_mount (gpointer place, gpointer data, gpointer options)
{
  const Mount *mount = data;

  switch (mount->kind)
    {
    case MOUNT_READABLE:
      g_strv_builder_add_many (options, "--ro-bind-try", mount->source, place, NULL);
      break;
    case MOUNT_WRITABLE:
      g_strv_builder_add_many (options, "--bind-try", mount->source, place, NULL);
      break;
    case MOUNT_HIDDEN_FILE:
      g_strv_builder_add_many (options, "--ro-bind", "/dev/null", place, NULL);
      break;
    case MOUNT_HIDDEN_FOLDER:
    case MOUNT_TMP:
      g_strv_builder_add_many (options, "--tmpfs", place, NULL);
      break;
    case MOUNT_PROC:
      g_strv_builder_add_many (options, "--proc", place, NULL);
      break;
    case MOUNT_DEV:
      g_strv_builder_add_many (options, "--dev", place, NULL);
      break;
    }

  return FALSE;
}

static gboolean
seal_hidden_folder (gpointer place, gpointer mount, gpointer options)
{
  if (((const Mount *) mount)->kind == MOUNT_HIDDEN_FOLDER)
    g_strv_builder_add_many (options, "--remount-ro", place, NULL);
  return FALSE;
}

void
mcp_mounts_write (McpMounts *self, GStrvBuilder *options)
{
  g_tree_foreach (self->mounts, write_mount, options);
  g_tree_foreach (self->mounts, seal_hidden_folder, options);

  if (g_tree_lookup (self->mounts, "/") == NULL)
    g_strv_builder_add_many (options, "--remount-ro", "/", NULL);
}
