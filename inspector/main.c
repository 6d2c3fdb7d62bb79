/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "inspector-open.h"
#include "inspector-window.h"

static int
on_command_line (GApplication *application, GApplicationCommandLine *command_line, McpHost *host)
{
  GVariantDict *options = g_application_command_line_get_options_dict (command_line);
  g_autofree const char **words = NULL;
  g_autoptr (GError) error = NULL;

  if (g_variant_dict_lookup (options, G_OPTION_REMAINING, "^a&ay", &words) &&
      !inspector_open (host, words, &error))
    {
      g_application_command_line_printerr (command_line, "%s\n", error->message);
      return EXIT_FAILURE;
    }

  gtk_window_present (GTK_WINDOW (inspector_window_new (GTK_APPLICATION (application), host)));
  return EXIT_SUCCESS;
}

static void
on_closed (GObject *host, GAsyncResult *result, gpointer is_closed)
{
  *(gboolean *) is_closed = mcp_host_close_finish (MCP_HOST (host), result, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) application = NULL;
  g_autoptr (McpHost) host = NULL;
  gboolean is_closed = FALSE;
  int status;

  setlocale (LC_ALL, "");
  textdomain (GETTEXT_PACKAGE);

  /* Pressing Run is the user's consent. */
  host = mcp_host_new (NULL);
  mcp_host_set_default_permission (host, MCP_PERMISSION_ALLOW);

  application = adw_application_new (INSPECTOR_ID,
                                     G_APPLICATION_HANDLES_COMMAND_LINE | G_APPLICATION_NON_UNIQUE);
  g_application_add_main_option (G_APPLICATION (application), G_OPTION_REMAINING, 0, 0,
                                 G_OPTION_ARG_FILENAME_ARRAY, "",
                                 _ ("[FILE | URL | APPLICATION-ID | -- COMMAND [ARG…]]"));
  g_signal_connect (application, "command-line", G_CALLBACK (on_command_line), host);
  status = g_application_run (G_APPLICATION (application), argc, argv);

  mcp_host_close_async (host, NULL, on_closed, &is_closed);
  while (!is_closed)
    g_main_context_iteration (NULL, TRUE);
  return status;
}
