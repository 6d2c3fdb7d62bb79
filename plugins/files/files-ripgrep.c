/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-ripgrep.h"

#define MAX_COMPLAINT 1000
/* How Rust ends the message for a failed system call. */
#define PATH_ERROR "(os error "

typedef struct
{
  const FilesRipgrep *options;
  GCancellable *stop;
  gboolean satisfied;
  GString *pending[2]; /* the unfinished record of each stream */
  GString *complaint;
  guint n_unreadable;
  GAsyncResult *result;
} Run;

static void
run_clear (Run *run)
{
  g_object_unref (run->stop);
  g_string_free (run->pending[MCP_COMMAND_STREAM_STDOUT], TRUE);
  g_string_free (run->pending[MCP_COMMAND_STREAM_STDERR], TRUE);
  g_string_free (run->complaint, TRUE);
  g_clear_object (&run->result);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static void
take_record (Run *run, McpCommandStream stream, const char *record)
{
  if (stream == MCP_COMMAND_STREAM_STDOUT)
    run->satisfied = run->satisfied || !run->options->func (record, run->options->data);
  else if (strstr (record, PATH_ERROR) != NULL)
    run->n_unreadable++;
  else if (run->complaint->len < MAX_COMPLAINT)
    g_string_append_printf (run->complaint, "\n%.*s", MAX_COMPLAINT, record);
}

static void
on_output (McpCommand *command, McpCommandStream stream, GBytes *bytes, Run *run)
{
  char separator = (char) (stream == MCP_COMMAND_STREAM_STDOUT ? run->options->separator : '\n');
  GString *pending = run->pending[stream];
  char *record, *end;

  g_string_append_len (pending, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));

  for (record = pending->str;
       (end = memchr (record, separator, pending->str + pending->len - record)); record = end + 1)
    {
      *end = '\0';
      take_record (run, stream, record);
    }

  g_string_erase (pending, 0, record - pending->str);
  if (run->satisfied)
    g_cancellable_cancel (run->stop);
}

static void
on_cancelled (GCancellable *cancellable, gpointer stop)
{
  g_cancellable_cancel (stop);
}

static void
on_ended (GObject *command, GAsyncResult *result, gpointer data)
{
  Run *run = data;

  run->result = g_object_ref (result);
}

static McpCommand *
make_command (const FilesRipgrep *options)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) environment = mcp_environ_new_minimal ();
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add_many (builder, options->program, "--no-config", NULL);
  g_strv_builder_addv (builder, (const char **) options->arguments);
  argv = g_strv_builder_end (builder);

  return g_object_new (MCP_TYPE_COMMAND, "argv", argv, "environment", environment, "cwd",
                       options->folder, "input", options->input, "timeout",
                       MAX (options->timeout, 0.001), "max-lines", 1, "max-bytes", 1, NULL);
}

static gboolean
run_command (Run *run, McpCommand *command, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  gulong handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), run->stop, NULL);

  g_main_context_push_thread_default (context);
  g_signal_connect (command, "output", G_CALLBACK (on_output), run);
  mcp_command_run_async (command, run->stop, on_ended, run);
  while (run->result == NULL)
    g_main_context_iteration (context, TRUE);
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_pop_thread_default (context);
  g_cancellable_disconnect (cancellable, handler);

  return mcp_command_run_finish (command, run->result, run->satisfied ? NULL : error);
}

gboolean
files_ripgrep_run (const FilesRipgrep *options,
                   GCancellable *cancellable,
                   guint *n_unreadable,
                   GError **error)
{
  g_autoptr (McpCommand) command = make_command (options);
  g_auto (Run) run = {
    .options = options,
    .stop = g_cancellable_new (),
    .pending = { g_string_new (NULL), g_string_new (NULL) },
    .complaint = g_string_new (NULL),
  };
  gboolean ended = run_command (&run, command, cancellable, error);
  int status = mcp_command_get_exit_code (command);

  if (n_unreadable != NULL)
    *n_unreadable += run.n_unreadable;
  if (!ended || run.satisfied)
    return run.satisfied;

  if (run.pending[MCP_COMMAND_STREAM_STDOUT]->len > 0)
    take_record (&run, MCP_COMMAND_STREAM_STDOUT, run.pending[MCP_COMMAND_STREAM_STDOUT]->str);

  /* 1 says that nothing matched, and 2 that there was an error. */
  if (status == 0 || status == 1 || (status == 2 && run.n_unreadable > 0))
    return TRUE;

  g_set_error (error, MCP_ERROR, status == 2 ? MCP_ERROR_INVALID_ARGUMENTS : MCP_ERROR_FAILED,
               "ripgrep could not search:%s",
               run.complaint->len > 0 ? run.complaint->str : " it ended.");
  return FALSE;
}
