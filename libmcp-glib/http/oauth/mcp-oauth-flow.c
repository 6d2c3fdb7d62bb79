/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The order in which ways to a token are tried, and the thread that tries them. */

#include "http/oauth/mcp-oauth-private.h"

#include "http/oauth/mcp-logins-private.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#define BROWSER_SECONDS 600
#define MAX_REPLY_SIZE (1024 * 1024)

gboolean
mcp_oauth_fail (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (
      error, g_error_new_valist (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED, format, args));
  va_end (args);
  return FALSE;
}

static void
flow_clear (gpointer data)
{
  McpOAuthFlow *self = data;

  for (gsize i = 0; i < MCP_OAUTH_N_SETTINGS; i++)
    g_free (self->settings[i]);
  mcp_challenge_clear (&self->challenge);
  mcp_credentials_clear (&self->credentials);
  g_clear_pointer (&self->resource_metadata, mcp_json_document_unref);
  g_clear_pointer (&self->metadata, mcp_json_document_unref);
  g_free (self->resource);
  g_free (self->page);
  g_free (self->state);
  g_free (self->redirect);
  g_ptr_array_unref (self->waiters);
  g_object_unref (self->cancellable);
  g_main_context_unref (self->context);
  g_object_unref (self->oauth);
}

static void
flow_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, flow_clear);
}

/* Not g_main_context_invoke(), which could run the application's code on this thread. */
static void
post (McpOAuthFlow *self, GSourceFunc func, gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GSource) source = g_idle_source_new ();

  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, func, data, destroy);
  g_source_attach (source, self->context);
}

/* The browser */

static gboolean
open_browser (gpointer data)
{
  McpOAuthFlow *self = data;

  if (!g_cancellable_is_cancelled (self->cancellable) &&
      !mcp_oauth_emit_authorize (self->oauth, self->page))
    mcp_oauth_complete (self->oauth, NULL);
  return G_SOURCE_REMOVE;
}

char *
mcp_oauth_flow_browse (McpOAuthFlow *self, const char *url, const char *state, GError **error)
{
  McpOAuth *oauth = self->oauth;
  gint64 deadline = g_get_monotonic_time () + BROWSER_SECONDS * G_TIME_SPAN_SECOND;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&oauth->lock);

  self->state = g_strdup (state);
  self->page = g_strdup (url);
  post (self, open_browser, g_atomic_rc_box_acquire (self), flow_unref);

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

/* The steps */

static gboolean
is_for_itself (McpOAuthFlow *self)
{
  return g_strcmp0 (self->credentials.grant, "client_credentials") == 0;
}

static gboolean
fail_without_user (McpOAuthFlow *self, GError **error)
{
  const char *scope = self->challenge.scope;
  const char *advice = self->oauth->use_logins ? "run \"mcp-glib login --url URL\""
                                               : "the application has no way to ask the user";

  if (mcp_challenge_is_step_up (&self->challenge) && scope != NULL)
    return mcp_oauth_fail (error, "The scope \"%.200s\" is needed; %s%s", scope, advice,
                           self->oauth->use_logins ? " with that --scope" : "");
  return mcp_oauth_fail (
      error, "%s; %s",
      self->credentials.issuer != NULL ? "The login has expired" : "Nobody has logged in", advice);
}

static gboolean
save (McpOAuthFlow *self, GError **error)
{
  return !self->oauth->use_logins || mcp_logins_save (&self->credentials, self->cancellable, error);
}

static gboolean
find_issuer (McpOAuthFlow *self, GError **error)
{
  return self->metadata != NULL ||
         (mcp_oauth_flow_discover (self, error) && mcp_oauth_flow_bind (self, error));
}

/* Sets @done if there is a new token. */
static gboolean
renew_quietly (McpOAuthFlow *self, gboolean *done, GError **error)
{
  McpCredentials *credentials = &self->credentials;
  g_autofree char *refused = g_strdup (credentials->access_token);
  g_autoptr (GError) cause = NULL;

  /* There may be a login that we have not read yet, or that another process renewed or removed. */
  if (self->oauth->use_logins)
    {
      mcp_credentials_clear (credentials);
      credentials->server = g_strdup (self->oauth->server);
      if (!mcp_logins_load (self->oauth->server, credentials, self->cancellable, error))
        return FALSE;
    }

  *done = credentials->access_token != NULL && g_strcmp0 (credentials->access_token, refused) != 0;
  if (*done || credentials->refresh_token == NULL || mcp_challenge_is_step_up (&self->challenge))
    return TRUE;

  if (!find_issuer (self, error))
    return FALSE;

  *done = credentials->refresh_token != NULL && mcp_oauth_flow_refresh (self, &cause);
  if (!*done && credentials->refresh_token != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  g_clear_error (&cause);
  if (*done && !save (self, &cause))
    g_message (_ ("The renewed login was not saved: %s"), cause->message);
  return TRUE;
}

static gboolean
renew_in_turn (McpOAuthFlow *self, gboolean *done, GError **error)
{
  gboolean shared = self->oauth->use_logins && self->credentials.refresh_token != NULL;
  int lock = shared ? mcp_logins_lock (self->oauth->server, self->cancellable) : -1;
  gboolean succeeded = renew_quietly (self, done, error);

  if (lock >= 0)
    close (lock);
  return succeeded;
}

static gboolean
prepare_login (McpOAuthFlow *self, GError **error)
{
  /* Only for its client and scopes: a damaged login is about to be replaced. */
  if (self->oauth->use_logins)
    mcp_logins_load (self->oauth->server, &self->credentials, self->cancellable, NULL);

  g_clear_pointer (&self->credentials.grant, g_free);
  return mcp_oauth_flow_provoke (self, error);
}

/* If not, the flow is over for later requests, one of which may be worth asking for. */
static gboolean
can_ask (McpOAuthFlow *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->oauth->lock);

  if (!self->can_ask && self->oauth->flow == self)
    self->oauth->flow = NULL;
  return self->can_ask;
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

  if (is_for_itself (self))
    return find_issuer (self, error) && mcp_oauth_flow_use_client_credentials (self, error) &&
           save (self, error);
  if (!can_ask (self))
    return fail_without_user (self, error);
  return find_issuer (self, error) && mcp_oauth_flow_ask_user (self, error) && save (self, error);
}

/* The thread */

static gboolean
notify (gpointer oauth)
{
  mcp_oauth_notify_credentials (oauth);
  return G_SOURCE_REMOVE;
}

static void
conclude (McpOAuthFlow *self, const GError *error)
{
  McpOAuth *oauth = self->oauth;

  g_mutex_lock (&oauth->lock);
  if (oauth->flow == self)
    oauth->flow = NULL;
  if (error == NULL)
    mcp_credentials_copy (&oauth->credentials, &self->credentials);
  g_mutex_unlock (&oauth->lock);

  if (error == NULL)
    post (self, notify, g_object_ref (oauth), g_object_unref);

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
}

static gpointer
run (gpointer data)
{
  McpOAuthFlow *self = data;
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GError) error = NULL;

  g_main_context_push_thread_default (context);
  self->upstream = mcp_upstream_new ();
  g_object_set (self->upstream, "tls-database", self->oauth->tls_database, "max-bytes",
                MAX_REPLY_SIZE, NULL);

  get_token (self, &error);

  g_clear_object (&self->upstream);
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_pop_thread_default (context);

  conclude (self, error);
  flow_unref (self);
  return NULL;
}

static McpOAuthFlow *
flow_new (McpOAuth *oauth, const McpChallenge *challenge)
{
  McpOAuthFlow *self = g_atomic_rc_box_new0 (McpOAuthFlow);

  self->oauth = g_object_ref (oauth);
  self->context = g_main_context_ref_thread_default ();
  self->cancellable = g_cancellable_new ();
  self->waiters = g_ptr_array_new ();
  self->is_login = challenge == NULL;
  self->acts_for_itself = oauth->acts_for_itself;

  for (gsize i = 0; i < MCP_OAUTH_N_SETTINGS; i++)
    self->settings[i] = g_strdup (oauth->settings[i]);
  mcp_credentials_copy (&self->credentials, &oauth->credentials);
  mcp_replace_string (&self->credentials.server, oauth->server);

  if (challenge != NULL)
    self->challenge = (McpChallenge){ g_strdup (challenge->error), g_strdup (challenge->scope),
                                      g_strdup (challenge->resource_metadata) };
  return self;
}

/* A flow goes on for as long as anybody waits for it. */
static void
on_waiter_cancelled (GCancellable *cancellable, McpOAuthFlow *self)
{
  gboolean deserted;

  g_mutex_lock (&self->oauth->lock);
  deserted = --self->live_waiters == 0;
  if (deserted && self->oauth->flow == self)
    self->oauth->flow = NULL;
  g_cond_broadcast (&self->oauth->changed);
  g_mutex_unlock (&self->oauth->lock);

  if (deserted)
    g_cancellable_cancel (self->cancellable);
}

void
mcp_oauth_join_flow (McpOAuth *self, GTask *task, const McpChallenge *challenge, gboolean may_ask)
{
  GCancellable *cancellable = g_task_get_cancellable (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (GThread) thread = NULL;
  McpOAuthFlow *flow;
  gboolean is_new;

  if (g_task_return_error_if_cancelled (task))
    return;

  g_mutex_lock (&self->lock);
  is_new = self->flow == NULL;
  if (is_new)
    self->flow = flow_new (self, challenge);
  flow = self->flow;
  flow->live_waiters++;
  flow->can_ask |= may_ask && mcp_oauth_has_browser (self);
  g_ptr_array_add (flow->waiters, g_object_ref (task));

  /* Not g_cancellable_connect(), which could call back while we hold the lock. */
  if (cancellable != NULL)
    g_task_set_task_data (task,
                          GSIZE_TO_POINTER (g_signal_connect (
                              cancellable, "cancelled", G_CALLBACK (on_waiter_cancelled), flow)),
                          NULL);
  g_mutex_unlock (&self->lock);

  if (is_new && (thread = g_thread_try_new ("mcp-oauth", run, flow, &error)) == NULL)
    {
      conclude (flow, error);
      flow_unref (flow);
    }
}

/* The saved login */

/* What is wrong with one is told when the server asks for it. */
static gpointer
read_login (gpointer data)
{
  g_autoptr (GTask) task = data;
  McpOAuth *self = g_task_get_source_object (task);
  GCancellable *cancellable = g_task_get_cancellable (task);
  g_auto (McpCredentials) saved = { NULL };

  mcp_logins_load (self->server, &saved, cancellable, NULL);

  g_mutex_lock (&self->lock);
  self->login_was_read |= !g_cancellable_is_cancelled (cancellable);
  if (self->credentials.access_token == NULL && saved.access_token != NULL)
    mcp_credentials_copy (&self->credentials, &saved);
  g_mutex_unlock (&self->lock);

  g_task_return_boolean (task, TRUE);
  return NULL;
}

void
mcp_oauth_read_login (GTask *task)
{
  g_autoptr (GThread) thread =
      g_thread_try_new ("mcp-oauth", read_login, g_object_ref (task), NULL);

  if (thread == NULL)
    {
      g_task_return_boolean (task, TRUE);
      g_object_unref (task);
    }
}
