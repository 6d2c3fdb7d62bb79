/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-service.h"

static void
copy_number (JsonObject *settings, const char *key, McpUpstream *upstream, const char *property)
{
  g_auto (GValue) value = G_VALUE_INIT;
  JsonNode *setting = mcp_json_object_get (settings, key);

  if (setting == NULL)
    return;

  g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), mcp_json_node_get_double (setting, 0));
  g_object_set_property (G_OBJECT (upstream), property, &value);
}

static McpUpstream *
new_upstream (JsonObject *settings)
{
  McpUpstream *upstream = mcp_upstream_new ();
  JsonObject *timeouts = mcp_json_object_get_object (settings, "timeouts");

  copy_number (timeouts, "pool", upstream, "pool-timeout");
  copy_number (timeouts, "connect", upstream, "connect-timeout");
  copy_number (timeouts, "write", upstream, "write-timeout");
  copy_number (timeouts, "read", upstream, "read-timeout");
  copy_number (settings, "retries", upstream, "retries");
  copy_number (settings, "max_connections", upstream, "max-connections");
  copy_number (settings, "max_bytes", upstream, "max-bytes");
  copy_number (settings, "failure_threshold", upstream, "failure-threshold");
  copy_number (settings, "recovery_time", upstream, "recovery-time");

  return upstream;
}

static gboolean
allow_hosts (HttpService *self, McpPlugin *plugin, GError **error)
{
  g_auto (GStrv) hosts = mcp_plugin_dup_setting_strv (plugin, "allow_hosts");

  return mcp_upstream_set_allowed_hosts (self->upstreams[HTTP_DESTINATION_WEB],
                                         (const char *const *) hosts, error);
}

/* What a model may fetch by itself, a redirect may reach too. */
static gboolean
allow_redirects (HttpService *self, McpPlugin *plugin, GError **error)
{
  g_auto (GStrv) fetched = mcp_plugin_dup_setting_strv (plugin, "allow_hosts");
  g_auto (GStrv) listed = mcp_plugin_dup_setting_strv (plugin, "redirect_hosts");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) hosts = NULL;

  g_strv_builder_addv (builder, (const char **) fetched);
  g_strv_builder_addv (builder, (const char **) listed);
  hosts = g_strv_builder_end (builder);

  return mcp_upstream_set_allowed_redirects (self->upstreams[HTTP_DESTINATION_API],
                                             (const char *const *) hosts, error) &&
         mcp_upstream_set_allowed_redirects (self->upstreams[HTTP_DESTINATION_OTHER],
                                             (const char *const *) hosts, error);
}

static gboolean
use_oauth (HttpService *self, McpPlugin *plugin, GError **error)
{
  JsonObject *oauth = mcp_json_object_get_object (mcp_plugin_get_settings (plugin), "oauth");

  return oauth == NULL ||
         mcp_upstream_use_client_credentials (
             self->upstreams[HTTP_DESTINATION_API], mcp_json_object_get_string (oauth, "token_url"),
             mcp_json_object_get_string (oauth, "client_id"),
             mcp_json_object_get_string (oauth, "client_secret"),
             mcp_json_object_get_string (oauth, "scope"),
             mcp_json_object_get_string (oauth, "audience"), error);
}

static void
service_clear (gpointer data)
{
  HttpService *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (self->upstreams); i++)
    g_clear_object (&self->upstreams[i]);
  g_clear_pointer (&self->settings, http_settings_free);
  g_clear_pointer (&self->pages, http_pages_free);
  g_clear_pointer (&self->workers, workers_free);
  g_free (self->reader);
}

HttpService *
http_service_new (McpPlugin *plugin, GError **error)
{
  g_autoptr (HttpService) self = g_rc_box_new0 (HttpService);
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  const char *bad_key = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (self->upstreams); i++)
    self->upstreams[i] = new_upstream (settings);

  if (!allow_hosts (self, plugin, error))
    bad_key = "allow_hosts";
  else if (!allow_redirects (self, plugin, error))
    bad_key = "redirect_hosts";
  else if (!use_oauth (self, plugin, error))
    bad_key = "oauth";
  else
    self->settings = http_settings_new (settings, &bad_key, error);

  if (self->settings == NULL)
    {
      mcp_plugin_locate_error (plugin, NULL, bad_key, error);
      return NULL;
    }

  self->workers = workers_new ();
  self->pages = http_pages_new (self->settings->page_bytes);
  return g_steal_pointer (&self);
}

HttpService *
http_service_ref (HttpService *self)
{
  return g_rc_box_acquire (self);
}

void
http_service_unref (HttpService *self)
{
  g_rc_box_release_full (self, service_clear);
}

void
http_service_set_authorities (HttpService *self, GTlsDatabase *authorities)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->upstreams); i++)
    g_object_set (self->upstreams[i], "tls-database", authorities, NULL);
}

static gboolean
handle_read (McpRequest *request, gpointer user_data, GError **error)
{
  return http_pages_answer (((HttpService *) user_data)->pages, request, error);
}

gboolean
http_service_add_reader (HttpService *self, McpPlugin *plugin, const char *name, GError **error)
{
  g_autoptr (McpTool) tool = NULL;

  if (self->settings->page_bytes == 0)
    return TRUE;

  /* Whoever includes a few operations still wants to read their replies. */
  mcp_plugin_include_tool (plugin, name);
  if (!mcp_plugin_wants_tool (plugin, name))
    return TRUE;

  self->reader = g_strconcat (mcp_plugin_get_prefix (plugin), name, NULL);
  tool = http_pages_new_reader (name);
  return mcp_plugin_add_tool (plugin, tool, handle_read, http_service_ref (self),
                              (GDestroyNotify) http_service_unref, error);
}
