/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-spelling.h"

#include "files-io.h"

#include <fcntl.h>

typedef struct
{
  char *keys[FILES_SPELLING_SAME + 1]; /* of the typed name */
  gboolean is_ascii;
  char *best;
  FilesSpelling spelling;
  guint n_same;
} Comparison;

/* The ASCII character that @c is taken for, 0 if it cannot be seen, or else @c. */
static gunichar
simplify (gunichar c)
{
  static const char *const alikes[][2] = { { "'", "‘’ʼ′´" }, { "\"", "“”″" }, { "-", "−" } };

  for (gsize i = 0; i < G_N_ELEMENTS (alikes); i++)
    if (g_utf8_strchr (alikes[i][1], -1, c) != NULL)
      return (guchar) *alikes[i][0];

  switch ((int) g_unichar_type (c))
    {
    case G_UNICODE_SPACE_SEPARATOR:
      return ' ';
    case G_UNICODE_DASH_PUNCTUATION:
      return '-';
    case G_UNICODE_FORMAT:
      return 0;
    default:
      return c;
    }
}

/* Names that are this near have the same key. A name that is not UTF-8 is listed with U+FFFD, and
 * so it can be typed. */
static char *
make_key (const char *name, FilesSpelling spelling)
{
  gboolean loose = spelling == FILES_SPELLING_SIMILAR;
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_autofree char *normal =
      g_utf8_normalize (valid, -1, loose ? G_NORMALIZE_NFKD : G_NORMALIZE_NFD);
  GString *key;

  if (spelling == FILES_SPELLING_SAME)
    return g_steal_pointer (&normal);

  key = g_string_new (NULL);
  for (const char *p = normal; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = simplify (g_utf8_get_char (p));

      if (c != 0 && !(loose && g_unichar_ismark (c)))
        g_string_append_unichar (key, loose ? g_unichar_tolower (c) : c);
    }

  return g_string_free (key, FALSE);
}

static FilesSpelling
compare (const Comparison *self, const char *name)
{
  FilesSpelling spelling = FILES_SPELLING_OTHER;

  if (self->is_ascii && g_str_is_ascii (name) &&
      g_ascii_strcasecmp (name, self->keys[FILES_SPELLING_SIMILAR]) != 0)
    return FILES_SPELLING_OTHER;

  for (; spelling < FILES_SPELLING_SAME; spelling++)
    {
      g_autofree char *key = make_key (name, spelling + 1);

      if (!g_str_equal (key, self->keys[spelling + 1]))
        break;
    }

  return spelling;
}

static gboolean
consider (int folder, const char *name, gpointer data, GError **error)
{
  Comparison *self = data;
  FilesSpelling spelling = compare (self, name);

  self->n_same += spelling == FILES_SPELLING_SAME;
  if (spelling > self->spelling)
    {
      g_free (self->best);
      self->best = g_strdup (name);
      self->spelling = spelling;
    }

  return TRUE;
}

char *
files_spelling_find (const char *folder, const char *typed, FilesSpelling *spelling)
{
  Comparison self = { .is_ascii = g_str_is_ascii (typed) };

  for (FilesSpelling i = FILES_SPELLING_SIMILAR; i <= FILES_SPELLING_SAME; i++)
    self.keys[i] = make_key (typed, i);

  files_read_folder (AT_FDCWD, folder, folder, consider, &self, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (self.keys); i++)
    g_free (self.keys[i]);

  *spelling = self.n_same > 1 ? FILES_SPELLING_LOOK_ALIKE : self.spelling;
  return self.best;
}

char *
files_spelling_escape (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  GString *escaped = g_string_new (NULL);

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    if ((guchar) *p < 0x80)
      g_string_append_c (escaped, *p);
    else
      g_string_append_printf (escaped, "\\u%04X", g_utf8_get_char (p));

  return g_string_free (escaped, FALSE);
}
