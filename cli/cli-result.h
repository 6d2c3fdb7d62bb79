/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli-connection.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_CLI_SHOW_TEXT,     /* text, with a line about each other block */
  MCP_CLI_SHOW_MESSAGES, /* the same, under the name of each speaker */
  MCP_CLI_SHOW_FILE,     /* like text, but data goes out as it is unless to a terminal */
  MCP_CLI_SHOW_RAW,      /* text and data exactly, with nothing added, unless to a terminal */
} McpCliShow;

/* Prints @result, as JSON if that was asked for, and sets the exit status if it is an error. */
void mcp_cli_show_result (McpCliConnection *connection, McpResult *result, McpCliShow show);

G_END_DECLS
