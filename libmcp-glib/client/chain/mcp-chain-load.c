/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Reading a chain from JSON. */

#include "client/chain/mcp-chain-private.h"
#include "client/chain/mcp-chain-references-private.h"
#include "runtime/mcp-error.h"

#define MAX_FILE_SIZE (16 * 1024 * 1024)

typedef struct
{
  McpJsonDocument *document;
  const char *path; /* NULL if it is not a file */
  McpChain *chain;
  GError **error;
} Loader;

typedef struct
{
  const char *key;
  McpJsonKind kind; /* MCP_JSON_DOUBLE stands for a duration */
  gboolean required;
} Member;

static const Member chain_members[] = {
  { "steps", MCP_JSON_ARRAY, TRUE },
  { "budget", MCP_JSON_DOUBLE },
  { "compensation_budget", MCP_JSON_DOUBLE },
  { NULL },
};

static const Member step_members[] = {
  { "id", MCP_JSON_STRING },         { "compensate", MCP_JSON_OBJECT },
  { "tool", MCP_JSON_STRING, TRUE }, { "arguments", MCP_JSON_OBJECT },
  { "timeout", MCP_JSON_DOUBLE },    { NULL },
};

static const Member compensation_members[] = {
  { "tool", MCP_JSON_STRING, TRUE },
  { "arguments", MCP_JSON_OBJECT },
  { "timeout", MCP_JSON_DOUBLE },
  { NULL },
};

G_GNUC_PRINTF (3, 4)
static gboolean
fail (Loader *self, const McpJson *where, const char *format, ...)
{
  g_autofree char *message = NULL;
  guint line, column;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  g_set_error_literal (self->error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, message);
  if (self->path != NULL)
    {
      mcp_json_document_locate (self->document, where, &line, &column);
      g_prefix_error (self->error, "%s:%u:%u: ", self->path, line, column);
    }
  return FALSE;
}

static double
get_seconds (const McpJson *object, const char *key)
{
  double seconds = 0;

  mcp_json_as_double (mcp_json_get (object, key), &seconds);
  return seconds;
}

static gboolean
check_member (Loader *self, const McpJson *value, const Member *member)
{
  static const char *const wanted[] = {
    [MCP_JSON_DOUBLE] = "a number of seconds above 0",
    [MCP_JSON_STRING] = "a string",
    [MCP_JSON_ARRAY] = "an array",
    [MCP_JSON_OBJECT] = "an object",
  };
  double seconds;

  if (member->kind == MCP_JSON_DOUBLE
          ? mcp_json_as_double (value, &seconds) && seconds > 0 && seconds <= G_MAXDOUBLE
          : value->kind == member->kind && !value->has_nul)
    return TRUE;
  return fail (self, value, "\"%s\" must be %s", member->key, wanted[member->kind]);
}

static gboolean
check_object (Loader *self, const McpJson *object, const char *what, const Member *members)
{
  if (object->kind != MCP_JSON_OBJECT)
    return fail (self, object, "%s must be an object", what);

  MCP_JSON_FOREACH (value, object)
    {
      g_autoptr (GString) known = g_string_new (NULL);
      const Member *member = members;

      for (; member->key != NULL && !g_str_equal (member->key, value->key); member++)
        g_string_append_printf (known, "%s%s", known->len > 0 ? ", " : "", member->key);

      if (member->key == NULL)
        return fail (self, value, "%s has no key \"%s\"; its keys are %s", what, value->key,
                     known->str);
      if (!check_member (self, value, member))
        return FALSE;
    }

  for (const Member *member = members; member->key != NULL; member++)
    if (member->required && mcp_json_get (object, member->key) == NULL)
      return fail (self, object, "%s needs \"%s\"", what, member->key);

  return TRUE;
}

static gboolean
check_id (Loader *self, const McpJson *id)
{
  if (!g_regex_match_simple ("^[A-Za-z_][A-Za-z0-9_-]*$", id->string, G_REGEX_DOLLAR_ENDONLY, 0))
    return fail (self, id, "an id starts with a letter, and has only letters, digits, _ and -");

  for (guint i = 0; i < mcp_chain_get_steps (self->chain)->len; i++)
    if (g_strcmp0 (((McpChainStep *) mcp_chain_get_steps (self->chain)->pdata[i])->id,
                   id->string) == 0)
      return fail (self, id, "step %u already has the id \"%s\"", i + 1, id->string);

  return TRUE;
}

static JsonNode *
dup_arguments (const McpJson *action)
{
  const McpJson *arguments = mcp_json_get (action, "arguments");

  return arguments != NULL ? mcp_json_to_node (arguments) : NULL;
}

static gboolean
load_step (Loader *self, const McpJson *step)
{
  GPtrArray *steps = mcp_chain_get_steps (self->chain);
  const McpJson *id = mcp_json_get (step, "id");
  const McpJson *undo = mcp_json_get (step, "compensate");
  g_autoptr (JsonNode) arguments = dup_arguments (step);
  g_autoptr (JsonNode) undo_arguments = dup_arguments (undo);
  g_autoptr (GError) error = NULL;

  if (!check_object (self, step, "a step", step_members) || (id != NULL && !check_id (self, id)) ||
      (undo != NULL && !check_object (self, undo, "a compensation", compensation_members)))
    return FALSE;

  mcp_chain_add_step (self->chain, mcp_json_as_string (id), mcp_json_get_string (step, "tool"),
                      arguments, get_seconds (step, "timeout"));
  if (undo != NULL)
    {
      mcp_chain_add_compensation (self->chain, mcp_json_get_string (undo, "tool"), undo_arguments);
      ((McpChainStep *) steps->pdata[steps->len - 1])->compensation.timeout =
          get_seconds (undo, "timeout");
    }

  if (!mcp_chain_check_references (steps, steps->len - 1, FALSE, &error))
    return fail (self, step, "%s", error->message);
  if (!mcp_chain_check_references (steps, steps->len - 1, TRUE, &error))
    return fail (self, undo, "%s", error->message);
  return TRUE;
}

static McpChain *
load (McpJsonDocument *document, const char *path, GError **error)
{
  const McpJson *root = mcp_json_document_get_root (document);
  g_autoptr (McpChain) chain = mcp_chain_new (0);
  Loader loader = { document, path, chain, error };

  if (!check_object (&loader, root, "a chain", chain_members))
    return NULL;

  g_object_set (chain, "budget", get_seconds (root, "budget"), "compensation-budget",
                get_seconds (root, "compensation_budget"), NULL);
  MCP_JSON_FOREACH (step, mcp_json_get (root, "steps"))
    if (!load_step (&loader, step))
      return NULL;

  return g_steal_pointer (&chain);
}

/**
 * mcp_chain_new_from_json:
 * @definition: the chain
 * @error: return location for an error
 *
 * Creates a chain from its definition:
 *
 * ```json
 * { "budget": 30, "compensation_budget": 10,
 *   "steps": [ { "id": "order", "tool": "reserve", "arguments": { "item": "tea" }, "timeout": 5,
 *                "compensate": { "tool": "release", "arguments": { "id": "${order.text}" } } } ] }
 * ```
 *
 * Only `steps` and `tool` are required.
 *
 * Returns: (transfer full): the chain, or %NULL on error
 */
McpChain *
mcp_chain_new_from_json (JsonNode *definition, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (definition != NULL, NULL);

  document = mcp_json_document_new_from_node (definition);
  return load (document, NULL, error);
}

/**
 * mcp_chain_new_from_file:
 * @path: (type filename): a file for [ctor@Chain.new_from_json], which may have comments and
 *   trailing commas
 * @error: return location for an error, which gives the line and column
 *
 * Reads a chain from a file.
 *
 * Returns: (transfer full): the chain, or %NULL on error
 */
McpChain *
mcp_chain_new_from_file (const char *path, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (GFile) file = NULL;
  g_autoptr (GFileInputStream) stream = NULL;
  g_autofree char *name = NULL;
  g_autofree char *text = NULL;
  gsize length;

  g_return_val_if_fail (path != NULL, NULL);

  file = g_file_new_for_path (path);
  name = g_filename_display_name (path);
  text = g_malloc (MAX_FILE_SIZE + 1);
  stream = g_file_read (file, NULL, error);
  if (stream == NULL || !g_input_stream_read_all (G_INPUT_STREAM (stream), text, MAX_FILE_SIZE + 1,
                                                  &length, NULL, error))
    return NULL;

  if (length > MAX_FILE_SIZE)
    g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE, "the limit is %d MiB", MAX_FILE_SIZE >> 20);
  else
    document = mcp_json_document_parse (text, length, MCP_JSON_FLAGS_RELAXED, 0, error);

  if (document == NULL)
    {
      g_prefix_error (error, "%s: ", name);
      return NULL;
    }

  return load (document, name, error);
}
