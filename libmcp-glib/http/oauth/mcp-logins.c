/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-logins-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#ifdef HAVE_LIBSECRET
#include <libsecret/secret.h>
#endif

#define LOCK_ATTEMPTS 1200
#define LOCK_INTERVAL_US 50000

/* A URL may hold a secret, and neither file names nor the attributes of a keyring are hidden. */
static char *
make_key (const char *server)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, server, -1);
}

static char *
make_path (const char *server, const char *extension)
{
  g_autofree char *key = make_key (server);

  return g_strdup_printf ("%s/mcp-glib/logins/%s.%s", g_get_user_state_dir (), key, extension);
}

static gboolean
fail_with_errno (const char *action, const char *path, GError **error)
{
  int code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "Cannot %s %s: %s", action, path,
               g_strerror (code));
  return FALSE;
}

static gboolean
make_folder_for (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_mkdir_with_parents (folder, 0700) == 0 || fail_with_errno ("create", folder, error);
}

static gboolean
remove_file (const char *path, GError **error)
{
  return g_unlink (path) == 0 || errno == ENOENT || fail_with_errno ("remove", path, error);
}

/* The keyring. Where there is none, these fail quietly. */

#ifdef HAVE_LIBSECRET

static const SecretSchema schema = {
  .name = "org.mcpglib.Login",
  .attributes = { { "server", SECRET_SCHEMA_ATTRIBUTE_STRING } },
};

static char *
keyring_load (const char *server, GCancellable *cancellable)
{
  g_autofree char *key = make_key (server);

  return secret_password_lookup_sync (&schema, cancellable, NULL, "server", key, NULL);
}

static gboolean
keyring_save (const char *server, const char *text, GCancellable *cancellable)
{
  g_autofree char *key = make_key (server);
  g_autofree char *host = NULL;
  g_autofree char *label = NULL;

  g_uri_split_network (server, G_URI_FLAGS_ENCODED, NULL, &host, NULL, NULL);
  label = g_strconcat ("MCP login for ", host, NULL);
  return secret_password_store_sync (&schema, NULL, label, text, cancellable, NULL, "server", key,
                                     NULL);
}

static void
keyring_remove (const char *server, GCancellable *cancellable)
{
  g_autofree char *key = make_key (server);

  secret_password_clear_sync (&schema, cancellable, NULL, "server", key, NULL);
}

#else

#define keyring_load(server, cancellable) NULL
#define keyring_save(server, text, cancellable) FALSE
#define keyring_remove(server, cancellable)

#endif

static int
open_lock (const char *server)
{
  g_autofree char *path = make_path (server, "lock");

  return make_folder_for (path, NULL) ? open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
}

/* The lock's file is also the sign of a login in the keyring. */
gboolean
mcp_logins_may_exist (const char *server)
{
  g_autofree char *path = make_path (server, "json");
  g_autofree char *lock = make_path (server, "lock");

  return g_file_test (path, G_FILE_TEST_EXISTS) || g_file_test (lock, G_FILE_TEST_EXISTS);
}

/* Saving to the keyring removes the file, so a file is always the newer of the two. */
gboolean
mcp_logins_load (const char *server,
                 McpCredentials *credentials,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *path = make_path (server, "json");
  g_autofree char *text = NULL;
  GStatBuf info;

  if (g_stat (path, &info) != 0)
    text = keyring_load (server, cancellable);
  else if (!S_ISREG (info.st_mode) || info.st_uid != geteuid () || (info.st_mode & 077) != 0)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                   "%s is not used, because it is not a file that only you can read", path);
      return FALSE;
    }
  else if (!g_file_get_contents (path, &text, NULL, error))
    return FALSE;

  return text == NULL || mcp_credentials_parse (credentials, text, server, error);
}

gboolean
mcp_logins_save (const McpCredentials *credentials, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = make_path (credentials->server, "json");
  g_autofree char *text = mcp_credentials_to_string (credentials);
  GStatBuf info;

  if (keyring_save (credentials->server, text, cancellable))
    {
      int lock = open_lock (credentials->server);

      if (lock >= 0)
        close (lock);
      return remove_file (path, error);
    }

  /* Replacing a file would keep its mode. */
  if (g_stat (path, &info) == 0 && (info.st_mode & 077) != 0 && !remove_file (path, error))
    return FALSE;

  return make_folder_for (path, error) &&
         g_file_set_contents_full (path, text, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error);
}

gboolean
mcp_logins_remove (const char *server, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = make_path (server, "json");
  g_autofree char *lock = make_path (server, "lock");

  keyring_remove (server, cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error) && remove_file (path, error) &&
         remove_file (lock, error);
}

int
mcp_logins_lock (const char *server, GCancellable *cancellable)
{
  int fd = open_lock (server);

  if (fd < 0)
    return -1;

  for (guint i = 0; i < LOCK_ATTEMPTS && !g_cancellable_is_cancelled (cancellable); i++)
    {
      if (flock (fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
      if (errno != EWOULDBLOCK)
        break;
      g_usleep (LOCK_INTERVAL_US);
    }

  close (fd);
  return -1;
}
