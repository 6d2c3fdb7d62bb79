/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The part of a peer that starts and watches a child. */

#include "mcp-test-private.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/socket.h>

/* fds[0] reads what fds[1] writes. */
static void
open_pair (McpTestStdio kind, int fds[2])
{
  if (kind == MCP_TEST_STDIO_SOCKET)
    g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds));
  else
    g_assert_no_errno (pipe2 (fds, O_CLOEXEC));
}

static void
start (McpTestChild *child)
{
  g_autoptr (GSubprocessLauncher) launcher = g_steal_pointer (&child->launcher);
  g_autoptr (GError) error = NULL;
  const char *identifier;

  child->process =
      g_subprocess_launcher_spawnv (launcher, (const char *const *) child->argv, &error);
  g_assert_no_error (error);

  /* NULL if it has exited already. */
  identifier = g_subprocess_get_identifier (child->process);
  child->pid = identifier != NULL ? (GPid) g_ascii_strtoll (identifier, NULL, 10) : 0;
  g_subprocess_wait_async (child->process, NULL, mcp_test_store_result, &child->exit);
}

McpTestPeer *
mcp_test_peer_spawn_full (const char *revision, const McpTestSpawn *options)
{
  McpTestPeer *self = mcp_test_peer_alloc (revision);
  McpTestChild *child = self->child = g_new0 (McpTestChild, 1);
  g_autoptr (GOutputStream) to_stdin = NULL;
  g_autoptr (GInputStream) from_stdout = NULL;
  g_autoptr (GInputStream) from_stderr = NULL;
  int fds[2];

  child->argv = g_strdupv ((GStrv) options->argv);
  child->marker = g_uuid_string_random ();
  child->descendants = g_array_new (FALSE, FALSE, sizeof (GPid));
  child->errors = mcp_test_wire_new (NULL, NULL);
  child->launcher = mcp_test_launcher_new (G_SUBPROCESS_FLAGS_NONE, options->env);
  g_subprocess_launcher_setenv (child->launcher, "MCP_TEST_MARKER", child->marker, TRUE);
  if (options->cwd != NULL)
    g_subprocess_launcher_set_cwd (child->launcher, options->cwd);

  if (options->stdio != MCP_TEST_STDIO_FILE)
    {
      open_pair (options->stdio, fds);
      g_subprocess_launcher_take_stdin_fd (child->launcher, fds[0]);
      to_stdin = g_unix_output_stream_new (fds[1], TRUE);
    }

  open_pair (options->stdio, fds);
  g_subprocess_launcher_take_stdout_fd (child->launcher, fds[1]);
  from_stdout = g_unix_input_stream_new (fds[0], TRUE);
  mcp_test_wire_connect (self->wire, from_stdout, to_stdin);

  open_pair (MCP_TEST_STDIO_PIPE, fds);
  g_subprocess_launcher_take_stderr_fd (child->launcher, fds[1]);
  from_stderr = g_unix_input_stream_new (fds[0], TRUE);
  mcp_test_wire_connect (child->errors, from_stderr, NULL);
  mcp_test_wire_set_reading (child->errors, !options->stderr_unread);

  if (options->stdio != MCP_TEST_STDIO_FILE)
    start (child);

  return self;
}

McpTestPeer *
mcp_test_peer_spawn (const char *revision, const char *program, ...)
{
  g_autoptr (GPtrArray) argv = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  va_list args;

  va_start (args, program);
  for (const char *arg = program; arg != NULL; arg = va_arg (args, const char *))
    g_ptr_array_add (argv, (char *) arg);
  va_end (args);

  return mcp_test_peer_spawn_full (revision,
                                   &(McpTestSpawn){ .argv = (const char *const *) argv->pdata });
}

void
mcp_test_child_free (McpTestChild *child)
{
  if (child->process != NULL)
    {
      g_subprocess_force_exit (child->process);
      mcp_test_wait_result (&child->exit);
    }

  g_clear_object (&child->launcher);
  g_clear_object (&child->process);
  g_clear_object (&child->exit);
  g_strfreev (child->argv);
  g_free (child->marker);
  g_array_unref (child->descendants);
  mcp_test_wire_free (child->errors);
  g_free (child);
}

static void
note_descendants (McpTestChild *child)
{
  g_autoptr (GArray) found = NULL;

  if (child->pid == 0 || child->exit != NULL)
    return;

  found = mcp_test_list_descendants (child->pid);
  g_array_append_vals (child->descendants, found->data, found->len);
}

gboolean
mcp_test_peer_awaits_file (McpTestPeer *self)
{
  return self->child != NULL && self->child->process == NULL;
}

static void
start_on_file (McpTestChild *child, const GString *contents)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *path = mcp_test_dir_path (dir, "input");
  g_autoptr (GError) error = NULL;

  g_file_set_contents_full (path, contents->str, (gssize) contents->len, G_FILE_SET_CONTENTS_NONE,
                            0600, &error);
  g_assert_no_error (error);
  g_subprocess_launcher_set_stdin_file_path (child->launcher, path);
  start (child);
}

void
mcp_test_peer_before_end_of_input (McpTestPeer *self)
{
  if (mcp_test_peer_awaits_file (self))
    {
      start_on_file (self->child, self->wire->unsent);
      g_string_truncate (self->wire->unsent, 0);
    }
  else if (self->child != NULL)
    note_descendants (self->child);
}

static McpTestChild *
get_child (McpTestPeer *self)
{
  g_assert_nonnull (self->child);
  g_assert_nonnull (self->child->process);

  return self->child;
}

GPid
mcp_test_peer_get_pid (McpTestPeer *self)
{
  if (get_child (self)->pid == 0)
    mcp_test_peer_fail (self, "the child exited at once");

  return self->child->pid;
}

void
mcp_test_peer_signal (McpTestPeer *self, int signal_number)
{
  note_descendants (get_child (self));
  g_subprocess_send_signal (self->child->process, signal_number);
}

int
mcp_test_peer_wait_exit (McpTestPeer *self)
{
  McpTestChild *child = get_child (self);

  PEER_WAIT_UNTIL (self, child->exit != NULL, "the child to exit");

  /* Not up to their end: a grandchild may hold them. */
  mcp_test_wire_drain (self->wire);
  mcp_test_wire_drain (child->errors);

  return mcp_test_get_status (child->process);
}

void
mcp_test_peer_assert_no_process_left (McpTestPeer *self)
{
  McpTestChild *child = get_child (self);

  mcp_test_peer_wait_exit (self);

  for (guint i = 0; i < child->descendants->len; i++)
    {
      GPid pid = g_array_index (child->descendants, GPid, i);

      PEER_WAIT_UNTIL (self, !mcp_test_process_is_running (pid), "process %d to end", pid);
    }
  PEER_WAIT_UNTIL (self, mcp_test_count_processes (child->marker) == 0, "its descendants to end");
}

const char *
mcp_test_peer_get_stderr (McpTestPeer *self)
{
  mcp_test_wire_drain (get_child (self)->errors);

  return self->child->errors->received->str;
}

void
mcp_test_peer_wait_stderr (McpTestPeer *self, const char *text)
{
  McpTestChild *child = get_child (self);
  GString *errors = child->errors->received;
  const char *found = NULL;

  PEER_WAIT_UNTIL (self,
                   (found = strstr (errors->str + child->errors_searched, text)) != NULL ||
                       child->errors->input_ended,
                   "“%s” in stderr", text);
  if (found == NULL)
    mcp_test_peer_fail (self, "stderr ended without “%s”", text);

  child->errors_searched = found - errors->str + strlen (text);
}
