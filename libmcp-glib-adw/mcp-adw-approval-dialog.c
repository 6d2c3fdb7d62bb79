/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-approval-dialog.h"

#include <glib/gi18n-lib.h>

#include "mcp-adw-util-private.h"

/**
 * McpAdwApprovalDialog:
 *
 * Asks whether a tool may run, and answers the [class@McpGLib.Approval]. Closing it is a no.
 *
 * Since: 1.2
 */
struct _McpAdwApprovalDialog
{
  AdwMessageDialog parent_instance;

  McpApproval *approval;
  GtkCheckButton *remember;
};

G_DEFINE_FINAL_TYPE (McpAdwApprovalDialog, mcp_adw_approval_dialog, ADW_TYPE_MESSAGE_DIALOG)

static void
mcp_adw_approval_dialog_response (AdwMessageDialog *dialog, const char *response)
{
  McpAdwApprovalDialog *self = MCP_ADW_APPROVAL_DIALOG (dialog);
  gboolean remember = gtk_check_button_get_active (self->remember);

  if (g_str_equal (response, "allow"))
    mcp_approval_allow (self->approval, remember);
  else
    mcp_approval_deny (self->approval, remember && g_str_equal (response, "deny"));
}

static void
mcp_adw_approval_dialog_dispose (GObject *object)
{
  McpAdwApprovalDialog *self = MCP_ADW_APPROVAL_DIALOG (object);

  if (self->approval != NULL)
    mcp_approval_deny (self->approval, FALSE);
  g_clear_object (&self->approval);

  G_OBJECT_CLASS (mcp_adw_approval_dialog_parent_class)->dispose (object);
}

static void
mcp_adw_approval_dialog_class_init (McpAdwApprovalDialogClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = mcp_adw_approval_dialog_dispose;
  ADW_MESSAGE_DIALOG_CLASS (klass)->response = mcp_adw_approval_dialog_response;
}

static void
mcp_adw_approval_dialog_init (McpAdwApprovalDialog *self)
{
  mcp_adw_protect (GTK_WIDGET (self));
}

static GtkWidget *
create_arguments (McpApproval *approval)
{
  g_autofree char *text = mcp_approval_dup_arguments_text (approval);
  GtkWidget *label = mcp_adw_label_new (text, "monospace");
  GtkWidget *card = g_object_new (ADW_TYPE_BIN, "child", label, NULL);

  g_object_set (label, "margin-start", 12, "margin-end", 12, "margin-top", 12, "margin-bottom", 12,
                NULL);
  gtk_widget_add_css_class (card, "card");
  return card;
}

/**
 * mcp_adw_approval_dialog_new:
 * @parent: (nullable): the window that it belongs to
 * @approval: the call that waits
 *
 * Creates a dialog, to be shown with [method@Gtk.Window.present]. It closes by itself when the call
 * is given up.
 *
 * Returns: (transfer none): the dialog
 *
 * Since: 1.2
 */
GtkWidget *
mcp_adw_approval_dialog_new (GtkWindow *parent, McpApproval *approval)
{
  g_autofree char *name = NULL;
  McpAdwApprovalDialog *self;
  AdwMessageDialog *dialog;
  McpHostTool *entry;
  McpFeature *tool;
  GtkBox *box;

  g_return_val_if_fail (parent == NULL || GTK_IS_WINDOW (parent), NULL);
  g_return_val_if_fail (MCP_IS_APPROVAL (approval), NULL);

  self = g_object_new (MCP_ADW_TYPE_APPROVAL_DIALOG, "transient-for", parent, NULL);
  self->approval = g_object_ref (approval);
  dialog = ADW_MESSAGE_DIALOG (self);
  entry = mcp_approval_get_tool (approval);
  tool = MCP_FEATURE (mcp_host_tool_get_tool (entry));

  /* A name of many lines could push the rest out of sight. */
  name =
      g_strdelimit (g_utf8_substring (mcp_feature_get_name (tool), 0,
                                      MIN (g_utf8_strlen (mcp_feature_get_name (tool), -1), 128)),
                    "\r\n", ' ');
  adw_message_dialog_format_heading (dialog, _ ("Allow “%s”?"), name);
  adw_message_dialog_format_body (dialog, _ ("This tool of the server “%s” is about to run with:"),
                                  mcp_host_server_get_name (mcp_host_tool_get_server (entry)));

  box = mcp_adw_dialog_add_box (dialog);
  gtk_box_append (box, create_arguments (approval));
  if (mcp_feature_get_description (tool) != NULL)
    gtk_box_append (box, mcp_adw_label_new (mcp_feature_get_description (tool), "dim-label"));
  self->remember =
      GTK_CHECK_BUTTON (gtk_check_button_new_with_mnemonic (_ ("_Remember for this tool")));
  gtk_box_append (box, GTK_WIDGET (self->remember));

  /* Enter, typed for something else, must not be a yes. */
  adw_message_dialog_add_responses (dialog, "deny", _ ("_Deny"), "allow", _ ("_Allow"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "allow", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "deny");
  mcp_adw_dialog_follow (dialog, mcp_approval_get_cancellable (approval));
  return GTK_WIDGET (self);
}
