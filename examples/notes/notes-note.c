/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "notes-note.h"

struct _NotesNote
{
  GObject parent_instance;

  gint64 id;
  char *text;
  gboolean done;
};

G_DEFINE_FINAL_TYPE (NotesNote, notes_note, G_TYPE_OBJECT)

static GParamSpec *done_property;

static void
notes_note_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, NOTES_NOTE (object)->done);
}

static void
notes_note_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  notes_note_set_done (NOTES_NOTE (object), g_value_get_boolean (value));
}

static void
notes_note_finalize (GObject *object)
{
  g_free (NOTES_NOTE (object)->text);

  G_OBJECT_CLASS (notes_note_parent_class)->finalize (object);
}

static void
notes_note_class_init (NotesNoteClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = notes_note_get_property;
  object_class->set_property = notes_note_set_property;
  object_class->finalize = notes_note_finalize;

  done_property =
      g_param_spec_boolean ("done", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, done_property);
}

static void
notes_note_init (NotesNote *self)
{
}

NotesNote *
notes_note_new (gint64 id, const char *text, gboolean done)
{
  NotesNote *self = g_object_new (NOTES_TYPE_NOTE, "done", done, NULL);

  self->id = id;
  self->text = g_strdup (text);
  return self;
}

gint64
notes_note_get_id (NotesNote *self)
{
  return self->id;
}

const char *
notes_note_get_text (NotesNote *self)
{
  return self->text;
}

gboolean
notes_note_get_done (NotesNote *self)
{
  return self->done;
}

void
notes_note_set_done (NotesNote *self, gboolean done)
{
  if (self->done == done)
    return;

  self->done = done;
  g_object_notify_by_pspec (G_OBJECT (self), done_property);
}
