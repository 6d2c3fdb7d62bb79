/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tools that show and operate windows. */

#include "config.h"

#include "ui-act.h"
#include "ui-outline.h"
#include "ui-view.h"

/* An application that starts may send no event that we hear. */
#define RECHECK_SECONDS 1.0
#define PACE_SECONDS 0.05
#define DEADLINE_MARGIN 1.0

static void
describe_windows (Desktop *self, UiBus *bus, const UiApplication *application, JsonObject *entry)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (UiNode) tree = ui_read_windows (bus, self->ui_refs, application->bus_name, &error);
  JsonArray *titles = json_array_new ();

  json_object_set_string_member (entry, "application", application->name);
  json_object_set_array_member (entry, "windows", titles);
  if (tree == NULL)
    json_object_set_string_member (entry, "error", error->message);

  for (guint i = 0; tree != NULL && i < tree->children->len; i++)
    json_array_add_string_element (titles, ((UiNode *) tree->children->pdata[i])->name);
}

static gboolean
list_windows (McpRequest *request, gpointer self, GError **error)
{
  g_autoptr (UiBus) bus = ui_bus_new (self, request, error);
  g_autoptr (GPtrArray) applications = bus != NULL ? ui_application_list (self, bus, error) : NULL;
  JsonArray *entries;

  if (applications == NULL)
    return FALSE;

  entries = json_array_new ();
  for (guint i = 0; i < applications->len; i++)
    {
      JsonObject *entry = json_object_new ();

      describe_windows (self, bus, applications->pdata[i], entry);
      json_array_add_object_element (entries, entry);
    }

  desktop_return_list (request, "applications", entries);
  return TRUE;
}

/* A tree for each process of the application that the request names. */
static GPtrArray *
read_application (Desktop *self, UiBus *bus, GError **error)
{
  const char *name = mcp_request_get_string (ui_bus_get_request (bus), "application");
  g_autoptr (GPtrArray) found = ui_application_find (self, bus, name, error);
  g_autoptr (GPtrArray) trees = g_ptr_array_new_with_free_func ((GDestroyNotify) ui_node_free);

  if (found == NULL)
    return NULL;

  for (guint i = 0; i < found->len; i++)
    {
      UiNode *tree =
          ui_view_read (self, bus, ((UiApplication *) found->pdata[i])->bus_name, NULL, error);

      if (tree == NULL)
        return NULL;
      g_ptr_array_add (trees, tree);
    }

  return g_steal_pointer (&trees);
}

/* The control that the request's "ref" names, as it is now. */
typedef struct
{
  char *bus_name;
  char *path;
  UiPage page;
  UiNode *tree;
  UiNode *node;
} Target;

static void
target_clear (Target *self)
{
  g_clear_pointer (&self->tree, ui_node_free);
  g_free (self->bus_name);
  g_free (self->path);
  g_free ((char *) self->page.path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Target, target_clear)

/* With an @offset of -1 the tree is read as it was when the reference was given out. */
static gboolean
find_target (Desktop *self, UiBus *bus, int offset, Target *target, GError **error)
{
  const char *ref = mcp_request_get_string (ui_bus_get_request (bus), "ref");
  g_autoptr (GPtrArray) allowed = NULL;
  char *list;

  if (!ui_refs_look_up (self->ui_refs, ref, &target->bus_name, &target->path, &list,
                        &target->page.offset, error))
    return FALSE;

  target->page.path = list;
  if (offset >= 0 && list == NULL)
    target->page = (UiPage){ g_strdup (target->path), offset };
  else if (offset >= 0)
    target->page = (UiPage){ list, target->page.offset, target->path, offset };

  allowed = ui_application_find (self, bus, target->bus_name, error);
  if (allowed == NULL)
    return FALSE;

  ui_bus_listen (bus, target->bus_name);
  target->tree = ui_view_read (self, bus, target->bus_name, &target->page, error);
  if (target->tree != NULL)
    target->node = ui_refs_find (self->ui_refs, ref, target->tree, error);
  return target->node != NULL;
}

static gboolean
outline_target (Desktop *self, UiBus *bus, GPtrArray *lines, GError **error)
{
  McpRequest *request = ui_bus_get_request (bus);
  g_auto (Target) target = { NULL };
  g_autoptr (GPtrArray) actions = NULL;
  g_autofree char *list = NULL;

  if (!find_target (self, bus, (int) mcp_request_get_int (request, "offset", 0), &target, error) ||
      (actions = ui_list_own_actions (bus, target.node, error)) == NULL)
    return FALSE;

  ui_outline_add (lines, self->ui_refs, target.node, mcp_request_get_string (request, "query"));
  if (actions->len == 0 || target.node->kind == UI_KIND_PASSWORD)
    return TRUE;

  g_ptr_array_add (actions, NULL);
  list = g_strdelimit (g_strjoinv (", ", (char **) actions->pdata), "\r\n", ' ');
  g_ptr_array_add (lines, g_strconcat ("Its own actions: ", list, NULL));
  return TRUE;
}

static gboolean
outline_application (Desktop *self, UiBus *bus, GPtrArray *lines, GError **error)
{
  g_autoptr (GPtrArray) trees = read_application (self, bus, error);

  for (guint i = 0; trees != NULL && i < trees->len; i++)
    ui_outline_add (lines, self->ui_refs, trees->pdata[i],
                    mcp_request_get_string (ui_bus_get_request (bus), "query"));
  return trees != NULL;
}

static gboolean
snapshot (McpRequest *request, gpointer self, GError **error)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  gboolean has_ref = mcp_request_has_argument (request, "ref");
  g_autoptr (UiBus) bus = NULL;
  g_autofree char *text = NULL;

  if (!has_ref && !mcp_request_has_argument (request, "application"))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "Give 'application' or 'ref'");
      return FALSE;
    }

  bus = ui_bus_new (self, request, error);
  if (bus == NULL || !(has_ref ? outline_target : outline_application) (self, bus, lines, error))
    return FALSE;

  if (lines->len == 0)
    g_ptr_array_add (
        lines,
        g_strdup (mcp_request_has_argument (request, "query")
                      ? "Nothing that was read matches. Long lists and texts have more pages."
                      : "It has no window."));
  text = ui_outline_join (lines);
  mcp_request_return_text (request, text);
  return TRUE;
}

static gboolean
act (McpRequest *request, gpointer self, GError **error)
{
  g_autoptr (UiBus) bus = ui_bus_new (self, request, error);
  g_auto (Target) target = { NULL };

  if (bus == NULL || !find_target (self, bus, -1, &target, error) ||
      !ui_act (bus, target.node, error))
    return FALSE;

  ui_view_return_changes (self, bus, target.tree, &target.page);
  return TRUE;
}

/* Adds the lines that have the text. One that is not running has none. */
static gboolean
look_for_text (Desktop *self, UiBus *bus, GPtrArray *lines, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) trees = read_application (self, bus, &cause);

  if (trees == NULL && !g_error_matches (cause, MCP_ERROR, MCP_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  if (trees != NULL && trees->len == 1)
    ui_bus_listen (bus, ((UiNode *) trees->pdata[0])->bus_name);
  for (guint i = 0; trees != NULL && i < trees->len; i++)
    if (ui_outline_has_text (trees->pdata[i],
                             mcp_request_get_string (ui_bus_get_request (bus), "text")))
      ui_outline_add (lines, self->ui_refs, trees->pdata[i],
                      mcp_request_get_string (ui_bus_get_request (bus), "text"));
  return TRUE;
}

static gboolean
wait_for_text (McpRequest *request, gpointer self, GError **error)
{
  gboolean wants_gone = mcp_request_get_boolean (request, "gone", FALSE);
  double limit = MIN (mcp_request_get_double (request, "timeout_seconds", 0),
                      mcp_request_get_time_left (request) - DEADLINE_MARGIN);
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (UiBus) bus = ui_bus_new (self, request, error);

  if (bus == NULL)
    return FALSE;

  ui_bus_listen (bus, NULL);
  do
    {
      g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

      if (!look_for_text (self, bus, lines, error))
        return FALSE;

      if ((lines->len == 0) == wants_gone)
        {
          g_autofree char *text = wants_gone ? g_strdup ("It has gone.") : ui_outline_join (lines);

          mcp_request_return_text (request, text);
          return TRUE;
        }

      /* An animation must not have the tree read without a pause. */
      if (ui_bus_wait_for_event (bus, MIN (RECHECK_SECONDS, limit - g_timer_elapsed (timer, NULL))))
        g_usleep ((gulong) (PACE_SECONDS * G_USEC_PER_SEC));
    }
  while (g_timer_elapsed (timer, NULL) < limit);

  g_set_error (error, MCP_ERROR, MCP_ERROR_TIMEOUT, "After %.0f s the text %s", limit,
               wants_gone ? "is still there" : "has not appeared");
  return FALSE;
}

gboolean
desktop_add_ui (Desktop *self, GError **error)
{
  static const DesktopTool tools[] = {
    {
        "list_windows",
        "Lists the running applications that may be operated, and their windows.",
        "{'type': 'object', 'additionalProperties': false, 'properties': {}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        list_windows,
    },
    {
        "ui_snapshot",
        "Shows the windows of an application as an outline, one control a line, each with the ref "
        "that ui_act takes. With ref it shows that control alone, its own actions, and a page of "
        "it if it is a long list or text.",
        "{'type': 'object', 'additionalProperties': false, 'properties': {" UI_APPLICATION_SCHEMA
        ","
        "  'ref': {'type': 'string', 'description': 'Such as e12'},"
        "  'offset': {'type': 'integer', 'minimum': 0, 'maximum': 2000000000,"
        "    'description': 'With ref: the first item or character of the page'},"
        "  'query': {'type': 'string', 'description': 'Only the controls that have this text'}}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        snapshot,
    },
    {
        "ui_act",
        "Operates a control from ui_snapshot, and gives the lines of the outline that came (+) and "
        "went (-).",
        "{'type': 'object', 'additionalProperties': false, 'required': ['ref', 'action'],"
        " 'properties': {"
        "  'ref': {'type': 'string'},"
        "  'action': {'type': 'string', 'description':"
        "    'click, set_text, set_value, select, expand, or an action of its own'},"
        "  'text': {'type': 'string', 'description': 'For set_text: replaces all of its text'},"
        "  'value': {'type': 'number', 'description': 'For set_value'}}}",
        MCP_TOOL_HINTS_NONE,
        act,
    },
    {
        "ui_wait",
        "Waits until an application, which may still be starting, shows a text or no longer does.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['application', 'text'],"
        " 'properties': {" UI_APPLICATION_SCHEMA ","
        "  'text': {'type': 'string', 'minLength': 1},"
        "  'gone': {'type': 'boolean', 'default': false},"
        "  'timeout_seconds': {'type': 'number', 'minimum': 0, 'default': 20}}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        wait_for_text,
    },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    if (!desktop_add_tool (self, &tools[i], error))
      return FALSE;

  return desktop_add_actions (self, error);
}
