/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-grants-private.h"

#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"
#include "runtime/mcp-random-private.h"

#define BASIC "client_secret_basic"
#define POST "client_secret_post"

/* The token endpoint */

static gboolean
supports (McpIssuer *issuer, const char *method)
{
  return mcp_oauth_reply_lists (mcp_issuer_get_metadata (issuer),
                                "token_endpoint_auth_methods_supported", method);
}

static const char *
choose_auth_method (McpIssuer *issuer, const McpCredentials *credentials)
{
  if (credentials->client_secret == NULL)
    return "none";
  if (credentials->auth_method != NULL)
    return credentials->auth_method;
  return supports (issuer, POST) && !supports (issuer, BASIC) ? POST : BASIC;
}

static McpOAuthReply *
send_form (McpIssuer *issuer,
           const McpCredentials *credentials,
           const char *method,
           const GString *fields,
           GError **error)
{
  McpOAuthHttp *http = mcp_issuer_get_http (issuer);
  const char *endpoint =
      mcp_oauth_reply_get_string (mcp_issuer_get_metadata (issuer), "token_endpoint");
  g_autoptr (GString) form = g_string_new (fields->str);
  g_autoptr (McpUpstreamCall) call = NULL;
  g_autofree char *basic = NULL;

  /* The official Python SDK, at 1.30, looks for the client here even if the header names it. */
  mcp_form_add (form, "client_id", credentials->client_id);
  mcp_form_add (form, "resource", mcp_issuer_get_resource (issuer));
  if (g_str_equal (method, POST))
    mcp_form_add (form, "client_secret", credentials->client_secret);

  call = mcp_oauth_http_new_call (http, endpoint, SOUP_FORM_MIME_TYPE_URLENCODED, form->str, error);
  if (call == NULL)
    return NULL;

  if (g_str_equal (method, BASIC))
    {
      basic = mcp_http_encode_client_secret (credentials->client_id, credentials->client_secret);
      mcp_upstream_call_set_header (call, "Authorization", basic, NULL);
    }

  /* Once sent, it is not cancelled: the reply may hold the only refresh token that still works. */
  return mcp_oauth_http_send (http, call, FALSE, error);
}

/* Nothing tells how a client that was registered by hand has to present its secret. */
static McpOAuthReply *
send_form_either_way (McpIssuer *issuer,
                      const McpCredentials *credentials,
                      const GString *form,
                      GError **error)
{
  const char *method = choose_auth_method (issuer, credentials);
  g_autoptr (McpOAuthReply) reply = send_form (issuer, credentials, method, form, error);

  if (reply != NULL && mcp_oauth_reply_doubts_client (reply) && credentials->auth_method == NULL &&
      g_str_equal (method, BASIC) && supports (issuer, POST))
    return send_form (issuer, credentials, POST, form, error);

  return g_steal_pointer (&reply);
}

static void
note_refusal (McpCredentials *credentials, McpOAuthReply *reply)
{
  g_clear_pointer (&credentials->access_token, g_free);
  g_clear_pointer (&credentials->refresh_token, g_free);
  if (g_strcmp0 (mcp_oauth_reply_get_string (reply, "error"), "invalid_client") == 0 &&
      credentials->redirect_uri != NULL)
    mcp_credentials_forget_client (credentials);
}

static gboolean
request_token (McpIssuer *issuer, McpCredentials *credentials, const GString *form, GError **error)
{
  g_autoptr (McpOAuthReply) reply = send_form_either_way (issuer, credentials, form, error);
  const char *token = reply != NULL ? mcp_oauth_reply_get_token (reply, error) : NULL;
  const char *refresh_token = mcp_oauth_reply_get_string (reply, "refresh_token");

  if (token == NULL)
    {
      if (reply != NULL && mcp_oauth_reply_is_refusal (reply))
        note_refusal (credentials, reply);
      return FALSE;
    }

  mcp_replace_string (&credentials->access_token, token);
  if (refresh_token != NULL)
    mcp_replace_string (&credentials->refresh_token, refresh_token);
  return TRUE;
}

gboolean
mcp_oauth_grant_by_refresh (McpIssuer *issuer, McpCredentials *credentials, GError **error)
{
  g_autoptr (GString) form = g_string_new ("grant_type=refresh_token");

  mcp_form_add (form, "refresh_token", credentials->refresh_token);
  return request_token (issuer, credentials, form, error);
}

gboolean
mcp_oauth_grant_to_client (McpIssuer *issuer, McpCredentials *credentials, GError **error)
{
  g_autoptr (GString) form = g_string_new ("grant_type=client_credentials");

  if (credentials->client_id == NULL || credentials->client_secret == NULL)
    return mcp_oauth_fail (error, "A client that acts for itself needs an id and a secret");

  mcp_form_add (form, "scope", credentials->scope);
  g_clear_pointer (&credentials->refresh_token, g_free);
  return request_token (issuer, credentials, form, error);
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

static const char *
get_page (McpIssuer *issuer)
{
  return mcp_oauth_reply_get_string (mcp_issuer_get_metadata (issuer), "authorization_endpoint");
}

static char *
make_page_url (McpIssuer *issuer,
               const McpCredentials *credentials,
               const char *redirect_uri,
               const char *verifier,
               const char *state)
{
  g_autoptr (GUri) base = mcp_url_parse (NULL, get_page (issuer), NULL);
  g_autoptr (GString) query = g_string_new (g_uri_get_query (base));
  g_autofree char *challenge = make_challenge (verifier);
  g_autofree char *origin = mcp_url_dup_origin (base);

  mcp_form_add (query, "response_type", "code");
  mcp_form_add (query, "client_id", credentials->client_id);
  mcp_form_add (query, "redirect_uri", redirect_uri);
  mcp_form_add (query, "scope", credentials->scope);
  mcp_form_add (query, "resource", mcp_issuer_get_resource (issuer));
  mcp_form_add (query, "state", state);
  mcp_form_add (query, "code_challenge", challenge);
  mcp_form_add (query, "code_challenge_method", "S256");
  return g_strconcat (origin, g_uri_get_path (base), "?", query->str, NULL);
}

static GHashTable *
parse_redirect (const char *redirect)
{
  const char *query = strchr (redirect, '?');

  if (query == NULL)
    return NULL;
  return g_uri_parse_params (query + 1, (gssize) strcspn (query + 1, "#"), "&",
                             G_URI_PARAMS_WWW_FORM, NULL);
}

gboolean
mcp_oauth_redirect_has_state (const char *redirect, const char *state)
{
  g_autoptr (GHashTable) params = parse_redirect (redirect);
  const char *given = params != NULL ? g_hash_table_lookup (params, "state") : NULL;

  return given != NULL && mcp_secret_equal (given, state);
}

/* Nothing in a response from another issuer is used or shown (RFC 9207). */
static gboolean
check_response (McpOAuthReply *metadata,
                const McpCredentials *credentials,
                GHashTable *response,
                GError **error)
{
  const char *issuer = g_hash_table_lookup (response, "iss");
  const char *code = g_hash_table_lookup (response, "error");
  const char *description = g_hash_table_lookup (response, "error_description");

  if (issuer != NULL
          ? !g_str_equal (issuer, credentials->issuer)
          : mcp_oauth_reply_is_true (metadata, "authorization_response_iss_parameter_supported"))
    return mcp_oauth_fail (error, "The answer in the browser is not from the issuer %.200s",
                           credentials->issuer);

  if (code != NULL || !g_hash_table_contains (response, "code"))
    return mcp_oauth_fail (error, "The authorization was not given: %.100s%s%.300s",
                           code != NULL ? code : "there is no code",
                           description != NULL ? ": " : "", description != NULL ? description : "");
  return TRUE;
}

gboolean
mcp_oauth_check_user_grant (McpIssuer *issuer, GError **error)
{
  if (!mcp_oauth_reply_lists (mcp_issuer_get_metadata (issuer), "code_challenge_methods_supported",
                              "S256"))
    return mcp_oauth_fail (error, "The authorization server does not offer PKCE with S256");

  return mcp_oauth_http_check_url (mcp_issuer_get_http (issuer), get_page (issuer), error);
}

gboolean
mcp_oauth_grant_by_user (McpIssuer *issuer,
                         McpCredentials *credentials,
                         const char *redirect_uri,
                         McpBrowseFunc browse,
                         gpointer user_data,
                         GError **error)
{
  g_autofree char *verifier = make_verifier ();
  g_autofree char *state = mcp_random_token ();
  g_autofree char *page = make_page_url (issuer, credentials, redirect_uri, verifier, state);
  g_autofree char *redirect = browse (page, state, user_data, error);
  g_autoptr (GHashTable) response = redirect != NULL ? parse_redirect (redirect) : NULL;
  g_autoptr (GString) form = g_string_new ("grant_type=authorization_code");

  if (redirect == NULL ||
      !check_response (mcp_issuer_get_metadata (issuer), credentials, response, error))
    return FALSE;

  mcp_form_add (form, "code", g_hash_table_lookup (response, "code"));
  mcp_form_add (form, "code_verifier", verifier);
  mcp_form_add (form, "redirect_uri", redirect_uri);
  g_clear_pointer (&credentials->refresh_token, g_free);
  return request_token (issuer, credentials, form, error);
}
