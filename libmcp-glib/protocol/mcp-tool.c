/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-node-private.h"
#include "protocol/mcp-tool-private.h"
#include "protocol/mcp-tool-schemas-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-schema-private.h"

#include <glib/gi18n-lib.h>

#define MAX_PORTABLE_NAME 64

/**
 * McpTool:
 *
 * The definition of a tool: a function that a model can call.
 *
 * ```c
 * g_autoptr (McpTool) tool = mcp_tool_new ("greet", "Greets someone",
 *     "{\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}}");
 *
 * mcp_tool_set_hints (tool, MCP_TOOL_HINTS_READ_ONLY);
 * ```
 *
 * The schemas are compiled when the tool is added to a server, which is also when a mistake in
 * them is reported.
 */

struct _McpTool
{
  McpFeature parent_instance;

  McpSchema *input_validator;
  McpSchema *output_validator;
  GError *input_error; /* why the text of a schema could not be read */
  GError *output_error;
  GArray *headers; /* of McpToolHeader; NULL if one is invalid */
  GError *header_error;
  McpToolHints hints;
  gboolean idempotency;
  gboolean validate;
  gboolean exact_numbers;
};

struct _McpToolClass
{
  McpFeatureClass parent_class;
};

enum
{
  PROP_HINTS = 1,
  PROP_IDEMPOTENCY,
  PROP_VALIDATE,
  PROP_EXACT_NUMBERS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

/* Each hint is the opposite of its annotation's default. */
static const struct
{
  McpToolHints hint;
  const char *annotation;
  gboolean value;
} hint_annotations[] = {
  { MCP_TOOL_HINTS_READ_ONLY, "readOnlyHint", TRUE },
  { MCP_TOOL_HINTS_IDEMPOTENT, "idempotentHint", TRUE },
  { MCP_TOOL_HINTS_NON_DESTRUCTIVE, "destructiveHint", FALSE },
  { MCP_TOOL_HINTS_CLOSED_WORLD, "openWorldHint", FALSE },
};

G_DEFINE_FLAGS_TYPE (McpToolHints,
                     mcp_tool_hints,
                     G_DEFINE_ENUM_VALUE (MCP_TOOL_HINTS_NONE, "none"),
                     G_DEFINE_ENUM_VALUE (MCP_TOOL_HINTS_READ_ONLY, "read-only"),
                     G_DEFINE_ENUM_VALUE (MCP_TOOL_HINTS_IDEMPOTENT, "idempotent"),
                     G_DEFINE_ENUM_VALUE (MCP_TOOL_HINTS_NON_DESTRUCTIVE, "non-destructive"),
                     G_DEFINE_ENUM_VALUE (MCP_TOOL_HINTS_CLOSED_WORLD, "closed-world"))

G_DEFINE_FINAL_TYPE (McpTool, mcp_tool, MCP_TYPE_FEATURE)

static void
scan_headers (McpTool *self)
{
  self->headers = mcp_tool_headers_scan (mcp_tool_get_input_schema (self), &self->header_error);
}

static gboolean
says_hint (JsonObject *annotations, gsize index)
{
  gboolean value = hint_annotations[index].value;

  return mcp_json_object_get_boolean (annotations, hint_annotations[index].annotation, !value) ==
         value;
}

static gboolean
mcp_tool_load (McpFeature *feature, GError **error)
{
  static const char *const objects[] = { "inputSchema", "outputSchema", "annotations" };
  McpTool *self = MCP_TOOL (feature);
  JsonObject *annotations =
      mcp_json_object_get_object (mcp_feature_get_definition (feature), "annotations");

  for (gsize i = 0; i < G_N_ELEMENTS (objects); i++)
    if (json_object_has_member (mcp_feature_get_definition (feature), objects[i]) &&
        mcp_json_object_get_object (mcp_feature_get_definition (feature), objects[i]) == NULL)
      return mcp_set_invalid_data (error, "\"%s\" must be an object", objects[i]);

  for (gsize i = 0; i < G_N_ELEMENTS (hint_annotations); i++)
    if (says_hint (annotations, i))
      self->hints |= hint_annotations[i].hint;

  scan_headers (self);
  return TRUE;
}

static gboolean
compile (McpFeature *feature, const char *member, McpSchema **validator, GError **error)
{
  JsonNode *schema = json_object_get_member (mcp_feature_get_definition (feature), member);

  if (schema == NULL)
    return TRUE;

  *validator = mcp_schema_new (schema, error);
  if (*validator == NULL)
    g_prefix_error (error, "%s: ", member);

  return *validator != NULL;
}

static gboolean
mcp_tool_prepare (McpFeature *feature, GError **error)
{
  McpTool *self = MCP_TOOL (feature);
  const GError *problem = self->input_error != NULL ? self->input_error : self->output_error;
  g_autoptr (McpSchema) input = NULL;
  g_autoptr (McpSchema) output = NULL;

  if (problem != NULL)
    {
      g_propagate_error (error, g_error_copy (problem));
      return FALSE;
    }

  /* Another server's schema is only mended where hosts would refuse our whole list for it. */
  if (mcp_feature_is_foreign (feature) &&
      mcp_json_object_get (mcp_json_node_get_object (mcp_tool_get_input_schema (self)), "type") !=
          NULL)
    return TRUE;

  if (!mcp_tool_schemas_complete (
          mcp_object_ensure_object (mcp_feature_get_definition (feature), "inputSchema"),
          self->idempotency ? MCP_TOOL_IDEMPOTENCY_ARGUMENT : NULL, error))
    return FALSE;

  if (!self->validate || mcp_feature_is_foreign (feature))
    return TRUE;

  if (!mcp_tool_check_headers (self, error) || !compile (feature, "inputSchema", &input, error) ||
      !compile (feature, "outputSchema", &output, error))
    return FALSE;

  self->input_validator = g_steal_pointer (&input);
  self->output_validator = g_steal_pointer (&output);
  return TRUE;
}

static void
mcp_tool_degrade (McpFeature *feature, JsonObject *definition, McpRevision revision)
{
  const char *title = mcp_json_object_get_string (definition, "title");

  mcp_tool_schemas_degrade (definition, revision);

  if (!mcp_revision_has (revision, MCP_HAS_TOOL_ANNOTATIONS))
    json_object_remove_member (definition, "annotations");
  else if (!mcp_revision_has (revision, MCP_HAS_TITLES) && title != NULL)
    mcp_object_set_string (mcp_object_ensure_object (definition, "annotations"), "title", title);
}

static void
mcp_tool_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  McpTool *self = MCP_TOOL (object);

  switch (prop_id)
    {
    case PROP_HINTS:
      g_value_set_flags (value, self->hints);
      break;
    case PROP_IDEMPOTENCY:
      g_value_set_boolean (value, self->idempotency);
      break;
    case PROP_VALIDATE:
      g_value_set_boolean (value, self->validate);
      break;
    case PROP_EXACT_NUMBERS:
      g_value_set_boolean (value, self->exact_numbers);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
mcp_tool_set_property (GObject *object, guint prop_id, const GValue *value, GParamSpec *pspec)
{
  McpTool *self = MCP_TOOL (object);

  switch (prop_id)
    {
    case PROP_HINTS:
      mcp_tool_set_hints (self, g_value_get_flags (value));
      break;
    case PROP_IDEMPOTENCY:
      mcp_tool_set_idempotency (self, g_value_get_boolean (value));
      break;
    case PROP_VALIDATE:
      mcp_tool_set_validate (self, g_value_get_boolean (value));
      break;
    case PROP_EXACT_NUMBERS:
      mcp_tool_set_exact_numbers (self, g_value_get_boolean (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
mcp_tool_finalize (GObject *object)
{
  McpTool *self = MCP_TOOL (object);

  g_clear_object (&self->input_validator);
  g_clear_object (&self->output_validator);
  g_clear_error (&self->input_error);
  g_clear_error (&self->output_error);
  g_clear_pointer (&self->headers, g_array_unref);
  g_clear_error (&self->header_error);

  G_OBJECT_CLASS (mcp_tool_parent_class)->finalize (object);
}

static void
mcp_tool_class_init (McpToolClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  McpFeatureClass *feature_class = &klass->parent_class;
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->get_property = mcp_tool_get_property;
  object_class->set_property = mcp_tool_set_property;
  object_class->finalize = mcp_tool_finalize;

  feature_class->load = mcp_tool_load;
  feature_class->prepare = mcp_tool_prepare;
  feature_class->degrade = mcp_tool_degrade;
  feature_class->fits_handshake = mcp_tool_schemas_fit_handshake;

  /**
   * McpTool:hints:
   *
   * What the tool says about its effects.
   */
  properties[PROP_HINTS] =
      g_param_spec_flags ("hints", NULL, NULL, MCP_TYPE_TOOL_HINTS, MCP_TOOL_HINTS_NONE, flags);

  /**
   * McpTool:idempotency:
   *
   * Whether the tool has an optional `idempotency_key` argument, with which a model can repeat
   * a call without repeating its effect. The argument joins the input schema when the tool is
   * added to a server.
   */
  properties[PROP_IDEMPOTENCY] = g_param_spec_boolean ("idempotency", NULL, NULL, FALSE, flags);

  /**
   * McpTool:validate:
   *
   * Whether a server checks arguments and structured results against the schemas. Turn it off
   * to pass on another server's tool whose schemas cannot be compiled.
   */
  properties[PROP_VALIDATE] = g_param_spec_boolean ("validate", NULL, NULL, TRUE, flags);

  /**
   * McpTool:exact-numbers:
   *
   * Whether the handler keeps every digit of a number, as one that passes values on should. It
   * gets its arguments as [flags@McpGLib.JsonFlags.EXACT] reads them.
   *
   * Any other handler gets 64-bit integers and doubles, and a call with a larger integer is
   * refused before it runs.
   *
   * Since: 1.2
   */
  properties[PROP_EXACT_NUMBERS] = g_param_spec_boolean ("exact-numbers", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
mcp_tool_init (McpTool *self)
{
  self->validate = TRUE;
}

McpSchema *
mcp_tool_get_input_validator (McpTool *self)
{
  return self->input_validator;
}

McpSchema *
mcp_tool_get_output_validator (McpTool *self)
{
  return self->output_validator;
}

static gboolean
check_arguments (McpTool *self,
                 McpJsonDocument *document,
                 McpJson *arguments,
                 McpSchemaFlags flags,
                 GError **error)
{
  McpJsonFlaws roundings =
      self->exact_numbers ? 0 : MCP_JSON_FLAW_BEYOND_DOUBLE | MCP_JSON_FLAW_BEYOND_INTEGER;
  g_autoptr (GError) refusal = NULL;

  flags |= MCP_SCHEMA_FLAGS_FILL_DEFAULTS | MCP_SCHEMA_FLAGS_PLAIN_INTEGERS;
  if (mcp_json_refuse_flaws (document, arguments, MCP_JSON_FLAWS_OF_TEXT, &refusal) &&
      (self->input_validator == NULL ||
       mcp_schema_check (self->input_validator, document, arguments, flags, &refusal)) &&
      mcp_json_refuse_flaws (document, arguments, roundings, &refusal))
    return TRUE;

  if (!g_error_matches (refusal, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, refusal->message);
  else if (flags & MCP_SCHEMA_FLAGS_QUICK)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, refusal->message);
  else
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_TOO_LARGE, refusal->message);
  return FALSE;
}

gboolean
mcp_tool_check_arguments (McpTool *self,
                          McpJsonDocument *document,
                          McpJson *arguments,
                          gboolean coerce,
                          GError **error)
{
  return check_arguments (self, document, arguments, coerce ? MCP_SCHEMA_FLAGS_COERCE : 0, error);
}

gboolean
mcp_tool_try_arguments (McpTool *self,
                        McpJsonDocument *document,
                        McpJson *arguments,
                        gboolean coerce,
                        GError **error)
{
  return check_arguments (self, document, arguments,
                          MCP_SCHEMA_FLAGS_QUICK | (coerce ? MCP_SCHEMA_FLAGS_COERCE : 0), error);
}

gboolean
mcp_tool_check_headers (McpTool *self, GError **error)
{
  if (self->header_error != NULL)
    g_propagate_error (error, g_error_copy (self->header_error));

  return self->header_error == NULL;
}

const McpToolHeader *
mcp_tool_get_headers (McpTool *self, guint *n_headers)
{
  *n_headers = self->headers != NULL ? self->headers->len : 0;

  return *n_headers > 0 ? &g_array_index (self->headers, McpToolHeader, 0) : NULL;
}

GStrv
mcp_tool_lint (McpTool *self, const char *exposed_name)
{
  const char *name =
      exposed_name != NULL ? exposed_name : mcp_feature_get_name (MCP_FEATURE (self));
  GPtrArray *warnings = g_ptr_array_new ();

  if (g_utf8_strlen (name, -1) > MAX_PORTABLE_NAME)
    g_ptr_array_add (warnings,
                     g_strdup_printf (_ ("Some hosts refuse a name of more than %d characters"),
                                      MAX_PORTABLE_NAME));

  if (name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")] != '\0')
    g_ptr_array_add (
        warnings,
        g_strdup (_ ("Some hosts refuse a name with anything but A–Z, a–z, 0–9, “_” and “-”")));

  mcp_tool_schemas_lint (mcp_tool_get_input_schema (self), warnings);

  g_ptr_array_add (warnings, NULL);
  return (GStrv) g_ptr_array_free (warnings, FALSE);
}

McpJsonKeep
mcp_feature_get_keep (McpFeature *feature)
{
  return MCP_IS_TOOL (feature) && MCP_TOOL (feature)->exact_numbers ? MCP_JSON_KEEP_SPELLING
                                                                    : MCP_JSON_KEEP_NOTHING;
}

static void
set_schema (McpTool *self, const char *member, const char *text, GError **problem)
{
  JsonObject *definition = mcp_feature_get_definition (MCP_FEATURE (self));
  g_autoptr (JsonNode) schema = NULL;

  g_clear_error (problem);
  json_object_remove_member (definition, member);

  if (text == NULL)
    return;

  schema = mcp_node_parse (text, problem);
  if (schema == NULL)
    g_prefix_error (problem, "%s: ", member);
  else if (mcp_json_node_get_object (schema) == NULL)
    mcp_set_invalid_data (problem, "\"%s\" must be an object", member);
  else
    json_object_set_member (definition, member, g_steal_pointer (&schema));
}

/**
 * mcp_tool_new:
 * @name: the name that a model calls the tool by
 * @description: (nullable): what the tool does, written for a model
 * @input_schema: (nullable): the text of a JSON Schema for the arguments, or %NULL if the tool
 *   takes none
 *
 * Defines a tool.
 *
 * Returns: (transfer full): a new tool
 */
McpTool *
mcp_tool_new (const char *name, const char *description, const char *input_schema)
{
  McpTool *self;

  g_return_val_if_fail (name != NULL, NULL);

  self = g_object_new (MCP_TYPE_TOOL, "name", name, "description", description, NULL);
  set_schema (self, "inputSchema", input_schema, &self->input_error);
  scan_headers (self);

  return self;
}

/**
 * mcp_tool_new_from_json:
 * @definition: an item of the result of `tools/list`
 * @error: return location for an error
 *
 * Defines a tool from a copy of @definition. One of the wrong shape gives
 * %G_IO_ERROR_INVALID_DATA.
 *
 * Returns: (transfer full): a new tool, or %NULL on error
 */
McpTool *
mcp_tool_new_from_json (JsonNode *definition, GError **error)
{
  g_return_val_if_fail (definition != NULL, NULL);

  return mcp_feature_new_from_node (MCP_TYPE_TOOL, definition, error);
}

/**
 * mcp_tool_get_input_schema:
 * @self: a tool
 *
 * Gets the schema of the arguments, which must not be changed.
 *
 * Returns: (transfer none) (nullable): an object, or %NULL if the tool was defined without one
 *   and no server has it yet
 */
JsonNode *
mcp_tool_get_input_schema (McpTool *self)
{
  g_return_val_if_fail (MCP_IS_TOOL (self), NULL);

  return json_object_get_member (mcp_feature_get_definition (MCP_FEATURE (self)), "inputSchema");
}

/**
 * mcp_tool_get_output_schema:
 * @self: a tool
 *
 * Gets the schema of the structured result, which must not be changed.
 *
 * Returns: (transfer none) (nullable): an object, if the tool has such a schema
 */
JsonNode *
mcp_tool_get_output_schema (McpTool *self)
{
  g_return_val_if_fail (MCP_IS_TOOL (self), NULL);

  return json_object_get_member (mcp_feature_get_definition (MCP_FEATURE (self)), "outputSchema");
}

/**
 * mcp_tool_set_output_schema:
 * @self: a tool that no server has yet
 * @output_schema: (nullable): the text of a JSON Schema
 *
 * Promises that each successful result has structured content that satisfies @output_schema.
 *
 * Revisions before 2026-07-28 allow only `"type": "object"`. Their clients see no other schema,
 * and get such a result as text.
 */
void
mcp_tool_set_output_schema (McpTool *self, const char *output_schema)
{
  g_return_if_fail (MCP_IS_TOOL (self));
  g_return_if_fail (!mcp_feature_is_prepared (MCP_FEATURE (self)));

  set_schema (self, "outputSchema", output_schema, &self->output_error);
}

/**
 * mcp_tool_get_hints:
 * @self: a tool
 *
 * Gets [property@Tool:hints].
 *
 * Returns: the hints
 */
McpToolHints
mcp_tool_get_hints (McpTool *self)
{
  g_return_val_if_fail (MCP_IS_TOOL (self), MCP_TOOL_HINTS_NONE);

  return self->hints;
}

/**
 * mcp_tool_set_hints:
 * @self: a tool that no server has yet
 * @hints: the hints
 *
 * Sets [property@Tool:hints].
 */
void
mcp_tool_set_hints (McpTool *self, McpToolHints hints)
{
  JsonObject *annotations;

  g_return_if_fail (MCP_IS_TOOL (self));
  g_return_if_fail (!mcp_feature_is_prepared (MCP_FEATURE (self)));

  if (self->hints == hints)
    return;

  annotations =
      mcp_object_ensure_object (mcp_feature_get_definition (MCP_FEATURE (self)), "annotations");
  for (gsize i = 0; i < G_N_ELEMENTS (hint_annotations); i++)
    {
      if (hints & hint_annotations[i].hint)
        json_object_set_boolean_member (annotations, hint_annotations[i].annotation,
                                        hint_annotations[i].value);
      else if (says_hint (annotations, i))
        json_object_remove_member (annotations, hint_annotations[i].annotation);
    }

  self->hints = hints;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HINTS]);
}

/**
 * mcp_tool_get_idempotency:
 * @self: a tool
 *
 * Gets [property@Tool:idempotency].
 *
 * Returns: whether the tool has an `idempotency_key` argument
 */
gboolean
mcp_tool_get_idempotency (McpTool *self)
{
  g_return_val_if_fail (MCP_IS_TOOL (self), FALSE);

  return self->idempotency;
}

/**
 * mcp_tool_set_idempotency:
 * @self: a tool that no server has yet
 * @idempotency: whether the tool has an `idempotency_key` argument
 *
 * Sets [property@Tool:idempotency].
 */
void
mcp_tool_set_idempotency (McpTool *self, gboolean idempotency)
{
  g_return_if_fail (MCP_IS_TOOL (self));
  g_return_if_fail (!mcp_feature_is_prepared (MCP_FEATURE (self)));

  if (self->idempotency == !!idempotency)
    return;

  self->idempotency = !!idempotency;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_IDEMPOTENCY]);
}

/**
 * mcp_tool_get_validate:
 * @self: a tool
 *
 * Gets [property@Tool:validate].
 *
 * Returns: whether a server checks values against the schemas
 */
gboolean
mcp_tool_get_validate (McpTool *self)
{
  g_return_val_if_fail (MCP_IS_TOOL (self), FALSE);

  return self->validate;
}

/**
 * mcp_tool_set_validate:
 * @self: a tool that no server has yet
 * @validate: whether a server checks values against the schemas
 *
 * Sets [property@Tool:validate].
 */
void
mcp_tool_set_validate (McpTool *self, gboolean validate)
{
  g_return_if_fail (MCP_IS_TOOL (self));
  g_return_if_fail (!mcp_feature_is_prepared (MCP_FEATURE (self)));

  if (self->validate == !!validate)
    return;

  self->validate = !!validate;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_VALIDATE]);
}

/**
 * mcp_tool_get_exact_numbers:
 * @self: a tool
 *
 * Gets [property@Tool:exact-numbers].
 *
 * Returns: whether the handler keeps every digit of a number
 *
 * Since: 1.2
 */
gboolean
mcp_tool_get_exact_numbers (McpTool *self)
{
  g_return_val_if_fail (MCP_IS_TOOL (self), FALSE);

  return self->exact_numbers;
}

/**
 * mcp_tool_set_exact_numbers:
 * @self: a tool that no server has yet
 * @exact_numbers: whether the handler keeps every digit of a number
 *
 * Sets [property@Tool:exact-numbers].
 *
 * Since: 1.2
 */
void
mcp_tool_set_exact_numbers (McpTool *self, gboolean exact_numbers)
{
  g_return_if_fail (MCP_IS_TOOL (self));

  if (self->exact_numbers == !!exact_numbers)
    return;

  g_return_if_fail (!mcp_feature_is_prepared (MCP_FEATURE (self)));

  self->exact_numbers = !!exact_numbers;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_EXACT_NUMBERS]);
}
