/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "schema-helpers.h"

static void
assert_refused (const char *definition, McpSchemaError code, const char *start)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *actual = NULL;

  g_assert_null (compile (definition, &error));
  actual = g_strndup (error->message, strlen (start));
  g_assert_cmpstr (actual, ==, start);
  g_assert_error (error, MCP_SCHEMA_ERROR, (int) code);
}

static void
assert_fault (const char *definition, const char *value, const char *message)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (check (definition, value, ADAPT, &error));
  g_assert_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_MISMATCH);
  g_assert_cmpstr (error->message, ==, message);
}

static void
test_invalid_keywords (void)
{
  assert_refused ("3", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "the schema must be an object or a boolean");
  assert_refused ("{'properties':{'a':{'type':'int'}}}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'properties.a.type' in the schema must be \"string\"");
  assert_refused ("{'type':[]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'type");
  assert_refused ("{'required':true}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'required");
  assert_refused ("{'required':[1]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'required");
  assert_refused ("{'properties':[]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'properties");
  assert_refused ("{'items':[{}]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'items");
  assert_refused ("{'anyOf':[]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'anyOf");
  assert_refused ("{'not':null}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'not");
  assert_refused ("{'enum':'a'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'enum");
  assert_refused ("{'minimum':'1'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'minimum");
  assert_refused ("{'exclusiveMinimum':true}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'exclusiveMinimum");
  assert_refused ("{'multipleOf':0}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'multipleOf");
  assert_refused ("{'minLength':-1}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'minLength");
  assert_refused ("{'maxItems':1.5}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'maxItems");
  assert_refused ("{'uniqueItems':1}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'uniqueItems");
  assert_refused ("{'description':3}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'description");
  assert_refused ("{'pattern':'('}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'pattern");
  assert_refused ("{'patternProperties':{'[':{}}}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'patternProperties");
  assert_refused ("{'dependentRequired':{'a':'b'}}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'dependentRequired");
  assert_refused ("{'$defs':{'a':1}}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$defs");
  assert_refused ("{'$ref':1}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$ref");
  assert_refused ("{'$ref':'#/%zz'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$ref");
  assert_refused ("{'$id':'#a'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$id");
  assert_refused ("{'$anchor':'1'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$anchor");
  assert_refused ("{'allOf':[{'$anchor':'a'},{'$anchor':'a'}]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'allOf[1].$anchor'");
  assert_refused ("{'allOf':[{'$id':'a'},{'$id':'a'}]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'allOf[1].$id'");
}

static void
test_bad_references (void)
{
  assert_refused ("{'items':{'$ref':'#/$defs/a'}}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "'items.$ref' in the schema is \"#/$defs/a\", which does not exist");
  assert_refused ("{'$ref':'#a'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$ref'");
  assert_refused ("{'allOf':[{}],'$ref':'#/allOf/1'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$ref'");
  assert_refused ("{'title':'a','$ref':'#/title'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'title'");
  assert_refused ("{'$ref':'https://example.com/a'}", MCP_SCHEMA_ERROR_UNSUPPORTED, "'$ref'");
  assert_refused ("{'$ref':'other.json#/a'}", MCP_SCHEMA_ERROR_UNSUPPORTED, "'$ref'");
  assert_refused ("{'$schema':'http://json-schema.org/draft-04/schema#'}",
                  MCP_SCHEMA_ERROR_UNSUPPORTED, "'$schema'");
}

static void
test_cycles (void)
{
  assert_refused ("{'$ref':'#'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "the schema refers back to itself");
  assert_refused ("{'anyOf':[true,{'not':{'$ref':'#'}}]}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "the schema refers back to itself");
  assert_refused ("{'dependentSchemas':{'a':{'$ref':'#'}}}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "the schema refers back to itself");
  assert_refused ("{'$dynamicAnchor':'a','$dynamicRef':'#a'}", MCP_SCHEMA_ERROR_INVALID_SCHEMA,
                  "the schema refers back to itself");
  assert_refused ("{'$defs':{'a':{'$ref':'#/$defs/b'},'b':{'$ref':'#/$defs/a'}}}",
                  MCP_SCHEMA_ERROR_INVALID_SCHEMA, "'$defs.a' in the schema refers back");
}

static void
test_scalar_faults (void)
{
  assert_fault ("{'properties':{'n':{'type':'integer'}}}", "{'n':'5x'}",
                "'n' must be an integer, not the string \"5x\"");
  assert_fault ("{'type':['null','number','array']}", "{}",
                "the value must be a number, an array or null, not an object");
  assert_fault ("{'enum':['a','b']}", "'c'",
                "the value must be one of \"a\", \"b\", not the string \"c\"");
  assert_fault ("{'minimum':1}", "0.5", "the value must be at least 1, not 0.5");
  assert_fault ("{'exclusiveMaximum':9007199254740993}", "9007199254740993",
                "the value must be less than 9007199254740993, not 9007199254740993");
  assert_fault ("{'maximum':9223372036854775807}", "9223372036854775808",
                "the value must be at most 9223372036854775807, not 9223372036854775808");
  assert_fault ("{'multipleOf':3}", "1e20", "the value must be a multiple of 3, not 1e20");
  assert_fault ("{'items':{'multipleOf':0.01}}", "[19.99,0.07,0.075]",
                "'[2]' must be a multiple of 0.01, not 0.075");
  assert_fault ("{'minLength':3,'maxLength':5}", "'éé'",
                "the value must have 3 to 5 characters, not 2");
  assert_fault ("{'pattern':'^a'}", "'b'",
                "the value must be text that matches \"^a\", not the string \"b\"");
  assert_fault ("{'$ref':'#/components/a','components':{'a':{'type':'null'}}}", "1",
                "the value must be null, not 1");
}

static void
test_container_faults (void)
{
  assert_fault ("{'items':{'properties':{'a b':{'items':{'required':['c']}}}}}",
                "[{},{'a b':[{}]}]", "'[1][\"a b\"][0].c' is required");
  assert_fault ("{'properties':{'count':{'type':'integer'}},'required':['count'],'"
                "additionalProperties':false}",
                "{'cuont':1}",
                "'cuont' is not a known property (did you mean 'count'?); 'count' is "
                "required (an integer)");
  assert_fault ("{'properties':{'a':{},'b':{}},'unevaluatedProperties':false}", "{'other':1}",
                "'other' is not a known property (known: a, b)");
  assert_fault ("{'dependentRequired':{'a':['b']}}", "{'a':1}",
                "'b' is required when 'a' is given");
  assert_fault ("{'propertyNames':{'maxLength':1}}", "{'ab':1}",
                "'ab' must have a name that matches {\"maxLength\":1}");
  assert_fault ("{'minItems':1}", "[]", "the value must have at least 1 item, not 0");
  assert_fault ("{'contains':{'const':1}}", "[2]",
                "the value must have at least 1 item that matches {\"const\":1}");
  assert_fault ("{'uniqueItems':true}", "[{'a':1,'b':2},0,{'b':2.0,'a':1}]",
                "'[2]' repeats an earlier item, but the items must be unique");
  assert_fault ("{'required':['a','b','c','d','e','f']}", "{}",
                "'a' is required; 'b' is required; 'c' is required; 'd' is required; "
                "'e' is required");
}

static void
test_branch_faults (void)
{
  assert_fault ("{'anyOf':[{'type':'integer'},{'type':'null'}]}", "'x'",
                "the value must be an integer or null, not the string \"x\"");
  assert_fault ("{'oneOf':[{'const':'a','title':'A'},{'const':'b'}]}", "'c'",
                "the value must be one of \"a\", \"b\", not the string \"c\"");
  assert_fault (
      "{'oneOf':[{'properties':{'k':{'const':1}},'required':['a']},{'properties':{'k':{'const':2}},"
      "'required':['b']}]}",
      "{'k':2}", "'b' is required");
  assert_fault ("{'anyOf':[{'required':['a']},{'required':['b']}]}", "{}",
                "the value matches none of the allowed forms: either ('a' is required) "
                "or ('b' is required)");
  assert_fault ("{'oneOf':[true,{}]}", "1",
                "the value must match only one, not several, of [true,{}]");
  assert_fault ("{'not':{'const':1}}", "1", "the value must not match {\"const\":1}");
}

static void
test_what_can_be_converted_is_no_fault (void)
{
  assert_fault ("{'anyOf':[{'type':'integer','minimum':9},{'type':'null'}]}", "'5'",
                "the value must be at least 9, not 5");
  assert_fault (
      "{'anyOf':[{'properties':{'n':{'type':'integer'}},'required':['m'],'type':'object'},"
      "{'type':'null'}]}",
      "{'n':'5'}", "'m' is required");
}

static void
test_long_values_are_cut (void)
{
  g_autoptr (GString) value = g_string_new ("{'x");
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 2000; i++)
    g_string_append (value, i == 1000 ? "':'x" : "é");

  g_assert_null (check ("{'additionalProperties':{'type':'null'}}",
                        g_string_append (value, "'}")->str, 0, &error));
  g_assert_cmpuint (strlen (error->message), <, 200);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
}

static void
test_fault_in_a_file (void)
{
  g_autoptr (McpSchema) schema = compile ("{'additionalProperties':{'type':'integer'}}", NULL);
  g_autoptr (McpJsonDocument) document = parse ("{'a':1,\n 'token':'secret', 'b':[]}");
  g_autoptr (GError) error = NULL;
  const McpJson *culprit;
  guint line, column;

  g_assert_false (mcp_schema_check_full (schema, document, mcp_json_document_get_root (document),
                                         ADAPT, &culprit, &error));
  g_assert_cmpstr (error->message, ==, "'token' must be an integer, not a string");

  mcp_json_document_locate (document, culprit, &line, &column);
  g_assert_cmpuint (line, ==, 2);
  g_assert_cmpuint (column, ==, 10);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/schema-errors/invalid-keywords", test_invalid_keywords);
  g_test_add_func ("/json/schema-errors/bad-references", test_bad_references);
  g_test_add_func ("/json/schema-errors/cycles", test_cycles);
  g_test_add_func ("/json/schema-errors/scalar-faults", test_scalar_faults);
  g_test_add_func ("/json/schema-errors/container-faults", test_container_faults);
  g_test_add_func ("/json/schema-errors/branch-faults", test_branch_faults);
  g_test_add_func ("/json/schema-errors/what-can-be-converted-is-no-fault",
                   test_what_can_be_converted_is_no_fault);
  g_test_add_func ("/json/schema-errors/long-values-are-cut", test_long_values_are_cut);
  g_test_add_func ("/json/schema-errors/fault-in-a-file", test_fault_in_a_file);

  return g_test_run ();
}
