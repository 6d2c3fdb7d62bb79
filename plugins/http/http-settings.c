/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-settings.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"
#include "http-style.h"

#define DEFAULT_PAGE_BYTES 50000
#define DEFAULT_SCHEMA_BYTES 12000

/* @url up to its query, without a last slash. */
static char *
dup_without_query (const char *url)
{
  gsize length = strcspn (url, "?#");

  while (length > 0 && url[length - 1] == '/')
    length--;
  return g_strndup (url, length);
}

static gboolean
check_url (const char *url, GError **error)
{
  g_autoptr (McpUpstreamCall) trial = mcp_upstream_call_new ("GET", url, error);

  return trial != NULL;
}

static gboolean
read_headers (HttpSettings *self, JsonObject *headers, GError **error)
{
  g_autoptr (McpUpstreamCall) trial = mcp_upstream_call_new ("GET", "http://localhost", NULL);
  g_autoptr (GStrvBuilder) pairs = g_strv_builder_new ();
  g_autoptr (GList) names = http_json_list_keys (headers);

  for (GList *l = names; l != NULL; l = l->next)
    {
      const char *value = mcp_json_object_get_string (headers, l->data);

      g_strv_builder_add_many (pairs, l->data, value, NULL);
      http_secrets_add_setting (self->secrets, l->data, value);
    }

  self->headers = g_strv_builder_end (pairs);
  return http_settings_apply_headers (self, trial, error);
}

static gboolean
read_servers (HttpSettings *self, JsonObject *servers, GError **error)
{
  g_autoptr (GList) names = http_json_list_keys (servers);

  for (GList *l = names; l != NULL; l = l->next)
    {
      const char *url = mcp_json_object_get_string (servers, l->data);

      if (!check_url (url, error))
        return FALSE;
      if (strchr (url, '?') != NULL)
        {
          g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                               _ ("the URL of a server cannot have a query; that of “base_url” "
                                  "goes with every request"));
          return FALSE;
        }

      g_hash_table_insert (self->servers, g_strdup (l->data), dup_without_query (url));
    }

  return TRUE;
}

static GPtrArray *
read_reply_headers (JsonArray *listed)
{
  static const char *const usual[] = { "link",          "*location",      "etag",
                                       "content-range", "*total*",        "*-count",
                                       "*-page",        "*-pages",        "*pagination*",
                                       "*cursor*",      "*continuation*", "*has*more" };
  GPtrArray *patterns = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);

  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    g_ptr_array_add (patterns, g_pattern_spec_new (usual[i]));

  for (guint i = 0; i < mcp_json_array_get_length (listed); i++)
    {
      g_autofree char *lower = g_ascii_strdown (json_array_get_string_element (listed, i), -1);

      g_ptr_array_add (patterns, g_pattern_spec_new (lower));
    }

  return patterns;
}

HttpSettings *
http_settings_new (JsonObject *settings, const char **bad_key, GError **error)
{
  const char *base_url = mcp_json_object_get_string (settings, "base_url");
  JsonObject *oauth = mcp_json_object_get_object (settings, "oauth");
  g_autoptr (HttpSettings) self = g_new0 (HttpSettings, 1);

  self->base_pairs = http_query_split (NULL);
  self->servers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->has_oauth = oauth != NULL;
  self->can_fetch =
      mcp_json_array_get_length (mcp_json_object_get_array (settings, "allow_hosts")) > 0;
  self->page_bytes = mcp_json_object_get_int (settings, "page_bytes", DEFAULT_PAGE_BYTES);
  self->max_schema_bytes =
      mcp_json_object_get_int (settings, "max_schema_bytes", DEFAULT_SCHEMA_BYTES);
  self->reply_headers = read_reply_headers (mcp_json_object_get_array (settings, "reply_headers"));
  self->secrets = http_secrets_new ();
  if (oauth != NULL)
    http_secrets_add (self->secrets, "client_secret",
                      mcp_json_object_get_string (oauth, "client_secret"));

  if (!read_headers (self, mcp_json_object_get_object (settings, "headers"), error))
    *bad_key = "headers";
  else if (!read_servers (self, mcp_json_object_get_object (settings, "servers"), error))
    *bad_key = "servers";
  else if (base_url != NULL && !http_settings_set_base_url (self, base_url, error))
    *bad_key = "base_url";
  else
    return g_steal_pointer (&self);

  return NULL;
}

void
http_settings_free (HttpSettings *self)
{
  http_secrets_free (self->secrets);
  g_hash_table_unref (self->servers);
  g_ptr_array_unref (self->reply_headers);
  g_strfreev (self->headers);
  g_strfreev (self->base_pairs);
  g_free (self->base_query);
  g_free (self->base_url);
  g_free (self);
}

gboolean
http_settings_set_base_url (HttpSettings *self, const char *url, GError **error)
{
  const char *rest = url + strcspn (url, "?#");

  g_return_val_if_fail (self->base_url == NULL, FALSE);

  if (!check_url (url, error))
    return FALSE;

  self->base_url = dup_without_query (url);
  if (rest[0] == '?')
    self->base_query = g_strndup (rest + 1, strcspn (rest + 1, "#"));

  g_strfreev (self->base_pairs);
  self->base_pairs = http_query_split (self->base_query);
  for (char **pair = self->base_pairs; *pair != NULL; pair += 2)
    http_secrets_add_setting (self->secrets, pair[0], pair[1]);

  return TRUE;
}

const char *
http_settings_get_header (const HttpSettings *self, const char *name)
{
  for (char **header = self->headers; *header != NULL; header += 2)
    if (g_ascii_strcasecmp (header[0], name) == 0)
      return header[1];

  return NULL;
}

gboolean
http_settings_has_cookie (const HttpSettings *self, const char *name)
{
  g_autoptr (GHashTable) cookies =
      soup_header_parse_semi_param_list (http_settings_get_header (self, "Cookie") ?: "");

  return g_hash_table_contains (cookies, name);
}

gboolean
http_settings_apply_headers (const HttpSettings *self, McpUpstreamCall *call, GError **error)
{
  for (char **header = self->headers; *header != NULL; header += 2)
    if (!mcp_upstream_call_set_header (call, header[0], header[1], error))
      return FALSE;

  return TRUE;
}
