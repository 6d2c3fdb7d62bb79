/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-message-private.h"
#include "protocol/mcp-node-private.h"
#include "protocol/mcp-question-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-schema.h"

/**
 * McpQuestion:
 *
 * Something that a handler needs from the client before it can answer: elicitation, sampling or
 * roots.
 *
 * The answer is the JSON object that the protocol defines for the kind:
 *
 * | Kind | Answer |
 * | --- | --- |
 * | Form | `{"action": "accept", "content": {…}}`, or the action `decline` or `cancel` |
 * | URL | The action alone |
 * | Sampling | `{"role": "assistant", "content": {…}, "model": "…"}` |
 * | Roots | `{"roots": [{"uri": "file:///…"}]}` |
 *
 * A question never changes, and can be asked any number of times.
 */

struct _McpQuestion
{
  GObject parent_instance;

  McpQuestionKind kind;
  JsonNode *params; /* an object */
  McpRevision origin;
  GError *problem; /* why the text of the schema could not be read */
};

static const char *const methods[] = {
  [MCP_QUESTION_KIND_FORM] = "elicitation/create",
  [MCP_QUESTION_KIND_URL] = "elicitation/create",
  [MCP_QUESTION_KIND_SAMPLING] = "sampling/createMessage",
  [MCP_QUESTION_KIND_ROOTS] = "roots/list",
};

G_DEFINE_ENUM_TYPE (McpQuestionKind,
                    mcp_question_kind,
                    G_DEFINE_ENUM_VALUE (MCP_QUESTION_KIND_FORM, "form"),
                    G_DEFINE_ENUM_VALUE (MCP_QUESTION_KIND_URL, "url"),
                    G_DEFINE_ENUM_VALUE (MCP_QUESTION_KIND_SAMPLING, "sampling"),
                    G_DEFINE_ENUM_VALUE (MCP_QUESTION_KIND_ROOTS, "roots"))

G_DEFINE_FINAL_TYPE (McpQuestion, mcp_question, G_TYPE_OBJECT)

static void
mcp_question_finalize (GObject *object)
{
  McpQuestion *self = MCP_QUESTION (object);

  json_node_unref (self->params);
  g_clear_error (&self->problem);

  G_OBJECT_CLASS (mcp_question_parent_class)->finalize (object);
}

static void
mcp_question_class_init (McpQuestionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_question_finalize;
}

static void
mcp_question_init (McpQuestion *self)
{
  self->params = json_node_new (JSON_NODE_OBJECT);
  json_node_take_object (self->params, json_object_new ());
}

static McpQuestion *
question_new (McpQuestionKind kind)
{
  McpQuestion *self = g_object_new (MCP_TYPE_QUESTION, NULL);

  self->kind = kind;
  return self;
}

static JsonObject *
get_params (McpQuestion *self)
{
  return json_node_get_object (self->params);
}

static gboolean
check_params (McpQuestion *self, GError **error)
{
  JsonObject *params = get_params (self);
  const char *mode = mcp_json_object_get_string (params, "mode");

  switch (self->kind)
    {
    case MCP_QUESTION_KIND_FORM:
      if (mode != NULL && !g_str_equal (mode, "form"))
        return mcp_invalid_params (error, "Unknown mode of elicitation \"%s\"", mode);
      if (mcp_json_object_get_string (params, "message") == NULL ||
          mcp_json_object_get_object (params, "requestedSchema") == NULL)
        return mcp_invalid_params (
            error, "A form needs a string \"message\" and an object \"requestedSchema\"");
      break;
    case MCP_QUESTION_KIND_URL:
      if (mcp_json_object_get_string (params, "message") == NULL ||
          mcp_json_object_get_string (params, "url") == NULL)
        return mcp_invalid_params (error,
                                   "Elicitation by URL needs the strings \"message\" and \"url\"");
      break;
    case MCP_QUESTION_KIND_SAMPLING:
      if (mcp_json_object_get_array (params, "messages") == NULL ||
          !json_object_has_member (params, "maxTokens"))
        return mcp_invalid_params (error, "Sampling needs an array \"messages\" and \"maxTokens\"");
      break;
    case MCP_QUESTION_KIND_ROOTS:
      break;
    }

  return TRUE;
}

McpQuestion *
mcp_question_new_from_value (const char *method, const McpJson *params, GError **error)
{
  g_autoptr (McpQuestion) self = NULL;
  McpQuestionKind kind = MCP_QUESTION_KIND_FORM;

  while (kind < G_N_ELEMENTS (methods) && !g_str_equal (method, methods[kind]))
    kind++;

  if (kind == G_N_ELEMENTS (methods))
    {
      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND,
                   "Method not found: %s", method);
      return NULL;
    }

  if (kind == MCP_QUESTION_KIND_FORM &&
      g_strcmp0 (mcp_json_get_string (params, "mode"), "url") == 0)
    kind = MCP_QUESTION_KIND_URL;

  self = question_new (kind);
  if (mcp_json_is (params, MCP_JSON_OBJECT))
    json_node_take_object (self->params, mcp_object_new_from_value (params));

  return check_params (self, error) ? g_steal_pointer (&self) : NULL;
}

static McpSchema *
compile_form (McpQuestion *self, GError **error)
{
  McpSchema *schema = NULL;

  if (self->problem != NULL)
    g_propagate_error (error, g_error_copy (self->problem));
  else
    schema = mcp_schema_new (json_object_get_member (get_params (self), "requestedSchema"), error);

  if (schema == NULL)
    g_prefix_error (error, "The schema of the form is not valid: ");

  return schema;
}

gboolean
mcp_question_check (McpQuestion *self, GError **error)
{
  g_autoptr (McpSchema) schema = NULL;

  if (self->kind != MCP_QUESTION_KIND_FORM || self->origin != MCP_REVISION_NONE)
    return TRUE;

  schema = compile_form (self, error);
  return schema != NULL;
}

McpRevision
mcp_question_get_origin (McpQuestion *self)
{
  return self->origin;
}

const char *
mcp_question_get_method (McpQuestion *self)
{
  return methods[self->kind];
}

static gboolean
check_elicitation (McpQuestion *self, JsonObject *answer, GError **error)
{
  static const char *const actions[] = { "accept", "decline", "cancel", NULL };
  const char *action = mcp_json_object_get_string (answer, "action");
  JsonNode *content = mcp_json_object_get (answer, "content");
  g_autoptr (JsonNode) empty = NULL;
  g_autoptr (McpSchema) schema = NULL;
  g_autoptr (GError) mismatch = NULL;

  if (action == NULL || !g_strv_contains (actions, action))
    return mcp_invalid_params (error, "The answer needs an \"action\": accept, decline or cancel");

  if (self->kind != MCP_QUESTION_KIND_FORM || !g_str_equal (action, "accept"))
    return TRUE;

  if (content == NULL || JSON_NODE_HOLDS_NULL (content))
    content = empty = mcp_json_parse ("{}", -1, NULL);
  else if (!JSON_NODE_HOLDS_OBJECT (content))
    return mcp_invalid_params (error, "The \"content\" of the answer must be an object");

  schema = compile_form (self, &mismatch);
  if (schema == NULL || !mcp_schema_validate (schema, content, &mismatch))
    return mcp_invalid_params (error, "The answer does not fit the form: %s", mismatch->message);

  return TRUE;
}

gboolean
mcp_question_check_answer (McpQuestion *self, JsonNode *answer, GError **error)
{
  JsonObject *object = mcp_json_node_get_object (answer);
  JsonArray *roots = mcp_json_object_get_array (object, "roots");

  if (self->origin != MCP_REVISION_NONE)
    return TRUE;

  switch (self->kind)
    {
    case MCP_QUESTION_KIND_FORM:
    case MCP_QUESTION_KIND_URL:
      return check_elicitation (self, object, error);
    case MCP_QUESTION_KIND_SAMPLING:
      if (mcp_json_object_get_string (object, "role") == NULL ||
          (mcp_json_object_get_object (object, "content") == NULL &&
           mcp_json_object_get_array (object, "content") == NULL))
        return mcp_invalid_params (error, "A sampled message needs \"role\" and \"content\"");
      break;
    case MCP_QUESTION_KIND_ROOTS:
      if (roots == NULL)
        return mcp_invalid_params (error, "The answer needs an array \"roots\"");
      for (guint i = 0; i < json_array_get_length (roots); i++)
        if (mcp_json_object_get_string (
                mcp_json_node_get_object (json_array_get_element (roots, i)), "uri") == NULL)
          return mcp_invalid_params (error, "Root %u needs a string \"uri\"", i + 1);
      break;
    }

  return TRUE;
}

/**
 * mcp_question_new_form:
 * @message: what to tell the user
 * @schema: (nullable): the text of a JSON Schema for a flat object of strings, numbers, booleans
 *   and choices, or %NULL to ask only for a yes or a no
 *
 * Makes a question that the user answers in a form. Never ask for a secret in this way: see
 * [ctor@Question.new_url]. A mistake in @schema is reported when the question is asked.
 *
 * Returns: (transfer full): a new question
 */
McpQuestion *
mcp_question_new_form (const char *message, const char *schema)
{
  g_autoptr (JsonNode) parsed = NULL;
  McpQuestion *self;
  JsonObject *requested;

  g_return_val_if_fail (message != NULL, NULL);

  self = question_new (MCP_QUESTION_KIND_FORM);
  mcp_object_set_string (get_params (self), "mode", "form");
  mcp_object_set_string (get_params (self), "message", message);

  if (schema != NULL)
    parsed = mcp_node_parse (schema, &self->problem);

  if (parsed != NULL && !JSON_NODE_HOLDS_OBJECT (parsed))
    mcp_set_invalid_data (&self->problem, "It must be an object");
  else if (parsed != NULL)
    json_object_set_member (get_params (self), "requestedSchema", g_steal_pointer (&parsed));

  requested = mcp_object_ensure_object (get_params (self), "requestedSchema");
  if (!json_object_has_member (requested, "type"))
    mcp_object_set_string (requested, "type", "object");
  if (!json_object_has_member (requested, "properties"))
    mcp_object_ensure_object (requested, "properties");

  return self;
}

/**
 * mcp_question_new_url:
 * @message: why the user should go there
 * @url: the page to visit
 *
 * Makes a question that sends the user to a page, to enter there what the client must not see.
 *
 * Returns: (transfer full): a new question
 */
McpQuestion *
mcp_question_new_url (const char *message, const char *url)
{
  McpQuestion *self;

  g_return_val_if_fail (message != NULL, NULL);
  g_return_val_if_fail (url != NULL, NULL);

  self = question_new (MCP_QUESTION_KIND_URL);
  mcp_object_set_string (get_params (self), "mode", "url");
  mcp_object_set_string (get_params (self), "message", message);
  mcp_object_set_string (get_params (self), "url", url);
  return self;
}

/**
 * mcp_question_new_sampling:
 * @prompt: what the user says to the model
 * @max_tokens: the longest reply
 *
 * Makes a question for the client's model. For a conversation or for other options, use
 * [ctor@Question.new_from_json].
 *
 * Returns: (transfer full): a new question
 */
McpQuestion *
mcp_question_new_sampling (const char *prompt, guint max_tokens)
{
  McpQuestion *self;
  JsonObject *message;
  JsonObject *content;

  g_return_val_if_fail (prompt != NULL, NULL);

  message = json_object_new ();
  mcp_object_set_string (message, "role", "user");
  content = mcp_object_ensure_object (message, "content");
  mcp_object_set_string (content, "type", "text");
  mcp_object_set_string (content, "text", prompt);

  self = question_new (MCP_QUESTION_KIND_SAMPLING);
  json_array_add_object_element (mcp_object_ensure_array (get_params (self), "messages"), message);
  json_object_set_int_member (get_params (self), "maxTokens", max_tokens);
  return self;
}

/**
 * mcp_question_new_roots:
 *
 * Makes a question for the folders that the client works in.
 *
 * Returns: (transfer full): a new question
 */
McpQuestion *
mcp_question_new_roots (void)
{
  return question_new (MCP_QUESTION_KIND_ROOTS);
}

/**
 * mcp_question_new_from_json:
 * @method: `elicitation/create`, `sampling/createMessage` or `roots/list`
 * @params: (nullable): the parameters of that request; they are copied
 * @error: return location for an error in [error@ProtocolError]
 *
 * Makes a question from a request as the protocol has it.
 *
 * Returns: (transfer full): a new question, or %NULL on error
 */
McpQuestion *
mcp_question_new_from_json (const char *method, JsonNode *params, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (method != NULL, NULL);

  if (params == NULL)
    return mcp_question_new_from_value (method, NULL, error);

  document = mcp_json_document_new_from_node (params);
  return mcp_question_new_from_value (method, mcp_json_document_get_root (document), error);
}

/**
 * mcp_question_get_kind:
 * @self: a question
 *
 * Gets what the question asks for.
 *
 * Returns: the kind
 */
McpQuestionKind
mcp_question_get_kind (McpQuestion *self)
{
  g_return_val_if_fail (MCP_IS_QUESTION (self), MCP_QUESTION_KIND_FORM);

  return self->kind;
}

/**
 * mcp_question_get_message:
 * @self: a question
 *
 * Gets what to tell the user.
 *
 * Returns: (nullable): the message of a form or a URL, otherwise %NULL
 */
const char *
mcp_question_get_message (McpQuestion *self)
{
  g_return_val_if_fail (MCP_IS_QUESTION (self), NULL);

  return mcp_json_object_get_string (get_params (self), "message");
}

/**
 * mcp_question_get_params:
 * @self: a question
 *
 * Gets the parameters of the request, such as `requestedSchema`, `url` or `messages`. They must
 * not be changed.
 *
 * Returns: (transfer none): an object
 */
JsonNode *
mcp_question_get_params (McpQuestion *self)
{
  g_return_val_if_fail (MCP_IS_QUESTION (self), NULL);

  return self->params;
}

/**
 * mcp_question_set_origin:
 * @self: a question
 * @protocol_version: the revision that the other server speaks
 *
 * Says that another server asked the question. A client of that revision gets it as it is, and the
 * answer is that server's to check.
 *
 * Since: 1.2
 */
void
mcp_question_set_origin (McpQuestion *self, const char *protocol_version)
{
  McpRevision origin = mcp_revision_from_string (protocol_version);

  g_return_if_fail (MCP_IS_QUESTION (self));
  g_return_if_fail (origin != MCP_REVISION_NONE);

  self->origin = origin;
}
