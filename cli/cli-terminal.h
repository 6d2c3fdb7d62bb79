/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <json-glib/json-glib.h>
#include <stdio.h>

G_BEGIN_DECLS

/* All output goes through here, so that no text can send the terminal a command. Any thread may
 * print. */

typedef enum
{
  MCP_CLI_STYLE_PLAIN,
  MCP_CLI_STYLE_BOLD,
  MCP_CLI_STYLE_DIM,
  MCP_CLI_STYLE_GOOD,
  MCP_CLI_STYLE_WARNING,
  MCP_CLI_STYLE_ERROR,
} McpCliStyle;

/* Spells out control characters other than line ends and tabs, those that reorder text, and bytes
 * that are not UTF-8. */
char *mcp_cli_escape (const char *text);
/* The same, with each run of white space as one space. */
char *mcp_cli_escape_line (const char *text);

/* These escape what they print. A style applies only on a terminal, and without NO_COLOR. */
void mcp_cli_print (FILE *stream, const char *format, ...) G_GNUC_PRINTF (2, 3);
void mcp_cli_print_styled (FILE *stream, McpCliStyle style, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Prints @text with a newline, unless it ends in one. */
void mcp_cli_print_text (FILE *stream, const char *text);
/* To standard output: indented on a terminal, otherwise on one line. */
void mcp_cli_print_json (JsonNode *node);
void mcp_cli_print_json_text (const char *text);
/* To standard output, exactly. Never call it for a terminal. */
void mcp_cli_write_bytes (gconstpointer data, gsize size);
/* Blanks standard output, a terminal. */
void mcp_cli_clear_screen (void);
/* Why a write to standard output failed. */
int mcp_cli_get_output_errno (void);

/* Shows @text at the bottom of standard error, a terminal, until the next output or NULL. */
void mcp_cli_set_status_line (const char *text);
/* While it is held, as for a question, the status line stays away. */
void mcp_cli_hold_status_line (gboolean held);

/* A terminal that can do more than print lines. */
gboolean mcp_cli_is_terminal (FILE *stream);
guint mcp_cli_get_columns (FILE *stream);
/* The columns that escaped @text takes. */
guint mcp_cli_measure (const char *text);
/* The end of the longest start of escaped @text that fits in @columns. */
const char *mcp_cli_fit (const char *text, guint columns);

G_END_DECLS
