/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-launcher.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "environment.h"
#include "proxy-http-client.h"

/* A server of the handshake era has to be told before we know who will call it. */
#define CAPABILITIES \
  "{\"elicitation\": {\"form\": {}, \"url\": {}}, \"sampling\": {}, \"roots\": {}}"

static JsonObject *
get_object (JsonObject *settings, const char *key)
{
  return json_object_has_member (settings, key) ? json_object_get_object_member (settings, key)
                                                : NULL;
}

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
  JsonObject *env = get_object (settings, "env");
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
                                                                  : environment_new_small ();
  if (env != NULL)
    json_object_foreach_member (env, apply_variable, &envp);
  return envp;
}

static McpClient *
create_for_command (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  const char *command = json_object_get_string_member (settings, "command");
  const char *cwd = json_object_get_string_member_with_default (settings, "cwd", ".");
  g_autofree char *directory = mcp_plugin_resolve_path (plugin, cwd);
  g_autofree char *program = NULL;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) args = mcp_plugin_dup_setting_strv (plugin, "args");
  g_auto (GStrv) envp = build_environment (plugin, error);
  g_auto (GStrv) argv = NULL;

  if (envp == NULL)
    return NULL;

  if (strchr (command, G_DIR_SEPARATOR) != NULL)
    command = program = mcp_plugin_resolve_path (plugin, command);

  g_strv_builder_add (builder, command);
  g_strv_builder_addv (builder, (const char **) args);
  argv = g_strv_builder_end (builder);

  return mcp_client_new_for_command ((const char *const *) argv, (const char *const *) envp,
                                     directory);
}

static HttpClientFunc *
find_http_support (GError **error)
{
  g_autofree char *directory = NULL;
  g_autofree char *path = NULL;
  gpointer symbol = NULL;
  GModule *library;
  Dl_info self;

  dladdr (launcher_create_client, &self);
  directory = g_path_get_dirname (self.dli_fname);
  path = g_build_filename (directory, HTTP_CLIENT_FILE, NULL);

  library = g_module_open (path, G_MODULE_BIND_LOCAL);
  if (library == NULL || !g_module_symbol (library, HTTP_CLIENT_SYMBOL, &symbol))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("A “url” needs the HTTP library: %s"),
                   g_module_error ());
      return NULL;
    }

  g_module_make_resident (library);
  return symbol;
}

static McpClient *
create_for_url (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  HttpClientFunc *create = find_http_support (error);
  McpClient *client = NULL;

  if (create != NULL)
    client = create (json_object_get_string_member (settings, "url"),
                     get_object (settings, "headers"), error);
  if (client == NULL)
    mcp_plugin_locate_error (plugin, NULL, "url", error);

  return client;
}

McpClient *
launcher_create_client (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  gboolean has_command = json_object_has_member (settings, "command");
  g_autoptr (JsonNode) capabilities = NULL;
  double input_timeout;
  guint max_message_size;
  McpClient *client;

  if (has_command == json_object_has_member (settings, "url"))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("The proxy needs either a “command” or a “url”"));
      return NULL;
    }

  client = has_command ? create_for_command (plugin, error) : create_for_url (plugin, error);
  if (client == NULL)
    return NULL;

  capabilities = mcp_json_parse (CAPABILITIES, -1, NULL);
  g_object_get (mcp_plugin_get_server (plugin), "input-timeout", &input_timeout, "max-message-size",
                &max_message_size, NULL);
  g_object_set (client, "capabilities", capabilities, "input-timeout", input_timeout,
                "validate-results", FALSE, "max-message-size", max_message_size, "timeout",
                json_object_get_double_member (settings, "start_timeout"), NULL);

  return client;
}
