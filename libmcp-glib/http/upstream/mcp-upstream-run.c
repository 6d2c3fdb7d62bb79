/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-upstream-run-private.h"

#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"
#include "http/upstream/mcp-retry-private.h"
#include "http/upstream/mcp-upstream-call-private.h"
#include "http/upstream/mcp-upstream-failure-private.h"
#include "runtime/mcp-error.h"

#define MAX_REDIRECTS 10
#define MAX_WAITING 20000

/* The life of one call: credentials → exchange → redirect, back-off or the end. */
typedef struct
{
  GTask *task; /* owns this; the reference is dropped at the end */
  const McpRunOptions *options;
  McpUpstreamCall *call;
  gulong cancelled_id;
  double timeout;
  gint64 deadline;
  guint retries;
  gboolean sent;    /* a server may have acted on it */
  gboolean renewed; /* its credentials were refused once */

  /* Where redirects have led. */
  GUri *url;
  char *origin;
  guint redirects;
  gboolean as_get;
  gboolean trusted; /* it has not left its own origin */
  gboolean guarded; /* it has left for a place that nobody configured */

  /* The attempt under way. */
  McpPhase phase;
  McpTimer timer;
  gboolean probing;
  gint64 connect_time;
  McpExchange *exchange;
  SoupMessage *message; /* once its response has begun */
  GString *body;
} Run;

static void begin_attempt (gpointer user_data);

static void
run_free (gpointer data)
{
  Run *run = data;

  g_object_unref (run->call);
  g_uri_unref (run->url);
  g_free (run->origin);
  g_free (run);
}

static void
end_attempt (Run *run)
{
  mcp_timer_stop (&run->timer);
  g_clear_pointer (&run->exchange, mcp_exchange_free);
  g_clear_object (&run->message);
  if (run->body != NULL)
    g_string_free (g_steal_pointer (&run->body), TRUE);
}

/* Takes @error. */
static void
complete (Run *run, GError *error)
{
  g_autoptr (GTask) task = g_steal_pointer (&run->task);

  end_attempt (run);
  mcp_upstream_call_set_phase (run->call, NULL);
  g_cancellable_disconnect (g_task_get_cancellable (task), run->cancelled_id);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

/* Failures */

static gboolean
is_retryable (Run *run, const McpUpstreamFailure *failure)
{
  return failure->transient && (mcp_upstream_call_get_idempotent (run->call) || !run->sent);
}

/* When to try again, or 0 for never. */
static gint64
plan_retry (Run *run, const McpUpstreamFailure *failure)
{
  gint64 time;

  if (!is_retryable (run, failure) || run->phase == MCP_PHASE_POOL ||
      run->retries >= run->options->retries ||
      mcp_breaker_get_probe_time (run->options->breaker, run->origin) != 0)
    return 0;

  time = g_get_monotonic_time () +
         mcp_seconds_to_span (failure->retry_after + mcp_retry_get_back_off (run->retries));

  /* After a timeout, a retry that has less time than the first try would only blur the error. */
  return time + mcp_seconds_to_span (failure->timeout) < run->deadline ? time : 0;
}

static void
fail_attempt (Run *run, McpUpstreamFailure failure)
{
  const McpRunOptions *options = run->options;
  gint64 retry_time = plan_retry (run, &failure);

  if (retry_time == 0 && failure.unhealthy)
    mcp_breaker_record_failure (options->breaker, run->origin, g_get_monotonic_time ());
  else if (failure.status != 0 && !failure.unhealthy)
    mcp_breaker_record_success (options->breaker, run->origin);

  if (retry_time != 0)
    {
      g_debug ("Retrying: %s", failure.error->message);
      g_error_free (failure.error);
      end_attempt (run);
      mcp_upstream_call_set_response (run->call, NULL, NULL);
      run->retries++;
      mcp_timer_start (&run->timer, options->timers, retry_time, begin_attempt, run);
      return;
    }

  if (run->redirects > 0 && g_error_matches (failure.error, MCP_ERROR, MCP_ERROR_DENIED))
    g_prefix_error_literal (&failure.error, "A redirect was not followed. ");
  mcp_upstream_call_set_failure_details (
      run->call,
      mcp_upstream_failure_to_details (&failure, run->retries + 1, is_retryable (run, &failure)));
  complete (run, failure.error);
}

static void
fail_with_error (Run *run, const GError *error)
{
  fail_attempt (run, mcp_upstream_failure_for_error (run->origin, run->phase, error));
}

/* Time */

static void
on_phase_timeout (gpointer user_data)
{
  Run *run = user_data;

  fail_attempt (run, mcp_upstream_failure_for_timeout (run->origin, run->phase,
                                                       run->options->timeouts[run->phase]));
}

static void
on_deadline (gpointer user_data)
{
  Run *run = user_data;
  McpUpstreamFailure failure =
      mcp_upstream_failure_for_deadline (run->origin, run->phase, run->timeout);

  /* The origin is to blame only if it, and not the queue, had most of the time. */
  failure.unhealthy = run->phase != MCP_PHASE_POOL &&
                      mcp_span_to_seconds (run->deadline - run->connect_time) > run->timeout / 2;
  fail_attempt (run, failure);
}

static void
enter_phase (Run *run, McpPhase phase)
{
  gint64 end = g_get_monotonic_time () + mcp_seconds_to_span (run->options->timeouts[phase]);

  run->phase = phase;
  run->sent |= phase >= MCP_PHASE_WRITE;
  mcp_upstream_call_set_phase (run->call, mcp_phase_to_string (phase));
  mcp_timer_start (&run->timer, run->options->timers, MIN (end, run->deadline),
                   end < run->deadline ? on_phase_timeout : on_deadline, run);
}

/* Credentials */

static McpHttpAuthorizer *
get_authorizer (Run *run)
{
  return run->trusted ? run->options->authorizer : NULL;
}

static void begin_exchange (Run *run);

static void
on_renewed (GObject *authorizer, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Run *run = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;
  gboolean renewed =
      mcp_http_authorizer_renew_finish (MCP_HTTP_AUTHORIZER (authorizer), result, &error);

  if (run->task == NULL)
    return;

  if (renewed)
    begin_exchange (run);
  else
    fail_with_error (run, error);
}

static void
on_renewal_deadline (gpointer user_data)
{
  Run *run = user_data;

  fail_attempt (
      run, mcp_upstream_failure_for_deadline ("the token endpoint", MCP_PHASE_READ, run->timeout));
}

/* Other calls may wait for the same renewal, so it is never cancelled. */
static void
renew_credentials (Run *run, SoupMessage *refused)
{
  mcp_http_authorizer_renew_async (get_authorizer (run), refused, FALSE, NULL, on_renewed,
                                   g_object_ref (run->task));
  end_attempt (run);
  mcp_timer_start (&run->timer, run->options->timers, run->deadline, on_renewal_deadline, run);
}

/* Redirects */

static gboolean
is_safe_method (const char *method)
{
  return method == SOUP_METHOD_GET || method == SOUP_METHOD_HEAD || method == SOUP_METHOD_OPTIONS;
}

/* From http to https on the same host, both at their default ports. */
static gboolean
is_upgrade (const char *from, const char *to)
{
  return g_str_has_prefix (from, "http:") && g_str_has_prefix (to, "https:") &&
         g_str_equal (from + strlen ("http:"), to + strlen ("https:"));
}

/* Why the redirect to @url is not followed, or NULL. */
static char *
find_redirect_fault (Run *run, GUri *url)
{
  const char *method = soup_message_get_method (run->message);
  guint status = soup_message_get_status (run->message);
  g_autofree char *address = NULL;

  if (run->redirects >= MAX_REDIRECTS)
    return g_strdup ("There were more than " G_STRINGIFY (MAX_REDIRECTS) " redirects.");
  if (g_str_has_prefix (run->origin, "https:") && g_str_equal (g_uri_get_scheme (url), "http"))
    return g_strdup ("It leads from https to http.");
  if (status >= SOUP_STATUS_SEE_OTHER || is_safe_method (method))
    return NULL;

  /* Browsers go on with a GET, whose success would pass for that of the request. */
  address = mcp_url_describe_redirect (run->url, url);
  return g_strdup_printf (
      "The %s was answered with HTTP status %u and the address %s. %s", method, status, address,
      status == SOUP_STATUS_MOVED_PERMANENTLY
          ? "It has to be sent there instead."
          : "That does not say whether it was carried out, so check before you send it there.");
}

static void
follow_redirect (Run *run, const char *location)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GUri) url = mcp_url_parse (run->url, location, &error);
  g_autofree char *fault = url != NULL ? find_redirect_fault (run, url) : g_strdup (error->message);
  g_autofree char *previous = NULL;

  if (fault != NULL)
    {
      fail_attempt (run, mcp_upstream_failure_for_redirect (
                             run->origin, soup_message_get_status (run->message), fault));
      return;
    }

  run->redirects++;
  run->as_get |= soup_message_get_status (run->message) == SOUP_STATUS_SEE_OTHER &&
                 soup_message_get_method (run->message) != SOUP_METHOD_HEAD;
  end_attempt (run);

  previous = run->origin;
  run->origin = mcp_url_dup_origin (url);
  g_uri_unref (run->url);
  run->url = g_steal_pointer (&url);

  if (!g_str_equal (previous, run->origin))
    {
      run->trusted = FALSE;
      run->guarded |= !is_upgrade (previous, run->origin);
    }
  begin_attempt (run);
}

static gboolean
wants_redirect (Run *run, const char *location)
{
  g_autoptr (GUri) url = NULL;

  return !mcp_upstream_call_get_stays_on_origin (run->call) ||
         (url = mcp_url_resolve_on_origin (run->url, location)) != NULL;
}

/* The exchange */

/* Fails the attempt unless the circuit breaker lets it through. */
static gboolean
pass_breaker (Run *run)
{
  McpBreaker *breaker = run->options->breaker;
  gint64 now = g_get_monotonic_time ();
  McpBreakerVerdict verdict = mcp_breaker_admit (breaker, run->origin, now);
  double wait;

  run->probing = verdict == MCP_BREAKER_PROBE;
  if (verdict != MCP_BREAKER_OPEN)
    return TRUE;

  wait = mcp_span_to_seconds (mcp_breaker_get_probe_time (breaker, run->origin) - now);
  fail_attempt (run, mcp_upstream_failure_for_open_circuit (run->origin, wait));
  return FALSE;
}

static void
on_progress (McpPhase phase, gpointer user_data)
{
  Run *run = user_data;

  /* While it waited in the queue, its time may have run out or the circuit may have opened. */
  if (phase == MCP_PHASE_CONNECT)
    {
      run->connect_time = g_get_monotonic_time ();
      if (run->connect_time >= run->deadline)
        {
          on_deadline (run);
          return;
        }
      if (!run->probing && !pass_breaker (run))
        return;
    }

  enter_phase (run, phase);
}

static SoupMessage *
build_message (gpointer user_data)
{
  Run *run = user_data;
  SoupMessage *message =
      mcp_upstream_call_build_message (run->call, run->url, run->as_get, run->trusted);

  if (get_authorizer (run) != NULL)
    mcp_http_authorizer_sign (get_authorizer (run), message);
  return message;
}

static void
on_head (SoupMessage *message, gpointer user_data)
{
  Run *run = user_data;

  run->message = g_object_ref (message);
  run->body = g_string_new (NULL);
}

static gboolean
on_chunk (const char *data, gsize size, gpointer user_data, GError **error)
{
  Run *run = user_data;
  gsize room = run->options->max_bytes - MIN (run->body->len, run->options->max_bytes);

  g_string_append_len (run->body, data, (gssize) MIN (size, room));
  if (size <= room)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
               "The response is larger than the limit of %u bytes. Ask for less.",
               run->options->max_bytes);
  return FALSE;
}

static void
keep_response (Run *run)
{
  g_autoptr (GBytes) body = g_string_free_to_bytes (g_steal_pointer (&run->body));

  mcp_upstream_call_set_response (run->call, run->message, body);
}

static void
on_done (const GError *error, gpointer user_data)
{
  Run *run = user_data;
  guint status = run->message != NULL ? soup_message_get_status (run->message) : 0;
  const char *location = run->message != NULL ? mcp_http_message_get_redirect (run->message) : NULL;

  if (status == SOUP_STATUS_UNAUTHORIZED && get_authorizer (run) != NULL && !run->renewed)
    {
      run->renewed = TRUE;
      renew_credentials (run, run->message);
    }
  else if (status >= SOUP_STATUS_BAD_REQUEST)
    {
      /* A status that says "failed" tells more than a fault in the body that explains it. */
      keep_response (run);
      fail_attempt (run, mcp_upstream_failure_for_status (run->origin, run->message));
    }
  else if (error != NULL)
    fail_with_error (run, error);
  else
    {
      mcp_breaker_record_success (run->options->breaker, run->origin);
      if (location != NULL && wants_redirect (run, location))
        follow_redirect (run, location);
      else
        {
          keep_response (run);
          complete (run, NULL);
        }
    }
}

static void
begin_exchange (Run *run)
{
  static const McpExchangeCallbacks callbacks = { on_progress, build_message, on_head, on_chunk,
                                                  on_done };
  const McpRunOptions *options = run->options;
  McpHostPolicy *policy = options->host_policy;
  g_autoptr (GError) error = NULL;

  if (policy == NULL && run->guarded)
    policy = options->redirect_policy;

  enter_phase (run, MCP_PHASE_POOL);

  if (policy != NULL && !mcp_host_policy_check_host (policy, g_uri_get_host (run->url),
                                                     mcp_url_get_port (run->url), &error))
    fail_with_error (run, error);
  else if (mcp_connection_pool_get_n_waiting (options->pool) >= MAX_WAITING)
    fail_attempt (run, mcp_upstream_failure_for_full_queue (MAX_WAITING));
  else if (pass_breaker (run))
    {
      run->exchange = mcp_exchange_new (options->pool, run->url, policy, &callbacks, run);
      mcp_exchange_start (run->exchange);
    }
}

static void
begin_attempt (gpointer user_data)
{
  Run *run = user_data;

  if (get_authorizer (run) != NULL && mcp_http_authorizer_needs_renewal (get_authorizer (run)))
    renew_credentials (run, NULL);
  else
    begin_exchange (run);
}

static gboolean
on_cancelled_idle (gpointer user_data)
{
  Run *run = g_task_get_task_data (user_data);

  if (run->task != NULL)
    complete (run,
              g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call was cancelled."));

  return G_SOURCE_REMOVE;
}

/* In any thread. A GCancellable source for each call would slow every iteration of the loop. */
static void
on_cancelled (GCancellable *cancellable, GTask *task)
{
  g_autoptr (GSource) source = g_idle_source_new ();

  g_task_attach_source (task, source, on_cancelled_idle);
}

void
mcp_upstream_run (const McpRunOptions *options, McpUpstreamCall *call, GTask *task)
{
  GCancellable *cancellable = g_task_get_cancellable (task);
  double timeout = mcp_upstream_call_begin (call);
  Run *run;

  if (g_task_return_error_if_cancelled (task))
    return;

  run = g_new0 (Run, 1);
  run->task = g_object_ref (task);
  run->options = options;
  run->call = g_object_ref (call);
  run->timeout = timeout;
  run->deadline = g_get_monotonic_time () + mcp_seconds_to_span (timeout);
  run->url = g_uri_ref (mcp_upstream_call_get_first_url (call));
  run->origin = mcp_url_dup_origin (run->url);
  run->trusted = TRUE;
  g_task_set_task_data (task, run, run_free);

  if (cancellable != NULL)
    run->cancelled_id = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), task, NULL);

  begin_attempt (run);
}
