/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The tokens of an upstream that acts for itself, from a token endpoint that was configured. */

#include "http/oauth/mcp-client-credentials.h"

#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"
#include "http/oauth/mcp-oauth-http-private.h"
#include "http/upstream/mcp-upstream-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-timer-private.h"

/* The part of its life after which a token is replaced, so that none expires on its way. */
#define USEFUL_LIFE 0.9

G_DECLARE_FINAL_TYPE (McpClientCredentials,
                      mcp_client_credentials,
                      MCP,
                      CLIENT_CREDENTIALS,
                      GObject)

struct _McpClientCredentials
{
  GObject parent_instance;

  McpUpstream *upstream; /* for the token endpoint alone */
  char *url;
  char *client_id;
  char *client_secret;
  GString *form;
  gboolean secret_in_form;

  char *authorization;
  gint64 renewal_time;

  McpUpstreamCall *call; /* the request for a token that is under way */
  gboolean is_second_try;
  GQueue waiters; /* GTask */
};

static void authorizer_iface_init (McpHttpAuthorizerInterface *iface);
static void request_token (McpClientCredentials *self);

G_DEFINE_FINAL_TYPE_WITH_CODE (McpClientCredentials,
                               mcp_client_credentials,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (MCP_TYPE_HTTP_AUTHORIZER,
                                                      authorizer_iface_init))

static void
mcp_client_credentials_finalize (GObject *object)
{
  McpClientCredentials *self = MCP_CLIENT_CREDENTIALS (object);

  g_clear_object (&self->upstream);
  g_free (self->url);
  g_free (self->client_id);
  g_free (self->client_secret);
  g_free (self->authorization);
  g_string_free (self->form, TRUE);

  G_OBJECT_CLASS (mcp_client_credentials_parent_class)->finalize (object);
}

static void
mcp_client_credentials_class_init (McpClientCredentialsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_client_credentials_finalize;
}

static void
mcp_client_credentials_init (McpClientCredentials *self)
{
  self->form = g_string_new ("grant_type=client_credentials");
}

static void
keep_token (McpClientCredentials *self, McpOAuthReply *reply, const char *token)
{
  double life = G_MAXDOUBLE;

  mcp_json_as_double (mcp_oauth_reply_get (reply, "expires_in"), &life);
  self->renewal_time = g_get_monotonic_time () + mcp_seconds_to_span (life * USEFUL_LIFE);
  g_free (self->authorization);
  self->authorization = g_strconcat ("Bearer ", token, NULL);
}

/* @cause is NULL after a success. */
static void
answer_waiters (McpClientCredentials *self, const GError *cause)
{
  g_autoptr (GString) message = g_string_new (cause != NULL ? cause->message : NULL);
  GQueue waiters = self->waiters;

  /* A server's description of its refusal could quote the request. */
  if (self->client_secret[0] != '\0')
    g_string_replace (message, self->client_secret, "…", 0);

  g_queue_init (&self->waiters);
  while (waiters.length > 0)
    {
      g_autoptr (GTask) task = g_queue_pop_head (&waiters);

      if (cause != NULL)
        g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                                 "The request needs a token, and none could be had. %s",
                                 message->str);
      else
        g_task_return_boolean (task, TRUE);
    }
}

static void
on_reply (GObject *upstream, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpClientCredentials) self = user_data;
  g_autoptr (McpUpstreamCall) call = g_steal_pointer (&self->call);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpOAuthReply) reply = mcp_oauth_call_finish (call, self->upstream, result, &error);
  const char *token = reply != NULL ? mcp_oauth_reply_get_token (reply, &error) : NULL;

  /* Nothing tells where this endpoint wants the secret, so both places are tried. */
  if (token == NULL && reply != NULL && mcp_oauth_reply_doubts_client (reply) &&
      !self->is_second_try)
    {
      self->is_second_try = TRUE;
      self->secret_in_form = !self->secret_in_form;
      request_token (self);
      return;
    }

  if (token != NULL)
    keep_token (self, reply, token);
  self->is_second_try = FALSE;
  answer_waiters (self, error);
}

static void
request_token (McpClientCredentials *self)
{
  g_autoptr (GString) form = g_string_new (self->form->str);
  g_autofree char *basic = mcp_http_encode_client_secret (self->client_id, self->client_secret);

  if (self->secret_in_form)
    {
      mcp_form_add (form, "client_id", self->client_id);
      mcp_form_add (form, "client_secret", self->client_secret);
    }

  self->call = mcp_oauth_call_new (self->url, SOUP_FORM_MIME_TYPE_URLENCODED, form->str);
  mcp_upstream_call_set_idempotent (self->call, TRUE);
  if (!self->secret_in_form)
    mcp_upstream_call_set_header (self->call, "Authorization", basic, NULL);

  mcp_upstream_send_async (self->upstream, self->call, NULL, on_reply, g_object_ref (self));
}

static gboolean
mcp_client_credentials_needs_renewal (McpHttpAuthorizer *authorizer)
{
  return g_get_monotonic_time () >= MCP_CLIENT_CREDENTIALS (authorizer)->renewal_time;
}

static void
mcp_client_credentials_sign (McpHttpAuthorizer *authorizer, SoupMessage *message)
{
  soup_message_headers_replace (soup_message_get_request_headers (message), "Authorization",
                                MCP_CLIENT_CREDENTIALS (authorizer)->authorization);
}

static void
mcp_client_credentials_renew_async (McpHttpAuthorizer *authorizer,
                                    SoupMessage *refused,
                                    gboolean may_ask,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data)
{
  McpClientCredentials *self = MCP_CLIENT_CREDENTIALS (authorizer);
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  /* Another call has already seen to it. */
  if (refused != NULL &&
      g_strcmp0 (self->authorization,
                 soup_message_headers_get_one (soup_message_get_request_headers (refused),
                                               "Authorization")) != 0)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }

  self->renewal_time = 0;
  g_queue_push_tail (&self->waiters, g_steal_pointer (&task));
  if (self->call == NULL)
    request_token (self);
}

static gboolean
mcp_client_credentials_renew_finish (McpHttpAuthorizer *authorizer,
                                     GAsyncResult *result,
                                     GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
authorizer_iface_init (McpHttpAuthorizerInterface *iface)
{
  iface->needs_renewal = mcp_client_credentials_needs_renewal;
  iface->sign = mcp_client_credentials_sign;
  iface->renew_async = mcp_client_credentials_renew_async;
  iface->renew_finish = mcp_client_credentials_renew_finish;
}

/**
 * mcp_upstream_use_client_credentials:
 * @self: an upstream
 * @token_url: the token endpoint of the authorization server: `https`, or `http` on loopback
 * @client_id: the name under which this program is registered there
 * @client_secret: its secret
 * @scopes: (nullable): the scopes to ask for, with spaces between them
 * @audience: (nullable): the API that the token is for, if the authorization server asks for that
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Gives every call a bearer token from OAuth's client credentials grant.
 *
 * The token is fetched at the first call and shared by all. It is replaced shortly before it
 * expires, and when a call gets status 401; that call is then sent once more. It goes to whatever
 * URL a call names, but does not follow a redirect to another origin. So do not use this upstream
 * for URLs that come from a model.
 *
 * Returns: `FALSE` if @token_url will not do
 *
 * Since: 1.2
 */
gboolean
mcp_upstream_use_client_credentials (McpUpstream *self,
                                     const char *token_url,
                                     const char *client_id,
                                     const char *client_secret,
                                     const char *scopes,
                                     const char *audience,
                                     GError **error)
{
  g_autoptr (McpClientCredentials) credentials = NULL;
  g_autoptr (GUri) url = NULL;

  g_return_val_if_fail (MCP_IS_UPSTREAM (self), FALSE);
  g_return_val_if_fail (token_url != NULL, FALSE);
  g_return_val_if_fail (client_id != NULL, FALSE);
  g_return_val_if_fail (client_secret != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  url = mcp_url_parse (NULL, token_url, error);
  if (url == NULL)
    return FALSE;
  if (!mcp_url_is_secure (url))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "A token endpoint must use https, unless it is on loopback.");
      return FALSE;
    }

  credentials = g_object_new (mcp_client_credentials_get_type (), NULL);
  credentials->upstream = mcp_oauth_upstream_new (NULL);
  credentials->url = g_strdup (token_url);
  credentials->client_id = g_strdup (client_id);
  credentials->client_secret = g_strdup (client_secret);
  mcp_form_add (credentials->form, "scope", scopes);
  mcp_form_add (credentials->form, "audience", audience);
  g_object_bind_property (self, "tls-database", credentials->upstream, "tls-database",
                          G_BINDING_SYNC_CREATE);

  mcp_upstream_set_authorizer (self, MCP_HTTP_AUTHORIZER (credentials));
  return TRUE;
}
