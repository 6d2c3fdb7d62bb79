/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Usage: fixture-http-server [PROPERTY=VALUE…]
 *
 * Says its URL on stderr, and serves until SIGTERM has drained it. */

#include "fixture.h"

#include <glib-unix.h>
#include <mcp-glib-http.h>

static gboolean
on_signal (gpointer http)
{
  mcp_http_server_drain (http);

  return G_SOURCE_REMOVE;
}

int
main (int argc, char **argv)
{
  g_autoptr (McpServer) server = fixture_server_new (argv + 1);
  g_autoptr (McpHttpServer) http = mcp_http_server_new (server);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GError) error = NULL;

  mcp_http_server_listen (http, "127.0.0.1:0", &error);
  g_assert_no_error (error);
  g_unix_signal_add (SIGTERM, on_signal, http);
  g_signal_connect_swapped (http, "closed", G_CALLBACK (g_main_loop_quit), loop);

  g_printerr ("%s\n", mcp_http_server_get_url (http));
  g_main_loop_run (loop);
  mcp_server_close (server);

  return 0;
}
