/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-retry-private.h"
#include "http/upstream/mcp-upstream-call-private.h"
#include "http/upstream/mcp-upstream-failure-private.h"
#include "http/upstream/mcp-upstream-private.h"
#include "http/upstream/mcp-url-private.h"
#include "runtime/mcp-error.h"

#define MAX_REDIRECTS 10
#define MAX_WAITING 20000

/* The life of one call: queue → exchange → redirect, back-off or the end. */
typedef struct
{
  GTask *task; /* owns this; the reference is dropped at the end */
  McpUpstream *upstream;
  McpUpstreamCall *call;
  gulong cancelled_id;
  gint64 deadline;
  guint retries;
  gboolean sent; /* a server may have acted on it */

  /* Where redirects have led. */
  GUri *url;
  char *origin;
  guint redirects;
  gboolean as_get;
  gboolean trusted;

  /* The attempt under way. */
  McpPhase phase;
  McpTimer timer;
  McpLease lease;
  gboolean probing;
  gint64 connect_time;
  SoupMessage *message;
  McpExchange *exchange;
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
end_attempt (Run *run, gboolean reusable)
{
  mcp_timer_stop (&run->timer);
  g_clear_pointer (&run->exchange, mcp_exchange_abandon);
  g_clear_object (&run->message);
  mcp_connection_pool_release (&run->upstream->pool, &run->lease, reusable);
}

/* Takes @error. */
static void
complete (Run *run, GError *error)
{
  g_autoptr (GTask) task = g_steal_pointer (&run->task);

  mcp_upstream_call_set_phase (run->call, NULL);
  g_cancellable_disconnect (g_task_get_cancellable (task), run->cancelled_id);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static gboolean
is_retryable (Run *run, const McpUpstreamFailure *failure)
{
  return failure->transient && (run->call->idempotent || !run->sent);
}

/* When to try again, or 0 for never. */
static gint64
plan_retry (Run *run, const McpUpstreamFailure *failure)
{
  gint64 time;

  if (!is_retryable (run, failure) || run->phase == MCP_PHASE_POOL ||
      run->retries >= run->upstream->retries ||
      mcp_breaker_get_probe_time (&run->upstream->breaker, run->origin) != 0)
    return 0;

  time = g_get_monotonic_time () +
         mcp_seconds_to_span (failure->retry_after + mcp_retry_get_back_off (run->retries));

  /* After a timeout, a retry that has less time than the first try would only blur the error. */
  return time + mcp_seconds_to_span (failure->timeout) < run->deadline ? time : 0;
}

static void
fail_attempt (Run *run, McpUpstreamFailure failure)
{
  McpUpstream *upstream = run->upstream;
  gint64 retry_time = plan_retry (run, &failure);

  if (retry_time == 0 && failure.unhealthy)
    mcp_breaker_record_failure (&upstream->breaker, run->origin, g_get_monotonic_time ());
  else if (failure.status != 0 && !failure.unhealthy)
    mcp_breaker_record_success (&upstream->breaker, run->origin);

  end_attempt (run, failure.status != 0);

  if (retry_time != 0)
    {
      g_debug ("Retrying: %s", failure.error->message);
      g_error_free (failure.error);
      mcp_upstream_call_set_response (run->call, NULL, NULL);
      run->retries++;
      mcp_timer_start (&run->timer, upstream->timers, retry_time, begin_attempt, run);
      return;
    }

  mcp_upstream_call_set_failure_details (
      run->call,
      mcp_upstream_failure_to_details (&failure, run->retries + 1, is_retryable (run, &failure)));
  complete (run, failure.error);
}

static void
on_phase_timeout (gpointer user_data)
{
  Run *run = user_data;

  fail_attempt (run, mcp_upstream_failure_for_timeout (run->origin, run->phase,
                                                       run->upstream->timeouts[run->phase]));
}

static void
on_deadline (gpointer user_data)
{
  Run *run = user_data;
  McpUpstreamFailure failure =
      mcp_upstream_failure_for_deadline (run->origin, run->phase, run->call->timeout);

  /* The origin is to blame only if it, and not the queue, had most of the time. */
  failure.unhealthy =
      run->phase != MCP_PHASE_POOL &&
      mcp_span_to_seconds (run->deadline - run->connect_time) > run->call->timeout / 2;
  fail_attempt (run, failure);
}

static void
enter_phase (McpPhase phase, gpointer user_data)
{
  Run *run = user_data;
  gint64 end = g_get_monotonic_time () + mcp_seconds_to_span (run->upstream->timeouts[phase]);

  run->phase = phase;
  mcp_upstream_call_set_phase (run->call, mcp_phase_to_string (phase));
  run->sent |= phase >= MCP_PHASE_WRITE;
  mcp_timer_start (&run->timer, run->upstream->timers, MIN (end, run->deadline),
                   end < run->deadline ? on_phase_timeout : on_deadline, run);
  if (phase == MCP_PHASE_WRITE)
    mcp_connection_pool_end_turn (&run->upstream->pool, &run->lease);
}

static gboolean
stays_on_origin (Run *run, const char *location)
{
  g_autoptr (GUri) url = mcp_url_resolve_on_origin (run->call->url, location);

  return url != NULL;
}

static gboolean
follow_redirect (Run *run, const char *location, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GUri) url = mcp_url_parse (run->url, location, &cause);
  g_autofree char *origin = NULL;
  const char *method = soup_message_get_method (run->message);
  guint status = soup_message_get_status (run->message);
  const char *fault = NULL;

  if (url == NULL)
    fault = cause->message;
  else if (++run->redirects > MAX_REDIRECTS)
    fault = "There were more than " G_STRINGIFY (MAX_REDIRECTS) " redirects.";
  else if (g_str_has_prefix (run->origin, "https:") && g_str_equal (g_uri_get_scheme (url), "http"))
    fault = "It leads from https to http.";

  if (fault != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                   "A redirect from %s was not followed. %s", run->origin, fault);
      return FALSE;
    }

  if (status == SOUP_STATUS_SEE_OTHER
          ? method != SOUP_METHOD_HEAD
          : status < SOUP_STATUS_SEE_OTHER && method == SOUP_METHOD_POST)
    run->as_get = TRUE;

  origin = mcp_url_dup_origin (url);
  run->trusted &= g_str_equal (origin, run->origin);

  g_uri_unref (run->url);
  run->url = g_steal_pointer (&url);
  g_free (run->origin);
  run->origin = g_steal_pointer (&origin);
  return TRUE;
}

static void
on_exchange_done (GBytes *body, const GError *error, gpointer user_data)
{
  Run *run = user_data;
  g_autoptr (GError) refusal = NULL;
  const char *location;

  run->exchange = NULL;

  /* A status that says "failed" tells more than a fault in the body that explains it. */
  if (body != NULL && soup_message_get_status (run->message) >= SOUP_STATUS_BAD_REQUEST)
    {
      mcp_upstream_call_set_response (run->call, run->message, body);
      fail_attempt (run, mcp_upstream_failure_for_status (run->origin, run->message));
      return;
    }
  if (error != NULL)
    {
      fail_attempt (run, mcp_upstream_failure_for_error (run->origin, run->phase, error));
      return;
    }

  mcp_breaker_record_success (&run->upstream->breaker, run->origin);

  location = mcp_exchange_get_redirect (run->message);
  if (location == NULL || (run->call->stays_on_origin && !stays_on_origin (run, location)))
    {
      mcp_upstream_call_set_response (run->call, run->message, body);
      end_attempt (run, TRUE);
      complete (run, NULL);
    }
  else if (follow_redirect (run, location, &refusal))
    {
      end_attempt (run, TRUE);
      begin_attempt (run);
    }
  else
    fail_attempt (run, mcp_upstream_failure_for_error (run->origin, run->phase, refusal));
}

/* Fails the attempt unless the circuit breaker lets it through. */
static gboolean
pass_breaker (Run *run)
{
  McpBreaker *breaker = &run->upstream->breaker;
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
on_turn (SoupSession *session, gpointer user_data)
{
  static const McpExchangeCallbacks callbacks = { enter_phase, on_exchange_done };
  Run *run = user_data;

  run->message = mcp_upstream_call_build_message (run->call, run->url, run->as_get, run->trusted);
  run->exchange = mcp_exchange_start (session, run->message, run->upstream->policy,
                                      run->upstream->max_bytes, &callbacks, run);
}

static void
on_lease (SoupSession *session, gpointer user_data)
{
  Run *run = user_data;

  /* While it waited, its time may have run out or the circuit may have opened. */
  run->connect_time = g_get_monotonic_time ();
  if (run->connect_time >= run->deadline)
    {
      on_deadline (run);
      return;
    }
  if (!run->probing && !pass_breaker (run))
    return;

  enter_phase (MCP_PHASE_CONNECT, run);
  mcp_connection_pool_await_turn (&run->upstream->pool, &run->lease, on_turn);
}

static void
begin_attempt (gpointer user_data)
{
  Run *run = user_data;
  g_autoptr (McpUpstream) upstream = g_object_ref (run->upstream);
  g_autoptr (GError) error = NULL;

  enter_phase (MCP_PHASE_POOL, run);

  if (upstream->policy != NULL &&
      !mcp_host_policy_check_host (upstream->policy, g_uri_get_host (run->url),
                                   mcp_url_get_port (run->url), &error))
    {
      if (run->redirects > 0)
        g_prefix_error_literal (&error, "A redirect was not followed. ");
      fail_attempt (run, mcp_upstream_failure_for_error (run->origin, run->phase, error));
    }
  else if (upstream->pool.waiting.length >= MAX_WAITING)
    fail_attempt (run, mcp_upstream_failure_for_full_queue (MAX_WAITING));
  else if (pass_breaker (run))
    mcp_connection_pool_acquire (&upstream->pool, &run->lease, run->url, on_lease, run);
}

static gboolean
on_cancelled_idle (gpointer user_data)
{
  Run *run = g_task_get_task_data (user_data);

  if (run->task != NULL)
    {
      end_attempt (run, FALSE);
      complete (run,
                g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call was cancelled."));
    }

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
mcp_upstream_run (GTask *task, McpUpstreamCall *call)
{
  GCancellable *cancellable = g_task_get_cancellable (task);
  Run *run;

  if (g_task_return_error_if_cancelled (task))
    return;

  run = g_new0 (Run, 1);
  run->task = g_object_ref (task);
  run->upstream = g_task_get_source_object (task);
  run->call = g_object_ref (call);
  run->deadline = g_get_monotonic_time () + mcp_seconds_to_span (call->timeout);
  run->url = g_uri_ref (call->url);
  run->origin = mcp_url_dup_origin (call->url);
  run->trusted = TRUE;
  g_task_set_task_data (task, run, run_free);

  if (cancellable != NULL)
    run->cancelled_id = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), task, NULL);

  begin_attempt (run);
}
