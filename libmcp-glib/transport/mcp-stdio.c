/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "runtime/mcp-log-private.h"
#include "transport/mcp-stdio.h"

static int
duplicate (int fd, GError **error)
{
  int copy = fcntl (fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  int code = errno;

  if (copy < 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                 fd == STDIN_FILENO ? _ ("Cannot use standard input: %s")
                                    : _ ("Cannot use standard output: %s"),
                 g_strerror (code));
  return copy;
}

static GIOStream *
claim (GError **error)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;
  int fd;

  if ((fd = duplicate (STDIN_FILENO, error)) < 0)
    return NULL;
  input = g_unix_input_stream_new (fd, TRUE);

  if ((fd = duplicate (STDOUT_FILENO, error)) < 0)
    return NULL;
  output = g_unix_output_stream_new (fd, TRUE);

  if (!mcp_log_capture_stdout (error))
    return NULL;

  /* GLib allows one log writer for each process, which is the application's to choose. The
   * default one prints through the C library, so that is where blocking is taken out. */
  mcp_log_capture_stderr ();

  if ((fd = open ("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
    {
      dup2 (fd, STDIN_FILENO);
      close (fd);
    }

  return g_simple_io_stream_new (input, output);
}

/**
 * mcp_stdio_claim:
 * @error: return location for an error
 *
 * Takes standard input and output for the protocol.
 *
 * From then on only the returned stream reaches them. Any other code in the process, and any
 * child, finds standard input empty, and what it prints goes to standard error. Printing and
 * logging stop waiting for a reader: while standard error is full, lines are dropped and counted.
 * Descriptor 2 itself is left alone, so that the report of a crash always gets out.
 *
 * Call this before running code that might print, such as a plugin.
 *
 * Returns: (transfer full): the same stream on every call, or %NULL on error
 */
GIOStream *
mcp_stdio_claim (GError **error)
{
  static GMutex mutex;
  static GIOStream *stream;
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  locker = g_mutex_locker_new (&mutex);
  if (stream == NULL)
    stream = claim (error);

  return stream != NULL ? g_object_ref (stream) : NULL;
}

/**
 * mcp_stdio_print:
 * @text: (array length=length) (element-type guint8): the text
 * @length: its length in bytes
 *
 * Writes to standard error without ever waiting for it, as printing does after [func@stdio_claim].
 *
 * What is printed gets there by way of a thread. This does not, unless standard error is full, so a
 * crash right after it loses nothing.
 *
 * Since: 1.2
 */
void
mcp_stdio_print (const char *text, gsize length)
{
  g_return_if_fail (text != NULL || length == 0);

  mcp_log_print (text, length);
}
