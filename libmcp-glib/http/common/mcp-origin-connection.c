/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-origin-connection-private.h"

#include <sys/socket.h>

#include "http/common/mcp-resolved-host-private.h"
#include "http/common/mcp-url-private.h"

/* Shorter than the keep-alive time of common servers, so that we are the side that closes. */
#define IDLE_SECONDS 30

struct _McpOriginConnection
{
  GObject parent_instance;

  char *origin;
  McpHostPolicy *policy;
  GCancellable *opening; /* NULL unless the thread runs */

  /* These are the thread's while it runs. */
  McpResolvedHost *host;
  SoupSession *session;
  GSocket *socket; /* the last that the session connected */
};

G_DEFINE_FINAL_TYPE (McpOriginConnection, mcp_origin_connection, G_TYPE_OBJECT)

static void
mcp_origin_connection_finalize (GObject *object)
{
  McpOriginConnection *self = MCP_ORIGIN_CONNECTION (object);

  g_clear_object (&self->session);
  g_clear_object (&self->socket);
  g_clear_object (&self->host);
  g_clear_object (&self->opening);
  g_clear_pointer (&self->policy, mcp_host_policy_unref);
  g_free (self->origin);

  G_OBJECT_CLASS (mcp_origin_connection_parent_class)->finalize (object);
}

static void
mcp_origin_connection_class_init (McpOriginConnectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_origin_connection_finalize;
}

static void
mcp_origin_connection_init (McpOriginConnection *self)
{
}

static void
on_network_event (McpOriginConnection *self, GSocketClientEvent event, GIOStream *stream)
{
  static const char *const http1[] = { "http/1.1", NULL };

  if (event == G_SOCKET_CLIENT_CONNECTED)
    g_set_object (&self->socket, g_socket_connection_get_socket (G_SOCKET_CONNECTION (stream)));

  /* A connection carries one request at a time, so HTTP/2 has nothing to offer, and our checks are
   * those of HTTP/1. soup_message_set_force_http1() needs libsoup 3.4. */
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING)
    g_tls_connection_set_advertised_protocols (G_TLS_CONNECTION (stream), http1);
}

static void
on_request_queued (McpOriginConnection *self, SoupMessage *message)
{
  g_signal_connect_object (message, "network-event", G_CALLBACK (on_network_event), self,
                           G_CONNECT_SWAPPED);
}

McpOriginConnection *
mcp_origin_connection_new (GUri *url, McpHostPolicy *policy, GTlsDatabase *tls_database)
{
  McpOriginConnection *self = g_object_new (MCP_TYPE_ORIGIN_CONNECTION, NULL);

  self->origin = mcp_url_dup_origin (url);
  self->policy = policy != NULL ? mcp_host_policy_ref (policy) : NULL;
  self->host = mcp_resolved_host_new (url);

  /* Only the overall limit makes libsoup replace a dead idle connection, so it is the lower one. */
  self->session = soup_session_new_with_options ("max-conns", 1, "max-conns-per-host", 2, "timeout",
                                                 0, "idle-timeout", IDLE_SECONDS,
                                                 "remote-connectable", self->host, NULL);
  if (tls_database != NULL)
    soup_session_set_tls_database (self->session, tls_database);

  g_signal_connect_object (self->session, "request-queued", G_CALLBACK (on_request_queued), self,
                           G_CONNECT_SWAPPED);
  return self;
}

/* The thread */

static gboolean
has_proxy (McpOriginConnection *self, GCancellable *cancellable)
{
  g_auto (GStrv) proxies = NULL;

  /* The system's proxy settings would apply to loopback too. */
  if (mcp_host_is_loopback (g_network_address_get_hostname (G_NETWORK_ADDRESS (self->host))) ||
      (self->policy != NULL && !mcp_host_policy_allows_proxy (self->policy)))
    return FALSE;

  /* If this fails, libsoup's own attempt will say why. */
  proxies =
      g_proxy_resolver_lookup (g_proxy_resolver_get_default (), self->origin, cancellable, NULL);
  return proxies == NULL || !g_str_equal (proxies[0], "direct://");
}

static gboolean
choose_route (McpOriginConnection *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!has_proxy (self, cancellable))
    {
      soup_session_set_proxy_resolver (self->session, NULL);
      return mcp_resolved_host_look_up (self->host, self->policy, cancellable, error);
    }

  /* A proxy may know names that we do not. */
  if (self->policy == NULL ||
      mcp_resolved_host_look_up (self->host, self->policy, cancellable, &failure) ||
      failure->domain == G_RESOLVER_ERROR)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

static gboolean
shake_hands (McpOriginConnection *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (SoupMessage) message = soup_message_new (SOUP_METHOD_HEAD, self->origin);
  g_autoptr (GAsyncResult) result = NULL;

  g_main_context_push_thread_default (context);
  soup_session_preconnect_async (self->session, message, G_PRIORITY_DEFAULT, cancellable,
                                 store_result, &result);
  while (result == NULL)
    g_main_context_iteration (context, TRUE);

  /* The attempts at the host's other addresses were cancelled, and have yet to free themselves. */
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_pop_thread_default (context);

  return soup_session_preconnect_finish (self->session, result, error);
}

static gpointer
open_in_thread (gpointer data)
{
  g_autoptr (GTask) task = data;
  McpOriginConnection *self = g_task_get_task_data (task);
  GCancellable *cancellable = g_task_get_cancellable (task);
  GError *error = NULL;

  if (choose_route (self, cancellable, &error) &&
      (!g_str_has_prefix (self->origin, "https:") || shake_hands (self, cancellable, &error)))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);

  return NULL;
}

/* The task has no source object, which the thread could be the last to release. The session has to
 * end on its own context, so the reference is dropped by the function that finishes. */
void
mcp_origin_connection_open_async (McpOriginConnection *self,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  g_autoptr (GThread) thread = NULL;
  GError *error = NULL;
  GTask *task;

  self->opening = g_cancellable_new ();
  task = g_task_new (NULL, self->opening, callback, user_data);
  g_task_set_task_data (task, g_object_ref (self), NULL);

  thread = g_thread_try_new ("mcp-connect", open_in_thread, task, &error);
  if (thread == NULL)
    {
      g_task_return_error (task, error);
      g_object_unref (task);
    }
}

gboolean
mcp_origin_connection_open_finish (McpOriginConnection *self, GAsyncResult *result, GError **error)
{
  g_clear_object (&self->opening);
  g_object_unref (g_task_get_task_data (G_TASK (result)));
  return g_task_propagate_boolean (G_TASK (result), error);
}

SoupSession *
mcp_origin_connection_get_session (McpOriginConnection *self)
{
  return self->session;
}

gboolean
mcp_origin_connection_serves (McpOriginConnection *self, const char *origin, McpHostPolicy *policy)
{
  return self->policy == policy && g_str_equal (self->origin, origin);
}

/* An idle socket is readable only if the server has closed it. */
gboolean
mcp_origin_connection_is_closed (McpOriginConnection *self)
{
  return self->socket == NULL || g_socket_is_closed (self->socket) ||
         g_socket_condition_check (self->socket, G_IO_IN) != 0;
}

/* libsoup would close the socket only some iterations later, and a blocking caller makes none. */
void
mcp_origin_connection_hang_up (McpOriginConnection *self)
{
  if (self->opening != NULL)
    g_cancellable_cancel (self->opening);
  else if (self->socket != NULL && !g_socket_is_closed (self->socket))
    shutdown (g_socket_get_fd (self->socket), SHUT_RDWR);
}
