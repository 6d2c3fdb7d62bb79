/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "schema-helpers.h"

static JsonNode *
parse_exact (const char *text)
{
  g_autoptr (GError) error = NULL;
  JsonNode *node = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, &error);

  g_assert_no_error (error);
  return node;
}

static void
assert_writes_as (JsonNode *node, const char *expected)
{
  g_autofree char *written = mcp_json_to_string (node, FALSE);

  g_assert_cmpstr (written, ==, expected);
}

static void
append_digits (GString *text, int most)
{
  for (int n = g_test_rand_int_range (1, most + 1); n > 0; n--)
    g_string_append_c (text, (char) g_test_rand_int_range ('0', '9' + 1));
}

static void
test_digits_survive_copies (void)
{
  for (guint i = 0; i < 5000; i++)
    {
      g_autoptr (GString) text = g_string_new (g_test_rand_bit () ? "-" : "");
      g_autoptr (JsonNode) node = NULL;
      g_autoptr (JsonNode) copy = NULL;

      g_string_append_c (text, (char) g_test_rand_int_range ('1', '9' + 1));
      append_digits (text, 30);
      if (g_test_rand_bit ())
        append_digits (g_string_append_c (text, '.'), 30);
      if (g_test_rand_bit ())
        append_digits (g_string_append (text, g_test_rand_bit () ? "e-" : "E"), 3);

      node = parse_exact (text->str);
      copy = json_node_copy (node);
      g_clear_pointer (&node, json_node_unref);

      assert_writes_as (copy, text->str);
      g_assert_true (mcp_json_node_is_number (copy));
      g_assert_null (mcp_json_node_get_object (copy));
      g_assert_cmpfloat (mcp_json_node_get_double (copy, 0), ==, g_ascii_strtod (text->str, NULL));
    }
}

static void
test_ordinary_numbers_stay_ordinary (void)
{
  g_autoptr (JsonNode) node = parse_exact ("[-9223372036854775808,0.5]");
  JsonArray *array = json_node_get_array (node);

  g_assert_cmpint (json_array_get_int_element (array, 0), ==, G_MININT64);
  g_assert_cmpfloat (json_array_get_double_element (array, 1), ==, 0.5);
}

static void
test_library_nodes_keep_values (void)
{
  g_autoptr (McpJsonDocument) document =
      parse ("[1.50,1e2,0.80000000000000004,100000000000000000000,0.12345678901234567890,1e-999]");
  g_autoptr (JsonNode) node = mcp_json_to_node (mcp_json_document_get_root (document));

  assert_writes_as (node, "[1.5,100.0,0.8,100000000000000000000,0.12345678901234567890,1e-999]");
}

static void
test_only_numbers_are_written_bare (void)
{
  g_autoptr (JsonNode) node = parse_exact ("1.10");
  g_autoptr (GList) keys = json_object_get_members (json_node_get_object (node));
  g_autofree char *key = g_strdup (keys->data);

  json_object_set_string_member (json_node_get_object (node), key, "1,\"x\":2");
  assert_writes_as (node, "null");
}

static void
test_exact_refuses_changes (void)
{
  static const char *const cases[][2] = {
    { "{\"a\":[{\"b\":1,\"b\":2}]}", "a[0].b is given twice" },
    { "[\"\\ud83d\"]", "[0] holds half of a surrogate pair, which is not a character" },
    { "\"\\u0000\"", "the value holds the character U+0000, which is not supported" },
    { "1e1234567890123456", "line 1, column 3: the exponent has more than the limit of 15 digits" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (mcp_json_parse_full (cases[i][0], -1, MCP_JSON_FLAGS_EXACT, &error));
      g_assert_cmpstr (error->message, ==, cases[i][1]);
    }
}

static void
test_getters (void)
{
  g_autoptr (JsonNode) node = parse_exact ("{\"s\":\"x\",\"t\":true,\"whole\":9007199254740993.0,"
                                           "\"big\":9223372036854775809,\"a\":[1],\"o\":{},"
                                           "\"near\":1.00000000000000000001}");
  JsonObject *object = mcp_json_node_get_object (node);
  g_autofree char *text = mcp_json_node_dup_text (mcp_json_object_get (object, "s"));
  g_autofree char *digits = mcp_json_node_dup_text (mcp_json_object_get (object, "big"));

  g_assert_cmpstr (text, ==, "x");
  g_assert_cmpstr (digits, ==, "9223372036854775809");
  g_assert_cmpint (mcp_json_object_get_int (object, "whole", 0), ==, 9007199254740993);
  g_assert_cmpint (mcp_json_object_get_int (object, "big", -1), ==, -1);
  g_assert_cmpint (mcp_json_object_get_int (object, "near", -1), ==, -1);
  g_assert_cmpint (mcp_json_object_get_int (object, "t", -1), ==, -1);
  g_assert_cmpfloat (mcp_json_object_get_double (object, "near", 0), ==, 1);
  g_assert_cmpfloat (mcp_json_object_get_double (object, "s", 7), ==, 7);
  g_assert_true (mcp_json_object_get_boolean (object, "t", FALSE));
  g_assert_true (mcp_json_object_get_boolean (NULL, "t", TRUE));
  g_assert_nonnull (mcp_json_object_get_object (object, "o"));
  g_assert_null (mcp_json_object_get_object (object, "big"));
  g_assert_null (mcp_json_object_get_string (object, "big"));
  g_assert_cmpuint (mcp_json_array_get_length (mcp_json_object_get_array (object, "a")), ==, 1);
  g_assert_cmpuint (mcp_json_array_get_length (mcp_json_object_get_array (object, "o")), ==, 0);
}

static void
test_schemas_compare_digits (void)
{
  /* A schema, a value that passes, and one that fails although it is the same double. */
  static const char *const cases[][3] = {
    { "{'maximum':18446744073709551615}", "18446744073709551615", "18446744073709551616" },
    { "{'minimum':-9223372036854775808}", "-9223372036854775808.0", "-9223372036854775809" },
    { "{'exclusiveMinimum':0}", "1e-999", "0.0" },
    { "{'maximum':0.1}", "0.10", "0.10000000000000000001" },
    { "{'maximum':1e999}", "10e998", "1.1e999" },
    { "{'const':9223372036854775809}", "9223372036854775809.0", "9223372036854775810" },
    { "{'type':'integer'}", "1.000", "1.00000000000000000001" },
    { "{'multipleOf':2}", "18446744073709551616", "18446744073709551617" },
    { "{'multipleOf':0.01}", "12345678901234567890.12", "12345678901234567890.123" },
    { "{'multipleOf':0.1}", "0.30000000000000004", "0.300000000000000044444" },
    { "{'uniqueItems':true}", "[9223372036854775809,9223372036854775810]",
      "[9223372036854775809,922337203685477580.9e1]" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *passed = check (cases[i][0], cases[i][1], MCP_SCHEMA_FLAGS_NONE, NULL);

      g_assert_cmpstr (passed, ==, cases[i][1]);
      g_assert_null (check (cases[i][0], cases[i][2], MCP_SCHEMA_FLAGS_NONE, NULL));
    }
}

static void
test_integers_are_plain (void)
{
  static const char *const cases[][3] = {
    { "{'items':{'type':'integer'}}", "[5.0,5e0,-0.0,12.5e1,9223372036854775809.0,1e20]",
      "[5,5,0,125,9223372036854775809,100000000000000000000]" },
    { "{'items':{'type':'integer'}}", "['5.0','9223372036854775809']", "[5,9223372036854775809]" },
    { "{'items':{'anyOf':[{'enum':[5]},{'type':'null'}]}}", "[5.0]", "[5]" },
    { "{'items':{'type':'number'}}", "[5.0,'1.10']", "[5.0,1.10]" },
    { "{'properties':{'a':{'type':'integer','default':2.0}}}", "{}", "{'a':2}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *value =
          check (cases[i][0], cases[i][1], ADAPT | MCP_SCHEMA_FLAGS_PLAIN_INTEGERS, NULL);

      g_assert_cmpstr (value, ==, cases[i][2]);
    }
}

static void
test_canonical_text_tells_numbers_apart (void)
{
  g_autoptr (McpJsonDocument) document =
      parse ("[0.1,0.100000000000000000010,1.0000000000000000001e-1,9007199254740993.0]");
  g_autoptr (GString) out = g_string_new (NULL);

  mcp_json_write_canonical (out, mcp_json_document_get_root (document));
  g_assert_cmpstr (out->str, ==,
                   "[0.1,10000000000000000001e-20,10000000000000000001e-20,9007199254740993]");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/numbers/digits-survive-copies", test_digits_survive_copies);
  g_test_add_func ("/json/numbers/ordinary-stay-ordinary", test_ordinary_numbers_stay_ordinary);
  g_test_add_func ("/json/numbers/library-nodes-keep-values", test_library_nodes_keep_values);
  g_test_add_func ("/json/numbers/only-numbers-are-bare", test_only_numbers_are_written_bare);
  g_test_add_func ("/json/numbers/exact-refuses-changes", test_exact_refuses_changes);
  g_test_add_func ("/json/numbers/getters", test_getters);
  g_test_add_func ("/json/numbers/schemas-compare-digits", test_schemas_compare_digits);
  g_test_add_func ("/json/numbers/integers-are-plain", test_integers_are_plain);
  g_test_add_func ("/json/numbers/canonical-text", test_canonical_text_tells_numbers_apart);

  return g_test_run ();
}
