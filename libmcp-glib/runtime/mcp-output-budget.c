/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-output-budget-private.h"

#include "runtime/mcp-error.h"

#include <glib/gi18n-lib.h>

#define SHORT_MESSAGE 4096
#define STALLED_AFTER G_TIME_SPAN_SECOND

struct _McpOutputAccount
{
  GMainContext *context;
  McpOutputEvictFunc evict;
  gpointer user_data;
  gsize unsent; /* only its own thread writes this */

  /* Under the budget's lock. */
  GList link; /* in the queue while it has output and is not evicted */
  gint64 last_progress;
  GSource *eviction;
};

static struct
{
  GMutex lock;
  gsize limit;
  gsize total;
  GQueue accounts; /* the longest without progress first */
} budget = { .limit = MCP_OUTPUT_BUDGET_DEFAULT };

void
mcp_output_budget_set_limit (gsize bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&budget.lock);

  budget.limit = bytes;
}

static void
set_unsent (McpOutputAccount *self, gsize unsent)
{
  gsize before = self->unsent;

  self->unsent = unsent;
  if (self->eviction != NULL)
    return;

  budget.total += unsent - before;
  if (unsent < before)
    g_queue_unlink (&budget.accounts, &self->link);
  if (unsent > 0 && (unsent < before || before == 0))
    {
      self->last_progress = g_get_monotonic_time ();
      g_queue_push_tail_link (&budget.accounts, &self->link);
    }
}

static gboolean
on_evicted (gpointer user_data)
{
  McpOutputAccount *self = user_data;

  g_message (_ ("Closed a connection that did not read its answers, to make room for others"));
  self->evict (self->user_data);
  return G_SOURCE_REMOVE;
}

static void
evict (McpOutputAccount *self)
{
  budget.total -= self->unsent;
  g_queue_unlink (&budget.accounts, &self->link);

  self->eviction = g_idle_source_new ();
  g_source_set_priority (self->eviction, G_PRIORITY_DEFAULT);
  g_source_set_static_name (self->eviction, "[mcp-glib] eviction");
  g_source_set_callback (self->eviction, on_evicted, self, NULL);
  g_source_attach (self->eviction, self->context);
}

static gboolean
fits (gsize length)
{
  return budget.total == 0 || budget.total + length <= budget.limit;
}

/* A connection does not pay with its life for its own message, which may be a host's only one. */
static gboolean
make_room (McpOutputAccount *self, gsize length)
{
  gint64 stalled_since = g_get_monotonic_time () - STALLED_AFTER;
  GList *next;

  for (GList *link = budget.accounts.head; link != NULL && !fits (length); link = next)
    {
      McpOutputAccount *other = link->data;

      next = link->next;
      if (other->last_progress > stalled_since)
        break;
      if (other != self)
        evict (other);
    }

  return fits (length);
}

McpOutputAccount *
mcp_output_account_new (GMainContext *context, McpOutputEvictFunc evict_func, gpointer user_data)
{
  McpOutputAccount *self = g_new0 (McpOutputAccount, 1);

  self->context = g_main_context_ref (context != NULL ? context : g_main_context_default ());
  self->evict = evict_func;
  self->user_data = user_data;
  self->link.data = self;
  return self;
}

void
mcp_output_account_free (McpOutputAccount *self)
{
  g_mutex_lock (&budget.lock);
  set_unsent (self, 0);
  g_mutex_unlock (&budget.lock);

  if (self->eviction != NULL)
    g_source_destroy (self->eviction);
  g_clear_pointer (&self->eviction, g_source_unref);
  g_main_context_unref (self->context);
  g_free (self);
}

gboolean
mcp_output_account_reserve (McpOutputAccount *self, gsize length, GError **error)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (length <= SHORT_MESSAGE)
    return TRUE;

  locker = g_mutex_locker_new (&budget.lock);
  if (self->eviction != NULL || !make_room (self, length))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                   "The request was carried out, but its answer of %" G_GSIZE_FORMAT
                   " bytes was dropped: the server is at its limit of %" G_GSIZE_FORMAT
                   " bytes of output that clients have not read (max-unsent)",
                   length, budget.limit);
      return FALSE;
    }

  set_unsent (self, self->unsent + length);
  return TRUE;
}

void
mcp_output_account_update (McpOutputAccount *self, gsize unsent)
{
  if (unsent == self->unsent)
    return;

  g_mutex_lock (&budget.lock);
  set_unsent (self, unsent);
  g_mutex_unlock (&budget.lock);
}
