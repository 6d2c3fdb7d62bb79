/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "schema-helpers.h"

/* @expected is NULL if the value must be refused. */
static void
assert_becomes (const char *definition, const char *value, const char *expected)
{
  g_autofree char *actual = check (definition, value, ADAPT, NULL);

  g_assert_cmpstr (actual, ==, expected);
}

static void
test_strings_are_converted (void)
{
  assert_becomes ("{'type':'integer'}", "'5'", "5");
  assert_becomes ("{'type':'number'}", "'-1.5'", "-1.5");
  assert_becomes ("{'type':'boolean'}", "'true'", "true");
  assert_becomes ("{'type':'array'}", "'[1]'", "[1]");
  assert_becomes ("{'type':'null'}", "'null'", "null");
  assert_becomes ("{'enum':[1,2]}", "'2'", "2");
  assert_becomes ("{'type':'object','properties':{'a':{'items':{'type':'integer'}}}}",
                  "'{\\'a\\':[\\'1\\',2]}'", "{'a':[1,2]}");
  assert_becomes ("{'items':{'$ref':'#/$defs/n'},'$defs':{'n':{'allOf':[{'type':'integer'}]}}}",
                  "['1']", "[1]");
  assert_becomes (
      "{'patternProperties':{'^a':{'type':'integer'}},'unevaluatedProperties':{'type':'boolean'}}",
      "{'a':'1','b':'false'}", "{'a':1,'b':false}");
  assert_becomes ("{'dependentSchemas':{'a':{'properties':{'b':{'type':'integer'}}}}}",
                  "{'a':'1','b':'2'}", "{'a':'1','b':2}");
}

static void
test_nothing_else_is_converted (void)
{
  assert_becomes ("{'type':'string'}", "'007'", "'007'");
  assert_becomes ("{'type':'string'}", "7", NULL);
  assert_becomes ("{'type':'integer'}", "'007'", NULL);
  assert_becomes ("{'type':'integer'}", "'5.5'", NULL);
  assert_becomes ("{'type':'integer'}", "''", NULL);
  assert_becomes ("{'type':'boolean'}", "'1'", NULL);
  assert_becomes ("{'type':'array'}", "'a'", NULL);
  assert_becomes ("{'type':'array'}", "'[\\'\\\\u0000\\']'", NULL);
  assert_becomes ("{'minLength':2}", "'5'", NULL);
  assert_becomes ("{'not':{'type':'string'}}", "'5'", NULL);
  assert_becomes ("{'contains':{'type':'integer'}}", "['5']", NULL);
}

static void
test_valid_values_stay (void)
{
  assert_becomes ("{'type':['integer','string']}", "'5'", "'5'");
  assert_becomes ("{'anyOf':[{'type':'integer'},{'type':'string'}]}", "'5'", "'5'");
  assert_becomes (
      "{'prefixItems':[{'oneOf':[{'type':'integer'},{'type':'string'}]},{'type':'integer'}]}",
      "['1','2']", "['1',2]");
}

static void
test_branches (void)
{
  assert_becomes ("{'anyOf':[{'type':'integer'},{'type':'null'}]}", "'5'", "5");
  assert_becomes ("{'anyOf':[{'type':'string','minLength':2},{'type':'integer'}]}", "'5'", "5");
  assert_becomes ("{'oneOf':[{'type':'integer'},{'type':'number'}]}", "'5'", NULL);
  assert_becomes ("{'anyOf':[{'properties':{'a':{'type':'integer'}},'required':['z']},"
                  "{'properties':{'b':{'type':'integer'}}}]}",
                  "{'a':'1','b':'2'}", "{'a':'1','b':2}");
  assert_becomes (
      "{'anyOf':[{'items':{'type':'integer'}},{'prefixItems':[true],'items':{'type':'integer'}},"
      "false]}",
      "['1','2','3']", "['1',2,3]");
  assert_becomes ("{'if':{'properties':{'a':{'type':'integer'}}},'then':false,'else':{'properties':"
                  "{'b':{'type':'integer'}}}}",
                  "{'a':'1','b':'2'}", "{'a':'1','b':2}");
}

static void
test_optional_null_is_absent (void)
{
  const char *schema = "{'properties':{'a':{'type':'string'},'b':{'type':['string','null']},"
                       "'c':{'enum':[1],'default':1},'d':{'$ref':'#'},'r':{'type':'integer'}},"
                       "'additionalProperties':{'type':'string'},'required':['r']}";

  assert_becomes (schema, "{'a':null,'b':null,'c':null,'r':'1'}", "{'b':null,'r':1,'c':1}");
  assert_becomes (schema, "{'r':1,'d':{'r':2,'a':null}}", "{'r':1,'d':{'r':2,'c':1},'c':1}");
  assert_becomes (schema, "{'a':null,'r':null}", NULL);
  assert_becomes (schema, "{'r':1,'other':null}", NULL);
  assert_becomes ("{'allOf':[{'properties':{'a':{'type':'string'}}},{'required':['a']}]}",
                  "{'a':null}", NULL);
  assert_becomes ("{'items':{'type':'string'}}", "[null]", NULL);
}

static void
test_defaults (void)
{
  assert_becomes ("{'properties':{'a':{'default':1},'b':{'default':['x',{'y':1.50}]}}}", "{'a':2}",
                  "{'a':2,'b':['x',{'y':1.50}]}");
  assert_becomes ("{'properties':{'a':{'default':1}}}", "{'a':null}", "{'a':null}");
  assert_becomes ("{'items':{'properties':{'a':{'default':1},'b':{'type':'integer'}}}}",
                  "[{},{'b':'2'}]", "[{'a':1},{'b':2,'a':1}]");
  assert_becomes ("{'properties':{'a':{'$ref':'#/$defs/a'}},'$defs':{'a':{'default':1}}}", "{}",
                  "{'a':1}");
  assert_becomes ("{'$schema':'http://json-schema.org/draft-07/"
                  "schema#','properties':{'a':{'$ref':'#/definitions/a',"
                  "'default':2}},'definitions':{'a':{'default':1}}}",
                  "{}", "{'a':2}");
  assert_becomes ("{'properties':{'a':{'default':{},'properties':{'b':{'default':1}}},"
                  "'c':{'properties':{'d':{'default':1}}}}}",
                  "{}", "{'a':{'b':1}}");
  assert_becomes ("{'properties':{'a':{'$ref':'#','default':{}}}}", "{}", "{'a':{}}");
}

static void
test_defaults_come_from_matching_branches (void)
{
  assert_becomes ("{'anyOf':[{'properties':{'a':{'default':1}},'required':['z']},{'properties':{'b'"
                  ":{'default':2}}}]}",
                  "{}", "{'b':2}");
  assert_becomes (
      "{'if':{'properties':{'a':{'default':1}}},'then':{'properties':{'b':{'default':2}}},"
      "'else':{'properties':{'c':{'default':3}}}}",
      "{}", "{'b':2}");
  assert_becomes ("{'not':{'properties':{'a':{'default':1}},'required':['z']}}", "{}", "{}");
}

static void
test_defaults_never_decide_validity (void)
{
  assert_becomes ("{'properties':{'a':{'type':'string','default':null},'b':{'default':1}}}", "{}",
                  "{'b':1}");
  assert_becomes ("{'properties':{'a':{'default':1}},'maxProperties':1}", "{'b':2}", "{'b':2}");
  assert_becomes ("{'properties':{'a':{'default':1}},'required':['a']}", "{}", NULL);
}

static void
test_flags_are_independent (void)
{
  const char *schema = "{'properties':{'a':{'type':'integer'},'b':{'default':1}}}";
  g_autofree char *coerced = check (schema, "{'a':'1'}", MCP_SCHEMA_FLAGS_COERCE, NULL);

  g_assert_cmpstr (coerced, ==, "{'a':1}");
  g_assert_null (check (schema, "{'a':'1'}", MCP_SCHEMA_FLAGS_FILL_DEFAULTS, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/schema-adapt/strings-are-converted", test_strings_are_converted);
  g_test_add_func ("/json/schema-adapt/nothing-else-is-converted", test_nothing_else_is_converted);
  g_test_add_func ("/json/schema-adapt/valid-values-stay", test_valid_values_stay);
  g_test_add_func ("/json/schema-adapt/branches", test_branches);
  g_test_add_func ("/json/schema-adapt/optional-null-is-absent", test_optional_null_is_absent);
  g_test_add_func ("/json/schema-adapt/defaults", test_defaults);
  g_test_add_func ("/json/schema-adapt/defaults-come-from-matching-branches",
                   test_defaults_come_from_matching_branches);
  g_test_add_func ("/json/schema-adapt/defaults-never-decide-validity",
                   test_defaults_never_decide_validity);
  g_test_add_func ("/json/schema-adapt/flags-are-independent", test_flags_are_independent);

  return g_test_run ();
}
