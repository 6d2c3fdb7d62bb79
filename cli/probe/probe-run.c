/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "probe/probe-run.h"
#include "protocol/mcp-message-private.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>

#define MAX_LINE (64 * 1024 * 1024)
#define MAX_QUOTE 100
#define MAX_ERRORS 4096
#define MARKER_VARIABLE "MCP_GLIB_PROBE"
#define TICK_SECONDS 0.05
#define CLIENT_INFO "{\"name\":\"mcp-glib probe\",\"version\":\"" PACKAGE_VERSION "\"}"

void
mcp_probe_run_send_line (McpProbeRun *self, const char *line)
{
  mcp_channel_send (self->channel, line, strlen (line));
}

static void
send_message (McpProbeRun *self, const char *id, const char *method, const char *params)
{
  g_autoptr (GString) line = g_string_new (NULL);

  mcp_message_write_call (line, id, method, params);
  mcp_probe_run_send_line (self, line->str);
}

/* The id of a request is its place in the list, from 1. */
static McpProbeRequest *
send_request (McpProbeRun *self, const char *method, const char *params)
{
  McpProbeRequest *request = g_new0 (McpProbeRequest, 1);
  g_autofree char *id = g_strdup_printf ("%u", self->requests->len + 1);

  request->sent = g_get_monotonic_time ();
  g_ptr_array_add (self->requests, request);
  send_message (self, id, method, params);

  return request;
}

static gboolean
is_stateless (McpProbeRun *self)
{
  return mcp_revision_has (self->probe->revision, MCP_HAS_STATELESS);
}

static McpProbeRequest *
send_members (McpProbeRun *self, const char *method, const char *members)
{
  g_autoptr (GString) params = g_string_new ("{");

  g_string_append (params, members);
  if (is_stateless (self))
    g_string_append_printf (params,
                            "%s\"_meta\":{\"" MCP_META_PROTOCOL_VERSION "\":\"%s\","
                            "\"" MCP_META_CLIENT_CAPABILITIES "\":{},"
                            "\"" MCP_META_CLIENT_INFO "\":" CLIENT_INFO "}",
                            members[0] != '\0' ? "," : "",
                            mcp_revision_to_string (self->probe->revision));
  g_string_append_c (params, '}');

  return send_request (self, method, params->str);
}

McpProbeRequest *
mcp_probe_run_ping (McpProbeRun *self)
{
  return send_members (self, is_stateless (self) ? "server/discover" : "ping", "");
}

McpProbeRequest *
mcp_probe_run_list (McpProbeRun *self)
{
  return send_members (self, "tools/list", "");
}

McpProbeRequest *
mcp_probe_run_call (McpProbeRun *self)
{
  g_autoptr (GString) members = g_string_new ("\"name\":");

  mcp_json_write_string (members, self->probe->tool, -1);
  MCP_JSON_APPEND (members, ",\"arguments\":");
  mcp_json_write_node (members, self->probe->arguments);

  return send_members (self, "tools/call", members->str);
}

McpProbeRequest *
mcp_probe_run_send_invalid (McpProbeRun *self)
{
  return send_request (self, "tools/list", "3");
}

void
mcp_probe_run_cancel (McpProbeRun *self, McpProbeRequest *request)
{
  g_autofree char *params = NULL;
  guint index = 0;

  g_ptr_array_find (self->requests, request, &index);
  params = g_strdup_printf ("{\"requestId\":%u}", index + 1);
  send_message (self, NULL, "notifications/cancelled", params);
}

static void
answer_server (McpProbeRun *self, const McpMessage *message)
{
  g_autoptr (GString) id = g_string_new (NULL);
  g_autoptr (GString) reply = g_string_new (NULL);

  mcp_json_write (id, message->id);
  if (g_str_equal (message->method, "ping"))
    g_string_printf (reply, "{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{}}", id->str);
  else
    mcp_message_write_error (reply, self->probe->revision, id->str,
                             MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND, "Method not found", NULL);

  mcp_probe_run_send_line (self, reply->str);
}

static void
note_answer (McpProbeRun *self, const McpMessage *message)
{
  McpProbeRequest *request;
  gint64 id;

  if (!mcp_json_as_integer (message->id, &id) || id < 1 || id > self->requests->len)
    {
      self->n_stray_errors += message->kind == MCP_MESSAGE_ERROR;
      return;
    }

  request = self->requests->pdata[id - 1];
  request->answered = g_get_monotonic_time ();
  request->failed =
      message->kind == MCP_MESSAGE_ERROR || mcp_json_get_boolean (message->result, "isError");
}

static void
on_line (const char *line, gsize length, gpointer user_data)
{
  McpProbeRun *self = user_data;
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (line, length, MCP_JSON_FLAGS_NONE, MCP_JSON_MAX_DEPTH, NULL);
  McpMessage message = { MCP_MESSAGE_INVALID };

  if (document != NULL)
    mcp_message_read (&message, mcp_json_document_get_root (document));

  if (message.kind == MCP_MESSAGE_RESULT || message.kind == MCP_MESSAGE_ERROR)
    note_answer (self, &message);
  else if (message.kind == MCP_MESSAGE_REQUEST)
    answer_server (self, &message);
  else if (message.kind == MCP_MESSAGE_INVALID && self->probe->noise == NULL)
    self->probe->noise = g_utf8_make_valid (line, (gssize) MIN (length, MAX_QUOTE));
}

static void
on_output_ended (const GError *error, gpointer user_data)
{
  ((McpProbeRun *) user_data)->output_ended = TRUE;
}

static gboolean
on_errors (int fd, GIOCondition condition, gpointer user_data)
{
  McpProbeRun *self = user_data;
  char chunk[65536];
  gssize length = read (fd, chunk, sizeof chunk);

  if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
    {
      self->errors_source = 0;
      return G_SOURCE_REMOVE;
    }

  g_string_append_len (self->errors, chunk, MAX (length, 0));
  if (self->errors->len > MAX_ERRORS)
    g_string_erase (self->errors, 0, (gssize) (self->errors->len - MAX_ERRORS));

  return G_SOURCE_CONTINUE;
}

static void
on_exited (McpChild *child, gpointer user_data)
{
  mcp_channel_read_remaining (((McpProbeRun *) user_data)->channel);
}

static void
wake_up (gpointer user_data)
{
}

gboolean
mcp_probe_run_iterate (McpProbeRun *self, gint64 deadline)
{
  McpTimer tick = { 0 };

  if (g_get_monotonic_time () >= deadline || g_cancellable_is_cancelled (self->probe->cancellable))
    return FALSE;

  mcp_timer_start (&tick, self->timers, MIN (deadline, mcp_probe_deadline (TICK_SECONDS)), wake_up,
                   NULL);
  g_main_context_iteration (NULL, TRUE);
  mcp_timer_stop (&tick);

  return TRUE;
}

gboolean
mcp_probe_run_is_dead (McpProbeRun *self)
{
  return self->output_ended || mcp_child_has_exited (self->child);
}

gboolean
mcp_probe_run_wait (McpProbeRun *self, McpProbeRequest *request, double seconds)
{
  gint64 deadline = mcp_probe_deadline (seconds);

  while (request->answered == 0 && !mcp_probe_run_is_dead (self) &&
         mcp_probe_run_iterate (self, deadline))
    continue;

  return request->answered != 0;
}

char *
mcp_probe_run_describe_end (McpProbeRun *self)
{
  gint64 deadline = mcp_probe_deadline (MIN (self->probe->timeout, 1));
  g_autofree char *status = NULL;
  g_autofree char *errors = NULL;
  const char *last_line;

  while ((!mcp_child_has_exited (self->child) || self->errors_source != 0) &&
         mcp_probe_run_iterate (self, deadline))
    continue;

  if (!mcp_child_has_exited (self->child))
    status = g_strdup (_ ("The server closed its standard output"));
  else if (mcp_child_get_signal (self->child) != 0)
    status = g_strdup_printf (_ ("The server was killed by signal %d"),
                              mcp_child_get_signal (self->child));
  else
    status = g_strdup_printf (_ ("The server exited with status %d"),
                              mcp_child_get_exit_code (self->child));

  errors = g_strchomp (g_utf8_make_valid (self->errors->str, (gssize) self->errors->len));
  last_line = strrchr (errors, '\n') != NULL ? strrchr (errors, '\n') + 1 : errors;

  if (last_line[0] == '\0')
    return g_steal_pointer (&status);

  return g_strdup_printf ("%s (%.*s)", status, 2 * MAX_QUOTE, last_line);
}

static gboolean
shake_hands (McpProbeRun *self, GError **error)
{
  g_autofree char *members =
      g_strdup_printf ("\"protocolVersion\":\"%s\",\"capabilities\":{},\"clientInfo\":" CLIENT_INFO,
                       mcp_revision_to_string (self->probe->revision));
  McpProbeRequest *request =
      is_stateless (self) ? mcp_probe_run_ping (self) : send_members (self, "initialize", members);

  if (!mcp_probe_run_wait (self, request, self->probe->timeout) || request->failed)
    {
      g_autofree char *cause = mcp_probe_run_is_dead (self)
                                   ? mcp_probe_run_describe_end (self)
                                   : g_strdup (_ ("The server did not complete the handshake"));

      g_set_error_literal (error, MCP_CLI_ERROR, MCP_CLI_STATUS_UNREACHABLE, cause);
      return FALSE;
    }

  if (!is_stateless (self))
    send_message (self, NULL, "notifications/initialized", NULL);

  return TRUE;
}

McpProbeRun *
mcp_probe_run_new (McpProbe *probe, GError **error)
{
  static const McpChannelCallbacks callbacks = { .line = on_line,
                                                 .oversize = on_line,
                                                 .input_ended = on_output_ended };
  g_autofree char *marker = g_uuid_string_random ();
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), MARKER_VARIABLE, marker, TRUE);
  const McpChildOptions options = { .argv = probe->argv,
                                    .environment = (const char *const *) environment,
                                    .spare_survivors = TRUE };
  g_autoptr (McpChild) child = mcp_child_spawn (&options, error);
  g_autoptr (McpProbeRun) self = NULL;
  g_autoptr (GIOStream) stream = NULL;

  if (child == NULL || !mcp_child_wait_for_start (child, probe->timeout, error))
    return NULL;

  stream = g_simple_io_stream_new (mcp_child_get_stdout (child), mcp_child_get_stdin (child));

  self = g_new0 (McpProbeRun, 1);
  self->probe = probe;
  self->child = g_object_ref (child);
  self->channel = mcp_channel_new (stream, MAX_LINE, &callbacks, self);
  self->timers = mcp_timer_queue_new (NULL);
  self->marker = g_steal_pointer (&marker);
  self->requests = g_ptr_array_new_with_free_func (g_free);
  self->errors = g_string_new (NULL);
  self->errors_source = g_unix_fd_add (
      g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (mcp_child_get_stderr (child))), G_IO_IN,
      on_errors, self);
  g_signal_connect (child, "exited", G_CALLBACK (on_exited), self);

  return shake_hands (self, error) ? g_steal_pointer (&self) : NULL;
}

void
mcp_probe_run_free (McpProbeRun *self)
{
  g_signal_handlers_disconnect_by_data (self->child, self);
  mcp_channel_unref (self->channel);

  mcp_child_terminate (self->child, 0);
  while (!mcp_child_has_ended (self->child))
    g_main_context_iteration (NULL, TRUE);

  g_clear_handle_id (&self->errors_source, g_source_remove);
  g_object_unref (self->child);
  mcp_timer_queue_free (self->timers);
  g_ptr_array_unref (self->requests);
  g_string_free (self->errors, TRUE);
  g_free (self->marker);
  g_free (self);
}
