/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-completion-private.h"

/**
 * McpCompletion:
 *
 * A cancellable that also stands in for the callback of an `_async` function, for bindings.
 *
 * PyGObject 3.42 leaks memory for each callback that it is given, and GJS 1.74 frees one too early
 * if its function is called again from within itself. Signals have neither fault. It works with
 * the functions of [class@Client], [class@Host] and [class@Request].
 *
 * Since: 1.2
 */
struct _McpCompletion
{
  GCancellable parent_instance;
};

G_DEFINE_FINAL_TYPE (McpCompletion, mcp_completion, G_TYPE_CANCELLABLE)

static guint finished_signal;

static void
mcp_completion_class_init (McpCompletionClass *klass)
{
  /**
   * McpCompletion::finished:
   * @self: the completion
   * @result: what the `_finish` function takes
   *
   * The function that was given @self, and no callback, has its outcome. Its handlers are then
   * disconnected.
   *
   * Since: 1.2
   */
  finished_signal = g_signal_new ("finished", MCP_TYPE_COMPLETION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_ASYNC_RESULT);
}

static void
mcp_completion_init (McpCompletion *self)
{
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GCancellable *self = g_task_get_cancellable (G_TASK (result));
  gulong handler;

  g_signal_emit (self, finished_signal, 0, result);

  /* A handler that keeps the result would close a circle, since the result keeps us. */
  while ((handler = g_signal_handler_find (self, G_SIGNAL_MATCH_ID, finished_signal, 0, NULL, NULL,
                                           NULL)) != 0)
    g_signal_handler_disconnect (self, handler);
}

GTask *
mcp_call_task_new_full (gpointer source,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data,
                        gpointer tag,
                        const char *name)
{
  GTask *task;

  if (callback == NULL && MCP_IS_COMPLETION (cancellable))
    callback = on_finished;

  task = g_task_new (source, cancellable, callback, user_data);
  (g_task_set_source_tag) (task, tag);
  g_task_set_name (task, name);
  g_task_set_check_cancellable (task, FALSE);
  return task;
}
