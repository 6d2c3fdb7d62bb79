/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth.h"

#include "http/client/mcp-http-endpoint-private.h"
#include "http/common/mcp-url-private.h"
#include "http/oauth/mcp-logins-private.h"
#include "http/oauth/mcp-oauth-flow-private.h"
#include "runtime/mcp-context-queue-private.h"

#define BROWSER_SECONDS 600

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

/* A flow on its thread, and the requests that wait for it. */
typedef struct
{
  McpOAuth *oauth;
  McpOAuthFlow *flow;
  McpContextQueue *queue; /* where signals go */
  GCancellable *cancellable;

  /* Under the lock of @oauth. */
  GPtrArray *waiters; /* GTask */
  guint live_waiters;
  gboolean can_ask;
  char *page; /* where the browser was sent */
  char *state;
  char *redirect; /* what it came back with; empty if it will not */
} Renewal;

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
  Renewal *renewal; /* the one that a new request would join */
};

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

/* Renewals */

static void
renewal_finalize (gpointer data)
{
  Renewal *self = data;

  mcp_oauth_flow_free (self->flow);
  mcp_context_queue_free (self->queue);
  g_free (self->page);
  g_free (self->state);
  g_free (self->redirect);
  g_ptr_array_unref (self->waiters);
  g_object_unref (self->cancellable);
  g_object_unref (self->oauth);
}

static void
renewal_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, renewal_finalize);
}

static void
post (Renewal *self, McpContextQueueFunc func)
{
  mcp_context_queue_post (self->queue, func, g_atomic_rc_box_acquire (self), renewal_unref);
}

/* With the lock held. */
static void
close_to_newcomers (Renewal *self)
{
  if (self->oauth->renewal == self)
    self->oauth->renewal = NULL;
}

/* If not, a later request may be worth asking for, and needs a renewal of its own. */
static gboolean
can_ask (gpointer user_data)
{
  Renewal *self = user_data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->oauth->lock);

  if (!self->can_ask)
    close_to_newcomers (self);
  return self->can_ask;
}

static void
open_browser (gpointer data)
{
  Renewal *self = data;
  gboolean taken = FALSE;

  if (g_cancellable_is_cancelled (self->cancellable))
    return;

  g_signal_emit (self->oauth, authorize_signal, 0, self->page, &taken);
  if (!taken)
    mcp_oauth_complete (self->oauth, NULL);
}

static char *
browse (const char *url, const char *state, gpointer user_data, GError **error)
{
  Renewal *self = user_data;
  McpOAuth *oauth = self->oauth;
  gint64 deadline = g_get_monotonic_time () + BROWSER_SECONDS * G_TIME_SPAN_SECOND;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&oauth->lock);

  self->state = g_strdup (state);
  self->page = g_strdup (url);
  post (self, open_browser);

  while (self->redirect == NULL && self->live_waiters > 0)
    if (!g_cond_wait_until (&oauth->changed, &oauth->lock, deadline))
      {
        mcp_oauth_fail (error, "The browser did not come back within %d s", BROWSER_SECONDS);
        return NULL;
      }

  if (self->redirect != NULL && self->redirect[0] != '\0')
    return g_strdup (self->redirect);

  mcp_oauth_fail (error, "The login was given up");
  return NULL;
}

static void
notify_credentials (gpointer data)
{
  Renewal *self = data;

  g_object_notify_by_pspec (G_OBJECT (self->oauth), properties[PROP_CREDENTIALS]);
}

static void
take_credentials (const McpCredentials *credentials, gpointer user_data)
{
  Renewal *self = user_data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->oauth->lock);

  mcp_credentials_copy (&self->oauth->credentials, credentials);
  if (credentials->access_token != NULL)
    close_to_newcomers (self);
  post (self, notify_credentials);
}

static void
conclude (Renewal *self, const GError *error)
{
  g_mutex_lock (&self->oauth->lock);
  close_to_newcomers (self);
  g_mutex_unlock (&self->oauth->lock);

  while (self->waiters->len > 0)
    {
      g_autoptr (GTask) task = g_ptr_array_steal_index (self->waiters, 0);

      g_cancellable_disconnect (g_task_get_cancellable (task),
                                GPOINTER_TO_SIZE (g_task_get_task_data (task)));
      if (error != NULL)
        g_task_return_error (task, g_error_copy (error));
      else
        g_task_return_boolean (task, TRUE);
    }

  renewal_unref (self);
}

static gpointer
renew_in_thread (gpointer data)
{
  Renewal *self = data;
  g_autoptr (GError) error = NULL;

  mcp_oauth_flow_run (self->flow, self->cancellable, &error);
  conclude (self, error);
  return NULL;
}

static Renewal *
renewal_new (McpOAuth *oauth, const McpChallenge *challenge)
{
  static const McpOAuthFlowCallbacks callbacks = { can_ask, browse, take_credentials };
  const McpOAuthFlowOptions options = {
    .url = oauth->url,
    .server = oauth->server,
    .tls_database = oauth->tls_database,
    .use_logins = oauth->use_logins,
    .acts_for_itself = oauth->acts_for_itself,
    .settings = oauth->settings,
    .credentials = &oauth->credentials,
    .challenge = challenge,
  };
  Renewal *self = g_atomic_rc_box_new0 (Renewal);

  self->oauth = g_object_ref (oauth);
  self->flow = mcp_oauth_flow_new (&options, &callbacks, self);
  self->queue = mcp_context_queue_new (g_main_context_get_thread_default ());
  self->cancellable = g_cancellable_new ();
  self->waiters = g_ptr_array_new ();
  return self;
}

/* A renewal goes on for as long as anybody waits for it. */
static void
on_waiter_cancelled (GCancellable *cancellable, Renewal *self)
{
  gboolean deserted;

  g_mutex_lock (&self->oauth->lock);
  deserted = --self->live_waiters == 0;
  if (deserted)
    close_to_newcomers (self);
  g_cond_broadcast (&self->oauth->changed);
  g_mutex_unlock (&self->oauth->lock);

  if (deserted)
    g_cancellable_cancel (self->cancellable);
}

/* Returns @task when the renewal that is under way, or a new one, has ended. @challenge is NULL for
 * a login. */
static void
join_renewal (McpOAuth *self, GTask *task, const McpChallenge *challenge, gboolean may_ask)
{
  GCancellable *cancellable = g_task_get_cancellable (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (GThread) thread = NULL;
  Renewal *renewal;
  gboolean is_new;

  if (g_task_return_error_if_cancelled (task))
    return;

  g_mutex_lock (&self->lock);
  is_new = self->renewal == NULL;
  if (is_new)
    self->renewal = renewal_new (self, challenge);
  renewal = self->renewal;
  renewal->live_waiters++;
  renewal->can_ask |= may_ask && self->settings[MCP_OAUTH_REDIRECT_URI] != NULL &&
                      g_signal_has_handler_pending (self, authorize_signal, 0, FALSE);
  g_ptr_array_add (renewal->waiters, g_object_ref (task));

  /* Not g_cancellable_connect(), which could call back while we hold the lock. */
  if (cancellable != NULL)
    g_task_set_task_data (task,
                          GSIZE_TO_POINTER (g_signal_connect (
                              cancellable, "cancelled", G_CALLBACK (on_waiter_cancelled), renewal)),
                          NULL);
  g_mutex_unlock (&self->lock);

  if (is_new && (thread = g_thread_try_new ("mcp-oauth", renew_in_thread, renewal, &error)) == NULL)
    conclude (renewal, error);
}

/* The saved login */

/* What is wrong with one is told when the server asks for it. */
static gpointer
read_login_in_thread (gpointer data)
{
  g_autoptr (GTask) task = data;
  McpOAuth *self = g_task_get_source_object (task);
  GCancellable *cancellable = g_task_get_cancellable (task);
  g_auto (McpCredentials) saved = { NULL };

  if (mcp_logins_may_exist (self->server))
    mcp_logins_load (self->server, &saved, cancellable, NULL);

  g_mutex_lock (&self->lock);
  self->login_was_read |= !g_cancellable_is_cancelled (cancellable);
  if (self->credentials.access_token == NULL && saved.access_token != NULL)
    mcp_credentials_copy (&self->credentials, &saved);
  g_mutex_unlock (&self->lock);

  g_task_return_boolean (task, TRUE);
  return NULL;
}

static void
read_login (GTask *task)
{
  g_autoptr (GThread) thread =
      g_thread_try_new ("mcp-oauth", read_login_in_thread, g_object_ref (task), NULL);

  if (thread == NULL)
    {
      g_task_return_boolean (task, TRUE);
      g_object_unref (task);
    }
}

/* Authorizing requests */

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
mcp_oauth_needs_renewal (McpHttpAuthorizer *authorizer)
{
  McpOAuth *self = MCP_OAUTH (authorizer);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->use_logins && !self->login_was_read;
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
    join_renewal (self, task, &challenge, may_ask);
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
    read_login (task);
}

static gboolean
mcp_oauth_renew_finish (McpHttpAuthorizer *authorizer, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
authorizer_iface_init (McpHttpAuthorizerInterface *iface)
{
  iface->needs_renewal = mcp_oauth_needs_renewal;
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

  if (mcp_http_endpoint_get_authorizer (self) == NULL)
    {
      oauth = g_object_new (MCP_TYPE_OAUTH, NULL);
      oauth->url = g_uri_ref (mcp_http_endpoint_get_uri (self));
      oauth->server = canonicalize (oauth->url);
      oauth->use_logins = use_logins;
      g_set_object (&oauth->tls_database, mcp_http_endpoint_get_tls_database (self));
      mcp_http_endpoint_set_authorizer (self, MCP_HTTP_AUTHORIZER (oauth));
    }

  return MCP_OAUTH (mcp_http_endpoint_get_authorizer (self));
}

/**
 * mcp_oauth_get_client_name:
 * @self: the object
 *
 * Gets [property@OAuth:client-name].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
const char *
mcp_oauth_get_client_name (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  return self->settings[MCP_OAUTH_CLIENT_NAME];
}

/**
 * mcp_oauth_set_client_name:
 * @self: the object
 * @name: (nullable): the new value
 *
 * Sets [property@OAuth:client-name].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_client_name (McpOAuth *self, const char *name)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "client-name", name, NULL);
}

/**
 * mcp_oauth_get_redirect_uri:
 * @self: the object
 *
 * Gets [property@OAuth:redirect-uri].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
const char *
mcp_oauth_get_redirect_uri (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  return self->settings[MCP_OAUTH_REDIRECT_URI];
}

/**
 * mcp_oauth_set_redirect_uri:
 * @self: the object
 * @uri: (nullable): the new value
 *
 * Sets [property@OAuth:redirect-uri].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_redirect_uri (McpOAuth *self, const char *uri)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "redirect-uri", uri, NULL);
}

/**
 * mcp_oauth_get_client_metadata_url:
 * @self: the object
 *
 * Gets [property@OAuth:client-metadata-url].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
const char *
mcp_oauth_get_client_metadata_url (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  return self->settings[MCP_OAUTH_CLIENT_METADATA_URL];
}

/**
 * mcp_oauth_set_client_metadata_url:
 * @self: the object
 * @url: (nullable): the new value
 *
 * Sets [property@OAuth:client-metadata-url].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_client_metadata_url (McpOAuth *self, const char *url)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "client-metadata-url", url, NULL);
}

/**
 * mcp_oauth_get_client_id:
 * @self: the object
 *
 * Gets [property@OAuth:client-id].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
const char *
mcp_oauth_get_client_id (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  return self->settings[MCP_OAUTH_CLIENT_ID];
}

/**
 * mcp_oauth_set_client_id:
 * @self: the object
 * @id: (nullable): the new value
 *
 * Sets [property@OAuth:client-id].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_client_id (McpOAuth *self, const char *id)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "client-id", id, NULL);
}

/**
 * mcp_oauth_set_client_secret:
 * @self: the object
 * @secret: (nullable): the new value
 *
 * Sets [property@OAuth:client-secret].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_client_secret (McpOAuth *self, const char *secret)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "client-secret", secret, NULL);
}

/**
 * mcp_oauth_get_issuer:
 * @self: the object
 *
 * Gets [property@OAuth:issuer].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
const char *
mcp_oauth_get_issuer (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  return self->settings[MCP_OAUTH_ISSUER];
}

/**
 * mcp_oauth_set_issuer:
 * @self: the object
 * @url: (nullable): the new value
 *
 * Sets [property@OAuth:issuer].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_issuer (McpOAuth *self, const char *url)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "issuer", url, NULL);
}

/**
 * mcp_oauth_get_scopes:
 * @self: the object
 *
 * Gets [property@OAuth:scopes].
 *
 * Returns: (transfer none) (nullable): the value
 *
 * Since: 1.2
 */
const char *
mcp_oauth_get_scopes (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  return self->settings[MCP_OAUTH_SCOPE];
}

/**
 * mcp_oauth_set_scopes:
 * @self: the object
 * @scopes: (nullable): the new value
 *
 * Sets [property@OAuth:scopes].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_scopes (McpOAuth *self, const char *scopes)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "scopes", scopes, NULL);
}

/**
 * mcp_oauth_get_client_credentials:
 * @self: the object
 *
 * Gets [property@OAuth:client-credentials].
 *
 * Returns: the value
 *
 * Since: 1.2
 */
gboolean
mcp_oauth_get_client_credentials (McpOAuth *self)
{
  g_return_val_if_fail (MCP_IS_OAUTH (self), FALSE);

  return self->acts_for_itself;
}

/**
 * mcp_oauth_set_client_credentials:
 * @self: the object
 * @acts_for_itself: the new value
 *
 * Sets [property@OAuth:client-credentials].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_client_credentials (McpOAuth *self, gboolean acts_for_itself)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "client-credentials", !!acts_for_itself, NULL);
}

/**
 * mcp_oauth_set_credentials:
 * @self: the object
 * @text: (nullable): the new value
 *
 * Sets [property@OAuth:credentials].
 *
 * Since: 1.2
 */
void
mcp_oauth_set_credentials (McpOAuth *self, const char *text)
{
  g_return_if_fail (MCP_IS_OAUTH (self));

  g_object_set (self, "credentials", text, NULL);
}

/**
 * mcp_oauth_dup_credentials:
 * @self: the object
 *
 * Gets [property@OAuth:credentials].
 *
 * Returns: (transfer full) (nullable): the secret text
 *
 * Since: 1.2
 */
char *
mcp_oauth_dup_credentials (McpOAuth *self)
{
  char *text;

  g_return_val_if_fail (MCP_IS_OAUTH (self), NULL);

  g_object_get (self, "credentials", &text, NULL);
  return text;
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
  Renewal *renewal;

  g_return_val_if_fail (MCP_IS_OAUTH (self), FALSE);

  locker = g_mutex_locker_new (&self->lock);
  renewal = self->renewal;
  if (renewal == NULL || renewal->state == NULL || renewal->redirect != NULL ||
      (redirect != NULL && !mcp_oauth_redirect_has_state (redirect, renewal->state)))
    return FALSE;

  renewal->redirect = g_strdup (redirect != NULL ? redirect : "");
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
  join_renewal (self, task, NULL, TRUE);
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
