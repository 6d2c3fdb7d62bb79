/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/admission/mcp-bulkhead-private.h"

#include "runtime/mcp-error.h"
#include "runtime/mcp-turn-private.h"

/* So that pings are served, and a peer that is behind with reading is noticed in time. */
#define STARTS_PER_TURN 64

struct _McpBulkhead
{
  char *name;
  guint max_concurrency;
  double timeout;

  guint n_running;
  guint n_workers;
  /* Indexed by McpFeature:blocking, so that waiting for a thread delays no call that needs none. */
  GQueue queues[2];
  McpWorkers workers;
  McpTimer pump;
};

static void schedule_pump (McpBulkhead *self);

static void
bulkhead_clear (gpointer data)
{
  McpBulkhead *self = data;

  mcp_timer_stop (&self->pump);
  mcp_workers_clear (&self->workers);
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

static GQueue *
queue_for (McpBulkhead *self, McpTicket *ticket)
{
  return &self->queues[ticket->blocking ? 1 : 0];
}

/* Threads are always limited, even where calls are not. */
static gboolean
has_room (McpBulkhead *self, McpTicket *ticket)
{
  guint inherited = ticket->services->policy.max_concurrency;

  if (self->max_concurrency == MCP_BULKHEAD_UNLIMITED)
    return !ticket->blocking || self->n_workers < inherited;
  if (self->max_concurrency == MCP_BULKHEAD_INHERIT)
    return self->n_running < inherited;
  return self->n_running < self->max_concurrency;
}

static McpTicket *
next_to_start (McpBulkhead *self)
{
  McpTicket *oldest = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (self->queues); i++)
    {
      McpTicket *head = g_queue_peek_head (&self->queues[i]);

      if (head != NULL && has_room (self, head) &&
          (oldest == NULL || head->received < oldest->received))
        oldest = head;
    }

  return oldest;
}

static void
leave_queue (McpTicket *ticket)
{
  if (g_steal_pointer (&ticket->link.data) != NULL)
    g_queue_unlink (queue_for (ticket->bulkhead, ticket), &ticket->link);
}

static void
start (McpBulkhead *self, McpTicket *ticket)
{
  self->n_running++;
  ticket->has_slot = TRUE;
  ticket->funcs->start (ticket->holder);
}

static void
pump (gpointer data)
{
  g_autoptr (McpBulkhead) self = mcp_bulkhead_ref (data);
  gint64 turn = mcp_turn_begin ();
  McpTicket *ticket;

  for (guint n = 0; n < STARTS_PER_TURN && (ticket = next_to_start (self)) != NULL; n++)
    {
      g_autoptr (GObject) holder = g_object_ref (ticket->holder);

      leave_queue (ticket);
      if (!ticket->funcs->step_aside (holder))
        start (self, ticket);
      if (mcp_turn_is_over (turn))
        break;
    }

  schedule_pump (self);
}

/* Queued calls start from the loop, never from inside the answer of the call before them. */
static void
schedule_pump (McpBulkhead *self)
{
  McpTicket *next = next_to_start (self);

  if (next != NULL)
    mcp_timer_start (&self->pump, next->services->timers, g_get_monotonic_time (), pump, self);
}

gboolean
mcp_bulkhead_admit (McpBulkhead *self, McpTicket *ticket, GError **error)
{
  GQueue *queue = queue_for (self, ticket);
  guint max_queued = ticket->services->policy.max_queued;

  ticket->bulkhead = self;
  if (queue->length == 0 && has_room (self, ticket))
    {
      start (self, ticket);
      return TRUE;
    }

  if (self->queues[0].length + self->queues[1].length >= max_queued)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                   "%s is running %u calls, and its queue is at the limit of %u (max-queued)",
                   self->name, self->n_running, max_queued);
      return FALSE;
    }

  ticket->link.data = ticket;
  g_queue_push_tail_link (queue, &ticket->link);
  return TRUE;
}

void
mcp_ticket_requeue (McpTicket *ticket)
{
  ticket->link.data = ticket;
  g_queue_push_head_link (queue_for (ticket->bulkhead, ticket), &ticket->link);
  schedule_pump (ticket->bulkhead);
}

static void
work (gpointer data)
{
  McpTicket *ticket = data;

  ticket->funcs->work (ticket->holder);
}

static void
on_worker_done (gpointer data)
{
  McpTicket *ticket = data;

  ticket->bulkhead->n_workers--;
  ticket->has_worker = FALSE;
  schedule_pump (ticket->bulkhead);
  ticket->funcs->worked (ticket->holder);
}

void
mcp_ticket_run_worker (McpTicket *ticket)
{
  McpBulkhead *self = ticket->bulkhead;

  self->n_workers++;
  ticket->has_worker = TRUE;

  mcp_workers_run (&self->workers, ticket->services->context, ticket->holder, work, on_worker_done,
                   ticket);
}

/* A worker keeps its slot past the deadline, so stuck workers can never outnumber the limit. */
void
mcp_ticket_release (McpTicket *ticket)
{
  leave_queue (ticket);
  if (!ticket->has_slot || ticket->has_worker)
    return;

  ticket->has_slot = FALSE;
  ticket->bulkhead->n_running--;
  schedule_pump (ticket->bulkhead);
}
