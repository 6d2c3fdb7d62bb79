/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop-module.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gdesktopappinfo.h>
#include <signal.h>
#include <unistd.h>

#define SUFFIX ".desktop"

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (g_app_info_get_id ((GAppInfo *) a), g_app_info_get_id ((GAppInfo *) b));
}

static gboolean
matches (GAppInfo *info, const char *query)
{
  const char *description = g_app_info_get_description (info);
  g_autofree char *text = g_strjoin (" ", g_app_info_get_id (info), g_app_info_get_name (info),
                                     description != NULL ? description : "", NULL);

  return query == NULL || g_str_match_string (query, text, TRUE);
}

static gboolean
list_applications (McpRequest *request, gpointer user_data, GError **error)
{
  GList *all = g_list_sort (g_app_info_get_all (), compare_ids);
  JsonArray *items = json_array_new ();

  for (GList *link = all; link != NULL; link = link->next)
    {
      GAppInfo *info = link->data;
      JsonObject *item;

      /* Not g_app_info_should_show(): hosts seldom pass on XDG_CURRENT_DESKTOP. */
      if (g_desktop_app_info_get_nodisplay (link->data) ||
          !matches (info, mcp_request_get_string (request, "query")))
        continue;

      item = json_object_new ();
      desktop_set_text (item, "id", g_app_info_get_id (info));
      desktop_set_text (item, "name", g_app_info_get_name (info));
      desktop_set_text (item, "description", g_app_info_get_description (info));
      json_array_add_object_element (items, item);
    }

  g_list_free_full (all, g_object_unref);
  desktop_return_list (request, "applications", items);
  return TRUE;
}

/* In the child. Neither a signal to our group nor our own dispositions may reach it. */
static void
detach (gpointer user_data)
{
  sigset_t none;

  setsid ();
  signal (SIGPIPE, SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

/* The server's other variables may be the secrets of other plugins. */
static GAppLaunchContext *
create_launch_context (void)
{
  GAppLaunchContext *context = g_app_launch_context_new ();
  g_auto (GStrv) kept = mcp_environ_new_for_session ();
  g_auto (GStrv) names = g_listenv ();

  for (char **name = names; *name != NULL; name++)
    if (g_environ_getenv (kept, *name) == NULL)
      g_app_launch_context_unsetenv (context, *name);

  return context;
}

static gboolean
spawn (GDesktopAppInfo *info, const char *uri, GError **error)
{
  g_autoptr (GAppLaunchContext) context = create_launch_context ();
  GList uris = { (gpointer) uri };
  gboolean spawned;
  int null_fd;

  if (g_getenv ("DISPLAY") == NULL && g_getenv ("WAYLAND_DISPLAY") == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                           "The application could not show a window: the host started this server "
                           "with neither DISPLAY nor WAYLAND_DISPLAY");
      return FALSE;
    }

  null_fd = open ("/dev/null", O_RDWR | O_CLOEXEC);
  if (null_fd < 0)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "Cannot open /dev/null: %s",
                   g_strerror (errno));
      return FALSE;
    }

  /* Without G_SPAWN_DO_NOT_REAP_CHILD it is forked twice, and is no child of ours. */
  spawned = g_desktop_app_info_launch_uris_as_manager_with_fds (
      info, uri != NULL ? &uris : NULL, context, G_SPAWN_SEARCH_PATH, detach, NULL, NULL, NULL,
      null_fd, null_fd, null_fd, error);
  close (null_fd);
  return spawned;
}

/* GAppInfo would send the same, but with no deadline and no word of a failure. */
static gboolean
activate (McpRequest *request, const char *name, const char *uri, GError **error)
{
  g_autofree char *path = g_strconcat ("/", name, NULL);
  DesktopPeer peer = { name, path, "org.freedesktop.Application" };
  g_autoptr (GVariant) reply = NULL;

  g_strdelimit (g_strdelimit (path, ".", '/'), "-", '_');
  reply = desktop_call (request, &peer, uri != NULL ? "Open" : "Activate",
                        uri != NULL ? g_variant_new_parsed ("([%s], @a{sv} {})", uri)
                                    : g_variant_new_parsed ("(@a{sv} {},)"),
                        NULL, error);
  return reply != NULL;
}

static gboolean
launch (McpRequest *request, GDesktopAppInfo *info, const char *uri, GError **error)
{
  const char *id = g_app_info_get_id (G_APP_INFO (info));
  g_autofree char *name = g_strndup (id, strlen (id) - strlen (SUFFIX));
  g_autofree char *message = g_strdup_printf ("Started %s", id);
  gboolean on_bus =
      g_desktop_app_info_get_boolean (info, "DBusActivatable") && g_application_id_is_valid (name);

  if (desktop_get_bus (request, error) == NULL ||
      g_cancellable_set_error_if_cancelled (mcp_request_get_cancellable (request), error) ||
      !(on_bus ? activate (request, name, uri, error) : spawn (info, uri, error)))
    return FALSE;

  mcp_request_return_text (request, message);
  return TRUE;
}

static gboolean
launch_application (McpRequest *request, gpointer user_data, GError **error)
{
  const char *given = mcp_request_get_string (request, "id");
  g_autofree char *id = g_strconcat (given, g_str_has_suffix (given, SUFFIX) ? "" : SUFFIX, NULL);
  g_autoptr (GDesktopAppInfo) info = g_desktop_app_info_new (id);

  /* Entries that no menu shows are helpers, such as the one that logs out. */
  if (info == NULL || g_desktop_app_info_get_is_hidden (info) ||
      g_desktop_app_info_get_nodisplay (info))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                   "No application has the id “%.200s”; list the applications to find it", given);
      return FALSE;
    }

  return launch (request, info, NULL, error);
}

static GAppInfo *
find_handler (McpRequest *request, const char *uri, const char *scheme, GError **error)
{
  GAppInfo *info;

  if (g_str_equal (scheme, "file"))
    {
      g_autoptr (GFile) file = g_file_new_for_uri (uri);

      return g_file_query_default_handler (file, mcp_request_get_cancellable (request), error);
    }

  info = g_app_info_get_default_for_uri_scheme (scheme);
  if (info == NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "No application opens %s: URIs", scheme);
  return info;
}

static gboolean
open_uri (McpRequest *request, gpointer user_data, GError **error)
{
  Desktop *self = user_data;
  const char *uri = mcp_request_get_string (request, "uri");
  g_autofree char *given_scheme = g_uri_parse_scheme (uri);
  g_autofree char *scheme = given_scheme != NULL ? g_ascii_strdown (given_scheme, -1) : NULL;
  g_autoptr (GAppInfo) info = NULL;

  if (scheme == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'uri' must start with a scheme, such as https:");
      return FALSE;
    }

  if (!g_strv_contains ((const char *const *) self->uri_schemes, scheme))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                   "The setting uri_schemes does not list “%.40s”", scheme);
      return FALSE;
    }

  info = find_handler (request, uri, scheme, error);
  return info != NULL && launch (request, G_DESKTOP_APP_INFO (info), uri, error);
}

gboolean
desktop_add_applications (Desktop *self, GError **error)
{
  static const DesktopTool tools[] = {
    {
        "list_applications",
        "Lists the installed applications, or those that match the words of a query.",
        "{'type': 'object', 'additionalProperties': false, 'properties': {"
        "  'query': {'type': 'string', 'maxLength': 200}}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        list_applications,
    },
    {
        "launch_application",
        "Starts an installed application, which keeps running after the call.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['id'], 'properties': {"
        "  'id': {'type': 'string', 'description': 'Such as org.gnome.Calculator.desktop'}}}",
        MCP_TOOL_HINTS_NON_DESTRUCTIVE | MCP_TOOL_HINTS_CLOSED_WORLD,
        launch_application,
    },
    {
        "open_uri",
        "Shows a URI to the user in their default application for it.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['uri'], 'properties': {"
        "  'uri': {'type': 'string', 'maxLength': 8000}}}",
        MCP_TOOL_HINTS_NON_DESTRUCTIVE,
        open_uri,
    },
  };

  return desktop_add_tool (self, &tools[0], error) && desktop_add_tool (self, &tools[1], error) &&
         desktop_add_tool (self, &tools[2], error);
}
