/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "schema-helpers.h"

/* Joins @times copies of @item, in which each '@' is the number of the copy and '+' the next. */
static char *
expand (const char *head, const char *item, guint times, const char *tail)
{
  GString *text = g_string_new (head);

  for (guint i = 0; i < times; i++)
    for (const char *p = item; *p != '\0'; p++)
      {
        if (*p == '@' || *p == '+')
          mcp_json_write_integer (text, i + (*p == '+'));
        else
          mcp_json_append (text, p, 1);
      }

  return g_string_free (g_string_append (text, tail), FALSE);
}

static void
assert_too_complex (const char *schema, const char *value)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (check (schema, value, ADAPT, &error));
  g_assert_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX);
}

static void
assert_valid (const char *schema, const char *value)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *result = check (schema, value, ADAPT, &error);

  g_assert_no_error (error);
  g_assert_nonnull (result);
}

static void
test_exponential_references (void)
{
  const char *step = "'@':{'allOf':[{'$ref':'#/$defs/+'},{'$ref':'#/$defs/+'}]},";
  g_autofree char *plain = expand ("{'$ref':'#/$defs/0','$defs':{", step, 60, "'60':true}}");
  g_autofree char *negated =
      expand ("{'not':{'$ref':'#/$defs/0'},'$defs':{", step, 60, "'60':true}}");

  assert_too_complex (plain, "1");
  /* Giving up must not count as the mismatch that "not" wants. */
  assert_too_complex (negated, "1");
}

static void
test_exponential_defaults (void)
{
  g_autofree char *schema =
      expand ("{'properties':{", "'@':{'$ref':'#','default':{}},", 20, "'z':true}}");

  assert_too_complex (schema, "{}");
}

static void
test_strings_cannot_hide_values (void)
{
  g_autofree char *item = expand ("'[", "{},", MCP_JSON_MAX_VALUES / 2, "0]',");
  g_autofree char *value = expand ("[", item, 2, "[]]");

  assert_too_complex ("{'items':{'type':'array'}}", value);
}

static void
test_depth (void)
{
  const char *schema = "{'anyOf':[{'type':'integer'},{'type':'array','items':{'$ref':'#'}}]}";
  g_autofree char *close = g_strnfill (1000, ']');
  g_autofree char *usual = expand ("", "[", 128, close + 1000 - 128);
  g_autofree char *deep = expand ("", "[", 1000, close);

  assert_valid (schema, usual);
  assert_too_complex (schema, deep);
  assert_too_complex (
      "{'$ref':'a','$defs':{'a':{'$id':'a','$dynamicAnchor':'x','$dynamicRef':'#x'}}}", "1");
}

static void
test_schemas_too_large_to_compile (void)
{
  g_autofree char *chain =
      expand ("{'$defs':{", "'@':{'$ref':'#/$defs/+'},", 2000, "'2000':true}}");
  g_autofree char *wide = expand ("{'anyOf':[", "true,", 50000, "true]}");
  g_autofree char *anchors = expand ("{'anyOf':[", "{'$anchor':'a@'},", 10000, "true]}");
  const char *schemas[] = { chain, wide, anchors };

  for (guint i = 0; i < G_N_ELEMENTS (schemas); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (compile (schemas[i], &error));
      g_assert_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX);
    }
}

static void
test_backtracking (void)
{
  g_autofree char *short_text = expand ("'", "a", 60, "!'");
  g_autofree char *long_text = expand ("'", "a", 300000, "!'");
  g_autofree char *many = expand ("[", "'aaaaaaaaaaaaaaaa!',", 20000, "'']");

  assert_too_complex ("{'pattern':'^(a+)+$'}", short_text);
  assert_too_complex ("{'not':{'pattern':'^(a+)+$'}}", short_text);
  assert_too_complex ("{'items':{'not':{'pattern':'^(a+)+$'}}}", many);

  /* Quadratic, with little work at any one starting position. */
  assert_too_complex ("{'pattern':'[a-z]*[0-9]'}", long_text);
  assert_too_complex ("{'pattern':'(?=.*)[0-9]'}", long_text);
  assert_too_complex ("{'pattern':'a{60000}[0-9]'}", long_text);
}

static void
test_linear_work_is_allowed (void)
{
  g_autofree char *text = expand ("'", "abcd", 256 * 1024, "!'");
  g_autofree char *objects = expand ("[", "{'a':'x@','b':'@'},", 50000, "{}]");
  g_autofree char *numbers = expand ("[", "@,", 50000, "0]");
  g_autofree char *choices = expand ("{'items':{'enum':[", "@.0,", 50000, "null]}}");

  assert_valid ("{'pattern':'^[a-z]+!$','maxLength':1048577}", text);
  assert_valid ("{'pattern':'d!'}", text);
  assert_valid ("{'pattern':'^(?:[a-z]{4})*!$'}", text);
  assert_valid (
      "{'uniqueItems':true,'items':{'properties':{'a':{'pattern':'^x'},'b':{'type':'integer'}}}}",
      objects);
  assert_valid (choices, numbers);
  g_assert_null (check (choices, "[50000]", 0, NULL));
  g_assert_null (check ("{'uniqueItems':true}", numbers, 0, NULL));
}

static void
test_long_base64 (void)
{
  static const char *const schemas[] = {
    "{'pattern':'^[A-Za-z0-9+/]*={0,2}$'}",
    "{'pattern':'^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$'}",
    "{'pattern':'^(([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4}))$'}",
    "{'pattern':'^(?=(.{4})*$)[A-Za-z0-9+/]*={0,2}$'}",
  };
  g_autofree char *text = expand ("'", "QUJDREVGR0g/", 1250000, "'");

  for (guint i = 0; i < G_N_ELEMENTS (schemas); i++)
    assert_valid (schemas[i], text);
}

static void
test_long_text_is_judged_rightly (void)
{
  g_autofree char *text = expand ("'", "abcd", 10000, "'");

  /* The end has to be taken back from the loop, and further than the lean form leaves. */
  assert_valid ("{'pattern':'^(?:abcd)*.{40}$'}", text);
  assert_valid ("{'not':{'pattern':'^(?:[a-d]{3})*$'}}", text);
  assert_valid ("{'not':{'pattern':'^(?!(?:abcd)*.{40}$)'}}", text);
}

static void
test_quick_check_gives_way (void)
{
  const char *schema = "{'items':{'type':'integer'}}";
  g_autofree char *many = expand ("[", "'@',", 20000, "0]");
  g_autofree char *few = check (schema, "['1']", ADAPT | MCP_SCHEMA_FLAGS_QUICK, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (few, ==, "[1]");
  g_assert_null (check (schema, many, ADAPT | MCP_SCHEMA_FLAGS_QUICK, &error));
  g_assert_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX);
  assert_valid (schema, many);
}

static void
test_quadratic_comparison (void)
{
  g_autoptr (GString) value = g_string_new ("[{");

  /* Two equal objects, with their keys in opposite orders. */
  for (int i = -30000; i < 30000; i++)
    g_string_append_printf (value, "%s'%d':0,", i == 0 ? "'':0},{" : "", i < 0 ? -i - 1 : i);

  assert_too_complex ("{'uniqueItems':true}", g_string_append (value, "'':0}]")->str);
}

static gpointer
match_in_thread (gpointer schema)
{
  g_autofree char *text = g_strnfill (20000, 'a');
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);

  return GINT_TO_POINTER (mcp_schema_validate (schema, node, NULL));
}

static void
test_threads_share_a_schema (void)
{
  g_autoptr (McpSchema) schema = compile ("{'pattern':'a$'}", NULL);
  GThread *threads[4];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("match", match_in_thread, schema);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_assert_true (GPOINTER_TO_INT (g_thread_join (threads[i])));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/schema-limits/exponential-references", test_exponential_references);
  g_test_add_func ("/json/schema-limits/exponential-defaults", test_exponential_defaults);
  g_test_add_func ("/json/schema-limits/strings-cannot-hide-values",
                   test_strings_cannot_hide_values);
  g_test_add_func ("/json/schema-limits/depth", test_depth);
  g_test_add_func ("/json/schema-limits/schemas-too-large-to-compile",
                   test_schemas_too_large_to_compile);
  g_test_add_func ("/json/schema-limits/backtracking", test_backtracking);
  g_test_add_func ("/json/schema-limits/linear-work-is-allowed", test_linear_work_is_allowed);
  g_test_add_func ("/json/schema-limits/long-base64", test_long_base64);
  g_test_add_func ("/json/schema-limits/long-text-is-judged-rightly",
                   test_long_text_is_judged_rightly);
  g_test_add_func ("/json/schema-limits/quick-check-gives-way", test_quick_check_gives_way);
  g_test_add_func ("/json/schema-limits/quadratic-comparison", test_quadratic_comparison);
  g_test_add_func ("/json/schema-limits/threads-share-a-schema", test_threads_share_a_schema);

  return g_test_run ();
}
