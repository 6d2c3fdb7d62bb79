/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The official JSON Schema Test Suite, and the official schemas of the protocol. */

#include "mcp-test.h"
#include "json/mcp-schema-private.h"

typedef struct
{
  guint passed;
  guint excluded;
} Tally;

static McpJsonDocument *
load (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  McpJsonDocument *document;
  gsize length;

  g_file_get_contents (path, &text, &length, &error);
  g_assert_no_error (error);
  document = mcp_json_document_parse (text, length, MCP_JSON_FLAGS_NONE, 0, &error);
  g_assert_no_error (error);
  return document;
}

static McpJsonDocument *
parse (const GString *text)
{
  return mcp_json_document_parse (text->str, text->len, MCP_JSON_FLAGS_NONE, 0, NULL);
}

/* The only ground for leaving a case out: it needs a document from the suite's own web server, or
 * a meta-schema from json-schema.org. */
static gboolean
names_outside_document (const char *schema)
{
  return strstr (schema, "\"http://localhost:1234/") != NULL ||
         g_regex_match_simple ("\"\\$ref\":\"https?://json-schema\\.org/", schema, 0, 0);
}

static void
run_case (McpSchema *schema, const McpJson *group, const McpJson *test)
{
  gboolean expected = mcp_json_get_boolean (test, "valid");
  g_autoptr (GString) before = g_string_new (NULL);
  g_autoptr (GString) after = g_string_new (NULL);
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (GError) error = NULL;
  McpJson *value;

  mcp_json_write (before, mcp_json_get (test, "data"));
  document = parse (before);
  value = mcp_json_document_get_root (document);

  if (mcp_schema_check (schema, document, value, MCP_SCHEMA_FLAGS_NONE, &error) != expected)
    g_test_fail_printf ("%s: %s", mcp_json_get_string (group, "description"),
                        mcp_json_get_string (test, "description"));

  if (error != NULL)
    {
      g_assert_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_MISMATCH);
      g_assert_cmpstr (error->message, !=, "the value does not match the schema");
    }

  /* Coercion changes neither a valid value nor one that it cannot save. */
  if (!mcp_schema_check (schema, document, value, MCP_SCHEMA_FLAGS_COERCE, NULL) || expected)
    {
      mcp_json_write (after, value);
      g_assert_cmpstr (after->str, ==, before->str);
    }

  /* What is accepted with conversions and defaults is valid without them afterwards. */
  if (mcp_schema_check (schema, document, value,
                        MCP_SCHEMA_FLAGS_COERCE | MCP_SCHEMA_FLAGS_FILL_DEFAULTS, NULL))
    g_assert_true (mcp_schema_check (schema, document, value, MCP_SCHEMA_FLAGS_NONE, NULL));
  else
    g_assert_false (expected);
}

static void
run_group (const McpJson *group, const char *dialect, Tally *tally)
{
  const McpJson *definition = mcp_json_get (group, "schema");
  const McpJson *tests = mcp_json_get (group, "tests");
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (McpSchema) schema = NULL;
  g_autoptr (GError) error = NULL;

  /* The suite's older schemas leave the dialect to the folder that they are in. */
  mcp_json_write (text, definition);
  if (dialect != NULL && mcp_json_first (definition) != NULL)
    g_string_insert (text, 1, dialect);

  document = parse (text);
  schema = mcp_schema_compile (document, mcp_json_document_get_root (document), &error);

  if (g_error_matches (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_UNSUPPORTED) &&
      names_outside_document (text->str))
    {
      g_test_message ("excluded: %s: %s", mcp_json_get_string (group, "description"),
                      error->message);
      tally->excluded += tests->length;
      return;
    }

  g_assert_no_error (error);
  MCP_JSON_FOREACH (test, tests)
    run_case (schema, group, test);
  tally->passed += tests->length;
}

static void
run_suite (const char *draft, const char *dialect, Tally expected)
{
  g_autofree char *relative = g_build_filename ("json-schema-test-suite", "tests", draft, NULL);
  g_autofree char *folder = mcp_test_find_data (relative);
  g_autoptr (GDir) dir = NULL;
  Tally tally = { 0 };
  const char *name;

  if (folder == NULL)
    {
      g_test_skip ("The JSON Schema Test Suite is not there");
      return;
    }

  dir = g_dir_open (folder, 0, NULL);
  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autoptr (McpJsonDocument) file =
          g_str_has_suffix (name, ".json") ? load (folder, name) : NULL;

      MCP_JSON_FOREACH (group, file != NULL ? mcp_json_document_get_root (file) : NULL)
        run_group (group, dialect, &tally);
    }

  /* The counts are pinned, so that no case can slip into the exclusions. */
  g_test_message ("%s: %u cases run, %u excluded", draft, tally.passed, tally.excluded);
  g_assert_cmpuint (tally.passed, ==, expected.passed);
  g_assert_cmpuint (tally.excluded, ==, expected.excluded);
}

static void
test_2020_12 (void)
{
  run_suite ("draft2020-12", NULL, (Tally){ 1246, 53 });
}

static void
test_draft_07 (void)
{
  run_suite ("draft7", "\"$schema\":\"http://json-schema.org/draft-07/schema#\",",
             (Tally){ 900, 27 });
}

static void
test_protocol_schemas (void)
{
  static const char *const files[] = {
    "2024-11-05.json", "2025-03-26.json", "2025-06-18.json", "2025-11-25.json", "2026-07-28.json",
  };
  g_autofree char *folder = mcp_test_find_data ("mcp-schema");
  g_autoptr (JsonNode) good =
      mcp_json_parse ("{\"name\":\"a\",\"inputSchema\":{\"type\":\"object\"}}", -1, NULL);
  g_autoptr (JsonNode) bad = mcp_json_parse ("{\"name\":\"a\",\"inputSchema\":{}}", -1, NULL);

  if (folder == NULL)
    {
      g_test_skip ("The schemas of the protocol are not there");
      return;
    }

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (McpJsonDocument) file = load (folder, files[i]);
      McpJson *root = mcp_json_document_get_root (file);
      g_autoptr (JsonNode) definition = mcp_json_to_node (root);
      g_autoptr (McpSchema) schema = NULL;
      g_autoptr (GError) error = NULL;

      json_object_set_string_member (json_node_get_object (definition), "$ref",
                                     mcp_json_get (root, "$defs") != NULL ? "#/$defs/Tool"
                                                                          : "#/definitions/Tool");
      schema = mcp_schema_new (definition, &error);
      g_assert_no_error (error);

      g_assert_true (mcp_schema_validate (schema, good, NULL));
      g_assert_false (mcp_schema_validate (schema, bad, &error));
      g_assert_cmpstr (error->message, ==, "'inputSchema.type' is required (a string)");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/schema-suite/2020-12", test_2020_12);
  g_test_add_func ("/json/schema-suite/draft-07", test_draft_07);
  g_test_add_func ("/json/schema-suite/protocol-schemas", test_protocol_schemas);

  return g_test_run ();
}
