/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <mcp-glib.h>

#include "mcp-test.h"

static McpTool *
create_tool (void)
{
  return mcp_tool_new ("t", NULL,
                       "{\"type\": \"object\", \"properties\": {\"a\": {}, \"b\": true}}");
}

static char *
bracket (const char *name, const char *value, const char *before, gpointer data, GError **error)
{
  if (!g_str_equal (value, "bad"))
    return g_strdup_printf ("<%s=%s after %zu>", name, value, strlen (before));

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, "Refused");
  return NULL;
}

/* Gives each string followed by a bar, or NULL. */
static char *
fill (const char *text, const char *json, McpPlaceholderFunc encode, GError **error)
{
  g_autoptr (McpTool) tool = create_tool ();
  g_autoptr (JsonNode) arguments = mcp_test_json_parse (json);
  g_auto (GStrv) filled =
      mcp_placeholders_fill (tool, text, json_node_get_object (arguments), encode, NULL, error);
  GString *joined;

  if (filled == NULL)
    return NULL;

  joined = g_string_new (NULL);
  for (char **item = filled; *item != NULL; item++)
    g_string_append_printf (joined, "%s|", *item);
  return g_string_free (joined, FALSE);
}

static void
test_fill (void)
{
  static const char *const cases[][3] = {
    { "", "{}", "|" },
    { "-n{a}", "{'a': 5}", "-n5|" },
    { "{a}{b}", "{'a': true, 'b': 1.5}", "true1.5|" },
    { "{a}", "{'a': ''}", "|" },
    { "{a}", "{'a': {'k': 1}}", "{\"k\":1}|" },
    { "{a}", "{'a': '{b}', 'b': 'x'}", "{b}|" },
    { "{c} {} {a", "{'a': 1, 'c': 2}", "{c} {} {a|" },
    { "{{a}} {{{a}}}", "{'a': 1}", "{a} {1}|" },
    { "{print {a}; }", "{'a': 1}", "{print 1; }|" },
    { "--x={a}", "{}", "" },
    { "{a}{b}", "{'a': 1, 'b': null}", "" },
    { "{b}={a},{a}", "{'a': ['x', null, 2], 'b': 'k'}", "k=x,x|k=2,2|" },
    { "{a}", "{'a': []}", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *filled = fill (cases[i][0], cases[i][1], NULL, NULL);

      g_assert_cmpstr (filled, ==, cases[i][2]);
    }
}

static void
test_encoder_and_errors (void)
{
  g_autofree char *filled = fill ("xy{a}", "{'a': ['v', 1]}", bracket, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (filled, ==, "xy<a=v after 2>|xy<a=1 after 2>|");

  g_assert_null (fill ("{a}", "{'a': ['v', 'bad']}", bracket, &error));
  g_assert_error (error, MCP_ERROR, MCP_ERROR_DENIED);
  g_clear_error (&error);

  g_assert_null (fill ("{a}{b}", "{'a': [1], 'b': [2]}", NULL, &error));
  g_assert_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS);
}

static void
test_split (void)
{
  g_autoptr (McpTool) tool = create_tool ();
  g_auto (GStrv) parts = mcp_placeholders_split (tool, "{a} and {{x}} {b}");

  g_assert_cmpstrv (parts, MCP_TEST_STRV ("", "a", " and {x} ", "b", ""));
}

static void
test_fill_json (void)
{
  g_autoptr (McpTool) tool = create_tool ();
  g_autoptr (JsonNode) arguments = mcp_test_json_parse ("{'a': [1, 'x']}");
  g_autoptr (JsonNode) pattern = mcp_test_json_parse (
      "{'whole': '{a}', 'text': 'is {a}', 'gone': '{b}', 'list': ['b: {b}', 7, {'{a}': null}]}");
  g_autoptr (JsonNode) filled =
      mcp_placeholders_fill_json (tool, pattern, json_node_get_object (arguments));

  mcp_assert_json (filled, "",
                   "{'whole': [1, 'x'], 'text': \"is [1,\\\"x\\\"]\", 'list': [7, {'{a}': null}]}");
  g_assert_null (mcp_placeholders_fill_json (tool, mcp_test_json_find (pattern, "gone"), NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/placeholders/fill", test_fill);
  g_test_add_func ("/placeholders/encoder-and-errors", test_encoder_and_errors);
  g_test_add_func ("/placeholders/split", test_split);
  g_test_add_func ("/placeholders/fill-json", test_fill_json);

  return g_test_run ();
}
