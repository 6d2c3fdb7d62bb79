/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "sqlite-text.h"

#include <string.h>

/* Returns the length of what starts at @p, and updates @closer. */
static gsize
step (const char *p, const char **closer)
{
  static const char *const pairs[][2] = {
    { "'", "'" }, { "\"", "\"" }, { "`", "`" }, { "[", "]" }, { "--", "\n" }, { "/*", "*/" },
  };
  gsize length = strlen (*closer);

  if (length > 0 && strncmp (p, *closer, length) == 0)
    {
      *closer = "";
      return length;
    }

  for (gsize i = 0; length == 0 && i < G_N_ELEMENTS (pairs); i++)
    if (strncmp (p, pairs[i][0], strlen (pairs[i][0])) == 0)
      {
        *closer = pairs[i][1];
        return strlen (pairs[i][0]);
      }

  return 1;
}

const char *
sql_text_follow_quotes (const char *text, const char *closer)
{
  while (*text != '\0')
    text += step (text, &closer);

  return closer;
}

char *
sql_text_quote_strictly (const char *sql, gsize length)
{
  g_autofree char *text = g_strndup (sql, length);
  GString *out = g_string_sized_new (length);
  const char *closer = "";

  for (const char *p = text; *p != '\0';)
    {
      gboolean was_in_name = *closer == '"';
      gboolean is_escape = was_in_name && p[0] == '"' && p[1] == '"';
      gsize n = is_escape ? 2 : step (p, &closer);

      if (is_escape)
        g_string_append_c (out, '"');
      else if (was_in_name != (*closer == '"'))
        g_string_append_c (out, '`');
      else if (was_in_name && *p == '`')
        g_string_append (out, "``");
      else
        g_string_append_len (out, p, (gssize) n);

      p += n;
    }

  return g_string_free (out, FALSE);
}
