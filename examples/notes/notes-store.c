/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "notes-store.h"

#define FILE_TYPE "(xa(xsb))"

struct _NotesStore
{
  GObject parent_instance;

  GListStore *notes;
  gint64 last_id; /* an id is never used again, so a stale one cannot hit another note */
  char *path;
};

G_DEFINE_FINAL_TYPE (NotesStore, notes_store, G_TYPE_OBJECT)

static guint changed_signal;

static void
commit (NotesStore *self)
{
  g_auto (GVariantBuilder) notes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(xsb)"));
  g_autoptr (GVariant) contents = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  NotesNote *note;

  for (guint i = 0; (note = notes_store_get (self, i)) != NULL; i++)
    g_variant_builder_add (&notes, "(xsb)", notes_note_get_id (note), notes_note_get_text (note),
                           notes_note_get_done (note));

  contents = g_variant_ref_sink (g_variant_new (FILE_TYPE, self->last_id, &notes));
  text = g_variant_print (contents, FALSE);
  if (!g_file_set_contents (self->path, text, -1, &error))
    g_message ("Cannot save the notes: %s", error->message);

  g_signal_emit (self, changed_signal, 0);
}

static NotesNote *
append (NotesStore *self, gint64 id, const char *text, gboolean done)
{
  g_autoptr (NotesNote) note = notes_note_new (id, text, done);

  g_signal_connect_object (note, "notify::done", G_CALLBACK (commit), self, G_CONNECT_SWAPPED);
  g_list_store_append (self->notes, note);
  return note;
}

static void
load (NotesStore *self)
{
  g_autofree char *saved = NULL;
  g_autoptr (GVariant) contents = NULL;
  g_autoptr (GVariantIter) notes = NULL;
  const char *text;
  gboolean done;
  gint64 id;

  if (g_file_get_contents (self->path, &saved, NULL, NULL))
    contents = g_variant_parse (G_VARIANT_TYPE (FILE_TYPE), saved, NULL, NULL, NULL);
  if (contents == NULL)
    return;

  g_variant_get (contents, FILE_TYPE, &self->last_id, &notes);
  while (g_variant_iter_next (notes, "(x&sb)", &id, &text, &done))
    append (self, id, text, done);
}

static void
notes_store_finalize (GObject *object)
{
  NotesStore *self = NOTES_STORE (object);

  g_object_unref (self->notes);
  g_free (self->path);

  G_OBJECT_CLASS (notes_store_parent_class)->finalize (object);
}

static void
notes_store_class_init (NotesStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = notes_store_finalize;

  changed_signal = g_signal_new ("changed", NOTES_TYPE_STORE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
notes_store_init (NotesStore *self)
{
  self->notes = g_list_store_new (NOTES_TYPE_NOTE);
  self->path = g_build_filename (g_get_user_data_dir (), "org.example.Notes.txt", NULL);

  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  load (self);
}

NotesStore *
notes_store_new (void)
{
  return g_object_new (NOTES_TYPE_STORE, NULL);
}

GListModel *
notes_store_get_notes (NotesStore *self)
{
  return G_LIST_MODEL (self->notes);
}

guint
notes_store_count_open (NotesStore *self)
{
  guint count = 0;
  NotesNote *note;

  for (guint i = 0; (note = notes_store_get (self, i)) != NULL; i++)
    count += !notes_note_get_done (note);
  return count;
}

NotesNote *
notes_store_get (NotesStore *self, guint position)
{
  g_autoptr (NotesNote) note = g_list_model_get_item (G_LIST_MODEL (self->notes), position);

  return note;
}

NotesNote *
notes_store_find (NotesStore *self, gint64 id)
{
  NotesNote *note;

  for (guint i = 0; (note = notes_store_get (self, i)) != NULL; i++)
    if (notes_note_get_id (note) == id)
      break;
  return note;
}

NotesNote *
notes_store_add (NotesStore *self, const char *text)
{
  NotesNote *note = append (self, ++self->last_id, text, FALSE);

  commit (self);
  return note;
}

void
notes_store_remove (NotesStore *self, gint64 id)
{
  NotesNote *note = notes_store_find (self, id);
  guint position;

  if (note == NULL || !g_list_store_find (self->notes, note, &position))
    return;

  g_list_store_remove (self->notes, position);
  commit (self);
}
