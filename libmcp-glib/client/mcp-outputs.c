/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Holding a tool's results to the output schema that it was listed with. */

#include "config.h"

#include "client/mcp-outputs-private.h"

#include <glib/gi18n-lib.h>

#include "client/mcp-client-error.h"
#include "protocol/mcp-result-private.h"
#include "runtime/mcp-random-private.h"
#include "json/mcp-json-writer-private.h"
#include "json/mcp-schema-private.h"

/* Most tools are never called, so a schema stays text until one is. */
typedef struct
{
  char *text;
  McpSchema *schema;
} Output;

static void
output_free (gpointer data)
{
  Output *self = data;

  g_free (self->text);
  g_clear_object (&self->schema);
  g_free (self);
}

GHashTable *
mcp_outputs_new (void)
{
  return g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, output_free);
}

void
mcp_outputs_add (GHashTable *outputs, const McpJson *tool)
{
  const McpJson *schema = mcp_json_get (tool, "outputSchema");
  GString *text;
  Output *output;

  if (schema == NULL)
    return;

  text = g_string_new (NULL);
  mcp_json_write (text, schema);
  output = g_new0 (Output, 1);
  output->text = g_string_free (text, FALSE);
  g_hash_table_insert (outputs, g_strdup (mcp_json_get_string (tool, "name")), output);
}

/* NULL for a schema that we cannot use, which is no fault of the result. */
static McpSchema *
get_schema (Output *self, const char *tool)
{
  g_autofree char *text = g_steal_pointer (&self->text);
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (GError) error = NULL;

  if (text == NULL)
    return self->schema;

  document = mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_NONE, 0, &error);
  if (document != NULL)
    self->schema = mcp_schema_compile (document, mcp_json_document_get_root (document), &error);
  if (self->schema == NULL)
    g_message (_ ("The results of \"%.64s\" cannot be checked: %s"), tool, error->message);
  return self->schema;
}

gboolean
mcp_outputs_check (GHashTable *outputs, const char *tool, McpResult *result, GError **error)
{
  Output *output = mcp_result_get_is_error (result) ? NULL : g_hash_table_lookup (outputs, tool);
  McpSchema *schema = output != NULL ? get_schema (output, tool) : NULL;
  g_autoptr (GError) mismatch = NULL;
  McpJsonDocument *document;
  McpJson *structured = mcp_result_peek_structured (result, &document);

  if (schema == NULL)
    return TRUE;

  if (structured != NULL &&
      (mcp_schema_check (schema, document, structured, MCP_SCHEMA_FLAGS_NONE, &mismatch) ||
       !g_error_matches (mismatch, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_MISMATCH) ||
       mcp_schema_check (schema, document, structured, MCP_SCHEMA_FLAGS_LENIENT, NULL)))
    return TRUE;

  g_set_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
               "The tool ran, but its result does not match its output schema: %s",
               mismatch != NULL ? mismatch->message : "there is no structured content");
  return FALSE;
}
