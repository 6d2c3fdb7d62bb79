/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Offers the tools of the installed applications that have a server. */

#include "config.h"

#include "apps-relay.h"
#include "apps-schemas.h"

/* On a first run, for the applications to say what they offer. */
#define START_SECONDS 30

typedef struct
{
  McpPlugin *plugin;
  McpHost *host;
  GStrv allowed;
  GAppInfoMonitor *monitor;
  GCancellable *scanning;
  GPtrArray *offered; /* an McpTool for each entry of the host's catalogue */
} Apps;

static void
apps_free (gpointer data)
{
  Apps *self = data;

  g_ptr_array_unref (self->offered);
  g_object_unref (self->monitor);
  g_strfreev (self->allowed);
  g_object_unref (self->host);
  g_free (self);
}

static gboolean
serve (McpRequest *request, gpointer user_data, GError **error)
{
  Apps *self = user_data;

  return relay_call (self->host,
                     g_object_get_data (G_OBJECT (mcp_request_get_feature (request)), "entry"),
                     request, error);
}

/* Whether another installed application has an id with the same last part. */
static gboolean
has_namesake (Apps *self, const char *id)
{
  GListModel *servers = G_LIST_MODEL (self->host);

  for (guint i = 0; i < g_list_model_get_n_items (servers); i++)
    {
      g_autoptr (McpHostServer) server = g_list_model_get_item (servers, i);
      const char *other = mcp_host_server_get_name (server);

      if (!g_str_equal (other, id) &&
          g_ascii_strcasecmp (strrchr (other, '.'), strrchr (id, '.')) == 0)
        return TRUE;
    }

  return FALSE;
}

static char *
make_name (const char *application, McpFeature *tool)
{
  g_autofree char *prefix = g_strdelimit (g_ascii_strdown (application, -1), ".", '_');

  return g_strconcat (prefix, "_", mcp_feature_get_name (tool), NULL);
}

/* org.example.Notes gives notes_add, or beside a namesake org_example_notes_add. */
static McpTool *
offer (Apps *self, McpHostTool *entry)
{
  McpFeature *original = MCP_FEATURE (mcp_host_tool_get_tool (entry));
  const char *id = mcp_host_server_get_name (mcp_host_tool_get_server (entry));
  g_autofree char *name = make_name (strrchr (id, '.') + 1, original);
  g_autoptr (JsonNode) definition = mcp_feature_to_json (original);
  g_autoptr (GError) error = NULL;
  McpTool *tool = mcp_tool_new_from_json (definition, NULL);

  if (has_namesake (self, id))
    {
      mcp_feature_set_alias (MCP_FEATURE (tool), name);
      g_free (name);
      name = make_name (id, original);
    }

  mcp_feature_set_name (MCP_FEATURE (tool), name);
  mcp_tool_set_validate (tool, FALSE);
  mcp_tool_set_exact_numbers (tool, TRUE);
  g_object_set_data_full (G_OBJECT (tool), "entry", g_strdup (mcp_host_tool_get_name (entry)),
                          g_free);
  if (!mcp_plugin_add_tool (self->plugin, tool, serve, self, NULL, &error))
    mcp_plugin_report_problem (self->plugin, error->message);
  return tool;
}

static void
on_tools_changed (Apps *self, guint position, guint n_removed, guint n_added, GListModel *tools)
{
  for (guint i = 0; i < n_removed; i++)
    mcp_plugin_remove (self->plugin, self->offered->pdata[position + i]);
  g_ptr_array_remove_range (self->offered, position, n_removed);

  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (McpHostTool) entry = g_list_model_get_item (tools, i);

      g_ptr_array_insert (self->offered, (int) i, offer (self, entry));
    }
}

static void
on_state_changed (Apps *self, GParamSpec *pspec, McpHostServer *server)
{
  if (mcp_host_server_get_state (server) == MCP_HOST_SERVER_STATE_FAILED)
    mcp_plugin_report_problem (self->plugin, mcp_host_server_get_error (server));
}

static gboolean
is_allowed (Apps *self, const char *id)
{
  for (char **pattern = self->allowed; *pattern != NULL; pattern++)
    if (g_pattern_match_simple (*pattern, id))
      return g_application_id_is_valid (id);

  return FALSE;
}

static void
follow (Apps *self, const char *const *ids)
{
  GListModel *tools = mcp_host_get_tools (self->host);

  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (self->host)); i > 0; i--)
    {
      g_autoptr (McpHostServer) server = g_list_model_get_item (G_LIST_MODEL (self->host), i - 1);

      if (!g_strv_contains (ids, mcp_host_server_get_name (server)))
        mcp_host_remove_server (self->host, server);
    }

  for (; *ids != NULL; ids++)
    if (is_allowed (self, *ids) && mcp_host_lookup_server (self->host, *ids) == NULL)
      {
        g_autoptr (McpHostServer) server = mcp_host_server_new_for_application (*ids, *ids);

        g_signal_connect_swapped (server, "notify::state", G_CALLBACK (on_state_changed), self);
        mcp_host_add_server (self->host, server, NULL);
      }

  /* The prefixes depend on who else is there. */
  on_tools_changed (self, 0, self->offered->len, g_list_model_get_n_items (tools), tools);
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autolist (GAppInfo) applications = mcp_list_applications ();
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (GList *link = applications; link != NULL; link = link->next)
    {
      const char *file = g_app_info_get_id (link->data);
      g_autofree char *id = g_strndup (file, strlen (file) - strlen (".desktop"));

      g_strv_builder_add (ids, id);
    }

  g_task_return_pointer (task, g_strv_builder_end (ids), (GDestroyNotify) g_strfreev);
}

static void
on_settled (GObject *host, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpPlugin) plugin = user_data;

  mcp_host_wait_finish (MCP_HOST (host), result, NULL);
  mcp_plugin_finish_load (plugin, NULL);
}

static void
on_listed (GObject *plugin, GAsyncResult *result, gpointer user_data)
{
  g_auto (GStrv) ids = g_task_propagate_pointer (G_TASK (result), NULL);
  Apps *self = user_data;

  if (ids == NULL)
    return;

  follow (self, (const char *const *) ids);
  mcp_host_wait_async (self->host, START_SECONDS, NULL, on_settled, g_object_ref (plugin));
}

static void
stop_scanning (Apps *self)
{
  g_cancellable_cancel (self->scanning);
  g_clear_object (&self->scanning);
}

static void
scan (Apps *self)
{
  g_autoptr (GTask) task = NULL;

  stop_scanning (self);
  self->scanning = g_cancellable_new ();
  task = g_task_new (self->plugin, self->scanning, on_listed, self);
  g_task_set_source_tag (task, scan);
  g_task_run_in_thread (task, list_in_thread);
}

static void
on_closed (GObject *host, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpPlugin) plugin = user_data;

  mcp_host_close_finish (MCP_HOST (host), result, NULL);
  mcp_plugin_finish_unload (plugin);
}

static void
on_unload (Apps *self)
{
  stop_scanning (self);
  g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_signal_handlers_disconnect_by_data (mcp_host_get_tools (self->host), self);
  mcp_plugin_defer_unload (self->plugin);
  mcp_host_close_async (self->host, NULL, on_closed, g_object_ref (self->plugin));
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  const char *state = mcp_plugin_get_state_directory (plugin);
  g_autofree char *directory = state != NULL ? g_build_filename (state, "apps", NULL) : NULL;
  Apps *self = g_new0 (Apps, 1);

  self->plugin = plugin;
  self->allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  self->offered = g_ptr_array_new_with_free_func (g_object_unref);
  self->monitor = g_app_info_monitor_get ();
  g_object_set_data_full (G_OBJECT (plugin), "apps", self, apps_free);

  /* Consent is a matter for our own client, and for the manifest's "confirm". */
  self->host = mcp_host_new (directory);
  mcp_host_set_default_permission (self->host, MCP_PERMISSION_ALLOW);

  g_signal_connect_swapped (mcp_host_get_tools (self->host), "items-changed",
                            G_CALLBACK (on_tools_changed), self);
  g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (scan), self);
  g_signal_connect_swapped (plugin, "unload", G_CALLBACK (on_unload), self);

  mcp_plugin_defer_load (plugin);
  scan (self);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
