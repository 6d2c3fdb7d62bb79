/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop-module.h"

static const DesktopPeer notifications = {
  "org.freedesktop.Notifications",
  "/org/freedesktop/Notifications",
  "org.freedesktop.Notifications",
};

static guint8
get_urgency (McpRequest *request)
{
  static const char *const levels[] = { "low", "normal", "critical" };
  guint8 level = G_N_ELEMENTS (levels) - 1;

  while (level > 0 && !g_str_equal (levels[level], mcp_request_get_string (request, "urgency")))
    level--;
  return level;
}

/* Some servers read the body as markup, and the others would show the escapes. */
static char *
dup_body (McpRequest *request, GError **error)
{
  const char *body = mcp_request_get_string (request, "body");
  g_autofree const char **capabilities = NULL;
  g_autoptr (GVariant) reply =
      desktop_call (request, &notifications, "GetCapabilities", NULL, "(as)", error);

  if (reply == NULL)
    return NULL;

  g_variant_get (reply, "(^a&s)", &capabilities);
  return g_strv_contains (capabilities, "body-markup") ? g_markup_escape_text (body, -1)
                                                       : g_strdup (body);
}

static gboolean
send_notification (McpRequest *request, gpointer user_data, GError **error)
{
  g_autofree char *body = dup_body (request, error);
  g_autoptr (GVariant) reply = NULL;

  if (body == NULL)
    return FALSE;

  reply = desktop_call (
      request, &notifications, "Notify",
      g_variant_new_parsed ("('mcp-glib', @u 0, '', %s, %s, @as [], {'urgency': <%y>}, -1)",
                            mcp_request_get_string (request, "title"), body, get_urgency (request)),
      "(u)", error);
  if (reply == NULL)
    return FALSE;

  mcp_request_return_text (request, "The notification was sent");
  return TRUE;
}

gboolean
desktop_add_notifications (Desktop *self, GError **error)
{
  static const DesktopTool tool = {
    "send_notification",
    "Shows a notification on the user's desktop. The text is plain.",
    "{'type': 'object', 'additionalProperties': false, 'required': ['title'], 'properties': {"
    "  'title': {'type': 'string', 'minLength': 1, 'maxLength': 200},"
    "  'body': {'type': 'string', 'maxLength': 4000, 'default': ''},"
    "  'urgency': {'type': 'string', 'enum': ['low', 'normal', 'critical'], 'default': 'normal'}}}",
    MCP_TOOL_HINTS_NON_DESTRUCTIVE | MCP_TOOL_HINTS_CLOSED_WORLD,
    send_notification,
  };

  return desktop_add_tool (self, &tool, error);
}
