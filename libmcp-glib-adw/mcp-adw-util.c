/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-util-private.h"

#define MAX_DIALOG_HEIGHT 380
#define MIN_DIALOG_WIDTH 300

GtkWidget *
mcp_adw_label_new (const char *text, const char *style_class)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "xalign", 0.0, "max-width-chars", 40, NULL);

  if (style_class != NULL)
    gtk_widget_add_css_class (label, style_class);
  return label;
}

GtkWidget *
mcp_adw_row_new (GType type, const char *title)
{
  AdwPreferencesRow *row = g_object_new (type, "use-markup", FALSE, NULL);

  adw_preferences_row_set_title (row, title);
  return GTK_WIDGET (row);
}

GtkBox *
mcp_adw_dialog_add_box (AdwMessageDialog *dialog)
{
  /* The margin leaves room for the shadows of rows. */
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 12,
                    "margin-start", 3, "margin-end", 3, "margin-top", 3, "margin-bottom", 3, NULL);

  adw_message_dialog_set_extra_child (
      dialog,
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", box, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "propagate-natural-height", TRUE, "max-content-height", MAX_DIALOG_HEIGHT,
                    "overlay-scrolling", FALSE, "width-request", MIN_DIALOG_WIDTH, NULL));
  return box;
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer dialog)
{
  gtk_window_destroy (dialog);
  return G_SOURCE_REMOVE;
}

void
mcp_adw_dialog_follow (AdwMessageDialog *dialog, GCancellable *cancellable)
{
  g_autoptr (GSource) source = g_cancellable_source_new (cancellable);

  g_source_set_closure (source,
                        g_cclosure_new_object (G_CALLBACK (on_cancelled), G_OBJECT (dialog)));
  g_source_attach (source, NULL);
}

void
mcp_adw_protect (GtkWidget *widget)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  MCP_PROTECTED_MARK, -1);
}
