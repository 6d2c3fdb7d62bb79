/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-test.h"
#include "protocol/mcp-prompt-private.h"
#include "protocol/mcp-resource-private.h"
#include "protocol/mcp-tool-private.h"
#include "runtime/mcp-error.h"

static McpTool *
tool_new (const char *name, const char *schema)
{
  g_autofree char *text = schema != NULL ? mcp_test_json_requote (schema) : NULL;

  return mcp_tool_new (name, NULL, text);
}

static McpJsonDocument *
document_new (const char *text)
{
  g_autoptr (JsonNode) node = mcp_test_json_parse (text);

  return mcp_json_document_new_from_node (node);
}

static JsonNode *
write_feature (gpointer feature, const char *exposed_name, const char *revision)
{
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  mcp_feature_prepare (feature, &error);
  g_assert_no_error (error);
  mcp_feature_write (feature, exposed_name, mcp_revision_from_string (revision), out);

  return mcp_json_parse (out->str, -1, NULL);
}

static void
assert_refused (gpointer feature, const char *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (mcp_feature_prepare (feature, &error));
  mcp_assert_contains (error->message, cause);
  g_object_unref (feature);
}

static void
test_tool_by_revision (const char *revision)
{
  g_autoptr (McpTool) tool = tool_new ("t", "{'properties': {'any': true, 'never': false}}");
  g_autoptr (McpTool) list = tool_new ("list", NULL);
  g_autoptr (JsonNode) written = NULL;
  g_autoptr (JsonNode) written_list = NULL;
  McpRevision number = mcp_revision_from_string (revision);

  mcp_feature_set_title (MCP_FEATURE (tool), "Title");
  mcp_feature_add_icon (MCP_FEATURE (tool), "https://example.org/i.png", "image/png", "48x48");
  mcp_tool_set_hints (tool, MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD);
  mcp_tool_set_output_schema (tool, "{\"type\": \"object\"}");
  mcp_tool_set_output_schema (list, "{\"type\": \"array\"}");

  written = write_feature (tool, "p_t", revision);
  written_list = write_feature (list, NULL, revision);
  mcp_test_assert_definition (revision, "Tool", written);
  mcp_test_assert_definition (revision, "Tool", written_list);

  mcp_assert_json_string (written, "name", "p_t");
  g_assert_cmpstr (mcp_feature_get_name (MCP_FEATURE (tool)), ==, "t");
  mcp_assert_json (written_list, "inputSchema", "{'type': 'object', 'properties': {}}");
  mcp_assert_json (written, "inputSchema.properties",
                   number >= MCP_REVISION_2026_07_28 ? "{'any': true, 'never': false}"
                                                     : "{'any': {}, 'never': {'not': {}}}");

  g_assert_cmpint (mcp_test_json_find (written, "outputSchema") != NULL, ==,
                   number >= MCP_REVISION_2025_06_18);
  g_assert_cmpint (mcp_test_json_find (written_list, "outputSchema") != NULL, ==,
                   number >= MCP_REVISION_2026_07_28);
  g_assert_cmpint (mcp_test_json_find (written, "icons") != NULL, ==,
                   number >= MCP_REVISION_2025_11_25);

  if (number == MCP_REVISION_2024_11_05)
    {
      mcp_assert_json_absent (written, "annotations");
      return;
    }

  mcp_assert_json_includes (written, "annotations",
                            "{'readOnlyHint': true, 'openWorldHint': false}");
  mcp_assert_json_string (
      written, number == MCP_REVISION_2025_03_26 ? "annotations.title" : "title", "Title");
}

static void
test_tool_from_json (void)
{
  g_autoptr (JsonNode) definition = mcp_test_json_parse (
      "{'name': 't', 'description': null, 'x-new': [1], 'inputSchema': {'type': 'object', "
      "'anyOf': [{}]}, 'annotations': {'idempotentHint': true, 'destructiveHint': true}}");
  g_autoptr (McpTool) tool = mcp_tool_new_from_json (definition, NULL);
  g_autoptr (JsonNode) written = NULL;

  json_object_remove_member (json_node_get_object (definition), "x-new");
  written = write_feature (tool, NULL, MCP_TEST_STATELESS);

  g_assert_cmpint (mcp_tool_get_hints (tool), ==, MCP_TOOL_HINTS_IDEMPOTENT);
  mcp_assert_json (written, "x-new", "[1]");
  mcp_assert_json (written, "inputSchema", "{'type': 'object', 'anyOf': [{}]}");
  mcp_assert_json_absent (written, "description");
}

static void
test_malformed_json (void)
{
  const struct
  {
    GType type;
    const char *text;
  } cases[] = {
    { MCP_TYPE_TOOL, "[]" },
    { MCP_TYPE_TOOL, "{'name': 1}" },
    { MCP_TYPE_TOOL, "{'name': 't', 'inputSchema': []}" },
    { MCP_TYPE_RESOURCE, "{'name': 'r'}" },
    { MCP_TYPE_RESOURCE, "{'name': 'r', 'uriTemplate': 1}" },
    { MCP_TYPE_PROMPT, "{'name': 'p', 'arguments': {}}" },
    { MCP_TYPE_PROMPT, "{'name': 'p', 'arguments': [1]}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (JsonNode) definition = mcp_test_json_parse (cases[i].text);
      g_autoptr (GError) error = NULL;

      g_assert_null (mcp_feature_new_from_node (cases[i].type, definition, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
    }
}

static void
test_mistakes_are_named (void)
{
  assert_refused (tool_new ("", NULL), "needs a name");
  assert_refused (tool_new ("t", "{"), "t: inputSchema: ");
  assert_refused (tool_new ("t", "[]"), "must be an object");
  assert_refused (tool_new ("t", "{'type': 'array'}"), "\"type\"");
  assert_refused (tool_new ("t", "{'properties': 1}"), "\"properties\"");
  assert_refused (mcp_resource_new ("no-scheme", "r", NULL), "no scheme");
  assert_refused (mcp_resource_new_template ("a://{", "r", NULL), "braces");
}

static void
test_without_validation (void)
{
  g_autoptr (McpTool) tool = tool_new ("t", "{'$ref': '#/nowhere'}");

  g_assert_false (mcp_feature_prepare (MCP_FEATURE (tool), NULL));
  g_object_set (tool, "validate", FALSE, NULL);
  g_assert_true (mcp_feature_prepare (MCP_FEATURE (tool), NULL));
  g_assert_null (mcp_tool_get_input_validator (tool));
}

static void
test_idempotency (void)
{
  g_autoptr (McpTool) tool = tool_new ("t", "{'additionalProperties': false}");
  g_autoptr (JsonNode) good = mcp_test_json_parse ("{'idempotency_key': 'k'}");
  g_autoptr (JsonNode) bad = mcp_test_json_parse ("{'other': 'k'}");

  mcp_tool_set_idempotency (tool, TRUE);
  g_assert_true (mcp_feature_prepare (MCP_FEATURE (tool), NULL));
  g_assert_true (mcp_schema_validate (mcp_tool_get_input_validator (tool), good, NULL));
  g_assert_false (mcp_schema_validate (mcp_tool_get_input_validator (tool), bad, NULL));
}

static void
test_headers (void)
{
  g_autoptr (McpTool) tool = tool_new (
      "t", "{'properties': {'a': {'properties': {'b': {'type': 'integer', 'x-mcp-header': 'B'}}}, "
           "'x-mcp-header': {'type': ['string', 'null'], 'x-mcp-header': 'X'}}, "
           "'examples': [{'x-mcp-header': 'only data'}]}");
  g_autoptr (McpJsonDocument) arguments = document_new ("{'a': {'b': 7}}");
  guint n_headers;
  const McpToolHeader *headers = mcp_tool_get_headers (tool, &n_headers);

  g_assert_true (mcp_tool_check_headers (tool, NULL));
  g_assert_cmpuint (n_headers, ==, 2);
  g_assert_cmpstr (headers[0].name, ==, "B");
  g_assert_cmpint (
      mcp_tool_header_find (&headers[0], mcp_json_document_get_root (arguments))->integer, ==, 7);
  g_assert_null (mcp_tool_header_find (&headers[1], mcp_json_document_get_root (arguments)));
}

static void
test_invalid_headers (void)
{
  static const char *const cases[][2] = {
    { "{'type': 'string', 'x-mcp-header': ''}", "not the name" },
    { "{'type': 'string', 'x-mcp-header': 'A B'}", "not the name" },
    { "{'type': 'string', 'x-mcp-header': 1}", "not the name" },
    { "{'type': 'number', 'x-mcp-header': 'A'}", "an integer" },
    { "{'type': 'null', 'x-mcp-header': 'A'}", "an integer" },
    { "{'items': {'type': 'string', 'x-mcp-header': 'A'}}", "alone" },
    { "{'anyOf': [{'properties': {'c': {'type': 'string', 'x-mcp-header': 'A'}}}]}", "alone" },
    { "{'type': 'string', 'x-mcp-header': 'first'}", "twice" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *schema = g_strdup_printf (
          "{'properties': {'a': {'type': 'string', 'x-mcp-header': 'First'}, 'b': %s}}",
          cases[i][0]);
      McpTool *tool = tool_new ("t", schema);
      guint n_headers;

      g_assert_null (mcp_tool_get_headers (tool, &n_headers));
      assert_refused (tool, cases[i][1]);
    }
}

static void
test_lint (void)
{
  g_autoptr (McpTool) clean = tool_new ("get-it_2", "{'properties': {'$ref': {'type': 'string'}}}");
  g_autoptr (McpTool) odd =
      tool_new ("t", "{'anyOf': [{'$ref': '#'}], 'properties': {'tags': {'type': 'array'}}}");
  g_autofree char *name = g_strnfill (65, '.');
  g_auto (GStrv) none = mcp_tool_lint (clean, NULL);
  g_auto (GStrv) warnings = mcp_tool_lint (odd, name);

  g_assert_null (none[0]);
  g_assert_cmpuint (g_strv_length (warnings), ==, 5);
  mcp_assert_contains (warnings[4], "tags");
}

static void
test_resource (const char *revision)
{
  g_autoptr (McpResource) plain = mcp_resource_new ("a://{x}", "plain", "text/plain");
  g_autoptr (McpResource) template = mcp_resource_new_template ("a://{x}", "template", NULL);
  g_autoptr (JsonNode) written_plain = write_feature (plain, NULL, revision);
  g_autoptr (JsonNode) written_template = write_feature (template, NULL, revision);
  g_autoptr (JsonObject) values = mcp_resource_match (template, "a://1");

  mcp_assert_json (written_plain, "",
                   "{'name': 'plain', 'uri': 'a://{x}', 'mimeType': 'text/plain'}");
  mcp_test_assert_definition (revision, "ResourceTemplate", written_template);
  g_assert_cmpstr (mcp_feature_get_key (MCP_FEATURE (template)), ==, "a://{x}");
  g_assert_cmpstr (json_object_get_string_member (values, "x"), ==, "1");
  g_assert_null (mcp_resource_match (plain, "a://1"));
}

static void
test_prompt_arguments (void)
{
  static const char *const cases[][2] = {
    { "{'topic': 'x', 'extra': 'y'}", NULL },
    { "null", "\"topic\" is missing" },
    { "{'tone': 'x'}", "\"topic\" is missing" },
    { "{'topic': 1}", "\"topic\" must be a string" },
    { "[]", "must be an object" },
  };
  g_autoptr (McpPrompt) prompt = mcp_prompt_new ("p", NULL);

  mcp_prompt_add_argument (prompt, "tone", NULL, FALSE);
  mcp_prompt_add_argument (prompt, "topic", "What about", TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (McpJsonDocument) arguments = document_new (cases[i][0]);
      g_autoptr (GError) error = NULL;

      g_assert_cmpint (
          mcp_prompt_check_arguments (prompt, mcp_json_document_get_root (arguments), &error), ==,
          cases[i][1] == NULL);
      if (cases[i][1] != NULL)
        {
          g_assert_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_PARAMS);
          mcp_assert_contains (error->message, cases[i][1]);
        }
    }
}

static void
test_arguments_are_kept_or_refused (void)
{
  static const struct
  {
    gboolean exact;
    const char *sent;
    const char *outcome; /* the handler's arguments, or the refusal */
  } cases[] = {
    { TRUE, "{'i':'9223372036854775809','n':1.10}", "{'i':9223372036854775809,'n':1.10}" },
    { TRUE, "{'i':5.0,'n':1e999}", "{'i':5,'n':1e999}" },
    { TRUE, "{'s':'\\ud83d'}", "s holds half of a surrogate pair, which is not a character" },
    { TRUE, "{'n':1,'n':2}", "n is given twice" },
    { FALSE, "{'n':3.14159265358979323846,'i':null}", "{'n':3.141592653589793}" },
    { FALSE, "{'n':100000000000000000000}", "{'n':1e+20}" },
    { FALSE, "{'i':1e20}", "i needs more than 64 bits, and would be rounded" },
    { FALSE, "{'i':'9223372036854775809'}", "i needs more than 64 bits, and would be rounded" },
    { FALSE, "{'x':[9223372036854775809]}", "x[0] needs more than 64 bits, and would be rounded" },
    { FALSE, "{'n':1e-999}", "n is beyond the range of a double" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (McpTool) tool =
          tool_new ("t", "{'properties': {'i': {'type': 'integer'}, 'n': {'type': 'number'}}}");
      g_autofree char *sent = g_strdelimit (g_strdup (cases[i].sent), "'", '"');
      g_autoptr (McpJsonDocument) document =
          mcp_json_document_parse (sent, strlen (sent), MCP_JSON_FLAGS_NONE, 0, NULL);
      McpJson *arguments = mcp_json_document_get_root (document);
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonNode) node = NULL;
      g_autofree char *text = NULL;

      mcp_tool_set_exact_numbers (tool, cases[i].exact);
      g_assert_true (mcp_feature_prepare (MCP_FEATURE (tool), NULL));

      if (!mcp_tool_check_arguments (tool, document, arguments, TRUE, &error))
        {
          g_assert_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS);
          g_assert_cmpstr (error->message, ==, cases[i].outcome);
          continue;
        }

      node = mcp_json_to_node_full (arguments, mcp_feature_get_keep (MCP_FEATURE (tool)));
      text = mcp_json_to_string (node, FALSE);
      g_assert_cmpstr (g_strdelimit (text, "\"", '\''), ==, cases[i].outcome);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/feature/malformed-json", test_malformed_json);
  g_test_add_func ("/feature/mistakes-are-named", test_mistakes_are_named);
  mcp_test_add_revisions ("/tool/by-revision", test_tool_by_revision);
  g_test_add_func ("/tool/from-json", test_tool_from_json);
  g_test_add_func ("/tool/without-validation", test_without_validation);
  g_test_add_func ("/tool/arguments-are-kept-or-refused", test_arguments_are_kept_or_refused);
  g_test_add_func ("/tool/idempotency", test_idempotency);
  g_test_add_func ("/tool/headers", test_headers);
  g_test_add_func ("/tool/invalid-headers", test_invalid_headers);
  g_test_add_func ("/tool/lint", test_lint);
  mcp_test_add_eras ("/resource/definition", test_resource);
  g_test_add_func ("/prompt/arguments", test_prompt_arguments);

  return g_test_run ();
}
