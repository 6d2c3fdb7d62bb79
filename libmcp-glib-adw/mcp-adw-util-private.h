/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

/* A label for a server's text, which wraps and is never markup. @style_class may be NULL. */
GtkWidget *mcp_adw_label_new (const char *text, const char *style_class);
/* A row of @type whose title and subtitle are never markup. */
GtkWidget *mcp_adw_row_new (GType type, const char *title);
/* A vertical box that scrolls, as the content of @dialog. */
GtkBox *mcp_adw_dialog_add_box (AdwMessageDialog *dialog);
/* Closes @dialog when @cancellable fires. */
void mcp_adw_dialog_follow (AdwMessageDialog *dialog, GCancellable *cancellable);
/* See MCP_PROTECTED_MARK. */
void mcp_adw_protect (GtkWidget *widget);

G_END_DECLS
