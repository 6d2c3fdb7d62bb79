/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A schema, a newline, and a value. What coercion accepts is valid without it afterwards. */

#include "fuzz.h"
#include "json/mcp-schema-private.h"

static McpJsonDocument *
parse (const char *text)
{
  return mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_NONE, 0, NULL);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (McpJsonDocument) definition = NULL;
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (McpSchema) schema = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *first = NULL;
  g_autofree char *second = NULL;
  McpJson *value;

  if (!fuzz_split (data, size, &first, &second) || (definition = parse (first)) == NULL)
    return 0;

  schema = mcp_schema_compile (definition, mcp_json_document_get_root (definition), NULL);
  if (schema == NULL || (document = parse (second)) == NULL)
    return 0;

  value = mcp_json_document_get_root (document);
  if (mcp_schema_check (schema, document, value, MCP_SCHEMA_FLAGS_COERCE, NULL))
    {
      mcp_schema_check (schema, document, value, MCP_SCHEMA_FLAGS_NONE, &error);
      g_assert_false (g_error_matches (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_MISMATCH));
    }

  mcp_schema_check (schema, document, value, MCP_SCHEMA_FLAGS_FILL_DEFAULTS, NULL);
  return 0;
}
