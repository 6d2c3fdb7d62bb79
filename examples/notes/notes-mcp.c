/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All that the application knows of MCP. Handlers run on the main context, so they use the store
 * and the widgets as any other code does. */

#include "notes-mcp.h"

#include <glib/gi18n.h>
#include <mcp-glib.h>

#define NOTES_URI "notes://all"
#define SECONDS_TO_DECIDE 300

#define ID_SCHEMA                                  \
  "{\"type\": \"object\", \"required\": [\"id\"]," \
  " \"properties\": {\"id\": {\"type\": \"integer\"}}}"
#define TEXT_SCHEMA                                                  \
  "{\"type\": \"object\", \"required\": [\"text\"], \"properties\":" \
  " {\"text\": {\"type\": \"string\", \"minLength\": 1, \"maxLength\": 500}}}"

static GVariant *
describe (NotesNote *note)
{
  return g_variant_new_parsed ("{'id': <%x>, 'text': <%s>, 'done': <%b>}", notes_note_get_id (note),
                               notes_note_get_text (note), notes_note_get_done (note));
}

static gboolean
answer (McpRequest *request, GVariant *floating)
{
  g_autoptr (GVariant) value = g_variant_ref_sink (floating);
  g_autoptr (JsonNode) json = mcp_variant_to_json (value);

  mcp_request_return_structured (request, json);
  return TRUE;
}

static gboolean
answer_deleted (McpRequest *request, gboolean deleted)
{
  return answer (request, g_variant_new_parsed ("{'deleted': %b}", deleted));
}

static NotesNote *
find_note (McpRequest *request, NotesStore *store, GError **error)
{
  NotesNote *note = notes_store_find (store, mcp_request_get_int (request, "id", 0));

  if (note == NULL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "No note has that id");
  return note;
}

static gboolean
list_notes (McpRequest *request, gpointer store, GError **error)
{
  g_auto (GVariantBuilder) notes = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));
  NotesNote *note;

  for (guint i = 0; (note = notes_store_get (store, i)) != NULL; i++)
    g_variant_builder_add_value (&notes, describe (note));
  return answer (request, g_variant_new_parsed ("{'notes': %*}", g_variant_builder_end (&notes)));
}

static gboolean
add_note (McpRequest *request, gpointer store, GError **error)
{
  return answer (request,
                 describe (notes_store_add (store, mcp_request_get_string (request, "text"))));
}

static gboolean
complete_note (McpRequest *request, gpointer store, GError **error)
{
  NotesNote *note = find_note (request, store, error);

  if (note == NULL)
    return FALSE;

  notes_note_set_done (note, TRUE);
  return answer (request, describe (note));
}

static void
on_response (AdwMessageDialog *dialog, const char *response, gpointer request)
{
  answer_deleted (request, g_str_equal (response, "delete"));
}

static gboolean
ask_in_window (McpRequest *request, NotesStore *store, NotesNote *note)
{
  NotesWindow *window =
      notes_window_present (GTK_APPLICATION (g_application_get_default ()), store);
  AdwMessageDialog *dialog = notes_window_ask_to_delete (window, note);

  mcp_request_set_timeout (request, SECONDS_TO_DECIDE);
  g_object_set_data_full (G_OBJECT (dialog), "request", g_object_ref (request), g_object_unref);
  g_signal_connect_after (dialog, "response", G_CALLBACK (on_response), request);
  g_signal_connect_object (mcp_request_get_cancellable (request), "cancelled",
                           G_CALLBACK (gtk_window_destroy), dialog, G_CONNECT_SWAPPED);
  return TRUE;
}

/* The user is asked where they are talking to the agent, if that host can ask. */
static gboolean
delete_note (McpRequest *request, gpointer store, GError **error)
{
  NotesNote *note = find_note (request, store, error);
  g_autofree char *message = NULL;
  g_autoptr (McpQuestion) question = NULL;
  g_autoptr (JsonNode) reply = NULL;
  gboolean agreed;

  if (note == NULL)
    return FALSE;

  message = g_strdup_printf (_ ("Delete the note “%s”?"), notes_note_get_text (note));
  question = mcp_question_new_form (message, "{\"type\": \"object\", \"properties\": {}}");
  if (!mcp_request_can_ask (request, question))
    return ask_in_window (request, store, note);

  /* This fails at first, and the handler runs again once there is an answer. */
  reply = mcp_request_ask (request, "confirm", question, error);
  if (reply == NULL)
    return FALSE;

  agreed = g_str_equal (json_object_get_string_member (json_node_get_object (reply), "action"),
                        "accept");
  if (agreed)
    notes_store_remove (store, notes_note_get_id (note));
  return answer_deleted (request, agreed);
}

static const struct
{
  const char *name;
  const char *description;
  const char *schema;
  McpToolHints hints;
  McpHandler handler;
} tools[] = {
  { "list_notes", "Lists the user's notes", NULL, MCP_TOOL_HINTS_READ_ONLY, list_notes },
  { "add_note", "Adds a note", TEXT_SCHEMA, MCP_TOOL_HINTS_NON_DESTRUCTIVE, add_note },
  { "complete_note", "Marks a note as done", ID_SCHEMA, MCP_TOOL_HINTS_IDEMPOTENT, complete_note },
  { "delete_note", "Deletes a note, if the user agrees", ID_SCHEMA, MCP_TOOL_HINTS_NONE,
    delete_note },
};

static void
on_changed (McpServer *server)
{
  mcp_server_notify_resource_updated (server, NOTES_URI);
}

void
notes_mcp_export (GApplication *application, NotesStore *store)
{
  g_autoptr (McpServer) server = mcp_server_new ("notes", "1.0");
  g_autoptr (McpResource) resource = mcp_resource_new (NOTES_URI, "notes", "application/json");
  GActionGroup *actions = G_ACTION_GROUP (application);

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      g_autoptr (McpTool) tool =
          mcp_tool_new (tools[i].name, tools[i].description, tools[i].schema);

      mcp_tool_set_hints (tool, tools[i].hints);
      mcp_server_add_tool (server, tool, tools[i].handler, g_object_ref (store), g_object_unref,
                           NULL);
    }

  mcp_server_add_resource (server, resource, list_notes, g_object_ref (store), g_object_unref,
                           NULL);
  g_signal_connect_object (store, "changed", G_CALLBACK (on_changed), server, G_CONNECT_SWAPPED);

  mcp_server_add_action (server, actions, "show-window", "show_window",
                         "Shows the notes to the user", MCP_TOOL_HINTS_IDEMPOTENT);
  mcp_server_add_action (server, actions, "hide-completed", "hide_completed",
                         "Sets whether the window hides the notes that are done",
                         MCP_TOOL_HINTS_NON_DESTRUCTIVE);
  mcp_server_add_action (server, actions, "complete-all", "complete_all",
                         "Marks every note as done", MCP_TOOL_HINTS_IDEMPOTENT);

  mcp_server_export (server, application);
}
