/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n-lib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "transport/mcp-acceptor-private.h"

#define MAX_PATH_LENGTH (sizeof ((struct sockaddr_un *) NULL)->sun_path - 1)

typedef struct
{
  char *path;
  struct stat status;
} SocketFile;

GSocket *
mcp_socket_listen (GSocketAddress *address, GError **error)
{
  GSocketFamily family = g_socket_address_get_family (address);
  g_autoptr (GSocket) socket = g_socket_new (family, G_SOCKET_TYPE_STREAM, 0, error);

  if (socket == NULL)
    return NULL;

  /* The file is made with the socket's mode, so there is no moment when others could connect. */
  if (family == G_SOCKET_FAMILY_UNIX)
    fchmod (g_socket_get_fd (socket), S_IRUSR | S_IWUSR);

  g_socket_set_listen_backlog (socket, SOMAXCONN);
  if (!g_socket_bind (socket, address, TRUE, error) || !g_socket_listen (socket, error))
    return NULL;

  return g_steal_pointer (&socket);
}

static gboolean
is_abandoned (GSocketAddress *address)
{
  g_autoptr (GSocket) probe = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GError) error = NULL;

  if (probe == NULL)
    return FALSE;

  g_socket_set_blocking (probe, FALSE);
  g_socket_connect (probe, address, NULL, &error);
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED);
}

static gboolean
clear_the_way (const char *path, GSocketAddress *address, GError **error)
{
  struct stat status;

  if (lstat (path, &status) < 0)
    return TRUE;

  if (!S_ISSOCK (status.st_mode))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, _ ("%s exists and is not a socket"), path);
  else if (status.st_uid != geteuid ())
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, _ ("%s belongs to another user"), path);
  else if (!is_abandoned (address))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE,
                 _ ("Another server is listening at %s"), path);
  else
    {
      unlink (path);
      return TRUE;
    }

  return FALSE;
}

/* A successor may have put its own socket there. */
static void
remove_socket_file (gpointer data, GObject *socket)
{
  SocketFile *file = data;
  struct stat now;

  if (lstat (file->path, &now) == 0 && now.st_dev == file->status.st_dev &&
      now.st_ino == file->status.st_ino)
    unlink (file->path);

  g_free (file->path);
  g_free (file);
}

GSocket *
mcp_socket_listen_unix (const char *path, GError **error)
{
  g_autoptr (GSocketAddress) address = NULL;
  GSocket *socket;
  SocketFile *file;

  /* GIO would cut a long path without a word. */
  if (*path == '\0' || strlen (path) > MAX_PATH_LENGTH)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME,
                   _ ("The path of a socket must have 1 to %u bytes: “%s”"),
                   (guint) MAX_PATH_LENGTH, path);
      return NULL;
    }

  address = g_unix_socket_address_new (path);
  if (!clear_the_way (path, address, error))
    return NULL;

  socket = mcp_socket_listen (address, error);
  if (socket == NULL)
    return NULL;

  file = g_new0 (SocketFile, 1);
  file->path = g_canonicalize_filename (path, NULL);
  lstat (path, &file->status);
  g_object_weak_ref (G_OBJECT (socket), remove_socket_file, file);
  return socket;
}
