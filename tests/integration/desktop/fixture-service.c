/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What no real service does on demand: fixture-service NAME [late]. With "late" it takes its name
 * before it exports anything. */

#include <gio/gio.h>
#include <stdlib.h>

#define INTERFACE "org.example.Service"
#define PATH "/org/example/Service"

static const char introspection[] =
    "<node><interface name='" INTERFACE "'>"
    "  <method name='Echo'>"
    "    <arg name='small' type='y'/><arg name='options' type='a{sv}'/><arg type='t'/>"
    "    <arg name='value' type='y' direction='out'/>"
    "    <arg name='value' type='a{sv}' direction='out'/>"
    "    <arg name='large' type='t' direction='out'/>"
    "  </method>"
    "  <method name='Bump'/><method name='Hang'/><method name='Fail'/><method name='Exit'/>"
    "  <method name='Take'><arg name='fd' type='h'/></method>"
    "  <property name='Count' type='u' access='read'/>"
    "  <property name='Secret' type='s' access='write'/>"
    "</interface><interface name='org.gnome.Shell.SearchProvider2'>"
    "  <method name='GetInitialResultSet'><arg type='as'/><arg type='as' direction='out'/></method>"
    "  <method name='GetResultMetas'><arg type='as'/><arg type='aa{sv}' direction='out'/></method>"
    "</interface></node>";

static guint32 count;
static GSList *hanging;

static void
bump (GDBusMethodInvocation *invocation)
{
  count++;
  g_dbus_connection_emit_signal (g_dbus_method_invocation_get_connection (invocation), NULL, PATH,
                                 "org.freedesktop.DBus.Properties", "PropertiesChanged",
                                 g_variant_new_parsed ("(%s, @a{sv} {}, ['Count'])", INTERFACE),
                                 NULL);
  g_dbus_method_invocation_return_value (invocation, NULL);
}

/* As a search provider it finds each term, and never says more about them. */
static void
on_call (GDBusConnection *bus,
         const char *sender,
         const char *path,
         const char *interface,
         const char *method,
         GVariant *parameters,
         GDBusMethodInvocation *invocation,
         gpointer user_data)
{
  if (g_str_equal (method, "Echo") || g_str_equal (method, "GetInitialResultSet"))
    g_dbus_method_invocation_return_value (invocation, parameters);
  else if (g_str_equal (method, "Bump"))
    bump (invocation);
  else if (g_str_equal (method, "Fail"))
    g_dbus_method_invocation_return_dbus_error (invocation, "org.example.Error.Jammed",
                                                "It jammed");
  else if (g_str_equal (method, "Exit"))
    _Exit (0);
  else
    hanging = g_slist_prepend (hanging, invocation);
}

static GVariant *
get_count (GDBusConnection *bus,
           const char *sender,
           const char *path,
           const char *interface,
           const char *property,
           GError **error,
           gpointer user_data)
{
  return g_variant_new_uint32 (count);
}

static gboolean
set_secret (GDBusConnection *bus,
            const char *sender,
            const char *path,
            const char *interface,
            const char *property,
            GVariant *value,
            GError **error,
            gpointer user_data)
{
  return TRUE;
}

static void
export_object (gpointer bus)
{
  static const GDBusInterfaceVTable vtable = { on_call, get_count, set_secret };
  g_autoptr (GDBusNodeInfo) node = g_dbus_node_info_new_for_xml (introspection, NULL);

  for (gsize i = 0; node->interfaces[i] != NULL; i++)
    g_dbus_connection_register_object (bus, PATH, node->interfaces[i], &vtable, NULL, NULL, NULL);
}

int
main (int argc, char **argv)
{
  GDBusConnection *bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, NULL);

  if (argc > 2)
    g_timeout_add_once (200, export_object, bus);
  else
    export_object (bus);
  g_bus_own_name_on_connection (bus, argv[1], G_BUS_NAME_OWNER_FLAGS_NONE, NULL, NULL, NULL, NULL);

  for (;;)
    g_main_context_iteration (NULL, TRUE);
}
