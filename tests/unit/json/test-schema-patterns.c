/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "schema-helpers.h"

static char *
pattern_schema (const char *pattern)
{
  GString *text = g_string_new ("{'pattern':");

  mcp_json_write_string (text, pattern, -1);
  return g_string_free (g_string_append_c (text, '}'), FALSE);
}

/* The texts are the insides of JSON strings, or NULL. */
static void
assert_tells_apart (const char *pattern, const char *matching, const char *other)
{
  g_autofree char *schema = pattern_schema (pattern);
  const char *texts[] = { other, matching };

  for (int i = 0; i < 2; i++)
    if (texts[i] != NULL)
      {
        g_autofree char *value = g_strdup_printf ("'%s'", texts[i]);
        g_autofree char *result = check (schema, value, 0, NULL);

        if ((result != NULL) != i)
          g_test_fail_printf ("/%s/ is wrong about %s", pattern, value);
      }
}

static void
assert_refused (const char *pattern)
{
  g_autofree char *schema = pattern_schema (pattern);
  g_autoptr (GError) error = NULL;

  g_assert_null (compile (schema, &error));
  g_assert_error (error, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_INVALID_SCHEMA);
  g_assert_null (strstr (error->message, "LIMIT"));
}

static void
test_anchors (void)
{
  assert_tells_apart ("b", "abc", "ac");
  assert_tells_apart ("", "", NULL);
  assert_tells_apart ("^a$", "a", "a\\n");
  assert_tells_apart ("^b", "b", "a\\nb");
  assert_tells_apart ("^a|b", "xb", "xa");
  assert_tells_apart ("\\ba\\b", "éaé", "_a");
  assert_tells_apart ("a\\B", "ab", "aé");
  assert_tells_apart ("^.$", "😀", "\\r");
  assert_tells_apart ("^.$", "\\u0000", "\\u2028");
}

static void
test_classes (void)
{
  assert_tells_apart ("^\\d$", "7", "٣");
  assert_tells_apart ("^\\D$", "٣", "7");
  assert_tells_apart ("^\\w+$", "a_1", "é");
  assert_tells_apart ("^[\\W]+$", "é`[^", "_");
  assert_tells_apart ("^\\s+$", "\\ufeff\\u00a0\\u000b", "\\u0085");
  assert_tells_apart ("^[^\\S]$", "\\u2003", "a");
  assert_tells_apart ("^[\\w-.]+$", "a-.", "/");
  assert_tells_apart ("^[a-c-e]+$", "b-e", "d");
  assert_tells_apart ("^[^]$", "\\n", "");
  assert_tells_apart ("[]", NULL, "a");
  assert_tells_apart ("^[[:alpha:]]$", "a]", "b");
  assert_tells_apart ("^[\\b]$", "\\b", "b");
}

static void
test_escapes (void)
{
  assert_tells_apart ("^\\u00e9\\u{1F600}\\ud83d\\ude00$", "é😀😀", NULL);
  assert_tells_apart ("^\\v$", "\\u000b", "\\n");
  assert_tells_apart ("^\\cJ\\x41\\0\\/$", "\\nA\\u0000/", NULL);
  assert_tells_apart ("^\\p{Letter}\\P{L}$", "é1", "éé");
  assert_tells_apart ("^\\p{Script=Greek}\\p{gc=Lu}$", "πA", "pA");
  assert_tells_apart ("^a{,2}$", "a{,2}", "aa");
}

static void
test_groups (void)
{
  assert_tells_apart ("^(a|b)\\1$", "bb", "ab");
  assert_tells_apart ("^(?:(a)|b)\\1$", "b", "ba");
  assert_tells_apart ("^(?<x>.)\\k<x>+?$", "aaa", "ab");
  assert_tells_apart ("^(?=.*\\d)(?!a).{2,3}$", "b1", "a1");
  assert_tells_apart ("(?<=a)b", "ab", "cb");
}

static void
test_other_syntax_is_refused (void)
{
  assert_refused ("(");
  assert_refused ("a)(b");
  assert_refused ("[a");
  assert_refused ("\\");
  assert_refused ("*");
  assert_refused ("a++");
  assert_refused ("a{2,1}");
  assert_refused ("[z-a]");
  assert_refused ("\\A");
  assert_refused ("\\u12");
  assert_refused ("\\u{110000}");
  assert_refused ("\\p{Nope}");
  assert_refused ("\\2(a)");
  assert_refused ("(?i)a");
  assert_refused ("(?R)");
  assert_refused ("(?>a)");
  assert_refused ("(*ACCEPT)");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/schema-patterns/anchors", test_anchors);
  g_test_add_func ("/json/schema-patterns/classes", test_classes);
  g_test_add_func ("/json/schema-patterns/escapes", test_escapes);
  g_test_add_func ("/json/schema-patterns/groups", test_groups);
  g_test_add_func ("/json/schema-patterns/other-syntax-is-refused", test_other_syntax_is_refused);

  return g_test_run ();
}
