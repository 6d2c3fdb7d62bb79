/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "ui-act.h"

#define MAX_ACTIONS 64

/* What the toolkits call a click, and a step into a row. */
static const char *const click_names[] = { "click", "press",    "toggle", "activate",
                                           "open",  "showmenu", "jump",   NULL };
static const char *const expand_names[] = { "expand or contract",
                                            "expand",
                                            "listitem.expand",
                                            "listitem.toggle-expand",
                                            "showmenu",
                                            "activate",
                                            "click",
                                            "press",
                                            NULL };

static GVariant *
call (UiBus *bus,
      const UiNode *node,
      const char *interface,
      const char *method,
      GVariant *parameters,
      const char *reply_type,
      GError **error)
{
  DesktopPeer peer = { node->bus_name, node->path, interface, G_DBUS_CALL_FLAGS_NO_AUTO_START };

  return ui_bus_call_sync (bus, &peer, method, parameters, reply_type, error);
}

/* Takes @reply, which is NULL or says whether it was done. */
static gboolean
check_done (GVariant *reply, GError **error)
{
  g_autoptr (GVariant) taken = reply;
  gboolean done = FALSE;

  if (taken == NULL)
    return FALSE;

  g_variant_get (taken, "(b)", &done);
  if (!done)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, "The application refused to do that");
  return done;
}

static void
on_action_name (UiBus *bus, GVariant *reply, gpointer name)
{
  g_variant_get (reply, "(s)", name);
}

static void
on_action_count (UiBus *bus, GVariant *reply, gpointer count)
{
  g_autoptr (GVariant) value = NULL;

  g_variant_get (reply, "(v)", &value);
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_INT32))
    *(int *) count = CLAMP (g_variant_get_int32 (value), 0, MAX_ACTIONS);
}

GPtrArray *
ui_list_own_actions (UiBus *bus, const UiNode *node, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  DesktopPeer peer = { node->bus_name, node->path, BUS_PROPERTIES,
                       G_DBUS_CALL_FLAGS_NO_AUTO_START };
  int count = 0;

  ui_bus_call (bus, &peer, "Get", g_variant_new ("(ss)", ATSPI_PREFIX "Action", "NActions"), "(v)",
               on_action_count, &count);
  if (!ui_bus_wait (bus, error))
    return NULL;

  peer.interface = ATSPI_PREFIX "Action";
  g_ptr_array_set_size (names, count);
  for (int i = 0; i < count; i++)
    ui_bus_call (bus, &peer, "GetName", g_variant_new ("(i)", i), "(s)", on_action_name,
                 &names->pdata[i]);
  if (!ui_bus_wait (bus, error))
    return NULL;

  for (int i = 0; i < count; i++)
    names->pdata[i] = names->pdata[i] ?: g_strdup ("");
  return g_steal_pointer (&names);
}

static gboolean
do_select (UiBus *bus, const UiNode *node, GError **error)
{
  DesktopPeer peer = { node->bus_name, node->container, ATSPI_PREFIX "Selection",
                       G_DBUS_CALL_FLAGS_NO_AUTO_START };

  return check_done (ui_bus_call_sync (bus, &peer, "SelectChild",
                                       g_variant_new ("(i)", node->position), "(b)", error),
                     error);
}

static gboolean
equal_in_any_case (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp (a, b) == 0;
}

/* Does the first of @wanted that the control has. A row that has none is selected if @or_select. */
static gboolean
do_own (UiBus *bus,
        const UiNode *node,
        const char *const *wanted,
        gboolean or_select,
        GError **error)
{
  g_autoptr (GPtrArray) names = ui_list_own_actions (bus, node, error);
  g_autofree char *list = NULL;
  guint position;

  if (names == NULL)
    return FALSE;

  for (; *wanted != NULL; wanted++)
    if (g_ptr_array_find_with_equal_func (names, *wanted, equal_in_any_case, &position))
      return check_done (call (bus, node, ATSPI_PREFIX "Action", "DoAction",
                               g_variant_new ("(i)", position), "(b)", error),
                         error);

  if (or_select && node->kind == UI_KIND_ITEM)
    return do_select (bus, node, error);

  g_ptr_array_add (names, NULL);
  list = g_strjoinv (", ", (char **) names->pdata);
  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "This %s cannot do that. Its own actions are: %s. list_actions may have more",
               node->role, *list != '\0' ? list : "none");
  return FALSE;
}

static gboolean
do_click (UiBus *bus, const UiNode *node, GError **error)
{
  return do_own (bus, node, click_names, TRUE, error);
}

static gboolean
do_expand (UiBus *bus, const UiNode *node, GError **error)
{
  return ui_node_has (node, UI_STATE_EXPANDED) || do_own (bus, node, expand_names, FALSE, error);
}

static gboolean
require (UiBus *bus, const char *argument, GError **error)
{
  McpRequest *request = ui_bus_get_request (bus);

  if (mcp_request_has_argument (request, argument))
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "%s needs '%s'",
               mcp_request_get_string (request, "action"), argument);
  return FALSE;
}

static gboolean
do_set_text (UiBus *bus, const UiNode *node, GError **error)
{
  const char *text = mcp_request_get_string (ui_bus_get_request (bus), "text");

  if (node->kind < UI_KIND_TEXT || ui_node_has (node, UI_STATE_READ_ONLY))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "This %s cannot be typed in",
                   node->role);
      return FALSE;
    }

  return require (bus, "text", error) &&
         check_done (call (bus, node, ATSPI_PREFIX "EditableText", "SetTextContents",
                           g_variant_new ("(s)", text), "(b)", error),
                     error);
}

static gboolean
do_set_value (UiBus *bus, const UiNode *node, GError **error)
{
  double value = mcp_request_get_double (ui_bus_get_request (bus), "value", 0);
  g_autoptr (GVariant) reply = NULL;

  if (node->kind != UI_KIND_VALUE)
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "This %s has no number to set",
                 node->role);
  else if (require (bus, "value", error))
    reply = call (
        bus, node, BUS_PROPERTIES, "Set",
        g_variant_new ("(ssv)", ATSPI_PREFIX "Value", "CurrentValue", g_variant_new_double (value)),
        NULL, error);

  return reply != NULL;
}

static const struct
{
  const char *name;
  gboolean (*run) (UiBus *bus, const UiNode *node, GError **error);
} actions[] = {
  { "click", do_click },       { "expand", do_expand },       { "select", do_select },
  { "set_text", do_set_text }, { "set_value", do_set_value },
};

static gboolean
has_password (const UiNode *node)
{
  gboolean found = node->kind == UI_KIND_PASSWORD;

  for (guint i = 0; !found && i < node->children->len; i++)
    found = has_password (node->children->pdata[i]);
  return found;
}

static gboolean
is_beside_password (const UiNode *node)
{
  GPtrArray *siblings = node->parent->children;
  guint position;

  g_ptr_array_find (siblings, node, &position);
  return (position > 0 && has_password (siblings->pdata[position - 1])) ||
         (position + 1 < siblings->len &&
          ((UiNode *) siblings->pdata[position + 1])->kind == UI_KIND_PASSWORD);
}

/* A password may be typed and entered, but not put on the screen or the clipboard. What shows it is
 * known by its name, or in any language by being a toggle beside it or a button in its row. */
static gboolean
would_reveal (const UiNode *node, const char *action)
{
  gboolean is_toggle = g_str_equal (node->role, "checkbox") || g_str_equal (node->role, "toggle");

  if (node->kind == UI_KIND_PASSWORD)
    return !g_str_equal (action, "set_text") && !g_str_equal (action, "activate");

  return node->kind == UI_KIND_BUTTON && has_password (node->parent) &&
         (g_regex_match_simple ("\\b(show|reveal|display|peek)\\b", node->name, G_REGEX_CASELESS,
                                0) ||
          ((is_toggle || node->parent->kind == UI_KIND_ITEM) && is_beside_password (node)));
}

/* What a person could not do either. */
static const char *
find_obstacle (const UiNode *node)
{
  const UiNode *window = node;

  for (; window->parent->parent != NULL; window = window->parent)
    if (window->kind >= UI_KIND_ITEM && !ui_node_has (window, UI_STATE_SENSITIVE))
      return "It is disabled";

  for (guint i = 0; !ui_node_has (window, UI_STATE_MODAL) && i < window->parent->children->len; i++)
    if (ui_node_has (window->parent->children->pdata[i], UI_STATE_MODAL))
      return "A dialog is in front of it, which has to be answered first";

  return NULL;
}

gboolean
ui_act (UiBus *bus, const UiNode *node, GError **error)
{
  const char *action = mcp_request_get_string (ui_bus_get_request (bus), "action");

  if (would_reveal (node, action))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, "That could reveal a password");
      return FALSE;
    }

  if (find_obstacle (node) != NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, find_obstacle (node));
      return FALSE;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    if (g_str_equal (action, actions[i].name))
      return actions[i].run (bus, node, error);

  return do_own (bus, node, (const char *[]){ action, NULL }, FALSE, error);
}
