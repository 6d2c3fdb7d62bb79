/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/stats/mcp-call-log-private.h"

#include "runtime/mcp-log-private.h"

#define MAX_LOGGED_ARGUMENTS 2000

void
mcp_call_log_write (const McpInvocation *call,
                    const McpCallEnd *end,
                    gint64 start,
                    gboolean with_arguments)
{
  g_autofree char *arguments = NULL;
  const char *traceparent = mcp_json_get_string (call->meta, "traceparent");
  McpLogField fields[8] = {
    { "tool", call->name },
    { "outcome", end->outcome },
    { "start", NULL, mcp_span_to_seconds (start) },
    { "duration_seconds", NULL, mcp_span_to_seconds (end->duration) },
    { "timeout_seconds", NULL, end->limit },
  };
  gsize n_fields = 5;

  if (call->caller != NULL)
    fields[n_fields++] = (McpLogField){ "caller", call->caller };
  if (traceparent != NULL)
    fields[n_fields++] = (McpLogField){ "traceparent", traceparent };
  if (with_arguments && call->arguments != NULL)
    {
      g_autoptr (GString) all = g_string_new (NULL);

      mcp_json_write (all, call->arguments);
      arguments = g_utf8_make_valid (all->str, (gssize) MIN (all->len, MAX_LOGGED_ARGUMENTS));
      fields[n_fields++] = (McpLogField){ "arguments", arguments };
    }

  mcp_log_record (G_LOG_LEVEL_INFO, G_LOG_DOMAIN, "call", fields, n_fields);
}
