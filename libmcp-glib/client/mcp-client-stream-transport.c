/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-stream-transport-private.h"

#include "client/mcp-local-server-private.h"
#include "runtime/mcp-pipe-reader-private.h"
#include "runtime/mcp-tail-private.h"
#include "transport/mcp-channel-private.h"

#include <gio/gunixoutputstream.h>
#include <sys/ioctl.h>

/* A dying child's pipes close a moment before its status can be had. */
#define EXIT_GRACE_SECONDS 0.075
#define MAX_EXIT_GRACES 40
/* From end of input to SIGTERM. */
#define CLOSE_PATIENCE_SECONDS 2.0
#define TAIL_LINES 10
#define TAIL_BYTES 4096
#define MAX_BACKLOG (64 * 1024 * 1024)
/* In /proc/PID/stat, counted from the name. */
#define STAT_FLAGS_FIELD 7
#define PF_EXITING 0x4

typedef enum
{
  STATE_IDLE,
  STATE_OPENING,
  STATE_RUNNING,
  STATE_BREAKING, /* one direction has ended */
  STATE_BROKEN,
  STATE_CLOSING,
  STATE_CLOSED,
} State;

struct _McpClientStreamTransport
{
  McpClientTransport parent_instance;

  GIOStream *stream; /* until it is started */
  McpServer *server;
  McpStreamOpener opener;
  char *name;
  GCancellable *opening;
  GQueue unsent; /* the messages that wait for that */
  GStrv argv;
  GStrv envp;
  char *cwd;

  State state;
  McpChannel *channel;
  McpChild *child;
  McpPipeReader *errors;
  McpTail *tail;
  McpTimer timer;
  gsize sent; /* bytes, to this child */
  guint graces;
  char *break_reason;
};

G_DEFINE_FINAL_TYPE (McpClientStreamTransport,
                     mcp_client_stream_transport,
                     MCP_TYPE_CLIENT_TRANSPORT)

static void
drop_channel (McpClientStreamTransport *self)
{
  mcp_timer_stop (&self->timer);
  if (self->channel != NULL)
    mcp_channel_close (self->channel);
  g_clear_pointer (&self->channel, mcp_channel_unref);
}

static void
drop_child (McpClientStreamTransport *self)
{
  if (self->child != NULL)
    g_signal_handlers_disconnect_by_data (self->child, self);
  g_clear_object (&self->child);
  g_clear_pointer (&self->errors, mcp_pipe_reader_free);
  g_clear_pointer (&self->tail, mcp_tail_free);
}

static void
start_timer (McpClientStreamTransport *self, double seconds, McpTimerFunc func)
{
  mcp_timer_start (&self->timer, self->parent_instance.timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);
}

/* Receiving */

static void
report_unreadable (McpClientStreamTransport *self, const char *text, gsize length, const char *why)
{
  McpClientTransport *base = &self->parent_instance;
  g_autoptr (GString) id = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  /* Banners, logs and the server's own requests are no call's reply. */
  if (text[0] != '{' || g_strstr_len (text, MIN (length, 64), "\"method\"") != NULL ||
      (g_strstr_len (text, MIN (length, 256), "\"jsonrpc\"") == NULL &&
       !g_str_has_prefix (text, "{\"result\"")))
    {
      g_debug ("Skipped a line from the server: %s", why);
      return;
    }

  mcp_json_salvage_id (text, length, id);
  error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                       "The server's reply cannot be read: %s", why);
  base->events->failed (base->client, g_ascii_strtoll (id->str, NULL, 10), error, NULL);
}

static void
on_line (const char *line, gsize length, gpointer user_data)
{
  McpClientTransport *base = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document = NULL;
  const char *start;

  document = mcp_json_document_parse (line, length, MCP_JSON_FLAGS_NONE, 0, &error);

  /* Noise without a newline sticks to the front of the next message. */
  if (document == NULL && line[0] != '{' && (start = strstr (line, "{\"")) != NULL)
    document =
        mcp_json_document_parse (start, length - (start - line), MCP_JSON_FLAGS_NONE, 0, NULL);

  if (document != NULL)
    base->events->received (base->client, document, 0);
  else
    report_unreadable (user_data, line, length, error->message);
}

static void
on_oversize (const char *head, gsize length, gpointer user_data)
{
  McpClientTransport *base = user_data;
  g_autofree char *start = g_strndup (head, MIN (length, 1024));
  g_autofree char *why =
      g_strdup_printf ("it passes the limit of %" G_GSIZE_FORMAT " bytes", base->max_message_size);

  report_unreadable (user_data, start, strlen (start), why);
}

static void
on_stderr_line (const char *line, gsize length, gpointer user_data)
{
  McpClientStreamTransport *self = user_data;
  McpClientTransport *base = user_data;

  mcp_tail_append (self->tail, line, length);
  mcp_tail_append (self->tail, "\n", 1);
  base->events->stderr_line (base->client, line);
}

/* Breaking */

static gboolean
is_connected (McpClientStreamTransport *self)
{
  return self->state == STATE_RUNNING || self->state == STATE_BREAKING;
}

static GError *
describe_break (McpClientStreamTransport *self)
{
  g_autofree char *what = NULL;
  g_autofree char *tail = mcp_client_stream_transport_dup_stderr_tail (self);
  gboolean has_tail = tail != NULL && tail[0] != '\0';

  if (self->child != NULL && mcp_child_has_exited (self->child))
    what = mcp_child_describe_status (self->child);

  if (self->child != NULL && mcp_child_get_error (self->child) != NULL)
    return g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE, "The server %s", what);

  return g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED, "The server %s%s%s",
                      what != NULL ? what : self->break_reason,
                      has_tail ? ". Its last lines on stderr:\n" : "", has_tail ? tail : "");
}

static void
report_break (McpClientStreamTransport *self)
{
  McpClientTransport *base = &self->parent_instance;
  g_autoptr (McpChannel) channel = mcp_channel_ref (self->channel);
  g_autoptr (GError) error = NULL;

  /* What was already written comes first. The client may react to it by closing or restarting. */
  mcp_channel_read_remaining (channel);
  if (!is_connected (self) || self->channel != channel)
    return;

  self->state = STATE_BROKEN;
  drop_channel (self);
  if (self->child != NULL)
    {
      mcp_pipe_reader_flush (self->errors);
      mcp_child_terminate (self->child, 0);
    }

  error = describe_break (self);
  base->events->broken (base->client, error);
}

/* Whether the kernel is taking the process down, or has done so. */
static gboolean
process_is_exiting (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *stat = NULL;
  g_auto (GStrv) fields = NULL;
  const char *name_end;

  if (!g_file_get_contents (path, &stat, NULL, NULL) || (name_end = strrchr (stat, ')')) == NULL)
    return TRUE;

  fields = g_strsplit (name_end, " ", STAT_FLAGS_FIELD + 2);
  return g_strv_length (fields) > STAT_FLAGS_FIELD &&
         (g_ascii_strtoull (fields[STAT_FLAGS_FIELD], NULL, 10) & PF_EXITING) != 0;
}

static void
on_grace_over (gpointer user_data)
{
  McpClientStreamTransport *self = user_data;

  if (self->child != NULL && self->graces++ < MAX_EXIT_GRACES &&
      process_is_exiting (mcp_child_get_pid (self->child)))
    start_timer (self, EXIT_GRACE_SECONDS, on_grace_over);
  else
    report_break (self);
}

static void
finish_closing (gpointer user_data)
{
  McpClientStreamTransport *self = user_data;
  McpClientTransport *base = &self->parent_instance;

  self->state = STATE_CLOSED;
  drop_channel (self);
  if (self->errors != NULL && mcp_child_has_ended (self->child))
    {
      mcp_pipe_reader_flush (self->errors);
      g_clear_pointer (&self->errors, mcp_pipe_reader_free);
    }
  base->events->closed (base->client);
}

static void
begin_breaking (McpClientStreamTransport *self, const char *what, const GError *error)
{
  if (self->state == STATE_CLOSING && self->child == NULL)
    finish_closing (self);
  if (self->state != STATE_RUNNING)
    return;

  self->state = STATE_BREAKING;
  self->graces = 0;
  g_free (self->break_reason);
  self->break_reason =
      error != NULL ? g_strdup_printf ("%s (%s)", what, error->message) : g_strdup (what);
  start_timer (self, self->child != NULL ? EXIT_GRACE_SECONDS : 0, on_grace_over);
}

static void
on_input_ended (const GError *error, gpointer user_data)
{
  McpClientStreamTransport *self = user_data;

  begin_breaking (self, self->child != NULL ? "closed its output" : "closed the connection", error);
}

static void
on_output_failed (const GError *error, gpointer user_data)
{
  McpClientStreamTransport *self = user_data;

  begin_breaking (self, self->child != NULL ? "closed its input" : "closed the connection", NULL);
}

static void
on_flushed (gpointer user_data)
{
  McpClientStreamTransport *self = user_data;

  if (self->state == STATE_CLOSING && self->child == NULL)
    finish_closing (self);
}

static void
on_child_exited (McpChild *child, McpClientStreamTransport *self)
{
  if (is_connected (self))
    report_break (self);
}

static void
on_child_ended (McpChild *child, McpClientStreamTransport *self)
{
  if (self->state == STATE_CLOSING)
    finish_closing (self);
}

/* The transport */

static GIOStream *
spawn (McpClientStreamTransport *self, GError **error)
{
  McpChildOptions options = {
    .argv = (const char *const *) self->argv,
    .environment = (const char *const *) self->envp,
    .cwd = self->cwd,
  };
  g_autoptr (GError) cause = NULL;
  McpChild *child = mcp_child_spawn (&options, &cause);

  if (child == NULL)
    {
      g_set_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                   "The server cannot be started: %s", cause->message);
      return NULL;
    }

  drop_channel (self);
  drop_child (self);
  self->child = child;
  self->tail = mcp_tail_new (TAIL_LINES, TAIL_BYTES);
  self->errors = mcp_pipe_reader_new_for_lines (mcp_child_get_stderr (child), on_stderr_line, self);
  g_signal_connect (child, "exited", G_CALLBACK (on_child_exited), self);
  g_signal_connect (child, "ended", G_CALLBACK (on_child_ended), self);
  return g_simple_io_stream_new (mcp_child_get_stdout (child), mcp_child_get_stdin (child));
}

static void
run (McpClientStreamTransport *self, GIOStream *stream)
{
  static const McpChannelCallbacks callbacks = {
    .line = on_line,
    .oversize = on_oversize,
    .input_ended = on_input_ended,
    .output_failed = on_output_failed,
    .flushed = on_flushed,
  };

  self->channel =
      mcp_channel_new (stream, self->parent_instance.max_message_size, &callbacks, self);
  self->state = STATE_RUNNING;
  self->sent = 0;
}

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpClientStreamTransport *self = MCP_CLIENT_STREAM_TRANSPORT (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) stream = g_task_propagate_pointer (G_TASK (result), &error);

  if (self->state != STATE_OPENING)
    return;

  if (stream == NULL)
    {
      self->state = STATE_BROKEN;
      self->parent_instance.events->broken (self->parent_instance.client, error);
      return;
    }

  run (self, stream);
  while (self->unsent.length > 0)
    {
      g_autofree char *message = g_queue_pop_head (&self->unsent);

      mcp_channel_send (self->channel, message, strlen (message));
    }
}

static gboolean
mcp_client_stream_transport_start (McpClientTransport *base, GError **error)
{
  McpClientStreamTransport *self = MCP_CLIENT_STREAM_TRANSPORT (base);
  g_autoptr (GIOStream) stream = NULL;

  if (self->opener != NULL)
    {
      g_autoptr (GTask) task = g_task_new (self, self->opening, on_opened, NULL);

      self->state = STATE_OPENING;
      self->opener (self->name, task);
      return TRUE;
    }

  if (self->argv != NULL)
    stream = spawn (self, error);
  else if (self->server != NULL)
    stream = mcp_local_server_connect (self->server, error);
  else
    stream = g_steal_pointer (&self->stream);

  if (stream != NULL)
    run (self, stream);
  return stream != NULL;
}

static gboolean
mcp_client_stream_transport_is_starting (McpClientTransport *base)
{
  McpClientStreamTransport *self = MCP_CLIENT_STREAM_TRANSPORT (base);
  GUnixOutputStream *input;
  int unread;

  if (self->child == NULL || self->state != STATE_RUNNING)
    return self->state == STATE_OPENING;

  input = G_UNIX_OUTPUT_STREAM (mcp_child_get_stdin (self->child));
  return ioctl (g_unix_output_stream_get_fd (input), FIONREAD, &unread) == 0 &&
         unread + mcp_channel_get_backlog (self->channel) >= self->sent;
}

static gboolean
mcp_client_stream_transport_restart (McpClientTransport *base)
{
  return MCP_CLIENT_STREAM_TRANSPORT (base)->argv != NULL &&
         mcp_client_stream_transport_start (base, NULL);
}

static gboolean
mcp_client_stream_transport_send (McpClientTransport *base,
                                  const McpOutgoing *message,
                                  GError **error)
{
  McpClientStreamTransport *self = MCP_CLIENT_STREAM_TRANSPORT (base);

  if (self->state == STATE_OPENING)
    {
      g_queue_push_tail (&self->unsent, g_strndup (message->text, message->length));
      return TRUE;
    }

  if (self->channel == NULL || mcp_channel_get_backlog (self->channel) > MAX_BACKLOG)
    {
      g_set_error (
          error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
          "The server does not read its input, and %d MiB is the most that may wait for it",
          MAX_BACKLOG >> 20);
      return FALSE;
    }

  mcp_channel_send (self->channel, message->text, message->length);
  self->sent += message->length + 1;
  return TRUE;
}

static void
mcp_client_stream_transport_close (McpClientTransport *base, gboolean now)
{
  McpClientStreamTransport *self = MCP_CLIENT_STREAM_TRANSPORT (base);
  double patience = now ? 0 : CLOSE_PATIENCE_SECONDS;

  self->state = STATE_CLOSING;
  g_cancellable_cancel (self->opening);
  g_clear_object (&self->stream);
  if (now)
    drop_channel (self);

  if (self->child != NULL && !mcp_child_has_ended (self->child))
    {
      if (self->channel != NULL)
        mcp_channel_close_output (self->channel);
      mcp_child_terminate (self->child, patience);
      /* For a process that the kernel cannot even kill. */
      start_timer (self, patience + 5 * MCP_CHILD_DEFAULT_KILL_TIMEOUT, finish_closing);
    }
  else if (self->channel != NULL && mcp_channel_get_backlog (self->channel) > 0)
    start_timer (self, patience, finish_closing);
  else
    finish_closing (self);
}

static void
mcp_client_stream_transport_finalize (GObject *object)
{
  McpClientStreamTransport *self = MCP_CLIENT_STREAM_TRANSPORT (object);

  drop_channel (self);
  drop_child (self);
  g_clear_object (&self->stream);
  g_clear_object (&self->server);
  g_clear_object (&self->opening);
  g_queue_clear_full (&self->unsent, g_free);
  g_free (self->name);
  g_strfreev (self->argv);
  g_strfreev (self->envp);
  g_free (self->cwd);
  g_free (self->break_reason);

  G_OBJECT_CLASS (mcp_client_stream_transport_parent_class)->finalize (object);
}

static void
mcp_client_stream_transport_class_init (McpClientStreamTransportClass *klass)
{
  McpClientTransportClass *transport_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = mcp_client_stream_transport_finalize;
  transport_class->start = mcp_client_stream_transport_start;
  transport_class->is_starting = mcp_client_stream_transport_is_starting;
  transport_class->restart = mcp_client_stream_transport_restart;
  transport_class->send = mcp_client_stream_transport_send;
  transport_class->close = mcp_client_stream_transport_close;
}

static void
mcp_client_stream_transport_init (McpClientStreamTransport *self)
{
}

McpClientTransport *
mcp_client_stream_transport_new (GIOStream *stream)
{
  McpClientStreamTransport *self = g_object_new (MCP_TYPE_CLIENT_STREAM_TRANSPORT, NULL);

  self->stream = g_object_ref (stream);
  return &self->parent_instance;
}

McpClientTransport *
mcp_client_stream_transport_new_for_opener (McpStreamOpener opener, const char *name)
{
  McpClientStreamTransport *self = g_object_new (MCP_TYPE_CLIENT_STREAM_TRANSPORT, NULL);

  self->opener = opener;
  self->name = g_strdup (name);
  self->opening = g_cancellable_new ();
  return &self->parent_instance;
}

McpClientTransport *
mcp_client_stream_transport_new_for_server (McpServer *server)
{
  McpClientStreamTransport *self = g_object_new (MCP_TYPE_CLIENT_STREAM_TRANSPORT, NULL);

  self->server = g_object_ref (server);
  return &self->parent_instance;
}

McpClientTransport *
mcp_client_stream_transport_new_for_command (const char *const *argv,
                                             const char *const *envp,
                                             const char *cwd)
{
  McpClientStreamTransport *self = g_object_new (MCP_TYPE_CLIENT_STREAM_TRANSPORT, NULL);

  self->argv = g_strdupv ((char **) argv);
  self->envp = g_strdupv ((char **) envp);
  self->cwd = g_strdup (cwd);
  return &self->parent_instance;
}

McpChild *
mcp_client_stream_transport_get_child (McpClientStreamTransport *self)
{
  return self->child;
}

char *
mcp_client_stream_transport_dup_stderr_tail (McpClientStreamTransport *self)
{
  return self->tail != NULL ? g_strchomp (mcp_tail_dup_text (self->tail, NULL, NULL)) : NULL;
}
