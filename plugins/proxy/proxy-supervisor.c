/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-supervisor.h"

#include <glib/gi18n-lib.h>

#include "proxy-util.h"

#define FIRST_BACK_OFF 0.1
#define LAST_BACK_OFF 30.0

struct _ProxySupervisor
{
  char *name;
  double ping_timeout;
  const ProxySupervisorFuncs *funcs;
  gpointer user_data;

  ProxySupervisorState state;
  McpClient *client; /* NULL between two starts */
  gboolean closing;  /* the one before has not ended yet */
  GSource *timer;
  gint64 start_time; /* of the next start */
  gint64 ready_time;
  guint n_failures;
  GError *failure;

  gint64 ping_time; /* of the ping that is out, or 0 */
  gint64 pong_time;
  gint64 suspect_time; /* when the call that the ping is about was sent */
};

static void launch (ProxySupervisor *self);

ProxySupervisor *
proxy_supervisor_new (const char *name,
                      double ping_timeout,
                      const ProxySupervisorFuncs *funcs,
                      gpointer user_data)
{
  ProxySupervisor *self = g_rc_box_new0 (ProxySupervisor);

  self->name = g_strdup (name);
  self->ping_timeout = ping_timeout;
  self->funcs = funcs;
  self->user_data = user_data;
  return self;
}

static void
supervisor_clear (gpointer data)
{
  ProxySupervisor *self = data;

  g_warn_if_fail (!proxy_supervisor_is_running (self));

  g_clear_error (&self->failure);
  g_free (self->name);
}

ProxySupervisor *
proxy_supervisor_ref (ProxySupervisor *self)
{
  return g_rc_box_acquire (self);
}

void
proxy_supervisor_unref (ProxySupervisor *self)
{
  g_rc_box_release_full (self, supervisor_clear);
}

ProxySupervisorState
proxy_supervisor_get_state (ProxySupervisor *self)
{
  return self->state;
}

gboolean
proxy_supervisor_is_running (ProxySupervisor *self)
{
  return self->state != PROXY_SUPERVISOR_STOPPED || self->closing;
}

McpClient *
proxy_supervisor_get_client (ProxySupervisor *self)
{
  return self->state == PROXY_SUPERVISOR_READY ? self->client : NULL;
}

const GError *
proxy_supervisor_get_failure (ProxySupervisor *self)
{
  return self->failure;
}

double
proxy_supervisor_get_delay (ProxySupervisor *self)
{
  return (double) MAX (self->start_time - g_get_monotonic_time (), 0) / G_USEC_PER_SEC;
}

void
proxy_supervisor_note_success (ProxySupervisor *self)
{
  self->n_failures = 0;
}

static gboolean
on_start_due (gpointer user_data)
{
  ProxySupervisor *self = user_data;

  proxy_timer_clear (&self->timer);
  launch (self);
  return G_SOURCE_REMOVE;
}

/* The next child starts only once the last is gone, which may have held a lock or a port. */
static void
schedule_start (ProxySupervisor *self)
{
  if (!self->closing)
    self->timer = proxy_timer_start (proxy_supervisor_get_delay (self), on_start_due, self);
}

static void
on_client_ended (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (ProxySupervisor) self = user_data;

  mcp_client_close_finish (MCP_CLIENT (client), result, NULL);
  g_signal_handlers_disconnect_by_data (client, self);
  g_signal_handlers_disconnect_by_data (client, self->user_data);
  self->closing = FALSE;

  if (self->state == PROXY_SUPERVISOR_STOPPED)
    self->funcs->stopped (self->user_data);
  else
    schedule_start (self);
}

static void
end_client (ProxySupervisor *self, gboolean at_once)
{
  g_autoptr (McpClient) client = g_steal_pointer (&self->client);

  if (client == NULL)
    return;

  self->ping_time = 0;
  self->closing = TRUE;
  if (at_once)
    mcp_client_abort (client);
  mcp_client_close_async (client, NULL, on_client_ended, proxy_supervisor_ref (self));
}

static void
fail (ProxySupervisor *supervisor, const GError *error)
{
  g_autoptr (ProxySupervisor) self = proxy_supervisor_ref (supervisor);
  gboolean was_ready = self->state == PROXY_SUPERVISOR_READY;
  gint64 now = g_get_monotonic_time ();
  double delay;

  if (was_ready && now - self->ready_time > LAST_BACK_OFF * G_USEC_PER_SEC)
    self->n_failures = 0;
  delay = mcp_back_off (self->n_failures++, FIRST_BACK_OFF, LAST_BACK_OFF);
  self->start_time = now + (gint64) (delay * G_USEC_PER_SEC);
  self->state = PROXY_SUPERVISOR_FAILED;
  g_clear_error (&self->failure);
  self->failure = g_error_copy (error);

  end_client (self, TRUE);
  schedule_start (self);
  self->funcs->failed (self->failure, was_ready, self->user_data);

  if (self->state == PROXY_SUPERVISOR_FAILED)
    g_message (_ ("Restarting “%s” in %g s: %s"), self->name, delay, self->failure->message);
}

static void
on_lost (McpClient *client, const GError *error, ProxySupervisor *self)
{
  if (client == self->client && error != NULL)
    fail (self, error);
}

static void
on_opened (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (ProxySupervisor) self = user_data;
  g_autoptr (GError) error = NULL;
  McpClient *client = MCP_CLIENT (object);

  if (!mcp_client_open_finish (client, result, &error))
    {
      on_lost (client, error, self);
    }
  else if (client == self->client)
    {
      self->state = PROXY_SUPERVISOR_READY;
      self->ready_time = g_get_monotonic_time ();
      self->funcs->ready (self->user_data);
    }
}

static void
launch (ProxySupervisor *self)
{
  g_autoptr (GError) error = NULL;

  self->client = self->funcs->create (self->user_data, &error);
  if (self->client == NULL)
    {
      fail (self, error);
      return;
    }

  self->state = PROXY_SUPERVISOR_STARTING;
  g_signal_connect (self->client, "closed", G_CALLBACK (on_lost), self);
  mcp_client_open_async (self->client, NULL, NULL, on_opened, proxy_supervisor_ref (self));
}

void
proxy_supervisor_start (ProxySupervisor *self)
{
  if (self->state != PROXY_SUPERVISOR_STOPPED)
    return;

  self->state = PROXY_SUPERVISOR_STARTING;
  self->start_time = 0;
  schedule_start (self);
}

void
proxy_supervisor_stop (ProxySupervisor *self)
{
  /* One that has not answered yet, or not lately, would not notice the end of its input. */
  gboolean at_once = self->state != PROXY_SUPERVISOR_READY || self->ping_time != 0;

  self->state = PROXY_SUPERVISOR_STOPPED;
  self->start_time = 0;
  proxy_timer_clear (&self->timer);
  end_client (self, at_once);
}

static void
on_pinged (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (ProxySupervisor) self = user_data;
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
  else if (!self->funcs->is_busy (self->suspect_time, self->user_data))
    {
      g_autoptr (GError) cause =
          g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                               "The server stopped responding and was killed");

      fail (self, cause);
    }
}

void
proxy_supervisor_suspect (ProxySupervisor *self, gint64 sent_time)
{
  g_autoptr (McpCall) call = NULL;

  if (self->ping_timeout == 0 || self->state != PROXY_SUPERVISOR_READY || self->ping_time != 0 ||
      sent_time < self->ready_time)
    return;

  self->ping_time = g_get_monotonic_time ();
  self->suspect_time = sent_time;

  call = mcp_call_new ();
  mcp_call_set_timeout (call, self->ping_timeout);
  mcp_client_ping_async (self->client, call, NULL, on_pinged, proxy_supervisor_ref (self));
}

gboolean
proxy_supervisor_is_mute (ProxySupervisor *self, gint64 since, double seconds)
{
  return self->pong_time < since && self->ping_time != 0 &&
         g_get_monotonic_time () - self->ping_time >= seconds * G_USEC_PER_SEC;
}
