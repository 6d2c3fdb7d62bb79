/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "inspector-log.h"

#define MAX_LINES 5000
#define MAX_LINE_LENGTH 2000

static void
append (GtkTextView *view, const char *server, const char *text)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%T");
  g_autofree char *line = g_strdup_printf ("%s %s: %.*s\n", time, server, MAX_LINE_LENGTH, text);
  g_autofree char *valid = g_utf8_make_valid (line, -1);
  GtkTextIter start, end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, valid, -1);
  gtk_text_view_scroll_mark_onscreen (view, gtk_text_buffer_get_mark (buffer, "end"));

  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_get_iter_at_line (buffer, &end,
                                    MAX (gtk_text_buffer_get_line_count (buffer) - MAX_LINES, 0));
  gtk_text_buffer_delete (buffer, &start, &end);
}

static void
on_stderr_line (GObject *client, const char *line, GtkTextView *view)
{
  append (view, g_object_get_data (client, "server-name"), line);
}

static void
on_log_message (GObject *client,
                McpLogLevel level,
                const char *logger,
                JsonNode *data,
                GtkTextView *view)
{
  g_autoptr (GEnumClass) levels = g_type_class_ref (MCP_TYPE_LOG_LEVEL);
  g_autofree char *json = data != NULL ? mcp_json_to_string (data, FALSE) : NULL;
  g_autofree char *line = g_strdup_printf ("[%s] %s", g_enum_get_value (levels, (int) level)->value_nick, mcp_json_node_get_string (data) ?: json ?: "");

  on_stderr_line (client, line, view);
}

static void
on_client_created (McpHostServer *server, McpClient *client, GtkTextView *view)
{
  g_object_set_data_full (G_OBJECT (client), "server-name",
                          g_strdup (mcp_host_server_get_name (server)), g_free);
  mcp_client_set_log_level (client, MCP_LOG_LEVEL_DEBUG);
  g_signal_connect_object (client, "stderr-line", G_CALLBACK (on_stderr_line), view, 0);
  g_signal_connect_object (client, "log-message", G_CALLBACK (on_log_message), view, 0);
}

static void
on_error (McpHostServer *server, GParamSpec *pspec, GtkTextView *view)
{
  if (mcp_host_server_get_error (server) != NULL)
    append (view, mcp_host_server_get_name (server), mcp_host_server_get_error (server));
}

static void
on_servers_changed (GListModel *host,
                    guint position,
                    guint n_removed,
                    guint n_added,
                    GtkTextView *view)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (McpHostServer) server = g_list_model_get_item (host, i);

      g_signal_connect_object (server, "client-created", G_CALLBACK (on_client_created), view, 0);
      g_signal_connect_object (server, "notify::error", G_CALLBACK (on_error), view, 0);
    }
}

void
inspector_log_follow (GtkTextView *view, McpHost *host)
{
  GtkTextIter end;

  gtk_text_buffer_get_end_iter (gtk_text_view_get_buffer (view), &end);
  gtk_text_buffer_create_mark (gtk_text_view_get_buffer (view), "end", &end, FALSE);

  g_signal_connect_object (host, "items-changed", G_CALLBACK (on_servers_changed), view, 0);
  on_servers_changed (G_LIST_MODEL (host), 0, 0, g_list_model_get_n_items (G_LIST_MODEL (host)),
                      view);
}
