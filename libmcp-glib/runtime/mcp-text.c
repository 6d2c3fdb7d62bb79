/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-text-private.h"

char *
mcp_text_reveal (const char *text)
{
  GString *shown = g_string_new (NULL);

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      if (g_unichar_isprint (c) || c == '\n' || c == '\t')
        g_string_append_unichar (shown, c);
      else
        g_string_append_printf (shown, c > 0xffff ? "\\U%08x" : "\\u%04x", c);
    }

  return g_string_free (shown, FALSE);
}
