/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "text-encoding.h"

#define BYTES(literal) literal, sizeof (literal) - 1

typedef struct
{
  const char *label;
  const char *data;
  gsize size;
  const char *text;
} Case;

static void
assert_cases (const Case *cases, gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      g_autofree char *text = text_decode (cases[i].data, cases[i].size, cases[i].label);

      g_assert_cmpstr (text, ==, cases[i].text);
    }
}

static void
test_labels_mean_what_they_do_on_the_web (void)
{
  static const Case cases[] = {
    { "iso-8859-1", BYTES ("5 \x80 \x93x\x94"), "5 € “x”" },
    { " US-ASCII ", BYTES ("caf\xe9"), "café" },
    { "Shift_JIS", BYTES ("\x87\x40\x93\xfa\x96\x7b\\~"), "①日本\\~" },
    { "euc-jp", BYTES ("\xad\xa1\xc6\xfc"), "①日" },
    { "gb2312", BYTES ("\xe9\x46"), "镕" },
    { "ks_c_5601-1987", BYTES ("\x8c\x63"), "똠" },
    { "windows-1255", BYTES ("\xf9\xec\xe5\xed\xe0"), "שלוםא" },
    { "utf-16", BYTES ("h\0i\0"), "hi" },
    { "iso-8859-1", BYTES ("\xef\xbb\xbfé"), "é" },
    { "utf-8", BYTES ("\xfe\xff\0h\0i"), "hi" },
    { "no-such-thing", BYTES ("é"), "é" },
    { "latin2//TRANSLIT", BYTES ("é"), "é" },
    { "", BYTES ("é"), "é" },
  };

  assert_cases (cases, G_N_ELEMENTS (cases));
}

static void
test_bad_byte_costs_one_character (void)
{
  static const Case cases[] = {
    { "utf-8",
      BYTES ("é\xff"
             "é"),
      "é�é" },
    { NULL,
      BYTES ("é\xff"
             "é"),
      "é�é" },
    { NULL, BYTES ("né\xe2\x82"), "né�" },
    { NULL, BYTES ("a\0b"), "a�b" },
    { NULL, NULL, 0, "" },
    { "shift_jis", BYTES ("\x93\xfa\xff\x96\x7b"), "日�本" },
    { "windows-1252", BYTES ("\xe9\x81\xe9"), "é�é" },
    { "utf-16le", BYTES ("h\0\0\xd8i\0!"), "h�i�" },
  };

  assert_cases (cases, G_N_ELEMENTS (cases));
}

static void
test_encoding_is_found (void)
{
  static const char *const cases[][2] = {
    { "UTF-8", "é" },
    { "UTF-16", "Grüße 𝄞" },
    { "UTF-32", "Grüße 𝄞" },
    { "WINDOWS-1252", "Le café coûte 5 € à l’hôtel, et le thé est déjà prêt." },
    { "WINDOWS-1251", "Сегодня хорошая погода, и мы пойдём гулять в парк после обеда." },
    { "SHIFT_JIS", "今日は天気がいいので、昼ご飯の後で公園へ散歩に行きましょう。" },
  };
  g_autofree char *padding = g_strnfill (100000, '\n');

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *expected = g_strconcat (padding, cases[i][1], NULL);
      gsize size;
      g_autofree char *data = g_convert (expected, -1, cases[i][0], "UTF-8", NULL, &size, NULL);
      g_autofree char *text = text_decode (data, size, NULL);

      g_assert_cmpstr (text + strspn (text, "\n"), ==, cases[i][1]);
      g_assert_cmpuint (strlen (text), ==, strlen (expected));
    }

  g_assert_null (text_find_encoding (BYTES ("\x89PNG\r\n\x1a\n\0\0"), NULL));
}

static void
test_page_ends_at_a_character (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_cmpuint (text_append_decoded (text, "UTF-8", BYTES ("a\xe2\x82"), TRUE), ==, 1);
  g_assert_cmpuint (text_append_decoded (text, "UTF-16LE", BYTES ("b\0\x34\xd8"), TRUE), ==, 2);
  g_assert_cmpstr (text->str, ==, "ab");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/text/labels", test_labels_mean_what_they_do_on_the_web);
  g_test_add_func ("/text/bad-byte", test_bad_byte_costs_one_character);
  g_test_add_func ("/text/found", test_encoding_is_found);
  g_test_add_func ("/text/page", test_page_ends_at_a_character);

  return g_test_run ();
}
