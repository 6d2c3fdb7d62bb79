/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-service.h"

#include "http-json.h"
#include "http-reply.h"

typedef struct
{
  HttpSecrets *secrets;
  McpUpstreamCall *call;
  McpRequest *request;
  char *uri;
} Answer;

static void
copy_number (JsonObject *settings, const char *key, McpUpstream *upstream, const char *property)
{
  g_auto (GValue) value = G_VALUE_INIT;
  JsonNode *setting = http_json_get (settings, key);

  if (setting == NULL)
    return;

  json_node_get_value (setting, &value);
  g_object_set_property (G_OBJECT (upstream), property, &value);
}

static McpUpstream *
new_upstream (JsonObject *settings, GTlsDatabase *authorities)
{
  McpUpstream *upstream = g_object_new (MCP_TYPE_UPSTREAM, "tls-database", authorities, NULL);
  JsonObject *timeouts = http_json_get_object (settings, "timeouts");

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

static GTlsDatabase *
load_authorities (McpPlugin *plugin, const char *name, GError **error)
{
  g_autofree char *path = mcp_plugin_resolve_path (plugin, name);

  /* The database reads its file only when it is first used, and then fails without a word. */
  g_autoptr (GTlsCertificate) first = g_tls_certificate_new_from_file (path, error);

  return first != NULL ? g_tls_file_database_new (path, error) : NULL;
}

static gboolean
set_headers (HttpService *self, McpUpstreamCall *call, GError **error)
{
  g_autoptr (GList) names = http_json_list_keys (self->headers);

  for (GList *l = names; l != NULL; l = l->next)
    if (!mcp_upstream_call_set_header (call, l->data, http_json_get_string (self->headers, l->data),
                                       error))
      return FALSE;

  return TRUE;
}

static HttpService *
refuse_setting (McpPlugin *plugin, const char *key, GError **error)
{
  mcp_plugin_locate_error (plugin, NULL, key, error);
  return NULL;
}

HttpService *
http_service_new (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  JsonObject *headers = http_json_get_object (settings, "headers");
  const char *base_url = http_json_get_string (settings, "base_url");
  const char *ca_file = http_json_get_string (settings, "ca_file");
  g_auto (GStrv) hosts = mcp_plugin_dup_setting_strv (plugin, "allow_hosts");
  g_autoptr (GList) names = http_json_list_keys (headers);
  g_autoptr (HttpService) self = g_new0 (HttpService, 1);
  g_autoptr (GTlsDatabase) authorities = NULL;

  self->headers = headers != NULL ? json_object_ref (headers) : json_object_new ();
  self->secrets = http_secrets_new ();
  for (GList *l = names; l != NULL; l = l->next)
    http_secrets_add (self->secrets, l->data, http_json_get_string (headers, l->data));

  if (ca_file != NULL && (authorities = load_authorities (plugin, ca_file, error)) == NULL)
    return refuse_setting (plugin, "ca_file", error);
  if (base_url != NULL && !http_service_set_base_url (self, base_url, error))
    return refuse_setting (plugin, "base_url", error);

  self->api = new_upstream (settings, authorities);
  if (hosts[0] != NULL)
    {
      self->web = new_upstream (settings, authorities);
      if (!mcp_upstream_set_allowed_hosts (self->web, (const char *const *) hosts, error))
        return refuse_setting (plugin, "allow_hosts", error);
    }

  return g_steal_pointer (&self);
}

void
http_service_free (HttpService *self)
{
  g_clear_object (&self->api);
  g_clear_object (&self->web);
  json_object_unref (self->headers);
  http_secrets_unref (self->secrets);
  g_free (self->base_url);
  g_free (self->base_query);
  g_free (self);
}

static void
note_query_secrets (HttpService *self)
{
  GUriParamsIter iter;

  g_uri_params_iter_init (&iter, self->base_query, -1, "&", G_URI_PARAMS_NONE);
  for (;;)
    {
      g_autofree char *name = NULL;
      g_autofree char *value = NULL;

      if (!g_uri_params_iter_next (&iter, &name, &value, NULL))
        break;
      http_secrets_add (self->secrets, name, value);
    }
}

gboolean
http_service_set_base_url (HttpService *self, const char *url, GError **error)
{
  g_autoptr (McpUpstreamCall) trial = mcp_upstream_call_new ("GET", url, error);
  gsize length = strcspn (url, "?#");

  if (trial == NULL || !set_headers (self, trial, error))
    return FALSE;

  if (url[length] == '?')
    {
      self->base_query = g_strndup (url + length + 1, strcspn (url + length + 1, "#"));
      note_query_secrets (self);
    }

  while (url[length - 1] == '/')
    length--;
  self->base_url = g_strndup (url, length);
  return TRUE;
}

McpUpstreamCall *
http_service_new_call (HttpService *self, const char *method, const char *target, GError **error)
{
  g_autoptr (GString) url = g_string_new (self->base_url);
  g_autoptr (McpUpstreamCall) call = NULL;

  g_string_append (url, target);
  if (self->base_query != NULL)
    g_string_append_printf (url, "%c%s", strchr (target, '?') != NULL ? '&' : '?',
                            self->base_query);

  call = mcp_upstream_call_new (method, url->str, error);
  if (call == NULL || !set_headers (self, call, error))
    return NULL;

  return g_steal_pointer (&call);
}

static void
fail (Answer *answer, const GError *error)
{
  g_autofree char *excerpt = http_reply_dup_excerpt (answer->call, answer->secrets);

  if (excerpt != NULL)
    {
      g_autoptr (JsonNode) body = json_node_init_string (json_node_alloc (), excerpt);

      mcp_request_set_failure_detail (answer->request, "body", body);
    }

  mcp_request_return_error (answer->request, error);
}

static void
on_sent (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  Answer *answer = user_data;
  g_autoptr (GError) error = NULL;

  if (!mcp_upstream_send_finish (MCP_UPSTREAM (source), outcome, &error))
    fail (answer, error);
  else
    {
      g_autoptr (McpResult) result =
          http_reply_to_result (answer->call, answer->uri, answer->secrets);

      mcp_request_return_result (answer->request, result);
    }

  http_secrets_unref (answer->secrets);
  g_object_unref (answer->call);
  g_object_unref (answer->request);
  g_free (answer->uri);
  g_free (answer);
}

void
http_service_answer (HttpService *self,
                     McpUpstream *upstream,
                     McpUpstreamCall *call,
                     const char *uri,
                     McpRequest *request)
{
  Answer *answer = g_new0 (Answer, 1);

  *answer = (Answer){ http_secrets_ref (self->secrets), g_object_ref (call), g_object_ref (request),
                      g_strdup (uri) };
  mcp_upstream_call_set_request (call, request);
  mcp_upstream_send_async (upstream, call, mcp_request_get_cancellable (request), on_sent, answer);
}
