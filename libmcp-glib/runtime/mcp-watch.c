/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-watch-private.h"

#include "runtime/mcp-turn-private.h"

#include <sys/epoll.h>
#include <unistd.h>

#define MAX_FDS 2
/* The context polls the first few descriptors itself, which saves stdio a system call. */
#define MAX_POLLED 6
#define EVENTS_PER_TURN 128

G_STATIC_ASSERT ((int) G_IO_IN == EPOLLIN && (int) G_IO_OUT == EPOLLOUT &&
                 (int) G_IO_HUP == EPOLLHUP && (int) G_IO_ERR == EPOLLERR &&
                 (int) MCP_IO_RDHUP == EPOLLRDHUP);

/* The source that the watches of one context share. */
typedef struct
{
  GSource source;
  GMainContext *context;
  McpTimerQueue *timers;
  guint n_watches; /* under the lock of the table */

  GQueue ready;      /* McpWatch */
  GPtrArray *polled; /* Descriptor */
  int epoll_fd;      /* open while it holds a descriptor */
  gpointer epoll_tag;
  guint n_in_epoll;
} Poller;

typedef struct
{
  McpWatch *watch;
  int fd;
  GIOCondition wanted; /* 0 if unused */
  GIOCondition found;
  gpointer tag; /* if the context polls it */
  gboolean in_epoll;
} Descriptor;

struct _McpWatch
{
  GList link; /* its data is set while it is in the ready queue */
  Poller *poller;
  McpWatchFunc func; /* NULL once it is freed */
  gpointer user_data;
  Descriptor descriptors[MAX_FDS];
  gboolean running;
  gboolean woken; /* while running */
};

G_LOCK_DEFINE_STATIC (pollers);
static GHashTable *pollers; /* GMainContext → Poller */

static void
close_epoll_if_empty (Poller *poller)
{
  if (poller->n_in_epoll > 0)
    return;

  g_source_remove_unix_fd (&poller->source, g_steal_pointer (&poller->epoll_tag));
  close (poller->epoll_fd);
}

static gboolean
control_epoll (Poller *poller, int operation, Descriptor *descriptor)
{
  struct epoll_event event = { descriptor->wanted, { .ptr = descriptor } };

  return epoll_ctl (poller->epoll_fd, operation, descriptor->fd, &event) == 0;
}

/* Fails for a regular file, and when the process has no descriptor to spare. */
static gboolean
add_to_epoll (Poller *poller, Descriptor *descriptor)
{
  if (poller->epoll_tag == NULL)
    {
      poller->epoll_fd = epoll_create1 (EPOLL_CLOEXEC);
      if (poller->epoll_fd < 0)
        return FALSE;
      poller->epoll_tag = g_source_add_unix_fd (&poller->source, poller->epoll_fd, G_IO_IN);
    }

  descriptor->in_epoll = control_epoll (poller, EPOLL_CTL_ADD, descriptor);
  poller->n_in_epoll += descriptor->in_epoll;
  close_epoll_if_empty (poller);
  return descriptor->in_epoll;
}

static void
stop_polling (Poller *poller, Descriptor *descriptor)
{
  if (descriptor->tag != NULL)
    {
      g_source_remove_unix_fd (&poller->source, g_steal_pointer (&descriptor->tag));
      g_ptr_array_remove_fast (poller->polled, descriptor);
    }
  else if (descriptor->in_epoll)
    {
      control_epoll (poller, EPOLL_CTL_DEL, descriptor);
      descriptor->in_epoll = FALSE;
      poller->n_in_epoll--;
      close_epoll_if_empty (poller);
    }
}

static void
start_polling (Poller *poller, Descriptor *descriptor)
{
  if (descriptor->wanted == 0 || descriptor->tag != NULL || descriptor->in_epoll)
    return;
  if (poller->polled->len >= MAX_POLLED && add_to_epoll (poller, descriptor))
    return;

  descriptor->tag = g_source_add_unix_fd (&poller->source, descriptor->fd, descriptor->wanted);
  g_ptr_array_add (poller->polled, descriptor);
}

static void
note_events (Poller *poller, Descriptor *descriptor, GIOCondition events)
{
  if (events == 0)
    return;

  /* Its function iterates the context, which would spin. */
  if (descriptor->watch->running)
    {
      stop_polling (poller, descriptor);
      return;
    }

  descriptor->found = events;
  mcp_watch_wake (descriptor->watch);
}

static void
collect_events (Poller *self)
{
  struct epoll_event events[EVENTS_PER_TURN];
  int n_events = 0;

  if (self->epoll_tag != NULL && g_source_query_unix_fd (&self->source, self->epoll_tag) != 0)
    n_events = epoll_wait (self->epoll_fd, events, G_N_ELEMENTS (events), 0);

  for (guint i = self->polled->len; i-- > 0;)
    {
      Descriptor *descriptor = g_ptr_array_index (self->polled, i);

      note_events (self, descriptor, g_source_query_unix_fd (&self->source, descriptor->tag));
    }

  for (int i = 0; i < n_events; i++)
    note_events (self, events[i].data.ptr, events[i].events);
}

static void
run (McpWatch *self)
{
  self->running = TRUE;
  self->func (self->user_data);
  self->running = FALSE;

  if (self->func == NULL)
    {
      g_free (self);
      return;
    }

  for (guint i = 0; i < MAX_FDS; i++)
    {
      self->descriptors[i].found = 0;
      start_polling (self->poller, &self->descriptors[i]);
    }

  if (self->woken)
    mcp_watch_wake (self);
  self->woken = FALSE;
}

static gboolean
poller_check (GSource *source)
{
  /* GLib looks at the descriptors by itself. */
  return ((Poller *) source)->ready.length > 0;
}

static gboolean
poller_prepare (GSource *source, int *timeout)
{
  *timeout = -1;
  return poller_check (source);
}

static gboolean
poller_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  Poller *self = (Poller *) source;
  gint64 turn = mcp_turn_begin ();

  collect_events (self);

  for (guint n_ready = self->ready.length; n_ready > 0 && self->ready.length > 0; n_ready--)
    {
      run (g_steal_pointer (&g_queue_pop_head_link (&self->ready)->data));
      if (n_ready > 1 && mcp_turn_is_over (turn))
        break;
    }

  return G_SOURCE_CONTINUE;
}

static Poller *
poller_new (GMainContext *context)
{
  static GSourceFuncs funcs = { poller_prepare, poller_check, poller_dispatch };
  Poller *self = (Poller *) g_source_new (&funcs, sizeof (Poller));

  self->context = g_main_context_ref (context);
  self->timers = mcp_timer_queue_new (context);
  self->polled = g_ptr_array_new ();

  g_source_set_static_name (&self->source, "[mcp-glib] descriptors");
  g_source_set_can_recurse (&self->source, TRUE);
  g_source_attach (&self->source, context);
  return self;
}

static Poller *
poller_acquire (GMainContext *context)
{
  Poller *self;

  G_LOCK (pollers);
  if (pollers == NULL)
    pollers = g_hash_table_new (NULL, NULL);

  self = g_hash_table_lookup (pollers, context);
  if (self == NULL)
    {
      self = poller_new (context);
      g_hash_table_insert (pollers, context, self);
    }
  self->n_watches++;
  G_UNLOCK (pollers);

  return self;
}

static void
poller_release (Poller *self)
{
  GMainContext *context = self->context;
  gboolean last;

  G_LOCK (pollers);
  last = --self->n_watches == 0;
  if (last)
    g_hash_table_remove (pollers, context);
  G_UNLOCK (pollers);

  if (!last)
    return;

  mcp_timer_queue_free (self->timers);
  g_ptr_array_unref (self->polled);
  g_source_destroy (&self->source);
  g_source_unref (&self->source);
  g_main_context_unref (context);
}

McpWatch *
mcp_watch_new (GMainContext *context, McpWatchFunc func, gpointer user_data)
{
  McpWatch *self = g_new0 (McpWatch, 1);

  self->poller = poller_acquire (context != NULL ? context : g_main_context_default ());
  self->func = func;
  self->user_data = user_data;
  return self;
}

void
mcp_watch_free (McpWatch *self)
{
  for (guint i = 0; i < MAX_FDS; i++)
    stop_polling (self->poller, &self->descriptors[i]);
  if (self->link.data != NULL)
    g_queue_unlink (&self->poller->ready, &self->link);
  poller_release (self->poller);

  self->func = NULL;
  if (!self->running)
    g_free (self);
}

static Descriptor *
find_descriptor (McpWatch *self, int fd)
{
  for (guint i = 0; i < MAX_FDS; i++)
    if (self->descriptors[i].wanted != 0 && self->descriptors[i].fd == fd)
      return &self->descriptors[i];

  return NULL;
}

void
mcp_watch_set_fd (McpWatch *self, int fd, GIOCondition events)
{
  Descriptor *descriptor = find_descriptor (self, fd);

  if (events == (descriptor != NULL ? descriptor->wanted : 0))
    return;

  if (descriptor == NULL)
    {
      descriptor = &self->descriptors[self->descriptors[0].wanted != 0];
      g_return_if_fail (descriptor->wanted == 0);
      *descriptor = (Descriptor){ self, fd };
    }

  descriptor->wanted = events;
  if (events == 0)
    stop_polling (self->poller, descriptor);
  else if (descriptor->tag != NULL)
    g_source_modify_unix_fd (&self->poller->source, descriptor->tag, events);
  else if (descriptor->in_epoll)
    control_epoll (self->poller, EPOLL_CTL_MOD, descriptor);
  else
    start_polling (self->poller, descriptor);
}

GIOCondition
mcp_watch_get_events (McpWatch *self, int fd)
{
  Descriptor *descriptor = find_descriptor (self, fd);

  return descriptor != NULL ? descriptor->found : 0;
}

void
mcp_watch_wake (McpWatch *self)
{
  if (self->running)
    self->woken = TRUE;
  else if (self->link.data == NULL)
    {
      self->link.data = self;
      g_queue_push_tail_link (&self->poller->ready, &self->link);
    }
}

McpTimerQueue *
mcp_watch_get_timers (McpWatch *self)
{
  return self->poller->timers;
}
