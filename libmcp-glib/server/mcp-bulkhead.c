/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"

#include <glib/gi18n-lib.h>

#include "server/mcp-idempotency-private.h"
#include "server/mcp-session-private.h"

/* How many queued calls start in one iteration of the loop, which has pings to serve too. */
#define STARTS_PER_ITERATION 64

struct _McpBulkhead
{
  char *name;
  guint max_concurrency;
  double timeout;

  guint n_running;
  guint n_workers;
  /* Indexed by McpFeature:blocking, so that waiting for a thread delays no call that needs none. */
  GQueue queues[2];
  GThreadPool *pool;
  McpTimer pump;
};

static void schedule_pump (McpBulkhead *self);

static void
bulkhead_clear (gpointer data)
{
  McpBulkhead *self = data;

  mcp_timer_stop (&self->pump);
  if (self->pool != NULL)
    g_thread_pool_free (self->pool, FALSE, FALSE);
  g_free (self->name);
}

McpBulkhead *
mcp_bulkhead_new (const char *name)
{
  McpBulkhead *self = g_rc_box_new0 (McpBulkhead);

  self->name = g_strdup (name);
  return self;
}

McpBulkhead *
mcp_bulkhead_ref (McpBulkhead *self)
{
  return g_rc_box_acquire (self);
}

void
mcp_bulkhead_unref (McpBulkhead *self)
{
  g_rc_box_release_full (self, bulkhead_clear);
}

void
mcp_bulkhead_set_max_concurrency (McpBulkhead *self, guint max_concurrency)
{
  self->max_concurrency = max_concurrency;
  schedule_pump (self);
}

void
mcp_bulkhead_set_timeout (McpBulkhead *self, double seconds)
{
  self->timeout = seconds;
}

double
mcp_bulkhead_get_timeout (McpBulkhead *self)
{
  return self->timeout;
}

static const McpCallback *
callback_of (McpRequest *request)
{
  McpEntry *entry = request->entry;

  return request->method->kind == MCP_REQUEST_KIND_COMPLETION ? &entry->complete : &entry->serve;
}

static GQueue *
queue_for (McpBulkhead *self, McpRequest *request)
{
  return &self->queues[request->feature->blocking ? 1 : 0];
}

/* Threads are always limited, even where calls are not. */
static gboolean
has_room (McpBulkhead *self, McpRequest *request)
{
  guint inherited = request->server->policy.max_concurrency;

  if (self->max_concurrency == MCP_BULKHEAD_UNLIMITED)
    return !request->feature->blocking || self->n_workers < inherited;
  if (self->max_concurrency == MCP_BULKHEAD_INHERIT)
    return self->n_running < inherited;
  return self->n_running < self->max_concurrency;
}

static void
work (gpointer data, gpointer user_data)
{
  g_autoptr (GTask) task = data;
  McpRequest *request = g_task_get_source_object (task);

  mcp_request_invoke (request, callback_of (request), TRUE);
  g_task_return_boolean (task, TRUE);
}

/* A worker keeps its slot past the deadline, so stuck workers can never outnumber the limit. */
static void
on_worker_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpRequest *request = MCP_REQUEST (source);
  McpRequestState state = mcp_request_get_state (request);

  g_task_propagate_boolean (G_TASK (result), NULL);
  request->entry->bulkhead->n_workers--;
  request->has_worker = FALSE;

  if (state != MCP_REQUEST_RUNNING && state != MCP_REQUEST_ANSWERED)
    mcp_request_release_slot (request);

  if (state == MCP_REQUEST_DONE)
    g_clear_pointer (&request->entry, mcp_entry_unref);
  else if (state == MCP_REQUEST_WAITING)
    mcp_request_admit (request);
  else
    schedule_pump (request->entry->bulkhead);
}

static void
start_worker (McpBulkhead *self, McpRequest *request)
{
  g_autoptr (GError) error = NULL;
  GTask *task;

  if (self->pool == NULL)
    self->pool = g_thread_pool_new (work, NULL, -1, FALSE, NULL);

  g_main_context_push_thread_default (request->server->context);
  task = g_task_new (request, NULL, on_worker_done, NULL);
  g_main_context_pop_thread_default (request->server->context);
  g_task_set_source_tag (task, start_worker);

  self->n_workers++;
  request->has_worker = TRUE;

  /* The task stays queued for the next free thread, and the deadline covers the wait. */
  if (!g_thread_pool_push (self->pool, task, &error))
    g_message (_ ("Cannot start a thread for %s: %s"), self->name, error->message);
}

void
mcp_request_start (McpRequest *request)
{
  McpBulkhead *self = request->entry->bulkhead;

  mcp_request_set_state (request, MCP_REQUEST_RUNNING);

  if (request->feature->blocking)
    {
      start_worker (self, request);
    }
  else
    {
      /* The handler may answer and remove its feature before it returns. */
      McpEntry *entry = mcp_entry_ref (request->entry);

      mcp_request_invoke (request, callback_of (request), FALSE);
      mcp_entry_unref (entry);
    }
}

static void
start (McpBulkhead *self, McpRequest *request)
{
  self->n_running++;
  request->has_slot = TRUE;
  if (mcp_idempotency_may_start (request))
    mcp_request_start (request);
}

static McpRequest *
next_to_start (McpBulkhead *self)
{
  McpRequest *oldest = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (self->queues); i++)
    {
      McpRequest *head = g_queue_peek_head (&self->queues[i]);

      if (head != NULL && has_room (self, head) &&
          (oldest == NULL || head->received < oldest->received))
        oldest = head;
    }

  return oldest;
}

/* Answers for a peer that is behind with reading would only pile up. Its calls step aside, in
 * order, and so hold up no other peer's. */
static gboolean
must_stall (McpRequest *request)
{
  return request->session != NULL &&
         (request->session->stalled.length > 0 || mcp_reply_sink_is_congested (request->sink));
}

static void
pump (gpointer data)
{
  g_autoptr (McpBulkhead) self = mcp_bulkhead_ref (data);

  for (guint n = 1; next_to_start (self) != NULL && n <= STARTS_PER_ITERATION; n++)
    {
      g_autoptr (McpRequest) request = g_object_ref (next_to_start (self));

      mcp_request_leave_queue (request);
      if (must_stall (request))
        mcp_request_join_queue (request, &request->session->stalled);
      else
        start (self, request);
    }

  schedule_pump (self);
}

/* Queued calls start from the loop, never from inside the answer of the call before them. */
static void
schedule_pump (McpBulkhead *self)
{
  McpRequest *next = next_to_start (self);

  if (next != NULL)
    mcp_timer_start (&self->pump, next->server->timers, g_get_monotonic_time (), pump, self);
}

void
mcp_request_admit (McpRequest *self)
{
  McpBulkhead *bulkhead = self->entry->bulkhead;
  GQueue *queue = queue_for (bulkhead, self);
  guint max_queued = self->server->policy.max_queued;

  /* The worker of the last round has yet to return, and admits the request when it does. */
  if (self->has_worker)
    return;

  if (queue->length == 0 && has_room (bulkhead, self))
    {
      start (bulkhead, self);
    }
  else if (bulkhead->queues[0].length + bulkhead->queues[1].length < max_queued)
    {
      mcp_request_join_queue (self, queue);
    }
  else
    {
      g_autoptr (GError) error =
          g_error_new (MCP_ERROR, MCP_ERROR_OVERLOADED,
                       "%s is running %u calls, and its queue is at the limit of %u (max-queued)",
                       bulkhead->name, bulkhead->n_running, max_queued);

      mcp_request_fail (self, error);
    }
}

void
mcp_request_requeue (McpRequest *self)
{
  McpBulkhead *bulkhead = self->entry->bulkhead;

  mcp_request_leave_queue (self);
  self->queue = queue_for (bulkhead, self);
  g_queue_push_head_link (self->queue, &self->queue_link);
  schedule_pump (bulkhead);
}

void
mcp_request_release_slot (McpRequest *self)
{
  if (!self->has_slot || self->has_worker)
    return;

  self->has_slot = FALSE;
  self->entry->bulkhead->n_running--;
  schedule_pump (self->entry->bulkhead);
}
