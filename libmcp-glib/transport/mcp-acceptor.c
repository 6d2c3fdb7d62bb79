/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <linux/filter.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/mcp-back-off.h"
#include "transport/mcp-acceptor-private.h"

#define ACCEPTS_PER_DISPATCH 16
#define SPARE_DESCRIPTORS 16
#define MIN_BACK_OFF (10 * G_TIME_SPAN_MILLISECOND)
#define MAX_BACK_OFF (500 * G_TIME_SPAN_MILLISECOND)

struct _McpAcceptor
{
  GSource source;
  GSocket *socket;
  gpointer tag; /* NULL while backing off */
  guint n_failures;
  guint max_connections;
  int *n_connections; /* shared with the connections, which may outlive the acceptor */
  McpAcceptorCallbacks callbacks;
  gpointer user_data;
};

static guint
get_descriptor_limit (void)
{
  struct rlimit limit;

  return getrlimit (RLIMIT_NOFILE, &limit) == 0 ? MIN (limit.rlim_cur, G_MAXINT) : G_MAXINT;
}

static gboolean
peer_is_same_user (int fd)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  return getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid ();
}

/* NULL if the connection on @fd may stay. */
static char *
find_objection (McpAcceptor *self, int fd)
{
  guint descriptors = get_descriptor_limit ();
  guint limit = MIN (self->max_connections, descriptors / 4 * 3);
  gboolean full = (guint) g_atomic_int_get (self->n_connections) >= limit;

  if (g_socket_get_family (self->socket) == G_SOCKET_FAMILY_UNIX && !peer_is_same_user (fd))
    return g_strdup ("This socket serves only the user who owns it");

  /* The lowest free number is always taken, so a high one means that few are left. */
  if (!full && (guint) fd + SPARE_DESCRIPTORS < descriptors)
    return NULL;
  if (self->callbacks.make_room != NULL && self->callbacks.make_room (self->user_data))
    return NULL;

  if (full)
    return g_strdup_printf ("The server is at its limit of %u connections", limit);
  return g_strdup_printf ("The server is near its limit of %u open files", descriptors);
}

static void
refuse (McpAcceptor *self, int fd, const char *reason)
{
  g_autofree char *text = NULL;
  char unread[4096];

  g_debug ("Refused a connection: %s", reason);
  if (self->callbacks.describe_refusal != NULL)
    text = self->callbacks.describe_refusal (reason, self->user_data);

  /* Closing over unread input would reset the connection. */
  recv (fd, unread, sizeof unread, MSG_DONTWAIT);
  if (text != NULL)
    send (fd, text, strlen (text), MSG_DONTWAIT | MSG_NOSIGNAL);
  close (fd);
}

static void
on_connection_gone (gpointer n_connections, GObject *connection)
{
  g_atomic_int_add ((int *) n_connections, -1);
  g_atomic_rc_box_release (n_connections);
}

static void
admit (McpAcceptor *self, int fd)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, NULL);
  g_autoptr (GSocketConnection) connection = NULL;

  if (socket == NULL)
    return;

  /* Without this, a reply in two writes waits for the peer's delayed acknowledgement. */
  if (g_socket_get_family (socket) != G_SOCKET_FAMILY_UNIX)
    g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);

  connection = g_socket_connection_factory_create_connection (socket);
  g_atomic_int_inc (self->n_connections);
  g_object_weak_ref (G_OBJECT (connection), on_connection_gone,
                     g_atomic_rc_box_acquire (self->n_connections));
  self->callbacks.accepted (connection, self->user_data);
}

/* The socket stays readable, so it has to leave the poll for the while. */
static void
back_off (McpAcceptor *self, int code)
{
  double wait = mcp_back_off (self->n_failures, MIN_BACK_OFF, MAX_BACK_OFF);

  if (self->n_failures++ == 0)
    g_message (_ ("Cannot accept connections for now: %s"), g_strerror (code));

  g_source_remove_unix_fd (&self->source, g_steal_pointer (&self->tag));
  g_source_set_ready_time (&self->source, g_get_monotonic_time () + (gint64) wait);
}

static void
accept_some (McpAcceptor *self, guint budget)
{
  GSource *source = &self->source;
  int listening_fd = g_socket_get_fd (self->socket);

  if (self->tag == NULL)
    {
      g_source_set_ready_time (source, -1);
      self->tag = g_source_add_unix_fd (source, listening_fd, G_IO_IN);
    }

  for (guint i = 0; i < budget && !g_source_is_destroyed (source); i++)
    {
      int fd = accept4 (listening_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
      g_autofree char *objection = NULL;

      if (fd < 0)
        {
          if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
            back_off (self, errno);
          break;
        }

      self->n_failures = 0;
      objection = find_objection (self, fd);
      if (objection != NULL)
        refuse (self, fd, objection);
      else
        admit (self, fd);
    }
}

static gboolean
mcp_acceptor_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  accept_some ((McpAcceptor *) source, ACCEPTS_PER_DISPATCH);
  return G_SOURCE_CONTINUE;
}

void
mcp_acceptor_accept_last (McpAcceptor *self)
{
  /* Drops each SYN, so that nobody connects between the last accept and the close. Such a client
   * tries again and is refused, which tells it, unlike a reset, that its request did not run. */
  struct sock_filter code[] = {
    BPF_STMT (BPF_LD | BPF_B | BPF_ABS, offsetof (struct tcphdr, th_flags)),
    BPF_JUMP (BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, 0),
    BPF_STMT (BPF_RET | BPF_K, G_MAXUINT32),
  };
  struct sock_fprog filter = { G_N_ELEMENTS (code), code };

  setsockopt (g_socket_get_fd (self->socket), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);

  g_source_ref (&self->source);
  accept_some (self, SOMAXCONN);
  g_source_unref (&self->source);
}

McpAcceptor *
mcp_acceptor_new (GSocket *socket,
                  guint max_connections,
                  const McpAcceptorCallbacks *callbacks,
                  gpointer user_data)
{
  static GSourceFuncs funcs = { .dispatch = mcp_acceptor_dispatch };
  McpAcceptor *self = (McpAcceptor *) g_source_new (&funcs, sizeof (McpAcceptor));

  self->socket = g_object_ref (socket);
  self->tag = g_source_add_unix_fd (&self->source, g_socket_get_fd (socket), G_IO_IN);
  self->max_connections = max_connections;
  self->n_connections = g_atomic_rc_box_new0 (int);
  self->callbacks = *callbacks;
  self->user_data = user_data;

  g_source_set_static_name (&self->source, "[mcp-glib] acceptor");
  g_source_attach (&self->source, g_main_context_get_thread_default ());
  return self;
}

void
mcp_acceptor_free (McpAcceptor *self)
{
  g_source_destroy (&self->source);
  g_clear_object (&self->socket);
  g_clear_pointer (&self->n_connections, g_atomic_rc_box_release);
  g_source_unref (&self->source);
}
