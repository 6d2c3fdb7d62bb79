/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-tool-private.h"
#include "server/mcp-request-private.h"

/* What a handler can read of a request. None of it changes, so none of it needs a lock. */

static inline McpInvocation *
call_of (McpRequest *self)
{
  return mcp_request_get_invocation (self);
}

/**
 * mcp_request_get_method:
 * @self: a request
 *
 * Gets what kind of request this is: `tools/call`, `resources/read`, `prompts/get` or
 * `completion/complete`.
 *
 * Returns: the name of the method
 *
 * Since: 1.2
 */
const char *
mcp_request_get_method (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return call_of (self)->method->kind == MCP_REQUEST_KIND_CUSTOM ? call_of (self)->name
                                                                 : call_of (self)->method->name;
}

/**
 * mcp_request_get_feature:
 * @self: a request
 *
 * Gets the tool, resource or prompt that the request is for.
 *
 * Returns: (transfer none) (nullable): the feature, or `NULL` if there is no such thing
 *
 * Since: 1.2
 */
McpFeature *
mcp_request_get_feature (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return call_of (self)->feature;
}

/**
 * mcp_request_get_protocol_version:
 * @self: a request
 *
 * Gets the revision of the protocol that the request speaks.
 *
 * Returns: a date, such as `2026-07-28`
 *
 * Since: 1.2
 */
const char *
mcp_request_get_protocol_version (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return mcp_revision_to_string (call_of (self)->revision);
}

/**
 * mcp_request_get_client_name:
 * @self: a request
 *
 * Gets the name that the client gives itself. Nobody has verified it, unlike
 * [method@Request.get_caller].
 *
 * Returns: (nullable): the name, if the client gave one
 *
 * Since: 1.2
 */
const char *
mcp_request_get_client_name (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return mcp_json_get_string (call_of (self)->client_info, "name");
}

/**
 * mcp_request_get_client_version:
 * @self: a request
 *
 * Gets the version of the client, by its own account.
 *
 * Returns: (nullable): the version, if the client gave one
 *
 * Since: 1.2
 */
const char *
mcp_request_get_client_version (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return mcp_json_get_string (call_of (self)->client_info, "version");
}

/**
 * mcp_request_get_name:
 * @self: a request
 *
 * Gets what was asked for: the name of the tool or prompt as the client knows it, or the URI.
 *
 * Returns: the name
 */
const char *
mcp_request_get_name (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return call_of (self)->name;
}

/**
 * mcp_request_get_caller:
 * @self: a request
 *
 * Gets the identity that the transport verified. Tasks, idempotency keys and the state between
 * rounds of questions belong to it.
 *
 * Returns: (nullable): the identity, or `NULL` on a transport that does not authenticate
 */
const char *
mcp_request_get_caller (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  if (call_of (self)->services->is_delegate)
    return mcp_json_get_string (call_of (self)->meta, MCP_META_CALLER);
  return call_of (self)->caller;
}

/**
 * mcp_request_get_peer:
 * @self: a request
 *
 * Gets the client that made the request.
 *
 * Returns: (transfer none): the peer
 *
 * Since: 1.2
 */
McpPeer *
mcp_request_get_peer (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return call_of (self)->peer;
}

/**
 * mcp_request_get_idempotency_key:
 * @self: a request
 *
 * Gets the key under which the server runs this call only once, for passing on to a service.
 *
 * Returns: (nullable): the key, if the client gave one
 */
const char *
mcp_request_get_idempotency_key (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  if (call_of (self)->services->is_delegate)
    return mcp_json_get_string (call_of (self)->meta, MCP_META_IDEMPOTENCY_KEY);
  return call_of (self)->idempotency_key;
}

/**
 * mcp_request_get_log_level:
 * @self: a request
 *
 * Gets the least severe level of the log messages that the client wants.
 *
 * Returns: the level, or [enum@McpGLib.LogLevel.NONE]
 */
McpLogLevel
mcp_request_get_log_level (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), MCP_LOG_LEVEL_NONE);

  return call_of (self)->log_level;
}

static JsonNode *
dup_object (const McpJson *value)
{
  if (mcp_json_is (value, MCP_JSON_OBJECT))
    return mcp_json_to_node (value);
  return mcp_json_to_node (&(const McpJson){ .kind = MCP_JSON_OBJECT });
}

/**
 * mcp_request_dup_meta:
 * @self: a request
 *
 * Gets the `_meta` of the request, which holds `traceparent` for example.
 *
 * Returns: (transfer full): an object, empty if there was none
 */
JsonNode *
mcp_request_dup_meta (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return dup_object (call_of (self)->meta);
}

/**
 * mcp_request_dup_progress_token:
 * @self: a request
 *
 * Gets the `progressToken` of its `_meta`, at less cost than [method@Request.dup_meta].
 *
 * Returns: (transfer full) (nullable): the token, if the client wants progress
 *
 * Since: 1.2
 */
JsonNode *
mcp_request_dup_progress_token (McpRequest *self)
{
  const McpJson *token;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  token = mcp_json_get (call_of (self)->meta, "progressToken");
  return token != NULL ? mcp_json_to_node (token) : NULL;
}

/**
 * mcp_request_dup_client_capabilities:
 * @self: a request
 *
 * Gets the capabilities that the client declared. See also [method@Request.can_ask].
 *
 * Returns: (transfer full): an object
 */
JsonNode *
mcp_request_dup_client_capabilities (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  return dup_object (call_of (self)->capabilities);
}

/**
 * mcp_request_get_arguments:
 * @self: a request
 *
 * Gets all arguments. The typed getters are faster, because they build no tree. For the numbers in
 * it, see [property@Tool:exact-numbers].
 *
 * Returns: (transfer none): an object, which must not be changed
 */
JsonNode *
mcp_request_get_arguments (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  if (g_atomic_pointer_get (&call_of (self)->arguments_node) == NULL)
    {
      JsonNode *node = call_of (self)->arguments != NULL
                           ? mcp_json_to_node_full (call_of (self)->arguments,
                                                    mcp_feature_get_keep (call_of (self)->feature))
                           : dup_object (NULL);

      if (!g_atomic_pointer_compare_and_exchange (&call_of (self)->arguments_node, NULL, node))
        json_node_unref (node);
    }

  return g_atomic_pointer_get (&call_of (self)->arguments_node);
}

/**
 * mcp_request_dup_arguments_text:
 * @self: a request
 *
 * Gets all arguments as JSON text, for languages that have a JSON reader of their own.
 *
 * Returns: (transfer full): the text of an object
 */
char *
mcp_request_dup_arguments_text (McpRequest *self)
{
  GString *text;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  if (call_of (self)->arguments == NULL)
    return g_strdup ("{}");

  text = g_string_new (NULL);
  mcp_json_write (text, call_of (self)->arguments);
  return g_string_free (text, FALSE);
}

/**
 * mcp_request_has_argument:
 * @self: a request
 * @name: the name of an argument
 *
 * Checks for an argument.
 *
 * Returns: whether it is there and is not `null`
 */
gboolean
mcp_request_has_argument (McpRequest *self, const char *name)
{
  const McpJson *value;

  g_return_val_if_fail (MCP_IS_REQUEST (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  value = mcp_json_get (call_of (self)->arguments, name);
  return value != NULL && value->kind != MCP_JSON_NULL;
}

/**
 * mcp_request_get_string:
 * @self: a request
 * @name: the name of an argument
 *
 * Gets a string argument.
 *
 * Returns: (nullable): the string, or `NULL` if the argument is absent or something else
 */
const char *
mcp_request_get_string (McpRequest *self, const char *name)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  return mcp_json_get_string (call_of (self)->arguments, name);
}

/**
 * mcp_request_get_int:
 * @self: a request
 * @name: the name of an argument
 * @fallback: the result if it is absent, or not an integer that fits
 *
 * Gets an integer argument.
 *
 * Returns: the integer
 */
gint64
mcp_request_get_int (McpRequest *self, const char *name, gint64 fallback)
{
  gint64 value;

  g_return_val_if_fail (MCP_IS_REQUEST (self), fallback);
  g_return_val_if_fail (name != NULL, fallback);

  return mcp_json_as_integer (mcp_json_get (call_of (self)->arguments, name), &value) ? value
                                                                                      : fallback;
}

/**
 * mcp_request_get_double:
 * @self: a request
 * @name: the name of an argument
 * @fallback: the result if it is absent or not a number
 *
 * Gets a numeric argument.
 *
 * Returns: the number
 */
double
mcp_request_get_double (McpRequest *self, const char *name, double fallback)
{
  double value;

  g_return_val_if_fail (MCP_IS_REQUEST (self), fallback);
  g_return_val_if_fail (name != NULL, fallback);

  return mcp_json_as_double (mcp_json_get (call_of (self)->arguments, name), &value) ? value
                                                                                     : fallback;
}

/**
 * mcp_request_get_boolean:
 * @self: a request
 * @name: the name of an argument
 * @fallback: the result if it is absent or not a boolean
 *
 * Gets a boolean argument.
 *
 * Returns: the boolean
 */
gboolean
mcp_request_get_boolean (McpRequest *self, const char *name, gboolean fallback)
{
  const McpJson *value;

  g_return_val_if_fail (MCP_IS_REQUEST (self), fallback);
  g_return_val_if_fail (name != NULL, fallback);

  value = mcp_json_get (call_of (self)->arguments, name);
  return mcp_json_is (value, MCP_JSON_BOOLEAN) ? value->boolean : fallback;
}

/**
 * mcp_request_get_completion_argument:
 * @self: a request
 * @out_typed: (out) (optional) (nullable) (transfer none): what the user has typed so far
 *
 * Gets the argument that a completer is to suggest values for. The arguments of the request are
 * those that the user has filled in already.
 *
 * Returns: (nullable): its name, or `NULL` if @self is not a completion
 */
const char *
mcp_request_get_completion_argument (McpRequest *self, const char **out_typed)
{
  const McpJson *argument = NULL;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  if (call_of (self)->method->kind == MCP_REQUEST_KIND_COMPLETION)
    argument = mcp_json_get (call_of (self)->params, "argument");
  if (out_typed != NULL)
    *out_typed = mcp_json_get_string (argument, "value");
  return mcp_json_get_string (argument, "name");
}
