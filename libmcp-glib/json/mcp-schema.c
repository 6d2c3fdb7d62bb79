/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "json/mcp-schema-compile-private.h"
#include "json/mcp-schema-run-private.h"

/* The work limit grows with the value, so that only more than linear work reaches it. */
#define BASE_WORK 2000000
#define WORK_PER_VALUE 32
#define WORK_PER_BYTE 2
/* About half a millisecond. */
#define QUICK_WORK 20000

struct _McpSchema
{
  GObject parent_instance;

  McpJsonDocument *document;
  McpSchemaGraph *graph; /* points into the document */
};

/**
 * McpSchema:
 *
 * A compiled JSON Schema, in the dialect 2020-12 or draft-07.
 *
 * A schema never changes, so any thread may use it. A server compiles and applies the schemas of
 * its tools by itself; this class is for other values.
 */
G_DEFINE_FINAL_TYPE (McpSchema, mcp_schema, G_TYPE_OBJECT)

static void
mcp_schema_finalize (GObject *object)
{
  McpSchema *self = MCP_SCHEMA (object);

  g_clear_pointer (&self->graph, mcp_schema_graph_free);
  g_clear_pointer (&self->document, mcp_json_document_unref);

  G_OBJECT_CLASS (mcp_schema_parent_class)->finalize (object);
}

static void
mcp_schema_class_init (McpSchemaClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_schema_finalize;
}

static void
mcp_schema_init (McpSchema *self)
{
}

McpSchema *
mcp_schema_compile (McpJsonDocument *document, const McpJson *definition, GError **error)
{
  g_autoptr (McpSchema) self = g_object_new (MCP_TYPE_SCHEMA, NULL);

  self->document = mcp_json_document_ref (document);
  self->graph = mcp_schema_build (definition, error);

  return self->graph != NULL ? g_steal_pointer (&self) : NULL;
}

/**
 * mcp_schema_new:
 * @definition: the schema, an object or a boolean
 * @error: return location for an error in [error@SchemaError]
 *
 * Compiles a copy of @definition. Without `$schema`, the dialect is 2020-12.
 *
 * A keyword with an invalid value, an unknown dialect, a cycle of references that never enters
 * the value and a reference to anything outside @definition are all errors here, not later.
 *
 * Returns: (transfer full): the schema, or %NULL on error
 */
McpSchema *
mcp_schema_new (JsonNode *definition, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (definition != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  document = mcp_json_document_new_from_node (definition);
  return mcp_schema_compile (document, &document->root, error);
}

static gint64
get_work_limit (McpJsonDocument *document)
{
  return BASE_WORK + (gint64) document->n_values * WORK_PER_VALUE +
         (gint64) document->length * WORK_PER_BYTE;
}

gboolean
mcp_schema_check_full (McpSchema *self,
                       McpJsonDocument *document,
                       McpJson *value,
                       McpSchemaFlags flags,
                       const McpJson **culprit,
                       GError **error)
{
  McpSchemaRun run = { .work_left = (flags & MCP_SCHEMA_FLAGS_QUICK) ? QUICK_WORK
                                                                     : get_work_limit (document),
                       .is_lenient = (flags & MCP_SCHEMA_FLAGS_LENIENT) != 0 };
  McpSchemaPlace place = { .value = value };
  gboolean valid = mcp_schema_evaluate (&run, self->graph->root, &place);
  char *faults = NULL;

  if (culprit != NULL)
    *culprit = value;

  if (run.limit == NULL &&
      (!valid || (self->graph->has_defaults && (flags & MCP_SCHEMA_FLAGS_FILL_DEFAULTS)) ||
       (document->has_whole_double && (flags & MCP_SCHEMA_FLAGS_PLAIN_INTEGERS))))
    faults = mcp_schema_adapt (&run, self->graph, document, &place, flags, valid, culprit);

  if (faults != NULL)
    {
      g_set_error_literal (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_MISMATCH, faults);
      g_free (faults);
      return FALSE;
    }

  if (run.limit != NULL)
    {
      g_set_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX,
                   "the value is too complex for its schema: %s; try a smaller or simpler one",
                   run.limit);
      return FALSE;
    }

  return TRUE;
}

gboolean
mcp_schema_check (McpSchema *self,
                  McpJsonDocument *document,
                  McpJson *value,
                  McpSchemaFlags flags,
                  GError **error)
{
  return mcp_schema_check_full (self, document, value, flags, NULL, error);
}

/**
 * mcp_schema_validate:
 * @self: a schema
 * @value: the value to check
 * @error: return location for an error in [error@SchemaError]
 *
 * Checks @value as it is, without conversions or defaults. The message of a mismatch names up to
 * five fields and says what each must be.
 *
 * Returns: %TRUE if @value is valid
 */
gboolean
mcp_schema_validate (McpSchema *self, JsonNode *value, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (MCP_IS_SCHEMA (self), FALSE);
  g_return_val_if_fail (self->graph != NULL, FALSE);
  g_return_val_if_fail (value != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  document = mcp_json_document_new_from_node (value);
  return mcp_schema_check (self, document, &document->root, MCP_SCHEMA_FLAGS_NONE, error);
}
