/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-monitor.h"

#include <glib/gi18n.h>

#include "server/mcp-server-private.h"

static void
on_timeout_alarm (McpServer *server,
                  const char *tool,
                  gboolean raised,
                  double share,
                  gpointer user_data)
{
  const McpLogField fields[] = { { "tool", tool }, { "timeout_share", NULL, share } };

  mcp_log_record (raised ? G_LOG_LEVEL_WARNING : G_LOG_LEVEL_MESSAGE, G_LOG_DOMAIN,
                  raised ? _ ("A tool times out too often")
                         : _ ("A tool has recovered from its timeouts"),
                  fields, G_N_ELEMENTS (fields));
}

void
monitor_start (Options *options)
{
  /* The server of an isolated plugin leaves this to its parent, which sees the same calls. */
  if (options->isolated != NULL)
    return;

  if (!options->no_call_log)
    mcp_server_set_call_log (options->server, options->log_arguments ? MCP_CALL_LOG_WITH_ARGUMENTS
                                                                     : MCP_CALL_LOG_PLAIN);
  g_signal_connect (options->server, "timeout-alarm", G_CALLBACK (on_timeout_alarm), NULL);
}
