/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-supervisor.h"

#include <glib/gi18n-lib.h>

#include "client/mcp-client-error.h"
#include "runtime/mcp-back-off.h"
#include "runtime/mcp-error.h"

#define FIRST_BACK_OFF 0.1
#define LAST_BACK_OFF 30.0

/**
 * McpSupervisor:
 *
 * Keeps one connection to a server open: starts it, starts it again when it dies or hangs, and ends
 * it. [class@HostServer] and the proxy are built on it; an application wants the former.
 *
 * It is used from the main context on which it was created. Stop it before dropping it.
 *
 * Since: 1.2
 */
struct _McpSupervisor
{
  GObject parent_instance;

  GMainContext *context;
  char *name;
  double ping_timeout;

  McpSupervisorState state;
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

G_DEFINE_FINAL_TYPE (McpSupervisor, mcp_supervisor, G_TYPE_OBJECT)
G_DEFINE_ENUM_TYPE (McpSupervisorState,
                    mcp_supervisor_state,
                    G_DEFINE_ENUM_VALUE (MCP_SUPERVISOR_STATE_STOPPED, "stopped"),
                    G_DEFINE_ENUM_VALUE (MCP_SUPERVISOR_STATE_STARTING, "starting"),
                    G_DEFINE_ENUM_VALUE (MCP_SUPERVISOR_STATE_READY, "ready"),
                    G_DEFINE_ENUM_VALUE (MCP_SUPERVISOR_STATE_FAILED, "failed"))

enum
{
  SIGNAL_CREATE_CLIENT,
  SIGNAL_READY,
  SIGNAL_FAILED,
  SIGNAL_ENDED,
  SIGNAL_IS_BUSY,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void launch (McpSupervisor *self);

static void
clear_timer (McpSupervisor *self)
{
  if (self->timer != NULL)
    g_source_destroy (self->timer);
  g_clear_pointer (&self->timer, g_source_unref);
}

static void
mcp_supervisor_finalize (GObject *object)
{
  McpSupervisor *self = MCP_SUPERVISOR (object);

  clear_timer (self);
  if (self->client != NULL)
    g_signal_handlers_disconnect_by_data (self->client, self);
  g_clear_object (&self->client);
  g_clear_error (&self->failure);
  g_main_context_unref (self->context);
  g_free (self->name);

  G_OBJECT_CLASS (mcp_supervisor_parent_class)->finalize (object);
}

static void
mcp_supervisor_class_init (McpSupervisorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_supervisor_finalize;

  /**
   * McpSupervisor::create-client:
   * @self: the supervisor
   *
   * Asks for a client that has not been opened. A handler that has none calls
   * [method@Supervisor.fail].
   *
   * Returns: (transfer full) (nullable): the client
   *
   * Since: 1.2
   */
  signals[SIGNAL_CREATE_CLIENT] =
      g_signal_new ("create-client", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                    g_signal_accumulator_first_wins, NULL, NULL, MCP_TYPE_CLIENT, 0);

  /**
   * McpSupervisor::ready:
   *
   * The connection is open.
   *
   * Since: 1.2
   */
  signals[SIGNAL_READY] = g_signal_new ("ready", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);

  /**
   * McpSupervisor::failed:
   * @self: the supervisor
   * @error: the cause
   * @was_ready: whether a connection was lost, rather than a start failed
   *
   * Another start follows, unless a handler stops the supervisor.
   *
   * Since: 1.2
   */
  signals[SIGNAL_FAILED] =
      g_signal_new ("failed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_ERROR, G_TYPE_BOOLEAN);

  /**
   * McpSupervisor::ended:
   * @self: the supervisor
   * @client: a client that was given up
   *
   * Nothing is left of its server.
   *
   * Since: 1.2
   */
  signals[SIGNAL_ENDED] = g_signal_new ("ended", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 1, MCP_TYPE_CLIENT);

  /**
   * McpSupervisor::is-busy:
   * @self: the supervisor
   * @time: a monotonic time
   *
   * Asks before a server is killed for not answering a ping.
   *
   * Returns: whether a call that was sent before @time is still out, and may be the reason
   *
   * Since: 1.2
   */
  signals[SIGNAL_IS_BUSY] =
      g_signal_new ("is-busy", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                    g_signal_accumulator_true_handled, NULL, NULL, G_TYPE_BOOLEAN, 1, G_TYPE_INT64);
}

static void
mcp_supervisor_init (McpSupervisor *self)
{
  self->context = g_main_context_ref_thread_default ();
}

/**
 * mcp_supervisor_new:
 * @name: the name of the server, for the log
 * @ping_timeout: the seconds that a suspect has to answer, or 0 for one that cannot be killed
 *
 * Creates a supervisor that is stopped.
 *
 * Returns: (transfer full): the supervisor
 *
 * Since: 1.2
 */
McpSupervisor *
mcp_supervisor_new (const char *name, double ping_timeout)
{
  McpSupervisor *self = g_object_new (MCP_TYPE_SUPERVISOR, NULL);

  self->name = g_strdup (name);
  self->ping_timeout = ping_timeout;
  return self;
}

/**
 * mcp_supervisor_get_state:
 * @self: a supervisor
 *
 * Gets where the connection stands.
 *
 * Returns: the state
 *
 * Since: 1.2
 */
McpSupervisorState
mcp_supervisor_get_state (McpSupervisor *self)
{
  g_return_val_if_fail (MCP_IS_SUPERVISOR (self), MCP_SUPERVISOR_STATE_STOPPED);

  return self->state;
}

/**
 * mcp_supervisor_is_running:
 * @self: a supervisor
 *
 * Tells whether it is not stopped, or its last server has yet to end.
 *
 * Returns: whether anything is left
 *
 * Since: 1.2
 */
gboolean
mcp_supervisor_is_running (McpSupervisor *self)
{
  g_return_val_if_fail (MCP_IS_SUPERVISOR (self), FALSE);

  return self->state != MCP_SUPERVISOR_STATE_STOPPED || self->closing;
}

/**
 * mcp_supervisor_get_client:
 * @self: a supervisor
 *
 * Gets the connection.
 *
 * Returns: (transfer none) (nullable): the client, if it is ready
 *
 * Since: 1.2
 */
McpClient *
mcp_supervisor_get_client (McpSupervisor *self)
{
  g_return_val_if_fail (MCP_IS_SUPERVISOR (self), NULL);

  return self->state == MCP_SUPERVISOR_STATE_READY ? self->client : NULL;
}

/**
 * mcp_supervisor_get_failure:
 * @self: a supervisor
 *
 * Gets the last failure.
 *
 * Returns: (transfer none) (nullable): the error, if there was one
 *
 * Since: 1.2
 */
const GError *
mcp_supervisor_get_failure (McpSupervisor *self)
{
  g_return_val_if_fail (MCP_IS_SUPERVISOR (self), NULL);

  return self->failure;
}

/**
 * mcp_supervisor_get_delay:
 * @self: a supervisor
 *
 * Gets the time until the next start.
 *
 * Returns: the seconds; 0 unless it has failed
 *
 * Since: 1.2
 */
double
mcp_supervisor_get_delay (McpSupervisor *self)
{
  g_return_val_if_fail (MCP_IS_SUPERVISOR (self), 0);

  return (double) MAX (self->start_time - g_get_monotonic_time (), 0) / G_USEC_PER_SEC;
}

/**
 * mcp_supervisor_note_success:
 * @self: a supervisor
 *
 * Says that the server works, so that its next death is not taken as one of a series.
 *
 * Since: 1.2
 */
void
mcp_supervisor_note_success (McpSupervisor *self)
{
  g_return_if_fail (MCP_IS_SUPERVISOR (self));

  self->n_failures = 0;
}

static gboolean
on_start_due (gpointer user_data)
{
  McpSupervisor *self = user_data;

  clear_timer (self);
  launch (self);
  return G_SOURCE_REMOVE;
}

/* The next child starts only once the last is gone, which may have held a lock or a port. */
static void
schedule_start (McpSupervisor *self)
{
  if (self->closing)
    return;

  self->timer = g_timeout_source_new ((guint) (mcp_supervisor_get_delay (self) * 1000));
  g_source_set_callback (self->timer, on_start_due, self, NULL);
  g_source_attach (self->timer, self->context);
}

static void
on_client_ended (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpSupervisor) self = user_data;

  mcp_client_close_finish (MCP_CLIENT (client), result, NULL);
  g_signal_handlers_disconnect_by_data (client, self);
  self->closing = FALSE;

  if (self->state != MCP_SUPERVISOR_STATE_STOPPED)
    schedule_start (self);
  g_signal_emit (self, signals[SIGNAL_ENDED], 0, client);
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
  mcp_client_close_async (client, NULL, on_client_ended, g_object_ref (self));
}

/**
 * mcp_supervisor_fail:
 * @self: a supervisor
 * @error: the cause
 *
 * Gives up the connection, or the attempt to make one, and starts again after a pause.
 *
 * Since: 1.2
 */
void
mcp_supervisor_fail (McpSupervisor *self, const GError *error)
{
  g_autoptr (McpSupervisor) guard = g_object_ref (self);
  gboolean was_ready = self->state == MCP_SUPERVISOR_STATE_READY;
  gint64 now = g_get_monotonic_time ();
  double delay;

  if (was_ready && now - self->ready_time > LAST_BACK_OFF * G_USEC_PER_SEC)
    self->n_failures = 0;
  delay = mcp_back_off (self->n_failures++, FIRST_BACK_OFF, LAST_BACK_OFF);
  self->start_time = now + (gint64) (delay * G_USEC_PER_SEC);
  self->state = MCP_SUPERVISOR_STATE_FAILED;
  g_clear_error (&self->failure);
  self->failure = g_error_copy (error);

  end_client (self, TRUE);
  schedule_start (self);
  g_signal_emit (guard, signals[SIGNAL_FAILED], 0, self->failure, was_ready);

  if (self->state == MCP_SUPERVISOR_STATE_FAILED)
    g_message (_ ("Restarting “%s” in %g s: %s"), self->name, delay, self->failure->message);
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
  g_autoptr (McpSupervisor) self = user_data;
  g_autoptr (GError) error = NULL;
  McpClient *client = MCP_CLIENT (object);

  if (!mcp_client_open_finish (client, result, &error))
    {
      on_lost (client, error, self);
    }
  else if (client == self->client)
    {
      self->state = MCP_SUPERVISOR_STATE_READY;
      self->ready_time = g_get_monotonic_time ();
      g_signal_emit (self, signals[SIGNAL_READY], 0);
    }
}

static void
launch (McpSupervisor *self)
{
  g_autoptr (McpSupervisor) guard = g_object_ref (self);

  g_signal_emit (guard, signals[SIGNAL_CREATE_CLIENT], 0, &self->client);
  if (self->client == NULL)
    return;

  self->state = MCP_SUPERVISOR_STATE_STARTING;
  g_signal_connect (self->client, "closed", G_CALLBACK (on_lost), self);
  mcp_client_open_async (self->client, NULL, NULL, on_opened, g_object_ref (self));
}

/**
 * mcp_supervisor_start:
 * @self: a supervisor
 *
 * Starts the server, from the main loop. It does nothing unless @self is stopped.
 *
 * Since: 1.2
 */
void
mcp_supervisor_start (McpSupervisor *self)
{
  if (self->state != MCP_SUPERVISOR_STATE_STOPPED)
    return;

  self->state = MCP_SUPERVISOR_STATE_STARTING;
  self->start_time = 0;
  schedule_start (self);
}

/**
 * mcp_supervisor_stop:
 * @self: a supervisor
 *
 * Ends the server, and does not start it again.
 *
 * Since: 1.2
 */
void
mcp_supervisor_stop (McpSupervisor *self)
{
  /* One that has not answered yet, or not lately, would not notice the end of its input. */
  gboolean at_once = self->state != MCP_SUPERVISOR_STATE_READY || self->ping_time != 0;

  self->state = MCP_SUPERVISOR_STATE_STOPPED;
  self->start_time = 0;
  clear_timer (self);
  end_client (self, at_once);
}

static gboolean
is_busy (McpSupervisor *self)
{
  gboolean busy = FALSE;

  g_signal_emit (self, signals[SIGNAL_IS_BUSY], 0, self->suspect_time, &busy);
  return busy;
}

static void
on_pinged (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpSupervisor) self = user_data;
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
  else if (!is_busy (self))
    {
      g_autoptr (GError) cause =
          g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                               "The server stopped responding and was killed");

      mcp_supervisor_fail (self, cause);
    }
}

/**
 * mcp_supervisor_suspect:
 * @self: a supervisor
 * @sent_time: the monotonic time at which a call was sent that is overdue or was given up
 *
 * Pings the server, and starts it again if it does not answer.
 *
 * Since: 1.2
 */
void
mcp_supervisor_suspect (McpSupervisor *self, gint64 sent_time)
{
  g_autoptr (McpCall) call = NULL;

  if (self->ping_timeout == 0 || self->state != MCP_SUPERVISOR_STATE_READY ||
      self->ping_time != 0 || sent_time < self->ready_time)
    return;

  self->ping_time = g_get_monotonic_time ();
  self->suspect_time = sent_time;

  call = mcp_call_new ();
  mcp_call_set_timeout (call, self->ping_timeout);
  mcp_client_ping_async (self->client, call, NULL, on_pinged, g_object_ref (self));
}

/**
 * mcp_supervisor_is_mute:
 * @self: a supervisor
 * @since: a monotonic time
 * @seconds: how long to allow a ping
 *
 * Tells whether the server seems to hang.
 *
 * Returns: whether no ping was answered after @since, and one has been out for @seconds
 *
 * Since: 1.2
 */
gboolean
mcp_supervisor_is_mute (McpSupervisor *self, gint64 since, double seconds)
{
  return self->pong_time < since && self->ping_time != 0 &&
         g_get_monotonic_time () - self->ping_time >= seconds * G_USEC_PER_SEC;
}
