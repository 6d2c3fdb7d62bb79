/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"
#include "runtime/mcp-number-private.h"

static void on_time_up (gpointer user_data);

static gint64
get_deadline (const McpOperationClock *clock)
{
  if (clock->timeout <= 0)
    return G_MAXINT64;
  return clock->start + clock->held_span + mcp_seconds_to_span (clock->timeout);
}

static gint64
get_stall_deadline (const McpOperationClock *clock)
{
  if (clock->stall_timeout <= 0 || clock->last_progress == 0)
    return G_MAXINT64;
  return clock->last_progress + mcp_seconds_to_span (clock->stall_timeout);
}

static void
arm (McpOperation *self)
{
  McpOperationClock *clock = &self->clock;
  gint64 deadline = MIN (get_deadline (clock), get_stall_deadline (clock));

  if (clock->holds > 0 || deadline == G_MAXINT64 || self->state == MCP_OPERATION_NEW)
    mcp_timer_stop (&clock->timer);
  else
    mcp_timer_start (&clock->timer, self->client->timers, deadline, on_time_up, self);
}

static void
on_time_up (gpointer user_data)
{
  McpOperation *self = user_data;
  McpOperationClock *clock = &self->clock;
  double elapsed = mcp_operation_get_elapsed (self);
  g_autofree char *subject = self->name != NULL
                                 ? g_strdup_printf ("%s \"%s\"", self->method, self->name)
                                 : g_strdup (self->method);

  if (get_stall_deadline (clock) < get_deadline (clock))
    {
      clock->exceeded = clock->stall_timeout;
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_STALLED,
                              "%s stalled after %s s: no progress within the limit of %s s",
                              subject, MCP_FORMAT_NUMBER ("%.2f", elapsed),
                              MCP_FORMAT_NUMBER ("%g", clock->stall_timeout));
    }
  else
    {
      clock->exceeded = clock->timeout;
      mcp_operation_fail_new (
          self, MCP_CLIENT_ERROR_TIMEOUT, "%s timed out after %s s (limit %s s)%s", subject,
          MCP_FORMAT_NUMBER ("%.2f", elapsed), MCP_FORMAT_NUMBER ("%g", clock->timeout),
          self->state == MCP_OPERATION_WAITING ? ": the server has not answered the handshake"
                                               : "");
    }
}

void
mcp_operation_start_clock (McpOperation *self)
{
  if (self->client->held)
    mcp_operation_hold (self);
  arm (self);
}

void
mcp_operation_set_timeout (McpOperation *self, double seconds)
{
  self->clock.timeout = seconds;
  self->clock.timeout_is_default = FALSE;
  arm (self);
}

void
mcp_operation_note_progress (McpOperation *self)
{
  if (self->clock.stall_timeout <= 0)
    return;

  self->clock.last_progress = g_get_monotonic_time ();
  arm (self);
}

void
mcp_operation_hold (McpOperation *self)
{
  if (self->clock.holds++ == 0)
    self->clock.held_since = g_get_monotonic_time ();
  arm (self);
}

void
mcp_operation_release (McpOperation *self)
{
  McpOperationClock *clock = &self->clock;
  gint64 now = g_get_monotonic_time ();

  if (self->state == MCP_OPERATION_ENDED || --clock->holds > 0)
    return;

  clock->held_span += now - clock->held_since;
  if (clock->last_progress != 0)
    clock->last_progress = now;
  arm (self);
}

double
mcp_operation_get_elapsed (McpOperation *self)
{
  const McpOperationClock *clock = &self->clock;
  gint64 end = clock->holds > 0 ? clock->held_since : g_get_monotonic_time ();

  return mcp_span_to_seconds (end - clock->start - clock->held_span);
}
