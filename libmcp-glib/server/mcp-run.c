/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-log-private.h"
#include "server/mcp-server-private.h"
#include "transport/mcp-stdio.h"

#include <glib-unix.h>
#include <signal.h>

#define LOG_FLUSH_SECONDS 1.0

static gboolean
on_signal (gpointer user_data)
{
  mcp_session_close (user_data);
  return G_SOURCE_CONTINUE;
}

static GSource *
watch_signal (McpServer *server, int number, McpSession *session)
{
  GSource *source = g_unix_signal_source_new (number);

  g_source_set_callback (source, on_signal, session, NULL);
  g_source_attach (source, mcp_server_get_context (server));
  return source;
}

/**
 * mcp_server_run_stdio:
 * @self: a server
 * @error: return location for an error
 *
 * Is the main loop of a program that a host starts: serves the standard streams, and iterates the
 * server's main context until that session is over. Then it closes the server.
 *
 * At the end of the input every request is answered first. SIGTERM and SIGINT cancel the pending
 * requests, which are answered with `shutdown`. What the program prints goes to stderr; see
 * [func@stdio_claim].
 *
 * A program with a loop of its own passes that function's stream to [method@Server.serve].
 *
 * Returns: `FALSE` if the standard streams cannot be used
 */
gboolean
mcp_server_run_stdio (McpServer *self, GError **error)
{
  g_autoptr (GIOStream) stream = NULL;
  g_autoptr (McpSession) session = NULL;
  g_autoptr (GSource) terminate = NULL;
  g_autoptr (GSource) interrupt = NULL;

  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  stream = mcp_stdio_claim (error);
  if (stream == NULL)
    return FALSE;

  session = mcp_server_serve (self, stream);
  terminate = watch_signal (self, SIGTERM, session);
  interrupt = watch_signal (self, SIGINT, session);

  while (!mcp_session_is_closed (session))
    g_main_context_iteration (mcp_server_get_context (self), TRUE);

  mcp_server_close (self);
  mcp_log_flush (LOG_FLUSH_SECONDS);

  g_source_destroy (terminate);
  g_source_destroy (interrupt);
  return TRUE;
}
