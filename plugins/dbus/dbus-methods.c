/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Methods as tools. */

#include "config.h"

#include "dbus-module.h"

#include <glib/gi18n-lib.h>

/* Reference counted, because a cancelled call can outlive its tool. */
typedef struct
{
  Service *service;
  GDBusMethodInfo *info;
  GStrv in_names;
  GStrv out_names;
  char *reply_type;
} Method;

static void
method_clear (gpointer data)
{
  Method *self = data;

  g_dbus_method_info_unref (self->info);
  g_strfreev (self->in_names);
  g_strfreev (self->out_names);
  g_free (self->reply_type);
}

static void
method_unref (gpointer data)
{
  g_rc_box_release_full (data, method_clear);
}

static gsize
count_arguments (GDBusArgInfo **arguments)
{
  gsize count = 0;

  while (arguments != NULL && arguments[count] != NULL)
    count++;
  return count;
}

static const char *
find_unusable_signature (GDBusArgInfo **arguments)
{
  for (gsize i = 0; i < count_arguments (arguments); i++)
    if (!is_usable_signature (arguments[i]->signature))
      return arguments[i]->signature;

  return NULL;
}

/* D-Bus passes arguments by position, so nothing makes their names differ. */
static GStrv
name_arguments (GDBusArgInfo **arguments)
{
  gsize count = count_arguments (arguments);
  GStrv names = g_new0 (char *, count + 1);

  for (gsize i = 0; i < count; i++)
    {
      GString *name = g_string_new (arguments[i]->name);

      while (name->len == 0 || g_strv_contains ((const char *const *) names, name->str))
        g_string_append_printf (name, "_%" G_GSIZE_FORMAT, i);
      names[i] = g_string_free (name, FALSE);
    }

  return names;
}

static Method *
method_new (Service *service, GDBusMethodInfo *info)
{
  Method *self = g_rc_box_new0 (Method);
  GString *reply_type = g_string_new ("(");

  self->service = service;
  self->info = g_dbus_method_info_ref (info);
  self->in_names = name_arguments (info->in_args);
  self->out_names = name_arguments (info->out_args);

  for (gsize i = 0; self->out_names[i] != NULL; i++)
    g_string_append (reply_type, info->out_args[i]->signature);
  self->reply_type = g_string_free (g_string_append_c (reply_type, ')'), FALSE);
  return self;
}

static JsonNode *
convert_reply (GVariant *reply, gpointer data)
{
  Method *self = data;
  g_autoptr (JsonObject) object = json_object_new ();

  for (gsize i = 0; self->out_names[i] != NULL; i++)
    {
      g_autoptr (GVariant) value = g_variant_get_child_value (reply, i);

      json_object_set_member (object, self->out_names[i], mcp_variant_to_json (value));
    }

  return json_node_init_object (json_node_alloc (), object);
}

/* A portal's object path is a Request, except for the Session of Location. */
static gboolean
returns_request (Method *self)
{
  return g_str_has_prefix (self->service->interface, "org.freedesktop.portal.") &&
         g_str_equal (self->reply_type, "(o)") &&
         !(g_str_has_suffix (self->service->interface, ".Location") &&
           g_str_equal (self->info->name, "CreateSession"));
}

static gboolean
call_method (McpRequest *request, gpointer user_data, GError **error)
{
  Method *self = user_data;
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  g_auto (GVariantBuilder) parameters = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_TUPLE);

  for (gsize i = 0; self->in_names[i] != NULL; i++)
    {
      g_autoptr (GVariant) value =
          mcp_variant_from_json (json_object_get_member (arguments, self->in_names[i]),
                                 G_VARIANT_TYPE (self->info->in_args[i]->signature), error);

      if (value != NULL && is_sendable (value))
        {
          g_variant_builder_add_value (&parameters, value);
          continue;
        }

      if (value != NULL)
        g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                             "D-Bus cannot carry null, a maybe, an empty tuple, a lone entry, a "
                             "file descriptor or more than 32 nested containers");
      g_prefix_error (error, "'%s': ", self->in_names[i]);
      return FALSE;
    }

  if (returns_request (self))
    service_call_portal (self->service, request, self->info->name,
                         g_variant_builder_end (&parameters));
  else
    service_call (self->service, request, self->service->interface, self->info->name,
                  g_variant_builder_end (&parameters), G_VARIANT_TYPE (self->reply_type),
                  convert_reply, g_rc_box_acquire (self), method_unref);
  return TRUE;
}

static JsonObject *
create_schema (GDBusArgInfo **arguments, GStrv names)
{
  JsonObject *schema = json_object_new ();
  JsonObject *properties = json_object_new ();
  JsonArray *required = json_array_new ();

  for (gsize i = 0; names[i] != NULL; i++)
    {
      json_object_set_member (
          properties, names[i],
          mcp_variant_type_to_schema (G_VARIANT_TYPE (arguments[i]->signature), NULL));
      json_array_add_string_element (required, names[i]);
    }

  json_object_set_string_member (schema, "type", "object");
  json_object_set_object_member (schema, "properties", properties);
  json_object_set_array_member (schema, "required", required);
  json_object_set_boolean_member (schema, "additionalProperties", FALSE);
  return schema;
}

static McpTool *
create_tool (Method *self, JsonObject *options, GError **error)
{
  g_autoptr (JsonObject) tool = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), tool);
  g_autofree char *fallback =
      g_strdup_printf ("Calls the D-Bus method %s.%s of %s", self->service->interface,
                       self->info->name, self->service->name);

  json_object_set_string_member (tool, "name", self->info->name);
  json_object_set_string_member (
      tool, "description",
      json_object_get_string_member_with_default (options, "description", fallback));
  json_object_set_object_member (tool, "inputSchema",
                                 create_schema (self->info->in_args, self->in_names));

  if (self->out_names[0] != NULL && !returns_request (self))
    json_object_set_object_member (tool, "outputSchema",
                                   create_schema (self->info->out_args, self->out_names));
  if (json_object_has_member (options, "annotations"))
    json_object_set_member (tool, "annotations", json_object_dup_member (options, "annotations"));

  return mcp_tool_new_from_json (node, error);
}

static void
offer_method (Service *self, GDBusInterfaceInfo *interface, const char *name, JsonObject *options)
{
  GDBusMethodInfo *info =
      g_dbus_is_member_name (name) ? g_dbus_interface_info_lookup_method (interface, name) : NULL;
  g_autoptr (McpTool) tool = NULL;
  g_autoptr (GError) error = NULL;
  const char *unusable;
  Method *method;

  if (info == NULL)
    {
      service_report (self, _ ("%s has no method %s"), self->interface, name);
      return;
    }

  unusable = find_unusable_signature (info->in_args);
  if (unusable == NULL)
    unusable = find_unusable_signature (info->out_args);
  if (unusable != NULL)
    {
      service_report (self, _ ("%s has an argument of type “%s”, which a tool cannot carry"), name,
                      unusable);
      return;
    }

  method = method_new (self, info);
  tool = create_tool (method, options, &error);
  if (tool == NULL)
    method_unref (method);

  if (tool != NULL &&
      mcp_plugin_add_tool (self->plugin, tool, call_method, method, method_unref, &error))
    g_ptr_array_add (self->features, g_steal_pointer (&tool));
  else
    service_report (self, "%s: %s", name, error->message);
}

void
service_offer_methods (Service *self, GDBusInterfaceInfo *interface)
{
  JsonArray *methods =
      json_object_get_array_member (mcp_plugin_get_settings (self->plugin), "methods");
  g_autoptr (JsonObject) no_options = json_object_new ();

  for (guint i = 0; i < json_array_get_length (methods); i++)
    {
      JsonNode *item = json_array_get_element (methods, i);

      if (JSON_NODE_HOLDS_OBJECT (item))
        offer_method (self, interface,
                      json_object_get_string_member (json_node_get_object (item), "name"),
                      json_node_get_object (item));
      else
        offer_method (self, interface, json_node_get_string (item), no_options);
    }
}
