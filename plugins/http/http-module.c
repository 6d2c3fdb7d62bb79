/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Loads a plugin: a thread reads its files, and its tools are then added a few at a time, so that
 * neither a dead mount nor a thousand operations hold up the main loop. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http-declaration.h"
#include "http-name.h"
#include "http-route.h"
#include "http-schemas.h"
#include "openapi/openapi-paths.h"

#define FETCH_SCHEMA                                                  \
  "{\"type\": \"object\", \"required\": [\"url\"], \"properties\": {" \
  "\"url\": {\"type\": \"string\", \"description\": \"An http or https URL\"}}}"

typedef struct
{
  McpPlugin *plugin;
  HttpService *service;
  char *ca_path;       /* nullable */
  char *document_path; /* nullable */

  GTlsDatabase *authorities;
  GQueue operations; /* OpenapiOperation, those that are still to be added */
  guint n_declared;  /* that were added */
  GError *error;
} Loader;

static void
loader_free (Loader *self)
{
  g_queue_clear_full (&self->operations, (GDestroyNotify) openapi_operation_free);
  g_clear_pointer (&self->service, http_service_unref);
  g_clear_object (&self->authorities);
  g_clear_error (&self->error);
  g_object_unref (self->plugin);
  g_free (self->document_path);
  g_free (self->ca_path);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Loader, loader_free)

static gboolean
add_fetch (Loader *self, GError **error)
{
  g_auto (GStrv) hosts = mcp_plugin_dup_setting_strv (self->plugin, "allow_hosts");
  g_autofree char *list = g_strjoinv (", ", hosts);
  g_autofree char *description = g_strconcat ("Fetch a URL with GET. Allowed hosts: ", list, NULL);
  g_autoptr (McpTool) tool = mcp_tool_new ("http_fetch", description, FETCH_SCHEMA);
  HttpTemplate *template = http_template_new ("GET");

  template->destination = HTTP_DESTINATION_WEB;
  template->url_argument = g_strdup ("url");
  mcp_tool_set_hints (tool, MCP_TOOL_HINTS_READ_ONLY);
  return http_route_add (self->plugin, self->service, tool, template, error);
}

/* It has the name of the plugin, so that two plugins without a prefix can each have one. */
static gboolean
add_reader (Loader *self, GError **error)
{
  g_autofree char *wanted = g_strconcat (mcp_plugin_get_name (self->plugin), "_read_more", NULL);
  g_autofree char *name = http_name_make (wanted);

  return http_service_add_reader (self->service, self->plugin, name, error);
}

static void
add_operation (Loader *self, OpenapiOperation *operation)
{
  g_autofree char *problem = NULL;

  if (!mcp_plugin_wants_tool (self->plugin, operation->name))
    return;
  if (operation->error == NULL &&
      http_route_add (self->plugin, self->service, operation->tool,
                      g_steal_pointer (&operation->template), &operation->error))
    return;

  /* Translators: a tool's name, an HTTP method with a path, and the reason. */
  problem = g_strdup_printf (_ ("Skipped the operation %s (%s): %s"), operation->name,
                             operation->label, operation->error->message);
  mcp_plugin_report_problem (self->plugin, problem);
}

static gboolean
add_declared_tool (Loader *self, McpTool *tool, GError **error)
{
  HttpTemplate *template =
      http_declaration_read (self->plugin, tool, self->service->settings, error);

  return template != NULL && http_route_add (self->plugin, self->service, tool, template, error);
}

static gboolean
add_next_tool (gpointer data)
{
  Loader *self = data;
  GPtrArray *declared = mcp_plugin_get_declared_tools (self->plugin);

  if (self->error != NULL || (self->operations.length == 0 && self->n_declared == declared->len))
    {
      mcp_plugin_finish_load (self->plugin, self->error);
      return G_SOURCE_REMOVE;
    }

  /* Declared tools come later, so that they replace operations of the same name. */
  if (self->operations.length > 0)
    {
      g_autoptr (OpenapiOperation) operation = g_queue_pop_head (&self->operations);

      add_operation (self, operation);
    }
  else
    add_declared_tool (self, g_ptr_array_index (declared, self->n_declared++), &self->error);

  return G_SOURCE_CONTINUE;
}

/* Takes @self. */
static void
add_tools_in_turns (Loader *self)
{
  mcp_run_in_turns (add_next_tool, self, (GDestroyNotify) loader_free);
}

static GTlsDatabase *
read_authorities (const char *path, GError **error)
{
  /* The database reads its file only when it is first used, and then fails without a word. */
  g_autoptr (GTlsCertificate) first = g_tls_certificate_new_from_file (path, error);

  return first != NULL ? g_tls_file_database_new (path, error) : NULL;
}

static void
read_files (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Loader *self = task_data;

  if (self->ca_path != NULL)
    self->authorities = read_authorities (self->ca_path, &self->error);

  if (self->error == NULL && self->document_path != NULL)
    openapi_paths_read (self->document_path, self->service->settings, &self->operations,
                        &self->error);

  g_task_return_boolean (task, TRUE);
}

static void
on_files_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Loader *self = user_data;
  gboolean lacks_authorities = self->ca_path != NULL && self->authorities == NULL;

  mcp_plugin_locate_error (self->plugin, NULL, lacks_authorities ? "ca_file" : "openapi",
                           &self->error);
  if (self->authorities != NULL)
    http_service_set_authorities (self->service, self->authorities);

  add_tools_in_turns (self);
}

/* Takes @self. */
static void
read_files_in_thread (Loader *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_files_read, self);

  g_task_set_source_tag (task, read_files_in_thread);
  g_task_set_task_data (task, self, NULL);
  workers_run (self->service->workers, task, read_files);
}

static char *
resolve_setting (McpPlugin *plugin, const char *key)
{
  const char *path = mcp_json_object_get_string (mcp_plugin_get_settings (plugin), key);

  return path != NULL ? mcp_plugin_resolve_path (plugin, path) : NULL;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  g_autoptr (Loader) self = g_new0 (Loader, 1);

  self->plugin = g_object_ref (plugin);
  self->ca_path = resolve_setting (plugin, "ca_file");
  self->document_path = resolve_setting (plugin, "openapi");
  if ((self->service = http_service_new (plugin, error)) == NULL)
    return FALSE;

  if (self->document_path == NULL && !self->service->settings->can_fetch &&
      mcp_plugin_get_declared_tools (plugin)->len == 0)
    {
      g_set_error_literal (
          error, MCP_ERROR, MCP_ERROR_FAILED,
          _ ("There is nothing to serve: declare “tools”, or set “openapi” or “allow_hosts”"));
      return FALSE;
    }

  if ((self->service->settings->can_fetch && !add_fetch (self, error)) || !add_reader (self, error))
    return FALSE;

  mcp_plugin_defer_load (plugin);
  if (self->ca_path != NULL || self->document_path != NULL)
    read_files_in_thread (g_steal_pointer (&self));
  else
    add_tools_in_turns (g_steal_pointer (&self));

  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
