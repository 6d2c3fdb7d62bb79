/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-local-server-private.h"

#include <errno.h>
#include <sys/socket.h>

#include "client/mcp-client-error.h"
#include "server/mcp-server-private.h"

typedef struct
{
  McpServer *server;
  GIOStream *stream;
} Arrival;

static void
arrival_free (gpointer data)
{
  Arrival *arrival = data;

  g_object_unref (arrival->server);
  g_object_unref (arrival->stream);
  g_free (arrival);
}

static gboolean
serve (gpointer data)
{
  Arrival *arrival = data;

  g_object_unref (mcp_server_serve (arrival->server, arrival->stream));
  return G_SOURCE_REMOVE;
}

static GIOStream *
wrap_socket (int fd)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, NULL);

  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}

GIOStream *
mcp_local_server_connect (McpServer *server, GError **error)
{
  Arrival *arrival;
  int fds[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    {
      g_set_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                   "The server cannot be reached: %s", g_strerror (errno));
      return NULL;
    }

  arrival = g_new (Arrival, 1);
  *arrival = (Arrival){ g_object_ref (server), wrap_socket (fds[0]) };
  g_main_context_invoke_full (mcp_server_get_context (server), G_PRIORITY_DEFAULT, serve, arrival,
                              arrival_free);
  return wrap_socket (fds[1]);
}
