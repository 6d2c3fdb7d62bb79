/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-schema-private.h"

#define ADAPT (MCP_SCHEMA_FLAGS_COERCE | MCP_SCHEMA_FLAGS_FILL_DEFAULTS)

/* In these tests an apostrophe in JSON stands for a double quote. */
static inline McpJsonDocument *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  g_autoptr (GError) error = NULL;
  McpJsonDocument *document = mcp_json_document_parse (json, strlen (json), MCP_JSON_FLAGS_NONE,
                                                       MCP_JSON_MAX_DEPTH, &error);

  g_assert_no_error (error);
  return document;
}

static inline McpSchema *
compile (const char *text, GError **error)
{
  g_autoptr (McpJsonDocument) document = parse (text);

  return mcp_schema_compile (document, mcp_json_document_get_root (document), error);
}

/* The value as the check leaves it, or NULL if it fails, in which case it must not change. */
static inline char *
check (const char *definition, const char *value, McpSchemaFlags flags, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  McpSchema *schema = compile (definition, &refusal);
  g_autoptr (McpJsonDocument) document = parse (value);
  McpJson *root = mcp_json_document_get_root (document);
  g_autoptr (GString) before = g_string_new (NULL);
  GString *after = g_string_new (NULL);
  gboolean valid;

  g_assert_no_error (refusal);
  mcp_json_write (before, root);
  valid = mcp_schema_check (schema, document, root, flags, error);

  /* Defaults have to outlive their schema. */
  g_object_unref (schema);
  mcp_json_write (after, root);
  if (!valid)
    g_assert_cmpstr (after->str, ==, before->str);

  g_strdelimit (after->str, "\"", '\'');
  return g_string_free (after, !valid);
}
