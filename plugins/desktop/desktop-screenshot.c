/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A picture of the screen, through the portal. */

#include "config.h"

#include "desktop-module.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <glib/gstdio.h>

#include "portal-request.h"

#define PORTAL "org.freedesktop.portal.Desktop"
#define MAX_SIDE 1920
/* So that it is within 2 MiB in Base64 too. */
#define MAX_BYTES (1536 * 1024)

static void
store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

/* The file that the portal has made. */
static char *
ask_portal (McpRequest *request, GError **error)
{
  GDBusConnection *bus = desktop_get_bus (request, error);
  g_autofree char *token = g_strdup_printf ("mcp%u", g_random_int ());
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GVariant) results = NULL;
  const char *uri = "";

  if (bus == NULL)
    return NULL;

  g_main_context_push_thread_default (context);
  portal_request_async (
      bus, PORTAL, "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Screenshot",
      "Screenshot",
      g_variant_new_parsed ("('', {'interactive': <false>, 'handle_token': <%s>})", token),
      mcp_request_get_cancellable (request), store_result, &result);
  while (g_main_context_iteration (context, result == NULL) || result == NULL)
    continue;
  g_main_context_pop_thread_default (context);

  results = portal_request_finish (result, error);
  if (results == NULL)
    {
      if ((*error)->domain != MCP_ERROR)
        bus_explain_error (request, PORTAL, error);
      return NULL;
    }

  g_variant_lookup (results, "uri", "&s", &uri);
  return g_filename_from_uri (uri, NULL, error);
}

static GdkPixbuf *
load (const char *path, GError **error)
{
  int width = 0, height = 0;

  gdk_pixbuf_get_file_info (path, &width, &height);
  if (MAX (width, height) <= MAX_SIDE)
    return gdk_pixbuf_new_from_file (path, error);

  return gdk_pixbuf_new_from_file_at_scale (path, MAX_SIDE, MAX_SIDE, TRUE, error);
}

/* PNG keeps text sharp. JPEG is for a photograph, at the first quality that fits. */
static McpContent *
encode (GdkPixbuf *picture, GError **error)
{
  static const char *const qualities[] = { NULL, "85", "60", "30", "10" };

  for (gsize i = 0; i < G_N_ELEMENTS (qualities); i++)
    {
      g_autoptr (GBytes) bytes = NULL;
      char *data;
      gsize size;

      if (!gdk_pixbuf_save_to_buffer (picture, &data, &size, i == 0 ? "png" : "jpeg", error,
                                      i == 0 ? NULL : "quality", qualities[i], NULL))
        return NULL;

      bytes = g_bytes_new_take (data, size);
      if (size <= MAX_BYTES)
        return mcp_content_new_image (bytes, i == 0 ? "image/png" : "image/jpeg");
    }

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_TOO_LARGE, "The picture does not fit in 2 MiB");
  return NULL;
}

static gboolean
take_screenshot (McpRequest *request, gpointer user_data, GError **error)
{
  g_autofree char *path = ask_portal (request, error);
  g_autoptr (GdkPixbuf) picture = NULL;
  g_autoptr (McpContent) content = NULL;
  g_autoptr (McpResult) result = NULL;

  if (path == NULL)
    return FALSE;

  picture = load (path, error);
  g_unlink (path);
  if (picture == NULL || (content = encode (picture, error)) == NULL)
    return FALSE;

  result = mcp_result_new ();
  mcp_result_add (result, content);
  mcp_request_return_result (request, result);
  return TRUE;
}

gboolean
desktop_add_screenshot (Desktop *self, GError **error)
{
  static const DesktopTool tool = {
    "take_screenshot",
    "Takes a picture of the whole screen. The user may be asked first.",
    "{'type': 'object', 'additionalProperties': false, 'properties': {}}",
    MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
    take_screenshot,
  };

  return desktop_add_tool (self, &tool, error);
}
