/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-bridge.h"
#include "cli-relay.h"
#include "cli-target.h"

/* Both are longer than a server's own, so that its answers come first. */
#define DEFAULT_TIMEOUT 3660.0
#define DEFAULT_DRAIN_TIMEOUT 65.0

gboolean
mcp_cli_connect (McpCli *cli, GError **error)
{
  g_auto (McpCliTarget) target = { 0 };
  g_autofree char *timeout_text = NULL;
  g_autofree char *drain_text = NULL;
  const GOptionEntry entries[] = {
    { "timeout", 0, 0, G_OPTION_ARG_STRING, &timeout_text,
      N_ ("With --url, give up on a request after S seconds"), N_ ("S") },
    { "drain-timeout", 0, 0, G_OPTION_ARG_STRING, &drain_text,
      N_ ("Wait S seconds for answers after the end of input"), N_ ("S") },
    G_OPTION_ENTRY_NULL,
  };
  double timeout = DEFAULT_TIMEOUT;
  double drain_timeout = DEFAULT_DRAIN_TIMEOUT;
  g_autoptr (GIOStream) host = NULL;
  g_autoptr (GIOStream) server = NULL;

  mcp_cli_target_init (&target, cli);
  g_option_context_set_description (cli->options,
                                    _ ("SERVER is “--socket PATH”, “--app ID” or “--url URL”."));

  if (!mcp_cli_parse (cli, entries, 0, 0, error) || !mcp_cli_target_check (&target, error) ||
      !mcp_cli_parse_seconds ("--timeout", timeout_text, &timeout, error) ||
      !mcp_cli_parse_seconds ("--drain-timeout", drain_text, &drain_timeout, error))
    return FALSE;

  if (cli->command != NULL)
    return mcp_cli_usage_error (error, _ ("A command needs no bridge: run it directly"));

  if (target.http.url != NULL)
    return mcp_cli_relay (&target.http, timeout, drain_timeout, error);

  if (timeout_text != NULL)
    return mcp_cli_usage_error (error, _ ("--timeout needs --url"));

  server = mcp_cli_target_open_stream (&target, error);
  if (server == NULL)
    return FALSE;

  host = mcp_stdio_claim (error);
  return host != NULL && mcp_cli_bridge (host, server, drain_timeout, error);
}
