/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GApplication with an exported server: fixture-app ID early|late|never. */

#include <mcp-glib.h>

static gboolean
hang (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_report_progress (request, 1, 0, "hanging");
  return TRUE;
}

static gboolean
check_context (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, g_main_context_is_owner (NULL) ? "main" : "other");
  return TRUE;
}

static void
quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_application_quit (application);
}

static void
export_server (GApplication *application)
{
  g_autoptr (McpServer) server = mcp_server_new ("fixture-app", "1");
  g_autoptr (McpTool) hanging = mcp_tool_new ("hang", "Never answers", NULL);
  g_autoptr (McpTool) context = mcp_tool_new ("context", "Names its main context", NULL);

  mcp_server_add_tool (server, hanging, hang, NULL, NULL, NULL);
  mcp_server_add_tool (server, context, check_context, NULL, NULL, NULL);
  mcp_server_add_action (server, G_ACTION_GROUP (application), "view", NULL, "Sets the view", 0);
  mcp_server_add_action (server, G_ACTION_GROUP (application), "quit", NULL, "Quits", 0);
  mcp_server_export (server, application);
}

/* The call that started the application arrives long before it has exported anything. */
static void
export_slowly (GApplication *application)
{
  g_usleep (G_USEC_PER_SEC / 4);
  export_server (application);
}

static void
on_activate (GApplication *application)
{
  g_action_group_change_action_state (G_ACTION_GROUP (application), "view",
                                      g_variant_new_string ("activated"));
}

int
main (int argc, char **argv)
{
  static const GActionEntry actions[] = { { "view", NULL, "s", "'list'" }, { "quit", quit } };
  g_autoptr (GApplication) application = g_application_new (argv[1], G_APPLICATION_IS_SERVICE);

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  g_application_set_inactivity_timeout (application, 1);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);

  if (g_str_equal (argv[2], "early"))
    export_server (application);
  else if (g_str_equal (argv[2], "late"))
    g_signal_connect (application, "startup", G_CALLBACK (export_slowly), NULL);

  return g_application_run (application, 1, argv);
}
