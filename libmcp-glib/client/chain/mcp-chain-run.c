/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Running a chain: forwards through the steps, and after a failure back through the compensations.
 */

#include "client/chain/mcp-chain-private.h"

#include "client/mcp-client-private.h"

typedef struct
{
  McpClient *client;
  McpChainReport *report;
  double left; /* of the budget that applies */
  double compensation_budget;
  guint index;
  McpCall *call;
} Run;

static void advance (GTask *task);

static void
run_free (gpointer data)
{
  Run *run = data;

  g_object_unref (run->client);
  g_object_unref (run->report);
  g_clear_object (&run->call);
  g_free (run);
}

static gboolean
is_compensating (const Run *run)
{
  return run->report->failed != 0;
}

static McpChainOutcome *
get_outcome (const Run *run)
{
  return &(is_compensating (run) ? run->report->compensations : run->report->outcomes)[run->index];
}

/* A tool of ours says in its failure that it ran out of time. */
static GError *
error_from_result (McpResult *result)
{
  g_autofree char *text = mcp_result_dup_text (result);
  g_autoptr (McpJsonDocument) document = NULL;
  const McpJson *failure = NULL;
  const char *message;

  if (text == NULL || text[0] == '\0')
    return g_error_new_literal (MCP_ERROR, MCP_ERROR_FAILED, "The tool reported an error");

  document = mcp_json_document_parse (text, strcspn (text, "\n"), MCP_JSON_FLAGS_NONE, 0, NULL);
  if (document != NULL)
    failure = mcp_json_document_get_root (document);
  message = mcp_json_get_string (failure, "message");

  return g_error_new_literal (MCP_ERROR,
                              g_strcmp0 (mcp_json_get_string (failure, "error"), "timeout") == 0
                                  ? MCP_ERROR_TIMEOUT
                                  : MCP_ERROR_FAILED,
                              message != NULL ? message : text);
}

static McpChainStatus
status_from_error (const GError *error)
{
  if (error == NULL)
    return MCP_CHAIN_OK;
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return MCP_CHAIN_CANCELLED;
  if (g_error_matches (error, MCP_ERROR, MCP_ERROR_TIMEOUT) ||
      g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT) ||
      g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_STALLED))
    return MCP_CHAIN_TIMED_OUT;
  return MCP_CHAIN_FAILED;
}

/* Records how the call of the moment went, and moves on. Going backwards, the index wraps round. */
static void
conclude (Run *run)
{
  McpChainOutcome *outcome = get_outcome (run);

  outcome->status = status_from_error (outcome->error);
  run->left -= outcome->elapsed;

  if (is_compensating (run))
    {
      run->index--;
      return;
    }

  run->report->elapsed += outcome->elapsed;
  if (outcome->status == MCP_CHAIN_OK)
    run->report->completed = ++run->index;
  else
    {
      run->report->failed = run->index + 1;
      run->index = run->report->completed - 1;
      run->left = run->compensation_budget;
    }
}

static void
on_called (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Run *run = g_task_get_task_data (task);
  McpChainOutcome *outcome = get_outcome (run);

  outcome->result = mcp_client_call_tool_finish (run->client, result, &outcome->error);
  outcome->elapsed = mcp_call_get_elapsed (run->call);
  if (outcome->result != NULL && mcp_result_get_is_error (outcome->result))
    outcome->error = error_from_result (outcome->result);

  conclude (run);
  advance (task);
}

/* The budget stands in for the client's default timeout, but not for one that somebody chose. */
static double
choose_timeout (const Run *run, const McpChainAction *action)
{
  const McpClientSettings *settings =
      mcp_connection_get_settings (mcp_client_get_connection (run->client));
  const double *for_tool = g_hash_table_lookup (settings->tool_timeouts, action->tool);

  if (action->timeout > 0)
    return MIN (action->timeout, run->left);
  if (for_tool != NULL)
    return MIN (*for_tool, run->left);
  return settings->timeout_is_set ? MIN (settings->timeout, run->left) : run->left;
}

static gboolean
start_call (GTask *task, const McpChainAction *action, GError **error)
{
  Run *run = g_task_get_task_data (task);
  g_autoptr (JsonNode) arguments = NULL;

  if (run->left <= 0)
    {
      g_set_error_literal (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT,
                           "The budget was used up before the call could start");
      return FALSE;
    }

  arguments = mcp_chain_expand (action, run->report, error);
  if (arguments == NULL)
    return FALSE;

  g_clear_object (&run->call);
  run->call = mcp_call_new ();
  mcp_chain_emit_step_started (g_task_get_source_object (task), run->index + 1, action->tool,
                               run->call);

  get_outcome (run)->timeout = choose_timeout (run, action);
  mcp_call_set_timeout (run->call, get_outcome (run)->timeout);

  mcp_client_call_tool_async (run->client, action->tool, arguments, run->call,
                              is_compensating (run) ? NULL : g_task_get_cancellable (task),
                              on_called, g_object_ref (task));
  return TRUE;
}

static void
advance (GTask *task)
{
  Run *run = g_task_get_task_data (task);

  while (run->index < run->report->steps->len && (!is_compensating (run) || run->left > 0))
    {
      const McpChainStep *step = run->report->steps->pdata[run->index];
      const McpChainAction *action = is_compensating (run) ? &step->compensation : &step->action;

      if (action->tool == NULL)
        run->index--;
      else if (start_call (task, action, &get_outcome (run)->error))
        return;
      else
        conclude (run);
    }

  g_task_return_pointer (task, g_object_ref (run->report), g_object_unref);
}

/* A mistyped reference is found before anything has happened. */
static void
check_references (Run *run)
{
  GPtrArray *steps = run->report->steps;

  for (guint i = 0; i < steps->len; i++)
    {
      GError **error = &run->report->outcomes[i].error;

      if (!mcp_chain_check_references (steps, i, FALSE, error) ||
          !mcp_chain_check_references (steps, i, TRUE, error))
        {
          run->index = i;
          conclude (run);
          return;
        }
    }
}

/**
 * mcp_chain_run_async:
 * @self: a chain
 * @client: the client to call the tools with
 * @cancellable: (nullable): cancels the step that runs; compensations run all the same
 * @callback: (scope async): called when the chain has ended
 * @user_data: data for @callback
 *
 * Runs the chain. It can be run any number of times.
 */
void
mcp_chain_run_async (McpChain *self,
                     McpClient *client,
                     GCancellable *cancellable,
                     GAsyncReadyCallback callback,
                     gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  Run *run;

  g_return_if_fail (MCP_IS_CHAIN (self));
  g_return_if_fail (MCP_IS_CLIENT (client));

  run = g_new0 (Run, 1);
  run->client = g_object_ref (client);
  run->report = mcp_chain_report_new (self);
  run->left = self->budget;
  run->compensation_budget = self->compensation_budget;

  task = mcp_call_task_new (self, cancellable, callback, user_data, mcp_chain_run_async);
  g_task_set_task_data (task, run, run_free);
  check_references (run);
  advance (task);
}

/**
 * mcp_chain_run_finish:
 * @self: a chain
 * @result: the result given to the callback
 *
 * Finishes [method@Chain.run_async]. There is a report whatever happened.
 *
 * Returns: (transfer full): the report
 */
McpChainReport *
mcp_chain_run_finish (McpChain *self, GAsyncResult *result)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), NULL);
}

/**
 * mcp_chain_run:
 * @self: a chain
 * @client: the client to call the tools with
 * @cancellable: (nullable): cancels the step that runs; compensations run all the same
 *
 * The blocking form of [method@Chain.run_async].
 *
 * Returns: (transfer full): the report
 */
McpChainReport *
mcp_chain_run (McpChain *self, McpClient *client, GCancellable *cancellable)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CHAIN (self), NULL);
  g_return_val_if_fail (MCP_IS_CLIENT (client), NULL);

  waiter = mcp_client_begin_waiting (client);
  mcp_chain_run_async (self, client, cancellable, mcp_waiter_wake, &waiter);
  return mcp_chain_run_finish (self, mcp_waiter_wait (&waiter));
}
