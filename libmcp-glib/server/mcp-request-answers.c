/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-result-private.h"
#include "protocol/mcp-tool-private.h"
#include "server/mcp-request-private.h"
#include "json/mcp-json-writer-private.h"
#include "json/mcp-schema-private.h"

/* The ways in which a handler can put its answer. Each writes a reply, and offers that. */

/* The most that the protocol allows in one answer. */
#define MAX_COMPLETIONS 100

static McpSchema *
get_output_validator (const McpInvocation *call)
{
  if (call->method->kind != MCP_REQUEST_KIND_TOOL)
    return NULL;
  return mcp_tool_get_output_validator (MCP_TOOL (call->feature));
}

static gboolean
check_result (const McpInvocation *call, McpResult *result, GError **error)
{
  g_autoptr (GError) mismatch = NULL;
  McpSchema *validator = get_output_validator (call);
  McpJsonDocument *document;
  McpJson *structured = mcp_result_peek_structured (result, &document);

  if (call->method->kind == MCP_REQUEST_KIND_COMPLETION &&
      !mcp_json_is (mcp_json_get (mcp_result_peek_source (result), "completion"), MCP_JSON_OBJECT))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "The completer returned something other than completions");
      return FALSE;
    }

  /* Only a tool's result can say that it is an error. */
  if (mcp_result_get_is_error (result) && call->method->kind != MCP_REQUEST_KIND_TOOL)
    {
      g_autofree char *text = mcp_result_dup_text (result);

      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, text != NULL ? text : "Failed");
      return FALSE;
    }

  if (call->method->kind == MCP_REQUEST_KIND_CUSTOM &&
      !mcp_json_is (mcp_result_peek_source (result) ?: structured, MCP_JSON_OBJECT))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "The handler of a custom method must answer with an object");
      return FALSE;
    }

  if (validator == NULL || mcp_result_get_is_error (result))
    return TRUE;

  if (structured == NULL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                         "The tool has an output schema, but returned no structured content");
  else if (!mcp_schema_check (validator, document, structured, MCP_SCHEMA_FLAGS_NONE, &mismatch))
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                 "The tool's result does not match its output schema: %s", mismatch->message);
  else
    return TRUE;

  return FALSE;
}

/**
 * mcp_request_return_result:
 * @self: a request
 * @result: the answer
 *
 * Answers with any content. If the tool has an output schema and the structured content of
 * @result does not match it, the request fails instead.
 */
void
mcp_request_return_result (McpRequest *self, McpResult *result)
{
  McpReply reply = { NULL };
  const McpInvocation *call;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (MCP_IS_RESULT (result));

  call = mcp_request_get_invocation (self);
  if (check_result (call, result, &reply.error))
    {
      mcp_reply_begin (&reply, call);
      mcp_reply_set_result (&reply, call, result, mcp_request_has_rounds (self));
    }

  mcp_request_offer (self, &reply);
}

/**
 * mcp_request_return_text:
 * @self: a request
 * @text: the answer; bytes that are not UTF-8 become U+FFFD
 *
 * Answers with text: the content of a tool's result or of a resource, or the one message of a
 * prompt.
 */
void
mcp_request_return_text (McpRequest *self, const char *text)
{
  const McpInvocation *call;
  McpReply reply;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (text != NULL);

  call = mcp_request_get_invocation (self);
  if (call->method->kind != MCP_REQUEST_KIND_TOOL || get_output_validator (call) != NULL)
    {
      g_autoptr (McpResult) result = mcp_result_new ();

      mcp_result_add_text (result, text);
      mcp_request_return_result (self, result);
      return;
    }

  /* The most common answer is the same in every revision, and needs no objects. */
  mcp_reply_begin (&reply, call);
  mcp_reply_add_text (&reply, text);
  mcp_request_offer (self, &reply);
}

/**
 * mcp_request_return_structured:
 * @self: a request
 * @value: the answer
 *
 * Answers with structured content, and with the same as JSON text for clients that show only
 * that.
 */
void
mcp_request_return_structured (McpRequest *self, JsonNode *value)
{
  g_autoptr (McpResult) result = NULL;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (value != NULL);

  result = mcp_result_new ();
  mcp_result_set_structured (result, value);
  mcp_request_return_result (self, result);
}

/**
 * mcp_request_return_structured_text:
 * @self: a request
 * @json: the answer, as JSON text
 *
 * Is [method@Request.return_structured] for languages that have a JSON writer of their own. Text
 * that is not one JSON value fails the request.
 */
void
mcp_request_return_structured_text (McpRequest *self, const char *json)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = NULL;
  McpJsonDocument *document;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (json != NULL);

  document = mcp_json_document_parse (json, strlen (json), MCP_JSON_FLAGS_NONE, 0, &error);
  if (document == NULL)
    {
      g_prefix_error_literal (&error, "The handler's answer cannot be sent: ");
      mcp_request_return_error (self, error);
      return;
    }

  result = mcp_result_new ();
  mcp_result_take_structured (result, document);
  mcp_request_return_result (self, result);
}

/**
 * mcp_request_return_completions:
 * @self: a request for completions
 * @values: (array zero-terminated=1): the suggestions, best first
 *
 * Answers a completion. The client gets the first 100 values, and how many there are.
 */
void
mcp_request_return_completions (McpRequest *self, const char *const *values)
{
  McpReply reply;
  guint total;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (mcp_request_get_invocation (self)->method->kind == MCP_REQUEST_KIND_COMPLETION);
  g_return_if_fail (values != NULL);

  total = g_strv_length ((GStrv) values);
  mcp_reply_begin (&reply, mcp_request_get_invocation (self));
  mcp_json_begin_object (reply.text, "completion");
  mcp_json_begin_array (reply.text, "values");
  for (guint i = 0; i < MIN (total, MAX_COMPLETIONS); i++)
    mcp_json_add_string (reply.text, NULL, values[i]);
  mcp_json_end_array (reply.text);
  mcp_json_add_int (reply.text, "total", total);
  mcp_json_add_boolean (reply.text, "hasMore", total > MAX_COMPLETIONS);
  mcp_json_end_object (reply.text);
  mcp_request_offer (self, &reply);
}

/**
 * mcp_request_set_failure_detail:
 * @self: a request
 * @key: the name of a member
 * @value: (nullable): its value, or `NULL` to remove it
 *
 * Adds a member to the failure, should the request fail: `phase`, `status`, or the output so far.
 * For a JSON-RPC error it goes into `data`.
 *
 * `phase`, `retryable` and `timeout_seconds` replace what the library would say. Set `retryable`
 * to `true` only if a retry could help and cannot do the work twice.
 */
void
mcp_request_set_failure_detail (McpRequest *self, const char *key, JsonNode *value)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (key != NULL);

  /* Kept as text, because a JsonNode cannot be shared between threads. */
  mcp_request_take_detail (self, key, value != NULL ? mcp_json_to_string (value, FALSE) : NULL);
}
