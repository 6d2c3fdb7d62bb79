/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* From a refusal to the metadata of the resource (RFC 9728) and of its issuer (RFC 8414). */

#include "http/oauth/mcp-oauth-private.h"

#include "http/upstream/mcp-url-private.h"
#include "protocol/mcp-message-private.h"

/* One header may hold several challenges: Basic realm="a", Bearer scope="b", error=c */
void
mcp_challenge_read (McpChallenge *self, SoupMessageHeaders *response_headers)
{
  const char *header = soup_message_headers_get_list (response_headers, "WWW-Authenticate");
  GSList *items = header != NULL ? soup_header_parse_list (header) : NULL;
  g_autoptr (GString) bearer = g_string_new (NULL);
  gboolean in_bearer = FALSE;
  GHashTable *params;

  for (GSList *l = items; l != NULL; l = l->next)
    {
      const char *item = l->data;
      gsize word = strcspn (item, " \t=");
      const char *rest = item + word + strspn (item + word, " \t");

      if (*rest != '=')
        {
          in_bearer = word == strlen ("Bearer") && g_ascii_strncasecmp (item, "Bearer", word) == 0;
          item = rest;
        }
      if (in_bearer)
        g_string_append_printf (bearer, "%s,", item);
    }

  params = soup_header_parse_param_list (bearer->str);
  self->error = g_strdup (g_hash_table_lookup (params, "error"));
  self->scope = g_strdup (g_hash_table_lookup (params, "scope"));
  self->resource_metadata = g_strdup (g_hash_table_lookup (params, "resource_metadata"));
  soup_header_free_param_list (params);
  soup_header_free_list (items);
}

void
mcp_challenge_clear (McpChallenge *self)
{
  g_clear_pointer (&self->error, g_free);
  g_clear_pointer (&self->scope, g_free);
  g_clear_pointer (&self->resource_metadata, g_free);
}

gboolean
mcp_oauth_flow_provoke (McpOAuthFlow *self, GError **error)
{
  const char *revision = mcp_revision_to_string (MCP_REVISION_LATEST);
  g_autofree char *params = g_strdup_printf ("{\"_meta\":{\"" MCP_META_PROTOCOL_VERSION
                                             "\":\"%s\",\"" MCP_META_CLIENT_CAPABILITIES "\":{}}}",
                                             revision);
  g_autoptr (GString) body = g_string_new (NULL);
  g_autoptr (McpUpstreamCall) call = NULL;
  g_autoptr (McpJsonDocument) reply = NULL;

  mcp_message_write_call (body, "1", "server/discover", params);
  call = mcp_oauth_flow_new_call (self, self->oauth->server, "application/json", body->str, error);
  if (call == NULL)
    return FALSE;

  mcp_upstream_call_set_header (call, "Accept", "application/json, text/event-stream", NULL);
  mcp_upstream_call_set_header (call, "MCP-Protocol-Version", revision, NULL);
  mcp_upstream_call_set_header (call, "Mcp-Method", "server/discover", NULL);
  if (!mcp_oauth_flow_send (self, call, self->cancellable, &reply, error))
    return FALSE;

  mcp_challenge_read (&self->challenge, mcp_upstream_call_get_response_headers (call));
  return TRUE;
}

/* Sets @document to the first of @urls that has one with the member @key, if any. */
static gboolean
fetch_first (McpOAuthFlow *self,
             GPtrArray *urls,
             const char *key,
             McpJsonDocument **document,
             GError **error)
{
  for (guint i = 0; i < urls->len && *document == NULL; i++)
    {
      g_autoptr (McpUpstreamCall) call =
          mcp_oauth_flow_new_call (self, urls->pdata[i], NULL, NULL, error);
      g_autoptr (McpJsonDocument) reply = NULL;

      if (call == NULL || !mcp_oauth_flow_send (self, call, self->cancellable, &reply, error))
        return FALSE;
      if (mcp_upstream_call_get_status (call) == SOUP_STATUS_OK &&
          mcp_document_get_string (reply, key) != NULL)
        *document = g_steal_pointer (&reply);
    }

  return TRUE;
}

/* Without a slash at its end, so empty for the root. */
static char *
dup_path (GUri *url)
{
  const char *path = g_uri_get_path (url);

  return g_strndup (path, strlen (path) - g_str_has_suffix (path, "/"));
}

/* Otherwise a server could have us fetch a token for some other one, and hand it over. */
static gboolean
covers (const char *resource, GUri *server)
{
  g_autoptr (GUri) url = mcp_url_parse (NULL, resource, NULL);
  g_autofree char *ours = mcp_url_dup_origin (server);
  g_autofree char *theirs = url != NULL ? mcp_url_dup_origin (url) : NULL;
  g_autofree char *prefix = url != NULL ? dup_path (url) : NULL;
  const char *path = g_uri_get_path (server);

  return url != NULL && g_str_equal (ours, theirs) && g_str_has_prefix (path, prefix) &&
         (path[strlen (prefix)] == '\0' || path[strlen (prefix)] == '/');
}

static gboolean
discover_resource (McpOAuthFlow *self, GError **error)
{
  GUri *url = self->oauth->url;
  g_autoptr (GPtrArray) urls = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *origin = mcp_url_dup_origin (url);
  g_autofree char *path = dup_path (url);
  const char *resource;

  if (self->challenge.resource_metadata != NULL)
    g_ptr_array_add (urls, g_strdup (self->challenge.resource_metadata));
  if (path[0] != '\0')
    g_ptr_array_add (urls,
                     g_strconcat (origin, "/.well-known/oauth-protected-resource", path, NULL));
  g_ptr_array_add (urls, g_strconcat (origin, "/.well-known/oauth-protected-resource", NULL));

  if (!fetch_first (self, urls, "resource", &self->resource_metadata, error))
    return FALSE;

  resource = mcp_document_get_string (self->resource_metadata, "resource");
  if (resource != NULL && !covers (resource, url))
    return mcp_oauth_fail (error, "The server's metadata is about another resource, %.200s",
                           resource);

  self->resource = resource != NULL ? g_strdup (resource) : g_strconcat (origin, path, NULL);
  return TRUE;
}

static char *
choose_issuer (McpOAuthFlow *self, GError **error)
{
  const char *wanted = self->settings[MCP_OAUTH_ISSUER];
  const char *known = wanted != NULL ? wanted : self->credentials.issuer;
  const char *first = mcp_json_as_string (
      mcp_json_first (mcp_document_get (self->resource_metadata, "authorization_servers")));

  /* In 2025-03-26 the server was its own issuer. */
  if (self->resource_metadata == NULL)
    return wanted != NULL ? g_strdup (wanted) : mcp_url_dup_origin (self->oauth->url);

  if (known != NULL && mcp_document_lists (self->resource_metadata, "authorization_servers", known))
    return g_strdup (known);

  if (wanted != NULL)
    mcp_oauth_fail (error, "The server does not name %s as its authorization server", wanted);
  else if (first == NULL)
    mcp_oauth_fail (error, "The server's metadata names no authorization server");
  return wanted == NULL ? g_strdup (first) : NULL;
}

static gboolean
is_same_issuer (McpOAuthFlow *self, const char *expected, const char *found)
{
  /* Where we made the name up from an origin, we cannot know whether it ends in a slash. */
  return g_str_equal (expected, found) ||
         (self->resource_metadata == NULL && g_str_has_prefix (found, expected) &&
          g_str_equal (found + strlen (expected), "/"));
}

static gboolean
discover_issuer (McpOAuthFlow *self, const char *issuer, GError **error)
{
  g_autoptr (GUri) url = mcp_url_parse (NULL, issuer, NULL);
  g_autoptr (GPtrArray) urls = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *origin = mcp_url_dup_origin (url);
  g_autofree char *path = dup_path (url);
  const char *found;

  g_ptr_array_add (urls,
                   g_strconcat (origin, "/.well-known/oauth-authorization-server", path, NULL));
  g_ptr_array_add (urls, g_strconcat (origin, "/.well-known/openid-configuration", path, NULL));
  if (path[0] != '\0')
    g_ptr_array_add (urls, g_strconcat (origin, path, "/.well-known/openid-configuration", NULL));

  if (!fetch_first (self, urls, "issuer", &self->metadata, error))
    return FALSE;

  found = mcp_document_get_string (self->metadata, "issuer");
  if (found == NULL)
    return mcp_oauth_fail (error, "%s publishes no OAuth metadata", origin);
  if (!is_same_issuer (self, issuer, found))
    return mcp_oauth_fail (error, "The metadata of %.200s claims to be that of %.200s", issuer,
                           found);
  return TRUE;
}

gboolean
mcp_oauth_flow_discover (McpOAuthFlow *self, GError **error)
{
  g_autofree char *issuer = NULL;

  return mcp_oauth_flow_check_url (self, self->oauth->server, error) &&
         discover_resource (self, error) && (issuer = choose_issuer (self, error)) != NULL &&
         mcp_oauth_flow_check_url (self, issuer, error) && discover_issuer (self, issuer, error);
}
