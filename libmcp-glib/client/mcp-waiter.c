/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-waiter-private.h"

#define TAKE_OVER_INTERVAL_MS 20

McpWaiter
mcp_waiter_begin (McpContextQueue *queue)
{
  McpWaiter self = { .work = g_main_context_ref (mcp_context_queue_get_context (queue)) };

  if (g_main_context_acquire (self.work))
    {
      self.context = g_main_context_ref (self.work);
      g_main_context_push_thread_default (self.context);
      g_main_context_release (self.work);
    }
  else
    {
      self.context = g_main_context_new ();
      g_main_context_push_thread_default (self.context);
    }

  return self;
}

void
mcp_waiter_wake (GObject *source, GAsyncResult *result, gpointer waiter)
{
  ((McpWaiter *) waiter)->result = g_object_ref (result);
}

static gboolean
keep_ticking (gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

/* The thread that runs the client may only be in a blocking call of its own. GLib does not tell
 * when a context is released, so look now and then, and take the work over once it is. */
static void
wait_beside_owner (McpWaiter *self)
{
  g_autoptr (GSource) tick = g_timeout_source_new (TAKE_OVER_INTERVAL_MS);

  g_source_set_callback (tick, keep_ticking, NULL, NULL);
  g_source_attach (tick, self->context);

  while (self->result == NULL)
    {
      gboolean worked = FALSE;

      if (g_main_context_acquire (self->work))
        {
          g_main_context_push_thread_default (self->work);
          worked = g_main_context_iteration (self->work, FALSE);
          g_main_context_pop_thread_default (self->work);
          g_main_context_release (self->work);
        }
      g_main_context_iteration (self->context, !worked);
    }

  g_source_destroy (tick);
}

GAsyncResult *
mcp_waiter_wait (McpWaiter *self)
{
  if (self->context != self->work)
    wait_beside_owner (self);

  while (self->result == NULL)
    g_main_context_iteration (self->context, TRUE);

  return self->result;
}

void
mcp_waiter_end (McpWaiter *self)
{
  if (self->context == NULL)
    return;

  g_clear_object (&self->result);
  g_main_context_pop_thread_default (self->context);
  g_main_context_unref (self->context);
  g_main_context_unref (self->work);
}
