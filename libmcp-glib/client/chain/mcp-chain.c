/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/chain/mcp-chain-private.h"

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
action_clear (McpChainAction *action)
{
  g_clear_pointer (&action->tool, g_free);
  g_clear_pointer (&action->arguments, mcp_json_document_unref);
}

static void
action_set (McpChainAction *action, const char *tool, JsonNode *arguments)
{
  action_clear (action);
  action->tool = g_strdup (tool);
  action->arguments = arguments != NULL
                          ? mcp_json_document_new_from_node (arguments)
                          : mcp_json_document_parse ("{}", 2, MCP_JSON_FLAGS_NONE, 0, NULL);
}

static void
step_clear (gpointer data)
{
  McpChainStep *step = data;

  g_free (step->id);
  action_clear (&step->action);
  action_clear (&step->compensation);
}

McpChainStep *
mcp_chain_step_ref (McpChainStep *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
mcp_chain_step_unref (McpChainStep *self)
{
  g_atomic_rc_box_release_full (self, step_clear);
}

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

void
mcp_chain_emit_step_started (McpChain *self, guint number, const char *tool, McpCall *call)
{
  g_signal_emit (self, step_started_signal, 0, number, tool, call);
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

  step = g_atomic_rc_box_new0 (McpChainStep);
  step->id = g_strdup (id);
  step->action.timeout = timeout;
  action_set (&step->action, tool, arguments);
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
  action_set (&step->compensation, tool, arguments);
}
