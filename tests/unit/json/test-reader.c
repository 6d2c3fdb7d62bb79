/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "json/mcp-json-private.h"

static McpJsonDocument *
parse (const char *text, McpJsonFlags flags)
{
  g_autoptr (GError) error = NULL;
  McpJsonDocument *document = mcp_json_document_parse (text, strlen (text), flags, 0, &error);

  g_assert_no_error (error);
  return document;
}

static void
assert_reads_as (const char *text, McpJsonFlags flags, const char *expected)
{
  g_autoptr (McpJsonDocument) document = parse (text, flags);
  g_autoptr (JsonNode) node = mcp_json_to_node (mcp_json_document_get_root (document));
  g_autofree char *written = mcp_json_to_string (node, FALSE);

  g_assert_cmpstr (written, ==, expected);
}

static void
assert_refused (const char *text, McpJsonError code, const char *message)
{
  g_autoptr (GError) error = NULL;

  g_test_message ("refusing %.60s",
                  g_utf8_validate (text, -1, NULL) && !strchr (text, '\n') ? text : "…");
  g_assert_null (mcp_json_parse (text, -1, &error));
  g_assert_error (error, MCP_JSON_ERROR, (int) code);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  if (message != NULL)
    g_assert_cmpstr (error->message, ==, message);
}

static char *
repeat (const char *head, const char *item, guint times, const char *tail)
{
  GString *text = g_string_new (head);

  for (guint i = 0; i < times; i++)
    g_string_append (text, item);
  return g_string_free (g_string_append (text, tail), FALSE);
}

static void
test_refuses_what_is_not_json (void)
{
  /* clang-format off */
  static const char *const cases[] = {
    "", " ", "/* c */ 1", "1 // c", "0x10", "{} {}", "1 2", "[1,]", "{\"a\":1,}", "[,1]", "{a:1}",
    "'a'", "01", "-01", "-", "+1", ".5", "1.", "1.e3", "1e", "1e+", "1e999", "NaN", "-Infinity",
    "tru", "nulll", "True", "[1", "[1}", "{\"a\"}", "{\"a\":}", "{\"a\":1", "\"a", "\"a\\",
    "\"\\x41\"", "\"\\u12\"", "\"\\u12g4\"", "\"a\nb\"", "\"\t\"", "\xef\xbb\xbf{}", "\f1",
    "\"\x80\"", "\"\xc0\x80\"", "\"\xc3\"", "\"\xe0\x9f\xbf\"", "\"\xed\xa0\x80\"", "\"\xe2\x82",
    "\"\xf0\x8f\xbf\xbf\"", "\"\xf4\x90\x80\x80\"", "\"\xff\"", "{\"\xff\":1}",
  };
  /* clang-format on */
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i], MCP_JSON_ERROR_SYNTAX, NULL);

  g_assert_null (mcp_json_parse ("1\0 2", 4, &error));
  g_assert_error (error, MCP_JSON_ERROR, MCP_JSON_ERROR_SYNTAX);
}

static void
test_errors_give_the_place (void)
{
  assert_refused ("{\n  \"é\": 1 x", MCP_JSON_ERROR_SYNTAX,
                  "line 2, column 10: expected ',' or '}', not 'x'");
  assert_refused ("[\"a\\n\", ", MCP_JSON_ERROR_SYNTAX,
                  "line 1, column 9: expected a value, but the text ends");
}

static void
test_values_know_their_place (void)
{
  g_autoptr (McpJsonDocument) document =
      parse ("\xef\xbb\xbf{\"a\": \"\\n\", // c\n \"é\": [1]}", MCP_JSON_FLAGS_RELAXED);
  McpJson *root = mcp_json_document_get_root (document);
  guint line, column;

  mcp_json_document_locate (document, mcp_json_get (root, "a"), &line, &column);
  g_assert_cmpuint (line, ==, 1);
  g_assert_cmpuint (column, ==, 7);
  mcp_json_document_locate (document, mcp_json_get (root, "é")->children, &line, &column);
  g_assert_cmpuint (line, ==, 2);
  g_assert_cmpuint (column, ==, 8);
}

static void
test_relaxed (void)
{
  g_autoptr (GError) error = NULL;

  assert_reads_as ("\xef\xbb\xbf// c\r\n{/**/\"a\"/* * */:[1,/*,*/],\"b\":\"//\",\r\n} // end",
                   MCP_JSON_FLAGS_RELAXED, "{\"a\":[1],\"b\":\"//\"}");
  g_assert_null (mcp_json_document_parse ("[,]", 3, MCP_JSON_FLAGS_RELAXED, 0, NULL));
  g_assert_null (mcp_json_document_parse ("1 /*/", 5, MCP_JSON_FLAGS_RELAXED, 0, &error));
  g_assert_cmpstr (error->message, ==, "line 1, column 3: the comment is never closed");
}

static void
test_escapes (void)
{
  assert_reads_as ("\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00E9\\ud83d\\ude00\"", 0,
                   "\"\\\"\\\\/\\b\\f\\n\\r\\té😀\"");
  assert_reads_as ("[\"\\ud83d\",\"\\ude00x\",\"\\ud83d\\u0041\",\"\\ud83d\\ud83d\\ude00\"]", 0,
                   "[\"\uFFFD\",\"\uFFFDx\",\"\uFFFDA\",\"\uFFFD😀\"]");
}

static void
test_nul_never_cuts (void)
{
  const char *text = "{\"a\":[\"\",{\"b c\":\"x\\u0000y\"}]}";
  g_autoptr (McpJsonDocument) document = parse (text, 0);
  g_autoptr (GString) out = g_string_new (NULL);

  g_assert_true (mcp_json_document_has_nul (document));
  mcp_json_write (out, mcp_json_document_get_root (document));
  g_assert_cmpstr (out->str, ==, text);

  assert_refused (text, MCP_JSON_ERROR_NUL,
                  "a[1][\"b c\"] holds the character U+0000, which is not supported");
  assert_refused ("{\"\\u0000\":1}", MCP_JSON_ERROR_NUL, NULL);
  assert_refused ("\"\\u0000\"", MCP_JSON_ERROR_NUL, NULL);
  assert_reads_as ("{\"k\\u0000\":\"x\\u0000y\"}", 0, "{\"k\uFFFD\":\"x\uFFFDy\"}");
}

static void
test_integers_never_wrap (void)
{
  assert_reads_as ("[9223372036854775807,-9223372036854775808]", 0,
                   "[9223372036854775807,-9223372036854775808]");
  assert_reads_as ("[9223372036854775808,-9223372036854775809,18446744073709551617]", 0,
                   "[9223372036854775808,-9223372036854775809,18446744073709551617]");
}

static void
test_source_is_kept (void)
{
  static const char *const cases[] = {
    "18446744073709551617", "1.50", "-0", "1E+2", "\"plain é\"", "\"\\u0041\\/\\ud800\\\"\\\\\"",
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf ("{\"id\":0,\"id\": %s }", cases[i]);
      g_autoptr (McpJsonDocument) document = parse (text, 0);
      g_autoptr (GString) out = g_string_new (NULL);

      mcp_json_document_write_source (
          document, mcp_json_get (mcp_json_document_get_root (document), "id"), out);
      g_assert_cmpstr (out->str, ==, cases[i]);
    }
}

static void
test_getters_accept_anything (void)
{
  g_autoptr (McpJsonDocument) document =
      parse ("{\"s\":\"x\",\"z\":\"\\u0000\",\"two\":2.0,\"half\":0.5,\"big\":1e19,\"t\":true}", 0);
  McpJson *root = mcp_json_document_get_root (document);
  gint64 integer = 0;
  double number = 0;

  g_assert_cmpstr (mcp_json_get_string (root, "s"), ==, "x");
  g_assert_null (mcp_json_get_string (root, "z"));
  g_assert_null (mcp_json_get_string (root, "two"));
  g_assert_null (mcp_json_get (mcp_json_get (mcp_json_get (root, "s"), "x"), "y"));
  g_assert_true (mcp_json_get_boolean (root, "t"));
  g_assert_false (mcp_json_get_boolean (root, "two"));
  g_assert_true (mcp_json_as_integer (mcp_json_get (root, "two"), &integer));
  g_assert_cmpint (integer, ==, 2);
  g_assert_false (mcp_json_as_integer (mcp_json_get (root, "half"), &integer));
  g_assert_false (mcp_json_as_integer (mcp_json_get (root, "big"), &integer));
  g_assert_false (mcp_json_as_double (NULL, &number));
}

static void
test_depth_limit (void)
{
  g_autofree char *close = g_strnfill (129, ']');
  g_autofree char *at_limit = repeat ("", "[", 128, close + 1);
  g_autofree char *past_limit = repeat ("", "[", 129, close);
  g_autofree char *abyss = repeat ("", "[{\"a\":", 100000, "");
  g_autoptr (GError) error = NULL;

  assert_reads_as (at_limit, 0, at_limit);
  assert_refused (past_limit, MCP_JSON_ERROR_TOO_DEEP,
                  "line 1, column 129: values are nested deeper than the limit of 128 levels");
  g_assert_null (mcp_json_document_parse (abyss, strlen (abyss), 0, G_MAXUINT, &error));
  g_assert_error (error, MCP_JSON_ERROR, MCP_JSON_ERROR_TOO_DEEP);
}

static void
test_value_limit (void)
{
  g_autofree char *at_limit = repeat ("[", "{},", MCP_JSON_MAX_VALUES - 2, "0]");
  g_autofree char *past_limit = repeat ("[", "{},", MCP_JSON_MAX_VALUES - 1, "0]");
  g_autoptr (McpJsonDocument) document = parse (at_limit, 0);

  g_assert_cmpuint (mcp_json_document_get_root (document)->length, ==, MCP_JSON_MAX_VALUES - 1);
  assert_refused (past_limit, MCP_JSON_ERROR_TOO_COMPLEX, NULL);
}

static void
test_last_duplicate_wins (void)
{
  g_autofree char *many = repeat ("{", "\"a\":0,\"b\":\"\\u0000\",", 100000, "\"b\":2,\"a\":1}");
  g_autoptr (JsonNode) node = mcp_json_parse (many, -1, NULL);

  assert_reads_as ("{\"a\":1,\"\":2,\"\\u0061\":[3],\"\":4,\"c\":5}", 0,
                   "{\"a\":[3],\"\":4,\"c\":5}");
  assert_reads_as (many, 0, "{\"a\":1,\"b\":2}");
  g_assert_nonnull (node);
}

static void
test_colliding_keys (void)
{
  g_autoptr (GString) same_hash = g_string_new ("{");
  g_autoptr (GString) same_bucket = g_string_new ("{");

  g_assert_cmpuint (g_str_hash ("Ab"), ==, g_str_hash ("BA"));
  for (guint i = 0; i < 1 << 14; i++)
    {
      g_string_append_c (same_hash, '"');
      for (guint bit = 0; bit < 14; bit++)
        g_string_append (same_hash, i & (1 << bit) ? "Ab" : "BA");
      g_string_append (same_hash, "\":0,");
    }
  assert_refused (g_string_append (same_hash, "\"\":0}")->str, MCP_JSON_ERROR_TOO_COMPLEX, NULL);

  for (guint i = 0, found = 0; found < 900; i++)
    {
      char key[16];

      g_snprintf (key, sizeof key, "%x", i * 2654435761u);
      if (g_str_hash (key) * 11 % 1021 == 0)
        {
          g_string_append_printf (same_bucket, "\"%s\":0,", key);
          found++;
        }
    }
  assert_refused (g_string_append (same_bucket, "\"\":0}")->str, MCP_JSON_ERROR_TOO_COMPLEX, NULL);
}

static void
test_many_ordinary_keys (void)
{
  g_autoptr (GString) text = g_string_new ("{");
  g_autoptr (McpJsonDocument) document = NULL;

  for (guint i = 0; i < 100000; i++)
    g_string_append_printf (text, "\"%u\":0,\"%c%c%c!\":0,", i, '0' + i % 43, '0' + i / 43 % 43,
                            '#' + i / 43 / 43);
  document = parse (g_string_append (text, "\"\":0}")->str, 0);
  g_assert_cmpuint (mcp_json_document_get_root (document)->length, ==, 200001);
}

static void
test_salvage_id (void)
{
  static const char *const cases[][2] = {
    { "{\"id\":7,\"method\":", "7" },
    { " { \"params\":{\"id\":1,\"s\":\"}\\\"\"}, \"id\" : \"a\\\"b\", oops", "\"a\\\"b\"" },
    { "{\"x\":NaN,\"m\":\"id\",\"id\":-1.50}", "-1.50" },
    { "{\"id\":12", NULL },
    { "{\"id\":\"ab", NULL },
    { "{\"id\":\"ab\\", NULL },
    { "{\"id\":0x10,", NULL },
    { "{\"id\":\"\xff\",", NULL },
    { "{\"id\":null,", NULL },
    { "{\"id\":", NULL },
    { "{\"params\":{\"id\":1,", NULL },
    { "[{\"id\":1},", NULL },
    { "", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) out = g_string_new (NULL);
      gboolean found = mcp_json_salvage_id (cases[i][0], strlen (cases[i][0]), out);

      g_assert_cmpint (found, ==, cases[i][1] != NULL);
      g_assert_cmpstr (out->str, ==, found ? cases[i][1] : "");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/reader/refuses-what-is-not-json", test_refuses_what_is_not_json);
  g_test_add_func ("/json/reader/errors-give-the-place", test_errors_give_the_place);
  g_test_add_func ("/json/reader/values-know-their-place", test_values_know_their_place);
  g_test_add_func ("/json/reader/relaxed", test_relaxed);
  g_test_add_func ("/json/reader/escapes", test_escapes);
  g_test_add_func ("/json/reader/nul-never-cuts", test_nul_never_cuts);
  g_test_add_func ("/json/reader/integers-never-wrap", test_integers_never_wrap);
  g_test_add_func ("/json/reader/source-is-kept", test_source_is_kept);
  g_test_add_func ("/json/reader/getters-accept-anything", test_getters_accept_anything);
  g_test_add_func ("/json/reader/depth-limit", test_depth_limit);
  g_test_add_func ("/json/reader/value-limit", test_value_limit);
  g_test_add_func ("/json/reader/last-duplicate-wins", test_last_duplicate_wins);
  g_test_add_func ("/json/reader/colliding-keys", test_colliding_keys);
  g_test_add_func ("/json/reader/many-ordinary-keys", test_many_ordinary_keys);
  g_test_add_func ("/json/reader/salvage-id", test_salvage_id);

  return g_test_run ();
}
