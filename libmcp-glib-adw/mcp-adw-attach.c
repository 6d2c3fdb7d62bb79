/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-adw-attach.h"

#include "mcp-adw-approval-dialog.h"
#include "mcp-adw-question-dialog.h"

static gboolean
on_approve (McpHost *host, McpApproval *approval, GtkWindow *window)
{
  gtk_window_present (GTK_WINDOW (mcp_adw_approval_dialog_new (window, approval)));
  return TRUE;
}

static gboolean
on_question (McpHost *host, McpHostServer *server, McpInquiry *inquiry, GtkWindow *window)
{
  McpQuestionKind kind = mcp_question_get_kind (mcp_inquiry_get_question (inquiry));

  if (kind != MCP_QUESTION_KIND_FORM && kind != MCP_QUESTION_KIND_URL)
    return FALSE;

  gtk_window_present (GTK_WINDOW (
      mcp_adw_question_dialog_new (window, mcp_host_server_get_name (server), inquiry)));
  return TRUE;
}

/**
 * mcp_adw_attach:
 * @host: a host whose servers have not started yet
 * @window: a window
 *
 * Puts the host's approvals and its servers' questions to the user, in dialogs over @window, for as
 * long as that lives.
 *
 * Since: 1.2
 */
void
mcp_adw_attach (McpHost *host, GtkWindow *window)
{
  g_return_if_fail (MCP_IS_HOST (host));
  g_return_if_fail (GTK_IS_WINDOW (window));

  mcp_host_accept_questions (host, MCP_QUESTION_KIND_FORM);
  mcp_host_accept_questions (host, MCP_QUESTION_KIND_URL);
  g_signal_connect_object (host, "approve", G_CALLBACK (on_approve), window, 0);
  g_signal_connect_object (host, "question", G_CALLBACK (on_question), window, 0);
}
