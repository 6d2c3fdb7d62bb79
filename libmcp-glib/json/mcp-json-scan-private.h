/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The inner loops over strings, shared by the reader and the writer. */

#pragma once

#include <glib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

G_BEGIN_DECLS

#define MCP_JSON_REPLACEMENT "\xef\xbf\xbd"

/* The first quote, backslash, control character or byte outside ASCII from @p on, or @end. */
static inline const char *
mcp_json_skip_plain (const char *p, const char *end)
{
  const guint64 ones = G_GUINT64_CONSTANT (0x0101010101010101);

#ifdef __SSE2__
  for (; end - p >= 16; p += 16)
    {
      __m128i bytes = _mm_loadu_si128 ((const __m128i *) (const void *) p);
      __m128i special = _mm_or_si128 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('"')),
                                      _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('\\')));
      /* The comparison is signed, so it catches the bytes from 0x80 too. */
      int found =
          _mm_movemask_epi8 (_mm_or_si128 (special, _mm_cmplt_epi8 (bytes, _mm_set1_epi8 (' '))));

      if (found != 0)
        return p + __builtin_ctz ((guint) found);
    }
#endif

  for (; end - p >= 8; p += 8)
    {
      guint64 word;
      guint64 found;

      memcpy (&word, p, sizeof word);
      word = GUINT64_FROM_LE (word);

      /* A borrow can mark a wrong byte, but only after the first right one. */
      found =
          word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
      found &= ones * 0x80;
      if (found != 0)
        return p + __builtin_ctzll (found) / 8;
    }

  while (p < end && (gint8) *p >= ' ' && *p != '"' && *p != '\\')
    p++;

  return p;
}

/* The length of the well-formed UTF-8 sequence of two to four bytes at @text, or 0. */
static inline gsize
mcp_json_measure_sequence (const char *text, const char *end)
{
  const guint8 *p = (const guint8 *) text;

  if (p[0] < 0xc2 || end - text < 2 || (p[1] & 0xc0) != 0x80)
    return 0;
  if (p[0] < 0xe0)
    return 2;

  if (end - text < 3 || (p[2] & 0xc0) != 0x80)
    return 0;
  if (p[0] < 0xf0) /* neither overlong nor a surrogate */
    return (p[0] == 0xe0 && p[1] < 0xa0) || (p[0] == 0xed && p[1] >= 0xa0) ? 0 : 3;

  if (p[0] > 0xf4 || end - text < 4 || (p[3] & 0xc0) != 0x80)
    return 0;
  return (p[0] == 0xf0 && p[1] < 0x90) || (p[0] == 0xf4 && p[1] >= 0x90) ? 0 : 4;
}

/* The first byte from @p on that cannot stand as it is in a JSON string, or @end. */
static inline const char *
mcp_json_skip_literal_text (const char *p, const char *end)
{
  for (;;)
    {
      p = mcp_json_skip_plain (p, end);
      if (G_LIKELY (p == end || (gint8) *p >= 0))
        return p;

      do
        {
          gsize length = mcp_json_measure_sequence (p, end);

          if (length == 0)
            return p;
          p += length;
        }
      while (p < end && (gint8) *p < 0);
    }
}

/* The closing quote of a string that the reader has accepted, or the NUL that it put there. */
static inline const char *
mcp_json_skip_source (const char *p)
{
  while (*(p += strcspn (p, "\"\\")) == '\\')
    p += 2;

  return p;
}

G_END_DECLS
