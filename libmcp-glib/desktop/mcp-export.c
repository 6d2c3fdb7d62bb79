/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-desktop-private.h"

#include "server/mcp-session-private.h"

#include <errno.h>
#include <gio/gunixfdlist.h>
#include <glib/gi18n-lib.h>
#include <sys/socket.h>

#define MAX_SESSIONS 64
#define EXPORT_KEY "mcp-export"

static const char introspection[] =
    "<node><interface name='" MCP_EXPORT_INTERFACE "'>"
    "<method name='Connect'><arg name='socket' type='h' direction='out'/></method>"
    "</interface></node>";

/* Belongs to its application, if it has one, and is listed in the data of its server. */
typedef struct
{
  GApplication *application; /* nullable */
  McpServer *server;
  GDBusConnection *connection;
  guint registration;
  GPtrArray *sessions;
} Export;

static void
on_session_closed (McpSession *session, Export *self)
{
  g_ptr_array_remove_fast (self->sessions, session);
  if (self->application != NULL)
    g_application_release (self->application);
}

static GUnixFDList *
open_session (Export *self, GError **error)
{
  g_autoptr (GUnixFDList) theirs = NULL;
  g_autoptr (GIOStream) ours = NULL;
  McpSession *session;
  int fds[2];

  if (self->sessions->len >= MAX_SESSIONS)
    {
      g_set_error (error, G_DBUS_ERROR, G_DBUS_ERROR_LIMITS_EXCEEDED,
                   "The application has reached its limit of %d sessions", MAX_SESSIONS);
      return NULL;
    }

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
    {
      g_set_error (error, G_DBUS_ERROR, G_DBUS_ERROR_FAILED, "Cannot make a socket: %s",
                   g_strerror (errno));
      return NULL;
    }

  theirs = g_unix_fd_list_new_from_array (&fds[1], 1);
  ours = mcp_stream_new_for_socket (fds[0], error);
  if (ours == NULL)
    return NULL;

  session = mcp_server_serve (self->server, ours);
  g_ptr_array_add (self->sessions, session);
  g_signal_connect (session, "closed", G_CALLBACK (on_session_closed), self);
  if (self->application != NULL)
    g_application_hold (self->application);
  return g_steal_pointer (&theirs);
}

static void
on_method_call (GDBusConnection *connection,
                const char *sender,
                const char *object_path,
                const char *interface_name,
                const char *method_name,
                GVariant *parameters,
                GDBusMethodInvocation *invocation,
                gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GUnixFDList) fds = open_session (user_data, &error);

  if (fds == NULL)
    g_dbus_method_invocation_return_gerror (invocation, error);
  else
    g_dbus_method_invocation_return_value_with_unix_fd_list (invocation, g_variant_new ("(h)", 0),
                                                             fds);
}

static gboolean
export_register (Export *self, GDBusConnection *connection, const char *path, GError **error)
{
  static const GDBusInterfaceVTable vtable = { on_method_call };
  g_autoptr (GDBusNodeInfo) node = g_dbus_node_info_new_for_xml (introspection, NULL);

  self->connection = g_object_ref (connection);
  self->registration = g_dbus_connection_register_object (connection, path, node->interfaces[0],
                                                          &vtable, self, NULL, error);
  return self->registration != 0;
}

static void
export_start (Export *self)
{
  GApplication *application = self->application;
  g_autoptr (GError) error = NULL;

  if (self->connection != NULL || !g_application_get_is_registered (application) ||
      g_application_get_is_remote (application))
    return;

  if (g_application_get_dbus_connection (application) == NULL)
    g_message (_ ("The application is not on a session bus, so no MCP client can reach it"));
  else if (!export_register (self, g_application_get_dbus_connection (application),
                             g_application_get_dbus_object_path (application), &error))
    g_warning ("Cannot export the MCP server: %s", error->message);
}

/* After g_application_quit(), the main context is not iterated again. */
static void
export_stop (Export *self)
{
  if (self->registration != 0)
    g_dbus_connection_unregister_object (self->connection, self->registration);
  self->registration = 0;
  g_clear_object (&self->connection);

  while (self->sessions->len > 0)
    {
      g_autoptr (McpSession) session = g_ptr_array_steal_index_fast (self->sessions, 0);

      g_signal_handlers_disconnect_by_data (session, self);
      mcp_session_close_now (session);
      if (self->application != NULL)
        g_application_release (self->application);
    }
}

static void
export_free (gpointer data)
{
  Export *self = data;
  GList *exports = g_object_get_data (G_OBJECT (self->server), EXPORT_KEY);

  g_object_set_data (G_OBJECT (self->server), EXPORT_KEY, g_list_remove (exports, self));
  g_signal_handlers_disconnect_by_data (self->server, self);
  self->application = NULL;
  export_stop (self);
  g_ptr_array_unref (self->sessions);
  g_object_unref (self->server);
  g_free (self);
}

static void
export_end (Export *self)
{
  export_stop (self);
  if (self->application == NULL)
    {
      export_free (self);
      return;
    }

  g_signal_handlers_disconnect_by_data (self->application, self);
  g_object_set_data (G_OBJECT (self->application), EXPORT_KEY, NULL);
}

static Export *
export_new (McpServer *server, GApplication *application)
{
  GList *exports = g_object_get_data (G_OBJECT (server), EXPORT_KEY);
  Export *self = g_new0 (Export, 1);

  self->application = application;
  self->server = g_object_ref (server);
  self->sessions = g_ptr_array_new_with_free_func (g_object_unref);
  g_object_set_data (G_OBJECT (server), EXPORT_KEY, g_list_prepend (exports, self));
  g_signal_connect_swapped (server, "closed", G_CALLBACK (export_end), self);
  return self;
}

/**
 * mcp_server_export:
 * @self: a server on the main context of @application
 * @application: an application with an ID
 *
 * Lets clients reach @self through the bus name of @application, as `mcp-glib connect --app ID` and
 * [func@connect_to_application] do. Call it before [method@Gio.Application.run] or during
 * [signal@Gio.Application::startup]. Only the primary instance exports anything.
 *
 * @application keeps @self alive. Each session holds @application, as
 * [method@Gio.Application.hold] does, and there can be 64 at a time. When @application shuts down
 * all the same, pending calls are answered with `shutdown`.
 *
 * It takes the place of a server that @application had.
 *
 * Whoever may talk to the application's name on the session bus may connect.
 */
void
mcp_server_export (McpServer *self, GApplication *application)
{
  Export *export;

  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (G_IS_APPLICATION (application));
  g_return_if_fail (g_application_get_application_id (application) != NULL);

  export = export_new (self, application);
  if (g_object_get_data (G_OBJECT (application), EXPORT_KEY) != NULL)
    export_end (g_object_get_data (G_OBJECT (application), EXPORT_KEY));
  g_object_set_data_full (G_OBJECT (application), EXPORT_KEY, export, export_free);

  g_signal_connect_swapped (application, "notify::is-registered", G_CALLBACK (export_start),
                            export);
  g_signal_connect_swapped (application, "shutdown", G_CALLBACK (export_stop), export);
  export_start (export);
}

/**
 * mcp_server_export_on_connection:
 * @self: a server on the thread-default main context
 * @connection: a connection that can pass file descriptors
 * @object_path: where to export it
 * @error: return location for an error
 *
 * Is [method@Server.export] for a program that has no [class@Gio.Application]. Clients find it by a
 * bus name that the program owns, such as `org.example.Tools`, if @object_path is that name with
 * slashes. The export keeps @self alive.
 *
 * Returns: `FALSE` if a server is exported there already
 *
 * Since: 1.2
 */
gboolean
mcp_server_export_on_connection (McpServer *self,
                                 GDBusConnection *connection,
                                 const char *object_path,
                                 GError **error)
{
  Export *export;

  g_return_val_if_fail (MCP_IS_SERVER (self), FALSE);
  g_return_val_if_fail (G_IS_DBUS_CONNECTION (connection), FALSE);
  g_return_val_if_fail (object_path != NULL && g_variant_is_object_path (object_path), FALSE);

  export = export_new (self, NULL);
  if (export_register (export, connection, object_path, error))
    return TRUE;

  export_free (export);
  return FALSE;
}

/**
 * mcp_server_unexport:
 * @self: a server
 *
 * Ends its exports and their sessions, as [method@Server.close] does too. It can be exported again.
 *
 * Since: 1.2
 */
void
mcp_server_unexport (McpServer *self)
{
  g_autoptr (McpServer) guard = NULL;
  GList *exports;

  g_return_if_fail (MCP_IS_SERVER (self));

  guard = g_object_ref (self);
  while ((exports = g_object_get_data (G_OBJECT (guard), EXPORT_KEY)) != NULL)
    export_end (exports->data);
}
