/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decides where an operation goes. The credentials in the settings are meant for one server, and a
 * document alone cannot send them to another. */

#include "config.h"

#include "openapi-server.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"
#include "openapi-swagger.h"

static JsonObject *
get_first (JsonArray *servers)
{
  return mcp_json_array_get_length (servers) > 0
             ? mcp_json_node_get_object (json_array_get_element (servers, 0))
             : NULL;
}

/* Its URL with the defaults of its variables. */
static char *
expand (OpenapiDocument *document, JsonObject *server)
{
  JsonObject *variables = mcp_json_object_get_object (server, "variables");
  g_autoptr (GList) names = http_json_list_keys (variables);
  GString *url = g_string_new (mcp_json_object_get_string (server, "url"));

  for (GList *l = names; l != NULL; l = l->next)
    {
      g_autofree char *placeholder = g_strconcat ("{", l->data, "}", NULL);
      const char *value = openapi_document_get_text (
          document,
          mcp_json_object_get (mcp_json_object_get_object (variables, l->data), "default"));

      if (value != NULL && strchr (value, '{') == NULL)
        g_string_replace (url, placeholder, value, 0);
    }

  return g_string_free (url, FALSE);
}

/* NULL unless @url, seen from @base (nullable), names a host. */
static GUri *
parse (const char *base, const char *url)
{
  g_autofree char *absolute = NULL;
  g_autoptr (GUri) uri = NULL;

  if (url == NULL || strchr (url, '{') != NULL ||
      (absolute = g_uri_resolve_relative (base, url, G_URI_FLAGS_ENCODED, NULL)) == NULL)
    return NULL;

  uri = g_uri_parse (absolute, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
  if (uri == NULL || g_uri_get_host (uri) == NULL || g_uri_get_host (uri)[0] == '\0')
    return NULL;

  return g_steal_pointer (&uri);
}

static gboolean
have_same_origin (GUri *a, GUri *b)
{
  return a != NULL && b != NULL && g_str_equal (g_uri_get_scheme (a), g_uri_get_scheme (b)) &&
         g_ascii_strcasecmp (g_uri_get_host (a), g_uri_get_host (b)) == 0 &&
         g_uri_get_port (a) == g_uri_get_port (b);
}

char *
openapi_server_dup_main (OpenapiDocument *document)
{
  JsonObject *root = openapi_document_get_root (document);
  g_autofree char *url =
      json_object_has_member (root, "swagger")
          ? openapi_swagger_dup_server_url (document)
          : expand (document, get_first (mcp_json_object_get_array (root, "servers")));
  g_autoptr (GUri) uri = parse (NULL, url);

  return uri != NULL ? g_steal_pointer (&url) : NULL;
}

static char *
dup_base (GUri *uri)
{
  char *url = g_uri_to_string_partial (uri, G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);

  if (g_str_has_suffix (url, "/"))
    url[strlen (url) - 1] = '\0';
  return url;
}

gboolean
openapi_server_choose (OpenapiDocument *document,
                       JsonArray *servers,
                       const HttpSettings *settings,
                       HttpTemplate *template,
                       GError **error)
{
  const char *written = mcp_json_object_get_string (get_first (servers), "url") ?: "";
  g_autofree char *url = expand (document, get_first (servers));
  g_autofree char *main_url = openapi_server_dup_main (document);
  g_autoptr (GUri) main = parse (NULL, main_url);
  g_autoptr (GUri) base = parse (NULL, settings->base_url);
  g_autoptr (GUri) own = parse (settings->base_url, url);

  template->server = g_strdup (g_hash_table_lookup (settings->servers, written)
                                   ?: g_hash_table_lookup (settings->servers, url));

  /* A base_url on another host is a mirror or an installation of the user's, for all operations. */
  if (template->server != NULL || !have_same_origin (base, main) || g_strcmp0 (url, main_url) == 0)
    return TRUE;

  if (own != NULL)
    {
      template->server = dup_base (own);
      if (!have_same_origin (own, base))
        template->destination = HTTP_DESTINATION_OTHER;
      return TRUE;
    }

  if (!settings->can_fetch)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("the address of its server “%s” is not known; give it in “servers”, or set "
                      "“allow_hosts” to let the model give it"),
                   written);
      return FALSE;
    }

  template->destination = HTTP_DESTINATION_WEB;
  return TRUE;
}
