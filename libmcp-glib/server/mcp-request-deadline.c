/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-request-private.h"

static gint64
get_deadline (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->epoch + mcp_seconds_to_span (self->timeout);
}

static void
on_deadline (gpointer data)
{
  McpRequest *self = data;
  g_autoptr (GError) error = NULL;
  char limit[G_ASCII_DTOSTR_BUF_SIZE];

  /* A worker may have just moved it. */
  if (self->held == NULL && get_deadline (self) > g_get_monotonic_time ())
    {
      mcp_request_watch_deadline (self);
      return;
    }

  g_mutex_lock (&self->lock);
  g_ascii_formatd (limit, sizeof limit, "%g", self->timeout);
  error = g_error_new (MCP_ERROR, MCP_ERROR_TIMEOUT,
                       g_atomic_int_get (&self->started)
                           ? "The call did not finish within %s s"
                           : "The call was still waiting for its turn after %s s",
                       limit);
  g_mutex_unlock (&self->lock);

  mcp_request_interrupt (self, error);
}

void
mcp_request_watch_deadline (McpRequest *self)
{
  McpRequestState state = mcp_request_get_state (self);

  /* While it asks, the timer holds the limit on that. Loading and streams have no deadline. */
  if (self->call == self && state != MCP_REQUEST_DONE && state != MCP_REQUEST_ASKING &&
      self->listener == NULL && self->queue != &self->server->catalog.waiting)
    mcp_timer_start (&self->deadline, self->server->timers, get_deadline (self), on_deadline, self);
}

/**
 * mcp_request_get_cancellable:
 * @self: a request
 *
 * Gets the cancellable to pass to everything that the handler waits for.
 *
 * It fires on the server's context when the client cancels or goes away, when the deadline passes
 * and when the server stops, but not when the handler answers. What a handler of
 * [signal@Gio.Cancellable::cancelled] passes to [method@Request.set_failure_detail] is part of
 * the failure.
 *
 * Returns: (transfer none): the cancellable
 */
GCancellable *
mcp_request_get_cancellable (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  locker = g_mutex_locker_new (&self->lock);
  if (self->cancellable == NULL)
    {
      self->cancellable = g_cancellable_new ();
      if (self->interrupted)
        g_cancellable_cancel (self->cancellable);
    }

  return self->cancellable;
}

/**
 * mcp_request_get_time_left:
 * @self: a request
 *
 * Gets the time until the deadline. Clamp inner waits to it, so that their errors can name the
 * phase that stalled.
 *
 * Returns: seconds, never negative
 */
double
mcp_request_get_time_left (McpRequest *self)
{
  gint64 deadline = G_MAXINT64;

  g_return_val_if_fail (MCP_IS_REQUEST (self), 0);

  for (McpRequest *each = self; each != NULL; each = each->call->parent)
    deadline = MIN (deadline, get_deadline (each->call));
  return mcp_span_to_seconds (MAX (deadline - g_get_monotonic_time (), 0));
}

/**
 * mcp_request_set_timeout:
 * @self: a request
 * @seconds: the new limit, counted from the start of the call
 *
 * Replaces the deadline, for a tool whose arguments say how long it may take.
 */
void
mcp_request_set_timeout (McpRequest *self, double seconds)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (seconds > 0);

  g_mutex_lock (&self->lock);
  self->timeout = seconds;
  g_mutex_unlock (&self->lock);

  if (self->call != self)
    mcp_request_set_timeout (self->parent, seconds);
  else if (mcp_request_in_context (self))
    mcp_request_watch_deadline (self);
  else
    mcp_request_post (self, (McpContextQueueFunc) mcp_request_watch_deadline);
}

typedef struct
{
  McpRequest *request;
  McpCallback callback;
  gint64 due;
} Appointment;

static void
on_due (gpointer data)
{
  g_autoptr (McpRequest) self = g_object_ref (data);
  McpEntry *entry = mcp_entry_ref (self->entry);
  McpCallback callback = self->later;

  self->later = (McpCallback){ NULL };
  mcp_request_invoke (self, &callback, FALSE);
  mcp_callback_clear (&callback);
  mcp_entry_unref (entry);
}

static void
appointment_make (gpointer data)
{
  Appointment *appointment = data;
  McpRequest *self = appointment->request;
  McpCallback unused = appointment->callback;

  if (mcp_request_get_state (self) == MCP_REQUEST_RUNNING)
    {
      unused = self->later;
      self->later = appointment->callback;
      mcp_timer_start (&self->retry, self->server->timers, appointment->due, on_due, self);
    }

  mcp_callback_clear (&unused);
}

static void
appointment_free (gpointer data)
{
  g_object_unref (((Appointment *) data)->request);
  g_free (data);
}

/**
 * mcp_request_call_later:
 * @self: a request
 * @seconds: how long to wait
 * @handler: (scope notified) (closure user_data) (destroy destroy): continues the request
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data
 *
 * Calls @handler on the server's context after a delay, unless the request ends first. A second
 * call replaces the first.
 *
 * Unlike timeout sources, any number of these leaves the main loop as fast as it was.
 */
void
mcp_request_call_later (McpRequest *self,
                        double seconds,
                        McpHandler handler,
                        gpointer user_data,
                        GDestroyNotify destroy)
{
  Appointment appointment = { self, { handler, user_data, destroy } };

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (handler != NULL);

  appointment.due = g_get_monotonic_time () + mcp_seconds_to_span (seconds);
  if (mcp_request_in_context (self))
    {
      appointment_make (&appointment);
    }
  else
    {
      g_object_ref (self);
      mcp_context_queue_post (self->server->context_queue, appointment_make,
                              g_memdup2 (&appointment, sizeof appointment), appointment_free);
    }
}
