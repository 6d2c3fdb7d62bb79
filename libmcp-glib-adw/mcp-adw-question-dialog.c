/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-question-dialog.h"

#include <glib/gi18n-lib.h>

#include "mcp-adw-form.h"
#include "mcp-adw-util-private.h"

/**
 * McpAdwQuestionDialog:
 *
 * Shows a server's form, or the page that it wants visited, and answers the
 * [class@McpGLib.Inquiry].
 *
 * Since: 1.2
 */
struct _McpAdwQuestionDialog
{
  AdwMessageDialog parent_instance;

  McpInquiry *inquiry; /* until it is answered */
  McpAdwForm *form;
  const char *url;
};

G_DEFINE_FINAL_TYPE (McpAdwQuestionDialog, mcp_adw_question_dialog, ADW_TYPE_MESSAGE_DIALOG)

static void
mcp_adw_question_dialog_response (AdwMessageDialog *dialog, const char *response)
{
  McpAdwQuestionDialog *self = MCP_ADW_QUESTION_DIALOG (dialog);
  g_autoptr (McpInquiry) inquiry = g_steal_pointer (&self->inquiry);
  g_autoptr (JsonNode) value = NULL;

  if (inquiry == NULL)
    return;

  if (g_str_equal (response, "decline"))
    {
      mcp_inquiry_decline (inquiry);
    }
  else if (!g_str_equal (response, "accept"))
    {
      value = mcp_json_parse ("{\"action\": \"cancel\"}", -1, NULL);
      mcp_inquiry_answer (inquiry, value);
    }
  else if (self->form != NULL)
    {
      value = mcp_adw_form_dup_value (self->form);
      mcp_inquiry_accept (inquiry, value);
    }
  else
    {
      gtk_show_uri (gtk_window_get_transient_for (GTK_WINDOW (self)), self->url, GDK_CURRENT_TIME);
      mcp_inquiry_accept (inquiry, NULL);
    }
}

static void
mcp_adw_question_dialog_dispose (GObject *object)
{
  McpAdwQuestionDialog *self = MCP_ADW_QUESTION_DIALOG (object);

  mcp_adw_question_dialog_response (ADW_MESSAGE_DIALOG (self), "close");

  G_OBJECT_CLASS (mcp_adw_question_dialog_parent_class)->dispose (object);
}

static void
mcp_adw_question_dialog_class_init (McpAdwQuestionDialogClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = mcp_adw_question_dialog_dispose;
  ADW_MESSAGE_DIALOG_CLASS (klass)->response = mcp_adw_question_dialog_response;
}

static void
mcp_adw_question_dialog_init (McpAdwQuestionDialog *self)
{
  mcp_adw_protect (GTK_WIDGET (self));
}

static void
on_valid_changed (McpAdwQuestionDialog *self)
{
  adw_message_dialog_set_response_enabled (ADW_MESSAGE_DIALOG (self), "accept",
                                           mcp_adw_form_get_valid (self->form));
}

static void
add_form (McpAdwQuestionDialog *self, GtkBox *box, JsonNode *schema)
{
  self->form = MCP_ADW_FORM (mcp_adw_form_new (schema));
  gtk_box_append (box, GTK_WIDGET (self->form));
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (self), "accept", _ ("C_ontinue"));

  /* A form with no fields is a yes or no, which a stray Enter must not answer. */
  if (gtk_widget_get_visible (GTK_WIDGET (self->form)))
    adw_message_dialog_set_default_response (ADW_MESSAGE_DIALOG (self), "accept");
  g_signal_connect_object (self->form, "notify::valid", G_CALLBACK (on_valid_changed), self,
                           G_CONNECT_SWAPPED);
  on_valid_changed (self);
}

/* The host in ASCII, so that a look-alike can be told. NULL unless @url is that of a web page, and
 * a person, GLib and a browser would all find the same host in it. */
static char *
dup_host (const char *url)
{
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);

  for (const char *p = url; *p != '\0'; p = g_utf8_next_char (p))
    if (*p == '\\' || !g_unichar_isgraph (g_utf8_get_char (p)))
      return NULL;

  if (uri == NULL || g_uri_get_userinfo (uri) != NULL || g_uri_get_host (uri) == NULL ||
      *g_uri_get_host (uri) == '\0' ||
      !g_strv_contains ((const char *[]){ "http", "https", NULL }, g_uri_get_scheme (uri)))
    return NULL;

  return g_hostname_to_ascii (g_uri_get_host (uri));
}

/* Above the message, which could push it out of sight. */
static void
add_url (McpAdwQuestionDialog *self, GtkBox *box, const char *url)
{
  g_autofree char *host = dup_host (url);

  self->url = url;
  gtk_box_prepend (box, mcp_adw_label_new (url, "monospace"));
  if (host != NULL && g_hostname_is_ascii_encoded (host))
    gtk_box_prepend (
        box, mcp_adw_label_new (
                 _ ("This name has letters that may only look like those of a site you know"),
                 "warning"));
  gtk_box_prepend (
      box, mcp_adw_label_new (host ?: _ ("This address cannot be opened safely"), "heading"));

  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (self), "accept", _ ("_Open in Browser"));
  adw_message_dialog_set_response_enabled (ADW_MESSAGE_DIALOG (self), "accept", host != NULL);
}

/**
 * mcp_adw_question_dialog_new:
 * @parent: (nullable): the window that it belongs to
 * @server_name: who asks
 * @inquiry: a question of the kind `FORM` or `URL`
 *
 * Creates a dialog, to be shown with [method@Gtk.Window.present]. It closes by itself when the
 * question is withdrawn.
 *
 * Returns: (transfer none): the dialog
 *
 * Since: 1.2
 */
GtkWidget *
mcp_adw_question_dialog_new (GtkWindow *parent, const char *server_name, McpInquiry *inquiry)
{
  McpAdwQuestionDialog *self;
  AdwMessageDialog *dialog;
  McpQuestion *question;
  JsonObject *params;
  GtkBox *box;

  g_return_val_if_fail (parent == NULL || GTK_IS_WINDOW (parent), NULL);
  g_return_val_if_fail (server_name != NULL, NULL);
  g_return_val_if_fail (MCP_IS_INQUIRY (inquiry), NULL);

  question = mcp_inquiry_get_question (inquiry);
  g_return_val_if_fail (mcp_question_get_kind (question) <= MCP_QUESTION_KIND_URL, NULL);

  self = g_object_new (MCP_ADW_TYPE_QUESTION_DIALOG, "transient-for", parent, NULL);
  self->inquiry = g_object_ref (inquiry);
  dialog = ADW_MESSAGE_DIALOG (self);
  params = json_node_get_object (mcp_question_get_params (question));

  adw_message_dialog_format_heading (dialog, _ ("Question From “%s”"), server_name);
  adw_message_dialog_add_response (dialog, "close", _ ("_Cancel"));
  adw_message_dialog_add_response (dialog, "decline", _ ("_Decline"));
  box = mcp_adw_dialog_add_box (dialog);
  gtk_box_append (box, mcp_adw_label_new (mcp_question_get_message (question), NULL));

  if (mcp_question_get_kind (question) == MCP_QUESTION_KIND_FORM)
    add_form (self, box, mcp_json_object_get (params, "requestedSchema"));
  else
    add_url (self, box, mcp_json_object_get_string (params, "url") ?: "");

  adw_message_dialog_set_response_appearance (dialog, "accept", ADW_RESPONSE_SUGGESTED);
  mcp_adw_dialog_follow (dialog, mcp_inquiry_get_cancellable (inquiry));
  return GTK_WIDGET (self);
}
