/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-context-queue-private.h"

struct _McpContextQueue
{
  GSource source;
  GMutex lock;
  GQueue letters;
};

typedef struct
{
  GList link;
  McpContextQueueFunc func;
  GDestroyNotify destroy;
} Letter;

static void
letter_free (Letter *letter)
{
  if (letter->destroy != NULL)
    letter->destroy (letter->link.data);
  g_free (letter);
}

static gboolean
mcp_context_queue_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpContextQueue *self = (McpContextQueue *) source;
  GQueue letters;
  Letter *letter;

  /* What these calls post in turn waits for the next iteration, so that other sources get theirs.
   */
  g_mutex_lock (&self->lock);
  letters = self->letters;
  g_queue_init (&self->letters);
  g_source_set_ready_time (source, -1);
  g_mutex_unlock (&self->lock);

  while ((letter = (Letter *) g_queue_pop_head_link (&letters)) != NULL)
    {
      if (!g_source_is_destroyed (source))
        letter->func (letter->link.data);
      letter_free (letter);
    }

  return G_SOURCE_CONTINUE;
}

static void
mcp_context_queue_finalize (GSource *source)
{
  g_mutex_clear (&((McpContextQueue *) source)->lock);
}

McpContextQueue *
mcp_context_queue_new (GMainContext *context)
{
  static GSourceFuncs funcs = {
    .dispatch = mcp_context_queue_dispatch,
    .finalize = mcp_context_queue_finalize,
  };
  McpContextQueue *self = (McpContextQueue *) g_source_new (&funcs, sizeof (McpContextQueue));

  g_mutex_init (&self->lock);
  g_source_set_static_name (&self->source, "[mcp-glib] context queue");
  g_source_attach (&self->source, context);
  return self;
}

void
mcp_context_queue_free (McpContextQueue *self)
{
  Letter *letter;

  g_source_destroy (&self->source);
  while ((letter = (Letter *) g_queue_pop_head_link (&self->letters)) != NULL)
    letter_free (letter);
  g_source_unref (&self->source);
}

void
mcp_context_queue_post (McpContextQueue *self,
                        McpContextQueueFunc func,
                        gpointer data,
                        GDestroyNotify destroy)
{
  Letter *letter = g_new (Letter, 1);

  *letter = (Letter){ { .data = data }, func, destroy };

  g_mutex_lock (&self->lock);
  g_queue_push_tail_link (&self->letters, &letter->link);
  if (self->letters.length == 1)
    g_source_set_ready_time (&self->source, 0);
  g_mutex_unlock (&self->lock);
}
