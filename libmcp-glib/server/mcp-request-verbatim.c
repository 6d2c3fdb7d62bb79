/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-result-private.h"
#include "protocol/mcp-tool-private.h"
#include "server/mcp-request-private.h"
#include "json/mcp-json-writer-private.h"

/* A request's parameters and answer as JSON text, for a handler that passes them on. Values are
 * copied as they came. Only what one era has and the other lacks is added or left out. */

/* The codes below this, down to -32099, mean something only in the stateless era. */
#define LAST_PRIVATE_CODE (-32019)
#define LAST_RESERVED_CODE (-32099)

static gboolean
is_stateless (McpRevision revision)
{
  return mcp_revision_has (revision, MCP_HAS_STATELESS);
}

#define has_key(member, literal) \
  ((member)->key_length == sizeof (literal) - 1 && strcmp ((member)->key, (literal)) == 0)

static void
add_verbatim (GString *out, McpJsonDocument *document, const McpJson *member)
{
  mcp_json_add_key (out, NULL);
  mcp_json_write_string (out, member->key, member->key_length);
  MCP_JSON_APPEND (out, ":");
  mcp_json_document_write_verbatim (document, member, out);
}

/* Parameters */

static gboolean
is_changed (JsonObject *changes, const McpJson *member)
{
  return changes != NULL && json_object_has_member (changes, member->key);
}

static void
add_change (JsonObject *changes, const char *key, JsonNode *value, gpointer out)
{
  if (!JSON_NODE_HOLDS_NULL (value) && !g_str_equal (key, "_meta"))
    mcp_json_add_node (out, key, value);
}

static gboolean
is_stateless_meta (const McpJson *member)
{
  return has_key (member, MCP_META_PROTOCOL_VERSION) || has_key (member, MCP_META_CLIENT_INFO) ||
         has_key (member, MCP_META_CLIENT_CAPABILITIES) || has_key (member, MCP_META_LOG_LEVEL);
}

static void
add_stateless_meta (const McpInvocation *call, McpRevision revision, GString *out)
{
  mcp_json_add_string (out, MCP_META_PROTOCOL_VERSION, mcp_revision_to_string (revision));
  if (mcp_json_is (call->client_info, MCP_JSON_OBJECT))
    mcp_json_add_value (out, MCP_META_CLIENT_INFO, call->client_info);
  if (call->log_level != MCP_LOG_LEVEL_NONE)
    mcp_json_add_string (out, MCP_META_LOG_LEVEL, mcp_log_level_to_string (call->log_level));

  if (mcp_json_is (call->capabilities, MCP_JSON_OBJECT))
    mcp_json_add_value (out, MCP_META_CLIENT_CAPABILITIES, call->capabilities);
  else
    mcp_json_add_raw (out, MCP_META_CLIENT_CAPABILITIES, "{}");
}

static void
add_meta (const McpInvocation *call, McpRevision revision, JsonObject *changes, GString *out)
{
  const McpJson *meta = mcp_json_is (call->meta, MCP_JSON_OBJECT) ? call->meta : NULL;
  gboolean same_era = is_stateless (revision) == is_stateless (call->revision);
  gsize before = out->len;
  gsize empty;

  mcp_json_begin_object (out, "_meta");
  empty = out->len;

  /* A server that shares our store would find the key taken, and only we can vouch for a caller. */
  MCP_JSON_FOREACH (member, meta)
    if (!has_key (member, MCP_META_CALLER) && !has_key (member, MCP_META_IDEMPOTENCY_KEY) &&
        !is_changed (changes, member) && (same_era || !is_stateless_meta (member)))
      add_verbatim (out, call->meta_document, member);

  if (!same_era && is_stateless (revision))
    add_stateless_meta (call, revision, out);
  if (changes != NULL)
    json_object_foreach_member (changes, add_change, out);

  if (out->len == empty && (meta == NULL || meta->length > 0))
    g_string_truncate (out, before);
  else
    mcp_json_end_object (out);
}

/* Returns whether @member is one that the server reads or replaces, and so has been dealt with. */
static gboolean
add_own_param (McpRequest *self, const McpJson *member, GString *out)
{
  const McpInvocation *call = mcp_request_get_invocation (self);
  McpRequestKind kind = call->method->kind;

  if (kind == MCP_REQUEST_KIND_CUSTOM)
    return FALSE;

  if (has_key (member, "name") &&
      (kind == MCP_REQUEST_KIND_TOOL || kind == MCP_REQUEST_KIND_PROMPT))
    {
      mcp_json_add_string (out, "name", mcp_feature_get_name (call->feature));
      return TRUE;
    }

  if (has_key (member, "ref") && kind == MCP_REQUEST_KIND_COMPLETION &&
      MCP_IS_PROMPT (call->feature) &&
      !g_str_equal (call->name, mcp_feature_get_name (call->feature)))
    {
      mcp_json_begin_object (out, "ref");
      MCP_JSON_FOREACH (part, member)
        if (!has_key (part, "name"))
          add_verbatim (out, call->document, part);
      mcp_json_add_string (out, "name", mcp_feature_get_name (call->feature));
      mcp_json_end_object (out);
      return TRUE;
    }

  /* These answer our own questions. */
  return is_stateless (call->revision) &&
         (has_key (member, "requestState") ||
          (has_key (member, "inputResponses") && mcp_request_has_rounds (self)));
}

/* Whether the handler's arguments are no longer the text that came. */
static gboolean
has_other_arguments (const McpInvocation *call)
{
  McpRequestKind kind = call->method->kind;

  return (kind == MCP_REQUEST_KIND_TOOL || kind == MCP_REQUEST_KIND_PROMPT) &&
         (call->has_other_arguments || !mcp_feature_is_foreign (call->feature));
}

/**
 * mcp_request_dup_params_text:
 * @self: a request
 * @protocol_version: (nullable): the revision of the server that is to get them, or `NULL` for
 *   that of the client
 * @changes: (nullable): members that replace the parameters of the same names, with `null` for
 *   those to leave out. Its `_meta` does the same to the members of `_meta`.
 *
 * Gets all parameters as JSON text, for sending the request on to another server.
 *
 * Each value is the text that the client sent, provided that the feature has
 * [method@Feature.set_origin]. A tool or prompt has its own name, without a plugin's prefix. What
 * is meant for this server is left out: the idempotency key, and the state and answers of its
 * questions. Between the eras, the members of `_meta` that a stateless request needs are added or
 * left out.
 *
 * Returns: (transfer full): the text of an object
 *
 * Since: 1.2
 */
char *
mcp_request_dup_params_text (McpRequest *self, const char *protocol_version, JsonObject *changes)
{
  const McpInvocation *call;
  McpRevision revision;
  gboolean other_arguments;
  gboolean wrote_meta = FALSE;
  JsonObject *meta_changes = mcp_json_object_get_object (changes, "_meta");
  GString *out;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  call = mcp_request_get_invocation (self);
  revision =
      protocol_version != NULL ? mcp_revision_from_string (protocol_version) : call->revision;
  g_return_val_if_fail (revision != MCP_REVISION_NONE, NULL);

  other_arguments = has_other_arguments (call);
  out = g_string_sized_new (500);
  mcp_json_begin_object (out, NULL);

  MCP_JSON_FOREACH (member, call->params)
    {
      if (has_key (member, "_meta"))
        {
          add_meta (call, revision, meta_changes, out);
          wrote_meta = TRUE;
        }
      else if (!is_changed (changes, member) && !add_own_param (self, member, out) &&
               !(other_arguments && has_key (member, "arguments")))
        {
          add_verbatim (out, call->document, member);
        }
    }

  if (other_arguments && mcp_json_object_get (changes, "arguments") == NULL)
    mcp_json_add_value (out, "arguments", call->arguments);
  if (changes != NULL)
    json_object_foreach_member (changes, add_change, out);
  if (!wrote_meta)
    add_meta (call, revision, meta_changes, out);

  mcp_json_end_object (out);
  return g_string_free (out, FALSE);
}

/* Results */

/* Whether @result has to be checked, or rewritten for an older client. */
static gboolean
needs_reading (const McpInvocation *call, const McpJson *result, McpRevision origin)
{
  McpRevision revision = call->reply_revision;
  McpRequestKind kind = call->method->kind;
  const McpJson *structured;

  if (kind == MCP_REQUEST_KIND_TOOL &&
      mcp_tool_get_output_validator (MCP_TOOL (call->feature)) != NULL)
    return TRUE;
  if (origin <= revision || (kind != MCP_REQUEST_KIND_TOOL && kind != MCP_REQUEST_KIND_PROMPT))
    return FALSE;

  structured = mcp_json_get (result, "structuredContent");
  return !mcp_revision_has (revision, MCP_HAS_RESOURCE_LINKS) ||
         (structured != NULL && structured->kind != MCP_JSON_OBJECT);
}

static char *
dup_meta_members (McpJsonDocument *document, const McpJson *meta)
{
  GString *members = NULL;

  if (meta->kind != MCP_JSON_OBJECT)
    return NULL;

  MCP_JSON_FOREACH (member, meta)
    if (!has_key (member, MCP_META_SERVER_INFO))
      {
        members = members != NULL ? members : g_string_new (NULL);
        add_verbatim (members, document, member);
      }

  return members != NULL ? g_string_free (members, FALSE) : NULL;
}

/* A shared cache must not keep what a caller's identity, scopes or answers went into. */
static void
add_cache_hints (McpRequest *self, McpReply *reply, const McpJson *result)
{
  const McpInvocation *call = mcp_request_get_invocation (self);
  gboolean shared = g_strcmp0 (mcp_json_get_string (result, "cacheScope"), "public") == 0;
  double ttl = 0;

  if (!mcp_request_has_rounds (self))
    mcp_json_as_double (mcp_json_get (result, "ttlMs"), &ttl);
  mcp_reply_add_cache_hints (reply, call, ttl / 1000,
                             shared && !mcp_request_has_rounds (self) && call->caller == NULL);
}

static const char *
read_result_type (const McpJson *type)
{
  static const char *const known[] = { "input_required", "task" };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_strcmp0 (mcp_json_as_string (type), known[i]) == 0)
      return known[i];

  return NULL;
}

static void
write_result (McpRequest *self, McpReply *reply, McpJsonDocument *document, McpRevision origin)
{
  const McpInvocation *call = mcp_request_get_invocation (self);
  const McpJson *result = mcp_json_document_get_root (document);
  gboolean is_read = call->method->kind == MCP_REQUEST_KIND_RESOURCE;
  GString *out = reply->text;

  reply->is_error = mcp_json_get_boolean (result, "isError");

  if (!is_stateless (origin) && !is_stateless (call->reply_revision))
    {
      g_string_truncate (out, reply->result_offset);
      mcp_json_document_write_verbatim (document, result, out);
      g_string_truncate (out, out->len - 1);
      return;
    }

  MCP_JSON_FOREACH (member, result)
    {
      if (has_key (member, "_meta"))
        reply->meta = dup_meta_members (document, member);
      else if (has_key (member, "resultType"))
        reply->result_type = read_result_type (member);
      else if (!is_read || (!has_key (member, "ttlMs") && !has_key (member, "cacheScope")))
        add_verbatim (out, document, member);
    }

  if (is_read)
    add_cache_hints (self, reply, result);
}

static McpJsonDocument *
parse_object (const char *json, GError **error)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse (
      json, strlen (json), MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH, error);

  if (document == NULL)
    g_prefix_error_literal (error, "The answer cannot be sent: ");
  else if (mcp_json_document_get_root (document)->kind != MCP_JSON_OBJECT)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, "The answer is not a JSON object");
  else
    return g_steal_pointer (&document);

  return NULL;
}

/**
 * mcp_request_return_json:
 * @self: a request
 * @result: the whole `result` of the response, as the text of an object
 * @protocol_version: (nullable): the revision that @result is in, or `NULL` for that of the client
 *
 * Answers with a result that is already written, such as another server's.
 *
 * Its values reach the client as they are. Between the eras, `resultType` and the cache hints are
 * added or left out, and content that an older client does not have becomes something that it has.
 *
 * Since: 1.2
 */
void
mcp_request_return_json (McpRequest *self, const char *result, const char *protocol_version)
{
  const McpInvocation *call;
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (McpResult) read = NULL;
  McpReply reply = { NULL };
  McpRevision origin;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (result != NULL);

  call = mcp_request_get_invocation (self);
  origin = protocol_version != NULL ? mcp_revision_from_string (protocol_version) : call->revision;
  document = parse_object (result, &reply.error);

  if (document != NULL && needs_reading (call, mcp_json_document_get_root (document), origin))
    {
      read =
          mcp_result_new_from_value (document, mcp_json_document_get_root (document), &reply.error);
    }
  else if (document != NULL)
    {
      mcp_reply_begin (&reply, call);
      write_result (self, &reply, document, origin);
    }

  if (read != NULL)
    mcp_request_return_result (self, read);
  else
    mcp_request_offer (self, &reply);
}

/* Errors */

static int
translate_code (const McpInvocation *call, int code, McpRevision origin)
{
  gboolean is_read = call->method->kind == MCP_REQUEST_KIND_RESOURCE;

  if (code == MCP_URL_ELICITATION_REQUIRED)
    return mcp_revision_has (call->revision, MCP_HAS_ELICITATION_ID) ? code
                                                                     : MCP_PROTOCOL_ERROR_INTERNAL;
  /* A failure with the code 0 is a tool's result. */
  if (code == 0)
    return MCP_PROTOCOL_ERROR_INTERNAL;
  if (is_stateless (origin) == is_stateless (call->revision))
    return code;

  if (is_stateless (origin))
    return is_read && code == MCP_PROTOCOL_ERROR_INVALID_PARAMS
               ? MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND
               : code;
  if (code == MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND)
    return MCP_PROTOCOL_ERROR_INVALID_PARAMS;
  return code < LAST_PRIVATE_CODE && code >= LAST_RESERVED_CODE ? MCP_PROTOCOL_ERROR_INTERNAL
                                                                : code;
}

/**
 * mcp_request_return_json_error:
 * @self: a request
 * @error_object: the whole `error` of the response, as the text of an object
 * @protocol_version: (nullable): the revision that it is in, or `NULL` for that of the client
 *
 * Fails the request with a JSON-RPC error that is already written, such as another server's. Only
 * a code that means something else in the client's revision is changed.
 *
 * Since: 1.2
 */
void
mcp_request_return_json_error (McpRequest *self,
                               const char *error_object,
                               const char *protocol_version)
{
  const McpInvocation *call;
  g_autoptr (McpJsonDocument) document = NULL;
  gint64 code = MCP_PROTOCOL_ERROR_INTERNAL;
  McpReply reply = { NULL };
  const McpJson *root;
  McpRevision origin;
  GString *data;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (error_object != NULL);

  call = mcp_request_get_invocation (self);
  origin = protocol_version != NULL ? mcp_revision_from_string (protocol_version) : call->revision;
  document = parse_object (error_object, &reply.error);
  if (document == NULL)
    {
      mcp_request_offer (self, &reply);
      return;
    }

  root = mcp_json_document_get_root (document);
  if (!mcp_json_as_integer (mcp_json_get (root, "code"), &code) || code != (int) code)
    code = MCP_PROTOCOL_ERROR_INTERNAL;
  reply.error = g_error_new_literal (MCP_PROTOCOL_ERROR, translate_code (call, (int) code, origin),
                                     mcp_json_get_string (root, "message") ?: "");

  data = g_string_new (NULL);
  if (mcp_json_get (root, "data") != NULL)
    mcp_json_document_write_verbatim (document, mcp_json_get (root, "data"), data);

  mcp_request_take_detail (self, MCP_DETAIL_VERBATIM_DATA, g_string_free (data, FALSE));

  mcp_request_offer (self, &reply);
}
