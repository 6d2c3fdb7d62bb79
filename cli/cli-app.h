/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* --app: the server that a desktop application exports. */

/* Starts the application if need be. A @timeout of 0 gives the default. */
GIOStream *mcp_cli_app_open (const char *id, double timeout, GError **error);

/* The command by which a host reaches the application, and a name that hosts accept for it. */
GStrv mcp_cli_app_get_command (McpCli *cli, const char *id, GError **error);
char *mcp_cli_app_get_name (const char *id);

G_END_DECLS
