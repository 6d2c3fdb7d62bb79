/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "portal-request.h"

#include <mcp-glib.h>

#define REQUEST "org.freedesktop.portal.Request"

typedef struct
{
  char *owner;  /* of the portal */
  char *handle; /* NULL until the method has returned */
  guint subscription;
  guint watch;
  GSource *cancelled;
  GHashTable *early; /* "SENDER PATH" → a Response that came before that */
} Wait;

static void
wait_free (gpointer data)
{
  Wait *self = data;

  g_hash_table_unref (self->early);
  g_free (self->handle);
  g_free (self->owner);
  g_free (self);
}

/* Takes @error, which is for when there is no @response, and the reference that waiting holds. */
static void
end (GTask *task, GVariant *response, GError *error)
{
  Wait *self = g_task_get_task_data (task);
  g_autoptr (GVariant) results = NULL;
  guint code = 0;

  g_dbus_connection_signal_unsubscribe (g_task_get_source_object (task), self->subscription);
  g_clear_handle_id (&self->watch, g_bus_unwatch_name);
  if (self->cancelled != NULL)
    g_source_destroy (self->cancelled);
  g_clear_pointer (&self->cancelled, g_source_unref);

  if (response != NULL)
    g_variant_get (response, "(u@a{sv})", &code, &results);

  /* Portals give either code for a no, and the second also when they fail. */
  if (error != NULL)
    g_task_return_error (task, error);
  else if (code != 0)
    g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_DENIED,
                             code == 1 ? "The user refused" : "The user or the desktop refused");
  else
    g_task_return_pointer (task, g_steal_pointer (&results), (GDestroyNotify) g_variant_unref);
  g_object_unref (task);
}

static void
on_response (GDBusConnection *bus,
             const char *sender,
             const char *path,
             const char *interface,
             const char *name,
             GVariant *parameters,
             gpointer task)
{
  Wait *self = g_task_get_task_data (task);

  if (!g_variant_is_of_type (parameters, G_VARIANT_TYPE ("(ua{sv})")))
    return;

  if (self->handle == NULL)
    g_hash_table_insert (self->early, g_strjoin (" ", sender, path, NULL),
                         g_variant_ref (parameters));
  else if (g_str_equal (path, self->handle) && g_strcmp0 (sender, self->owner) == 0)
    end (task, parameters, NULL);
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer task)
{
  Wait *self = g_task_get_task_data (task);

  g_dbus_connection_call (g_task_get_source_object (task), self->owner, self->handle, REQUEST,
                          "Close", NULL, NULL, G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, NULL,
                          NULL);
  end (task, NULL,
       g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "The request was given up"));
  return G_SOURCE_REMOVE;
}

static void
on_vanished (GDBusConnection *bus, const char *name, gpointer task)
{
  end (task, NULL,
       g_error_new_literal (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                            "The portal has gone without an answer"));
}

static void
on_returned (GObject *bus, GAsyncResult *result, gpointer task)
{
  Wait *self = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (GDBusMessage) reply =
      g_dbus_connection_send_message_with_reply_finish (G_DBUS_CONNECTION (bus), result, &error);
  g_autofree char *key = NULL;

  if (reply != NULL && !g_dbus_message_to_gerror (reply, &error) &&
      !g_str_equal (g_dbus_message_get_signature (reply), "o"))
    error = g_error_new_literal (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, "The portal gave no Request");
  if (error != NULL)
    {
      end (task, NULL, error);
      return;
    }

  g_variant_get (g_dbus_message_get_body (reply), "(o)", &self->handle);
  self->owner = g_strdup (g_dbus_message_get_sender (reply));
  key = g_strjoin (" ", self->owner, self->handle, NULL);
  if (g_hash_table_contains (self->early, key))
    {
      end (task, g_hash_table_lookup (self->early, key), NULL);
      return;
    }

  self->watch =
      g_bus_watch_name_on_connection (G_DBUS_CONNECTION (bus), self->owner,
                                      G_BUS_NAME_WATCHER_FLAGS_NONE, NULL, on_vanished, task, NULL);
  self->cancelled = g_cancellable_source_new (g_task_get_cancellable (task));
  g_source_set_callback (self->cancelled, G_SOURCE_FUNC (on_cancelled), task, NULL);
  g_source_attach (self->cancelled, g_task_get_context (task));
}

void
portal_request_async (GDBusConnection *bus,
                      const char *name,
                      const char *path,
                      const char *interface,
                      const char *method,
                      GVariant *parameters,
                      GCancellable *cancellable,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  g_autoptr (GDBusMessage) message = g_dbus_message_new_method_call (name, path, interface, method);
  GTask *task = g_task_new (bus, cancellable, callback, user_data);
  Wait *self = g_new0 (Wait, 1);

  g_task_set_source_tag (task, portal_request_async);
  g_task_set_task_data (task, self, wait_free);
  self->early =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
  self->subscription =
      g_dbus_connection_signal_subscribe (bus, NULL, REQUEST, "Response", NULL, NULL,
                                          G_DBUS_SIGNAL_FLAGS_NONE, on_response, task, NULL);

  /* This part is not cancelled, or the Request would be unknown and could not be closed. */
  g_dbus_message_set_body (message, parameters);
  g_dbus_connection_send_message_with_reply (bus, message, G_DBUS_SEND_MESSAGE_FLAGS_NONE, -1, NULL,
                                             NULL, on_returned, task);
}

GVariant *
portal_request_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
