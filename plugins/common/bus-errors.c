/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "bus-errors.h"

#define MAX_MARGIN_SECONDS 0.25

static const struct
{
  GDBusError cause;
  McpError code;
  gboolean transient;
  const char *what;
} explanations[] = {
  { G_DBUS_ERROR_SERVICE_UNKNOWN, MCP_ERROR_NOT_FOUND, FALSE, "is not on the bus" },
  { G_DBUS_ERROR_NAME_HAS_NO_OWNER, MCP_ERROR_NOT_FOUND, FALSE, "is not on the bus" },
  { G_DBUS_ERROR_ACCESS_DENIED, MCP_ERROR_DENIED, FALSE, "denied the call" },
  { G_DBUS_ERROR_INVALID_ARGS, MCP_ERROR_INVALID_ARGUMENTS, FALSE, "refused the arguments" },
  { G_DBUS_ERROR_NO_REPLY, MCP_ERROR_UPSTREAM_ERROR, TRUE, "left without an answer" },
};

int
bus_get_timeout (McpRequest *request)
{
  double left = mcp_request_get_time_left (request);

  return (int) CLAMP ((left - MIN (left / 10, MAX_MARGIN_SECONDS)) * 1000, 1, G_MAXINT - 1);
}

static void
set_text_detail (McpRequest *request, const char *key, const char *text)
{
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);

  if (request != NULL && text != NULL)
    mcp_request_set_failure_detail (request, key, node);
}

void
bus_explain_error (McpRequest *request, const char *name, GError **error)
{
  g_autoptr (GError) cause = g_steal_pointer (error);
  g_autoptr (JsonNode) no = json_node_init_boolean (json_node_alloc (), FALSE);
  g_autofree char *remote_name = g_dbus_error_get_remote_error (cause);
  McpError code = MCP_ERROR_UPSTREAM_ERROR;
  gboolean transient = FALSE;
  const char *what = "failed";

  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    {
      set_text_detail (request, "phase", "bus");
      g_set_error (error, MCP_ERROR, MCP_ERROR_TIMEOUT, "%s did not answer in time", name);
      return;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (explanations); i++)
    if (g_error_matches (cause, G_DBUS_ERROR, (int) explanations[i].cause))
      {
        code = explanations[i].code;
        transient = explanations[i].transient;
        what = explanations[i].what;
      }

  set_text_detail (request, "status", remote_name);
  if (request != NULL && !transient)
    mcp_request_set_failure_detail (request, "retryable", no);

  g_dbus_error_strip_remote_error (cause);
  g_set_error (error, MCP_ERROR, code, "%s %s: %s", name, what, cause->message);
}
