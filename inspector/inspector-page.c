/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "inspector-page.h"

#include <glib/gi18n.h>

#include "inspector-result.h"

struct _InspectorPage
{
  AdwBin parent_instance;

  GtkLabel *description;
  AdwBin *form_bin;
  GtkWidget *run;
  GtkWidget *cancel;
  GtkLabel *status;
  GtkProgressBar *progress;
  GtkBox *results;

  McpHost *host;
  InspectorEntry *entry;
  McpAdwForm *form;
  McpCall *call; /* that is running */
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (InspectorPage, inspector_page, ADW_TYPE_BIN)

static void
update_buttons (InspectorPage *self)
{
  gtk_widget_set_sensitive (self->run, self->call == NULL && mcp_adw_form_get_valid (self->form));
  gtk_widget_set_visible (self->cancel, self->call != NULL);
}

static void
on_progress (InspectorPage *self, double done, double total, const char *message)
{
  gtk_widget_show (GTK_WIDGET (self->progress));
  if (total > 0)
    gtk_progress_bar_set_fraction (self->progress, CLAMP (done / total, 0, 1));
  else
    gtk_progress_bar_pulse (self->progress);
  if (message != NULL)
    gtk_label_set_text (self->status, message);
}

static McpResult *
finish (InspectorPage *self, GObject *source, GAsyncResult *outcome, GError **error)
{
  if (MCP_IS_TOOL (self->entry->feature))
    return mcp_host_call_tool_finish (MCP_HOST (source), outcome, error);
  if (MCP_IS_PROMPT (self->entry->feature))
    return mcp_client_get_prompt_finish (MCP_CLIENT (source), outcome, error);
  return mcp_client_read_resource_finish (MCP_CLIENT (source), outcome, error);
}

static void
on_finished (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  g_autoptr (InspectorPage) self = user_data;
  g_autoptr (McpCall) call = g_steal_pointer (&self->call);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = finish (self, source, outcome, &error);
  gboolean has_failed = result == NULL || mcp_result_get_is_error (result);
  g_autofree char *status =
      g_strdup_printf (has_failed ? _ ("Failed after %.0f ms") : _ ("Took %.0f ms"),
                       mcp_call_get_elapsed (call) * 1000);

  g_clear_object (&self->cancellable);
  gtk_widget_hide (GTK_WIDGET (self->progress));
  gtk_label_set_text (self->status, status);
  update_buttons (self);

  if (result != NULL)
    inspector_result_show (result, self->results);
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    gtk_label_set_text (self->status, _ ("Cancelled"));
  else
    gtk_box_append (self->results, inspector_text_new (error->message, "error"));
}

static void
on_run (InspectorPage *self)
{
  McpFeature *feature = self->entry->feature;
  McpClient *client = mcp_host_server_get_client (self->entry->server);
  g_autoptr (JsonNode) arguments = mcp_adw_form_dup_value (self->form);
  GtkWidget *old;

  while ((old = gtk_widget_get_first_child (GTK_WIDGET (self->results))) != NULL)
    gtk_box_remove (self->results, old);

  if (client == NULL && !MCP_IS_TOOL (feature))
    {
      gtk_label_set_text (self->status, _ ("The server is not running"));
      return;
    }

  self->call = mcp_call_new ();
  self->cancellable = g_cancellable_new ();
  mcp_call_set_log_level (self->call, MCP_LOG_LEVEL_DEBUG);
  g_signal_connect_object (self->call, "progress", G_CALLBACK (on_progress), self,
                           G_CONNECT_SWAPPED);
  gtk_label_set_text (self->status, _ ("Running…"));
  update_buttons (self);

  g_object_ref (self);
  if (MCP_IS_TOOL (feature))
    mcp_host_call_tool_async (self->host, self->entry->host_name, arguments, self->call,
                              self->cancellable, on_finished, self);
  else if (MCP_IS_PROMPT (feature))
    mcp_client_get_prompt_async (client, mcp_feature_get_name (feature), arguments, self->call,
                                 self->cancellable, on_finished, self);
  else
    mcp_client_read_resource_async (
        client, mcp_json_object_get_string (json_node_get_object (arguments), "URI"), self->call,
        self->cancellable, on_finished, self);
}

static void
on_cancel (InspectorPage *self)
{
  g_cancellable_cancel (self->cancellable);
}

static void
on_map (InspectorPage *self)
{
  gtk_window_set_default_widget (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), self->run);
}

/* The window would keep it after it is gone. */
static void
on_unmap (InspectorPage *self)
{
  gtk_window_set_default_widget (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), NULL);
}

static void
inspector_page_unroot (GtkWidget *widget)
{
  on_cancel (INSPECTOR_PAGE (widget));

  GTK_WIDGET_CLASS (inspector_page_parent_class)->unroot (widget);
}

static void
inspector_page_finalize (GObject *object)
{
  InspectorPage *self = INSPECTOR_PAGE (object);

  g_object_unref (self->entry);
  g_object_unref (self->host);

  G_OBJECT_CLASS (inspector_page_parent_class)->finalize (object);
}

static void
inspector_page_class_init (InspectorPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = inspector_page_finalize;
  widget_class->unroot = inspector_page_unroot;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/mcpglib/Inspector/inspector-page.ui");
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, description);
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, form_bin);
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, run);
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, cancel);
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, status);
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, progress);
  gtk_widget_class_bind_template_child (widget_class, InspectorPage, results);
  gtk_widget_class_bind_template_callback (widget_class, on_run);
  gtk_widget_class_bind_template_callback (widget_class, on_cancel);
  gtk_widget_class_bind_template_callback (widget_class, on_map);
  gtk_widget_class_bind_template_callback (widget_class, on_unmap);
}

static void
inspector_page_init (InspectorPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static JsonObject *
add_text_field (JsonNode *schema, const char *name, gboolean is_required)
{
  JsonObject *root = json_node_get_object (schema);
  JsonObject *field = json_object_new ();

  json_object_set_string_member (field, "type", "string");
  json_object_set_object_member (json_object_get_object_member (root, "properties"), name, field);
  if (is_required)
    json_array_add_string_element (json_object_get_array_member (root, "required"), name);
  return field;
}

static JsonNode *
create_schema (McpFeature *feature)
{
  g_autoptr (JsonNode) definition = mcp_feature_to_json (feature);
  JsonArray *arguments = mcp_json_object_get_array (json_node_get_object (definition), "arguments");
  JsonNode *schema;

  if (MCP_IS_TOOL (feature))
    return json_object_dup_member (json_node_get_object (definition), "inputSchema");

  schema = mcp_json_parse ("{\"properties\": {}, \"required\": []}", -1, NULL);
  if (MCP_IS_RESOURCE (feature))
    json_object_set_string_member (add_text_field (schema, "URI", TRUE), "default",
                                   mcp_resource_get_uri (MCP_RESOURCE (feature)));

  for (guint i = 0; i < mcp_json_array_get_length (arguments); i++)
    {
      JsonObject *argument = mcp_json_node_get_object (json_array_get_element (arguments, i));
      JsonObject *field =
          add_text_field (schema, mcp_json_object_get_string (argument, "name") ?: "",
                          mcp_json_object_get_boolean (argument, "required", FALSE));

      if (mcp_json_object_get_string (argument, "description") != NULL)
        json_object_set_member (field, "description",
                                json_object_dup_member (argument, "description"));
    }

  return schema;
}

GtkWidget *
inspector_page_new (McpHost *host, InspectorEntry *entry)
{
  InspectorPage *self = g_object_new (INSPECTOR_TYPE_PAGE, NULL);
  g_autoptr (JsonNode) schema = create_schema (entry->feature);
  const char *description = mcp_feature_get_description (entry->feature);

  self->host = g_object_ref (host);
  self->entry = g_object_ref (entry);
  self->form = MCP_ADW_FORM (mcp_adw_form_new (schema));
  adw_bin_set_child (self->form_bin, GTK_WIDGET (self->form));
  gtk_widget_set_visible (GTK_WIDGET (self->form_bin),
                          gtk_widget_get_visible (GTK_WIDGET (self->form)));
  gtk_label_set_text (self->description, description ?: "");
  gtk_widget_set_visible (GTK_WIDGET (self->description), description != NULL);

  g_signal_connect_swapped (self->form, "notify::valid", G_CALLBACK (update_buttons), self);
  update_buttons (self);
  return GTK_WIDGET (self);
}
