/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-desktop-private.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *
get_variable (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

static gboolean
is_ours (const char *path, mode_t type)
{
  struct stat status;

  return stat (path, &status) == 0 && (status.st_mode & S_IFMT) == type &&
         status.st_uid == geteuid ();
}

/* g_get_user_runtime_dir() falls back to the cache, where no bus is. */
static char *
dup_runtime_dir (void)
{
  const char *given = get_variable ("XDG_RUNTIME_DIR");

  return given != NULL ? g_strdup (given) : g_strdup_printf ("/run/user/%u", (guint) geteuid ());
}

void
mcp_restore_runtime_dir (void)
{
  g_autofree char *path = dup_runtime_dir ();

  if (get_variable ("XDG_RUNTIME_DIR") == NULL && is_ours (path, S_IFDIR))
    g_setenv ("XDG_RUNTIME_DIR", path, TRUE);
}

/**
 * mcp_find_session_bus:
 * @error: return location for an error
 *
 * Finds the session bus in a process that a host started with few environment variables: from
 * `DBUS_SESSION_BUS_ADDRESS`, or else in `XDG_RUNTIME_DIR`, which defaults to the user's folder in
 * `/run/user`.
 *
 * Unlike [func@Gio.dbus_address_get_for_bus_sync], it never waits, and never starts an empty bus
 * on which calls would only seem to work.
 *
 * Returns: (transfer full): the address, or %NULL with %G_IO_ERROR_NOT_FOUND
 */
char *
mcp_find_session_bus (GError **error)
{
  const char *given = get_variable ("DBUS_SESSION_BUS_ADDRESS");
  g_autofree char *runtime_dir = dup_runtime_dir ();
  g_autofree char *path = g_build_filename (runtime_dir, "bus", NULL);
  g_autofree char *escaped = g_dbus_address_escape_value (path);

  if (given != NULL && !g_str_has_prefix (given, "autolaunch:"))
    return g_strdup (given);
  if (is_ours (path, S_IFSOCK))
    return g_strconcat ("unix:path=", escaped, NULL);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
               _ ("There is no session bus: DBUS_SESSION_BUS_ADDRESS names none, and there is none "
                  "at %s. Have the host pass on that variable and XDG_RUNTIME_DIR"),
               path);
  return NULL;
}

GIOStream *
mcp_stream_new_for_socket (int fd, GError **error)
{
  g_autoptr (GSocket) socket = NULL;
  struct stat status;

  /* GIO does not say whether a failed GSocket has closed its descriptor, so that is ruled out. */
  if (fstat (fd, &status) < 0 || !S_ISSOCK (status.st_mode))
    {
      close (fd);
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                           _ ("The file descriptor is not a socket"));
      return NULL;
    }

  socket = g_socket_new_from_fd (fd, error);
  return socket != NULL ? G_IO_STREAM (g_socket_connection_factory_create_connection (socket))
                        : NULL;
}
