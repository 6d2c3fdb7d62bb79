/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli-asker.h"
#include "cli-target.h"

G_BEGIN_DECLS

/* What the subcommands that use a server share: their options, and a client set up from them.
 *
 *   g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
 *
 *   if (!mcp_cli_parse (cli, entries, 1, 1, error) || !mcp_cli_connection_open (connection, error))
 *     return FALSE;
 *   ... mcp_client_ping (connection->client, NULL, cli->interrupted, error) ...
 */
typedef struct
{
  McpCli *cli;
  McpCliTarget target;
  McpClient *client;
  McpCliAsker *asker;

  gboolean json;
  gboolean verbose;
  double timeout; /* 0 if it was not given */
  double stall_timeout;
  char *protocol_version;
  GStrv roots;
} McpCliConnection;

/* Adds the options to @cli. */
McpCliConnection *mcp_cli_connection_new (McpCli *cli);
/* Makes the client, and catches signals. The first request starts the server. */
gboolean mcp_cli_connection_open (McpCliConnection *self, GError **error);
/* Waits until a server that we started is gone. */
void mcp_cli_connection_free (McpCliConnection *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpCliConnection, mcp_cli_connection_free)

G_END_DECLS
