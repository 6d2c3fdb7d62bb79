/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-registration-private.h"

#include "http/common/mcp-url-private.h"
#include "protocol/mcp-feature-private.h"
#include "json/mcp-json-writer-private.h"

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
mcp_oauth_bind_client (McpIssuer *issuer,
                       char *const *settings,
                       McpCredentials *credentials,
                       GError **error)
{
  const char *name = mcp_oauth_reply_get_string (mcp_issuer_get_metadata (issuer), "issuer");
  const char *client_id = settings[MCP_OAUTH_CLIENT_ID];

  if (client_id != NULL && g_strcmp0 (client_id, credentials->client_id) != 0)
    mcp_credentials_forget_client (credentials);

  if (g_strcmp0 (name, credentials->issuer) != 0)
    {
      if (was_given (credentials) && (client_id == NULL || settings[MCP_OAUTH_ISSUER] == NULL))
        return mcp_oauth_fail (
            error, "The client is registered with %.200s, but the server now names %.200s",
            credentials->issuer != NULL ? credentials->issuer : "nobody", name);

      mcp_credentials_forget_client (credentials);
      g_clear_pointer (&credentials->scope, g_free);
      mcp_replace_string (&credentials->issuer, name);
    }

  if (client_id != NULL)
    {
      mcp_replace_string (&credentials->client_id, client_id);
      mcp_replace_string (&credentials->client_secret, settings[MCP_OAUTH_CLIENT_SECRET]);
      g_clear_pointer (&credentials->redirect_uri, g_free);
    }

  return TRUE;
}

static const char *
propose_auth_method (McpIssuer *issuer)
{
  McpOAuthReply *metadata = mcp_issuer_get_metadata (issuer);

  if (mcp_oauth_reply_get (metadata, AUTH_METHODS) == NULL ||
      mcp_oauth_reply_lists (metadata, AUTH_METHODS, "none"))
    return "none";

  /* Servers disagree on whether the form must, or must not, name the client beside the header. */
  return mcp_oauth_reply_lists (metadata, AUTH_METHODS, "client_secret_post")
             ? "client_secret_post"
             : "client_secret_basic";
}

static gboolean
is_native (const char *redirect_uri)
{
  g_autoptr (GUri) url = mcp_url_parse (NULL, redirect_uri, NULL);

  return url == NULL || mcp_url_is_loopback (url);
}

static char *
describe_client (char *const *settings, const char *auth_method, const char *scope)
{
  const char *redirect_uri = settings[MCP_OAUTH_REDIRECT_URI];
  GString *text = g_string_new (NULL);

  mcp_json_begin_object (text, NULL);
  mcp_json_add_string (text, "client_name", settings[MCP_OAUTH_CLIENT_NAME]);
  mcp_json_begin_array (text, "redirect_uris");
  mcp_json_add_string (text, NULL, redirect_uri);
  mcp_json_end_array (text);
  mcp_json_add_raw (text, "grant_types", "[\"authorization_code\",\"refresh_token\"]");
  mcp_json_add_raw (text, "response_types", "[\"code\"]");
  mcp_json_add_string (text, "application_type", is_native (redirect_uri) ? "native" : "web");
  mcp_json_add_string (text, "token_endpoint_auth_method", auth_method);
  mcp_json_add_string (text, "scope", scope);
  mcp_json_end_object (text);
  return g_string_free (text, FALSE);
}

static gboolean
register_dynamically (McpIssuer *issuer,
                      const char *endpoint,
                      char *const *settings,
                      McpCredentials *credentials,
                      GError **error)
{
  McpOAuthHttp *http = mcp_issuer_get_http (issuer);
  g_autofree char *body =
      describe_client (settings, propose_auth_method (issuer), credentials->scope);
  g_autoptr (McpUpstreamCall) call =
      mcp_oauth_http_new_call (http, endpoint, "application/json", body, error);
  g_autoptr (McpOAuthReply) reply =
      call != NULL ? mcp_oauth_http_send (http, call, TRUE, error) : NULL;

  if (reply == NULL)
    return FALSE;
  if (!SOUP_STATUS_IS_SUCCESSFUL (mcp_oauth_reply_get_status (reply)) ||
      mcp_oauth_reply_get_string (reply, "client_id") == NULL)
    return mcp_oauth_reply_fail (reply, "register the client", error);

  credentials->client_id = g_strdup (mcp_oauth_reply_get_string (reply, "client_id"));
  credentials->client_secret = g_strdup (mcp_oauth_reply_get_string (reply, "client_secret"));
  credentials->auth_method =
      g_strdup (mcp_oauth_reply_get_string (reply, "token_endpoint_auth_method"));
  credentials->client_scope = g_strdup (mcp_oauth_reply_get_string (reply, "scope"));
  credentials->redirect_uri = g_strdup (settings[MCP_OAUTH_REDIRECT_URI]);
  return TRUE;
}

/* For a client that did not register itself. Only another metadata document replaces one. */
static gboolean
can_keep_client (char *const *settings, const McpCredentials *credentials)
{
  const char *metadata_url = settings[MCP_OAUTH_CLIENT_METADATA_URL];

  return credentials->client_id != NULL &&
         (metadata_url == NULL || settings[MCP_OAUTH_CLIENT_ID] != NULL ||
          was_given (credentials) || g_str_equal (metadata_url, credentials->client_id));
}

/* For a client that did. A server may hold it to the scopes that it registered with. */
static gboolean
can_keep_registration (char *const *settings, const McpCredentials *credentials)
{
  return g_str_equal (credentials->redirect_uri, settings[MCP_OAUTH_REDIRECT_URI]) &&
         mcp_scopes_cover (credentials->client_scope, credentials->scope);
}

gboolean
mcp_oauth_register_client (McpIssuer *issuer,
                           char *const *settings,
                           McpCredentials *credentials,
                           gboolean anew,
                           GError **error)
{
  McpOAuthReply *metadata = mcp_issuer_get_metadata (issuer);
  const char *metadata_url = settings[MCP_OAUTH_CLIENT_METADATA_URL];
  const char *endpoint = mcp_oauth_reply_get_string (metadata, "registration_endpoint");
  const char *redirect_uri = settings[MCP_OAUTH_REDIRECT_URI];

  if (!is_native (redirect_uri) && g_strcmp0 (g_uri_peek_scheme (redirect_uri), "https") != 0)
    return mcp_oauth_fail (error, "A redirect URI that is not on loopback needs HTTPS");

  if (credentials->redirect_uri != NULL ? !anew && can_keep_registration (settings, credentials)
                                        : can_keep_client (settings, credentials))
    return TRUE;

  mcp_credentials_forget_client (credentials);

  if (metadata_url != NULL &&
      mcp_oauth_reply_is_true (metadata, "client_id_metadata_document_supported"))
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
  return register_dynamically (issuer, endpoint, settings, credentials, error);
}
