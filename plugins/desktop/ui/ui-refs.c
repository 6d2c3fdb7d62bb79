/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-refs.h"

#include <mcp-glib.h>

/* After that many, all are forgotten. No number is used twice. */
#define MAX_REFS 50000

struct _UiRefs
{
  GMutex mutex;
  GHashTable *numbers;   /* a signature → its number */
  GPtrArray *signatures; /* by number, from the first */
  guint first;
  GHashTable *passwords;
};

UiRefs *
ui_refs_new (void)
{
  UiRefs *self = g_new0 (UiRefs, 1);

  g_mutex_init (&self->mutex);
  self->numbers = g_hash_table_new (g_str_hash, g_str_equal);
  self->signatures = g_ptr_array_new_with_free_func (g_free);
  self->passwords = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->first = 1;
  return self;
}

void
ui_refs_free (UiRefs *self)
{
  g_hash_table_unref (self->passwords);
  g_hash_table_unref (self->numbers);
  g_ptr_array_unref (self->signatures);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

/* "BUS-NAME PATH LIST OFFSET DIGEST". The Delete button of a row is that of the row's item. */
static char *
dup_signature (const UiNode *node)
{
  g_autoptr (GChecksum) words = g_checksum_new (G_CHECKSUM_SHA256);
  const UiNode *list = node->parent;

  while (list != NULL && list->first_child == 0)
    list = list->parent;

  for (const UiNode *each = node; each != NULL; each = each->parent)
    if (each->kind == UI_KIND_ITEM || (each == node && each->kind != UI_KIND_WINDOW))
      {
        g_checksum_update (words, (const guchar *) each->role, -1);
        g_checksum_update (words, (const guchar *) (each->name ?: ""), -1);
      }

  return g_strdup_printf ("%s %s %s %d %.16s", node->bus_name, node->path,
                          list != NULL ? list->path : "", list != NULL ? list->first_child : 0,
                          g_checksum_get_string (words));
}

guint
ui_refs_add (UiRefs *self, const UiNode *node)
{
  g_autofree char *signature = dup_signature (node);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->numbers, signature));

  if (number != 0)
    return number;

  if (self->signatures->len == MAX_REFS)
    {
      self->first += MAX_REFS;
      g_hash_table_remove_all (self->numbers);
      g_ptr_array_set_size (self->signatures, 0);
    }

  number = self->first + self->signatures->len;
  g_hash_table_insert (self->numbers, signature, GUINT_TO_POINTER (number));
  g_ptr_array_add (self->signatures, g_steal_pointer (&signature));
  return number;
}

static char *
look_up (UiRefs *self, const char *ref)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint64 number;

  if (*ref != 'e' ||
      !g_ascii_string_to_unsigned (ref + 1, 10, self->first, G_MAXUINT, &number, NULL) ||
      number - self->first >= self->signatures->len)
    return NULL;

  return g_strdup (self->signatures->pdata[number - self->first]);
}

static void
set_stale (const char *ref, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
               "The reference %.20s is stale: its control has gone or has changed. Nothing was "
               "done; take a new ui_snapshot",
               ref);
}

gboolean
ui_refs_look_up (UiRefs *self,
                 const char *ref,
                 char **bus_name,
                 char **path,
                 char **list,
                 int *offset,
                 GError **error)
{
  g_autofree char *signature = look_up (self, ref);
  g_auto (GStrv) parts = signature != NULL ? g_strsplit (signature, " ", -1) : NULL;

  if (parts == NULL)
    {
      set_stale (ref, error);
      return FALSE;
    }

  *bus_name = g_strdup (parts[0]);
  *path = g_strdup (parts[1]);
  *list = *parts[2] != '\0' ? g_strdup (parts[2]) : NULL;
  *offset = (int) g_ascii_strtoll (parts[3], NULL, 10);
  return TRUE;
}

static UiNode *
find (UiNode *node, const char *wanted)
{
  g_autofree char *signature = strstr (wanted, node->path) != NULL ? dup_signature (node) : NULL;
  UiNode *found = g_strcmp0 (signature, wanted) == 0 ? node : NULL;

  for (guint i = 0; found == NULL && i < node->children->len; i++)
    found = find (node->children->pdata[i], wanted);
  return found;
}

UiNode *
ui_refs_find (UiRefs *self, const char *ref, UiNode *tree, GError **error)
{
  g_autofree char *signature = look_up (self, ref);
  UiNode *node = signature != NULL ? find (tree, signature) : NULL;

  if (node == NULL)
    set_stale (ref, error);
  return node;
}

void
ui_refs_note_password (UiRefs *self, const UiNode *node)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  g_hash_table_add (self->passwords, g_strconcat (node->bus_name, node->path, NULL));
}

gboolean
ui_refs_is_password (UiRefs *self, const UiNode *node)
{
  g_autofree char *key = g_strconcat (node->bus_name, node->path, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return g_hash_table_contains (self->passwords, key);
}
