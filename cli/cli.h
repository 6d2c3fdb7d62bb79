/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib/gi18n-lib.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

typedef enum
{
  MCP_CLI_STATUS_SUCCESS,
  MCP_CLI_STATUS_FAILED,
  MCP_CLI_STATUS_USAGE,
  MCP_CLI_STATUS_UNREACHABLE,
  MCP_CLI_STATUS_TIMEOUT,
} McpCliStatus;

/* The code of an error in this domain is an McpCliStatus. */
#define MCP_CLI_ERROR (mcp_cli_error_quark ())

/* One run of a subcommand. */
typedef struct
{
  GOptionContext *options;
  GStrv arguments; /* before "--", starting with the subcommand */
  GStrv operands;  /* what mcp_cli_parse() left of those */
  GStrv command;   /* after "--"; NULL if there is nothing */

  /* For a subcommand that has reported a failure in its own way, and so returns TRUE. */
  McpCliStatus status;

  GCancellable *interrupted; /* by the first signal */
  int signal_number;
} McpCli;

/* Reads the options, which are @entries (nullable) and any group that was added to self->options,
 * and checks the number of operands. Text reaches them as typed, whatever the locale, so use
 * G_OPTION_ARG_FILENAME for it. */
gboolean mcp_cli_parse (McpCli *self,
                        const GOptionEntry *entries,
                        guint min_operands,
                        guint max_operands,
                        GError **error);

/* The same, for a subcommand that takes no server. */
gboolean mcp_cli_parse_local (McpCli *self,
                              const GOptionEntry *entries,
                              guint min_operands,
                              guint max_operands,
                              GError **error);

/* Reads the value of an option that is a duration above zero. A NULL @text changes nothing. */
gboolean mcp_cli_parse_seconds (const char *option,
                                const char *text,
                                double *seconds,
                                GError **error);

/* Checks the value of --protocol-version, which may be NULL. */
gboolean mcp_cli_check_revision (const char *version, GError **error);

/* The text in a file or pipe that an option names; "-" is standard input. Fails as a usage error.
 */
char *mcp_cli_read_file (const char *path, gsize max_size, GError **error);

/* The absolute path of @name beside this program, or in the root of the build tree that it runs
 * from. The second is NULL for a program that is installed. */
char *mcp_cli_find_beside_program (const char *name);
char *mcp_cli_find_in_build_tree (const char *name);

/* From now on SIGINT, SIGTERM and SIGHUP cancel self->interrupted, on the default main context.
 * The program then ends by that signal once the subcommand returns, or at once on a second. */
void mcp_cli_catch_signals (McpCli *self);
/* Lets them end the program again. Call it before printing a result: a write can wait for ever for
 * its reader, and the main context does not run meanwhile. */
void mcp_cli_release_signals (void);

/* Sets an error of MCP_CLI_STATUS_USAGE, and returns FALSE. */
gboolean mcp_cli_usage_error (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Sets an error of MCP_CLI_STATUS_USAGE with the message of @cause, and returns FALSE. */
gboolean mcp_cli_blame_usage (GError **error, const GError *cause);

McpCliStatus mcp_cli_status_for_error (const GError *error);
GQuark mcp_cli_error_quark (void);

/* The subcommands, each in a file of its name under subcommands/. */
gboolean mcp_cli_apps (McpCli *cli, GError **error);
gboolean mcp_cli_call (McpCli *cli, GError **error);
gboolean mcp_cli_chain (McpCli *cli, GError **error);
gboolean mcp_cli_connect (McpCli *cli, GError **error);
gboolean mcp_cli_doctor (McpCli *cli, GError **error);
gboolean mcp_cli_list (McpCli *cli, GError **error);
gboolean mcp_cli_new_plugin (McpCli *cli, GError **error);
gboolean mcp_cli_login (McpCli *cli, GError **error);
gboolean mcp_cli_prompt (McpCli *cli, GError **error);
gboolean mcp_cli_probe (McpCli *cli, GError **error);
gboolean mcp_cli_read (McpCli *cli, GError **error);
gboolean mcp_cli_register (McpCli *cli, GError **error);
gboolean mcp_cli_secret (McpCli *cli, GError **error);
gboolean mcp_cli_stats (McpCli *cli, GError **error);

G_END_DECLS
