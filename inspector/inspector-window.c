/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "inspector-window.h"

#include <glib/gi18n.h>

#include "inspector-log.h"
#include "inspector-open.h"
#include "inspector-page.h"

struct _InspectorWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  AdwLeaflet *leaflet;
  GtkToggleButton *tools;
  GtkToggleButton *resources;
  GtkToggleButton *prompts;
  GtkEditable *search;
  GtkListView *list;
  AdwWindowTitle *heading;
  AdwBin *page;
  GtkTextView *log;

  McpHost *host;
  GtkFilter *filter;
  GtkFileChooserNative *chooser;
};

G_DEFINE_FINAL_TYPE (InspectorWindow, inspector_window, ADW_TYPE_APPLICATION_WINDOW)

static void
show_problem (InspectorWindow *self, const char *message)
{
  g_autofree char *line = g_strndup (message, strcspn (message, "\n"));
  g_autofree char *markup = g_markup_escape_text (line, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

/* The list */

static gboolean
is_shown (gpointer item, gpointer user_data)
{
  InspectorWindow *self = user_data;
  InspectorEntry *entry = item;
  GtkToggleButton *kind = MCP_IS_TOOL (entry->feature)     ? self->tools
                          : MCP_IS_PROMPT (entry->feature) ? self->prompts
                                                           : self->resources;
  const char *query = gtk_editable_get_text (self->search);
  g_autofree char *text = NULL;

  if (!gtk_toggle_button_get_active (kind))
    return FALSE;
  if (*query == '\0')
    return TRUE;

  text = g_strjoin (" ", mcp_feature_get_name (entry->feature),
                    mcp_host_server_get_name (entry->server),
                    mcp_feature_get_description (entry->feature), NULL);
  return g_str_match_string (query, text, TRUE);
}

static void
on_filter_changed (InspectorWindow *self)
{
  if (self->filter != NULL)
    gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
}

static void
on_set_up_row (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "margin-top",
                              6, "margin-bottom", 6, NULL);

  for (guint i = 0; i < 2; i++)
    gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                       PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL));

  gtk_widget_set_css_classes (gtk_widget_get_last_child (GTK_WIDGET (box)),
                              (const char *[]){ "caption", "dim-label", NULL });
  gtk_list_item_set_child (item, GTK_WIDGET (box));
}

static void
on_bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  InspectorEntry *entry = gtk_list_item_get_item (item);
  GtkWidget *box = gtk_list_item_get_child (item);

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)),
                      mcp_feature_get_name (entry->feature));
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (box)),
                      mcp_host_server_get_name (entry->server));
}

static void
on_selected (InspectorWindow *self, GParamSpec *pspec, GtkSingleSelection *selection)
{
  InspectorEntry *entry = gtk_single_selection_get_selected_item (selection);

  if (entry == NULL)
    return;

  adw_window_title_set_title (self->heading, mcp_feature_get_name (entry->feature));
  adw_window_title_set_subtitle (self->heading, mcp_host_server_get_name (entry->server));
  adw_bin_set_child (self->page, inspector_page_new (self->host, entry));
}

static void
on_activated (InspectorWindow *self, guint position)
{
  gtk_selection_model_select_item (gtk_list_view_get_model (self->list), position, TRUE);
  adw_leaflet_navigate (self->leaflet, ADW_NAVIGATION_DIRECTION_FORWARD);
}

static void
on_search_activated (InspectorWindow *self)
{
  on_filter_changed (self);
  on_activated (self, 0);
}

static void
on_back (InspectorWindow *self)
{
  adw_leaflet_navigate (self->leaflet, ADW_NAVIGATION_DIRECTION_BACK);
}

/* Actions */

static void
on_file_chosen (InspectorWindow *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GFile) file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));
  g_autoptr (GError) error = NULL;

  if (response == GTK_RESPONSE_ACCEPT && g_file_peek_path (file) != NULL &&
      !mcp_host_add_file (self->host, g_file_peek_path (file), &error))
    show_problem (self, error->message);
}

static void
open_file (GtkWidget *widget, const char *action, GVariant *parameter)
{
  InspectorWindow *self = INSPECTOR_WINDOW (widget);

  g_clear_object (&self->chooser);
  self->chooser = gtk_file_chooser_native_new (_ ("Open a Configuration File"), GTK_WINDOW (self),
                                               GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_file_chosen), self);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

static void
on_connect (InspectorWindow *self, const char *response, AdwMessageDialog *dialog)
{
  const char *text =
      gtk_editable_get_text (GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog)));
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (text, NULL, &words, &error) ||
      !inspector_open (self->host, (const char *const *) words, &error))
    show_problem (self, error->message);
}

static void
ask_for_server (GtkWidget *self, const char *action, GVariant *parameter)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (self), _ ("Connect to a Server"),
                              _ ("Enter a command, a URL or the ID of an application.")));
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Server"), -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "connect", _ ("Co_nnect"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "connect", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "connect");
  g_signal_connect_swapped (dialog, "response::connect", G_CALLBACK (on_connect), self);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (entry);
}

static void
show_servers (GtkWidget *self, const char *action, GVariant *parameter)
{
  AdwPreferencesWindow *window =
      g_object_new (ADW_TYPE_PREFERENCES_WINDOW, "transient-for", self, "title", _ ("Servers"),
                    "search-enabled", FALSE, NULL);

  adw_preferences_window_add (
      window, ADW_PREFERENCES_PAGE (mcp_adw_servers_page_new (INSPECTOR_WINDOW (self)->host)));
  gtk_window_present (GTK_WINDOW (window));
}

static void
show_about (GtkWidget *self, const char *action, GVariant *parameter)
{
  adw_show_about_window (GTK_WINDOW (self), "application-name", _ ("MCP Inspector"),
                         "application-icon", INSPECTOR_ID, "version", PACKAGE_VERSION,
                         "license-type", GTK_LICENSE_LGPL_2_1, NULL);
}

static void
focus_search (GtkWidget *self, const char *action, GVariant *parameter)
{
  on_back (INSPECTOR_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (INSPECTOR_WINDOW (self)->search));
}

/* The object */

static void
on_server_error (InspectorWindow *self, GParamSpec *pspec, McpHostServer *server)
{
  g_autofree char *message = NULL;

  if (mcp_host_server_get_error (server) == NULL)
    return;

  message = g_strdup_printf ("%s: %s", mcp_host_server_get_name (server),
                             mcp_host_server_get_error (server));
  show_problem (self, message);
}

static void
on_servers_changed (InspectorWindow *self, guint position, guint n_removed, guint n_added)
{
  guint n_servers = g_list_model_get_n_items (G_LIST_MODEL (self->host));

  /* A narrow window shows how to begin, and not an empty list. */
  if (n_servers == n_added)
    adw_leaflet_navigate (self->leaflet, n_servers == 0 ? ADW_NAVIGATION_DIRECTION_FORWARD
                                                        : ADW_NAVIGATION_DIRECTION_BACK);

  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (McpHostServer) server = g_list_model_get_item (G_LIST_MODEL (self->host), i);

      g_signal_connect_object (server, "notify::error", G_CALLBACK (on_server_error), self,
                               G_CONNECT_SWAPPED);
    }
}

static void
inspector_window_dispose (GObject *object)
{
  InspectorWindow *self = INSPECTOR_WINDOW (object);

  if (self->filter != NULL)
    gtk_list_view_set_model (self->list, NULL);
  g_clear_object (&self->filter);
  g_clear_object (&self->chooser);
  g_clear_object (&self->host);

  G_OBJECT_CLASS (inspector_window_parent_class)->dispose (object);
}

static void
inspector_window_class_init (InspectorWindowClass *klass)
{
  static const struct
  {
    const char *name;
    GtkWidgetActionActivateFunc activate;
    guint key; /* with Ctrl */
  } actions[] = {
    { "win.open", open_file, GDK_KEY_o },
    { "win.connect", ask_for_server, GDK_KEY_n },
    { "win.servers", show_servers, GDK_KEY_comma },
    { "win.search", focus_search, GDK_KEY_f },
    { "win.about", show_about },
  };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = inspector_window_dispose;

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close",
                                       NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      gtk_widget_class_install_action (widget_class, actions[i].name, NULL, actions[i].activate);
      if (actions[i].key != 0)
        gtk_widget_class_add_binding_action (widget_class, actions[i].key, GDK_CONTROL_MASK,
                                             actions[i].name, NULL);
    }

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/mcpglib/Inspector/inspector-window.ui");
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, leaflet);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, tools);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, resources);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, prompts);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, search);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, list);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, page);
  gtk_widget_class_bind_template_child (widget_class, InspectorWindow, log);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_back);
}

static void
inspector_window_init (InspectorWindow *self)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (factory, "setup", G_CALLBACK (on_set_up_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (on_bind_row), NULL);
  gtk_list_view_set_factory (self->list, factory);

  /* An agent that could operate this window could run any command. */
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  MCP_PROTECTED_MARK, -1);
}

GtkWidget *
inspector_window_new (GtkApplication *application, McpHost *host)
{
  InspectorWindow *self = g_object_new (INSPECTOR_TYPE_WINDOW, "application", application, NULL);
  g_autoptr (GListModel) shown = NULL;
  g_autoptr (GtkSingleSelection) selection = NULL;

  self->host = g_object_ref (host);
  self->filter = GTK_FILTER (gtk_custom_filter_new (is_shown, self, NULL));
  shown = G_LIST_MODEL (
      gtk_filter_list_model_new (inspector_catalogue_new (host), g_object_ref (self->filter)));
  selection = g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", shown, NULL);
  g_signal_connect_object (selection, "notify::selected-item", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (selection));

  mcp_adw_attach (host, GTK_WINDOW (self));
  inspector_log_follow (self->log, host);
  g_signal_connect_object (host, "problem", G_CALLBACK (show_problem), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (host, "items-changed", G_CALLBACK (on_servers_changed), self,
                           G_CONNECT_SWAPPED);
  on_servers_changed (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (host)));
  return GTK_WIDGET (self);
}
