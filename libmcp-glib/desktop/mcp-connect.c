/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-desktop-private.h"

#include "client/mcp-client-error.h"
#include "client/mcp-client-stream-transport-private.h"
#include "runtime/mcp-timer-private.h"

#include <gio/gdesktopappinfo.h>
#include <gio/gunixfdlist.h>
#include <glib/gi18n-lib.h>

#define START_SECONDS 30

typedef struct
{
  char *id;
  char *path;
  double timeout;
  GDBusConnection *bus;
  GCancellable *stop;
  GSource *limit; /* fires at the deadline, or when the caller cancels */
  gboolean waited_for_startup;
} Attempt;

static void call_connect (GTask *task);

static void
attempt_free (gpointer data)
{
  Attempt *self = data;

  g_source_destroy (self->limit);
  g_source_unref (self->limit);
  g_object_unref (self->stop);
  g_clear_object (&self->bus);
  g_free (self->path);
  g_free (self->id);
  g_free (self);
}

static gboolean
on_limit (gpointer data)
{
  g_cancellable_cancel (data);
  return G_SOURCE_REMOVE;
}

static gboolean
is_not_exported (const GError *error)
{
  return g_error_matches (error, G_DBUS_ERROR, G_DBUS_ERROR_UNKNOWN_METHOD) ||
         g_error_matches (error, G_DBUS_ERROR, G_DBUS_ERROR_UNKNOWN_INTERFACE) ||
         g_error_matches (error, G_DBUS_ERROR, G_DBUS_ERROR_UNKNOWN_OBJECT);
}

static void
fail (GTask *task, GError *cause)
{
  Attempt *self = g_task_get_task_data (task);

  g_dbus_error_strip_remote_error (cause);

  if (g_cancellable_is_cancelled (self->stop))
    g_task_return_new_error (task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT,
                             _ ("%s did not answer within %g s"),
                             self->bus != NULL ? self->id : _ ("The session bus"), self->timeout);
  else if (self->bus == NULL)
    g_task_return_new_error (task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                             _ ("Cannot reach the session bus (DBUS_SESSION_BUS_ADDRESS): %s"),
                             cause->message);
  else if (g_error_matches (cause, G_DBUS_ERROR, G_DBUS_ERROR_SERVICE_UNKNOWN))
    g_task_return_new_error (
        task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
        _ ("%s is not running, and no D-Bus service file says how to start it"), self->id);
  else if (is_not_exported (cause))
    g_task_return_new_error (task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                             _ ("%s does not offer an MCP server"), self->id);
  else
    g_task_return_new_error (task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                             _ ("Cannot connect to %s: %s"), self->id, cause->message);
}

static GIOStream *
take_stream (GVariant *reply, GUnixFDList *fds, GError **error)
{
  int index;
  int fd;

  g_variant_get (reply, "(h)", &index);
  if (fds == NULL || index < 0 || index >= g_unix_fd_list_get_length (fds))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("The reply carries no file descriptor"));
      return NULL;
    }

  fd = g_unix_fd_list_get (fds, index, error);
  return fd >= 0 ? mcp_stream_new_for_socket (fd, error) : NULL;
}

static void
on_started_up (GObject *bus, GAsyncResult *result, gpointer task)
{
  call_connect (task);
}

static void
on_connected (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Attempt *self = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (GUnixFDList) fds = NULL;
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_with_unix_fd_list_finish (self->bus, &fds, result, &error);
  GIOStream *stream = reply != NULL ? take_stream (reply, fds, &error) : NULL;

  if (stream != NULL)
    {
      g_task_return_pointer (task, stream, g_object_unref);
    }
  else if (is_not_exported (error) && !self->waited_for_startup)
    {
      /* A GApplication takes its name before it starts up and exports. Its actions are there from
       * the first, but are listed by its main loop, so that answer means that start-up is over. */
      self->waited_for_startup = TRUE;
      g_dbus_connection_call (self->bus, self->id, self->path, "org.gtk.Actions", "List", NULL,
                              NULL, G_DBUS_CALL_FLAGS_NONE, G_MAXINT, self->stop, on_started_up,
                              g_object_ref (task));
    }
  else
    {
      fail (task, error);
    }
}

/* Takes over @task. */
static void
call_connect (GTask *task)
{
  Attempt *self = g_task_get_task_data (task);

  g_dbus_connection_call_with_unix_fd_list (self->bus, self->id, self->path, MCP_EXPORT_INTERFACE,
                                            "Connect", NULL, G_VARIANT_TYPE ("(h)"),
                                            G_DBUS_CALL_FLAGS_NONE, G_MAXINT, NULL, self->stop,
                                            on_connected, task);
}

static void
on_bus_ready (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Attempt *self = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;

  self->bus = g_dbus_connection_new_for_address_finish (result, &error);
  if (self->bus != NULL)
    call_connect (g_steal_pointer (&task));
  else
    fail (task, error);
}

static Attempt *
attempt_new (const char *id, double timeout, GCancellable *cancellable, GMainContext *context)
{
  g_autoptr (GSource) cancelled = g_cancellable_source_new (cancellable);
  Attempt *self = g_new0 (Attempt, 1);

  self->id = g_strdup (id);
  self->path = g_strconcat ("/", id, NULL);
  g_strdelimit (g_strdelimit (self->path, ".", '/'), "-", '_');
  self->timeout = timeout;
  self->stop = g_cancellable_new ();

  self->limit = g_timeout_source_new (MIN (mcp_seconds_to_span (timeout) / 1000, G_MAXINT));
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (self->limit, cancelled);
  g_source_set_callback (self->limit, on_limit, self->stop, NULL);
  g_source_attach (self->limit, context);
  return self;
}

/**
 * mcp_connect_to_application_async:
 * @application_id: the ID of an application that calls [method@Server.export]
 * @timeout: the longest wait in seconds, which includes starting the application
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Asks an application for a connection to its server, through the bus that
 * [func@find_session_bus] finds. D-Bus starts the application if it has a service file.
 */
void
mcp_connect_to_application_async (const char *application_id,
                                  double timeout,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *address = NULL;
  Attempt *self;

  g_return_if_fail (application_id != NULL);
  g_return_if_fail (timeout > 0);

  task = g_task_new (NULL, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_connect_to_application_async);

  if (g_application_id_is_valid (application_id))
    address = mcp_find_session_bus (&error);
  else
    g_set_error (&error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("“%s” is not an application ID, such as org.example.Notes"), application_id);

  if (address == NULL)
    {
      g_task_return_new_error (task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE, "%s",
                               error->message);
      return;
    }

  self = attempt_new (application_id, timeout, cancellable, g_task_get_context (task));
  g_task_set_task_data (task, self, attempt_free);
  g_dbus_connection_new_for_address (address,
                                     G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                         G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                     NULL, self->stop, on_bus_ready, g_steal_pointer (&task));
}

/**
 * mcp_connect_to_application_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [func@connect_to_application_async]. It fails with [error@ClientError.UNREACHABLE],
 * [error@ClientError.TIMEOUT] or %G_IO_ERROR_CANCELLED.
 *
 * Returns: (transfer full): a stream for [ctor@Client.new_for_stream], or %NULL on error
 */
GIOStream *
mcp_connect_to_application_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, NULL), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

/**
 * mcp_connect_to_application:
 * @application_id: the ID of an application that calls [method@Server.export]
 * @timeout: the longest wait in seconds, which includes starting the application
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [func@connect_to_application_async].
 *
 * Returns: (transfer full): a stream for [ctor@Client.new_for_stream], or %NULL on error
 */
GIOStream *
mcp_connect_to_application (const char *application_id,
                            double timeout,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) result = NULL;

  g_return_val_if_fail (application_id != NULL, NULL);
  g_return_val_if_fail (timeout > 0, NULL);

  g_main_context_push_thread_default (context);
  mcp_connect_to_application_async (application_id, timeout, cancellable, store_result, &result);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);

  return mcp_connect_to_application_finish (result, error);
}

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  GIOStream *stream = mcp_connect_to_application_finish (result, &error);

  if (stream != NULL)
    g_task_return_pointer (task, stream, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void
open_stream (const char *id, GTask *task)
{
  mcp_connect_to_application_async (id, START_SECONDS, g_task_get_cancellable (task), on_opened,
                                    g_object_ref (task));
}

/**
 * mcp_client_new_for_application:
 * @application_id: the ID of an application that calls [method@Server.export]
 *
 * Creates a client that connects as [func@connect_to_application_async] does, when it is opened.
 *
 * Returns: (transfer full): the client
 *
 * Since: 1.2
 */
McpClient *
mcp_client_new_for_application (const char *application_id)
{
  g_return_val_if_fail (application_id != NULL, NULL);

  return mcp_client_new_for_transport (
      mcp_client_stream_transport_new_for_opener (open_stream, application_id));
}

/**
 * mcp_list_applications:
 *
 * Finds the applications that offer a server, which their desktop files say with
 * `Implements=org.mcpglib.Server1`. This reads files.
 *
 * Returns: (transfer full) (element-type GAppInfo): the applications
 *
 * Since: 1.2
 */
GList *
mcp_list_applications (void)
{
  return g_desktop_app_info_get_implementations (MCP_EXPORT_INTERFACE);
}
