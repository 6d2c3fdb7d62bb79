/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "text-encoding.h"

#include <errno.h>
#include <uchardet.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define LABEL_CHARACTERS G_CSET_a_2_z G_CSET_DIGITS "-_.:"
/* uchardet is slow, and learns little from more. */
#define SAMPLE_SIZE 16384

/* The labels to which the WHATWG Encoding Standard gives another meaning than iconv does, mostly
 * the superset that Windows writes, and those that iconv lacks. */
static const struct
{
  const char *encoding;
  const char *labels;
} web_labels[] = {
  { "UTF-8", "unicode-1-1-utf-8 unicode11utf8 unicode20utf8 utf8 x-unicode20utf8" },
  { "UTF-16LE", "csunicode iso-10646-ucs-2 ucs-2 unicode unicodefeff utf-16 utf16" },
  { "UTF-16BE", "unicodefffe" },
  { "UTF-32LE", "utf-32 utf32" },
  { "WINDOWS-1252", "ansi_x3.4-1968 ascii cp819 csisolatin1 ibm819 iso-8859-1 iso-ir-100 iso8859-1 "
                    "iso88591 iso_8859-1 iso_8859-1:1987 l1 latin-1 latin1 us-ascii x-cp1252" },
  { "WINDOWS-1254", "csisolatin5 iso-8859-9 iso-ir-148 iso8859-9 iso88599 iso_8859-9 "
                    "iso_8859-9:1989 l5 latin5 x-cp1254" },
  { "WINDOWS-874", "dos-874 iso-8859-11 iso8859-11 iso885911 tis-620" },
  { "CP932", "csshiftjis ms932 ms_kanji shift-jis shift_jis sjis x-sjis" },
  { "EUC-JP-MS", "cseucpkdfmtjapanese euc-jp x-euc-jp" },
  { "EUC-JISX0213", "cseucpkdfmtjapanese euc-jp x-euc-jp" }, /* the nearest in GNU libiconv */
  { "GB18030", "chinese csgb2312 csiso58gb231280 gb2312 gb_2312 gb_2312-80 gbk iso-ir-58 x-gbk" },
  { "BIG5-HKSCS", "big5 cn-big5 csbig5 x-x-big5" },
  { "CP949", "cseuckr csksc56011987 euc-kr iso-ir-149 korean ks_c_5601-1987 ks_c_5601-1989 "
             "ksc5601 ksc_5601 windows-949" },
  { "ISO-8859-6", "csiso88596e csiso88596i iso-8859-6-e iso-8859-6-i" },
  { "ISO-8859-7", "sun_eu_greek" },
  { "ISO-8859-8", "csiso88598e csiso88598i iso-8859-8-e iso-8859-8-i logical visual" },
  { "ISO-8859-15", "csisolatin9 l9" },
  { "KOI8-R", "koi koi8 koi8_r" },
  { "MACINTOSH", "x-mac-roman" },
  { "MACCYRILLIC", "x-mac-cyrillic x-mac-ukrainian" },
  { "WINDOWS-1250", "x-cp1250" },
  { "WINDOWS-1251", "x-cp1251" },
  { "WINDOWS-1253", "x-cp1253" },
  { "WINDOWS-1255", "x-cp1255" },
  { "WINDOWS-1256", "x-cp1256" },
  { "WINDOWS-1257", "x-cp1257" },
  { "WINDOWS-1258", "x-cp1258" },
};

/* That of UTF-32LE starts with that of UTF-16LE, and so comes first. */
static const struct
{
  const char *encoding;
  const char *bytes;
  gsize size;
} marks[] = {
  { "UTF-8", "\xef\xbb\xbf", 3 },    { "UTF-32LE", "\xff\xfe\0\0", 4 },
  { "UTF-32BE", "\0\0\xfe\xff", 4 }, { "UTF-16LE", "\xff\xfe", 2 },
  { "UTF-16BE", "\xfe\xff", 2 },
};

static gboolean
is_known (const char *encoding)
{
  GIConv converter = g_iconv_open ("UTF-8", encoding);

  if ((gintptr) converter == -1)
    return FALSE;

  g_iconv_close (converter);
  return TRUE;
}

char *
text_encoding_for_label (const char *label)
{
  g_autofree char *name = g_strstrip (g_ascii_strdown (label, -1));

  /* iconv takes the empty name for the locale's encoding, and reads options after a slash. */
  if (*name == '\0' || name[strspn (name, LABEL_CHARACTERS)] != '\0')
    return NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (web_labels); i++)
    {
      g_auto (GStrv) labels = g_strsplit (web_labels[i].labels, " ", -1);

      if (g_strv_contains ((const char *const *) labels, name) && is_known (web_labels[i].encoding))
        return g_strdup (web_labels[i].encoding);
    }

  return is_known (name) ? g_ascii_strup (name, -1) : NULL;
}

gsize
text_measure_mark (const char *encoding, const char *data, gsize size)
{
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_equal (encoding, marks[i].encoding) && size >= marks[i].size &&
        memcmp (data, marks[i].bytes, marks[i].size) == 0)
      return marks[i].size;

  return 0;
}

gsize
text_get_unit_size (const char *encoding)
{
  if (g_str_has_prefix (encoding, "UTF-32"))
    return 4;

  return g_str_has_prefix (encoding, "UTF-16") ? 2 : 1;
}

/* As the MIME Sniffing Standard has it: by a control character that text does not use. */
static gboolean
is_binary (const char *data, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if ((guchar) data[i] < 0x20 && (data[i] == '\0' || !strchr ("\t\n\f\r\x1a\x1b", data[i])))
      return TRUE;

  return FALSE;
}

/* uchardet cannot be asked this: it takes short UTF-8 for something else, and rules UTF-8 out at
 * the first bad byte, which would then cost every character that is not ASCII. */
static gboolean
is_mostly_utf8 (const char *data, gsize size)
{
  const char *end = data + size;
  const char *stop;
  gssize balance = 0;

  while (data < end)
    {
      balance -= !g_utf8_validate_len (data, end - data, &stop);
      for (; data < stop; data++)
        balance += (guchar) *data >= 0xc0;
      data += data < end;
    }

  return balance >= 0;
}

static char *
ask_uchardet (const char *data, gsize size)
{
  uchardet_t detector = uchardet_new ();
  char *encoding;

  uchardet_handle_data (detector, data, size);
  uchardet_data_end (detector);
  encoding = text_encoding_for_label (uchardet_get_charset (detector));
  uchardet_delete (detector);
  return encoding != NULL ? encoding : g_strdup ("UTF-8");
}

char *
text_find_encoding (const char *data, gsize size, const char *label)
{
  char *encoding;
  gsize start;

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (text_measure_mark (marks[i].encoding, data, size) > 0)
      return g_strdup (marks[i].encoding);

  if (label != NULL && (encoding = text_encoding_for_label (label)) != NULL)
    return encoding;
  if (size == 0 || g_utf8_validate_len (data, size, NULL))
    return g_strdup ("UTF-8");
  if (is_binary (data, size))
    return NULL;
  if (is_mostly_utf8 (data, size))
    return g_strdup ("UTF-8");

  /* The sample starts among the ASCII before the first byte that has something to tell. */
  for (start = 0; (guchar) data[start] < 0x80; start++)
    ;
  start -= MIN (start, SAMPLE_SIZE / 2);
  return ask_uchardet (data + start, MIN (size - start, SAMPLE_SIZE));
}

/* Returns errno, or 0. Without @data, it gives up a character that the converter held back. */
static int
convert (GIConv converter, const char **data, gsize *size, GString *text)
{
  char buffer[4096];
  char *end = buffer;
  gsize room = sizeof buffer;
  int code = g_iconv (converter, (char **) data, size, &end, &room) == (gsize) -1 ? errno : 0;
  g_autofree char *valid = g_utf8_make_valid (buffer, end - buffer); /* for NUL */

  g_string_append (text, valid);
  return code;
}

gsize
text_append_decoded (GString *text,
                     const char *encoding,
                     const char *data,
                     gsize size,
                     gboolean more)
{
  GIConv converter = g_iconv_open ("UTF-8", encoding);
  gsize unit = text_get_unit_size (encoding);
  const char *next = data;
  gsize left = size;

  g_return_val_if_fail ((gintptr) converter != -1, size);

  while (left > 0)
    {
      int code = convert (converter, &next, &left, text);
      gsize bad = code == EINVAL ? left : MIN (unit, left);

      if (code == EINVAL && more)
        break;
      if (code == 0 || code == E2BIG)
        continue;

      g_string_append (text, REPLACEMENT);
      next += bad;
      left -= bad;
    }

  convert (converter, NULL, NULL, text);
  g_iconv_close (converter);
  return size - left;
}

char *
text_decode (const char *data, gsize size, const char *label)
{
  g_autofree char *found = text_find_encoding (data, size, label);
  const char *encoding = found != NULL ? found : "UTF-8";
  gsize mark = text_measure_mark (encoding, data, size);
  GString *text = g_string_sized_new (size);

  if (size > mark)
    text_append_decoded (text, encoding, data + mark, size - mark, FALSE);

  return g_string_free (text, FALSE);
}
