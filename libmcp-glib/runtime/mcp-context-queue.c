/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-context-queue-private.h"

#include "runtime/mcp-turn-private.h"

#include <gobject/gvaluecollector.h>

#define MAX_SIGNAL_VALUES 5

struct _McpContextQueue
{
  GSource source;
  GMainContext *context;
  GWeakRef owner;
  gconstpointer owner_address; /* NULL if it has none */

  GMutex lock;
  GQueue calls;
  gboolean closed;
};

typedef struct
{
  GList link;
  McpContextQueueFunc func;
  GDestroyNotify destroy;
} Call;

typedef struct
{
  gpointer owner; /* the instance, if it is the owner, which a waiting call must not keep alive */
  guint signal_id;
  guint n_values;
  GValue values[MAX_SIGNAL_VALUES];
} Emission;

static void
call_free (Call *call)
{
  if (call->destroy != NULL)
    call->destroy (call->link.data);
  g_free (call);
}

static Call *
take_call (McpContextQueue *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Call *call = (Call *) g_queue_pop_head_link (&self->calls);

  if (self->calls.length == 0 && !self->closed)
    g_source_set_ready_time (&self->source, -1);
  return call;
}

static gboolean
mcp_context_queue_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpContextQueue *self = (McpContextQueue *) source;
  g_autoptr (GMainContext) context = g_main_context_ref (self->context);
  g_autoptr (GObject) owner = g_weak_ref_get (&self->owner);
  gint64 turn = mcp_turn_begin ();
  guint n_waiting;
  Call *call;

  if (owner == NULL && self->owner_address != NULL)
    return G_SOURCE_REMOVE;

  /* What these calls post in turn waits for the next iteration. */
  g_mutex_lock (&self->lock);
  n_waiting = self->calls.length;
  g_mutex_unlock (&self->lock);

  g_main_context_push_thread_default (context);
  while (n_waiting-- > 0 && (call = take_call (self)) != NULL)
    {
      call->func (call->link.data);
      call_free (call);
      if (mcp_turn_is_over (turn))
        break;
    }
  g_main_context_pop_thread_default (context);

  return G_SOURCE_CONTINUE;
}

static void
mcp_context_queue_finalize (GSource *source)
{
  McpContextQueue *self = (McpContextQueue *) source;

  g_weak_ref_clear (&self->owner);
  g_mutex_clear (&self->lock);
}

static McpContextQueue *
create (GMainContext *context, GObject *owner)
{
  static GSourceFuncs funcs = {
    .dispatch = mcp_context_queue_dispatch,
    .finalize = mcp_context_queue_finalize,
  };
  McpContextQueue *self = (McpContextQueue *) g_source_new (&funcs, sizeof (McpContextQueue));

  self->context = g_main_context_ref (context != NULL ? context : g_main_context_default ());
  self->owner_address = owner;
  g_weak_ref_init (&self->owner, owner);
  g_mutex_init (&self->lock);

  g_source_set_static_name (&self->source, "[mcp-glib] context queue");
  g_source_set_can_recurse (&self->source, owner != NULL);
  g_source_attach (&self->source, self->context);
  return self;
}

McpContextQueue *
mcp_context_queue_new (GMainContext *context)
{
  return create (context, NULL);
}

McpContextQueue *
mcp_context_queue_new_for_owner (GObject *owner)
{
  return create (g_main_context_get_thread_default (), owner);
}

/* A reference keeps the context alive too, so that the source never outlives it. */
McpContextQueue *
mcp_context_queue_ref (McpContextQueue *self)
{
  g_main_context_ref (self->context);
  return (McpContextQueue *) g_source_ref (&self->source);
}

void
mcp_context_queue_unref (McpContextQueue *self)
{
  GMainContext *context = self->context;

  g_source_unref (&self->source);
  g_main_context_unref (context);
}

void
mcp_context_queue_free (McpContextQueue *self)
{
  Call *call;

  g_mutex_lock (&self->lock);
  self->closed = TRUE;
  g_mutex_unlock (&self->lock);

  g_source_destroy (&self->source);
  while ((call = take_call (self)) != NULL)
    call_free (call);
  mcp_context_queue_unref (self);
}

GMainContext *
mcp_context_queue_get_context (McpContextQueue *self)
{
  return self->context;
}

void
mcp_context_queue_post (McpContextQueue *self,
                        McpContextQueueFunc func,
                        gpointer data,
                        GDestroyNotify destroy)
{
  Call *call = g_new (Call, 1);
  gboolean closed;

  *call = (Call){ { .data = data }, func, destroy };

  g_mutex_lock (&self->lock);
  closed = self->closed;
  if (!closed)
    {
      g_queue_push_tail_link (&self->calls, &call->link);
      if (self->calls.length == 1)
        g_source_set_ready_time (&self->source, 0);
    }
  g_mutex_unlock (&self->lock);

  if (closed)
    call_free (call);
}

static void
emit (gpointer data)
{
  Emission *emission = data;

  if (emission->owner != NULL)
    g_value_init_from_instance (&emission->values[0], emission->owner);
  g_signal_emitv (emission->values, emission->signal_id, 0, NULL);
}

static void
emission_free (gpointer data)
{
  Emission *emission = data;

  for (guint i = 0; i < emission->n_values; i++)
    g_value_unset (&emission->values[i]);
  g_free (emission);
}

void
mcp_context_queue_post_signal (McpContextQueue *self, gpointer instance, guint signal_id, ...)
{
  Emission *emission = g_new0 (Emission, 1);
  GSignalQuery query;
  va_list args;

  g_signal_query (signal_id, &query);
  g_assert (query.n_params < MAX_SIGNAL_VALUES);
  emission->signal_id = signal_id;
  emission->n_values = query.n_params + 1;

  if (instance == self->owner_address)
    emission->owner = instance;
  else
    g_value_init_from_instance (&emission->values[0], instance);

  va_start (args, signal_id);
  for (guint i = 0; i < query.n_params; i++)
    {
      g_autofree char *problem = NULL;

      G_VALUE_COLLECT_INIT (&emission->values[i + 1], query.param_types[i], args, 0, &problem);
      g_assert (problem == NULL);
    }
  va_end (args);

  mcp_context_queue_post (self, emit, emission, emission_free);
}
