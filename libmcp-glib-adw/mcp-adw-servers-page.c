/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-servers-page.h"

#include <glib/gi18n-lib.h>

#include "mcp-adw-server-row-private.h"
#include "mcp-adw-util-private.h"

/**
 * McpAdwServersPage:
 *
 * A page for an [class@Adw.PreferencesWindow] that shows the servers of a [class@McpGLib.Host]. The
 * user can turn each on and off, restart it, log in to it, and decide or revoke its permissions.
 *
 * Since: 1.2
 */
struct _McpAdwServersPage
{
  AdwPreferencesPage parent_instance;

  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (McpAdwServersPage, mcp_adw_servers_page, ADW_TYPE_PREFERENCES_PAGE)

static void
mcp_adw_servers_page_class_init (McpAdwServersPageClass *klass)
{
}

static void
mcp_adw_servers_page_init (McpAdwServersPage *self)
{
  AdwPreferencesGroup *group = ADW_PREFERENCES_GROUP (adw_preferences_group_new ());
  GtkWidget *placeholder = g_object_new (GTK_TYPE_LABEL, "label", _ ("No Servers"), "margin-top",
                                         18, "margin-bottom", 18, NULL);

  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_widget_add_css_class (placeholder, "dim-label");
  gtk_list_box_set_placeholder (self->list, placeholder);
  mcp_adw_protect (GTK_WIDGET (self->list));

  adw_preferences_group_add (group, GTK_WIDGET (self->list));
  adw_preferences_page_add (ADW_PREFERENCES_PAGE (self), group);
}

/**
 * mcp_adw_servers_page_new:
 * @host: a host
 *
 * Creates a page that follows @host.
 *
 * Returns: the page
 *
 * Since: 1.2
 */
GtkWidget *
mcp_adw_servers_page_new (McpHost *host)
{
  McpAdwServersPage *self;

  g_return_val_if_fail (MCP_IS_HOST (host), NULL);

  self = g_object_new (MCP_ADW_TYPE_SERVERS_PAGE, "title", _ ("Servers"), "icon-name",
                       "network-server-symbolic", NULL);
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (host), mcp_adw_server_row_new, host, NULL);
  return GTK_WIDGET (self);
}
