/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Properties as resources, each named like its property. */

#include "config.h"

#include "dbus-module.h"

#include <glib/gi18n-lib.h>

static JsonNode *
convert_reply (GVariant *reply, gpointer info)
{
  g_autoptr (GVariant) value = g_variant_get_child_value (reply, 0);

  return mcp_variant_to_json (value);
}

static gboolean
read_property (McpRequest *request, gpointer user_data, GError **error)
{
  Service *self = user_data;
  const char *name = strrchr (mcp_request_get_name (request), '/') + 1;

  service_call (self, request, BUS_PROPERTIES, "Get", g_variant_new ("(ss)", self->interface, name),
                G_VARIANT_TYPE ("(v)"), convert_reply, NULL, g_free);
  return TRUE;
}

static gboolean
is_readable (GDBusPropertyInfo *info)
{
  /* The specification allows a hyphen in the name of a property, and advises against it. */
  return info != NULL && (info->flags & G_DBUS_PROPERTY_INFO_FLAGS_READABLE) != 0 &&
         g_regex_match_simple ("^[A-Za-z0-9_-]+$", info->name, G_REGEX_DOLLAR_ENDONLY, 0) &&
         is_usable_signature (info->signature);
}

static void
offer_property (Service *self, GDBusPropertyInfo *info)
{
  g_autofree char *uri =
      g_strdup_printf ("dbus://%s%s/%s/%s", self->name, self->path[1] != '\0' ? self->path : "",
                       self->interface, info->name);
  g_autofree char *description =
      g_strdup_printf ("The D-Bus property %s.%s of %s", self->interface, info->name, self->name);
  g_autoptr (McpResource) resource = mcp_resource_new (uri, info->name, "application/json");
  g_autoptr (GError) error = NULL;

  mcp_feature_set_description (MCP_FEATURE (resource), description);
  if (mcp_plugin_add_resource (self->plugin, resource, read_property, self, NULL, &error))
    g_ptr_array_add (self->features, g_steal_pointer (&resource));
  else
    service_report (self, "%s: %s", info->name, error->message);
}

void
service_offer_properties (Service *self, GDBusInterfaceInfo *interface)
{
  g_auto (GStrv) chosen = mcp_plugin_dup_setting_strv (self->plugin, "properties");

  if (!json_object_has_member (mcp_plugin_get_settings (self->plugin), "properties"))
    for (gsize i = 0; interface->properties != NULL && interface->properties[i] != NULL; i++)
      if (is_readable (interface->properties[i]))
        offer_property (self, interface->properties[i]);

  for (gsize i = 0; chosen[i] != NULL; i++)
    {
      GDBusPropertyInfo *info = g_dbus_interface_info_lookup_property (interface, chosen[i]);

      if (is_readable (info))
        offer_property (self, info);
      else
        service_report (self, _ ("%s has no readable property %s"), self->interface, chosen[i]);
    }
}

/* Of the property @name, or of all. */
static void
notify (Service *self, const char *name)
{
  for (guint i = 0; i < self->features->len; i++)
    {
      McpFeature *feature = g_ptr_array_index (self->features, i);

      if (MCP_IS_RESOURCE (feature) &&
          (name == NULL || g_str_equal (name, mcp_feature_get_name (feature))))
        mcp_server_notify_resource_updated (mcp_plugin_get_server (self->plugin),
                                            mcp_resource_get_uri (MCP_RESOURCE (feature)));
    }
}

void
service_notify_properties (Service *self)
{
  notify (self, NULL);
}

static void
on_properties_changed (GDBusConnection *bus,
                       const char *sender,
                       const char *path,
                       const char *interface,
                       const char *signal_name,
                       GVariant *parameters,
                       gpointer user_data)
{
  g_autoptr (GVariantIter) changed = NULL;
  g_autoptr (GVariantIter) invalidated = NULL;
  const char *name;

  if (!g_variant_is_of_type (parameters, G_VARIANT_TYPE ("(sa{sv}as)")))
    return;

  g_variant_get (parameters, "(&sa{sv}as)", NULL, &changed, &invalidated);
  while (g_variant_iter_next (changed, "{&sv}", &name, NULL))
    notify (user_data, name);
  while (g_variant_iter_next (invalidated, "&s", &name))
    notify (user_data, name);
}

/* Of no one, if @owner is NULL. */
void
service_watch_properties (Service *self, const char *owner)
{
  if (self->subscription != 0)
    g_dbus_connection_signal_unsubscribe (self->bus, self->subscription);
  self->subscription = 0;

  if (owner != NULL)
    self->subscription = g_dbus_connection_signal_subscribe (
        self->bus, owner, BUS_PROPERTIES, "PropertiesChanged", self->path, self->interface,
        G_DBUS_SIGNAL_FLAGS_NONE, on_properties_changed, self, NULL);
}
