/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runtime/mcp-tail-private.h"

#define BAD "\xef\xbf\xbd"

static void
test_examples (void)
{
  static const struct
  {
    const char *input;
    guint max_lines;
    gsize max_bytes;
    const char *text;
    guint64 dropped_bytes;
    guint64 dropped_lines;
  } cases[] = {
    { "", 1, 1, "", 0, 0 },
    { "a\nb\n", 2, 100, "a\nb\n", 0, 0 },
    { "a\nb\nc\n", 2, 100, "b\nc\n", 2, 1 },
    { "a\nb\nc", 2, 100, "b\nc", 2, 1 },
    { "\n\n\n", 1, 100, "\n", 2, 2 },
    { "one\ntwo\n", 9, 3, "wo\n", 5, 1 },
    { "€€", 9, 5, "€", 3, 0 },
    { "𝄞", 9, 3, "", 4, 0 },
    { "\x80z", 9, 100, BAD "z", 0, 0 },
    { "\xff\xff\xff", 9, 7, BAD BAD, 1, 0 },
    { "\xed\xa0\x80", 9, 100, BAD BAD BAD, 0, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (McpTail) tail = mcp_tail_new (cases[i].max_lines, cases[i].max_bytes);
      g_autofree char *text = NULL;
      guint64 dropped_bytes, dropped_lines;

      mcp_tail_append (tail, cases[i].input, strlen (cases[i].input));
      text = mcp_tail_dup_text (tail, &dropped_bytes, &dropped_lines);

      g_assert_cmpstr (text, ==, cases[i].text);
      g_assert_cmpuint (dropped_bytes, ==, cases[i].dropped_bytes);
      g_assert_cmpuint (dropped_lines, ==, cases[i].dropped_lines);
    }
}

static void
test_excerpts (void)
{
  static const struct
  {
    const char *input;
    guint max_lines;
    gsize max_bytes;
    const char *head;
    const char *tail;
    guint64 dropped_lines;
  } cases[] = {
    { "", 4, 8, "", "", 0 },
    { "1\n2\n3\n4\n", 4, 8, "", "1\n2\n3\n4\n", 0 },
    { "1\n2\n3\n4\n5\n", 4, 100, "1\n", "3\n4\n5\n", 1 },
    { "1\n2\n3\n", 1, 100, "", "3\n", 2 },
    { "1\n22222222222222222", 9, 16, "1\n", "22222222222222", 0 },
    { "€€€€€€€€", 9, 16, "€", "€€€€", 0 },
    { "\xe9t\xe9 \xe9t\xe9 \xe9t\xe9", 9, 8, "\xe9t", "t\xe9 \xe9t\xe9", 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (McpTail) tail = mcp_tail_new (cases[i].max_lines, cases[i].max_bytes);
      g_autoptr (GBytes) start = NULL;
      g_autoptr (GBytes) end = NULL;
      guint64 dropped_bytes, dropped_lines;

      mcp_tail_append (tail, cases[i].input, strlen (cases[i].input));
      end = mcp_tail_dup_excerpt (tail, &start, &dropped_bytes, &dropped_lines);

      g_assert_cmpmem (g_bytes_get_data (start, NULL), g_bytes_get_size (start), cases[i].head,
                       strlen (cases[i].head));
      g_assert_cmpmem (g_bytes_get_data (end, NULL), g_bytes_get_size (end), cases[i].tail,
                       strlen (cases[i].tail));
      g_assert_cmpuint (dropped_bytes, ==,
                        strlen (cases[i].input) - strlen (cases[i].head) - strlen (cases[i].tail));
      g_assert_cmpuint (dropped_lines, ==, cases[i].dropped_lines);
    }
}

static void
test_does_not_depend_on_chunks (void)
{
  static const char alphabet[] = "ab\n\n\xe2\x82\xac\xf0\x9d\xff";

  for (guint round = 0; round < 2000; round++)
    {
      guint max_lines = g_test_rand_int_range (1, 12);
      gsize max_bytes = g_test_rand_int_range (1, 60);
      gsize length = g_test_rand_int_range (0, 400);
      g_autoptr (McpTail) whole = mcp_tail_new (max_lines, max_bytes);
      g_autoptr (McpTail) pieces = mcp_tail_new (max_lines, max_bytes);
      g_autofree char *expected = NULL;
      g_autofree char *text = NULL;
      g_autofree char *rest = NULL;
      guint64 dropped;
      char input[400];

      for (gsize i = 0; i < length; i++)
        input[i] = alphabet[g_test_rand_int_range (0, sizeof alphabet)];

      mcp_tail_append (whole, input, length);
      for (gsize done = 0, size; done < length; done += size)
        {
          size = g_test_rand_int_range (1, 80);
          size = MIN (size, length - done);
          mcp_tail_append (pieces, input + done, size);
        }

      expected = mcp_tail_dup_text (whole, NULL, NULL);
      text = mcp_tail_dup_text (pieces, &dropped, NULL);
      rest = g_utf8_make_valid (input + dropped, (gssize) (length - dropped));

      g_assert_cmpstr (text, ==, expected);
      g_assert_cmpstr (text, ==, rest);
      g_assert_cmpuint (strlen (text), <=, max_bytes);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/tail/examples", test_examples);
  g_test_add_func ("/tail/excerpts", test_excerpts);
  g_test_add_func ("/tail/does-not-depend-on-chunks", test_does_not_depend_on_chunks);

  return g_test_run ();
}
