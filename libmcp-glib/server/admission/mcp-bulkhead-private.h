/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server-private.h"
#include "server/mcp-services-private.h"

G_BEGIN_DECLS

/* The inside of a McpBulkhead, on the server's context. */

typedef struct
{
  /* Its turn has come after a wait. Returns whether it lets that pass, for mcp_ticket_requeue(). */
  gboolean (*step_aside) (gpointer holder);
  /* It has a slot. */
  void (*start) (gpointer holder);
  /* For mcp_ticket_run_worker(): on the worker, and afterwards. */
  void (*work) (gpointer holder);
  void (*worked) (gpointer holder);
} McpTicketFuncs;

/* A call's place in a bulkhead. Embedded in its holder, which sets the first five fields and keeps
 * the bulkhead alive. */
typedef struct
{
  const McpTicketFuncs *funcs;
  gpointer holder; /* a GObject */
  McpServices *services;
  gint64 received;
  gboolean blocking;

  McpBulkhead *bulkhead;
  GList link; /* its data is NULL outside the queue */
  gboolean has_slot;
  gboolean has_worker;
} McpTicket;

double mcp_bulkhead_get_timeout (McpBulkhead *self);
/* Starts @ticket now or when it has a slot. Fails if the queue is full. */
gboolean mcp_bulkhead_admit (McpBulkhead *self, McpTicket *ticket, GError **error);

/* Puts a ticket that stepped aside at the head of its queue. */
void mcp_ticket_requeue (McpTicket *ticket);
void mcp_ticket_run_worker (McpTicket *ticket);
/* Leaves the queue, or gives the slot back unless a worker still has it. */
void mcp_ticket_release (McpTicket *ticket);

static inline gboolean
mcp_ticket_has_worker (const McpTicket *ticket)
{
  return ticket->has_worker;
}

G_END_DECLS
