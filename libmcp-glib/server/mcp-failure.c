/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-failure-private.h"

#include "runtime/mcp-error.h"
#include "server/mcp-text-map-private.h"
#include "json/mcp-json-writer-private.h"

#include <math.h>

typedef struct
{
  const char *name;
  gboolean transient; /* the same call could succeed later */
  gboolean cut_off;   /* work that had started may or may not have been done */
  int io_code;        /* the GIO error that means the same, or -1 */
} Kind;

static const Kind kinds[] = {
  [MCP_ERROR_FAILED] = { "failed", FALSE, FALSE, -1 },
  [MCP_ERROR_TIMEOUT] = { "timeout", TRUE, TRUE, G_IO_ERROR_TIMED_OUT },
  [MCP_ERROR_OVERLOADED] = { "overloaded", TRUE, FALSE, -1 },
  [MCP_ERROR_SHUTDOWN] = { "shutdown", TRUE, TRUE, -1 },
  [MCP_ERROR_INVALID_ARGUMENTS] = { "invalid_arguments", FALSE, FALSE,
                                    G_IO_ERROR_INVALID_ARGUMENT },
  [MCP_ERROR_DENIED] = { "denied", FALSE, FALSE, G_IO_ERROR_PERMISSION_DENIED },
  [MCP_ERROR_NOT_FOUND] = { "not_found", FALSE, FALSE, G_IO_ERROR_NOT_FOUND },
  [MCP_ERROR_TOO_LARGE] = { "too_large", FALSE, FALSE, G_IO_ERROR_MESSAGE_TOO_LARGE },
  [MCP_ERROR_UPSTREAM_ERROR] = { "upstream_error", TRUE, FALSE, -1 },
  [MCP_ERROR_PLUGIN_CRASHED] = { "plugin_crashed", TRUE, TRUE, -1 },
};

static McpError
classify (const GError *error)
{
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_error_matches (error, MCP_ERROR, (int) i) ||
        g_error_matches (error, G_IO_ERROR, kinds[i].io_code))
      return i;

  return MCP_ERROR_FAILED;
}

static const char *
get_detail (const McpCircumstances *facts, const char *key)
{
  return facts->details != NULL ? g_tree_lookup (facts->details, key) : NULL;
}

static gboolean
is_repeatable (const McpCircumstances *facts)
{
  if (facts->call->method->kind != MCP_REQUEST_KIND_TOOL)
    return facts->call->method->kind != MCP_REQUEST_KIND_CUSTOM;

  return (mcp_tool_get_hints (MCP_TOOL (facts->call->feature)) &
          (MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_IDEMPOTENT)) != 0;
}

static gboolean
is_retryable (const McpCircumstances *facts, McpError code)
{
  const char *given = get_detail (facts, "retryable");

  if (given != NULL)
    return g_str_equal (given, "true");
  if (!kinds[code].transient)
    return FALSE;
  if (facts->finished)
    return is_repeatable (facts) || facts->call->idempotency_key != NULL;
  if (!facts->started || code == MCP_ERROR_OVERLOADED)
    return TRUE;

  /* With the same key, a call that was cut off is never run again. */
  return is_repeatable (facts) && !(kinds[code].cut_off && facts->call->idempotency_key != NULL);
}

static char *
compose_message (const char *cause, gboolean retryable, McpEffect effect)
{
  GString *message = g_string_new (cause);
  const char *advice = NULL;

  if (retryable)
    advice = " Safe to retry.";
  else if (effect == MCP_EFFECT_UNKNOWN)
    advice = " It had started and may have had effects; check before retrying.";

  if (advice != NULL && message->len > 0 && !g_str_has_suffix (cause, advice))
    {
      if (strchr (".!?\n", message->str[message->len - 1]) == NULL)
        g_string_append_c (message, '.');
      g_string_append (message, advice);
    }

  return g_string_free (message, FALSE);
}

static void
write_default (GString *out, const McpCircumstances *facts, const char *key, const char *json)
{
  if (get_detail (facts, key) == NULL)
    mcp_json_add_raw (out, key, json);
}

static void
write_default_seconds (GString *out, const McpCircumstances *facts, const char *key, double seconds)
{
  if (get_detail (facts, key) == NULL)
    mcp_json_add_double (out, key, round (seconds * 1e6) / 1e6);
}

static void
write_details (GString *out, const McpCircumstances *facts, const char *const *reserved)
{
  if (facts->details == NULL)
    return;

  MCP_TREE_FOREACH (node, facts->details)
  if (!g_strv_contains (reserved, g_tree_node_key (node)))
    mcp_json_add_raw (out, g_tree_node_key (node), g_tree_node_value (node));
}

/* The codes that older revisions left to implementations mean nothing to the client, and a
 * missing resource changed its code. */
static int
code_for_revision (int code, const McpCircumstances *facts)
{
  if (code == MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND)
    {
      if (facts->call->method->kind != MCP_REQUEST_KIND_RESOURCE ||
          mcp_revision_has (facts->call->revision, MCP_HAS_STATELESS))
        return MCP_PROTOCOL_ERROR_INVALID_PARAMS;
      return code;
    }

  if (code == MCP_URL_ELICITATION_REQUIRED &&
      mcp_revision_has (facts->call->revision, MCP_HAS_ELICITATION_ID))
    return code;

  if (code == 0 || (code <= -32000 && code > MCP_PROTOCOL_ERROR_HEADER_MISMATCH) ||
      (code < MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION && code >= -32099))
    return MCP_PROTOCOL_ERROR_INTERNAL;
  return code;
}

static void
init_protocol_error (McpFailure *self, const McpCircumstances *facts, int code, const char *message)
{
  const char *verbatim = get_detail (facts, MCP_DETAIL_VERBATIM_DATA);
  g_autoptr (GString) data = g_string_new (NULL);

  self->kind = "protocol_error";
  self->message = g_strdup (message);
  self->effect = MCP_EFFECT_NONE;

  if (verbatim != NULL)
    {
      self->code = code;
      self->json = *verbatim != '\0' ? g_strdup (verbatim) : NULL;
      return;
    }

  mcp_json_begin_object (data, NULL);
  if (code == MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND && facts->call->name != NULL &&
      get_detail (facts, "uri") == NULL)
    mcp_json_add_string (data, "uri", facts->call->name);
  if (code == MCP_PROTOCOL_ERROR_MISSING_CAPABILITY)
    write_default (data, facts, "requiredCapabilities", facts->missing_capability ?: "{}");
  write_details (data, facts, (const char *const[]){ NULL });

  mcp_json_end_object (data);

  self->code = code_for_revision (code, facts);
  self->json = data->len > strlen ("{}") ? g_strdup (data->str) : NULL;
}

static char *
compose_object (McpFailure *self, const McpCircumstances *facts, McpError code, gboolean retryable)
{
  static const char *const reserved[] = { "error", "tool", "message", MCP_DETAIL_VERBATIM_DATA,
                                          NULL };
  GString *out = g_string_new (NULL);

  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "error", self->kind);
  if (facts->call->method->kind == MCP_REQUEST_KIND_TOOL)
    mcp_json_add_string (out, "tool", facts->call->name);
  if (code == MCP_ERROR_TIMEOUT)
    write_default (out, facts, "phase", facts->started ? "\"handler\"" : "\"queue\"");
  write_default_seconds (out, facts, "elapsed_seconds",
                         round ((double) facts->elapsed / 1e3) / 1e3);
  if (code == MCP_ERROR_TIMEOUT)
    write_default_seconds (out, facts, "timeout_seconds", facts->timeout);
  if (code == MCP_ERROR_TIMEOUT || code == MCP_ERROR_SHUTDOWN)
    write_default (out, facts, "started", facts->started ? "true" : "false");
  write_default (out, facts, "retryable", retryable ? "true" : "false");
  mcp_json_add_string (out, "message", self->message);
  write_details (out, facts, reserved);

  mcp_json_end_object (out);
  return g_string_free (out, FALSE);
}

void
mcp_failure_init (McpFailure *self, const McpCircumstances *facts, const GError *error)
{

  McpRequestKind kind = facts->call->method->kind;
  McpError code = classify (error);
  gboolean retryable;

  self->cause = g_error_copy (error);
  if (error->domain == MCP_PROTOCOL_ERROR)
    {
      init_protocol_error (self, facts, error->code, error->message);
      return;
    }
  if (kind == MCP_REQUEST_KIND_RESOURCE && code == MCP_ERROR_NOT_FOUND)
    {
      init_protocol_error (self, facts, MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND, error->message);
      return;
    }

  retryable = is_retryable (facts, code);
  if (retryable || !facts->started)
    self->effect = MCP_EFFECT_NONE;
  else
    self->effect = kinds[code].cut_off ? MCP_EFFECT_UNKNOWN : MCP_EFFECT_KNOWN;

  /* A task that the server abandons has failed, rather than completed with an error. */
  if (kind == MCP_REQUEST_KIND_TOOL && (!facts->is_task || code != MCP_ERROR_SHUTDOWN))
    self->code = 0;
  else if (code == MCP_ERROR_INVALID_ARGUMENTS || code == MCP_ERROR_NOT_FOUND)
    self->code = MCP_PROTOCOL_ERROR_INVALID_PARAMS;
  else
    self->code = MCP_PROTOCOL_ERROR_INTERNAL;

  self->kind = kinds[code].name;
  self->message = compose_message (error->message, retryable, self->effect);
  self->json = compose_object (self, facts, code, retryable);
}

void
mcp_failure_clear (McpFailure *self)
{
  g_clear_pointer (&self->message, g_free);
  g_clear_pointer (&self->json, g_free);
  g_clear_error (&self->cause);
}

void
mcp_failure_to_reply (const McpFailure *self, const McpInvocation *call, McpReply *reply)
{
  mcp_reply_begin (reply, call);
  reply->is_error = TRUE;
  mcp_reply_add_text (reply, self->json);
  mcp_json_add_boolean (reply->text, "isError", TRUE);

  /* Clients check structured content against the output schema, and would discard the failure. */
  if (mcp_revision_has (call->revision, MCP_HAS_STRUCTURED_CONTENT) &&
      (call->feature == NULL || mcp_tool_get_output_schema (MCP_TOOL (call->feature)) == NULL))
    mcp_json_add_raw (reply->text, "structuredContent", self->json);
}
