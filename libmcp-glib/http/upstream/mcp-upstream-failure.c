/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <math.h>

#include "http/upstream/mcp-retry-private.h"
#include "http/upstream/mcp-upstream-failure-private.h"
#include "runtime/mcp-error.h"

static const struct
{
  const char *name;
  const char *stalled;  /* after the origin */
  const char *activity; /* before it */
} phases[MCP_N_PHASES] = {
  [MCP_PHASE_POOL] = { "pool", "had no free connection for", "waiting for a connection to" },
  [MCP_PHASE_CONNECT] = { "connect", "could not be reached in", "connecting to" },
  [MCP_PHASE_WRITE] = { "write", "took no more of the request for", "sending the request to" },
  [MCP_PHASE_READ] = { "read", "sent nothing for", "reading the response from" },
};

const char *
mcp_phase_to_string (McpPhase phase)
{
  return phases[phase].name;
}

static double
round_seconds (double seconds)
{
  return round (seconds * 1000) / 1000;
}

static const char *
format_seconds (char buffer[G_ASCII_DTOSTR_BUF_SIZE], double seconds)
{
  return g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, "%g", round_seconds (seconds));
}

McpUpstreamFailure
mcp_upstream_failure_for_timeout (const char *origin, McpPhase phase, double limit)
{
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  return (McpUpstreamFailure){
    .error = g_error_new (MCP_ERROR, MCP_ERROR_TIMEOUT, "%s %s %s s.", origin,
                          phases[phase].stalled, format_seconds (seconds, limit)),
    .phase = phases[phase].name,
    .timeout = limit,
    .transient = TRUE,
    .unhealthy = phase != MCP_PHASE_POOL,
  };
}

McpUpstreamFailure
mcp_upstream_failure_for_deadline (const char *origin, McpPhase phase, double limit)
{
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  return (McpUpstreamFailure){
    .error = g_error_new (MCP_ERROR, MCP_ERROR_TIMEOUT, "The deadline of %s s passed while %s %s.",
                          format_seconds (seconds, limit), phases[phase].activity, origin),
    .phase = phases[phase].name,
    .timeout = limit,
    .transient = TRUE,
  };
}

McpUpstreamFailure
mcp_upstream_failure_for_error (const char *origin, McpPhase phase, const GError *error)
{
  if (error->domain == MCP_ERROR)
    return (McpUpstreamFailure){ .error = g_error_copy (error) };

  return (McpUpstreamFailure){
    .error = g_error_new (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, "Failed while %s %s: %s%s",
                          phases[phase].activity, origin, error->message,
                          g_str_has_suffix (error->message, ".") ? "" : "."),
    .phase = phases[phase].name,
    .transient = mcp_retry_error_is_transient (error),
    .unhealthy = TRUE,
  };
}

McpUpstreamFailure
mcp_upstream_failure_for_status (const char *origin, SoupMessage *message)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (message);
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  guint status = soup_message_get_status (message);
  double wait = mcp_retry_parse_after (soup_message_headers_get_one (headers, "Retry-After"), now);

  return (McpUpstreamFailure){
    .error = g_error_new (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, "%s answered with HTTP status %u.",
                          origin, status),
    .status = status,
    .retry_after = MAX (wait, 0),
    .transient = mcp_retry_status_is_transient (status),
    .unhealthy = SOUP_STATUS_IS_SERVER_ERROR (status),
  };
}

McpUpstreamFailure
mcp_upstream_failure_for_redirect (const char *origin, guint status, const char *fault)
{
  return (McpUpstreamFailure){
    .error = g_error_new (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                          "A redirect from %s was not followed. %s", origin, fault),
    .status = status,
  };
}

McpUpstreamFailure
mcp_upstream_failure_for_open_circuit (const char *origin, double wait)
{
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  return (McpUpstreamFailure){
    .error =
        g_error_new (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                     "%s keeps failing, so the circuit breaker stops calls to it for another %s s.",
                     origin, format_seconds (seconds, wait)),
    .retry_after = wait,
    .transient = TRUE,
  };
}

McpUpstreamFailure
mcp_upstream_failure_for_full_queue (guint limit)
{
  return (McpUpstreamFailure){
    .error = g_error_new (MCP_ERROR, MCP_ERROR_OVERLOADED,
                          "%u calls are already waiting for a connection.", limit),
    .phase = phases[MCP_PHASE_POOL].name,
    .transient = TRUE,
  };
}

JsonNode *
mcp_upstream_failure_to_details (const McpUpstreamFailure *self, guint attempts, gboolean retryable)
{
  g_autoptr (JsonObject) details = json_object_new ();

  if (self->phase != NULL)
    json_object_set_string_member (details, "phase", self->phase);
  if (self->timeout > 0)
    json_object_set_double_member (details, "timeout_seconds", round_seconds (self->timeout));
  if (self->status != 0)
    json_object_set_int_member (details, "status", self->status);
  if (self->retry_after > 0)
    json_object_set_double_member (details, "retry_after_seconds",
                                   round_seconds (self->retry_after));
  json_object_set_int_member (details, "attempts", attempts);
  json_object_set_boolean_member (details, "retryable", retryable);

  return json_node_init_object (json_node_alloc (), details);
}
