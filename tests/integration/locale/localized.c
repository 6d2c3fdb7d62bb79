/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application that, like any on GTK, adopts the user's locale, decimal comma included.
 *
 *   localized DIR                  serves the plugins in DIR
 *   localized CHAIN COMMAND...     runs a chain and prints its report
 */

#include <locale.h>
#include <mcp-glib.h>

static void
on_closed (GObject *loader, GAsyncResult *result, gpointer closed)
{
  *(gboolean *) closed = TRUE;
}

static void
serve (const char *directory)
{
  g_autoptr (McpServer) server = mcp_server_new ("localized", "1");
  g_autoptr (McpPluginLoader) loader = mcp_plugin_loader_new (server);
  g_autoptr (GError) error = NULL;
  gboolean closed = FALSE;

  mcp_plugin_loader_add_directory (loader, directory);
  mcp_server_run_stdio (server, &error);
  g_assert_no_error (error);

  mcp_plugin_loader_close_async (loader, NULL, on_closed, &closed);
  while (!closed)
    g_main_context_iteration (NULL, TRUE);
}

static void
run_chain (const char *path, const char *const *command)
{
  g_autoptr (McpChain) chain = mcp_chain_new_from_file (path, NULL);
  g_autoptr (McpClient) client = mcp_client_new_for_command (command, NULL, NULL);
  g_autoptr (McpChainReport) report = mcp_chain_run (chain, client, NULL);
  g_autoptr (JsonNode) node = mcp_chain_report_to_json (report);
  g_autofree char *json = mcp_json_to_string (node, FALSE);
  g_autofree char *text = mcp_chain_report_to_string (report);

  g_print ("%s\n%s\n", json, text);
  mcp_client_close (client, NULL, NULL);
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");

  if (argc == 2)
    serve (argv[1]);
  else
    run_chain (argv[1], (const char *const *) argv + 2);

  return 0;
}
