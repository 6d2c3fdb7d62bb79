/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-bus.h"

struct _UiBus
{
  McpRequest *request;
  double reply_timeout;
  GDBusConnection *session;
  GDBusConnection *connection;
  GMainContext *context; /* the thread's default for as long as this lives */
  guint n_pending;
  GError *failure;
  guint subscription;
  gboolean has_event;
};

typedef struct
{
  UiBus *bus;
  UiReplyFunc func;
  gpointer data;
} Call;

G_LOCK_DEFINE_STATIC (shared);
static GDBusConnection *shared;

static char *
find_address (McpRequest *request, GError **error)
{
  static const DesktopPeer launcher = { "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus" };
  g_autoptr (GVariant) reply = NULL;
  char *address = g_strdup (g_getenv ("AT_SPI_BUS_ADDRESS"));

  if (address == NULL &&
      (reply = desktop_call (request, &launcher, "GetAddress", NULL, "(s)", error)) != NULL)
    g_variant_get (reply, "(s)", &address);
  return address;
}

/* GTK 3 and Qt send events only while someone has asked the registry for them. */
static void
ask_for_events (GDBusConnection *connection)
{
  static const char *const kinds[] = { "object:", "window:" };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    g_dbus_connection_call (connection, ATSPI_PREFIX "Registry", "/org/a11y/atspi/registry",
                            ATSPI_PREFIX "Registry", "RegisterEvent",
                            g_variant_new ("(sass)", kinds[i], NULL, ""), NULL,
                            G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL, NULL);
}

static GDBusConnection *
dup_connection (McpRequest *request, GError **error)
{
  GDBusConnection *connection = NULL;
  g_autofree char *address = NULL;

  G_LOCK (shared);
  if (shared != NULL && !g_dbus_connection_is_closed (shared))
    connection = g_object_ref (shared);
  G_UNLOCK (shared);

  if (connection != NULL || (address = find_address (request, error)) == NULL)
    return connection;

  connection =
      g_dbus_connection_new_for_address_sync (address,
                                              G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                  G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                              NULL, mcp_request_get_cancellable (request), error);
  if (connection == NULL)
    return NULL;

  ask_for_events (connection);
  G_LOCK (shared);
  g_set_object (&shared, connection);
  G_UNLOCK (shared);
  return connection;
}

UiBus *
ui_bus_new (Desktop *desktop, McpRequest *request, GError **error)
{
  GDBusConnection *session = desktop_get_bus (request, error);
  GDBusConnection *connection = session != NULL ? dup_connection (request, error) : NULL;
  UiBus *self;

  if (connection == NULL)
    return NULL;

  self = g_new (UiBus, 1);
  *self = (UiBus){ request, desktop->reply_timeout, session, connection, g_main_context_new () };
  g_main_context_push_thread_default (self->context);
  return self;
}

void
ui_bus_free (UiBus *self)
{
  ui_bus_wait (self, NULL);
  if (self->subscription != 0)
    g_dbus_connection_signal_unsubscribe (self->connection, self->subscription);

  /* GDBus frees what it has queued here only when that is dispatched. */
  while (g_main_context_iteration (self->context, FALSE))
    continue;

  g_main_context_pop_thread_default (self->context);
  g_main_context_unref (self->context);
  g_object_unref (self->connection);
  g_free (self);
}

McpRequest *
ui_bus_get_request (UiBus *self)
{
  return self->request;
}

static int
get_timeout (UiBus *self)
{
  return (int) MIN (self->reply_timeout * 1000, bus_get_timeout (self->request));
}

/* Turns an error that ends the whole request into one for a model. */
static gboolean
explain (GError **error)
{
  if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
           g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CLOSED) ||
           g_error_matches (*error, G_DBUS_ERROR, G_DBUS_ERROR_LIMITS_EXCEEDED);

  g_clear_error (error);
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_TIMEOUT,
                       "The application does not answer; it may be busy or frozen");
  return TRUE;
}

static void
on_reply (GObject *connection, GAsyncResult *result, gpointer user_data)
{
  g_autofree Call *call = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_finish (G_DBUS_CONNECTION (connection), result, &error);

  call->bus->n_pending--;
  if (call->bus->failure != NULL)
    return;

  if (reply != NULL)
    call->func (call->bus, reply, call->data);
  else if (explain (&error))
    call->bus->failure = g_steal_pointer (&error);
}

static void
start_call (GDBusConnection *connection,
            const DesktopPeer *peer,
            const char *method,
            GVariant *parameters,
            const char *reply_type,
            const Call *call)
{
  call->bus->n_pending++;
  g_dbus_connection_call (connection, peer->name, peer->path, peer->interface, method, parameters,
                          G_VARIANT_TYPE (reply_type), peer->flags, get_timeout (call->bus),
                          mcp_request_get_cancellable (call->bus->request), on_reply,
                          g_memdup2 (call, sizeof *call));
}

void
ui_bus_call (UiBus *self,
             const DesktopPeer *peer,
             const char *method,
             GVariant *parameters,
             const char *reply_type,
             UiReplyFunc func,
             gpointer data)
{
  start_call (self->connection, peer, method, parameters, reply_type, &(Call){ self, func, data });
}

void
ui_bus_call_session (UiBus *self,
                     const DesktopPeer *peer,
                     const char *method,
                     GVariant *parameters,
                     const char *reply_type,
                     UiReplyFunc func,
                     gpointer data)
{
  start_call (self->session, peer, method, parameters, reply_type, &(Call){ self, func, data });
}

gboolean
ui_bus_wait (UiBus *self, GError **error)
{
  while (self->n_pending > 0)
    g_main_context_iteration (self->context, TRUE);

  if (self->failure == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&self->failure));
  return FALSE;
}

GVariant *
ui_bus_call_sync (UiBus *self,
                  const DesktopPeer *peer,
                  const char *method,
                  GVariant *parameters,
                  const char *reply_type,
                  GError **error)
{
  GError *cause = NULL;
  GVariant *reply = g_dbus_connection_call_sync (
      self->connection, peer->name, peer->path, peer->interface, method, parameters,
      (const GVariantType *) reply_type, peer->flags, get_timeout (self),
      mcp_request_get_cancellable (self->request), &cause);

  if (reply != NULL)
    return reply;

  if (!explain (&cause))
    g_dbus_error_strip_remote_error (cause);
  g_propagate_error (error, cause);
  return NULL;
}

static void
on_signal (GDBusConnection *connection,
           const char *sender,
           const char *path,
           const char *interface,
           const char *name,
           GVariant *parameters,
           gpointer user_data)
{
  ((UiBus *) user_data)->has_event |= g_str_has_prefix (interface, ATSPI_PREFIX);
}

void
ui_bus_listen (UiBus *self, const char *sender)
{
  if (self->subscription != 0)
    g_dbus_connection_signal_unsubscribe (self->connection, self->subscription);

  self->subscription =
      g_dbus_connection_signal_subscribe (self->connection, sender, NULL, NULL, NULL, NULL,
                                          G_DBUS_SIGNAL_FLAGS_NONE, on_signal, self, NULL);
}

static gboolean
stop_waiting (gpointer user_data)
{
  return G_SOURCE_REMOVE;
}

gboolean
ui_bus_wait_for_event (UiBus *self, double seconds)
{
  g_autoptr (GSource) limit = g_timeout_source_new ((guint) (MAX (seconds, 0) * 1000));
  g_autoptr (GSource) cancelled =
      g_cancellable_source_new (mcp_request_get_cancellable (self->request));
  gboolean has_event;

  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (limit, cancelled);
  g_source_set_callback (limit, stop_waiting, NULL, NULL);
  g_source_attach (limit, self->context);
  while (!self->has_event && !g_source_is_destroyed (limit))
    g_main_context_iteration (self->context, TRUE);

  g_source_destroy (limit);
  has_event = self->has_event;
  self->has_event = FALSE;
  return has_event;
}
