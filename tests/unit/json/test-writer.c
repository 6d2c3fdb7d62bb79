/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "json/mcp-json-private.h"
#include "json/mcp-json-writer-private.h"

#include <math.h>

static void
assert_written (JsonNode *node, const char *expected)
{
  g_autofree char *text = mcp_json_to_string (node, FALSE);

  g_assert_cmpstr (text, ==, expected);
  json_node_unref (node);
}

static void
test_strings (void)
{
  g_autoptr (GString) out = g_string_new (NULL);

  assert_written (json_node_init_string (json_node_alloc (), "\x1f\x01\x7f\n\"\\/é"),
                  "\"\\u001f\\u0001\x7f\\n\\\"\\\\/é\"");
  assert_written (json_node_init_string (json_node_alloc (), "\xffx\xe2\x82"),
                  "\"\uFFFDx\uFFFD\uFFFD\"");

  mcp_json_write_string (out, "a\0bé", 4);
  g_assert_cmpstr (out->str, ==, "\"a\\u0000b\uFFFD\"");
}

static void
test_doubles (void)
{
  static const struct
  {
    double number;
    const char *text;
  } cases[] = {
    { 0, "0" },
    { -0.0, "-0" },
    { 5, "5" },
    { 100, "100" },
    { -5.01, "-5.01" },
    { 0.000001, "0.000001" },
    { 0.1 + 0.2, "0.30000000000000004" },
    { 1.0 / 3, "0.3333333333333333" },
    { 1e21, "1e+21" },
    { 1e-7, "1e-07" },
    { 5e-324, "5e-324" },
    { G_MAXDOUBLE, "1.7976931348623157e+308" },
    { NAN, "null" },
    { INFINITY, "null" },
    { -INFINITY, "null" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) out = g_string_new (NULL);

      mcp_json_write_double (out, cases[i].number);
      g_assert_cmpstr (out->str, ==, cases[i].text);
    }

  assert_written (json_node_init_double (json_node_alloc (), 5), "5.0");
  assert_written (json_node_init_double (json_node_alloc (), 1e21), "1e+21");
  assert_written (json_node_init_double (json_node_alloc (), NAN), "null");
}

static void
test_unfinished_nodes (void)
{
  assert_written (json_node_new (JSON_NODE_OBJECT), "null");
  assert_written (json_node_new (JSON_NODE_ARRAY), "null");
  assert_written (json_node_new (JSON_NODE_VALUE), "null");
  assert_written (json_node_init_string (json_node_alloc (), NULL), "null");
}

static void
test_pretty (void)
{
  g_autoptr (JsonNode) node = mcp_json_parse ("{\"b\":[1,{}],\"a\":[]}", -1, NULL);
  g_autofree char *text = mcp_json_to_string (node, TRUE);

  g_assert_cmpstr (text, ==, "{\n  \"b\": [\n    1,\n    {}\n  ],\n  \"a\": []\n}");
}

static void
test_cycle (void)
{
  g_autoptr (JsonObject) object = json_object_new ();

  json_object_set_object_member (object, "a", json_object_ref (object));
  json_object_set_object_member (object, "b", json_object_ref (object));
  assert_written (json_node_init_object (json_node_alloc (), object), "{\"a\":null,\"b\":null}");

  json_object_remove_member (object, "a");
  json_object_remove_member (object, "b");
}

static void
test_deep_node (void)
{
  /* Each level is held here, outermost first, since json-glib frees by recursion. */
  g_autoptr (GPtrArray) levels = g_ptr_array_new_with_free_func ((GDestroyNotify) json_array_unref);
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (JsonNode) node = NULL;
  guint depth = 0;

  for (guint i = 0; i < 100000; i++)
    {
      g_ptr_array_add (levels, json_array_new ());
      if (i > 0)
        json_array_add_array_element (levels->pdata[i - 1], json_array_ref (levels->pdata[i]));
    }

  node = json_node_init_array (json_node_alloc (), levels->pdata[0]);
  document = mcp_json_document_new_from_node (node);
  for (McpJson *value = mcp_json_document_get_root (document); value->kind == MCP_JSON_ARRAY;
       value = value->children)
    depth++;

  g_assert_cmpuint (depth, ==, MCP_JSON_MAX_DEPTH);
}

static void
test_canonical (void)
{
  const char *text = "{\"b\":[1.0,1e2,-0.0,0.50,{\"z\":1,\"\":2}],\"ab\":18446744073709551617,"
                     "\"\\u0061\":\"\\/\",\"c\":{}}";
  g_autoptr (McpJsonDocument) document = mcp_json_document_parse (text, strlen (text), 0, 0, NULL);
  g_autoptr (GString) out = g_string_new (NULL);

  mcp_json_write_canonical (out, mcp_json_document_get_root (document));
  g_assert_cmpstr (
      out->str, ==,
      "{\"a\":\"/\",\"ab\":18446744073709551617,\"b\":[1,100,0,0.5,{\"\":2,\"z\":1}],\"c\":{}}");
}

static void
test_commas (void)
{
  g_autoptr (GString) run = g_string_new (NULL);
  g_autoptr (GString) out = g_string_new ("data: ");

  mcp_json_add_string (run, "ends in \"{", "{");
  mcp_json_add_string (run, "absent", NULL);
  mcp_json_add_boolean (run, "b", TRUE);

  mcp_json_begin_object (out, NULL);
  mcp_json_add_run (out, "", -1);
  mcp_json_add_run (out, run->str, -1);
  mcp_json_begin_array (out, "items");
  mcp_json_add_int (out, NULL, 1);
  mcp_json_add_string (out, NULL, NULL);
  mcp_json_begin_object (out, NULL);
  mcp_json_end_object (out);
  mcp_json_add_raw (out, NULL, "1.10");
  mcp_json_end_array (out);
  mcp_json_add_key (out, "later");
  mcp_json_add_double (out, NULL, 0.5);
  mcp_json_end_object (out);

  g_assert_cmpstr (
      out->str, ==,
      "data: {\"ends in \\\"{\":\"{\",\"b\":true,\"items\":[1,null,{},1.10],\"later\":0.5}");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/writer/strings", test_strings);
  g_test_add_func ("/json/writer/doubles", test_doubles);
  g_test_add_func ("/json/writer/unfinished-nodes", test_unfinished_nodes);
  g_test_add_func ("/json/writer/pretty", test_pretty);
  g_test_add_func ("/json/writer/cycle", test_cycle);
  g_test_add_func ("/json/writer/deep-node", test_deep_node);
  g_test_add_func ("/json/writer/canonical", test_canonical);
  g_test_add_func ("/json/writer/commas", test_commas);

  return g_test_run ();
}
