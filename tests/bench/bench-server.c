/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plain poll(), so that the driver is not what is measured. */

#include "bench-server.h"

#include "bench-calls.h"

#include <errno.h>
#include <gio/gfiledescriptorbased.h>
#include <glib-unix.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

#define READ_SIZE 65536

struct _BenchServer
{
  GSubprocess *process;
  GPid pid;
  clockid_t cpu_clock;
  int to_server;
  int from_server;
  BenchCalls calls;

  GString *unsent;
  gsize n_written;
  GString *received;
  gsize n_consumed;
  gsize n_scanned;
};

static gboolean
write_some (BenchServer *self, GError **error)
{
  gssize length;

  if (self->unsent->len == 0)
    return TRUE;

  length = write (self->to_server, self->unsent->str + self->n_written,
                  self->unsent->len - self->n_written);
  if (length < 0)
    return errno == EAGAIN || bench_fail (error, "it stopped reading");

  self->n_written += length;
  if (self->n_written == self->unsent->len)
    self->n_written = g_string_truncate (self->unsent, 0)->len;

  return TRUE;
}

/* Writes what it can, then waits until it can read or write some more. */
static gboolean
exchange (BenchServer *self, GError **error)
{
  struct pollfd fds[] = { { self->from_server, POLLIN }, { self->to_server, POLLOUT } };
  gsize kept = self->received->len - self->n_consumed;
  gssize length;

  if (!write_some (self, error))
    return FALSE;
  if (poll (fds, self->unsent->len > 0 ? 2 : 1, BENCH_HUNG_MS) == 0)
    return bench_fail (error, "it hung");
  if (fds[0].revents == 0)
    return TRUE;

  g_string_erase (self->received, 0, (gssize) self->n_consumed);
  self->n_scanned -= self->n_consumed;
  self->n_consumed = 0;

  g_string_set_size (self->received, kept + READ_SIZE);
  length = read (self->from_server, self->received->str + kept, READ_SIZE);
  g_string_set_size (self->received, kept + MAX (length, 0));

  return length > 0 || bench_fail (error, "it closed its output");
}

static const char *
next_line (BenchServer *self, gsize *length)
{
  const char *line = self->received->str + self->n_consumed;
  const char *end =
      memchr (self->received->str + self->n_scanned, '\n', self->received->len - self->n_scanned);

  if (end == NULL)
    {
      self->n_scanned = self->received->len;
      return NULL;
    }

  *length = end - line;
  self->n_scanned = self->n_consumed += *length + 1;

  return line;
}

static gboolean
shake_hands (BenchServer *self, GError **error)
{
  const char *line;
  gsize length;

  bench_calls_write_greeting (&self->calls, self->unsent);
  while ((line = next_line (self, &length)) == NULL)
    if (!exchange (self, error))
      return FALSE;

  if (!bench_calls_check_greeting (line, length, error))
    return FALSE;

  if (!self->calls.stateless)
    g_string_append (self->unsent,
                     "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");

  return TRUE;
}

BenchServer *
bench_server_start (char **argv, gboolean stateless, GError **error)
{
  g_autoptr (BenchServer) self = NULL;
  /* INHERIT_FDS lets GLib use posix_spawn(). A fork() of this process, with all its buffers, takes
   * longer than a native server's whole start. Every descriptor of ours closes on exec. */
  GSubprocess *process =
      g_subprocess_newv ((const char *const *) argv,
                         G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                             G_SUBPROCESS_FLAGS_STDERR_SILENCE | G_SUBPROCESS_FLAGS_INHERIT_FDS,
                         error);

  if (process == NULL)
    return NULL;

  self = g_new0 (BenchServer, 1);
  self->process = process;
  self->to_server = g_file_descriptor_based_get_fd (
      G_FILE_DESCRIPTOR_BASED (g_subprocess_get_stdin_pipe (process)));
  self->from_server = g_file_descriptor_based_get_fd (
      G_FILE_DESCRIPTOR_BASED (g_subprocess_get_stdout_pipe (process)));
  self->unsent = g_string_new (NULL);
  self->received = g_string_new (NULL);
  bench_calls_init (&self->calls, stateless);

  if (!g_unix_set_fd_nonblocking (self->to_server, TRUE, error) || !shake_hands (self, error) ||
      !bench_find_process (process, &self->pid, &self->cpu_clock, error))
    return NULL;

  return g_steal_pointer (&self);
}

void
bench_server_stop (BenchServer *self)
{
  g_subprocess_force_exit (self->process);
  g_subprocess_wait (self->process, NULL, NULL);
  g_object_unref (self->process);
  g_string_free (self->unsent, TRUE);
  g_string_free (self->received, TRUE);
  bench_calls_clear (&self->calls);
  g_free (self);
}

void
bench_server_add_sleepers (BenchServer *self, guint count)
{
  for (guint i = 0; i < count; i++)
    bench_calls_write_sleep (&self->calls, self->unsent);
}

gboolean
bench_server_run (BenchServer *self, const BenchLoad *load, BenchOutcome *outcome, GError **error)
{
  double cpu_start;
  double start;
  double sent_at = 0;
  guint sent = 0;

  bench_calls_set_text_size (&self->calls, load->text_size);
  cpu_start = bench_read_clock (self->cpu_clock);
  start = bench_now ();

  for (;;)
    {
      gboolean in_time = sent == 0 || bench_now () - start < load->max_seconds;
      const char *line;
      gsize length;

      for (; in_time && sent < load->max_calls &&
             g_hash_table_size (self->calls.pending) < load->in_flight;
           sent++)
        {
          bench_calls_write_echo (&self->calls, self->unsent);
          if (load->latencies != NULL)
            sent_at = bench_now ();
        }

      if (g_hash_table_size (self->calls.pending) == 0)
        break;
      if (!exchange (self, error))
        return FALSE;

      while ((line = next_line (self, &length)) != NULL)
        {
          if (load->latencies != NULL)
            g_array_append_vals (load->latencies, &(double){ bench_now () - sent_at }, 1);
          if (!bench_calls_check_echo (&self->calls, line, length, error))
            return FALSE;
        }
    }

  outcome->calls = sent;
  outcome->seconds = bench_now () - start;
  outcome->cpu_seconds = bench_read_clock (self->cpu_clock) - cpu_start;

  return TRUE;
}

double
bench_server_get_peak_memory (BenchServer *self)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/status", self->pid);
  g_autofree char *status = NULL;
  const char *line;

  if (!g_file_get_contents (path, &status, NULL, NULL) || !(line = strstr (status, "VmHWM:")))
    return NAN;

  return g_ascii_strtod (line + strlen ("VmHWM:"), NULL) * 1024;
}
