/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-private.h"

#include "http/client/mcp-http-endpoint-private.h"
#include "http/oauth/mcp-logins-private.h"
#include "http/upstream/mcp-url-private.h"
#include "runtime/mcp-random-private.h"

/**
 * McpOAuth:
 *
 * Gets and renews the OAuth tokens for one [class@HttpEndpoint].
 *
 * When the server refuses a request, it finds the authorization server, refreshes the token or gets
 * a new one, and the request is made again. The clocks of the client's calls stop meanwhile.
 *
 * The application supplies the browser, with [property@OAuth:redirect-uri] and
 * [signal@OAuth::authorize], and the storage, with [property@OAuth:credentials].
 */

static void authorizer_iface_init (McpHttpAuthorizerInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (McpOAuth,
                               mcp_oauth,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (MCP_TYPE_HTTP_AUTHORIZER,
                                                      authorizer_iface_init))

/* The properties that are plain strings come first. */
#define PROP_FOR(setting) (1 + (setting))
#define PROP_CLIENT_CREDENTIALS PROP_FOR (MCP_OAUTH_N_SETTINGS)
#define PROP_CREDENTIALS (PROP_CLIENT_CREDENTIALS + 1)

#define DEFAULT_CLIENT_NAME "mcp-glib"

static GParamSpec *properties[PROP_CREDENTIALS + 1];
static guint authorize_signal;

static void
mcp_oauth_finalize (GObject *object)
{
  McpOAuth *self = MCP_OAUTH (object);

  for (gsize i = 0; i < MCP_OAUTH_N_SETTINGS; i++)
    g_free (self->settings[i]);
  mcp_credentials_clear (&self->credentials);
  g_clear_pointer (&self->url, g_uri_unref);
  g_free (self->server);
  g_clear_object (&self->tls_database);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);

  G_OBJECT_CLASS (mcp_oauth_parent_class)->finalize (object);
}

static void
mcp_oauth_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpOAuth *self = MCP_OAUTH (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (id == PROP_CREDENTIALS)
    g_value_take_string (value, self->credentials.issuer != NULL
                                    ? mcp_credentials_to_string (&self->credentials)
                                    : NULL);
  else if (id == PROP_CLIENT_CREDENTIALS)
    g_value_set_boolean (value, self->acts_for_itself);
  else
    g_value_set_string (value, self->settings[id - PROP_FOR (0)]);
}

static void
mcp_oauth_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpOAuth *self = MCP_OAUTH (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GError) error = NULL;

  if (id == PROP_CREDENTIALS)
    {
      mcp_credentials_clear (&self->credentials);
      if (g_value_get_string (value) != NULL &&
          !mcp_credentials_parse (&self->credentials, g_value_get_string (value), self->server,
                                  &error))
        g_message ("%s", error->message);
    }
  else if (id == PROP_CLIENT_CREDENTIALS)
    self->acts_for_itself = g_value_get_boolean (value);
  else
    mcp_replace_string (&self->settings[id - PROP_FOR (0)], g_value_get_string (value));
}

static void
mcp_oauth_class_init (McpOAuthClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = mcp_oauth_finalize;
  object_class->get_property = mcp_oauth_get_property;
  object_class->set_property = mcp_oauth_set_property;

  /**
   * McpOAuth:client-name:
   *
   * The name of the application, which the user sees when asked for consent.
   */
  properties[PROP_FOR (MCP_OAUTH_CLIENT_NAME)] =
      g_param_spec_string ("client-name", NULL, NULL, DEFAULT_CLIENT_NAME, flags);

  /**
   * McpOAuth:redirect-uri:
   *
   * Where the browser goes after the user has decided. Without it, the user is never asked.
   *
   * The specification wants an `https` URL or one on loopback. Plain `http` elsewhere is refused.
   */
  properties[PROP_FOR (MCP_OAUTH_REDIRECT_URI)] =
      g_param_spec_string ("redirect-uri", NULL, NULL, NULL, flags);

  /**
   * McpOAuth:client-metadata-url:
   *
   * The URL of the application's client ID metadata document, if it has one.
   *
   * It is the client id wherever the authorization server accepts that. Elsewhere the client
   * registers itself.
   */
  properties[PROP_FOR (MCP_OAUTH_CLIENT_METADATA_URL)] =
      g_param_spec_string ("client-metadata-url", NULL, NULL, NULL, flags);

  /**
   * McpOAuth:client-id:
   *
   * The id of a client that was registered beforehand, which takes precedence over any other.
   */
  properties[PROP_FOR (MCP_OAUTH_CLIENT_ID)] =
      g_param_spec_string ("client-id", NULL, NULL, NULL, flags);

  /**
   * McpOAuth:client-secret:
   *
   * The secret that goes with [property@OAuth:client-id], if there is one.
   */
  properties[PROP_FOR (MCP_OAUTH_CLIENT_SECRET)] =
      g_param_spec_string ("client-secret", NULL, NULL, NULL, flags & ~G_PARAM_READABLE);

  /**
   * McpOAuth:issuer:
   *
   * The only authorization server to use.
   *
   * Set it together with a secret. Otherwise the secret goes to the first authorization server that
   * the MCP server names, and is bound to that one from then on.
   */
  properties[PROP_FOR (MCP_OAUTH_ISSUER)] = g_param_spec_string ("issuer", NULL, NULL, NULL, flags);

  /**
   * McpOAuth:scopes:
   *
   * Scopes to ask for beside those that the server names, with spaces between them.
   */
  properties[PROP_FOR (MCP_OAUTH_SCOPE)] = g_param_spec_string ("scopes", NULL, NULL, NULL, flags);

  /**
   * McpOAuth:client-credentials:
   *
   * Whether the client acts for itself, with its id and secret, so that no user is asked.
   */
  properties[PROP_CLIENT_CREDENTIALS] =
      g_param_spec_boolean ("client-credentials", NULL, NULL, FALSE, flags);

  /**
   * McpOAuth:credentials:
   *
   * The tokens and the registration as one secret text, or `NULL`.
   *
   * To keep them between runs, save this whenever it is notified, and set it before the first call.
   * A text for another server is logged and ignored.
   */
  properties[PROP_CREDENTIALS] = g_param_spec_string ("credentials", NULL, NULL, NULL, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpOAuth::authorize:
   * @self: the object
   * @url: the page of the authorization server
   *
   * The user has to decide. Open @url in a browser, and call [method@OAuth.complete] when that
   * arrives at [property@OAuth:redirect-uri].
   *
   * Returns: `TRUE` if the user is being asked
   */
  authorize_signal = g_signal_new ("authorize", MCP_TYPE_OAUTH, G_SIGNAL_RUN_LAST, 0,
                                   g_signal_accumulator_true_handled, NULL, NULL, G_TYPE_BOOLEAN, 1,
                                   G_TYPE_STRING);
}

static void
mcp_oauth_init (McpOAuth *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->settings[MCP_OAUTH_CLIENT_NAME] = g_strdup (DEFAULT_CLIENT_NAME);
}

gboolean
mcp_oauth_has_browser (McpOAuth *self)
{
  return self->settings[MCP_OAUTH_REDIRECT_URI] != NULL &&
         g_signal_has_handler_pending (self, authorize_signal, 0, FALSE);
}

gboolean
mcp_oauth_emit_authorize (McpOAuth *self, const char *url)
{
  gboolean taken = FALSE;

  g_signal_emit (self, authorize_signal, 0, url, &taken);
  return taken;
}

void
mcp_oauth_notify_credentials (McpOAuth *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CREDENTIALS]);
}

static char *
dup_authorization (McpOAuth *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *token = self->credentials.access_token;

  return token != NULL ? g_strconcat ("Bearer ", token, NULL) : NULL;
}

static void
mcp_oauth_sign (McpHttpAuthorizer *authorizer, SoupMessage *message)
{
  McpOAuth *self = MCP_OAUTH (authorizer);
  g_autofree char *value = dup_authorization (self);

  if (value != NULL)
    soup_message_headers_replace (soup_message_get_request_headers (message), "Authorization",
                                  value);
}

static gboolean
mcp_oauth_has_unread (McpHttpAuthorizer *authorizer)
{
  McpOAuth *self = MCP_OAUTH (authorizer);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->login_was_read)
    self->login_was_read = !self->use_logins || !mcp_logins_may_exist (self->server);
  return !self->login_was_read;
}

static void
answer_refusal (McpOAuth *self, SoupMessage *refused, gboolean may_ask, GTask *task)
{
  const char *used =
      soup_message_headers_get_one (soup_message_get_request_headers (refused), "Authorization");
  g_autofree char *current = dup_authorization (self);
  g_auto (McpChallenge) challenge = { NULL };

  mcp_challenge_read (&challenge, soup_message_get_response_headers (refused));

  /* Another request has already seen to it. */
  if (current != NULL && g_strcmp0 (current, used) != 0)
    g_task_return_boolean (task, TRUE);
  else if (soup_message_get_status (refused) == SOUP_STATUS_FORBIDDEN &&
           !mcp_challenge_is_step_up (&challenge))
    g_task_return_new_error (task, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED,
                             "It names no scope that would help");
  else
    mcp_oauth_join_flow (self, task, &challenge, may_ask);
}

static void
mcp_oauth_renew_async (McpHttpAuthorizer *authorizer,
                       SoupMessage *refused,
                       gboolean may_ask,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (authorizer, cancellable, callback, user_data);

  if (refused != NULL)
    answer_refusal (MCP_OAUTH (authorizer), refused, may_ask, task);
  else
    mcp_oauth_read_login (task);
}

static gboolean
mcp_oauth_renew_finish (McpHttpAuthorizer *authorizer, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
authorizer_iface_init (McpHttpAuthorizerInterface *iface)
{
  iface->has_unread = mcp_oauth_has_unread;
  iface->sign = mcp_oauth_sign;
  iface->renew_async = mcp_oauth_renew_async;
  iface->renew_finish = mcp_oauth_renew_finish;
}

static char *
canonicalize (GUri *url)
{
  g_autofree char *origin = mcp_url_dup_origin (url);
  const char *path = g_uri_get_path (url);
  const char *query = g_uri_get_query (url);

  return g_strconcat (origin, g_str_equal (path, "/") ? "" : path, query != NULL ? "?" : NULL,
                      query, NULL);
}

/**
 * mcp_http_endpoint_enable_oauth:
 * @self: an endpoint
 * @use_logins: whether to use, and keep up to date, the login that `mcp-glib login` saved for this
 *   user and URL
 *
 * Lets the clients of the endpoint use OAuth, unless it has an `Authorization` header of its own.
 *
 * Saved logins are in the user's keyring, or else in a file that only the user can read. The
 * keyring is asked only for a server that has a login or refuses a request.
 *
 * Returns: (transfer none): the object that gets the tokens, which is the same on every call
 */
McpOAuth *
mcp_http_endpoint_enable_oauth (McpHttpEndpoint *self, gboolean use_logins)
{
  g_autoptr (McpOAuth) oauth = NULL;

  g_return_val_if_fail (MCP_IS_HTTP_ENDPOINT (self), NULL);

  if (self->authorizer == NULL)
    {
      oauth = g_object_new (MCP_TYPE_OAUTH, NULL);
      oauth->url = g_uri_ref (self->url);
      oauth->server = canonicalize (self->url);
      oauth->use_logins = use_logins;
      g_set_object (&oauth->tls_database, self->tls_database);
      mcp_http_endpoint_set_authorizer (self, MCP_HTTP_AUTHORIZER (oauth));
    }

  return MCP_OAUTH (self->authorizer);
}

static gboolean
has_state (const char *redirect, const char *state)
{
  g_autoptr (GHashTable) params = mcp_oauth_parse_redirect (redirect);
  const char *given = params != NULL ? g_hash_table_lookup (params, "state") : NULL;

  return given != NULL && mcp_secret_equal (given, state);
}

/**
 * mcp_oauth_complete:
 * @self: the object
 * @redirect: (nullable): the whole URL at which the browser arrived, or `NULL` to give up
 *
 * Ends what [signal@OAuth::authorize] began. May be called from any thread.
 *
 * Returns: `FALSE`, and has no effect, if @redirect is not the answer that is being waited for
 */
gboolean
mcp_oauth_complete (McpOAuth *self, const char *redirect)
{
  g_autoptr (GMutexLocker) locker = NULL;
  McpOAuthFlow *flow;

  g_return_val_if_fail (MCP_IS_OAUTH (self), FALSE);

  locker = g_mutex_locker_new (&self->lock);
  flow = self->flow;
  if (flow == NULL || flow->state == NULL || flow->redirect != NULL ||
      (redirect != NULL && !has_state (redirect, flow->state)))
    return FALSE;

  flow->redirect = g_strdup (redirect != NULL ? redirect : "");
  g_cond_broadcast (&self->changed);
  return TRUE;
}

/**
 * mcp_oauth_login_async:
 * @self: the object
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Gets a new authorization now, without waiting for the server to refuse a call. The user has ten
 * minutes to decide.
 */
void
mcp_oauth_login_async (McpOAuth *self,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (MCP_IS_OAUTH (self));
  g_return_if_fail (self->url != NULL);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_oauth_login_async);
  mcp_oauth_join_flow (self, task, NULL, TRUE);
}

/**
 * mcp_oauth_login_finish:
 * @self: the object
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@OAuth.login_async].
 *
 * Returns: whether there is a new token
 */
gboolean
mcp_oauth_login_finish (McpOAuth *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * mcp_oauth_logout:
 * @self: the object
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Forgets the credentials, and the saved login if those are used, for which it may block. The
 * authorization server is not told.
 *
 * Returns: whether they are gone
 */
gboolean
mcp_oauth_logout (McpOAuth *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), FALSE);

  g_object_set (self, "credentials", NULL, NULL);
  return !self->use_logins || mcp_logins_remove (self->server, cancellable, error);
}
