/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench-http.h"

#include "bench-calls.h"
#include "json/mcp-json-private.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#define RETRY_MICROSECONDS 20000
#define READ_SIZE 4096

struct _BenchHttp
{
  GSubprocess *process;
  clockid_t cpu_clock;
  struct sockaddr_in address;
  char *head; /* of every request, up to its length */
  BenchCalls calls;
  GString *body;
  GString *request;
};

typedef struct
{
  int fd;
  GString *received;
} Connection;

static gboolean
find_free_port (struct sockaddr_in *address, GError **error)
{
  int fd = socket (AF_INET, SOCK_STREAM, 0);
  socklen_t size = sizeof *address;
  gboolean found;

  address->sin_family = AF_INET;
  address->sin_addr.s_addr = htonl (INADDR_LOOPBACK);
  found = bind (fd, (struct sockaddr *) address, size) == 0 &&
          getsockname (fd, (struct sockaddr *) address, &size) == 0;
  close (fd);

  return found || bench_fail (error, "there is no free port");
}

static int
open_socket (BenchHttp *self)
{
  int fd = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

  if (connect (fd, (struct sockaddr *) &self->address, sizeof self->address) != 0)
    {
      close (fd);
      return -1;
    }

  setsockopt (fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  return fd;
}

static gboolean
wait_until_listening (BenchHttp *self, GError **error)
{
  double deadline = bench_now () + BENCH_HUNG_MS / 1000.0;

  while (bench_now () < deadline && g_subprocess_get_identifier (self->process) != NULL)
    {
      int fd = open_socket (self);

      if (fd >= 0)
        {
          close (fd);
          return TRUE;
        }
      g_usleep (RETRY_MICROSECONDS);
    }

  return bench_fail (error, "it did not listen");
}

BenchHttp *
bench_http_start (char **argv, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (BenchHttp) self = NULL;
  struct sockaddr_in address = { 0 };
  g_autofree char *port = NULL;
  g_auto (GStrv) command = NULL;
  GSubprocess *process;

  if (!find_free_port (&address, error))
    return NULL;

  port = g_strdup_printf ("%u", ntohs (address.sin_port));
  g_strv_builder_addv (builder, (const char **) argv);
  g_strv_builder_add_many (builder, "--http", port, NULL);
  command = g_strv_builder_end (builder);
  process = g_subprocess_newv (
      (const char *const *) command,
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, error);
  if (process == NULL)
    return NULL;

  self = g_new0 (BenchHttp, 1);
  self->process = process;
  self->address = address;
  self->head = g_strdup_printf ("POST /mcp HTTP/1.1\r\n"
                                "Host: 127.0.0.1:%s\r\n"
                                "Accept: application/json, text/event-stream\r\n"
                                "Content-Type: application/json\r\n"
                                "MCP-Protocol-Version: 2026-07-28\r\n"
                                "Mcp-Method: tools/call\r\n"
                                "Mcp-Name: echo\r\n"
                                "Content-Length: ",
                                port);
  self->body = g_string_new (NULL);
  self->request = g_string_new (NULL);
  bench_calls_init (&self->calls, TRUE);

  if (!wait_until_listening (self, error) ||
      !bench_find_process (process, NULL, &self->cpu_clock, error))
    return NULL;

  return g_steal_pointer (&self);
}

void
bench_http_stop (BenchHttp *self)
{
  g_subprocess_force_exit (self->process);
  g_subprocess_wait (self->process, NULL, NULL);
  g_object_unref (self->process);
  g_free (self->head);
  g_string_free (self->body, TRUE);
  g_string_free (self->request, TRUE);
  bench_calls_clear (&self->calls);
  g_free (self);
}

static void
connection_clear (gpointer data)
{
  Connection *self = data;

  close (self->fd);
  g_string_free (self->received, TRUE);
}

static gboolean
send_call (BenchHttp *self, Connection *connection, GError **error)
{
  GString *request = g_string_assign (self->request, self->head);

  bench_calls_write_echo (&self->calls, g_string_truncate (self->body, 0));
  mcp_json_write_integer (request, (gint64) self->body->len);
  MCP_JSON_APPEND (request, "\r\n\r\n");
  mcp_json_append (request, self->body->str, self->body->len);

  return write (connection->fd, request->str, request->len) == (gssize) request->len ||
         bench_fail (error, "it closed a connection");
}

/* Reads once. If that completes the response, checks it and leaves nothing received. */
static gboolean
receive (BenchHttp *self, Connection *connection, GError **error)
{
  static const char length_header[] = "\r\ncontent-length:";
  GString *response = connection->received;
  char data[READ_SIZE];
  gssize count = read (connection->fd, data, sizeof data);
  const char *body, *header;
  gsize length;

  if (count <= 0)
    return bench_fail (error, "it closed a connection");

  mcp_json_append (response, data, count);
  body = strstr (response->str, "\r\n\r\n");
  if (body == NULL)
    return TRUE;

  body += strlen ("\r\n\r\n");
  header = strcasestr (response->str, length_header);
  if (header == NULL || !g_str_has_prefix (response->str, "HTTP/1.1 200 "))
    return bench_refuse (response->str, response->len, error);

  length = response->str + response->len - body;
  if (length < g_ascii_strtoull (header + strlen (length_header), NULL, 10))
    return TRUE;
  if (!bench_calls_check_echo (&self->calls, body, length, error))
    return FALSE;

  g_string_truncate (response, 0);
  return TRUE;
}

gboolean
bench_http_run (BenchHttp *self, const BenchLoad *load, BenchOutcome *outcome, GError **error)
{
  g_autoptr (GArray) connections = g_array_new (FALSE, FALSE, sizeof (Connection));
  g_autofree struct pollfd *fds = g_new0 (struct pollfd, load->in_flight);
  double cpu_start, start;
  guint sent;

  /* New ones for each run: a server may close those that idle while the others take their turns. */
  g_array_set_clear_func (connections, connection_clear);
  for (guint i = 0; i < load->in_flight; i++)
    {
      fds[i] = (struct pollfd){ open_socket (self), POLLIN };
      if (fds[i].fd < 0)
        return bench_fail (error, "it refused a connection");
      g_array_append_vals (connections, &(Connection){ fds[i].fd, g_string_new (NULL) }, 1);
    }

  bench_calls_set_text_size (&self->calls, load->text_size);
  cpu_start = bench_read_clock (self->cpu_clock);
  start = bench_now ();

  for (sent = 0; sent < load->in_flight; sent++)
    if (!send_call (self, &g_array_index (connections, Connection, sent), error))
      return FALSE;

  while (g_hash_table_size (self->calls.pending) > 0)
    {
      gboolean in_time = bench_now () - start < load->max_seconds;

      if (poll (fds, load->in_flight, BENCH_HUNG_MS) == 0)
        return bench_fail (error, "it hung");

      for (guint i = 0; i < load->in_flight; i++)
        {
          Connection *connection = &g_array_index (connections, Connection, i);

          if (fds[i].revents == 0)
            continue;
          if (!receive (self, connection, error))
            return FALSE;
          if (connection->received->len > 0 || !in_time || sent >= load->max_calls)
            continue;
          if (!send_call (self, connection, error))
            return FALSE;
          sent++;
        }
    }

  outcome->calls = sent;
  outcome->seconds = bench_now () - start;
  outcome->cpu_seconds = bench_read_clock (self->cpu_clock) - cpu_start;

  return TRUE;
}
