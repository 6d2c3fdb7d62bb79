/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "notes-store.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define NOTES_TYPE_WINDOW (notes_window_get_type ())

G_DECLARE_FINAL_TYPE (NotesWindow, notes_window, NOTES, WINDOW, AdwApplicationWindow)

/* Shows the one window of @application, and makes it first if need be. */
NotesWindow *notes_window_present (GtkApplication *application, NotesStore *store);
/* Shows a dialog, which deletes @note on the response "delete". */
AdwMessageDialog *notes_window_ask_to_delete (NotesWindow *self, NotesNote *note);

G_END_DECLS
