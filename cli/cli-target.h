/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli-http.h"

G_BEGIN_DECLS

/* The server that the command line names, in whichever way. */
typedef struct
{
  McpCli *cli;
  char *socket_path;
  char *app_id;
  double app_timeout; /* 0 for the default */
  McpCliHttp http;
} McpCliTarget;

/* Adds the options to @cli. @self must stay where it is until it is cleared. */
void mcp_cli_target_init (McpCliTarget *self, McpCli *cli);
void mcp_cli_target_clear (McpCliTarget *self);

/* After mcp_cli_parse(): fails unless exactly one server is named. */
gboolean mcp_cli_target_check (McpCliTarget *self, GError **error);

/* The stream of lines to a server that is neither a command nor a URL. */
GIOStream *mcp_cli_target_open_stream (McpCliTarget *self, GError **error);

/* A client for any kind of server. */
McpClient *mcp_cli_target_create_client (McpCliTarget *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpCliTarget, mcp_cli_target_clear)

G_END_DECLS
