/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GActions that an application exports. They reach what has a parameter, which AT-SPI leaves
 * out. */

#include "config.h"

#include "ui-view.h"

#define ACTIONS "org.gtk.Actions"
#define MAX_WINDOWS 16

/* The actions of the application itself, or of one window. */
typedef struct
{
  char *prefix; /* "app", "win", "win2" and so on */
  char *id;
  char *path;
  GVariant *actions; /* as DescribeAll gives them */
} Group;

typedef struct
{
  GPtrArray *groups;
  const char *id;
  char *path;
} Search;

static void
group_free (gpointer data)
{
  Group *self = data;

  g_free (self->prefix);
  g_free (self->id);
  g_free (self->path);
  g_clear_pointer (&self->actions, g_variant_unref);
  g_free (self);
}

static void
on_described (UiBus *bus, GVariant *reply, gpointer group)
{
  ((Group *) group)->actions = g_variant_get_child_value (reply, 0);
}

/* Takes @prefix and @path. */
static void
add_group (UiBus *bus, Search *search, char *prefix, char *path)
{
  Group *group = g_memdup2 (&(Group){ prefix, g_strdup (search->id), path }, sizeof (Group));

  g_ptr_array_add (search->groups, group);
  ui_bus_call_session (bus,
                       &(DesktopPeer){ group->id, path, ACTIONS, G_DBUS_CALL_FLAGS_NO_AUTO_START },
                       "DescribeAll", NULL, "(a{s(bgav)})", on_described, group);
}

static void
on_windows (UiBus *bus, GVariant *reply, gpointer data)
{
  Search *search = data;
  g_autoptr (GDBusNodeInfo) info = NULL;
  const char *xml;

  g_variant_get (reply, "(&s)", &xml);
  info = g_dbus_node_info_new_for_xml (xml, NULL);

  for (guint i = 0;
       info != NULL && info->nodes != NULL && info->nodes[i] != NULL && i < MAX_WINDOWS; i++)
    {
      const char *number = info->nodes[i]->path;

      if (number != NULL && g_ascii_string_to_unsigned (number, 10, 0, G_MAXUINT, NULL, NULL))
        add_group (bus, search, g_strconcat ("win", info->nodes[1] != NULL ? number : "", NULL),
                   g_strconcat (search->path, "/window/", number, NULL));
    }
}

static GPtrArray *
list_groups (UiBus *bus, const UiApplication *application, GError **error)
{
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (group_free);

  for (guint i = 0; i < application->ids->len; i++)
    {
      const char *id = application->ids->pdata[i];
      g_autofree char *path =
          g_strdelimit (g_strdelimit (g_strconcat ("/", id, NULL), ".", '/'), "-", '_');
      g_autofree char *windows = g_strconcat (path, "/window", NULL);
      Search search = { groups, id, path };

      add_group (bus, &search, g_strdup ("app"), g_strdup (path));
      ui_bus_call_session (bus,
                           &(DesktopPeer){ id, windows, "org.freedesktop.DBus.Introspectable",
                                           G_DBUS_CALL_FLAGS_NO_AUTO_START },
                           "Introspect", NULL, "(s)", on_windows, &search);
      if (!ui_bus_wait (bus, error))
        return NULL;
    }

  for (guint i = groups->len; i > 0; i--)
    if (((Group *) groups->pdata[i - 1])->actions == NULL)
      g_ptr_array_remove_index (groups, i - 1);
  return g_steal_pointer (&groups);
}

/* Reading its tree also shows that it has nothing on the screen that is for the user alone. */
static GPtrArray *
open_application (Desktop *self, UiBus *bus, UiNode **tree, GError **error)
{
  g_autoptr (GPtrArray) found = ui_application_find (
      self, bus, mcp_request_get_string (ui_bus_get_request (bus), "application"), error);
  UiApplication *application;

  if (found == NULL)
    return NULL;

  application = found->pdata[0];
  ui_bus_listen (bus, application->bus_name);
  *tree = ui_view_read (self, bus, application->bus_name, NULL, error);
  return *tree != NULL ? list_groups (bus, application, error) : NULL;
}

static gboolean
is_one_type (const char *signature)
{
  return g_variant_type_string_is_valid (signature);
}

static JsonObject *
describe (const Group *group, const char *name, GVariant *description)
{
  g_autofree char *full_name = g_strconcat (group->prefix, ".", name, NULL);
  g_autoptr (GVariantIter) states = NULL;
  g_autoptr (GVariant) state = NULL;
  JsonObject *entry = json_object_new ();
  const char *type;
  gboolean enabled;

  g_variant_get (description, "(b&gav)", &enabled, &type, &states);
  json_object_set_string_member (entry, "action", full_name);
  if (!enabled)
    json_object_set_boolean_member (entry, "enabled", FALSE);
  if (is_one_type (type))
    json_object_set_member (entry, "schema",
                            mcp_variant_type_to_schema (G_VARIANT_TYPE (type), NULL));
  if (g_variant_iter_next (states, "v", &state))
    json_object_set_member (entry, "state", mcp_variant_to_json (state));
  return entry;
}

static gboolean
list_actions (McpRequest *request, gpointer self, GError **error)
{
  g_autoptr (UiBus) bus = ui_bus_new (self, request, error);
  g_autoptr (UiNode) tree = NULL;
  g_autoptr (GPtrArray) groups = bus != NULL ? open_application (self, bus, &tree, error) : NULL;
  JsonArray *entries;

  if (groups == NULL)
    return FALSE;

  entries = json_array_new ();
  for (guint i = 0; i < groups->len; i++)
    {
      const Group *group = groups->pdata[i];
      GVariant *description;
      GVariantIter iter;
      const char *name;

      g_variant_iter_init (&iter, group->actions);
      while (g_variant_iter_loop (&iter, "{&s@(bgav)}", &name, &description))
        json_array_add_object_element (entries, describe (group, name, description));
    }

  desktop_return_list (request, "actions", entries);
  return TRUE;
}

static gboolean
activate (McpRequest *request,
          const Group *group,
          const char *name,
          const char *type,
          GError **error)
{
  JsonNode *json =
      mcp_json_object_get (json_node_get_object (mcp_request_get_arguments (request)), "value");
  g_auto (GVariantBuilder) parameters = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("av"));
  g_autoptr (GVariant) value = NULL;
  g_autoptr (GVariant) reply = NULL;

  if (json != NULL && JSON_NODE_HOLDS_NULL (json))
    json = NULL;
  if ((json != NULL) != is_one_type (type))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           json != NULL ? "This action takes no 'value'"
                                        : "This action needs a 'value'");
      return FALSE;
    }

  if (json != NULL && (value = mcp_variant_from_json (json, G_VARIANT_TYPE (type), error)) == NULL)
    return FALSE;
  if (value != NULL)
    g_variant_builder_add (&parameters, "v", value);

  reply = desktop_call (
      request, &(DesktopPeer){ group->id, group->path, ACTIONS, G_DBUS_CALL_FLAGS_NO_AUTO_START },
      "Activate", g_variant_new ("(sava{sv})", name, &parameters, NULL), NULL, error);
  return reply != NULL;
}

static gboolean
activate_action (McpRequest *request, gpointer self, GError **error)
{
  const char *wanted = mcp_request_get_string (request, "action");
  g_auto (GStrv) parts = g_strsplit (wanted, ".", 2);
  g_autoptr (UiBus) bus = ui_bus_new (self, request, error);
  g_autoptr (UiNode) tree = NULL;
  g_autoptr (GPtrArray) groups = bus != NULL ? open_application (self, bus, &tree, error) : NULL;

  if (groups == NULL)
    return FALSE;

  for (guint i = 0; i < groups->len; i++)
    {
      const Group *group = groups->pdata[i];
      const char *name =
          g_strv_length (parts) == 2 && g_str_equal (parts[0], group->prefix) ? parts[1] : wanted;
      const char *type;
      gboolean enabled;

      if (!g_variant_lookup (group->actions, name, "(b&gav)", &enabled, &type, NULL))
        continue;

      if (!enabled)
        g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "%.200s is disabled", wanted);
      if (!enabled || !activate (request, group, name, type, error))
        return FALSE;

      ui_view_return_changes (self, bus, tree, NULL);
      return TRUE;
    }

  g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "There is no action %.200s; see list_actions",
               wanted);
  return FALSE;
}

gboolean
desktop_add_actions (Desktop *self, GError **error)
{
  static const DesktopTool tools[] = {
    {
        "list_actions",
        "Lists the commands that an application exports, often those of its menus, each with its "
        "state and the schema of its value.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['application'],"
        " 'properties': {" UI_APPLICATION_SCHEMA "}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        list_actions,
    },
    {
        "activate_action",
        "Runs a command from list_actions, and gives what changed as ui_act does.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['application', 'action'],"
        " 'properties': {" UI_APPLICATION_SCHEMA ","
        "  'action': {'type': 'string', 'description': 'Such as app.preferences'},"
        "  'value': {'description': 'For an action that has a schema'}}}",
        MCP_TOOL_HINTS_NONE,
        activate_action,
    },
  };

  return desktop_add_tool (self, &tools[0], error) && desktop_add_tool (self, &tools[1], error);
}
