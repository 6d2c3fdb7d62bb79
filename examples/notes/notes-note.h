/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

#define NOTES_TYPE_NOTE (notes_note_get_type ())

/* Its one property, "done", is all that can change. */
G_DECLARE_FINAL_TYPE (NotesNote, notes_note, NOTES, NOTE, GObject)

NotesNote *notes_note_new (gint64 id, const char *text, gboolean done);
gint64 notes_note_get_id (NotesNote *self);
const char *notes_note_get_text (NotesNote *self);
gboolean notes_note_get_done (NotesNote *self);
void notes_note_set_done (NotesNote *self, gboolean done);

G_END_DECLS
