/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Follows a service, and its bus, as they come and go. */

#include "config.h"

#include "dbus-module.h"
#include "dbus-schemas.h"

#include <glib/gi18n-lib.h>

#define SET_UP_TIMEOUT_MS 10000
/* Many services take their name before they export their objects. Each pause doubles. */
#define FIRST_PAUSE_MS 50
#define MAX_ATTEMPTS 8
/* Before connecting to the bus again. */
#define FIRST_BACK_OFF 0.5
#define LAST_BACK_OFF 16.0

static gboolean introspect (gpointer data);
static gboolean connect_to_bus (gpointer data);

static void
finish_loading (Service *self, const GError *error)
{
  if (!self->loading)
    return;

  self->loading = FALSE;
  mcp_plugin_finish_load (self->plugin, error);
}

/* The callback of the attempt then sees G_IO_ERROR_CANCELLED, and must not touch @self. */
static void
stop_attempt (Service *self)
{
  g_cancellable_cancel (self->attempt);
  g_clear_object (&self->attempt);

  if (self->timer != NULL)
    g_source_destroy (self->timer);
  g_clear_pointer (&self->timer, g_source_unref);
}

static void
start_timer (Service *self, guint milliseconds, GSourceFunc func)
{
  self->timer = g_timeout_source_new (milliseconds);
  g_source_set_callback (self->timer, func, self, NULL);
  g_source_attach (self->timer, g_main_context_get_thread_default ());
}

static void
withdraw (Service *self)
{
  service_notify_properties (self);
  for (guint i = 0; i < self->features->len; i++)
    mcp_plugin_remove (self->plugin, g_ptr_array_index (self->features, i));
  g_ptr_array_set_size (self->features, 0);
}

static gboolean
offer (Service *self, GVariant *reply, GError **error)
{
  g_autoptr (GDBusNodeInfo) node = NULL;
  GDBusInterfaceInfo *interface;
  const char *xml;

  g_variant_get (reply, "(&s)", &xml);
  node = g_dbus_node_info_new_for_xml (xml, error);
  if (node == NULL)
    return FALSE;

  interface = g_dbus_node_info_lookup_interface (node, self->interface);
  if (interface == NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The object has no interface %s"),
                   self->interface);
      return FALSE;
    }

  withdraw (self);
  service_offer_methods (self, interface);
  service_offer_properties (self, interface);
  service_offer_signals (self, interface);
  service_notify_properties (self);
  return TRUE;
}

static void
on_introspected (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  Service *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_finish (G_DBUS_CONNECTION (bus), result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  if (reply == NULL || !offer (self, reply, &error))
    {
      g_dbus_error_strip_remote_error (error);
      if (self->loading || self->n_attempts == MAX_ATTEMPTS)
        service_report (self, _ ("Cannot introspect %s at %s: %s"), self->name, self->path,
                        error->message);
      if (self->n_attempts < MAX_ATTEMPTS)
        start_timer (self, FIRST_PAUSE_MS << (self->n_attempts - 1), introspect);
    }

  finish_loading (self, NULL);
}

static gboolean
introspect (gpointer data)
{
  Service *self = data;

  stop_attempt (self);
  self->attempt = g_cancellable_new ();
  self->n_attempts++;
  g_dbus_connection_call (self->bus, self->name, self->path, "org.freedesktop.DBus.Introspectable",
                          "Introspect", NULL, G_VARIANT_TYPE ("(s)"),
                          G_DBUS_CALL_FLAGS_NO_AUTO_START, SET_UP_TIMEOUT_MS, self->attempt,
                          on_introspected, self);
  return G_SOURCE_REMOVE;
}

static void
on_appeared (GDBusConnection *bus, const char *name, const char *owner, gpointer user_data)
{
  Service *self = user_data;

  g_free (self->owner);
  self->owner = g_strdup (owner);
  service_watch_properties (self, owner);
  self->n_attempts = 0;
  introspect (self);
}

static void
on_vanished (GDBusConnection *bus, const char *name, gpointer user_data)
{
  Service *self = user_data;

  stop_attempt (self);
  service_watch_properties (self, NULL);
  if (!self->activate)
    withdraw (self);

  if (self->loading)
    service_report (self, _ ("%s is not on the bus; its tools will appear when it does"), name);
  finish_loading (self, NULL);
}

static void
stop_following (Service *self)
{
  stop_attempt (self);
  g_clear_handle_id (&self->watch, g_bus_unwatch_name);
  service_watch_properties (self, NULL);
  if (self->bus != NULL)
    g_signal_handlers_disconnect_by_data (self->bus, self);
}

/* While the plugin loads, it is the loader that tries again. */
static void
connect_later (Service *self, const char *cause)
{
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, cause);

  stop_following (self);
  if (self->loading)
    finish_loading (self, error);
  else
    start_timer (self,
                 (guint) (1000 * mcp_back_off (self->n_attempts, FIRST_BACK_OFF, LAST_BACK_OFF)),
                 connect_to_bus);
}

static void
on_closed (GDBusConnection *bus, gboolean vanished, const GError *error, Service *self)
{
  const char *cause = _ ("The bus has closed the connection");

  if (!self->loading)
    service_report (self, "%s", cause);

  withdraw (self);
  self->n_attempts = 0;
  connect_later (self, cause);
}

static gboolean
on_set_up_timeout (gpointer data)
{
  Service *self = data;
  g_autofree char *cause =
      g_strdup_printf (_ ("The bus did not answer within %d s"), SET_UP_TIMEOUT_MS / 1000);

  /* A service that is slow to start may still come. */
  if (self->watch != 0)
    on_vanished (self->bus, self->name, self);
  else
    connect_later (self, cause);

  return G_SOURCE_REMOVE;
}

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Service *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GDBusConnection) bus = g_dbus_connection_new_for_address_finish (result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  if (bus == NULL)
    {
      g_prefix_error_literal (&error, _ ("Cannot reach the bus: "));
      connect_later (self, error->message);
      return;
    }

  g_set_object (&self->bus, bus);
  if (g_dbus_connection_is_closed (bus))
    {
      connect_later (self, _ ("The bus has closed the connection"));
      return;
    }

  g_signal_connect (bus, "closed", G_CALLBACK (on_closed), self);
  self->watch = g_bus_watch_name_on_connection (bus, self->name,
                                                self->activate ? G_BUS_NAME_WATCHER_FLAGS_AUTO_START
                                                               : G_BUS_NAME_WATCHER_FLAGS_NONE,
                                                on_appeared, on_vanished, self, NULL);
}

static gboolean
connect_to_bus (gpointer data)
{
  Service *self = data;

  stop_attempt (self);
  self->attempt = g_cancellable_new ();
  self->n_attempts++;
  start_timer (self, SET_UP_TIMEOUT_MS, on_set_up_timeout);
  g_dbus_connection_new_for_address (self->address,
                                     G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                         G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                     NULL, self->attempt, on_connected, self);
  return G_SOURCE_REMOVE;
}

static void
on_unload (McpPlugin *plugin, Service *self)
{
  stop_following (self);
  g_clear_object (&self->bus);
}

static void
service_free (gpointer data)
{
  Service *self = data;

  g_ptr_array_unref (self->features);
  g_free (self->owner);
  g_free (self->address);
  g_free (self->path);
  g_free (self);
}

static gboolean
check_setting (Service *self, const char *key, const char *value, gboolean valid, GError **error)
{
  if (valid)
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _ ("“%s” is not a valid D-Bus %s"),
               value, key);
  mcp_plugin_locate_error (self->plugin, NULL, key, error);
  return FALSE;
}

static Service *
service_new (McpPlugin *plugin, JsonObject *settings)
{
  Service *self = g_new0 (Service, 1);

  self->plugin = plugin;
  self->name = json_object_get_string_member (settings, "name");
  self->interface = json_object_get_string_member_with_default (settings, "interface", self->name);
  self->activate = json_object_get_boolean_member (settings, "activate");
  self->features = g_ptr_array_new_with_free_func (g_object_unref);

  if (json_object_has_member (settings, "path"))
    self->path = g_strdup (json_object_get_string_member (settings, "path"));
  else
    self->path =
        g_strdelimit (g_strdelimit (g_strconcat ("/", self->name, NULL), ".", '/'), "-", '_');

  g_object_set_data_full (G_OBJECT (plugin), "service", self, service_free);
  g_signal_connect (plugin, "unload", G_CALLBACK (on_unload), self);
  return self;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  Service *self = service_new (plugin, settings);

  if (!check_setting (self, "name", self->name,
                      g_dbus_is_name (self->name) && !g_dbus_is_unique_name (self->name), error) ||
      !check_setting (self, "path", self->path, g_variant_is_object_path (self->path), error) ||
      !check_setting (self, "interface", self->interface,
                      g_dbus_is_interface_name (self->interface), error))
    return FALSE;

  if (g_str_equal (json_object_get_string_member (settings, "bus"), "system"))
    self->address = g_dbus_address_get_for_bus_sync (G_BUS_TYPE_SYSTEM, NULL, error);
  else
    self->address = mcp_find_session_bus (error);
  if (self->address == NULL)
    return FALSE;

  self->loading = TRUE;
  mcp_plugin_defer_load (plugin);
  connect_to_bus (self);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
