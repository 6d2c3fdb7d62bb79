/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "http/server/wire/mcp-http-connection-private.h"

#define EVENTS_PER_DISPATCH 64
/* How long a new connection is given to send its first request before it can be evicted. */
#define FIRST_REQUEST_GRACE G_USEC_PER_SEC

static void
unlink_from (GQueue *queue, GList *link)
{
  if (g_steal_pointer (&link->data) != NULL)
    g_queue_unlink (queue, link);
}

static void
link_to (GQueue *queue, GList *link, McpHttpConnection *connection)
{
  if (link->data != NULL)
    return;

  link->data = connection;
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

  /* Running one connection can close another. */
  for (int i = 0; i < n_events; i++)
    mcp_http_connection_ref (events[i].data.ptr);

  for (int i = 0; i < n_events; i++)
    {
      mcp_http_connection_run (events[i].data.ptr, events[i].events);
      mcp_http_connection_unref (events[i].data.ptr);
    }
}

static void
run_scheduled (McpHttpConnectionSet *self)
{
  for (guint budget = self->scheduled.length; budget > 0 && self->scheduled.length > 0; budget--)
    {
      McpHttpConnection *connection = mcp_http_connection_ref (self->scheduled.head->data);

      unlink_from (&self->scheduled, &connection->scheduled_link);
      mcp_http_connection_run (connection, 0);
      mcp_http_connection_unref (connection);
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
    self->funcs->emptied (owner);
  return G_SOURCE_CONTINUE;
}

McpHttpConnectionSet *
mcp_http_connection_set_new (GObject *owner,
                             const McpHttpConnectionSetFuncs *funcs,
                             const McpHttpLimits *limits,
                             McpTimerQueue *timers,
                             GError **error)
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
  self->funcs = funcs;
  self->limits = limits;
  self->timers = timers;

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
    mcp_http_connection_close (self->all.head->data);

  close (self->epoll_fd);
  g_source_unref (&self->source);
}

gboolean
mcp_http_connection_set_evict (McpHttpConnectionSet *self)
{
  gint64 now = g_get_monotonic_time ();

  for (GList *link = self->idle.head; link != NULL; link = link->next)
    {
      McpHttpConnection *connection = link->data;

      if ((connection->was_used || now - connection->phase_start > FIRST_REQUEST_GRACE) &&
          connection->input.length == 0 &&
          g_socket_get_available_bytes (g_socket_connection_get_socket (connection->socket)) <= 0)
        {
          mcp_http_connection_close (connection);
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
    mcp_http_connection_update_deadline (link->data);
  mcp_http_connection_set_wake (self);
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
      McpHttpConnection *connection = link->data;

      connection->timed_out = TRUE;
      connection->input_ended = TRUE;
      mcp_http_connection_set_schedule (self, connection);
    }
}

void
mcp_http_connection_set_schedule (McpHttpConnectionSet *self, McpHttpConnection *connection)
{
  link_to (&self->scheduled, &connection->scheduled_link, connection);
}

/* No events takes the descriptor out, since epoll reports a hang-up unasked. */
void
mcp_http_connection_set_watch (McpHttpConnectionSet *self,
                               McpHttpConnection *connection,
                               guint32 events)
{
  struct epoll_event event = { events, { .ptr = connection } };
  int operation = events == 0                ? EPOLL_CTL_DEL
                  : connection->watched == 0 ? EPOLL_CTL_ADD
                                             : EPOLL_CTL_MOD;

  /* If this fails, the connection's deadline ends it. */
  if (events != connection->watched &&
      epoll_ctl (self->epoll_fd, operation, connection->fd, &event) == 0)
    connection->watched = events;
}

void
mcp_http_connection_set_mark_idle (McpHttpConnectionSet *self,
                                   McpHttpConnection *connection,
                                   gboolean idle)
{
  if (idle)
    link_to (&self->idle, &connection->idle_link, connection);
  else
    unlink_from (&self->idle, &connection->idle_link);
}

void
mcp_http_connection_set_remove (McpHttpConnectionSet *self, McpHttpConnection *connection)
{
  mcp_http_connection_set_watch (self, connection, 0);
  unlink_from (&self->all, &connection->all_link);
  unlink_from (&self->idle, &connection->idle_link);
  unlink_from (&self->scheduled, &connection->scheduled_link);
}
