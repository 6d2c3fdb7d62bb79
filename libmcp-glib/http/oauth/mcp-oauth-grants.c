/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The three ways to a token: an authorization code, a refresh token and client credentials. */

#include "http/oauth/mcp-oauth-private.h"

#include "http/upstream/mcp-url-private.h"
#include "runtime/mcp-random-private.h"

static void
add_param (GString *form, const char *name, const char *value)
{
  if (value == NULL)
    return;

  g_string_append_printf (form, "%s%s=", form->len > 0 ? "&" : "", name);
  g_string_append_uri_escaped (form, value, NULL, FALSE);
}

/* Scopes */

static void
add_scopes (GPtrArray *scopes, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text != NULL ? text : "", " ", 1000);

  for (gsize i = 0; words[i] != NULL; i++)
    if (words[i][0] != '\0' &&
        !g_ptr_array_find_with_equal_func (scopes, words[i], g_str_equal, NULL))
      g_ptr_array_add (scopes, g_strdup (words[i]));
}

/* What was asked for before stays, so that a step up for one call does not break another. */
static void
choose_scope (McpOAuthFlow *self, gboolean offline)
{
  g_autoptr (GPtrArray) scopes = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  add_scopes (scopes, self->credentials.scope);
  add_scopes (scopes, self->challenge.scope);
  if (scopes->len == 0)
    MCP_JSON_FOREACH (scope, mcp_document_get (self->resource_metadata, "scopes_supported"))
      add_scopes (scopes, mcp_json_as_string (scope));
  add_scopes (scopes, self->settings[MCP_OAUTH_SCOPE]);

  /* On its own, it would take the place of the authorization server's default. */
  if (offline && scopes->len > 0 &&
      mcp_document_lists (self->metadata, "scopes_supported", "offline_access"))
    add_scopes (scopes, "offline_access");

  g_free (self->credentials.scope);
  self->credentials.scope = scopes->len > 0 ? g_strjoinv (" ", (char **) scopes->pdata) : NULL;
}

/* The token endpoint */

static char *
encode_basic (const McpCredentials *credentials)
{
  g_autofree char *id = g_uri_escape_string (credentials->client_id, NULL, FALSE);
  g_autofree char *secret = g_uri_escape_string (credentials->client_secret, NULL, FALSE);
  g_autofree char *pair = g_strconcat (id, ":", secret, NULL);
  g_autofree char *base64 = g_base64_encode ((const guchar *) pair, strlen (pair));

  return g_strconcat ("Basic ", base64, NULL);
}

static McpUpstreamCall *
new_token_call (McpOAuthFlow *self, GString *form, GError **error)
{
  const McpCredentials *credentials = &self->credentials;
  const char *method = mcp_oauth_flow_choose_auth_method (self);
  g_autofree char *basic =
      g_str_equal (method, "client_secret_basic") ? encode_basic (credentials) : NULL;
  McpUpstreamCall *call;

  add_param (form, "resource", self->resource);
  if (basic == NULL)
    add_param (form, "client_id", credentials->client_id);
  if (g_str_equal (method, "client_secret_post"))
    add_param (form, "client_secret", credentials->client_secret);

  call = mcp_oauth_flow_new_call (self, mcp_document_get_string (self->metadata, "token_endpoint"),
                                  "application/x-www-form-urlencoded", form->str, error);
  if (call != NULL && basic != NULL)
    mcp_upstream_call_set_header (call, "Authorization", basic, NULL);
  return call;
}

static void
note_refusal (McpCredentials *credentials, guint status, const char *code)
{
  if (status != SOUP_STATUS_BAD_REQUEST && status != SOUP_STATUS_UNAUTHORIZED)
    return;

  g_clear_pointer (&credentials->refresh_token, g_free);
  if (g_strcmp0 (code, "invalid_client") == 0 && credentials->redirect_uri != NULL)
    mcp_credentials_forget_client (credentials);
}

static gboolean
request_token (McpOAuthFlow *self, GString *form, GError **error)
{
  McpCredentials *credentials = &self->credentials;
  g_autoptr (McpUpstreamCall) call = new_token_call (self, form, error);
  g_autoptr (McpJsonDocument) reply = NULL;
  const char *token, *type, *refresh_token;

  /* Once sent, it is not cancelled: the reply may hold the only refresh token that still works. */
  if (call == NULL || !mcp_oauth_flow_send (self, call, NULL, &reply, error))
    return FALSE;

  token = mcp_document_get_string (reply, "access_token");
  type = mcp_document_get_string (reply, "token_type");
  refresh_token = mcp_document_get_string (reply, "refresh_token");

  if (!SOUP_STATUS_IS_SUCCESSFUL (mcp_upstream_call_get_status (call)) || token == NULL)
    {
      note_refusal (credentials, mcp_upstream_call_get_status (call),
                    mcp_document_get_string (reply, "error"));
      return mcp_oauth_fail_with_reply (call, reply, "give a token", error);
    }
  if (!mcp_token_is_valid (token) || (type != NULL && g_ascii_strcasecmp (type, "Bearer") != 0))
    return mcp_oauth_fail (error, "The authorization server's token is not a bearer token");

  mcp_replace_string (&credentials->access_token, token);
  if (refresh_token != NULL)
    mcp_replace_string (&credentials->refresh_token, refresh_token);
  return TRUE;
}

gboolean
mcp_oauth_flow_refresh (McpOAuthFlow *self, GError **error)
{
  g_autoptr (GString) form = g_string_new ("grant_type=refresh_token");

  add_param (form, "refresh_token", self->credentials.refresh_token);
  return request_token (self, form, error);
}

gboolean
mcp_oauth_flow_use_client_credentials (McpOAuthFlow *self, GError **error)
{
  g_autoptr (GString) form = g_string_new ("grant_type=client_credentials");

  if (self->credentials.client_id == NULL || self->credentials.client_secret == NULL)
    return mcp_oauth_fail (error, "A client that acts for itself needs an id and a secret");

  choose_scope (self, FALSE);
  add_param (form, "scope", self->credentials.scope);
  g_clear_pointer (&self->credentials.refresh_token, g_free);
  return request_token (self, form, error);
}

/* The user */

static char *
encode_base64url (const guint8 *data, gsize size)
{
  char *text = g_base64_encode (data, size);

  text[strcspn (text, "=")] = '\0';
  return g_strdelimit (g_strdelimit (text, "+", '-'), "/", '_');
}

static char *
make_verifier (void)
{
  guint8 bytes[32];

  mcp_random_fill (bytes, sizeof bytes);
  return encode_base64url (bytes, sizeof bytes);
}

static char *
make_challenge (const char *verifier)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 digest[32];
  gsize size = sizeof digest;

  g_checksum_update (checksum, (const guchar *) verifier, -1);
  g_checksum_get_digest (checksum, digest, &size);
  return encode_base64url (digest, size);
}

static char *
make_page_url (McpOAuthFlow *self, const char *endpoint, const char *verifier, const char *state)
{
  g_autoptr (GUri) base = mcp_url_parse (NULL, endpoint, NULL);
  g_autoptr (GString) query = g_string_new (g_uri_get_query (base));
  g_autofree char *challenge = make_challenge (verifier);
  g_autofree char *origin = mcp_url_dup_origin (base);

  add_param (query, "response_type", "code");
  add_param (query, "client_id", self->credentials.client_id);
  add_param (query, "redirect_uri", self->settings[MCP_OAUTH_REDIRECT_URI]);
  add_param (query, "scope", self->credentials.scope);
  add_param (query, "resource", self->resource);
  add_param (query, "state", state);
  add_param (query, "code_challenge", challenge);
  add_param (query, "code_challenge_method", "S256");
  return g_strconcat (origin, g_uri_get_path (base), "?", query->str, NULL);
}

GHashTable *
mcp_oauth_parse_redirect (const char *redirect)
{
  const char *query = strchr (redirect, '?');

  if (query == NULL)
    return NULL;
  return g_uri_parse_params (query + 1, (gssize) strcspn (query + 1, "#"), "&",
                             G_URI_PARAMS_WWW_FORM, NULL);
}

/* Nothing in a response from another issuer is used or shown (RFC 9207). */
static gboolean
check_response (McpOAuthFlow *self, GHashTable *response, GError **error)
{
  const char *issuer = g_hash_table_lookup (response, "iss");
  const char *code = g_hash_table_lookup (response, "error");
  const char *description = g_hash_table_lookup (response, "error_description");

  if (issuer != NULL
          ? !g_str_equal (issuer, self->credentials.issuer)
          : mcp_document_is_true (self->metadata, "authorization_response_iss_parameter_supported"))
    return mcp_oauth_fail (error, "The answer in the browser is not from the issuer %.200s",
                           self->credentials.issuer);

  if (code != NULL || !g_hash_table_contains (response, "code"))
    return mcp_oauth_fail (error, "The authorization was not given: %.100s%s%.300s",
                           code != NULL ? code : "there is no code",
                           description != NULL ? ": " : "", description != NULL ? description : "");
  return TRUE;
}

gboolean
mcp_oauth_flow_ask_user (McpOAuthFlow *self, GError **error)
{
  const char *endpoint = mcp_document_get_string (self->metadata, "authorization_endpoint");
  g_autofree char *verifier = make_verifier ();
  g_autofree char *state = mcp_random_token ();
  g_autofree char *page = NULL;
  g_autofree char *redirect = NULL;
  g_autoptr (GHashTable) response = NULL;
  g_autoptr (GString) form = g_string_new ("grant_type=authorization_code");

  if (!mcp_document_lists (self->metadata, "code_challenge_methods_supported", "S256"))
    return mcp_oauth_fail (error, "The authorization server does not offer PKCE with S256");
  if (!mcp_oauth_flow_check_url (self, endpoint, error) || !mcp_oauth_flow_register (self, error))
    return FALSE;

  choose_scope (self, TRUE);
  page = make_page_url (self, endpoint, verifier, state);
  redirect = mcp_oauth_flow_browse (self, page, state, error);
  if (redirect == NULL)
    return FALSE;

  response = mcp_oauth_parse_redirect (redirect);
  if (!check_response (self, response, error))
    return FALSE;

  add_param (form, "code", g_hash_table_lookup (response, "code"));
  add_param (form, "code_verifier", verifier);
  add_param (form, "redirect_uri", self->settings[MCP_OAUTH_REDIRECT_URI]);
  g_clear_pointer (&self->credentials.refresh_token, g_free);
  return request_token (self, form, error);
}
