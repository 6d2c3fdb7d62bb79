/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/mcp-buffer-private.h"
#include "runtime/mcp-descriptor-private.h"
#include "runtime/mcp-log-sink-private.h"
#include "runtime/mcp-timer-private.h"

#define QUEUE_LIMIT (1024 * 1024)
#define BATCH_SIZE (32 * 1024)
#define BATCH_MILLISECONDS 20
#define EXIT_SECONDS 0.5
#define PIPE_CAPACITY (64 * 1024)

static struct
{
  const McpLogSinkHooks *hooks;
  pid_t pid;
  int wake_fd;

  GMutex stdout_mutex; /* taken before the other */
  int stdout_fd;

  GMutex mutex;
  GThread *thread;
  McpDescriptor output;
  McpBuffer queue;
  guint64 dropped;
  gboolean in_line;      /* the last byte queued was not a newline */
  gboolean stalled;      /* stderr is full, and the thread waits for it */
  gboolean thread_rests; /* it will not look at the queue unless it is woken */
} sink;

static void
enqueue_locked (const char *text, gsize length, gboolean starts_line)
{
  if (starts_line && sink.in_line)
    mcp_buffer_append (&sink.queue, "\n", 1);
  mcp_buffer_append (&sink.queue, text, length);
  sink.in_line = text[length - 1] != '\n';
}

static void
report_loss_locked (void)
{
  g_autoptr (GString) line = g_string_new (NULL);

  sink.hooks->describe_loss (line, sink.dropped);
  sink.dropped = 0;
  enqueue_locked (line->str, line->len, TRUE);
}

static void
write_locked (void)
{
  sink.stalled = FALSE;

  while (sink.queue.length > 0 && !sink.stalled)
    {
      gssize count =
          mcp_descriptor_write (&sink.output, mcp_buffer_peek (&sink.queue), sink.queue.length);

      /* After any other error nobody is there to read. */
      if (count < 0 && errno == EAGAIN)
        sink.stalled = TRUE;
      else
        mcp_buffer_consume (&sink.queue, count > 0 ? (gsize) count : sink.queue.length);

      if (sink.dropped > 0 && sink.queue.length < QUEUE_LIMIT / 2)
        report_loss_locked ();
    }

  if (sink.queue.length == 0 && sink.queue.capacity > 4 * BATCH_SIZE)
    mcp_buffer_clear (&sink.queue);
}

/* Takes at most a pipeful, so that it ends even if printing does not. FALSE at end of file. */
static gboolean
relay_stdout (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sink.stdout_mutex);
  static char text[PIPE_CAPACITY];
  gssize count = sink.stdout_fd >= 0 ? read (sink.stdout_fd, text, sizeof text) : -1;

  if (count > 0)
    sink.hooks->printed (text, count);
  return count != 0;
}

static gpointer
run_thread (gpointer data)
{
  gboolean stdout_ended = FALSE;

  for (;;)
    {
      struct pollfd fds[] = { { sink.wake_fd, POLLIN }, { -1, POLLIN }, { -1, POLLOUT } };
      gboolean batching;
      eventfd_t count;

      g_mutex_lock (&sink.mutex);
      batching = sink.queue.length > 0 && !sink.stalled;
      sink.thread_rests = sink.queue.length == 0;
      fds[1].fd = stdout_ended ? -1 : sink.stdout_fd;
      fds[2].fd = sink.stalled ? sink.output.fd : -1;
      g_mutex_unlock (&sink.mutex);

      poll (fds, G_N_ELEMENTS (fds), batching ? BATCH_MILLISECONDS : -1);

      if (fds[0].revents != 0)
        eventfd_read (sink.wake_fd, &count);
      if (fds[1].revents != 0)
        stdout_ended = (fds[1].revents & POLLNVAL) != 0 || !relay_stdout ();
      if (batching || fds[2].revents != 0)
        {
          g_mutex_lock (&sink.mutex);
          write_locked ();
          g_mutex_unlock (&sink.mutex);
        }
    }

  return NULL;
}

static void
wake_thread_locked (void)
{
  sigset_t all, previous;

  sink.thread_rests = FALSE;
  if (sink.thread != NULL)
    {
      eventfd_write (sink.wake_fd, 1);
      return;
    }

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &previous);
  sink.thread = g_thread_try_new ("mcp-log", run_thread, NULL, NULL);
  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  sink.thread_rests = sink.thread == NULL;
}

static void
flush_at_exit (void)
{
  mcp_log_sink_flush (EXIT_SECONDS);
}

void
mcp_log_sink_start (const McpLogSinkHooks *hooks)
{
  if (!g_once_init_enter (&sink.hooks))
    return;

  /* A closed stderr would be the next descriptor that anything opens. */
  if (fcntl (STDERR_FILENO, F_GETFD) < 0)
    {
      int fd = open ("/dev/null", O_WRONLY);

      if (fd >= 0 && fd != STDERR_FILENO)
        {
          dup2 (fd, STDERR_FILENO);
          close (fd);
        }
    }

  mcp_descriptor_init (&sink.output, STDERR_FILENO, G_IO_OUT);
  sink.pid = getpid ();
  sink.wake_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  sink.stdout_fd = -1;
  sink.thread_rests = TRUE;
  atexit (flush_at_exit);

  g_once_init_leave (&sink.hooks, hooks);
}

static gsize
count_lines (const char *text, gsize length)
{
  gsize n_lines = 0;

  for (gsize i = 0; i < length; i++)
    n_lines += text[i] == '\n';
  return n_lines;
}

void
mcp_log_sink_write (const char *text, gsize length, McpLogUrgency urgency)
{
  int saved_errno = errno;

  if (length == 0)
    return;

  /* A forked child has no thread, and the mutex may have been held when it was made. */
  if (urgency != MCP_LOG_URGENCY_BATCHED && getpid () != sink.pid)
    {
      mcp_descriptor_write (&sink.output, text, length);
      return;
    }

  g_mutex_lock (&sink.mutex);

  if (urgency == MCP_LOG_URGENCY_FATAL)
    {
      if (sink.dropped > 0)
        report_loss_locked ();
      enqueue_locked (text, length, TRUE);
    }
  else if (sink.dropped > 0 || sink.queue.length >= QUEUE_LIMIT)
    sink.dropped += MAX (count_lines (text, length), sink.dropped == 0);
  else
    enqueue_locked (text, length, urgency != MCP_LOG_URGENCY_RAW);

  if (!sink.stalled && (urgency != MCP_LOG_URGENCY_BATCHED || sink.queue.length >= BATCH_SIZE))
    write_locked ();
  if (sink.queue.length > 0 && sink.thread_rests)
    wake_thread_locked ();

  g_mutex_unlock (&sink.mutex);
  errno = saved_errno;
}

gboolean
mcp_log_sink_capture_stdout (GError **error)
{
  int fds[2];

  /* Not g_unix_open_pipe(): current GLib logs to stdout about the flag that 2.74 needs. */
  if (pipe2 (fds, O_CLOEXEC) < 0)
    {
      int code = errno;

      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      return FALSE;
    }

  g_unix_set_fd_nonblocking (fds[0], TRUE, NULL);
  dup2 (fds[1], STDOUT_FILENO);
  close (fds[1]);

  g_mutex_lock (&sink.stdout_mutex);
  g_mutex_lock (&sink.mutex);
  sink.stdout_fd = fds[0];
  wake_thread_locked ();
  g_mutex_unlock (&sink.mutex);
  g_mutex_unlock (&sink.stdout_mutex);

  setvbuf (stdout, NULL, _IOLBF, 0);
  return TRUE;
}

void
mcp_log_sink_flush (double seconds)
{
  gint64 deadline = g_get_monotonic_time () + mcp_seconds_to_span (seconds);

  if (g_atomic_pointer_get (&sink.hooks) == NULL || getpid () != sink.pid)
    return;

  if (sink.stdout_fd >= 0 && ftrylockfile (stdout) == 0)
    {
      fflush (stdout);
      funlockfile (stdout);
    }
  relay_stdout ();

  for (;;)
    {
      struct pollfd fd = { sink.output.fd, POLLOUT };
      gint64 left = deadline - g_get_monotonic_time ();
      gboolean done;

      g_mutex_lock (&sink.mutex);
      write_locked ();
      done = sink.queue.length == 0;
      g_mutex_unlock (&sink.mutex);

      if (done || left <= 0)
        return;
      poll (&fd, 1, MIN (left / 1000 + 1, G_MAXINT));
    }
}
