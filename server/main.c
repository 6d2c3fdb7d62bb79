/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "desktop/mcp-desktop-private.h"
#include "plugin/mcp-plugin-loader-private.h"
#include "server-check.h"
#include "server-monitor.h"
#include "server-network.h"
#include "server-options.h"
#include "server-plugins.h"
#include "server-service.h"
#include "server-tool-search.h"

#define EXIT_USAGE 2

static gboolean
serve_stdio (McpPluginLoader *loader, Options *options, GError **error)
{
  gboolean typed_at = isatty (STDIN_FILENO);
  /* Before any module can print. */
  g_autoptr (GIOStream) stream = mcp_stdio_claim (error);

  if (stream == NULL)
    return FALSE;

  if (typed_at)
    g_message (_ ("Reading MCP messages from the terminal. See --help, or --check for the tools."));

  plugins_load (loader, options);

  /* The parent takes our handshake to mean that the plugin works. The cause is in the log. */
  if (options->isolated != NULL)
    {
      plugins_wait (loader);
      if (!mcp_plugin_loader_is_serving (loader))
        return FALSE;
    }

  return mcp_server_run_stdio (options->server, error);
}

static int
serve (McpPluginLoader *loader, Options *options)
{
  g_autoptr (GError) error = NULL;

  if (network_options_listen (options->network) ? network_serve (loader, options, &error)
                                                : serve_stdio (loader, options, &error))
    return EXIT_SUCCESS;

  if (error != NULL)
    g_message ("%s", error->message);
  return EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  g_autoptr (McpServer) server = NULL;
  g_autoptr (Options) options = NULL;
  g_autoptr (McpPluginLoader) loader = NULL;
  g_autoptr (GError) error = NULL;
  int status;

  mcp_restore_runtime_dir ();
  service_init ();
  /* Under "ulimit -f", a write past the limit is to fail like any other. */
  signal (SIGXFSZ, SIG_IGN);
#ifdef M_MXFAST
  /* Fast bins put off the work of freeing, and then do that of a whole catalogue in one go. */
  mallopt (M_MXFAST, 0);
#endif
  setlocale (LC_ALL, "");
  /* Numbers are printed as flags and manifests take them. */
  setlocale (LC_NUMERIC, "C");
  textdomain (GETTEXT_PACKAGE);
  g_set_prgname ("mcp-glib-server");

  server = mcp_server_new (g_get_prgname (), PACKAGE_VERSION);
  options = options_new (server);
  if (!options_parse (options, argc, argv, &error))
    {
      g_printerr (_ ("%s: %s\nSee --help for the flags.\n"), g_get_prgname (), error->message);
      return EXIT_USAGE;
    }

  if (options->version)
    {
      g_print ("%s %s\n", g_get_prgname (), PACKAGE_VERSION);
      return EXIT_SUCCESS;
    }

  mcp_log_install (options->log_format);
  monitor_start (options);

#ifdef HAVE_SQLITE
  if (options->tool_search)
    tool_search_enable (server);
#endif

  loader = plugins_create_loader (options);
  status = options->check ? check_run (loader, options) : serve (loader, options);

  mcp_server_close (server);
  plugins_unload (loader);
  return status;
}
