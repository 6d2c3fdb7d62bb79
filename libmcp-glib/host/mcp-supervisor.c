/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-supervisor-private.h"

#include <glib/gi18n-lib.h>

#include "client/mcp-client-error.h"
#include "runtime/mcp-back-off.h"

#define FIRST_BACK_OFF 0.1
#define LAST_BACK_OFF 30.0
/* A server seems to hang once a ping has been out for this long. */
#define MUTE_SECONDS 0.7

typedef enum
{
  STATE_STOPPED,
  STATE_STARTING,
  STATE_OPEN,
  STATE_FAILED, /* it waits to start again */
} State;

struct _McpSupervisor
{
  const char *name;
  McpTimerQueue *timers;
  double start_timeout;
  double ping_timeout;
  const McpSupervisorEvents *events;
  gpointer owner;

  State state;
  McpClient *client; /* NULL between two starts */
  gboolean closing;  /* the one before has not ended yet */
  McpTimer timer;
  gint64 start_time; /* of the next start */
  gint64 open_time;
  guint n_failures;
  GError *failure;

  GArray *sent_times; /* of the calls that are out, oldest first */
  gint64 ping_time;   /* of the ping that is out, or 0 */
  gint64 pong_time;
  gint64 suspect_time; /* when the call that the ping is about was sent */
};

McpSupervisor *
mcp_supervisor_new (const char *name,
                    McpTimerQueue *timers,
                    double start_timeout,
                    double ping_timeout,
                    const McpSupervisorEvents *events,
                    gpointer owner)
{
  McpSupervisor *self = g_new (McpSupervisor, 1);

  *self = (McpSupervisor){ name, timers, start_timeout, ping_timeout, events, owner };
  self->sent_times = g_array_new (FALSE, FALSE, sizeof (gint64));
  return self;
}

void
mcp_supervisor_free (McpSupervisor *self)
{
  mcp_timer_stop (&self->timer);
  if (self->client != NULL)
    g_signal_handlers_disconnect_by_data (self->client, self);
  g_clear_object (&self->client);
  g_clear_error (&self->failure);
  g_array_unref (self->sent_times);
  g_free (self);
}

/* For a callback, which gives up the owner. */
static McpSupervisor *
hold (McpSupervisor *self)
{
  g_object_ref (self->owner);
  return self;
}

gboolean
mcp_supervisor_is_stopped (McpSupervisor *self)
{
  return self->state == STATE_STOPPED;
}

gboolean
mcp_supervisor_is_running (McpSupervisor *self)
{
  return self->state != STATE_STOPPED || self->closing;
}

McpClient *
mcp_supervisor_get_client (McpSupervisor *self)
{
  return self->state == STATE_OPEN ? self->client : NULL;
}

const GError *
mcp_supervisor_get_failure (McpSupervisor *self)
{
  return self->failure;
}

double
mcp_supervisor_get_delay (McpSupervisor *self)
{
  return mcp_span_to_seconds (MAX (self->start_time - g_get_monotonic_time (), 0));
}

void
mcp_supervisor_forget_failures (McpSupervisor *self)
{
  self->n_failures = 0;
}

static void
on_lost (McpClient *client, const GError *error, McpSupervisor *self)
{
  if (client == self->client && error != NULL)
    mcp_supervisor_fail (self, error);
}

static void
on_opened (GObject *object, GAsyncResult *result, gpointer user_data)
{
  McpSupervisor *self = user_data;
  g_autoptr (GObject) owner = self->owner;
  g_autoptr (GError) error = NULL;
  McpClient *client = MCP_CLIENT (object);

  if (!mcp_client_open_finish (client, result, &error))
    {
      on_lost (client, error, self);
    }
  else if (client == self->client)
    {
      self->state = STATE_OPEN;
      self->open_time = g_get_monotonic_time ();
      self->events->opened (owner);
    }
}

static void
launch (gpointer user_data)
{
  McpSupervisor *self = user_data;
  g_autoptr (GObject) owner = g_object_ref (self->owner);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpClient) client = self->events->create_client (owner, &error);
  g_autoptr (McpCall) call = NULL;

  /* The owner may have had second thoughts. */
  if (self->state == STATE_STOPPED || mcp_timer_is_running (&self->timer))
    return;

  if (client == NULL)
    {
      mcp_supervisor_fail (self, error);
      return;
    }

  self->state = STATE_STARTING;
  self->client = g_object_ref (client);
  g_signal_connect (client, "closed", G_CALLBACK (on_lost), self);

  call = mcp_call_new ();
  mcp_call_set_timeout (call, self->start_timeout);
  mcp_client_open_async (client, call, NULL, on_opened, hold (self));
}

/* The next child starts only once the last is gone, which may have held a lock or a port. */
static void
schedule_start (McpSupervisor *self)
{
  if (!self->closing)
    mcp_timer_start (&self->timer, self->timers, MAX (self->start_time, g_get_monotonic_time ()),
                     launch, self);
}

static void
on_client_ended (GObject *client, GAsyncResult *result, gpointer user_data)
{
  McpSupervisor *self = user_data;
  g_autoptr (GObject) owner = self->owner;

  mcp_client_close_finish (MCP_CLIENT (client), result, NULL);
  g_signal_handlers_disconnect_by_data (client, self);
  self->closing = FALSE;

  if (self->state != STATE_STOPPED)
    schedule_start (self);
  self->events->ended (owner, MCP_CLIENT (client));
}

static void
end_client (McpSupervisor *self, gboolean at_once)
{
  g_autoptr (McpClient) client = g_steal_pointer (&self->client);

  if (client == NULL)
    return;

  self->ping_time = 0;
  self->closing = TRUE;
  if (at_once)
    mcp_client_abort (client);
  mcp_client_close_async (client, NULL, on_client_ended, hold (self));
}

void
mcp_supervisor_fail (McpSupervisor *self, const GError *error)
{
  g_autoptr (GObject) owner = g_object_ref (self->owner);
  gint64 now = g_get_monotonic_time ();
  double delay;

  if (self->state == STATE_OPEN && mcp_span_to_seconds (now - self->open_time) > LAST_BACK_OFF)
    self->n_failures = 0;
  delay = mcp_back_off (self->n_failures++, FIRST_BACK_OFF, LAST_BACK_OFF);
  self->start_time = now + mcp_seconds_to_span (delay);
  self->state = STATE_FAILED;
  g_clear_error (&self->failure);
  self->failure = g_error_copy (error);

  end_client (self, TRUE);
  schedule_start (self);
  self->events->failed (owner, self->failure);

  if (self->state == STATE_FAILED)
    g_message (_ ("Restarting “%s” in %g s: %s"), self->name, delay, self->failure->message);
}

void
mcp_supervisor_start (McpSupervisor *self)
{
  if (self->state != STATE_STOPPED)
    return;

  self->state = STATE_STARTING;
  schedule_start (self);
}

void
mcp_supervisor_stop (McpSupervisor *self)
{
  /* One that has not answered yet, or not lately, would not notice the end of its input. */
  gboolean at_once = self->state != STATE_OPEN || self->ping_time != 0;

  self->state = STATE_STOPPED;
  self->start_time = 0;
  mcp_timer_stop (&self->timer);
  end_client (self, at_once);
}

/* Calls, and servers that hang */

static void
on_pinged (GObject *client, GAsyncResult *result, gpointer user_data)
{
  McpSupervisor *self = user_data;
  G_GNUC_UNUSED g_autoptr (GObject) owner = self->owner;
  g_autoptr (GError) error = NULL;

  mcp_client_ping_finish (MCP_CLIENT (client), result, &error);
  if (MCP_CLIENT (client) != self->client)
    return;

  self->ping_time = 0;

  /* A refusal is a sign of life too. And a server that does one thing at a time may be busy with
   * an older call, which has a deadline of its own. */
  if (!g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT))
    {
      self->pong_time = g_get_monotonic_time ();
    }
  else if (self->sent_times->len == 0 ||
           g_array_index (self->sent_times, gint64, 0) >= self->suspect_time)
    {
      g_autoptr (GError) cause =
          g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                               "The server stopped responding and was killed");

      mcp_supervisor_fail (self, cause);
    }
}

gboolean
mcp_supervisor_suspect (McpSupervisor *self, gint64 sent_time, gint64 due_time)
{
  gint64 now = g_get_monotonic_time ();
  g_autoptr (McpCall) call = NULL;

  if (self->ping_time != 0)
    return self->pong_time < due_time &&
           mcp_span_to_seconds (now - self->ping_time) >= MUTE_SECONDS;
  if (self->ping_timeout == 0 || self->state != STATE_OPEN || sent_time < self->open_time)
    return FALSE;

  self->ping_time = now;
  self->suspect_time = sent_time;

  call = mcp_call_new ();
  mcp_call_set_timeout (call, self->ping_timeout);
  mcp_client_ping_async (self->client, call, NULL, on_pinged, hold (self));
  return FALSE;
}

gint64
mcp_supervisor_begin_call (McpSupervisor *self)
{
  gint64 now = g_get_monotonic_time ();

  g_array_append_val (self->sent_times, now);
  return now;
}

void
mcp_supervisor_end_call (McpSupervisor *self, gint64 sent_time, const GError *error)
{
  guint i = 0;

  while (i < self->sent_times->len && g_array_index (self->sent_times, gint64, i) != sent_time)
    i++;
  g_return_if_fail (i < self->sent_times->len);
  g_array_remove_index (self->sent_times, i);

  if (error == NULL)
    mcp_supervisor_forget_failures (self);
  else if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT) ||
           g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_STALLED) ||
           g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    mcp_supervisor_suspect (self, sent_time, 0);
  else if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED) &&
           self->state == STATE_OPEN && sent_time >= self->open_time)
    mcp_supervisor_fail (self, error);
}

gboolean
mcp_supervisor_has_calls (McpSupervisor *self)
{
  return self->sent_times->len > 0;
}
