/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Who the client is to the authorization server. */

#include "http/oauth/mcp-oauth-private.h"

#include "http/upstream/mcp-url-private.h"

#define AUTH_METHODS "token_endpoint_auth_methods_supported"

static gboolean
is_metadata_url (const char *client_id)
{
  g_autoptr (GUri) url = mcp_url_parse (NULL, client_id, NULL);

  return url != NULL && g_str_equal (g_uri_get_scheme (url), "https") &&
         strlen (g_uri_get_path (url)) > 1;
}

/* Whether somebody registered the client by hand, so that we cannot just get another. */
static gboolean
was_given (const McpCredentials *credentials)
{
  return credentials->client_id != NULL && credentials->redirect_uri == NULL &&
         (credentials->client_secret != NULL || !is_metadata_url (credentials->client_id));
}

gboolean
mcp_oauth_flow_bind (McpOAuthFlow *self, GError **error)
{
  McpCredentials *credentials = &self->credentials;
  const char *issuer = mcp_document_get_string (self->metadata, "issuer");
  const char *client_id = self->settings[MCP_OAUTH_CLIENT_ID];

  if (client_id != NULL && g_strcmp0 (client_id, credentials->client_id) != 0)
    mcp_credentials_forget_client (credentials);

  if (g_strcmp0 (issuer, credentials->issuer) != 0)
    {
      if (was_given (credentials) &&
          (client_id == NULL || self->settings[MCP_OAUTH_ISSUER] == NULL))
        return mcp_oauth_fail (
            error, "The client is registered with %.200s, but the server now names %.200s",
            credentials->issuer != NULL ? credentials->issuer : "nobody", issuer);

      mcp_credentials_forget_client (credentials);
      g_clear_pointer (&credentials->scope, g_free);
      mcp_replace_string (&credentials->issuer, issuer);
    }

  if (client_id != NULL)
    {
      mcp_replace_string (&credentials->client_id, client_id);
      mcp_replace_string (&credentials->client_secret, self->settings[MCP_OAUTH_CLIENT_SECRET]);
      g_clear_pointer (&credentials->redirect_uri, g_free);
    }

  return TRUE;
}

static const char *
choose_secret_method (McpOAuthFlow *self)
{
  if (mcp_document_lists (self->metadata, AUTH_METHODS, "client_secret_post") &&
      !mcp_document_lists (self->metadata, AUTH_METHODS, "client_secret_basic"))
    return "client_secret_post";
  return "client_secret_basic";
}

const char *
mcp_oauth_flow_choose_auth_method (McpOAuthFlow *self)
{
  const McpCredentials *credentials = &self->credentials;

  if (credentials->client_secret == NULL)
    return "none";
  return credentials->auth_method != NULL ? credentials->auth_method : choose_secret_method (self);
}

static const char *
propose_auth_method (McpOAuthFlow *self)
{
  if (mcp_document_get (self->metadata, AUTH_METHODS) == NULL ||
      mcp_document_lists (self->metadata, AUTH_METHODS, "none"))
    return "none";
  return choose_secret_method (self);
}

static gboolean
is_native (const char *redirect_uri)
{
  g_autoptr (GUri) url = mcp_url_parse (NULL, redirect_uri, NULL);

  return url == NULL || mcp_url_is_loopback (url);
}

static char *
describe_client (McpOAuthFlow *self)
{
  const char *name = self->settings[MCP_OAUTH_CLIENT_NAME];
  const char *redirect_uri = self->settings[MCP_OAUTH_REDIRECT_URI];
  GString *text = g_string_new ("{\"client_name\":");

  mcp_json_write_string (text, name != NULL ? name : "", -1);
  g_string_append (text, ",\"redirect_uris\":[");
  mcp_json_write_string (text, redirect_uri, -1);
  g_string_append_printf (text,
                          "],\"grant_types\":[\"authorization_code\",\"refresh_token\"],"
                          "\"response_types\":[\"code\"],\"application_type\":\"%s\","
                          "\"token_endpoint_auth_method\":\"%s\"}",
                          is_native (redirect_uri) ? "native" : "web", propose_auth_method (self));
  return g_string_free (text, FALSE);
}

static gboolean
register_dynamically (McpOAuthFlow *self, const char *endpoint, GError **error)
{
  McpCredentials *credentials = &self->credentials;
  g_autofree char *body = describe_client (self);
  g_autoptr (McpUpstreamCall) call =
      mcp_oauth_flow_new_call (self, endpoint, "application/json", body, error);
  g_autoptr (McpJsonDocument) reply = NULL;

  if (call == NULL || !mcp_oauth_flow_send (self, call, self->cancellable, &reply, error))
    return FALSE;
  if (!SOUP_STATUS_IS_SUCCESSFUL (mcp_upstream_call_get_status (call)) ||
      mcp_document_get_string (reply, "client_id") == NULL)
    return mcp_oauth_fail_with_reply (call, reply, "register the client", error);

  credentials->client_id = g_strdup (mcp_document_get_string (reply, "client_id"));
  credentials->client_secret = g_strdup (mcp_document_get_string (reply, "client_secret"));
  credentials->auth_method =
      g_strdup (mcp_document_get_string (reply, "token_endpoint_auth_method"));
  credentials->redirect_uri = g_strdup (self->settings[MCP_OAUTH_REDIRECT_URI]);
  return TRUE;
}

/* For a client that did not register itself. Only another metadata document replaces one. */
static gboolean
can_keep_client (McpOAuthFlow *self)
{
  const char *metadata_url = self->settings[MCP_OAUTH_CLIENT_METADATA_URL];

  return self->credentials.client_id != NULL &&
         (metadata_url == NULL || self->settings[MCP_OAUTH_CLIENT_ID] != NULL ||
          was_given (&self->credentials) ||
          g_str_equal (metadata_url, self->credentials.client_id));
}

gboolean
mcp_oauth_flow_register (McpOAuthFlow *self, GError **error)
{
  McpCredentials *credentials = &self->credentials;
  const char *metadata_url = self->settings[MCP_OAUTH_CLIENT_METADATA_URL];
  const char *endpoint = mcp_document_get_string (self->metadata, "registration_endpoint");
  const char *redirect_uri = self->settings[MCP_OAUTH_REDIRECT_URI];

  if (!is_native (redirect_uri) && g_strcmp0 (g_uri_peek_scheme (redirect_uri), "https") != 0)
    return mcp_oauth_fail (error, "A redirect URI that is not on loopback needs HTTPS");

  /* A login registers anew: nobody would tell us if the old registration had been dropped. */
  if (credentials->redirect_uri != NULL
          ? !self->is_login && g_str_equal (credentials->redirect_uri, redirect_uri)
          : can_keep_client (self))
    return TRUE;

  mcp_credentials_forget_client (credentials);

  if (metadata_url != NULL &&
      mcp_document_is_true (self->metadata, "client_id_metadata_document_supported"))
    {
      credentials->client_id = g_strdup (metadata_url);
      return is_metadata_url (metadata_url) ||
             mcp_oauth_fail (error, "A client ID metadata document needs an https URL with a path");
    }

  if (endpoint == NULL)
    return mcp_oauth_fail (
        error,
        "%.200s does not register clients by itself; register one there, and give its client id",
        credentials->issuer);
  return register_dynamically (self, endpoint, error);
}
