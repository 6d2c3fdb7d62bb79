/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-service.h"

#include <fcntl.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <unistd.h>

#define FIRST_PASSED_FD 3
#define MAX_PASSED_FDS 1024
#define FEEDS_PER_TIMEOUT 3

static struct
{
  GSocket *sockets[2]; /* by whether they are Unix sockets */
  gboolean has_bad_socket;
  char *notify_path;
  guint64 watchdog_span;
} service;

static guint64
take_number (const char *name, guint64 fallback)
{
  guint64 number = fallback;

  g_ascii_string_to_unsigned (g_getenv (name) ?: "", 10, 0, G_MAXINT64, &number, NULL);
  g_unsetenv (name);
  return number;
}

static gboolean
adopt (int fd)
{
  int listens = FALSE;
  g_autoptr (GSocket) socket = NULL;
  GSocket **place;

  fcntl (fd, F_SETFD, FD_CLOEXEC);
  getsockopt (fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){ sizeof listens });
  if (!listens || (socket = g_socket_new_from_fd (fd, NULL)) == NULL ||
      g_socket_get_socket_type (socket) != G_SOCKET_TYPE_STREAM)
    return FALSE;

  place = &service.sockets[g_socket_get_family (socket) == G_SOCKET_FAMILY_UNIX];
  return *place == NULL && g_set_object (place, socket);
}

void
service_init (void)
{
  guint64 pid = getpid ();
  guint64 n_fds = take_number ("LISTEN_FDS", 0);
  guint64 watchdog_span = take_number ("WATCHDOG_USEC", 0);

  if (take_number ("LISTEN_PID", 0) == pid)
    for (guint i = 0; i < MIN (n_fds, MAX_PASSED_FDS); i++)
      service.has_bad_socket |= !adopt (FIRST_PASSED_FD + i);
  g_unsetenv ("LISTEN_FDNAMES");

  if (take_number ("WATCHDOG_PID", pid) == pid)
    service.watchdog_span = watchdog_span;

  service.notify_path = g_strdup (g_getenv ("NOTIFY_SOCKET"));
  g_unsetenv ("NOTIFY_SOCKET");
}

GSocket *
service_get_socket (gboolean is_unix)
{
  return service.sockets[is_unix];
}

gboolean
service_check_sockets (GError **error)
{
  if (service.has_bad_socket)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                         _ ("Socket activation takes at most one TCP and one Unix ListenStream, "
                            "with Accept=no"));
  return !service.has_bad_socket;
}

static void
notify (const char *state)
{
  const char *path = service.notify_path;
  g_autoptr (GSocketAddress) address = NULL;
  g_autoptr (GSocket) socket = NULL;

  if (path == NULL || (path[0] != '/' && path[0] != '@'))
    return;

  socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_DATAGRAM, 0, NULL);
  if (socket == NULL)
    return;

  address = path[0] == '@'
                ? g_unix_socket_address_new_with_type (path + 1, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT)
                : g_unix_socket_address_new (path);
  g_socket_set_blocking (socket, FALSE);
  g_socket_send_to (socket, address, state, strlen (state), NULL, NULL);
}

static gboolean
feed_watchdog (gpointer user_data)
{
  notify ("WATCHDOG=1");
  return G_SOURCE_CONTINUE;
}

void
service_notify_ready (void)
{
  guint64 milliseconds = service.watchdog_span / G_TIME_SPAN_MILLISECOND / FEEDS_PER_TIMEOUT;

  notify ("READY=1");
  if (service.watchdog_span > 0)
    g_timeout_add (CLAMP (milliseconds, 1, G_MAXINT), feed_watchdog, NULL);
}

void
service_notify_stopping (void)
{
  notify ("STOPPING=1");
}
