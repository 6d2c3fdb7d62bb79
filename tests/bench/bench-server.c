/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Plain poll() and hand-made requests, so that the driver is not what is measured. */

#include "bench-server.h"

#include "json/mcp-json-private.h"

#include <errno.h>
#include <gio/gfiledescriptorbased.h>
#include <glib-unix.h>
#include <math.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#define HUNG_MS 30000
#define READ_SIZE 65536
#define STAMP_SIZE 10

#define CLIENT_INFO "{\"name\":\"bench\",\"version\":\"1\"}"
#define STATELESS_META                                                     \
  "\"_meta\":{\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\"," \
  "\"io.modelcontextprotocol/clientInfo\":" CLIENT_INFO ","                \
  "\"io.modelcontextprotocol/clientCapabilities\":{}}"

struct _BenchServer
{
  GSubprocess *process;
  GPid pid;
  clockid_t cpu_clock;
  int to_server;
  int from_server;
  gboolean stateless;

  GString *unsent;
  gsize n_written;
  GString *received;
  gsize n_consumed;
  gsize n_scanned;

  guint next_id;
  GHashTable *pending; /* ids */
  GString *text;       /* starts with the id of a call, so that no two are the same */
};

static double
read_clock (clockid_t clock)
{
  struct timespec time;

  return clock_gettime (clock, &time) == 0 ? (double) time.tv_sec + (double) time.tv_nsec / 1e9
                                           : NAN;
}

double
bench_now (void)
{
  return read_clock (CLOCK_MONOTONIC);
}

static gboolean
fail (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, message);

  return FALSE;
}

static gboolean
write_some (BenchServer *self, GError **error)
{
  gssize length;

  if (self->unsent->len == 0)
    return TRUE;

  length = write (self->to_server, self->unsent->str + self->n_written,
                  self->unsent->len - self->n_written);
  if (length < 0)
    return errno == EAGAIN || fail (error, "it stopped reading");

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
  if (poll (fds, self->unsent->len > 0 ? 2 : 1, HUNG_MS) == 0)
    return fail (error, "it hung");
  if (fds[0].revents == 0)
    return TRUE;

  g_string_erase (self->received, 0, (gssize) self->n_consumed);
  self->n_scanned -= self->n_consumed;
  self->n_consumed = 0;

  g_string_set_size (self->received, kept + READ_SIZE);
  length = read (self->from_server, self->received->str + kept, READ_SIZE);
  g_string_set_size (self->received, kept + MAX (length, 0));

  return length > 0 || fail (error, "it closed its output");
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
refuse (const char *line, gsize length, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "wrong reply: %.*s", (int) MIN (length, 300),
               line);

  return FALSE;
}

static gboolean
shake_hands (BenchServer *self, GError **error)
{
  g_autoptr (McpJsonDocument) reply = NULL;
  const char *line;
  gsize length;

  g_string_append (self->unsent, "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":");
  g_string_append (self->unsent,
                   self->stateless
                       ? "\"server/discover\",\"params\":{" STATELESS_META "}}\n"
                       : "\"initialize\",\"params\":{\"protocolVersion\":\"2025-11-25\","
                         "\"capabilities\":{},\"clientInfo\":" CLIENT_INFO "}}\n");

  while ((line = next_line (self, &length)) == NULL)
    if (!exchange (self, error))
      return FALSE;

  reply = mcp_json_document_parse (line, length, MCP_JSON_FLAGS_NONE, 0, NULL);
  if (reply == NULL || mcp_json_get (mcp_json_document_get_root (reply), "result") == NULL)
    return refuse (line, length, error);

  if (!self->stateless)
    g_string_append (self->unsent,
                     "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");

  return TRUE;
}

BenchServer *
bench_server_start (char **argv, gboolean stateless, GError **error)
{
  g_autoptr (BenchServer) self = NULL;
  const char *identifier;
  GSubprocess *process =
      g_subprocess_newv ((const char *const *) argv,
                         G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                             G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                         error);

  if (process == NULL)
    return NULL;

  self = g_new0 (BenchServer, 1);
  self->process = process;
  self->stateless = stateless;
  self->to_server = g_file_descriptor_based_get_fd (
      G_FILE_DESCRIPTOR_BASED (g_subprocess_get_stdin_pipe (process)));
  self->from_server = g_file_descriptor_based_get_fd (
      G_FILE_DESCRIPTOR_BASED (g_subprocess_get_stdout_pipe (process)));
  self->unsent = g_string_new (NULL);
  self->received = g_string_new (NULL);
  self->text = g_string_new (NULL);
  self->pending = g_hash_table_new (NULL, NULL);
  self->next_id = 1;

  if (!g_unix_set_fd_nonblocking (self->to_server, TRUE, error) || !shake_hands (self, error))
    return NULL;

  identifier = g_subprocess_get_identifier (process);
  self->pid = identifier != NULL ? (GPid) g_ascii_strtoll (identifier, NULL, 10) : 0;
  if (self->pid == 0 || clock_getcpuclockid (self->pid, &self->cpu_clock) != 0)
    {
      fail (error, "it exited");
      return NULL;
    }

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
  g_string_free (self->text, TRUE);
  g_hash_table_unref (self->pending);
  g_free (self);
}

static void
stamp_text (BenchServer *self, guint id)
{
  for (int i = STAMP_SIZE - 1; i >= 0; i--, id /= 10)
    self->text->str[i] = (char) ('0' + id % 10);
}

static void
queue_call (BenchServer *self)
{
  GString *out = self->unsent;
  guint id = self->next_id++;

  g_hash_table_add (self->pending, GUINT_TO_POINTER (id));
  stamp_text (self, id);

  MCP_JSON_APPEND (out, "{\"jsonrpc\":\"2.0\",\"id\":");
  mcp_json_write_integer (out, id);
  MCP_JSON_APPEND (out, ",\"method\":\"tools/call\",\"params\":{");
  if (self->stateless)
    MCP_JSON_APPEND (out, STATELESS_META ",");
  MCP_JSON_APPEND (out, "\"name\":\"echo\",\"arguments\":{\"text\":\"");
  mcp_json_append (out, self->text->str, self->text->len);
  MCP_JSON_APPEND (out, "\"}}}\n");
}

static gboolean
check_reply (BenchServer *self, const char *line, gsize length)
{
  g_autoptr (McpJsonDocument) reply =
      mcp_json_document_parse (line, length, MCP_JSON_FLAGS_NONE, 0, NULL);
  McpJson *root = reply != NULL ? mcp_json_document_get_root (reply) : NULL;
  McpJson *result = mcp_json_get (root, "result");
  McpJson *content = mcp_json_get (result, "content");
  gint64 id;

  if (!mcp_json_as_integer (mcp_json_get (root, "id"), &id) ||
      !g_hash_table_remove (self->pending, GUINT_TO_POINTER (id)) ||
      mcp_json_get_boolean (result, "isError") || !mcp_json_is (content, MCP_JSON_ARRAY) ||
      content->length != 1)
    return FALSE;

  stamp_text (self, (guint) id);

  return g_strcmp0 (mcp_json_get_string (content->children, "text"), self->text->str) == 0;
}

gboolean
bench_server_run (BenchServer *self, const BenchLoad *load, BenchOutcome *outcome, GError **error)
{
  double cpu_start;
  double start;
  double sent_at = 0;
  guint sent = 0;

  g_string_set_size (self->text, load->text_size);
  memset (self->text->str, 'x', load->text_size);
  cpu_start = read_clock (self->cpu_clock);
  start = bench_now ();

  for (;;)
    {
      gboolean in_time = sent == 0 || bench_now () - start < load->max_seconds;
      const char *line;
      gsize length;

      for (;
           in_time && sent < load->max_calls && g_hash_table_size (self->pending) < load->in_flight;
           sent++)
        {
          queue_call (self);
          if (load->latencies != NULL)
            sent_at = bench_now ();
        }

      if (g_hash_table_size (self->pending) == 0)
        break;
      if (!exchange (self, error))
        return FALSE;

      while ((line = next_line (self, &length)) != NULL)
        {
          if (load->latencies != NULL)
            g_array_append_vals (load->latencies, &(double){ bench_now () - sent_at }, 1);
          if (!check_reply (self, line, length))
            return refuse (line, length, error);
        }
    }

  outcome->calls = sent;
  outcome->seconds = bench_now () - start;
  outcome->cpu_seconds = read_clock (self->cpu_clock) - cpu_start;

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
