/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gio/gunixsocketaddress.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mcp-test.h"
#include "transport/mcp-acceptor-private.h"

#define NOBODY 65534

typedef struct
{
  McpTestDir *dir;
  const char *path;
  McpAcceptor *acceptor;
  GPtrArray *connections;
} Fixture;

static void
on_accepted (GSocketConnection *connection, gpointer user_data)
{
  g_ptr_array_add (((Fixture *) user_data)->connections, g_object_ref (connection));
}

static char *
describe_refusal (const char *reason, gpointer user_data)
{
  return g_strdup (reason);
}

static void
set_up (Fixture *f, gconstpointer data)
{
  static const McpAcceptorCallbacks callbacks = { on_accepted, NULL, describe_refusal };
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = NULL;

  f->dir = mcp_test_dir_new ();
  f->path = mcp_test_dir_path (f->dir, "socket");
  f->connections = g_ptr_array_new_with_free_func (g_object_unref);
  socket = mcp_socket_listen_unix (f->path, &error);
  g_assert_no_error (error);
  f->acceptor = mcp_acceptor_new (socket, 2, &callbacks, f);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_clear_pointer (&f->acceptor, mcp_acceptor_free);
  g_ptr_array_unref (f->connections);
  mcp_test_dir_free (f->dir);
}

static GSocket *
connect_to (const char *path)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  GSocket *socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);

  g_assert_true (g_socket_connect (socket, address, NULL, NULL));
  return socket;
}

static void
assert_refused (GSocket *socket, const char *reason)
{
  char text[200] = "";

  MCP_TEST_WAIT_UNTIL (g_socket_condition_check (socket, G_IO_HUP) & G_IO_HUP);
  g_socket_receive (socket, text, sizeof text - 1, NULL, NULL);
  mcp_assert_contains (text, reason);
}

static void
test_file (Fixture *f, gconstpointer data)
{
  struct stat status;

  g_assert_no_errno (stat (f->path, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0600);
  g_clear_pointer (&f->acceptor, mcp_acceptor_free);
  g_assert_false (g_file_test (f->path, G_FILE_TEST_EXISTS));
}

static void
test_stale_file (Fixture *f, gconstpointer data)
{
  const char *path = mcp_test_dir_path (f->dir, "stale");
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = NULL;

  g_object_unref (mcp_socket_listen (address, NULL));
  g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS));
  socket = mcp_socket_listen_unix (path, &error);
  g_assert_no_error (error);
  g_object_unref (connect_to (path));
}

static void
test_successor (Fixture *f, gconstpointer data)
{
  g_autoptr (GSocket) successor = NULL;

  g_assert_no_errno (unlink (f->path));
  successor = mcp_socket_listen_unix (f->path, NULL);
  g_clear_pointer (&f->acceptor, mcp_acceptor_free);
  g_object_unref (connect_to (f->path));
}

static void
assert_cannot_listen (const char *path, const char *reason)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mcp_socket_listen_unix (path, &error));
  mcp_assert_contains (error->message, reason);
}

static void
test_bad_paths (Fixture *f, gconstpointer data)
{
  g_autofree char *long_name = g_strnfill (120, 'x');

  assert_cannot_listen (f->path, "Another server");
  assert_cannot_listen (mcp_test_dir_write (f->dir, "notes", "precious"), "not a socket");
  assert_cannot_listen (mcp_test_dir_path (f->dir, long_name), "107 bytes");
  assert_cannot_listen (mcp_test_dir_path (f->dir, "absent/socket"), "No such file");
}

static void
test_limit (Fixture *f, gconstpointer data)
{
  g_autoptr (GSocket) first = connect_to (f->path);
  g_autoptr (GSocket) second = connect_to (f->path);
  g_autoptr (GSocket) third = connect_to (f->path);
  g_autoptr (GSocket) fourth = NULL;

  assert_refused (third, "limit of 2 connections");
  g_ptr_array_remove_index (f->connections, 0);
  fourth = connect_to (f->path);
  MCP_TEST_WAIT_UNTIL (f->connections->len == 2);
}

static void
test_other_user (Fixture *f, gconstpointer data)
{
  g_autoptr (GSocket) socket = NULL;

  if (geteuid () != 0)
    {
      g_test_skip ("Only root can act as another user");
      return;
    }

  g_assert_no_errno (chmod (f->dir, 0755));
  g_assert_no_errno (chmod (f->path, 0666));

  /* By a relative path, because the folders above may be private. */
  g_assert_no_errno (chdir (f->dir));
  g_assert_no_errno (seteuid (NOBODY));
  socket = connect_to ("socket");
  g_assert_no_errno (seteuid (0));
  g_assert_no_errno (chdir ("/"));

  assert_refused (socket, "only the user who owns it");
  g_assert_cmpuint (f->connections->len, ==, 0);
}

static void
test_no_descriptors (Fixture *f, gconstpointer data)
{
  g_autoptr (GSocket) socket = connect_to (f->path);
  struct rlimit usual, low;
  int lowest_free = dup (STDERR_FILENO);
  guint n_dispatches = 0;

  close (lowest_free);
  getrlimit (RLIMIT_NOFILE, &usual);
  low = (struct rlimit){ lowest_free, usual.rlim_max };
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &low));

  while (g_main_context_iteration (NULL, FALSE))
    g_assert_cmpuint (++n_dispatches, <, 100);
  g_assert_cmpuint (f->connections->len, ==, 0);

  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &usual));
  MCP_TEST_WAIT_UNTIL (f->connections->len == 1);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*func) (Fixture *, gconstpointer);
  } tests[] = {
    { "/acceptor/file-is-private-and-removed", test_file },
    { "/acceptor/stale-file-is-replaced", test_stale_file },
    { "/acceptor/successor-keeps-its-file", test_successor },
    { "/acceptor/bad-paths-are-explained", test_bad_paths },
    { "/acceptor/limit-is-named", test_limit },
    { "/acceptor/other-user-is-refused", test_other_user },
    { "/acceptor/recovers-from-lack-of-descriptors", test_no_descriptors },
  };

  umask (0);
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].func, tear_down);
  return g_test_run ();
}
