/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-text-private.h"

/* Unicode counts these as printable, but they have no shape: separators of lines, fillers, the
 * grapheme joiner and variation selectors. */
static gboolean
is_blank (gunichar c)
{
  static const gunichar ranges[][2] = {
    { 0x034f, 0x034f }, { 0x115f, 0x1160 },   { 0x17b4, 0x17b5 }, { 0x180b, 0x180f },
    { 0x2028, 0x2029 }, { 0x2800, 0x2800 },   { 0x3164, 0x3164 }, { 0xfe00, 0xfe0f },
    { 0xffa0, 0xffa0 }, { 0xe0100, 0xe01ef },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges) && c >= ranges[i][0]; i++)
    if (c <= ranges[i][1])
      return TRUE;

  return FALSE;
}

char *
mcp_text_reveal (const char *text)
{
  GString *shown = g_string_new (NULL);

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      if ((g_unichar_isprint (c) && !is_blank (c)) || c == '\n' || c == '\t')
        g_string_append_unichar (shown, c);
      else
        g_string_append_printf (shown, c > 0xffff ? "\\U%08x" : "\\u%04x", c);
    }

  return g_string_free (shown, FALSE);
}
