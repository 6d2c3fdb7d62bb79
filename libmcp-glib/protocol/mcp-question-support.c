/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-message-private.h"
#include "protocol/mcp-node-private.h"
#include "protocol/mcp-question-private.h"

/* Which questions a client's revision and capabilities support, and in what form. */

static JsonObject *
get_params (McpQuestion *self)
{
  return json_node_get_object (mcp_question_get_params (self));
}

static JsonObject *
get_fields (JsonObject *params)
{
  return mcp_json_object_get_object (mcp_json_object_get_object (params, "requestedSchema"),
                                     "properties");
}

/* Turns "oneOf": [{"const", "title"}] into "enum" and "enumNames". */
static void
degrade_choice (JsonObject *fields, const char *name, JsonNode *node, gpointer data)
{
  JsonObject *field = mcp_json_node_get_object (node);
  JsonArray *options = mcp_json_object_get_array (field, "oneOf");

  if (options == NULL)
    return;

  for (guint i = 0; i < json_array_get_length (options); i++)
    {
      JsonObject *option = mcp_json_node_get_object (json_array_get_element (options, i));
      const char *value = mcp_json_object_get_string (option, "const");
      const char *title = mcp_json_object_get_string (option, "title");

      if (value == NULL)
        continue;

      json_array_add_string_element (mcp_object_ensure_array (field, "enum"), value);
      json_array_add_string_element (mcp_object_ensure_array (field, "enumNames"),
                                     title != NULL ? title : value);
    }

  json_object_remove_member (field, "oneOf");
}

void
mcp_question_write_params (McpQuestion *self, McpRevision revision, GString *out)
{
  g_autoptr (JsonObject) params = mcp_object_copy (get_params (self));

  if (mcp_question_get_origin (self) == revision)
    {
      mcp_object_write (params, out);
      return;
    }

  /* In a question that is passed on, these belong to the connection that it came from. */
  json_object_remove_member (params, "_meta");
  json_object_remove_member (params, "task");

  if (!mcp_revision_has (revision, MCP_HAS_URL_ELICITATION))
    json_object_remove_member (params, "mode");

  if (!mcp_revision_has (revision, MCP_HAS_FORM_CHOICES) && get_fields (params) != NULL)
    json_object_foreach_member (get_fields (params), degrade_choice, NULL);

  if (!mcp_revision_has (revision, MCP_HAS_ELICITATION_ID))
    {
      json_object_remove_member (params, "elicitationId");
    }
  else if (mcp_question_get_kind (self) == MCP_QUESTION_KIND_URL &&
           !json_object_has_member (params, "elicitationId"))
    {
      g_autofree char *id = g_uuid_string_random ();

      mcp_object_set_string (params, "elicitationId", id);
    }

  mcp_object_write (params, out);
}

static gboolean
has_multiple_choice (JsonObject *params)
{
  JsonObject *fields = get_fields (params);
  g_autoptr (GList) values = fields != NULL ? json_object_get_values (fields) : NULL;

  for (const GList *l = values; l != NULL; l = l->next)
    if (g_strcmp0 (mcp_json_object_get_string (mcp_json_node_get_object (l->data), "type"),
                   "array") == 0)
      return TRUE;

  return FALSE;
}

static gboolean
has_capability (const McpJson *capabilities, const char *name)
{
  return mcp_json_is (mcp_json_get (capabilities, name), MCP_JSON_OBJECT);
}

const char *
mcp_question_get_missing_capability (McpQuestion *self,
                                     McpRevision revision,
                                     const McpJson *client_capabilities)
{
  const McpJson *elicitation = mcp_json_get (client_capabilities, "elicitation");
  const McpJson *sampling = mcp_json_get (client_capabilities, "sampling");
  JsonObject *params = get_params (self);

  switch (mcp_question_get_kind (self))
    {
    case MCP_QUESTION_KIND_FORM:
      /* A capability that names no mode stands for forms. */
      if (!mcp_revision_has (revision, MCP_HAS_ELICITATION) ||
          !mcp_json_is (elicitation, MCP_JSON_OBJECT) ||
          (has_capability (elicitation, "url") && !has_capability (elicitation, "form")) ||
          (!mcp_revision_has (revision, MCP_HAS_FORM_CHOICES) && has_multiple_choice (params)))
        return "{\"elicitation\":{\"form\":{}}}";
      break;
    case MCP_QUESTION_KIND_URL:
      if (!mcp_revision_has (revision, MCP_HAS_URL_ELICITATION) ||
          !has_capability (elicitation, "url"))
        return "{\"elicitation\":{\"url\":{}}}";
      break;
    case MCP_QUESTION_KIND_SAMPLING:
      if ((json_object_has_member (params, "tools") ||
           json_object_has_member (params, "toolChoice")) &&
          !has_capability (sampling, "tools"))
        return "{\"sampling\":{\"tools\":{}}}";
      if (!mcp_json_is (sampling, MCP_JSON_OBJECT))
        return "{\"sampling\":{}}";
      break;
    case MCP_QUESTION_KIND_ROOTS:
      if (!has_capability (client_capabilities, "roots"))
        return "{\"roots\":{}}";
      break;
    }

  return NULL;
}

gboolean
mcp_question_check_mode (McpQuestion *self, JsonNode *capabilities, GError **error)
{
  g_autoptr (McpJsonDocument) document =
      capabilities != NULL ? mcp_json_document_new_from_node (capabilities) : NULL;
  const McpJson *declared = document != NULL ? mcp_json_document_get_root (document) : NULL;
  const char *missing = mcp_question_get_missing_capability (self, MCP_REVISION_LATEST, declared);
  McpQuestionKind kind = mcp_question_get_kind (self);

  if (missing == NULL || kind == MCP_QUESTION_KIND_ROOTS ||
      !has_capability (declared, kind == MCP_QUESTION_KIND_SAMPLING ? "sampling" : "elicitation"))
    return TRUE;

  return mcp_invalid_params (error, "The client has not declared the capability %s", missing);
}
