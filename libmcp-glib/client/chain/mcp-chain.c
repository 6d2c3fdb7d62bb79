/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/chain/mcp-chain-private.h"

#include "client/chain/mcp-chain-references-private.h"
#include "client/chain/mcp-chain-report-private.h"
#include "client/mcp-client-private.h"

/**
 * McpChain:
 *
 * Tool calls that run in order under one budget.
 *
 * Each call gets at most what is left of the budget. The first step that fails ends the chain, and
 * the compensations of the steps before it then run in reverse, under a budget of their own.
 *
 * A string in the arguments can refer to the result of an earlier step, by its id or number:
 * `${order.structuredContent.items[0]}`, or `${1.text}` for all of its text. A string that is just
 * one reference takes the type of the value. `$${` stands for a literal `${`.
 */
struct _McpChain
{
  GObject parent_instance;

  double budget;
  double compensation_budget;
  GPtrArray *steps;
};

G_DEFINE_FINAL_TYPE (McpChain, mcp_chain, G_TYPE_OBJECT)

#define DEFAULT_BUDGET 60.0
#define DEFAULT_COMPENSATION_BUDGET 30.0

typedef enum
{
  PROP_BUDGET = 1,
  PROP_COMPENSATION_BUDGET,
} McpChainProperty;

static GParamSpec *properties[PROP_COMPENSATION_BUDGET + 1];
static guint step_started_signal;

static void
mcp_chain_finalize (GObject *object)
{
  g_ptr_array_unref (MCP_CHAIN (object)->steps);

  G_OBJECT_CLASS (mcp_chain_parent_class)->finalize (object);
}

static void
mcp_chain_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  McpChain *self = MCP_CHAIN (object);

  g_value_set_double (value, id == PROP_BUDGET ? self->budget : self->compensation_budget);
}

static void
mcp_chain_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  McpChain *self = MCP_CHAIN (object);
  double seconds = g_value_get_double (value);

  switch ((McpChainProperty) id)
    {
    case PROP_BUDGET:
      self->budget = seconds > 0 ? seconds : DEFAULT_BUDGET;
      break;
    case PROP_COMPENSATION_BUDGET:
      self->compensation_budget = seconds > 0 ? seconds : DEFAULT_COMPENSATION_BUDGET;
      break;
    }
}

static void
mcp_chain_class_init (McpChainClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = mcp_chain_finalize;
  object_class->get_property = mcp_chain_get_property;
  object_class->set_property = mcp_chain_set_property;

  /**
   * McpChain:budget:
   *
   * The seconds that all steps together may take, not counting open questions. 0 sets the default.
   */
  properties[PROP_BUDGET] =
      g_param_spec_double ("budget", NULL, NULL, 0, G_MAXDOUBLE, DEFAULT_BUDGET, flags);

  /**
   * McpChain:compensation-budget:
   *
   * The seconds that all compensations together may take. 0 sets the default.
   */
  properties[PROP_COMPENSATION_BUDGET] = g_param_spec_double (
      "compensation-budget", NULL, NULL, 0, G_MAXDOUBLE, DEFAULT_COMPENSATION_BUDGET, flags);

  g_object_class_install_properties (object_class, G_N_ELEMENTS (properties), properties);

  /**
   * McpChain::step-started:
   * @self: the chain
   * @number: the number of the step, from 1
   * @tool: the tool that is about to be called
   * @call: its call, for connecting to progress and questions
   *
   * A step, or after a failure its compensation, is about to run.
   */
  step_started_signal =
      g_signal_new ("step-started", MCP_TYPE_CHAIN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_STRING, MCP_TYPE_CALL);
}

static void
mcp_chain_init (McpChain *self)
{
  self->budget = DEFAULT_BUDGET;
  self->compensation_budget = DEFAULT_COMPENSATION_BUDGET;
  self->steps = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_chain_step_unref);
}

GPtrArray *
mcp_chain_get_steps (McpChain *self)
{
  return self->steps;
}

/**
 * mcp_chain_new:
 * @budget: the seconds for all steps together, or 0 for the default
 *
 * Creates a chain with no steps.
 *
 * Returns: (transfer full): the chain
 */
McpChain *
mcp_chain_new (double budget)
{
  return g_object_new (MCP_TYPE_CHAIN, "budget", budget, NULL);
}

/**
 * mcp_chain_add_step:
 * @self: a chain
 * @id: (nullable): the name by which later steps refer to this one
 * @tool: the tool to call
 * @arguments: (nullable): an object, in which strings may hold references
 * @timeout: the most seconds that this step may take, or 0
 *
 * Appends a step.
 */
void
mcp_chain_add_step (McpChain *self,
                    const char *id,
                    const char *tool,
                    JsonNode *arguments,
                    double timeout)
{
  McpChainStep *step;

  g_return_if_fail (MCP_IS_CHAIN (self));
  g_return_if_fail (tool != NULL);
  g_return_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments));

  step = mcp_chain_step_new (id);
  step->action.timeout = timeout;
  mcp_chain_action_set (&step->action, tool, arguments);
  g_ptr_array_add (self->steps, step);
}

/**
 * mcp_chain_add_compensation:
 * @self: a chain with at least one step
 * @tool: the tool to call
 * @arguments: (nullable): an object, which may also refer to the step's own result
 *
 * Names the call that undoes the last step added. It runs if that step succeeds and a later one
 * does not.
 */
void
mcp_chain_add_compensation (McpChain *self, const char *tool, JsonNode *arguments)
{
  McpChainStep *step;

  g_return_if_fail (MCP_IS_CHAIN (self));
  g_return_if_fail (self->steps->len > 0);
  g_return_if_fail (tool != NULL);
  g_return_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments));

  step = self->steps->pdata[self->steps->len - 1];
  mcp_chain_action_set (&step->compensation, tool, arguments);
}

/* A run goes forwards through the steps, and after a failure back through the compensations. */

typedef struct
{
  McpClient *client;
  McpChainReport *report;
  double left; /* of the budget that applies */
  double compensation_budget;
  guint index;
  McpCall *call;
  McpChainOutcome outcome; /* of that */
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
  return mcp_chain_report_has_failed (run->report);
}

/* Records how the call of the moment went, and moves on. Going backwards, the index wraps round. */
static void
conclude (Run *run)
{
  gboolean was_compensating = is_compensating (run);

  run->left -= run->outcome.elapsed;
  mcp_chain_report_record (run->report, run->index, &run->outcome);

  if (was_compensating)
    run->index--;
  else if (!is_compensating (run))
    run->index++;
  else
    {
      run->index = mcp_chain_report_get_n_completed (run->report) - 1;
      run->left = run->compensation_budget;
    }
}

static void
on_called (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Run *run = g_task_get_task_data (task);

  run->outcome.result = mcp_client_call_tool_finish (run->client, result, &run->outcome.error);
  run->outcome.elapsed = mcp_call_get_elapsed (run->call);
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
  g_signal_emit (g_task_get_source_object (task), step_started_signal, 0, run->index + 1,
                 action->tool, run->call);

  run->outcome.timeout = choose_timeout (run, action);
  mcp_call_set_timeout (run->call, run->outcome.timeout);

  mcp_client_call_tool_async (run->client, action->tool, arguments, run->call,
                              is_compensating (run) ? NULL : g_task_get_cancellable (task),
                              on_called, g_object_ref (task));
  return TRUE;
}

static void
advance (GTask *task)
{
  Run *run = g_task_get_task_data (task);
  GPtrArray *steps = mcp_chain_report_get_steps (run->report);

  while (run->index < steps->len && (!is_compensating (run) || run->left > 0))
    {
      const McpChainStep *step = steps->pdata[run->index];
      const McpChainAction *action = is_compensating (run) ? &step->compensation : &step->action;

      if (action->tool == NULL)
        run->index--;
      else if (start_call (task, action, &run->outcome.error))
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
  GPtrArray *steps = mcp_chain_report_get_steps (run->report);

  for (guint i = 0; i < steps->len; i++)
    {
      GError **error = &run->outcome.error;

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
  run->report = mcp_chain_report_new (self->steps, self->budget);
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
