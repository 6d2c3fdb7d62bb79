/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "notes-note.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define NOTES_TYPE_STORE (notes_store_get_type ())

/* The notes, kept in the user's data folder. It emits "changed" after every change. */
G_DECLARE_FINAL_TYPE (NotesStore, notes_store, NOTES, STORE, GObject)

NotesStore *notes_store_new (void);
GListModel *notes_store_get_notes (NotesStore *self);
guint notes_store_count_open (NotesStore *self);

/* These return a note that belongs to the store, or NULL if there is none. */
NotesNote *notes_store_get (NotesStore *self, guint position);
NotesNote *notes_store_find (NotesStore *self, gint64 id);
NotesNote *notes_store_add (NotesStore *self, const char *text);

void notes_store_remove (NotesStore *self, gint64 id);

G_END_DECLS
