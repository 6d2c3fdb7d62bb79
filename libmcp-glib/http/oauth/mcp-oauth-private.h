/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-credentials-private.h"
#include "http/oauth/mcp-oauth.h"
#include "http/upstream/mcp-upstream.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_OAUTH_CLIENT_NAME,
  MCP_OAUTH_REDIRECT_URI,
  MCP_OAUTH_CLIENT_METADATA_URL,
  MCP_OAUTH_CLIENT_ID,
  MCP_OAUTH_CLIENT_SECRET,
  MCP_OAUTH_ISSUER,
  MCP_OAUTH_SCOPE,
  MCP_OAUTH_N_SETTINGS,
} McpOAuthSetting;

/* What a 401 or 403 asks for. Each member may be NULL. */
typedef struct
{
  char *error;
  char *scope;
  char *resource_metadata;
} McpChallenge;

/* One attempt to get a token. It is a long sequence of steps that each wait, for a server, a
 * keyring or a person, so it is written as blocking code and has a thread of its own. */
typedef struct
{
  McpOAuth *oauth;
  GMainContext *context; /* where signals go */
  GCancellable *cancellable;

  /* Under the lock of @oauth. */
  GPtrArray *waiters; /* GTask */
  guint live_waiters;
  gboolean can_ask;
  char *page; /* where the browser was sent */
  char *state;
  char *redirect; /* what it came back with; empty if it will not */

  /* The thread's own. */
  gboolean is_login;
  gboolean acts_for_itself;
  char *settings[MCP_OAUTH_N_SETTINGS];
  McpChallenge challenge;
  McpCredentials credentials;
  McpUpstream *upstream;
  char *resource;                     /* the resource indicator */
  McpJsonDocument *resource_metadata; /* NULL for a server of 2025-03-26 */
  McpJsonDocument *metadata;          /* of the authorization server */
} McpOAuthFlow;

struct _McpOAuth
{
  GObject parent_instance;

  GUri *url;
  char *server; /* @url in its canonical form */
  GTlsDatabase *tls_database;
  gboolean use_logins;

  GMutex lock;
  GCond changed;
  char *settings[MCP_OAUTH_N_SETTINGS];
  gboolean acts_for_itself;
  McpCredentials credentials;
  gboolean login_was_read;
  McpOAuthFlow *flow;
};

/* mcp-oauth.c */

gboolean mcp_oauth_has_browser (McpOAuth *self);
gboolean mcp_oauth_emit_authorize (McpOAuth *self, const char *url);
void mcp_oauth_notify_credentials (McpOAuth *self);

/* mcp-oauth-flow.c */

/* Returns @task when the flow that is under way, or a new one, has ended. @challenge is NULL for
 * a login. */
void mcp_oauth_join_flow (McpOAuth *self,
                          GTask *task,
                          const McpChallenge *challenge,
                          gboolean may_ask);
/* Returns @task when the saved login has been read, whatever came of that. */
void mcp_oauth_read_login (GTask *task);
/* Has the application send the user to @url, and returns where the browser was redirected. */
char *mcp_oauth_flow_browse (McpOAuthFlow *self,
                             const char *url,
                             const char *state,
                             GError **error);
/* Sets an error and returns FALSE. */
gboolean mcp_oauth_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* mcp-oauth-http.c */

/* Whether a URL that a server named may be used. */
gboolean mcp_oauth_flow_check_url (McpOAuthFlow *self, const char *url, GError **error);
/* NULL if @url may not be used. @type and @body are NULL for a GET. */
McpUpstreamCall *mcp_oauth_flow_new_call (McpOAuthFlow *self,
                                          const char *url,
                                          const char *type,
                                          const char *body,
                                          GError **error);
/* Fails only if no response came. @reply is its JSON, or NULL. */
gboolean mcp_oauth_flow_send (McpOAuthFlow *self,
                              McpUpstreamCall *call,
                              GCancellable *cancellable,
                              McpJsonDocument **reply,
                              GError **error);
/* Fails with what the authorization server said about its refusal to @action. */
gboolean mcp_oauth_fail_with_reply (McpUpstreamCall *call,
                                    McpJsonDocument *reply,
                                    const char *action,
                                    GError **error);

/* mcp-oauth-discovery.c */

void mcp_challenge_read (McpChallenge *self, SoupMessageHeaders *response_headers);
void mcp_challenge_clear (McpChallenge *self);
/* Provokes a challenge, for a login that no refused request led to. */
gboolean mcp_oauth_flow_provoke (McpOAuthFlow *self, GError **error);
/* Fills in the resource and both kinds of metadata. */
gboolean mcp_oauth_flow_discover (McpOAuthFlow *self, GError **error);

/* mcp-oauth-client.c */

/* Makes the credentials those of the discovered issuer, with the client that was configured. */
gboolean mcp_oauth_flow_bind (McpOAuthFlow *self, GError **error);
/* Gets a client id that can be used with the redirect URI. */
gboolean mcp_oauth_flow_register (McpOAuthFlow *self, GError **error);
/* How the client proves who it is at the token endpoint. */
const char *mcp_oauth_flow_choose_auth_method (McpOAuthFlow *self);

/* mcp-oauth-grants.c */

/* The parameters in the query of @redirect, or NULL. */
GHashTable *mcp_oauth_parse_redirect (const char *redirect);
/* After a refusal, as opposed to a failure, the refresh token is gone from the credentials. */
gboolean mcp_oauth_flow_refresh (McpOAuthFlow *self, GError **error);
gboolean mcp_oauth_flow_use_client_credentials (McpOAuthFlow *self, GError **error);
gboolean mcp_oauth_flow_ask_user (McpOAuthFlow *self, GError **error);

static inline const McpJson *
mcp_document_get (McpJsonDocument *document, const char *key)
{
  return document != NULL ? mcp_json_get (mcp_json_document_get_root (document), key) : NULL;
}

static inline const char *
mcp_document_get_string (McpJsonDocument *document, const char *key)
{
  return mcp_json_as_string (mcp_document_get (document, key));
}

static inline gboolean
mcp_document_is_true (McpJsonDocument *document, const char *key)
{
  return document != NULL && mcp_json_get_boolean (mcp_json_document_get_root (document), key);
}

static inline gboolean
mcp_document_lists (McpJsonDocument *document, const char *key, const char *value)
{
  MCP_JSON_FOREACH (item, mcp_document_get (document, key))
    if (g_strcmp0 (mcp_json_as_string (item), value) == 0)
      return TRUE;
  return FALSE;
}

static inline gboolean
mcp_challenge_is_step_up (const McpChallenge *self)
{
  return g_strcmp0 (self->error, "insufficient_scope") == 0;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpChallenge, mcp_challenge_clear)

G_END_DECLS
