/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/chain/mcp-chain-report-private.h"

#include <math.h>

#include "client/chain/mcp-chain-step-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-number-private.h"

/**
 * McpChainReport:
 *
 * What became of each step of a [class@Chain], and of each compensation.
 */
struct _McpChainReport
{
  GObject parent_instance;

  GPtrArray *steps;
  McpChainOutcome *outcomes;      /* one for each step */
  McpChainOutcome *compensations; /* likewise */
  guint failed;                   /* the number of a step, or 0 */
  guint completed;
  double budget;
  double elapsed;
};

G_DEFINE_FINAL_TYPE (McpChainReport, mcp_chain_report, G_TYPE_OBJECT)

static const struct
{
  const char *name;
  const char *phrase;
} statuses[] = {
  [MCP_CHAIN_NOT_RUN] = { "not_run", "was not run" },
  [MCP_CHAIN_OK] = { "ok", "succeeded" },
  [MCP_CHAIN_FAILED] = { "failed", "failed" },
  [MCP_CHAIN_TIMED_OUT] = { "timeout", "timed out" },
  [MCP_CHAIN_CANCELLED] = { "cancelled", "was cancelled" },
};

static void
outcomes_free (McpChainOutcome *outcomes, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      g_clear_object (&outcomes[i].result);
      g_clear_error (&outcomes[i].error);
    }
  g_free (outcomes);
}

static void
mcp_chain_report_finalize (GObject *object)
{
  McpChainReport *self = MCP_CHAIN_REPORT (object);

  outcomes_free (self->outcomes, self->steps->len);
  outcomes_free (self->compensations, self->steps->len);
  g_ptr_array_unref (self->steps);

  G_OBJECT_CLASS (mcp_chain_report_parent_class)->finalize (object);
}

static void
mcp_chain_report_class_init (McpChainReportClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_chain_report_finalize;
}

static void
mcp_chain_report_init (McpChainReport *self)
{
  self->steps = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_chain_step_unref);
}

McpChainReport *
mcp_chain_report_new (GPtrArray *steps, double budget)
{
  McpChainReport *self = g_object_new (MCP_TYPE_CHAIN_REPORT, NULL);

  for (guint i = 0; i < steps->len; i++)
    g_ptr_array_add (self->steps, mcp_chain_step_ref (steps->pdata[i]));
  self->outcomes = g_new0 (McpChainOutcome, steps->len);
  self->compensations = g_new0 (McpChainOutcome, steps->len);
  self->budget = budget;
  return self;
}

GPtrArray *
mcp_chain_report_get_steps (McpChainReport *self)
{
  return self->steps;
}

guint
mcp_chain_report_get_n_completed (McpChainReport *self)
{
  return self->completed;
}

gboolean
mcp_chain_report_has_failed (McpChainReport *self)
{
  return self->failed != 0;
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

void
mcp_chain_report_record (McpChainReport *self, guint index, McpChainOutcome *outcome)
{
  McpChainOutcome *entry = &(self->failed != 0 ? self->compensations : self->outcomes)[index];

  *entry = *outcome;
  *outcome = (McpChainOutcome){ 0 };
  if (entry->result != NULL && mcp_result_get_is_error (entry->result))
    entry->error = error_from_result (entry->result);
  entry->status = status_from_error (entry->error);

  if (self->failed != 0)
    return;

  self->elapsed += entry->elapsed;
  if (entry->status == MCP_CHAIN_OK)
    self->completed = index + 1;
  else
    self->failed = index + 1;
}

static char *
summarize (McpChainReport *self)
{
  guint total = self->steps->len;
  GString *text = g_string_new (NULL);

  if (self->failed == 0)
    g_string_printf (text, "%u of %u steps succeeded", total, total);
  else
    g_string_printf (text, "step %u of %u %s", self->failed, total,
                     statuses[self->outcomes[self->failed - 1].status].phrase);

  if (self->failed > self->completed + 1)
    g_string_append (text, "; no step was run");
  else if (self->failed != 0 && self->failed + 1 == total)
    g_string_append_printf (text, "; step %u was not run", total);
  else if (self->failed != 0 && self->failed < total)
    g_string_append_printf (text, "; steps %u to %u were not run", self->failed + 1, total);

  return g_string_free (text, FALSE);
}

static gboolean
needed_compensation (McpChainReport *self, guint index)
{
  return self->failed != 0 && index < self->completed &&
         ((McpChainStep *) self->steps->pdata[index])->compensation.tool != NULL;
}

/**
 * mcp_chain_report_check:
 * @self: a report
 * @error: return location for an error
 *
 * Tells whether every step succeeded.
 *
 * The error is that of the step that did not, after a summary such as “step 2 of 5 timed out;
 * steps 3 to 5 were not run”. A tool's own failure is in the domain of [error@Error].
 *
 * Returns: whether every step succeeded
 */
gboolean
mcp_chain_report_check (McpChainReport *self, GError **error)
{
  g_autofree char *summary = NULL;

  g_return_val_if_fail (MCP_IS_CHAIN_REPORT (self), FALSE);

  if (self->failed == 0)
    return TRUE;

  summary = summarize (self);
  g_propagate_prefixed_error (error, g_error_copy (self->outcomes[self->failed - 1].error),
                              "%s: ", summary);
  return FALSE;
}

/**
 * mcp_chain_report_get_result:
 * @self: a report
 * @number: the number of a step, from 1
 *
 * Gets what the tool of a step returned.
 *
 * Returns: (transfer none) (nullable): the result, or %NULL if there was none
 */
McpResult *
mcp_chain_report_get_result (McpChainReport *self, guint number)
{
  g_return_val_if_fail (MCP_IS_CHAIN_REPORT (self), NULL);

  return number >= 1 && number <= self->steps->len ? self->outcomes[number - 1].result : NULL;
}

static void
describe (GString *text,
          const char *what,
          guint index,
          const char *tool,
          const McpChainOutcome *outcome)
{
  g_string_append_printf (text, "\n%s %u (%s) %s", what, index + 1, tool,
                          statuses[outcome->status].phrase);
  if (outcome->error != NULL)
    g_string_append_printf (text, ": %s", outcome->error->message);
  else if (outcome->status == MCP_CHAIN_OK)
    g_string_append_printf (text, " in %s s", MCP_FORMAT_NUMBER ("%.2f", outcome->elapsed));
}

/**
 * mcp_chain_report_to_string:
 * @self: a report
 *
 * Writes the report as text: a summary, and a line for each step and compensation.
 *
 * Returns: (transfer full): the text
 */
char *
mcp_chain_report_to_string (McpChainReport *self)
{
  g_autofree char *summary = NULL;
  McpChainStep **steps;
  GString *text;

  g_return_val_if_fail (MCP_IS_CHAIN_REPORT (self), NULL);

  steps = (McpChainStep **) self->steps->pdata;
  summary = summarize (self);
  text = g_string_new (summary);

  for (guint i = 0; i < self->steps->len; i++)
    describe (text, "step", i, steps[i]->action.tool, &self->outcomes[i]);
  for (guint i = self->steps->len; i-- > 0;)
    if (needed_compensation (self, i))
      describe (text, "compensation of step", i, steps[i]->compensation.tool,
                &self->compensations[i]);

  return g_string_free (text, FALSE);
}

static void
set_seconds (JsonObject *object, const char *key, double seconds)
{
  json_object_set_double_member (object, key, round (seconds * 1000) / 1000);
}

static JsonObject *
outcome_to_json (guint index,
                 const McpChainStep *step,
                 const char *tool,
                 const McpChainOutcome *outcome)
{
  JsonObject *object = json_object_new ();

  json_object_set_int_member (object, "step", index + 1);
  if (step->id != NULL)
    json_object_set_string_member (object, "id", step->id);
  json_object_set_string_member (object, "tool", tool);
  json_object_set_string_member (object, "status", statuses[outcome->status].name);

  if (outcome->timeout > 0)
    {
      set_seconds (object, "elapsed_seconds", outcome->elapsed);
      set_seconds (object, "timeout_seconds", outcome->timeout);
    }
  if (outcome->error != NULL)
    json_object_set_string_member (object, "message", outcome->error->message);
  if (outcome->result != NULL)
    json_object_set_member (object, "result", mcp_result_to_json (outcome->result));
  return object;
}

/**
 * mcp_chain_report_to_json:
 * @self: a report
 *
 * Gives the report as data.
 *
 * The object has `ok`, `summary`, `failed_step`, `budget_seconds`, `elapsed_seconds`, `steps` and
 * `compensations`. Each entry of the last two has `step`, `tool` and a `status` (`ok`, `failed`,
 * `timeout`, `cancelled` or `not_run`), and where they apply `id`, `elapsed_seconds`,
 * `timeout_seconds`, `message` and `result`.
 *
 * Returns: (transfer full): the object
 */
JsonNode *
mcp_chain_report_to_json (McpChainReport *self)
{
  g_autoptr (JsonObject) object = NULL;
  g_autofree char *summary = NULL;
  JsonArray *outcomes, *compensations;
  McpChainStep **steps;

  g_return_val_if_fail (MCP_IS_CHAIN_REPORT (self), NULL);

  steps = (McpChainStep **) self->steps->pdata;
  outcomes = json_array_new ();
  compensations = json_array_new ();
  for (guint i = 0; i < self->steps->len; i++)
    json_array_add_object_element (
        outcomes, outcome_to_json (i, steps[i], steps[i]->action.tool, &self->outcomes[i]));
  for (guint i = self->steps->len; i-- > 0;)
    if (needed_compensation (self, i))
      json_array_add_object_element (
          compensations,
          outcome_to_json (i, steps[i], steps[i]->compensation.tool, &self->compensations[i]));

  summary = summarize (self);
  object = json_object_new ();
  json_object_set_boolean_member (object, "ok", self->failed == 0);
  json_object_set_string_member (object, "summary", summary);
  if (self->failed != 0)
    json_object_set_int_member (object, "failed_step", self->failed);
  set_seconds (object, "budget_seconds", self->budget);
  set_seconds (object, "elapsed_seconds", self->elapsed);
  json_object_set_array_member (object, "steps", outcomes);
  json_object_set_array_member (object, "compensations", compensations);
  return json_node_init_object (json_node_alloc (), object);
}
