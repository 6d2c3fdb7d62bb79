/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-server-row-private.h"

#include <glib/gi18n-lib.h>

#include "mcp-adw-util-private.h"

struct _McpAdwServerRow
{
  AdwExpanderRow parent_instance;

  McpHost *host;
  McpHostServer *server;
  GtkWidget *icon;
  GtkWidget *log_in;
  AdwComboRow *permission;
  AdwActionRow *problem;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (McpAdwServerRow, mcp_adw_server_row, ADW_TYPE_EXPANDER_ROW)

static const struct
{
  const char *text;
  const char *icon;
  const char *style_class;
} states[] = {
  [MCP_HOST_SERVER_STATE_IDLE] = { N_ ("Starts when needed"), "media-playback-pause-symbolic",
                                   "dim-label" },
  [MCP_HOST_SERVER_STATE_STARTING] = { N_ ("Starting…"), "content-loading-symbolic", "dim-label" },
  [MCP_HOST_SERVER_STATE_READY] = { N_ ("Ready"), "emblem-ok-symbolic", "success" },
  [MCP_HOST_SERVER_STATE_FAILED] = { N_ ("Failed"), "dialog-error-symbolic", "error" },
  [MCP_HOST_SERVER_STATE_NEEDS_LOGIN] = { N_ ("Needs a login"), "dialog-password-symbolic",
                                          "warning" },
  [MCP_HOST_SERVER_STATE_DISABLED] = { N_ ("Off"), "action-unavailable-symbolic", "dim-label" },
};

static void
update (McpAdwServerRow *self)
{
  McpHostServerState state = mcp_host_server_get_state (self->server);
  const char *error = mcp_host_server_get_error (self->server);

  /* One that keeps failing does not flicker between its attempts. */
  if (state == MCP_HOST_SERVER_STATE_STARTING && error != NULL)
    state = MCP_HOST_SERVER_STATE_FAILED;

  adw_expander_row_set_subtitle (ADW_EXPANDER_ROW (self), _ (states[state].text));
  gtk_image_set_from_icon_name (GTK_IMAGE (self->icon), states[state].icon);
  gtk_widget_set_css_classes (self->icon, (const char *[]){ states[state].style_class, NULL });
  gtk_widget_set_visible (self->log_in, state == MCP_HOST_SERVER_STATE_NEEDS_LOGIN);
  gtk_widget_set_visible (GTK_WIDGET (self->problem), error != NULL);
  adw_action_row_set_subtitle (self->problem, error ?: "");

  self->is_updating = TRUE;
  adw_combo_row_set_selected (self->permission,
                              mcp_host_get_permission (self->host, self->server, NULL));
  self->is_updating = FALSE;
}

static void
on_permission_chosen (McpAdwServerRow *self)
{
  if (!self->is_updating)
    mcp_host_set_permission (self->host, self->server, NULL,
                             adw_combo_row_get_selected (self->permission));
}

static void
on_forget (McpAdwServerRow *self)
{
  mcp_host_set_permission (self->host, self->server, NULL, MCP_PERMISSION_ASK);
}

static void
on_restart (McpAdwServerRow *self)
{
  mcp_host_server_restart (self->server);
}

/* A failure shows as the server's error. */
static void
on_log_in (McpAdwServerRow *self)
{
  mcp_host_server_log_in_async (self->server, NULL, NULL, NULL);
}

static void
mcp_adw_server_row_dispose (GObject *object)
{
  McpAdwServerRow *self = MCP_ADW_SERVER_ROW (object);

  self->is_updating = TRUE;
  if (self->server != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->server, self);
      g_signal_handlers_disconnect_by_data (self->host, self);
    }
  g_clear_object (&self->server);
  g_clear_object (&self->host);

  G_OBJECT_CLASS (mcp_adw_server_row_parent_class)->dispose (object);
}

static void
mcp_adw_server_row_class_init (McpAdwServerRowClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = mcp_adw_server_row_dispose;
}

static GtkWidget *
create_button (McpAdwServerRow *self, const char *label, void (*clicked) (McpAdwServerRow *))
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (clicked), self);
  return button;
}

static void
add_button_row (McpAdwServerRow *self, const char *title, GtkWidget *button)
{
  GtkWidget *row = mcp_adw_row_new (ADW_TYPE_ACTION_ROW, title);

  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  adw_expander_row_add_row (ADW_EXPANDER_ROW (self), row);
}

static void
mcp_adw_server_row_init (McpAdwServerRow *self)
{
  AdwExpanderRow *row = ADW_EXPANDER_ROW (self);
  /* In the order of McpPermission. */
  g_autoptr (GtkStringList) permissions =
      gtk_string_list_new ((const char *[]){ _ ("Ask"), _ ("Allow"), _ ("Deny"), NULL });

  self->icon =
      g_object_new (GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  adw_expander_row_add_prefix (row, self->icon);

  self->problem = ADW_ACTION_ROW (mcp_adw_row_new (ADW_TYPE_ACTION_ROW, _ ("Last Error")));
  adw_expander_row_add_row (row, GTK_WIDGET (self->problem));

  self->permission = ADW_COMBO_ROW (mcp_adw_row_new (ADW_TYPE_COMBO_ROW, _ ("Calls of Its Tools")));
  adw_combo_row_set_model (self->permission, G_LIST_MODEL (permissions));
  g_signal_connect_swapped (self->permission, "notify::selected", G_CALLBACK (on_permission_chosen),
                            self);
  adw_expander_row_add_row (row, GTK_WIDGET (self->permission));

  add_button_row (self, _ ("Remembered Decisions"), create_button (self, _ ("_Forget"), on_forget));
  add_button_row (self, _ ("Connection"), create_button (self, _ ("_Restart"), on_restart));
  self->log_in = create_button (self, _ ("_Log In"), on_log_in);
}

GtkWidget *
mcp_adw_server_row_new (gpointer server, gpointer host)
{
  GtkWidget *row = mcp_adw_row_new (MCP_ADW_TYPE_SERVER_ROW, mcp_host_server_get_name (server));
  GtkWidget *toggle = g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL);
  McpAdwServerRow *self = MCP_ADW_SERVER_ROW (row);

  self->host = g_object_ref (host);
  self->server = g_object_ref (server);

  gtk_accessible_update_property (GTK_ACCESSIBLE (toggle), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  mcp_host_server_get_name (server), -1);
  g_object_bind_property (server, "enabled", toggle, "active",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  adw_expander_row_add_action (ADW_EXPANDER_ROW (row), toggle);
  adw_expander_row_add_action (ADW_EXPANDER_ROW (row), self->log_in);

  g_signal_connect_swapped (server, "notify", G_CALLBACK (update), self);
  g_signal_connect_swapped (host, "permissions-changed", G_CALLBACK (update), self);
  update (self);
  return row;
}
