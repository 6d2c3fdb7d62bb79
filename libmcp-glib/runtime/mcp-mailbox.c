/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-mailbox-private.h"

struct _McpMailbox
{
  GSource source;
  GMutex lock;
  GQueue letters;
};

typedef struct
{
  GList link;
  McpMailboxFunc func;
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
mcp_mailbox_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpMailbox *self = (McpMailbox *) source;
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
mcp_mailbox_finalize (GSource *source)
{
  g_mutex_clear (&((McpMailbox *) source)->lock);
}

McpMailbox *
mcp_mailbox_new (GMainContext *context)
{
  static GSourceFuncs funcs = {
    .dispatch = mcp_mailbox_dispatch,
    .finalize = mcp_mailbox_finalize,
  };
  McpMailbox *self = (McpMailbox *) g_source_new (&funcs, sizeof (McpMailbox));

  g_mutex_init (&self->lock);
  g_source_set_static_name (&self->source, "[mcp-glib] mailbox");
  g_source_attach (&self->source, context);
  return self;
}

void
mcp_mailbox_free (McpMailbox *self)
{
  Letter *letter;

  g_source_destroy (&self->source);
  while ((letter = (Letter *) g_queue_pop_head_link (&self->letters)) != NULL)
    letter_free (letter);
  g_source_unref (&self->source);
}

void
mcp_mailbox_post (McpMailbox *self, McpMailboxFunc func, gpointer data, GDestroyNotify destroy)
{
  Letter *letter = g_new (Letter, 1);

  *letter = (Letter){ { .data = data }, func, destroy };

  g_mutex_lock (&self->lock);
  g_queue_push_tail_link (&self->letters, &letter->link);
  if (self->letters.length == 1)
    g_source_set_ready_time (&self->source, 0);
  g_mutex_unlock (&self->lock);
}
