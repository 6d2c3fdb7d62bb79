/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "notes-window.h"

#include <glib/gi18n.h>

struct _NotesWindow
{
  AdwApplicationWindow parent_instance;

  NotesStore *store;
  GtkFilter *filter;

  AdwWindowTitle *heading;
  GtkEditable *entry;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (NotesWindow, notes_window, ADW_TYPE_APPLICATION_WINDOW)

static void
attach_note (gpointer widget, NotesNote *note)
{
  g_object_set_data_full (widget, "note", g_object_ref (note), g_object_unref);
}

static void
on_delete_confirmed (NotesWindow *self, const char *response, GObject *dialog)
{
  notes_store_remove (self->store, notes_note_get_id (g_object_get_data (dialog, "note")));
}

AdwMessageDialog *
notes_window_ask_to_delete (NotesWindow *self, NotesNote *note)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (self), _ ("Delete Note?"), notes_note_get_text (note)));

  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "delete", _ ("_Delete"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "delete", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "cancel");
  adw_message_dialog_set_close_response (dialog, "cancel");

  gtk_window_set_title (GTK_WINDOW (dialog), adw_message_dialog_get_heading (dialog));

  attach_note (dialog, note);
  g_signal_connect_object (dialog, "response::delete", G_CALLBACK (on_delete_confirmed), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return dialog;
}

static void
on_delete_clicked (NotesWindow *self, GObject *button)
{
  notes_window_ask_to_delete (self, g_object_get_data (button, "note"));
}

static void
on_entry_activated (NotesWindow *self)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->entry)));

  if (*text != '\0')
    notes_store_add (self->store, text);
  gtk_editable_set_text (self->entry, "");
}

static void
update_style (NotesNote *note, GParamSpec *pspec, GtkWidget *row)
{
  if (notes_note_get_done (note))
    gtk_widget_add_css_class (row, "done");
  else
    gtk_widget_remove_css_class (row, "done");
}

static GtkWidget *
create_row (gpointer note, gpointer self)
{
  GtkWidget *check = g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "tooltip-text",
                    _ ("Delete"), "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), notes_note_get_text (note));
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), check);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), check);

  attach_note (button, note);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_delete_clicked), self);
  g_object_bind_property (note, "done", check, "active",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  g_signal_connect_object (note, "notify::done", G_CALLBACK (update_style), row, G_CONNECT_DEFAULT);
  update_style (note, NULL, row);
  return row;
}

static gboolean
is_shown (gpointer note, gpointer hide_completed)
{
  g_autoptr (GVariant) hide = g_action_get_state (hide_completed);

  return !notes_note_get_done (note) || !g_variant_get_boolean (hide);
}

static void
update (NotesWindow *self)
{
  guint n_open = notes_store_count_open (self->store);
  g_autofree char *count = g_strdup_printf (ngettext ("%u to do", "%u to do", n_open), n_open);
  g_autofree char *title = g_strdup_printf (_ ("Notes: %s"), count);

  adw_window_title_set_subtitle (self->heading, count);
  gtk_window_set_title (GTK_WINDOW (self), title);
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  gtk_widget_set_visible (GTK_WIDGET (self->list),
                          gtk_list_box_get_row_at_index (self->list, 0) != NULL);
}

static void
notes_window_dispose (GObject *object)
{
  NotesWindow *self = NOTES_WINDOW (object);

  if (self->store != NULL)
    g_signal_handlers_disconnect_by_data (self->store, self);
  g_clear_object (&self->store);
  g_clear_object (&self->filter);

  G_OBJECT_CLASS (notes_window_parent_class)->dispose (object);
}

static void
notes_window_class_init (NotesWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = notes_window_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, "/org/example/Notes/notes-window.ui");
  gtk_widget_class_bind_template_child (widget_class, NotesWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, NotesWindow, entry);
  gtk_widget_class_bind_template_child (widget_class, NotesWindow, list);
  gtk_widget_class_bind_template_callback (widget_class, on_entry_activated);
}

static void
notes_window_init (NotesWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static NotesWindow *
notes_window_new (GtkApplication *application, NotesStore *store)
{
  NotesWindow *self = g_object_new (NOTES_TYPE_WINDOW, "application", application, NULL);
  GAction *hide = g_action_map_lookup_action (G_ACTION_MAP (application), "hide-completed");
  g_autoptr (GtkFilterListModel) shown = NULL;

  self->store = g_object_ref (store);
  self->filter = GTK_FILTER (gtk_custom_filter_new (is_shown, g_object_ref (hide), g_object_unref));
  shown = gtk_filter_list_model_new (g_object_ref (notes_store_get_notes (store)),
                                     g_object_ref (self->filter));
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (shown), create_row, self, NULL);

  g_signal_connect_swapped (store, "changed", G_CALLBACK (update), self);
  g_signal_connect_object (hide, "notify::state", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  gtk_widget_grab_focus (GTK_WIDGET (gtk_editable_get_delegate (self->entry)));
  update (self);
  return self;
}

NotesWindow *
notes_window_present (GtkApplication *application, NotesStore *store)
{
  GList *windows = gtk_application_get_windows (application);
  NotesWindow *self = windows != NULL ? windows->data : notes_window_new (application, store);

  gtk_window_present (GTK_WINDOW (self));
  return self;
}
