/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-flow-private.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "http/oauth/mcp-logins-private.h"
#include "http/oauth/mcp-oauth-registration-private.h"
#include "protocol/mcp-message-private.h"
#include "json/mcp-json-writer-private.h"

#define MAX_SCOPES 1000

struct _McpOAuthFlow
{
  const McpOAuthFlowCallbacks *callbacks;
  gpointer user_data;

  GUri *url;
  char *server;
  GTlsDatabase *tls_database;
  gboolean use_logins;
  gboolean acts_for_itself;
  gboolean is_login;
  char *settings[MCP_OAUTH_N_SETTINGS];
  McpChallenge challenge;
  McpCredentials credentials;

  /* While it runs. */
  GCancellable *cancellable;
  McpOAuthHttp *http;
  McpIssuer *issuer;
};

McpOAuthFlow *
mcp_oauth_flow_new (const McpOAuthFlowOptions *options,
                    const McpOAuthFlowCallbacks *callbacks,
                    gpointer user_data)
{
  McpOAuthFlow *self = g_new0 (McpOAuthFlow, 1);
  const McpChallenge *challenge = options->challenge;

  self->callbacks = callbacks;
  self->user_data = user_data;
  self->url = g_uri_ref (options->url);
  self->server = g_strdup (options->server);
  g_set_object (&self->tls_database, options->tls_database);
  self->use_logins = options->use_logins;
  self->acts_for_itself = options->acts_for_itself;
  self->is_login = challenge == NULL;

  for (gsize i = 0; i < MCP_OAUTH_N_SETTINGS; i++)
    self->settings[i] = g_strdup (options->settings[i]);
  mcp_credentials_copy (&self->credentials, options->credentials);
  mcp_replace_string (&self->credentials.server, options->server);

  if (challenge != NULL)
    self->challenge = (McpChallenge){ g_strdup (challenge->error), g_strdup (challenge->scope),
                                      g_strdup (challenge->resource_metadata) };
  return self;
}

void
mcp_oauth_flow_free (McpOAuthFlow *self)
{
  for (gsize i = 0; i < MCP_OAUTH_N_SETTINGS; i++)
    g_free (self->settings[i]);
  mcp_challenge_clear (&self->challenge);
  mcp_credentials_clear (&self->credentials);
  g_clear_object (&self->tls_database);
  g_uri_unref (self->url);
  g_free (self->server);
  g_free (self);
}

static gboolean
save (McpOAuthFlow *self, GCancellable *cancellable, GError **error)
{
  return !self->use_logins || mcp_logins_save (&self->credentials, cancellable, error);
}

static gboolean
find_issuer (McpOAuthFlow *self, GError **error)
{
  if (self->issuer != NULL)
    return TRUE;

  self->issuer =
      mcp_issuer_discover (self->http, self->url, self->challenge.resource_metadata,
                           self->settings[MCP_OAUTH_ISSUER], self->credentials.issuer, error);
  return self->issuer != NULL &&
         mcp_oauth_bind_client (self->issuer, self->settings, &self->credentials, error);
}

/* Scopes */

static void
add_scopes (GPtrArray *scopes, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text != NULL ? text : "", " ", MAX_SCOPES);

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
    MCP_JSON_FOREACH (scope, mcp_issuer_get_resource_scopes (self->issuer))
      add_scopes (scopes, mcp_json_as_string (scope));
  add_scopes (scopes, self->settings[MCP_OAUTH_SCOPE]);

  /* On its own, it would take the place of the authorization server's default. */
  if (offline && scopes->len > 0 &&
      mcp_oauth_reply_lists (mcp_issuer_get_metadata (self->issuer), "scopes_supported",
                             "offline_access"))
    add_scopes (scopes, "offline_access");

  g_free (self->credentials.scope);
  self->credentials.scope = scopes->len > 0 ? g_strjoinv (" ", (char **) scopes->pdata) : NULL;
}

/* Without the user */

/* Sets @done if there is a new token. After a refusal there is none, and no error either. */
static gboolean
refresh (McpOAuthFlow *self, gboolean *done, GError **error)
{
  g_autoptr (GError) cause = NULL;

  *done = mcp_oauth_grant_by_refresh (self->issuer, &self->credentials, &cause);
  if (!*done && self->credentials.refresh_token != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  /* The old refresh token is spent either way, so this is not cancelled. */
  g_clear_error (&cause);
  if (!save (self, NULL, &cause))
    g_message (_ ("The renewed login was not saved: %s"), cause->message);
  if (!*done)
    self->callbacks->changed (&self->credentials, self->user_data);
  return TRUE;
}

static gboolean
renew_quietly (McpOAuthFlow *self, gboolean *done, GError **error)
{
  McpCredentials *credentials = &self->credentials;
  g_autofree char *refused = g_strdup (credentials->access_token);

  /* There may be a login that we have not read yet, or that another process renewed or removed. */
  if (self->use_logins)
    {
      mcp_credentials_clear (credentials);
      credentials->server = g_strdup (self->server);
      if (!mcp_logins_load (self->server, credentials, self->cancellable, error))
        return FALSE;
    }

  *done = credentials->access_token != NULL && g_strcmp0 (credentials->access_token, refused) != 0;
  if (*done || credentials->refresh_token == NULL || mcp_challenge_is_step_up (&self->challenge))
    return TRUE;

  /* Finding another issuer forgets the token. */
  return find_issuer (self, error) &&
         (credentials->refresh_token == NULL || refresh (self, done, error));
}

static gboolean
renew_in_turn (McpOAuthFlow *self, gboolean *done, GError **error)
{
  gboolean shared = self->use_logins && self->credentials.refresh_token != NULL;
  int lock = shared ? mcp_logins_lock (self->server, self->cancellable) : -1;
  gboolean succeeded = renew_quietly (self, done, error);

  if (lock >= 0)
    close (lock);
  return succeeded;
}

static gboolean
act_for_itself (McpOAuthFlow *self, GError **error)
{
  if (!find_issuer (self, error))
    return FALSE;

  choose_scope (self, FALSE);
  return mcp_oauth_grant_to_client (self->issuer, &self->credentials, error);
}

/* With the user */

static gboolean
fail_without_user (McpOAuthFlow *self, GError **error)
{
  const char *scope = self->challenge.scope;
  const char *advice = self->use_logins ? "run \"mcp-glib login --url URL\""
                                        : "the application has no way to ask the user";

  if (mcp_challenge_is_step_up (&self->challenge) && scope != NULL)
    return mcp_oauth_fail (error, "The scope \"%.200s\" is needed; %s%s", scope, advice,
                           self->use_logins ? " with that --scope" : "");
  return mcp_oauth_fail (
      error, "%s; %s",
      self->credentials.issuer != NULL ? "The login has expired" : "Nobody has logged in", advice);
}

static gboolean
ask_user (McpOAuthFlow *self, GError **error)
{
  if (!self->callbacks->can_ask (self->user_data))
    return fail_without_user (self, error);
  if (!find_issuer (self, error) || !mcp_oauth_check_user_grant (self->issuer, error))
    return FALSE;

  /* A login registers anew: nobody would tell us if the old registration had been dropped. */
  choose_scope (self, TRUE);
  return mcp_oauth_register_client (self->issuer, self->settings, &self->credentials,
                                    self->is_login, error) &&
         mcp_oauth_grant_by_user (self->issuer, &self->credentials,
                                  self->settings[MCP_OAUTH_REDIRECT_URI], self->callbacks->browse,
                                  self->user_data, error);
}

/* For a login that no refused request led to. */
static gboolean
provoke_challenge (McpOAuthFlow *self, GError **error)
{
  const char *revision = mcp_revision_to_string (MCP_REVISION_LATEST);
  g_autoptr (GString) params = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  g_autoptr (McpUpstreamCall) call = NULL;
  g_autoptr (McpOAuthReply) reply = NULL;

  mcp_json_begin_object (params, NULL);
  mcp_json_begin_object (params, "_meta");
  mcp_json_add_string (params, MCP_META_PROTOCOL_VERSION, revision);
  mcp_json_add_raw (params, MCP_META_CLIENT_CAPABILITIES, "{}");
  mcp_json_end_object (params);
  mcp_json_end_object (params);
  mcp_message_write_call (body, "1", "server/discover", params->str);

  call = mcp_oauth_http_new_call (self->http, self->server, "application/json", body->str, error);
  if (call == NULL)
    return FALSE;

  mcp_upstream_call_set_header (call, "Accept", "application/json, text/event-stream", NULL);
  mcp_upstream_call_set_header (call, "MCP-Protocol-Version", revision, NULL);
  mcp_upstream_call_set_header (call, "Mcp-Method", "server/discover", NULL);
  reply = mcp_oauth_http_send (self->http, call, TRUE, error);
  if (reply != NULL)
    mcp_challenge_read (&self->challenge, mcp_upstream_call_get_response_headers (call));
  return reply != NULL;
}

static gboolean
prepare_login (McpOAuthFlow *self, GError **error)
{
  /* Only for its client and scopes: a damaged login is about to be replaced. */
  if (self->use_logins)
    mcp_logins_load (self->server, &self->credentials, self->cancellable, NULL);

  g_clear_pointer (&self->credentials.grant, g_free);
  return provoke_challenge (self, error);
}

static gboolean
get_token (McpOAuthFlow *self, GError **error)
{
  gboolean done = FALSE;

  if (self->is_login ? !prepare_login (self, error) : !renew_in_turn (self, &done, error))
    return FALSE;
  if (done)
    return TRUE;

  if (self->acts_for_itself)
    mcp_replace_string (&self->credentials.grant, "client_credentials");

  if (g_strcmp0 (self->credentials.grant, "client_credentials") == 0)
    done = act_for_itself (self, error);
  else
    done = ask_user (self, error);

  return done && save (self, self->cancellable, error);
}

gboolean
mcp_oauth_flow_run (McpOAuthFlow *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  gboolean succeeded;

  g_main_context_push_thread_default (context);
  self->cancellable = cancellable;
  self->http = mcp_oauth_http_new (self->url, self->tls_database, cancellable);

  succeeded = get_token (self, error);

  g_clear_pointer (&self->issuer, mcp_issuer_free);
  g_clear_pointer (&self->http, mcp_oauth_http_free);
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_pop_thread_default (context);

  if (succeeded)
    self->callbacks->changed (&self->credentials, self->user_data);
  return succeeded;
}
