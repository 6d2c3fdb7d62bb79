/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A list of notes that a person and an agent keep together. See notes-mcp.c for the agent's side.
 */

#include "notes-mcp.h"

#include <glib/gi18n.h>

static void
show_window (GSimpleAction *action, GVariant *parameter, gpointer store)
{
  notes_window_present (GTK_APPLICATION (g_application_get_default ()), store);
}

static void
complete_all (GSimpleAction *action, GVariant *parameter, gpointer store)
{
  NotesNote *note;

  for (guint i = 0; (note = notes_store_get (store, i)) != NULL; i++)
    notes_note_set_done (note, TRUE);
}

static void
quit (GSimpleAction *action, GVariant *parameter, gpointer store)
{
  g_application_quit (g_application_get_default ());
}

static void
on_changed (NotesStore *store, GActionMap *actions)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (actions, "complete-all")),
      notes_store_count_open (store) > 0);
}

static void
on_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "show-window", show_window },
    { "complete-all", complete_all },
    { "hide-completed", NULL, NULL, "false" },
    { "quit", quit },
  };
  NotesStore *store = notes_store_new ();

  g_object_set_data_full (G_OBJECT (application), "store", store, g_object_unref);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   store);
  gtk_application_set_accels_for_action (GTK_APPLICATION (application), "app.quit",
                                         (const char *[]){ "<Control>q", NULL });
  g_signal_connect (store, "changed", G_CALLBACK (on_changed), application);
  on_changed (store, G_ACTION_MAP (application));

  notes_mcp_export (application, store);
}

static void
on_activate (GActionGroup *actions)
{
  g_action_group_activate_action (actions, "show-window", NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) application =
      adw_application_new ("org.example.Notes", G_APPLICATION_DEFAULT_FLAGS);

  g_set_application_name (_ ("Notes"));
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);

  return g_application_run (G_APPLICATION (application), argc, argv);
}
