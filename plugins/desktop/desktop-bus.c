/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GAppInfo and dconf always use GIO's shared connection, so the whole module does. */

#include "config.h"

#include "desktop-module.h"

struct _DesktopRound
{
  McpRequest *request;
  GDBusConnection *bus;
  GMainContext *context;
  gint64 deadline;
  guint n_pending;
};

typedef struct
{
  DesktopRound *round;
  DesktopPeer peer;
  DesktopReplyFunc func;
  JsonObject *entry;
} RoundCall;

/* GIO gives the outcome of one attempt to connect to all who wait for it, so a call that cancelled
 * the attempt would fail the others. It has a thread of its own, and calls only stop waiting. */
static struct
{
  GMutex mutex;
  GCond changed;
  gboolean connecting;
  GDBusConnection *bus;
  GSList *lost;  /* the connections before, which handlers may still be using */
  GError *error; /* of the last attempt */
} shared;

gboolean
desktop_check_bus (GError **error)
{
  g_autofree char *address = mcp_find_session_bus (error);
  const char *given = g_getenv ("DBUS_SESSION_BUS_ADDRESS");

  if (address == NULL)
    return FALSE;

  /* Otherwise GIO may start a bus of its own, where nothing that we send has any effect. */
  if (given != NULL ? g_str_equal (given, address) : g_getenv ("XDG_RUNTIME_DIR") != NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
               "The server has to be started with DBUS_SESSION_BUS_ADDRESS=%s", address);
  return FALSE;
}

/* GIO would give the closed connection, which dconf holds for good. */
static GDBusConnection *
connect_again (GError **error)
{
  g_autofree char *address = mcp_find_session_bus (error);

  if (address == NULL)
    return NULL;

  return g_dbus_connection_new_for_address_sync (address,
                                                 G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                     G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                                 NULL, NULL, error);
}

static gpointer
connect_to_bus (gpointer is_again)
{
  g_autoptr (GError) error = NULL;
  GDBusConnection *bus =
      is_again != NULL ? connect_again (&error) : g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, &error);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared.mutex);

  /* By default the end of the bus ends the process, with all its other plugins. The connection is
   * kept, because the next one would have that default again. */
  if (bus != NULL)
    g_dbus_connection_set_exit_on_close (bus, FALSE);

  shared.error = g_steal_pointer (&error);
  shared.bus = bus;
  shared.connecting = FALSE;
  g_cond_broadcast (&shared.changed);
  return NULL;
}

void
desktop_get_bus_in_background (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared.mutex);
  g_autoptr (GThread) thread = NULL;

  if (shared.connecting || (shared.bus != NULL && !g_dbus_connection_is_closed (shared.bus)))
    return;

  if (shared.bus != NULL)
    shared.lost = g_slist_prepend (shared.lost, g_steal_pointer (&shared.bus));

  g_clear_error (&shared.error);
  thread = g_thread_try_new ("mcp-desktop-bus", connect_to_bus, shared.lost, &shared.error);
  shared.connecting = thread != NULL;
}

gboolean
desktop_has_lost_bus (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared.mutex);

  return shared.lost != NULL;
}

static void
wake_waiters (GCancellable *cancellable, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared.mutex);

  g_cond_broadcast (&shared.changed);
}

static GDBusConnection *
wait_for_bus (GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared.mutex);

  while (shared.connecting)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      g_cond_wait (&shared.changed, &shared.mutex);
    }

  if (shared.bus != NULL && !g_dbus_connection_is_closed (shared.bus))
    return shared.bus;

  g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
               "Cannot reach the session bus (DBUS_SESSION_BUS_ADDRESS): %s",
               shared.error != NULL ? shared.error->message : "It has closed the connection");
  return NULL;
}

GDBusConnection *
desktop_get_bus (McpRequest *request, GError **error)
{
  GCancellable *cancellable = mcp_request_get_cancellable (request);
  GDBusConnection *bus;
  gulong handler;

  if (!desktop_check_bus (error))
    return NULL;

  desktop_get_bus_in_background ();
  handler = g_cancellable_connect (cancellable, G_CALLBACK (wake_waiters), NULL, NULL);
  bus = wait_for_bus (cancellable, error);
  g_cancellable_disconnect (cancellable, handler);
  return bus;
}

GVariant *
desktop_call (McpRequest *request,
              const DesktopPeer *peer,
              const char *method,
              GVariant *parameters,
              const char *reply_type,
              GError **error)
{
  g_autoptr (GVariant) held = parameters != NULL ? g_variant_ref_sink (parameters) : NULL;
  g_autoptr (GError) cause = NULL;
  GDBusConnection *bus = desktop_get_bus (request, error);
  GVariant *reply;

  if (bus == NULL)
    return NULL;

  reply = g_dbus_connection_call_sync (
      bus, peer->name, peer->path, peer->interface, method, held, (const GVariantType *) reply_type,
      peer->flags, bus_get_timeout (request), mcp_request_get_cancellable (request), &cause);
  if (reply == NULL)
    {
      bus_explain_error (request, peer->name, &cause);
      g_propagate_error (error, g_steal_pointer (&cause));
    }

  return reply;
}

DesktopRound *
desktop_round_new (Desktop *desktop, McpRequest *request, GError **error)
{
  GDBusConnection *bus = desktop_get_bus (request, error);
  DesktopRound *self;

  if (bus == NULL)
    return NULL;

  self = g_new0 (DesktopRound, 1);
  self->request = request;
  self->bus = bus;
  self->context = g_main_context_new ();
  self->deadline = g_get_monotonic_time () +
                   (gint64) (MIN (desktop->reply_timeout * 1000, bus_get_timeout (request)) * 1000);
  return self;
}

static void
on_round_reply (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  g_autofree RoundCall *call = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_finish (G_DBUS_CONNECTION (bus), result, &error);

  call->round->n_pending--;
  if (reply != NULL)
    {
      call->func (call->round, &call->peer, reply, call->entry);
      return;
    }

  bus_explain_error (NULL, call->peer.name, &error);
  json_object_set_string_member (call->entry, "error", error->message);
}

void
desktop_round_call (DesktopRound *self,
                    const DesktopPeer *peer,
                    const char *method,
                    GVariant *parameters,
                    const char *reply_type,
                    DesktopReplyFunc func,
                    JsonObject *entry)
{
  RoundCall call = { self, *peer, func, entry };
  gint64 left = (self->deadline - g_get_monotonic_time ()) / 1000;

  self->n_pending++;
  g_main_context_push_thread_default (self->context);
  g_dbus_connection_call (self->bus, peer->name, peer->path, peer->interface, method, parameters,
                          G_VARIANT_TYPE (reply_type), peer->flags, (int) MAX (left, 1),
                          mcp_request_get_cancellable (self->request), on_round_reply,
                          g_memdup2 (&call, sizeof call));
  g_main_context_pop_thread_default (self->context);
}

McpRequest *
desktop_round_get_request (DesktopRound *self)
{
  return self->request;
}

void
desktop_round_finish (DesktopRound *self)
{
  while (self->n_pending > 0)
    g_main_context_iteration (self->context, TRUE);

  g_main_context_unref (self->context);
  g_free (self);
}
