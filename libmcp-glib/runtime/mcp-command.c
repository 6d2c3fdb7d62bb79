/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-command.h"

#include "runtime/mcp-child-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-pipe-reader-private.h"
#include "runtime/mcp-tail-private.h"

#include <math.h>

#include "runtime/mcp-number-private.h"

/**
 * McpCommand:
 *
 * One run of a program that cannot hang, flood or outlive its caller.
 *
 * Both outputs are read as they come, so the program never blocks on a full pipe. The end of each
 * is kept and the rest is counted. [method@Command.dup_output] gives it at any time, also after a
 * timeout or a cancellation.
 *
 * The program runs in a session of its own, without a terminal. When it exits, times out or is
 * cancelled, and also when this process exits or is killed, every process of that session gets
 * `SIGTERM`, and `SIGKILL` after [property@Command:kill-timeout]. Only a descendant that calls
 * `setsid()` escapes.
 *
 * ```c
 * const char *argv[] = { "make", "check", NULL };
 * g_autoptr (McpCommand) command = mcp_command_new (argv);
 *
 * g_object_set (command, "cwd", project_dir, NULL);
 * mcp_command_run_async (command, mcp_request_get_cancellable (request),
 *                        on_finished, g_object_ref (request));
 * ```
 *
 * Set the properties before running it, and use it from one thread. As with [class@Gio.Socket],
 * the process ignores `SIGPIPE` from the first run on.
 */

#define N_STREAMS 2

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
  GCancellable *feeding;
  GSource *interruption;
  GError *interrupted_by;
};

typedef enum
{
  PROP_ARGV = 1,
  PROP_ENVIRONMENT,
  PROP_CWD,
  PROP_INPUT,
  PROP_MAX_LINES,
  PROP_MAX_BYTES,
  PROP_TIMEOUT,
  PROP_KILL_TIMEOUT,
} McpCommandProperty;

static GParamSpec *properties[PROP_KILL_TIMEOUT + 1];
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
      g_strfreev (self->environment);
      self->environment = g_value_dup_boxed (value);
      break;
    case PROP_CWD:
      g_free (self->cwd);
      self->cwd = g_value_dup_string (value);
      break;
    case PROP_INPUT:
      g_clear_pointer (&self->input, g_bytes_unref);
      self->input = g_value_dup_boxed (value);
      break;
    case PROP_MAX_LINES:
      self->max_lines = g_value_get_uint (value);
      break;
    case PROP_MAX_BYTES:
      self->max_bytes = g_value_get_uint (value);
      break;
    case PROP_TIMEOUT:
      self->timeout = g_value_get_double (value);
      break;
    case PROP_KILL_TIMEOUT:
      self->kill_timeout = g_value_get_double (value);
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
   * McpCommand:max-lines:
   *
   * How many lines to keep from the end of each output.
   */
  properties[PROP_MAX_LINES] =
      g_param_spec_uint ("max-lines", NULL, NULL, 1, G_MAXUINT, 2000, flags | G_PARAM_CONSTRUCT);

  /**
   * McpCommand:max-bytes:
   *
   * How many bytes to keep from the end of each output.
   */
  properties[PROP_MAX_BYTES] =
      g_param_spec_uint ("max-bytes", NULL, NULL, 1, G_MAXINT, 32768, flags | G_PARAM_CONSTRUCT);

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
      g_param_spec_double ("kill-timeout", NULL, NULL, 0.001, G_MAXDOUBLE,
                           MCP_CHILD_DEFAULT_KILL_TIMEOUT, flags | G_PARAM_CONSTRUCT);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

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

static gboolean
on_interrupted (GCancellable *cancellable, gpointer user_data)
{
  McpCommand *self = user_data;

  if (!g_cancellable_set_error_if_cancelled (cancellable, &self->interrupted_by))
    g_set_error (&self->interrupted_by, MCP_ERROR, MCP_ERROR_TIMEOUT,
                 "'%s' did not finish within %s s", self->argv[0],
                 MCP_FORMAT_NUMBER ("%g", self->timeout));

  mcp_child_terminate (self->child, 0);
  return G_SOURCE_REMOVE;
}

static void
clear_source (GSource *source)
{
  g_source_destroy (source);
  g_source_unref (source);
}

/* From here on only the clean-up is left, and the outcome no longer changes. */
static void
on_exited (McpChild *child, gpointer user_data)
{
  McpCommand *self = user_data;

  self->exit_code = mcp_child_get_exit_code (child);
  self->signal_number = mcp_child_get_signal (child);
  g_clear_pointer (&self->interruption, clear_source);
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

  g_cancellable_cancel (self->feeding);
  g_clear_object (&self->feeding);
  g_clear_pointer (&self->interruption, clear_source);
  g_clear_object (&self->child);

  task = g_steal_pointer (&self->task);
  if (self->interrupted_by != NULL)
    g_task_return_error (task, g_steal_pointer (&self->interrupted_by));
  else
    g_task_return_boolean (task, TRUE);
}

/* One source for both ways of being interrupted: a child source wakes its parent. */
static void
watch_for_interruption (McpCommand *self, GCancellable *cancellable)
{
  self->interruption = g_cancellable_source_new (cancellable);
  g_source_set_static_name (self->interruption, "[mcp-glib] command deadline");
  g_source_set_callback (self->interruption, G_SOURCE_FUNC (on_interrupted), self, NULL);

  if (self->timeout > 0)
    {
      g_autoptr (GSource) timer =
          g_timeout_source_new ((guint) MIN (ceil (self->timeout * 1000), G_MAXUINT));

      g_source_set_dummy_callback (timer);
      g_source_add_child_source (self->interruption, timer);
    }

  g_source_attach (self->interruption, g_main_context_get_thread_default ());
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
 * Starts the program before returning, and waits for it on the thread-default main context.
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
    .null_stdin = self->input == NULL || g_bytes_get_size (self->input) == 0,
    .kill_timeout = self->kill_timeout,
  };
  self->child = mcp_child_spawn (&options, &error);
  if (self->child == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  self->task = g_steal_pointer (&task);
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

  /* It only feeds stdin. Given the outputs, it would buffer them without bound, wait for any
   * descendant that holds them, and lose them on a cancellation or a broken pipe. */
  if (!options.null_stdin)
    {
      self->feeding = g_cancellable_new ();
      g_subprocess_communicate_async (mcp_child_get_subprocess (self->child), self->input,
                                      self->feeding, NULL, NULL);
    }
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
 * the program could be started.
 *
 * Returns: whether it runs
 */
gboolean
mcp_command_is_running (McpCommand *self)
{
  g_return_val_if_fail (MCP_IS_COMMAND (self), FALSE);

  return self->task != NULL;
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
