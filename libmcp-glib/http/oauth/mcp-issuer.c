/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* From a refusal to the metadata of the resource (RFC 9728) and of its issuer (RFC 8414). */

#include "http/oauth/mcp-issuer-private.h"

#include "http/common/mcp-url-private.h"

struct _McpIssuer
{
  McpOAuthHttp *http;
  char *resource;
  McpOAuthReply *resource_metadata; /* NULL for a server of 2025-03-26 */
  McpOAuthReply *metadata;
};

/* Sets @document to the first of @urls that has one with the member @key, if any. */
static gboolean
fetch_first (McpIssuer *self,
             GPtrArray *urls,
             const char *key,
             McpOAuthReply **document,
             GError **error)
{
  for (guint i = 0; i < urls->len && *document == NULL; i++)
    {
      g_autoptr (McpUpstreamCall) call =
          mcp_oauth_http_new_call (self->http, urls->pdata[i], NULL, NULL, error);
      g_autoptr (McpOAuthReply) reply =
          call != NULL ? mcp_oauth_http_send (self->http, call, TRUE, error) : NULL;

      if (reply == NULL)
        return FALSE;
      if (mcp_oauth_reply_get_status (reply) == SOUP_STATUS_OK &&
          mcp_oauth_reply_get_string (reply, key) != NULL)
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
discover_resource (McpIssuer *self, GUri *url, const char *metadata_url, GError **error)
{
  g_autoptr (GPtrArray) urls = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *origin = mcp_url_dup_origin (url);
  g_autofree char *path = dup_path (url);
  const char *resource;

  if (metadata_url != NULL)
    g_ptr_array_add (urls, g_strdup (metadata_url));
  if (path[0] != '\0')
    g_ptr_array_add (urls,
                     g_strconcat (origin, "/.well-known/oauth-protected-resource", path, NULL));
  g_ptr_array_add (urls, g_strconcat (origin, "/.well-known/oauth-protected-resource", NULL));

  if (!fetch_first (self, urls, "resource", &self->resource_metadata, error))
    return FALSE;

  resource = mcp_oauth_reply_get_string (self->resource_metadata, "resource");
  if (resource != NULL && !covers (resource, url))
    return mcp_oauth_fail (error, "The server's metadata is about another resource, %.200s",
                           resource);

  self->resource = resource != NULL ? g_strdup (resource) : g_strconcat (origin, path, NULL);
  return TRUE;
}

static char *
choose_issuer (McpIssuer *self, GUri *server, const char *wanted, const char *known, GError **error)
{
  const char *first = mcp_json_as_string (
      mcp_json_first (mcp_oauth_reply_get (self->resource_metadata, "authorization_servers")));

  /* In 2025-03-26 the server was its own issuer. */
  if (self->resource_metadata == NULL)
    return wanted != NULL ? g_strdup (wanted) : mcp_url_dup_origin (server);

  if (wanted != NULL)
    known = wanted;
  if (known != NULL &&
      mcp_oauth_reply_lists (self->resource_metadata, "authorization_servers", known))
    return g_strdup (known);

  if (wanted != NULL)
    mcp_oauth_fail (error, "The server does not name %s as its authorization server", wanted);
  else if (first == NULL)
    mcp_oauth_fail (error, "The server's metadata names no authorization server");
  return wanted == NULL ? g_strdup (first) : NULL;
}

static gboolean
is_same_issuer (McpIssuer *self, const char *expected, const char *found)
{
  /* Where we made the name up from an origin, we cannot know whether it ends in a slash. */
  return g_str_equal (expected, found) ||
         (self->resource_metadata == NULL && g_str_has_prefix (found, expected) &&
          g_str_equal (found + strlen (expected), "/"));
}

static gboolean
discover_issuer (McpIssuer *self, const char *issuer, GError **error)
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

  found = mcp_oauth_reply_get_string (self->metadata, "issuer");
  if (found == NULL)
    return mcp_oauth_fail (error, "%s publishes no OAuth metadata", origin);
  if (!is_same_issuer (self, issuer, found))
    return mcp_oauth_fail (error, "The metadata of %.200s claims to be that of %.200s", issuer,
                           found);
  return TRUE;
}

McpIssuer *
mcp_issuer_discover (McpOAuthHttp *http,
                     GUri *server,
                     const char *metadata_url,
                     const char *wanted,
                     const char *known,
                     GError **error)
{
  g_autoptr (McpIssuer) self = g_new0 (McpIssuer, 1);
  g_autofree char *origin = mcp_url_dup_origin (server);
  g_autofree char *name = NULL;

  self->http = http;
  if (!mcp_oauth_http_check_url (http, origin, error) ||
      !discover_resource (self, server, metadata_url, error))
    return NULL;

  name = choose_issuer (self, server, wanted, known, error);
  if (name == NULL || !mcp_oauth_http_check_url (http, name, error) ||
      !discover_issuer (self, name, error))
    return NULL;

  return g_steal_pointer (&self);
}

void
mcp_issuer_free (McpIssuer *self)
{
  g_clear_pointer (&self->resource_metadata, mcp_oauth_reply_free);
  g_clear_pointer (&self->metadata, mcp_oauth_reply_free);
  g_free (self->resource);
  g_free (self);
}

McpOAuthHttp *
mcp_issuer_get_http (McpIssuer *self)
{
  return self->http;
}

McpOAuthReply *
mcp_issuer_get_metadata (McpIssuer *self)
{
  return self->metadata;
}

const char *
mcp_issuer_get_resource (McpIssuer *self)
{
  return self->resource;
}

const McpJson *
mcp_issuer_get_resource_scopes (McpIssuer *self)
{
  return mcp_oauth_reply_get (self->resource_metadata, "scopes_supported");
}
