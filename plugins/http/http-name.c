/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-name.h"

#define MAX_NAME 64

char *
http_name_make (const char *text)
{
  GString *name = g_string_new (NULL);

  for (; *text != '\0'; text++)
    if (g_ascii_isalnum (*text) || *text == '-' || *text == '_')
      g_string_append_c (name, *text);
    else if (name->len > 0 && name->str[name->len - 1] != '_')
      g_string_append_c (name, '_');

  while (name->len > 0 && name->str[name->len - 1] == '_')
    g_string_truncate (name, name->len - 1);

  /* Long names tend to differ at the end. */
  if (name->len > MAX_NAME)
    {
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name->str, -1);

      g_string_append_printf (g_string_truncate (name, MAX_NAME - 7), "_%.6s", digest);
    }

  return g_string_free (name, FALSE);
}

/* The value of a name in @taken is the last number that was put after it. */
const char *
http_name_make_unique (const char *text, GHashTable *taken)
{
  g_autofree char *stem = http_name_make (text);
  guint number = MAX (GPOINTER_TO_UINT (g_hash_table_lookup (taken, stem)), 1);
  char *name = g_strdup (stem);

  while (name[0] == '\0' || g_hash_table_contains (taken, name))
    {
      g_autofree char *numbered = g_strdup_printf ("%s_%u", stem, ++number);

      g_free (name);
      name = http_name_make (numbered);
    }

  g_hash_table_insert (taken, name, NULL);
  if (number > 1)
    g_hash_table_insert (taken, g_steal_pointer (&stem), GUINT_TO_POINTER (number));
  return name;
}

char *
http_description_shorten (const char *text, guint max_characters)
{
  g_autofree char *whole = g_strstrip (g_strdup (text));
  char *limit;

  if (g_utf8_strlen (whole, -1) <= max_characters)
    return g_steal_pointer (&whole);
  if (max_characters == 0)
    return g_strdup ("");

  limit = g_utf8_offset_to_pointer (whole, max_characters - 1);
  for (const char *p = limit; p > whole + max_characters / 4; p--)
    if (p[-1] == '.' && g_ascii_isspace (p[0]) && p[-3] != '.')
      return g_strndup (whole, p - whole);

  *limit = '\0';
  return g_strconcat (whole, "…", NULL);
}
