/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-cli.h"
#include "protocol/mcp-revision-private.h"

#include <glib-unix.h>
#include <math.h>

G_DEFINE_QUARK (mcp_cli_error_quark, mcp_cli_error)

gboolean
mcp_cli_usage_error (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (MCP_CLI_ERROR, MCP_CLI_STATUS_USAGE, format, args));
  va_end (args);

  return FALSE;
}

gboolean
mcp_cli_blame_usage (GError **error, const GError *cause)
{
  return mcp_cli_usage_error (error, "%s", cause->message);
}

McpCliStatus
mcp_cli_status_for_error (const GError *error)
{
  if (error->domain == MCP_CLI_ERROR)
    return error->code;

  if (error->domain != MCP_CLIENT_ERROR)
    return MCP_CLI_STATUS_FAILED;

  switch (error->code)
    {
    case MCP_CLIENT_ERROR_UNREACHABLE:
    case MCP_CLIENT_ERROR_DISCONNECTED:
      return MCP_CLI_STATUS_UNREACHABLE;
    case MCP_CLIENT_ERROR_TIMEOUT:
    case MCP_CLIENT_ERROR_STALLED:
      return MCP_CLI_STATUS_TIMEOUT;
    default:
      return MCP_CLI_STATUS_FAILED;
    }
}

gboolean
mcp_cli_parse (McpCli *self,
               const GOptionEntry *entries,
               guint min_operands,
               guint max_operands,
               GError **error)
{
  g_autoptr (GError) cause = NULL;
  guint n_operands;

  if (entries != NULL)
    g_option_context_add_main_entries (self->options, entries, GETTEXT_PACKAGE);

  if (!g_option_context_parse_strv (self->options, &self->arguments, &cause))
    return mcp_cli_blame_usage (error, cause);

  self->operands = self->arguments + 1;
  n_operands = g_strv_length (self->operands);

  if (n_operands < min_operands)
    return mcp_cli_usage_error (error, _("An argument is missing"));

  if (n_operands > max_operands)
    return mcp_cli_usage_error (error, _("Unexpected argument “%s”"),
                                          self->operands[max_operands]);

  return TRUE;
}

gboolean
mcp_cli_parse_local (McpCli *self,
                     const GOptionEntry *entries,
                     guint min_operands,
                     guint max_operands,
                     GError **error)
{
  if (!mcp_cli_parse (self, entries, min_operands, max_operands, error))
    return FALSE;

  if (self->command != NULL)
    return mcp_cli_usage_error (error, _("Unexpected argument “%s”"), self->command[0]);

  return TRUE;
}

gboolean
mcp_cli_parse_seconds (const char *option, const char *text, double *seconds, GError **error)
{
  char *end;

  *seconds = g_strtod (text, &end);
  if (end == text || *end != '\0' || !isfinite (*seconds) || *seconds <= 0)
    return mcp_cli_usage_error (error, _("%s needs a number of seconds above 0, not “%s”"), option,
                                          text);

  return TRUE;
}

gboolean
mcp_cli_check_revision (const char *version, GError **error)
{
  if (version != NULL && mcp_revision_from_string (version) == MCP_REVISION_NONE)
    return mcp_cli_usage_error (error, _("Unknown revision “%s”; the latest is %s"), version,
                                          mcp_revision_to_string (MCP_REVISION_LATEST));

  return TRUE;
}

typedef struct
{
  McpCli *cli;
  int number;
} Catcher;

static gboolean
on_signal (gpointer user_data)
{
  Catcher *catcher = user_data;

  catcher->cli->signal_number = catcher->number;
  g_cancellable_cancel (catcher->cli->interrupted);

  /* Without its source, the next such signal ends the program. */
  return G_SOURCE_REMOVE;
}

void
mcp_cli_catch_signals (McpCli *self)
{
  static Catcher catchers[] = { { NULL, SIGINT }, { NULL, SIGTERM }, { NULL, SIGHUP } };

  for (gsize i = 0; i < G_N_ELEMENTS (catchers); i++)
    {
      struct sigaction action;

      /* As under nohup. */
      if (catchers[i].number == SIGHUP && sigaction (SIGHUP, NULL, &action) == 0 &&
          action.sa_handler == SIG_IGN)
        continue;

      if (catchers[i].cli == NULL)
        g_unix_signal_add (catchers[i].number, on_signal, &catchers[i]);
      catchers[i].cli = self;
    }
}
