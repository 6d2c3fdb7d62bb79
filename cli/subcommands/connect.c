/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-cli-bridge.h"
#include "mcp-cli-target.h"

/* A little more than a server's own, so that its answers come first. */
#define DEFAULT_DRAIN_TIMEOUT 65.0

gboolean
mcp_cli_connect (McpCli *cli, GError **error)
{
  g_auto (McpCliTarget) target = { 0 };
  g_autofree char *drain_text = NULL;
  const GOptionEntry entries[] = {
    { "drain-timeout", 0, 0, G_OPTION_ARG_STRING, &drain_text,
      N_("Wait S seconds for answers after the end of input"), N_("S") }, G_OPTION_ENTRY_NULL,
    };
  double drain_timeout = DEFAULT_DRAIN_TIMEOUT;
  g_autoptr (GIOStream) host = NULL;
  g_autoptr (GIOStream) server = NULL;

  mcp_cli_target_init (&target, cli);
  if (!mcp_cli_parse (cli, entries, 0, 0, error) || !mcp_cli_target_check (&target, error) ||
      (drain_text != NULL &&
       !mcp_cli_parse_seconds ("--drain-timeout", drain_text, &drain_timeout, error)))
    return FALSE;

  if (cli->command != NULL)
    return mcp_cli_usage_error (error, _("A command needs no bridge: run it directly"));

  server = mcp_cli_target_open_stream (&target, error);
  if (server == NULL)
    return FALSE;

  host = mcp_stdio_claim (error);
  return host != NULL && mcp_cli_bridge (host, server, drain_timeout, error);
}
