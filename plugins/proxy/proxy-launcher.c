/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-launcher.h"

#include <glib/gi18n-lib.h>

#include "sandbox.h"
#include "workers.h"

/* A shared server of the handshake era has to be told before we know who will call it. */
#define SHARED_CAPABILITIES \
  "{\"elicitation\": {\"form\": {}, \"url\": {}}, \"sampling\": {}, \"roots\": {}}"

struct _ProxyLauncher
{
  McpPlugin *plugin;
  GStrv argv; /* NULL for a URL */
  GStrv envp;
  char *cwd;
};

typedef struct
{
  Sandbox *sandbox;
  GStrv private_paths;
  ProxyLauncher *launcher;
} Preparation;

static void
apply_variable (JsonObject *env, const char *name, JsonNode *value, gpointer user_data)
{
  g_autofree char *text = NULL;
  GStrv *envp = user_data;

  if (JSON_NODE_HOLDS_NULL (value))
    {
      *envp = g_environ_unsetenv (*envp, name);
      return;
    }

  text = json_node_get_value_type (value) == G_TYPE_STRING ? json_node_dup_string (value)
                                                           : mcp_json_to_string (value, FALSE);
  *envp = g_environ_setenv (*envp, name, text, TRUE);
}

static GStrv
build_environment (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  JsonObject *env = mcp_json_object_get_object (settings, "env");
  g_autoptr (GList) names = env != NULL ? json_object_get_members (env) : NULL;
  GStrv envp;

  for (GList *name = names; name != NULL; name = name->next)
    if (*(char *) name->data == '\0' || strchr (name->data, '=') != NULL)
      {
        g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                             _ ("The name of a variable cannot be empty or hold “=”"));
        mcp_plugin_locate_error (plugin, NULL, "env", error);
        return NULL;
      }

  envp = json_object_get_boolean_member (settings, "inherit_env") ? g_get_environ ()
                                                                  : mcp_environ_new_for_session ();
  if (env != NULL)
    json_object_foreach_member (env, apply_variable, &envp);
  return envp;
}

static GStrv
build_argv (McpPlugin *plugin)
{
  const char *command = json_object_get_string_member (mcp_plugin_get_settings (plugin), "command");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) args = mcp_plugin_dup_setting_strv (plugin, "args");
  g_autofree char *program = NULL;

  if (strchr (command, G_DIR_SEPARATOR) != NULL)
    command = program = mcp_plugin_resolve_path (plugin, command);

  g_strv_builder_add (builder, command);
  g_strv_builder_addv (builder, (const char **) args);

  return g_strv_builder_end (builder);
}

static gboolean
read_settings (ProxyLauncher *self, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (self->plugin);
  gboolean has_command = json_object_has_member (settings, "command");

  if (has_command == json_object_has_member (settings, "url"))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("The proxy needs either a “command” or a “url”"));
      return FALSE;
    }

  if (!has_command)
    return TRUE;

  self->argv = build_argv (self->plugin);
  self->cwd =
      mcp_plugin_resolve_path (self->plugin, mcp_json_object_get_string (settings, "cwd") ?: ".");
  self->envp = build_environment (self->plugin, error);

  return self->envp != NULL;
}

static void
wrap_in_sandbox (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Preparation *preparation = data;
  ProxyLauncher *self = preparation->launcher;
  g_auto (GStrv) argv = g_steal_pointer (&self->argv);
  GError *error = NULL;

  if (sandbox_check (preparation->sandbox, &error))
    self->argv =
        sandbox_wrap (preparation->sandbox, (const char *const *) preparation->private_paths,
                      self->cwd, (const char *const *) argv, &error);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

void
proxy_launcher_new_async (McpPlugin *plugin, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Preparation *preparation = g_new0 (Preparation, 1);
  ProxyLauncher *self = g_new0 (ProxyLauncher, 1);
  GError *error = NULL;
  Workers *workers;

  self->plugin = g_object_ref (plugin);
  preparation->launcher = self;
  g_task_set_source_tag (task, proxy_launcher_new_async);
  g_task_set_task_data (task, preparation, g_free);

  if (!read_settings (self, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  if (self->argv != NULL)
    preparation->sandbox = sandbox_new (
        plugin, mcp_json_object_get (mcp_plugin_get_settings (plugin), "sandbox"), self->cwd);

  if (preparation->sandbox == NULL)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }

  preparation->private_paths = mcp_plugin_dup_private_paths (plugin);
  workers = workers_new ();
  workers_run (workers, task, wrap_in_sandbox);
  workers_free (workers);
}

ProxyLauncher *
proxy_launcher_new_finish (GAsyncResult *result, GError **error)
{
  Preparation *preparation = g_task_get_task_data (G_TASK (result));

  g_clear_pointer (&preparation->sandbox, sandbox_unref);
  g_clear_pointer (&preparation->private_paths, g_strfreev);
  if (!g_task_propagate_boolean (G_TASK (result), error))
    g_clear_pointer (&preparation->launcher, proxy_launcher_free);

  return preparation->launcher;
}

void
proxy_launcher_free (ProxyLauncher *self)
{
  g_strfreev (self->argv);
  g_strfreev (self->envp);
  g_free (self->cwd);
  g_object_unref (self->plugin);
  g_free (self);
}

static McpClient *
create_for_url (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  McpClient *client =
      mcp_client_new_for_url (json_object_get_string_member (settings, "url"),
                              mcp_json_object_get_object (settings, "headers"), error);

  if (client == NULL)
    mcp_plugin_locate_error (plugin, NULL, "url", error);

  return client;
}

static void
speak_as (McpClient *client, McpPeer *peer)
{
  g_autoptr (JsonNode) capabilities = peer != NULL ? mcp_peer_dup_capabilities (peer)
                                                   : mcp_json_parse (SHARED_CAPABILITIES, -1, NULL);
  g_autoptr (JsonNode) info = peer != NULL ? mcp_peer_dup_client_info (peer) : NULL;

  mcp_client_set_capabilities (client, capabilities);
  if (peer != NULL)
    mcp_client_set_preferred_version (client, mcp_peer_get_protocol_version (peer));

  if (info != NULL)
    {
      mcp_client_set_name (client,
                           mcp_json_object_get_string (json_node_get_object (info), "name"));
      mcp_client_set_version (client,
                              mcp_json_object_get_string (json_node_get_object (info), "version"));
    }
}

McpClient *
proxy_launcher_create_client (ProxyLauncher *self, McpPeer *peer, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (self->plugin);
  McpServer *server = mcp_plugin_get_server (self->plugin);
  McpClient *client;

  if (self->argv != NULL)
    client = mcp_client_new_for_command ((const char *const *) self->argv,
                                         (const char *const *) self->envp, self->cwd);
  else
    client = create_for_url (self->plugin, error);
  if (client == NULL)
    return NULL;

  speak_as (client, peer);
  mcp_client_set_protocol_version (client,
                                   mcp_json_object_get_string (settings, "protocol_version"));
  mcp_client_set_timeout (client, json_object_get_double_member (settings, "start_timeout"));
  mcp_client_set_input_timeout (client, mcp_server_get_input_timeout (server));
  mcp_client_set_max_message_size (client, mcp_server_get_max_message_size (server));
  mcp_client_set_validate_results (client, FALSE);

  return client;
}
