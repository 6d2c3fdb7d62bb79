/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-http-connection-set-private.h"

#include "runtime/mcp-turn-private.h"

#include <errno.h>
#include <libsoup/soup.h>
#include <sys/epoll.h>
#include <unistd.h>

#define EVENTS_PER_DISPATCH 64

struct _McpHttpConnectionSet
{
  GSource source;
  int epoll_fd;
  GObject *owner;
  void (*emptied) (gpointer owner);

  GQueue all;
  GQueue idle; /* longest first */
  GQueue scheduled;
  gsize body_bytes;
  gboolean draining;

  char date[40]; /* made once a second */
  gint64 date_second;
};

struct _McpHttpWatch
{
  McpHttpConnectionSet *set; /* NULL once it is removed */
  const McpHttpWatchFuncs *funcs;
  gpointer data;

  int fd;
  guint32 events;
  McpHttpWatchState state;
  gsize body_bytes;

  /* The data of a link is NULL while it is in no queue. */
  GList all_link;
  GList idle_link;
  GList scheduled_link;
};

static void
unlink_from (GQueue *queue, GList *link)
{
  if (g_steal_pointer (&link->data) != NULL)
    g_queue_unlink (queue, link);
}

static void
link_to (GQueue *queue, GList *link, McpHttpWatch *watch)
{
  if (link->data != NULL)
    return;

  link->data = watch;
  g_queue_push_tail_link (queue, link);
}

static gboolean
mcp_http_connection_set_prepare (GSource *source, int *timeout)
{
  *timeout = -1;
  return ((McpHttpConnectionSet *) source)->scheduled.length > 0;
}

static void
run_polled (McpHttpConnectionSet *self)
{
  struct epoll_event events[EVENTS_PER_DISPATCH];
  int n_events = epoll_wait (self->epoll_fd, events, G_N_ELEMENTS (events), 0);
  gint64 turn = mcp_turn_begin ();

  /* Running one connection can close another. */
  for (int i = 0; i < n_events; i++)
    g_rc_box_acquire (events[i].data.ptr);

  for (int i = 0; i < n_events; i++)
    {
      McpHttpWatch *watch = events[i].data.ptr;

      /* What is left out is reported again. */
      if (watch->set != NULL && (watch->state != MCP_HTTP_WATCH_COSTLY || !mcp_turn_is_over (turn)))
        watch->funcs->run (watch->data, events[i].events);
      g_rc_box_release (watch);
    }
}

static void
run_scheduled (McpHttpConnectionSet *self)
{
  for (guint budget = self->scheduled.length; budget > 0 && self->scheduled.length > 0; budget--)
    {
      McpHttpWatch *watch = self->scheduled.head->data;

      unlink_from (&self->scheduled, &watch->scheduled_link);
      watch->funcs->run (watch->data, 0);
    }
}

static gboolean
mcp_http_connection_set_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpHttpConnectionSet *self = (McpHttpConnectionSet *) source;
  g_autoptr (GObject) owner = g_object_ref (self->owner);

  if (g_source_get_ready_time (source) >= 0)
    g_source_set_ready_time (source, -1);

  run_polled (self);
  run_scheduled (self);

  if (self->draining && self->all.length == 0 && !g_source_is_destroyed (source))
    self->emptied (owner);
  return G_SOURCE_CONTINUE;
}

McpHttpConnectionSet *
mcp_http_connection_set_new (GObject *owner, void (*emptied) (gpointer owner), GError **error)
{
  static GSourceFuncs source_funcs = {
    .prepare = mcp_http_connection_set_prepare,
    .dispatch = mcp_http_connection_set_dispatch,
  };
  int epoll_fd = epoll_create1 (EPOLL_CLOEXEC);
  int code = errno;
  McpHttpConnectionSet *self;

  if (epoll_fd < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      return NULL;
    }

  self = (McpHttpConnectionSet *) g_source_new (&source_funcs, sizeof (McpHttpConnectionSet));
  self->epoll_fd = epoll_fd;
  self->owner = owner;
  self->emptied = emptied;

  g_source_add_unix_fd (&self->source, epoll_fd, G_IO_IN);
  g_source_set_static_name (&self->source, "[mcp-glib] HTTP connections");
  g_source_attach (&self->source, g_main_context_get_thread_default ());
  return self;
}

void
mcp_http_connection_set_free (McpHttpConnectionSet *self)
{
  g_source_destroy (&self->source);
  while (self->all.length > 0)
    {
      McpHttpWatch *watch = self->all.head->data;

      watch->funcs->close (watch->data);
    }

  close (self->epoll_fd);
  g_source_unref (&self->source);
}

GMainContext *
mcp_http_connection_set_get_context (McpHttpConnectionSet *self)
{
  return g_source_get_context (&self->source);
}

const char *
mcp_http_connection_set_get_date (McpHttpConnectionSet *self)
{
  gint64 second = g_get_real_time () / G_USEC_PER_SEC;

  if (second != self->date_second)
    {
      g_autoptr (GDateTime) now = g_date_time_new_from_unix_utc (second);
      g_autofree char *text = soup_date_time_to_string (now, SOUP_DATE_HTTP);

      g_strlcpy (self->date, text, sizeof self->date);
      self->date_second = second;
    }

  return self->date;
}

gboolean
mcp_http_connection_set_evict (McpHttpConnectionSet *self)
{
  for (GList *link = self->idle.head; link != NULL; link = link->next)
    {
      McpHttpWatch *watch = link->data;

      if (watch->funcs->can_be_spared (watch->data))
        {
          watch->funcs->close (watch->data);
          return TRUE;
        }
    }

  return FALSE;
}

void
mcp_http_connection_set_drain (McpHttpConnectionSet *self)
{
  self->draining = TRUE;
  for (GList *link = self->idle.head; link != NULL; link = link->next)
    {
      McpHttpWatch *watch = link->data;

      watch->funcs->drain (watch->data);
    }
  mcp_http_connection_set_wake (self);
}

gboolean
mcp_http_connection_set_is_draining (McpHttpConnectionSet *self)
{
  return self->draining;
}

void
mcp_http_connection_set_wake (McpHttpConnectionSet *self)
{
  g_source_set_ready_time (&self->source, 0);
}

void
mcp_http_connection_set_expire (McpHttpConnectionSet *self)
{
  for (GList *link = self->all.head; link != NULL; link = link->next)
    {
      McpHttpWatch *watch = link->data;

      watch->funcs->expire (watch->data);
      mcp_http_watch_schedule (watch);
    }
}

McpHttpWatch *
mcp_http_watch_new (McpHttpConnectionSet *set,
                    int fd,
                    const McpHttpWatchFuncs *funcs,
                    gpointer data)
{
  McpHttpWatch *self = g_rc_box_new0 (McpHttpWatch);

  self->set = set;
  self->fd = fd;
  self->funcs = funcs;
  self->data = data;
  link_to (&set->all, &self->all_link, self);
  return self;
}

void
mcp_http_watch_remove (McpHttpWatch *self)
{
  mcp_http_watch_set_events (self, 0);
  mcp_http_watch_count_body (self, 0);
  unlink_from (&self->set->all, &self->all_link);
  unlink_from (&self->set->idle, &self->idle_link);
  unlink_from (&self->set->scheduled, &self->scheduled_link);
  self->set = NULL;
  g_rc_box_release (self);
}

/* No events takes the descriptor out, since epoll reports a hang-up unasked. */
void
mcp_http_watch_set_events (McpHttpWatch *self, guint32 events)
{
  struct epoll_event event = { events, { .ptr = self } };
  int operation = events == 0 ? EPOLL_CTL_DEL : self->events == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;

  /* If this fails, the connection's deadline ends it. */
  if (events != self->events && epoll_ctl (self->set->epoll_fd, operation, self->fd, &event) == 0)
    self->events = events;
}

void
mcp_http_watch_set_state (McpHttpWatch *self, McpHttpWatchState state)
{
  self->state = state;
  if (state == MCP_HTTP_WATCH_IDLE)
    link_to (&self->set->idle, &self->idle_link, self);
  else
    unlink_from (&self->set->idle, &self->idle_link);
}

void
mcp_http_watch_schedule (McpHttpWatch *self)
{
  link_to (&self->set->scheduled, &self->scheduled_link, self);
}

gsize
mcp_http_watch_count_body (McpHttpWatch *self, gsize bytes)
{
  self->set->body_bytes += bytes - self->body_bytes;
  self->body_bytes = bytes;
  return self->set->body_bytes;
}
