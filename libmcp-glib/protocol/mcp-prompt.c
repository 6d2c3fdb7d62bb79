/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-message-private.h"
#include "protocol/mcp-node-private.h"
#include "protocol/mcp-prompt-private.h"
#include "runtime/mcp-error.h"

/**
 * McpPrompt:
 *
 * The definition of a prompt: messages for a model that the user picks by name and fills in.
 *
 * The arguments of a prompt are all strings.
 */

struct _McpPrompt
{
  McpFeature parent_instance;
};

struct _McpPromptClass
{
  McpFeatureClass parent_class;
};

G_DEFINE_FINAL_TYPE (McpPrompt, mcp_prompt, MCP_TYPE_FEATURE)

static gboolean
mcp_prompt_load (McpFeature *feature, GError **error)
{
  JsonArray *arguments =
      mcp_json_object_get_array (mcp_feature_get_definition (feature), "arguments");

  if (arguments == NULL &&
      json_object_has_member (mcp_feature_get_definition (feature), "arguments"))
    return mcp_set_invalid_data (error, "\"arguments\" must be an array");

  for (guint i = 0; arguments != NULL && i < json_array_get_length (arguments); i++)
    if (mcp_json_object_get_string (
            mcp_json_node_get_object (json_array_get_element (arguments, i)), "name") == NULL)
      return mcp_set_invalid_data (error, "Argument %u needs a string \"name\"", i + 1);

  return TRUE;
}

static void
mcp_prompt_class_init (McpPromptClass *klass)
{
  klass->parent_class.load = mcp_prompt_load;
}

static void
mcp_prompt_init (McpPrompt *self)
{
}

gboolean
mcp_prompt_check_arguments (McpPrompt *self, const McpJson *arguments, GError **error)
{
  JsonArray *declared =
      mcp_json_object_get_array (mcp_feature_get_definition (MCP_FEATURE (self)), "arguments");

  if (arguments != NULL && arguments->kind != MCP_JSON_OBJECT && arguments->kind != MCP_JSON_NULL)
    {
      g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_PARAMS,
                           "\"arguments\" must be an object");
      return FALSE;
    }

  MCP_JSON_FOREACH (argument, arguments)
    {
      if (argument->is_repeated)
        return mcp_invalid_params (error, "The argument \"%s\" is given twice", argument->key);
      if (argument->kind != MCP_JSON_STRING && argument->kind != MCP_JSON_NULL)
        return mcp_invalid_params (error, "The argument \"%s\" must be a string", argument->key);
      if (argument->has_nul || argument->has_half_pair)
        return mcp_invalid_params (error, "The argument \"%s\" must be a string without %s",
                                   argument->key,
                                   argument->has_nul ? "U+0000" : "half a surrogate pair");
    }

  for (guint i = 0; declared != NULL && i < json_array_get_length (declared); i++)
    {
      JsonObject *argument = json_array_get_object_element (declared, i);
      const char *name = mcp_json_object_get_string (argument, "name");

      if (mcp_json_object_get_boolean (argument, "required", FALSE) &&
          mcp_json_get_string (arguments, name) == NULL)
        {
          g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_PARAMS,
                       "The required argument \"%s\" is missing", name);
          return FALSE;
        }
    }

  return TRUE;
}

/**
 * mcp_prompt_new:
 * @name: the name that a client asks for
 * @description: (nullable): what the prompt is for
 *
 * Defines a prompt.
 *
 * Returns: (transfer full): a new prompt
 */
McpPrompt *
mcp_prompt_new (const char *name, const char *description)
{
  g_return_val_if_fail (name != NULL, NULL);

  return g_object_new (MCP_TYPE_PROMPT, "name", name, "description", description, NULL);
}

/**
 * mcp_prompt_new_from_json:
 * @definition: an item of the result of `prompts/list`
 * @error: return location for an error
 *
 * Defines a prompt from a copy of @definition. One of the wrong shape gives
 * %G_IO_ERROR_INVALID_DATA.
 *
 * Returns: (transfer full): a new prompt, or %NULL on error
 */
McpPrompt *
mcp_prompt_new_from_json (JsonNode *definition, GError **error)
{
  g_return_val_if_fail (definition != NULL, NULL);

  return mcp_feature_new_from_node (MCP_TYPE_PROMPT, definition, error);
}

/**
 * mcp_prompt_add_argument:
 * @self: a prompt that no server has yet
 * @name: the name of the argument
 * @description: (nullable): what to fill in
 * @required: whether a request without it is refused
 *
 * Adds an argument.
 */
void
mcp_prompt_add_argument (McpPrompt *self,
                         const char *name,
                         const char *description,
                         gboolean required)
{
  JsonObject *argument;

  g_return_if_fail (MCP_IS_PROMPT (self));
  g_return_if_fail (!mcp_feature_is_prepared (MCP_FEATURE (self)));
  g_return_if_fail (name != NULL);

  argument = json_object_new ();
  mcp_object_set_string (argument, "name", name);
  mcp_object_set_string (argument, "description", description);
  json_object_set_boolean_member (argument, "required", required);

  json_array_add_object_element (
      mcp_object_ensure_array (mcp_feature_get_definition (MCP_FEATURE (self)), "arguments"),
      argument);
}
