/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-command.h"

#include "runtime/mcp-child-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-number-private.h"
#include "runtime/mcp-pipe-reader-private.h"
#include "runtime/mcp-pipe-writer-private.h"
#include "runtime/mcp-tail-private.h"
#include "runtime/mcp-timer-private.h"

/**
 * McpCommand:
 *
 * One run of a program that cannot hang, flood or outlive its caller.
 *
 * Both outputs are read as they come, so the program never blocks on a full pipe. The end of each
 * is kept and the rest is counted. [method@Command.dup_output] gives it at any time, also after a
 * timeout or a cancellation.
 *
 * The program runs in a session of its own, without a terminal. When it times out or is cancelled,
 * and also when this process exits or is killed, all its descendants get `SIGTERM`, and `SIGKILL`
 * after [property@Command:kill-timeout]. When it exits by itself, that happens only to those in its
 * session, so a daemon that it started lives on.
 *
 * A small helper process starts the program, so a working directory on a dead network mount holds
 * up only this command.
 *
 * ```c
 * const char *argv[] = { "make", "check", NULL };
 * g_autoptr (McpCommand) command = mcp_command_new (argv);
 *
 * mcp_command_set_cwd (command, project_dir);
 * mcp_command_run_async (command, mcp_request_get_cancellable (request),
 *                        on_finished, g_object_ref (request));
 * ```
 *
 * Set the properties before running it, and use it from one thread. As with [class@Gio.Socket],
 * the process ignores `SIGPIPE` from the first run on.
 */

#define N_STREAMS 2
#define DEFAULT_MAX_LINES 2000
#define DEFAULT_MAX_BYTES 32768
#define MIN_KILL_TIMEOUT 0.001
#define MAX_UNREAD_INPUT (1024 * 1024)
#define START_PATIENCE 5.0

typedef struct
{
  McpCommand *command;
  McpPipeReader *reader;
  McpTail *tail;
} Output;

struct _McpCommand
{
  GObject parent_instance;

  GStrv argv;
  GStrv environment;
  char *cwd;
  GBytes *input;
  gboolean interactive;
  guint max_lines;
  guint max_bytes;
  double timeout;
  double kill_timeout;

  Output outputs[N_STREAMS];
  int exit_code;
  int signal_number;

  /* Only while it runs. The task keeps the command alive. */
  GTask *task;
  McpChild *child;
  McpPipeWriter *writer;
  GSource *cancellation;
  McpTimerQueue *timers;
  McpTimer deadline;
  GError *error;
};

typedef enum
{
  PROP_ARGV = 1,
  PROP_ENVIRONMENT,
  PROP_CWD,
  PROP_INPUT,
  PROP_INTERACTIVE,
  PROP_MAX_LINES,
  PROP_MAX_BYTES,
  PROP_TIMEOUT,
  PROP_KILL_TIMEOUT,
} McpCommandProperty;

static GParamSpec *properties[PROP_KILL_TIMEOUT + 1];
static guint started_signal;
static guint output_signal;

G_DEFINE_ENUM_TYPE (McpCommandStream,
                    mcp_command_stream,
                    G_DEFINE_ENUM_VALUE (MCP_COMMAND_STREAM_STDOUT, "stdout"),
                    G_DEFINE_ENUM_VALUE (MCP_COMMAND_STREAM_STDERR, "stderr"))

G_DEFINE_FINAL_TYPE (McpCommand, mcp_command, G_TYPE_OBJECT)

static void
mcp_command_finalize (GObject *object)
{
  McpCommand *self = MCP_COMMAND (object);

  g_strfreev (self->argv);
  g_strfreev (self->environment);
  g_free (self->cwd);
  g_clear_pointer (&self->input, g_bytes_unref);
  for (guint i = 0; i < N_STREAMS; i++)
    g_clear_pointer (&self->outputs[i].tail, mcp_tail_free);

  G_OBJECT_CLASS (mcp_command_parent_class)->finalize (object);
}

static void
mcp_command_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpCommand *self = MCP_COMMAND (object);

  switch ((McpCommandProperty) id)
    {
    case PROP_ARGV:
      g_value_set_boxed (value, self->argv);
      break;
    case PROP_ENVIRONMENT:
      g_value_set_boxed (value, self->environment);
      break;
    case PROP_CWD:
      g_value_set_string (value, self->cwd);
      break;
    case PROP_INPUT:
      g_value_set_boxed (value, self->input);
      break;
    case PROP_INTERACTIVE:
      g_value_set_boolean (value, self->interactive);
      break;
    case PROP_MAX_LINES:
      g_value_set_uint (value, self->max_lines);
      break;
    case PROP_MAX_BYTES:
      g_value_set_uint (value, self->max_bytes);
      break;
    case PROP_TIMEOUT:
      g_value_set_double (value, self->timeout);
      break;
    case PROP_KILL_TIMEOUT:
      g_value_set_double (value, self->kill_timeout);
      break;
    }
}

static void
mcp_command_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpCommand *self = MCP_COMMAND (object);

  switch ((McpCommandProperty) id)
    {
    case PROP_ARGV:
      self->argv = g_value_dup_boxed (value);
      break;
    case PROP_ENVIRONMENT:
      mcp_command_set_environment (self, g_value_get_boxed (value));
      break;
    case PROP_CWD:
      mcp_command_set_cwd (self, g_value_get_string (value));
      break;
    case PROP_INPUT:
      mcp_command_set_input (self, g_value_get_boxed (value));
      break;
    case PROP_INTERACTIVE:
      mcp_command_set_interactive (self, g_value_get_boolean (value));
      break;
    case PROP_MAX_LINES:
      mcp_command_set_max_lines (self, g_value_get_uint (value));
      break;
    case PROP_MAX_BYTES:
      mcp_command_set_max_bytes (self, g_value_get_uint (value));
      break;
    case PROP_TIMEOUT:
      mcp_command_set_timeout (self, g_value_get_double (value));
      break;
    case PROP_KILL_TIMEOUT:
      mcp_command_set_kill_timeout (self, g_value_get_double (value));
      break;
    }
}

static void
mcp_command_class_init (McpCommandClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = mcp_command_finalize;
  object_class->get_property = mcp_command_get_property;
  object_class->set_property = mcp_command_set_property;

  /**
   * McpCommand:argv:
   *
   * The program and its arguments. No shell sees them.
   */
  properties[PROP_ARGV] =
      g_param_spec_boxed ("argv", NULL, NULL, G_TYPE_STRV, flags | G_PARAM_CONSTRUCT_ONLY);

  /**
   * McpCommand:environment:
   *
   * The whole environment as `NAME=VALUE` strings, or `NULL` for that of this process. The program
   * is looked up in its `PATH`; if it has none, it gets that of this process.
   */
  properties[PROP_ENVIRONMENT] = g_param_spec_boxed ("environment", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * McpCommand:cwd:
   *
   * The working directory, or `NULL` for that of this process.
   */
  properties[PROP_CWD] = g_param_spec_string ("cwd", NULL, NULL, NULL, flags);

  /**
   * McpCommand:input:
   *
   * What the program reads on stdin, or `NULL` for nothing. It need not read all of it.
   */
  properties[PROP_INPUT] = g_param_spec_boxed ("input", NULL, NULL, G_TYPE_BYTES, flags);

  /**
   * McpCommand:interactive:
   *
   * Whether stdin stays open after [property@Command:input], for [method@Command.write_input].
   *
   * Since: 1.2
   */
  properties[PROP_INTERACTIVE] = g_param_spec_boolean ("interactive", NULL, NULL, FALSE, flags);

  /**
   * McpCommand:max-lines:
   *
   * How many lines to keep from the end of each output.
   */
  properties[PROP_MAX_LINES] =
      g_param_spec_uint ("max-lines", NULL, NULL, 1, G_MAXUINT, DEFAULT_MAX_LINES, flags);

  /**
   * McpCommand:max-bytes:
   *
   * How many bytes to keep from the end of each output.
   */
  properties[PROP_MAX_BYTES] =
      g_param_spec_uint ("max-bytes", NULL, NULL, 1, G_MAXINT, DEFAULT_MAX_BYTES, flags);

  /**
   * McpCommand:timeout:
   *
   * How many seconds the program may run, or 0 to leave that to the cancellable.
   */
  properties[PROP_TIMEOUT] = g_param_spec_double ("timeout", NULL, NULL, 0, G_MAXDOUBLE, 0, flags);

  /**
   * McpCommand:kill-timeout:
   *
   * The seconds from `SIGTERM` to `SIGKILL`.
   */
  properties[PROP_KILL_TIMEOUT] =
      g_param_spec_double ("kill-timeout", NULL, NULL, MIN_KILL_TIMEOUT, G_MAXDOUBLE,
                           MCP_CHILD_DEFAULT_KILL_TIMEOUT, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpCommand::started:
   * @self: the command
   *
   * Emitted once the program runs, and not if it cannot be started.
   *
   * Since: 1.2
   */
  started_signal = g_signal_new ("started", MCP_TYPE_COMMAND, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);

  /**
   * McpCommand::output:
   * @self: the command
   * @stream: where the program wrote
   * @bytes: what it wrote
   *
   * Emitted for all that the program writes, whether or not it is kept: the place to report
   * progress. The bytes are unchanged, and a UTF-8 character is never split between emissions.
   */
  output_signal = g_signal_new ("output", MCP_TYPE_COMMAND, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 2, MCP_TYPE_COMMAND_STREAM, G_TYPE_BYTES);
}

static void
mcp_command_init (McpCommand *self)
{
  self->max_lines = DEFAULT_MAX_LINES;
  self->max_bytes = DEFAULT_MAX_BYTES;
  self->kill_timeout = MCP_CHILD_DEFAULT_KILL_TIMEOUT;
  self->exit_code = -1;
}

static void
on_output (const char *data, gsize length, gpointer user_data)
{
  Output *output = user_data;
  McpCommand *self = output->command;

  mcp_tail_append (output->tail, data, length);

  if (g_signal_has_handler_pending (self, output_signal, 0, FALSE))
    {
      g_autoptr (GBytes) bytes = g_bytes_new (data, length);

      g_signal_emit (self, output_signal, 0, (McpCommandStream) (output - self->outputs), bytes);
    }
}

static void
stop_watching_for_interruption (McpCommand *self)
{
  if (self->cancellation != NULL)
    g_source_destroy (self->cancellation);
  g_clear_pointer (&self->cancellation, g_source_unref);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  McpCommand *self = user_data;

  g_cancellable_set_error_if_cancelled (cancellable, &self->error);
  stop_watching_for_interruption (self);
  mcp_child_terminate (self->child, 0);
  return G_SOURCE_REMOVE;
}

static void
on_deadline (gpointer user_data)
{
  McpCommand *self = user_data;

  g_set_error (&self->error, MCP_ERROR, MCP_ERROR_TIMEOUT, "'%s' did not finish within %s s",
               self->argv[0], MCP_FORMAT_NUMBER ("%g", self->timeout));
  stop_watching_for_interruption (self);
  mcp_child_terminate (self->child, 0);
}

static void
watch_for_interruption (McpCommand *self, GCancellable *cancellable)
{
  GMainContext *context = g_main_context_get_thread_default ();

  if (cancellable != NULL)
    {
      self->cancellation = g_cancellable_source_new (cancellable);
      g_source_set_static_name (self->cancellation, "[mcp-glib] command cancellation");
      g_source_set_callback (self->cancellation, G_SOURCE_FUNC (on_cancelled), self, NULL);
      g_source_attach (self->cancellation, context);
    }

  if (self->timeout > 0)
    {
      self->timers = mcp_timer_queue_new (context);
      mcp_timer_start (&self->deadline, self->timers,
                       g_get_monotonic_time () + mcp_seconds_to_span (self->timeout), on_deadline,
                       self);
    }
}

static void
on_started (McpChild *child, gpointer user_data)
{
  g_signal_emit (user_data, started_signal, 0);
}

/* From here on only the clean-up is left, and the outcome no longer changes. */
static void
on_exited (McpChild *child, gpointer user_data)
{
  McpCommand *self = user_data;

  self->exit_code = mcp_child_get_exit_code (child);
  self->signal_number = mcp_child_get_signal (child);
  if (self->error == NULL && mcp_child_get_error (child) != NULL)
    self->error = g_error_copy (mcp_child_get_error (child));
  stop_watching_for_interruption (self);
}

static void
on_ended (McpChild *child, gpointer user_data)
{
  McpCommand *self = user_data;
  g_autoptr (GTask) task = NULL;

  for (guint i = 0; i < N_STREAMS; i++)
    {
      mcp_pipe_reader_flush (self->outputs[i].reader);
      g_clear_pointer (&self->outputs[i].reader, mcp_pipe_reader_free);
    }

  stop_watching_for_interruption (self);
  g_clear_pointer (&self->writer, mcp_pipe_writer_free);
  g_clear_object (&self->child);

  task = g_steal_pointer (&self->task);
  if (self->error != NULL)
    g_task_return_error (task, g_steal_pointer (&self->error));
  else
    g_task_return_boolean (task, TRUE);
}

/**
 * mcp_command_new:
 * @argv: (array zero-terminated=1): the program and its arguments
 *
 * Creates a command that has yet to be run.
 *
 * Returns: (transfer full): the command
 */
McpCommand *
mcp_command_new (const char *const *argv)
{
  g_return_val_if_fail (argv != NULL, NULL);

  return g_object_new (MCP_TYPE_COMMAND, "argv", argv, NULL);
}

/**
 * mcp_command_run_async:
 * @self: a command that has not been run
 * @cancellable: (nullable): ends the program
 * @callback: (scope async) (nullable): called once no process of the command is left
 * @user_data: data for @callback
 *
 * Starts the program, and waits for it on the thread-default main context.
 */
void
mcp_command_run_async (McpCommand *self,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  GError *error = NULL;
  McpChildOptions options;

  g_return_if_fail (MCP_IS_COMMAND (self));
  g_return_if_fail (self->argv != NULL);
  g_return_if_fail (self->outputs[0].tail == NULL);
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_command_run_async);
  g_task_set_check_cancellable (task, FALSE);
  if (g_task_return_error_if_cancelled (task))
    return;

  options = (McpChildOptions){
    .argv = (const char *const *) self->argv,
    .environment = (const char *const *) self->environment,
    .cwd = self->cwd,
    .null_stdin =
        !self->interactive && (self->input == NULL || g_bytes_get_size (self->input) == 0),
    .kill_timeout = self->kill_timeout,
  };
  self->child = mcp_child_spawn (&options, &error);
  if (self->child == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  self->task = g_steal_pointer (&task);
  g_signal_connect (self->child, "started", G_CALLBACK (on_started), self);
  g_signal_connect (self->child, "exited", G_CALLBACK (on_exited), self);
  g_signal_connect (self->child, "ended", G_CALLBACK (on_ended), self);
  watch_for_interruption (self, cancellable);

  for (guint i = 0; i < N_STREAMS; i++)
    {
      GInputStream *pipe = i == MCP_COMMAND_STREAM_STDOUT ? mcp_child_get_stdout (self->child)
                                                          : mcp_child_get_stderr (self->child);

      self->outputs[i] = (Output){
        .command = self,
        .reader = mcp_pipe_reader_new (pipe, on_output, &self->outputs[i]),
        .tail = mcp_tail_new (self->max_lines, self->max_bytes),
      };
    }

  if (options.null_stdin)
    return;

  self->writer = mcp_pipe_writer_new (mcp_child_get_stdin (self->child));
  if (self->input != NULL)
    mcp_pipe_writer_write (self->writer, self->input);
  if (!self->interactive)
    mcp_pipe_writer_close (self->writer);
}

/**
 * mcp_command_run_finish:
 * @self: a command
 * @result: the result that the callback got
 * @error: return location for the failure
 *
 * Finishes [method@Command.run_async].
 *
 * The error is `G_IO_ERROR_CANCELLED`, `MCP_ERROR_TIMEOUT`, or another [error@Error] that says why
 * the program could not be started. A non-zero exit status is no error.
 *
 * Returns: whether the program ran to its own end
 */
gboolean
mcp_command_run_finish (McpCommand *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), FALSE);
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * mcp_command_is_running:
 * @self: a command
 *
 * Tells whether the command has a process. Right after [method@Command.run_async], that is whether
 * the program could be started, and finding it out blocks for a moment. Code that must not block
 * uses [signal@Command::started].
 *
 * Returns: whether it runs
 */
gboolean
mcp_command_is_running (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), FALSE);

  return self->child != NULL && mcp_child_wait_for_start (self->child, START_PATIENCE, NULL);
}

/**
 * mcp_command_write_input:
 * @self: a command that is [property@Command:interactive]
 * @bytes: more input
 * @error: return location for the failure
 *
 * Sends more to the stdin of a running program, without waiting for it to be read.
 *
 * The error is `MCP_ERROR_OVERLOADED` while more than 1 MiB of earlier input is unread, and
 * `MCP_ERROR_FAILED` if the program has ended or its stdin is closed.
 *
 * Returns: whether the bytes were taken
 *
 * Since: 1.2
 */
gboolean
mcp_command_write_input (McpCommand *self, GBytes *bytes, GError **error)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), FALSE);
  g_return_val_if_fail (bytes != NULL, FALSE);

  if (self->child == NULL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                         "Nothing was written: the program is not running");
  else if (self->writer != NULL && mcp_pipe_writer_get_backlog (self->writer) > MAX_UNREAD_INPUT)
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "Nothing was written: the program has not read its earlier input, and %d bytes "
                 "are the most that may wait for it",
                 MAX_UNREAD_INPUT);
  else if (self->writer == NULL || !mcp_pipe_writer_write (self->writer, bytes))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                         "Nothing was written: the program's stdin is closed");
  else
    return TRUE;

  return FALSE;
}

/**
 * mcp_command_close_input:
 * @self: a command
 *
 * Gives the program end of file on its stdin, after all that was written.
 *
 * Since: 1.2
 */
void
mcp_command_close_input (McpCommand *self)
{
  g_return_if_fail (MCP_IS_COMMAND (self));

  if (self->writer != NULL)
    mcp_pipe_writer_close (self->writer);
}

/**
 * mcp_command_dup_excerpt:
 * @self: a command that has been run
 * @stream: which output
 * @head: (out) (transfer full): the start of the output, or no bytes if nothing was dropped
 * @dropped_bytes: (out): how many bytes came between @head and the result
 * @dropped_lines: (out): how many line ends did
 *
 * Gets the start and the end of what the program has written so far, as it wrote them. Together
 * they are within [property@Command:max-lines] and [property@Command:max-bytes], of which the start
 * has up to a quarter.
 *
 * Returns: (transfer full): the end of the output, which is all of it if nothing was dropped
 *
 * Since: 1.2
 */
GBytes *
mcp_command_dup_excerpt (McpCommand *self,
                         McpCommandStream stream,
                         GBytes **head,
                         guint64 *dropped_bytes,
                         guint64 *dropped_lines)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), NULL);
  g_return_val_if_fail ((guint) stream < N_STREAMS, NULL);
  g_return_val_if_fail (head != NULL && dropped_bytes != NULL && dropped_lines != NULL, NULL);

  if (self->outputs[stream].tail != NULL)
    return mcp_tail_dup_excerpt (self->outputs[stream].tail, head, dropped_bytes, dropped_lines);

  *head = g_bytes_new (NULL, 0);
  *dropped_bytes = *dropped_lines = 0;
  return g_bytes_ref (*head);
}

/**
 * mcp_command_dup_output:
 * @self: a command
 * @stream: which output
 * @dropped_bytes: (out) (optional): how many bytes came before the text
 * @dropped_lines: (out) (optional): how many whole lines came before the text
 *
 * Gets the end of what the program has written so far, within [property@Command:max-lines] and
 * [property@Command:max-bytes]. NUL and bytes that are not UTF-8 become U+FFFD.
 *
 * Returns: (transfer full): the text
 */
char *
mcp_command_dup_output (McpCommand *self,
                        McpCommandStream stream,
                        guint64 *dropped_bytes,
                        guint64 *dropped_lines)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), NULL);
  g_return_val_if_fail ((guint) stream < N_STREAMS, NULL);

  if (self->outputs[stream].tail != NULL)
    return mcp_tail_dup_text (self->outputs[stream].tail, dropped_bytes, dropped_lines);

  if (dropped_bytes != NULL)
    *dropped_bytes = 0;
  if (dropped_lines != NULL)
    *dropped_lines = 0;
  return g_strdup ("");
}

/**
 * mcp_command_get_exit_code:
 * @self: a command
 *
 * Gets the status that the program exited with.
 *
 * Returns: the status, or -1 if the program has not exited or a signal killed it
 */
int
mcp_command_get_exit_code (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), -1);

  return self->exit_code;
}

/**
 * mcp_command_get_signal:
 * @self: a command
 *
 * Gets the signal that killed the program.
 *
 * Returns: the number of the signal, or 0 if none did
 */
int
mcp_command_get_signal (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), 0);

  return self->signal_number;
}

/**
 * mcp_command_get_argv:
 * @self: a command
 *
 * Gets [property@Command:argv].
 *
 * Returns: (array zero-terminated=1) (transfer none): the program and its arguments
 *
 * Since: 1.2
 */
const char *const *
mcp_command_get_argv (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), NULL);

  return (const char *const *) self->argv;
}

/**
 * mcp_command_get_environment:
 * @self: a command
 *
 * Gets [property@Command:environment].
 *
 * Returns: (array zero-terminated=1) (transfer none) (nullable): the whole environment, or `NULL`
 * for that of this process
 *
 * Since: 1.2
 */
const char *const *
mcp_command_get_environment (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), NULL);

  return (const char *const *) self->environment;
}

/**
 * mcp_command_set_environment:
 * @self: a command that has not been run
 * @environment: (array zero-terminated=1) (nullable): the whole environment, or `NULL` for that of
 * this process
 *
 * Sets [property@Command:environment].
 *
 * Since: 1.2
 */
void
mcp_command_set_environment (McpCommand *self, const char *const *environment)
{
  GStrv copy;

  g_return_if_fail (MCP_IS_COMMAND (self));

  copy = g_strdupv ((GStrv) environment);
  g_strfreev (self->environment);
  self->environment = copy;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ENVIRONMENT]);
}

/**
 * mcp_command_get_cwd:
 * @self: a command
 *
 * Gets [property@Command:cwd].
 *
 * Returns: (nullable): the working directory, or `NULL` for that of this process
 *
 * Since: 1.2
 */
const char *
mcp_command_get_cwd (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), NULL);

  return self->cwd;
}

/**
 * mcp_command_set_cwd:
 * @self: a command that has not been run
 * @cwd: (nullable): the working directory, or `NULL` for that of this process
 *
 * Sets [property@Command:cwd].
 *
 * Since: 1.2
 */
void
mcp_command_set_cwd (McpCommand *self, const char *cwd)
{
  char *copy;

  g_return_if_fail (MCP_IS_COMMAND (self));

  copy = g_strdup (cwd);
  g_free (self->cwd);
  self->cwd = copy;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CWD]);
}

/**
 * mcp_command_get_input:
 * @self: a command
 *
 * Gets [property@Command:input].
 *
 * Returns: (transfer none) (nullable): what the program reads on stdin
 *
 * Since: 1.2
 */
GBytes *
mcp_command_get_input (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), NULL);

  return self->input;
}

/**
 * mcp_command_set_input:
 * @self: a command that has not been run
 * @input: (nullable): what the program reads on stdin
 *
 * Sets [property@Command:input].
 *
 * Since: 1.2
 */
void
mcp_command_set_input (McpCommand *self, GBytes *input)
{
  GBytes *copy;

  g_return_if_fail (MCP_IS_COMMAND (self));

  copy = input != NULL ? g_bytes_ref (input) : NULL;
  g_clear_pointer (&self->input, g_bytes_unref);
  self->input = copy;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_INPUT]);
}

/**
 * mcp_command_get_interactive:
 * @self: a command
 *
 * Gets [property@Command:interactive].
 *
 * Returns: whether stdin stays open for more
 *
 * Since: 1.2
 */
gboolean
mcp_command_get_interactive (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), FALSE);

  return self->interactive;
}

/**
 * mcp_command_set_interactive:
 * @self: a command that has not been run
 * @interactive: whether stdin stays open for more
 *
 * Sets [property@Command:interactive].
 *
 * Since: 1.2
 */
void
mcp_command_set_interactive (McpCommand *self, gboolean interactive)
{
  g_return_if_fail (MCP_IS_COMMAND (self));

  self->interactive = interactive;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_INTERACTIVE]);
}

/**
 * mcp_command_get_max_lines:
 * @self: a command
 *
 * Gets [property@Command:max-lines].
 *
 * Returns: how many lines to keep of each output
 *
 * Since: 1.2
 */
guint
mcp_command_get_max_lines (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), 0);

  return self->max_lines;
}

/**
 * mcp_command_set_max_lines:
 * @self: a command that has not been run
 * @max_lines: how many lines to keep of each output
 *
 * Sets [property@Command:max-lines].
 *
 * Since: 1.2
 */
void
mcp_command_set_max_lines (McpCommand *self, guint max_lines)
{
  g_return_if_fail (MCP_IS_COMMAND (self));
  g_return_if_fail (max_lines > 0);

  self->max_lines = max_lines;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MAX_LINES]);
}

/**
 * mcp_command_get_max_bytes:
 * @self: a command
 *
 * Gets [property@Command:max-bytes].
 *
 * Returns: how many bytes to keep of each output
 *
 * Since: 1.2
 */
guint
mcp_command_get_max_bytes (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), 0);

  return self->max_bytes;
}

/**
 * mcp_command_set_max_bytes:
 * @self: a command that has not been run
 * @max_bytes: how many bytes to keep of each output
 *
 * Sets [property@Command:max-bytes].
 *
 * Since: 1.2
 */
void
mcp_command_set_max_bytes (McpCommand *self, guint max_bytes)
{
  g_return_if_fail (MCP_IS_COMMAND (self));
  g_return_if_fail (max_bytes > 0 && max_bytes <= G_MAXINT);

  self->max_bytes = max_bytes;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MAX_BYTES]);
}

/**
 * mcp_command_get_timeout:
 * @self: a command
 *
 * Gets [property@Command:timeout].
 *
 * Returns: the seconds that the program may run, or 0 for no limit
 *
 * Since: 1.2
 */
double
mcp_command_get_timeout (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), 0);

  return self->timeout;
}

/**
 * mcp_command_set_timeout:
 * @self: a command that has not been run
 * @timeout: the seconds that the program may run, or 0 for no limit
 *
 * Sets [property@Command:timeout].
 *
 * Since: 1.2
 */
void
mcp_command_set_timeout (McpCommand *self, double timeout)
{
  g_return_if_fail (MCP_IS_COMMAND (self));
  g_return_if_fail (timeout >= 0);

  self->timeout = timeout;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TIMEOUT]);
}

/**
 * mcp_command_get_kill_timeout:
 * @self: a command
 *
 * Gets [property@Command:kill-timeout].
 *
 * Returns: the seconds from `SIGTERM` to `SIGKILL`
 *
 * Since: 1.2
 */
double
mcp_command_get_kill_timeout (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), 0);

  return self->kill_timeout;
}

/**
 * mcp_command_set_kill_timeout:
 * @self: a command that has not been run
 * @kill_timeout: the seconds from `SIGTERM` to `SIGKILL`
 *
 * Sets [property@Command:kill-timeout].
 *
 * Since: 1.2
 */
void
mcp_command_set_kill_timeout (McpCommand *self, double kill_timeout)
{
  g_return_if_fail (MCP_IS_COMMAND (self));
  g_return_if_fail (kill_timeout >= MIN_KILL_TIMEOUT);

  self->kill_timeout = kill_timeout;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_KILL_TIMEOUT]);
}
