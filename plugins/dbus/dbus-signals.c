/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Signals as resources, each with its latest emissions. */

#include "config.h"

#include "dbus-module.h"

#include <glib/gi18n-lib.h>

#define MAX_EMISSIONS 20

typedef struct
{
  Service *service;
  char *uri;
  GDBusConnection *bus;
  guint subscription;
  JsonArray *emissions; /* oldest first */
  gint64 count;
} Signal;

static void
signal_free (gpointer data)
{
  Signal *self = data;

  g_dbus_connection_signal_unsubscribe (self->bus, self->subscription);
  g_object_unref (self->bus);
  json_array_unref (self->emissions);
  g_free (self->uri);
  g_free (self);
}

static void
on_emitted (GDBusConnection *bus,
            const char *sender,
            const char *path,
            const char *interface,
            const char *name,
            GVariant *parameters,
            gpointer user_data)
{
  Signal *self = user_data;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *time = g_date_time_format_iso8601 (now);
  JsonObject *emission;

  if (g_strcmp0 (sender, self->service->owner) != 0)
    return;

  emission = json_object_new ();
  json_object_set_int_member (emission, "number", ++self->count);
  json_object_set_string_member (emission, "time", time);
  json_object_set_member (emission, "arguments", mcp_variant_to_json (parameters));
  json_array_add_object_element (self->emissions, emission);
  if (json_array_get_length (self->emissions) > MAX_EMISSIONS)
    json_array_remove_element (self->emissions, 0);

  mcp_server_notify_resource_updated (mcp_plugin_get_server (self->service->plugin), self->uri);
}

static gboolean
read_emissions (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (JsonNode) list =
      json_node_init_array (json_node_alloc (), ((Signal *) user_data)->emissions);

  mcp_request_return_structured (request, list);
  return TRUE;
}

static void
offer_signal (Service *service, const char *name)
{
  g_autofree char *description =
      g_strdup_printf ("The latest emissions of the D-Bus signal %s.%s of %s", service->interface,
                       name, service->name);
  g_autoptr (McpResource) resource = NULL;
  g_autoptr (GError) error = NULL;
  Signal *self = g_new0 (Signal, 1);

  self->service = service;
  self->uri =
      g_strdup_printf ("dbus://%s%s/%s/signals/%s", service->name,
                       service->path[1] != '\0' ? service->path : "", service->interface, name);
  self->bus = g_object_ref (service->bus);
  self->emissions = json_array_new ();
  self->subscription = g_dbus_connection_signal_subscribe (
      self->bus, service->owner, service->interface, name, service->path, NULL,
      G_DBUS_SIGNAL_FLAGS_NONE, on_emitted, self, NULL);

  resource = mcp_resource_new (self->uri, name, "application/json");
  mcp_feature_set_description (MCP_FEATURE (resource), description);
  if (mcp_plugin_add_resource (service->plugin, resource, read_emissions, self, signal_free,
                               &error))
    g_ptr_array_add (service->features, g_steal_pointer (&resource));
  else
    service_report (service, "%s: %s", name, error->message);
}

void
service_offer_signals (Service *self, GDBusInterfaceInfo *interface)
{
  g_auto (GStrv) chosen = mcp_plugin_dup_setting_strv (self->plugin, "signals");

  for (char **name = chosen; *name != NULL; name++)
    if (g_dbus_is_member_name (*name) &&
        g_dbus_interface_info_lookup_signal (interface, *name) != NULL)
      offer_signal (self, *name);
    else
      service_report (self, _ ("%s has no signal %s"), self->interface, *name);
}
