/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-courier-private.h"

#include <gobject/gvaluecollector.h>

#define MAX_SIGNAL_VALUES 4
#define TAKE_OVER_INTERVAL_MS 20

struct _McpCourier
{
  GSource source;
  GMainContext *context;
  GWeakRef owner;
  gconstpointer owner_address;

  GMutex mutex;
  GQueue mail;
  gboolean closed;
};

typedef struct
{
  GList link;
  McpMailFunc func;
  gpointer data;
  GDestroyNotify destroy;
} Mail;

typedef struct
{
  gpointer owner; /* the instance, if it is the owner: undelivered mail must not keep that alive */
  guint signal_id;
  guint n_values;
  GValue values[MAX_SIGNAL_VALUES];
} Emission;

static void
mail_free (Mail *mail)
{
  if (mail->destroy != NULL)
    mail->destroy (mail->data);
  g_free (mail);
}

static Mail *
take_mail (McpCourier *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  GList *link = g_queue_pop_head_link (&self->mail);

  if (self->mail.length == 0 && !self->closed)
    g_source_set_ready_time (&self->source, -1);
  return link != NULL ? link->data : NULL;
}

static gboolean
mcp_courier_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpCourier *self = (McpCourier *) source;
  g_autoptr (GObject) owner = g_weak_ref_get (&self->owner);
  Mail *mail;
  guint budget;

  if (owner == NULL)
    return G_SOURCE_REMOVE;

  g_mutex_lock (&self->mutex);
  budget = self->mail.length;
  g_mutex_unlock (&self->mutex);

  g_main_context_push_thread_default (self->context);
  for (; budget > 0 && (mail = take_mail (self)) != NULL; budget--)
    {
      mail->func (mail->data);
      mail_free (mail);
    }
  g_main_context_pop_thread_default (self->context);

  return G_SOURCE_CONTINUE;
}

static void
mcp_courier_finalize (GSource *source)
{
  McpCourier *self = (McpCourier *) source;

  g_weak_ref_clear (&self->owner);
  g_mutex_clear (&self->mutex);
}

McpCourier *
mcp_courier_new (GObject *owner)
{
  static GSourceFuncs funcs = {
    .dispatch = mcp_courier_dispatch,
    .finalize = mcp_courier_finalize,
  };
  McpCourier *self = (McpCourier *) g_source_new (&funcs, sizeof (McpCourier));

  self->context = g_main_context_ref_thread_default ();
  self->owner_address = owner;
  g_weak_ref_init (&self->owner, owner);
  g_mutex_init (&self->mutex);

  g_source_set_static_name (&self->source, "[mcp-glib] client courier");
  g_source_set_can_recurse (&self->source, TRUE);
  g_source_attach (&self->source, self->context);
  return self;
}

/* A reference keeps the context alive too, so that the source never outlives it. */
McpCourier *
mcp_courier_ref (McpCourier *self)
{
  g_main_context_ref (self->context);
  return (McpCourier *) g_source_ref (&self->source);
}

void
mcp_courier_unref (McpCourier *self)
{
  GMainContext *context = self->context;

  g_source_unref (&self->source);
  g_main_context_unref (context);
}

void
mcp_courier_close (McpCourier *self)
{
  Mail *mail;

  g_mutex_lock (&self->mutex);
  self->closed = TRUE;
  g_mutex_unlock (&self->mutex);

  g_source_destroy (&self->source);
  while ((mail = take_mail (self)) != NULL)
    mail_free (mail);
}

GMainContext *
mcp_courier_get_context (McpCourier *self)
{
  return self->context;
}

void
mcp_courier_post (McpCourier *self, McpMailFunc func, gpointer data, GDestroyNotify destroy)
{
  Mail *mail = g_new (Mail, 1);
  gboolean closed;

  *mail = (Mail){ { .data = mail }, func, data, destroy };

  g_mutex_lock (&self->mutex);
  closed = self->closed;
  if (!closed)
    {
      g_queue_push_tail_link (&self->mail, &mail->link);
      if (self->mail.length == 1)
        g_source_set_ready_time (&self->source, 0);
    }
  g_mutex_unlock (&self->mutex);

  if (closed)
    mail_free (mail);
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
mcp_courier_post_signal (McpCourier *self, gpointer instance, guint signal_id, ...)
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

  mcp_courier_post (self, emit, emission, emission_free);
}

McpWaiter
mcp_waiter_begin (McpCourier *courier)
{
  McpWaiter self = { .work = g_main_context_ref (courier->context) };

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
