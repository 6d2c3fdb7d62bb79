/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-glob.h"

#include <fnmatch.h>
#include <locale.h>

#define MAX_CHOICES 256
#define EXTENDED_GLOB "[@!]\\(|[*?+]\\([^)]*\\||\\{[^,}]*\\w\\.\\.\\w[^,}]*\\}"

struct _FilesGlob
{
  GPtrArray *choices;
  GPtrArray *segments; /* each choice as a GStrv */
};

static gboolean
refuse (const char *pattern, const char *reason, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "The glob '%.200s' %s.", pattern,
               reason);
  return FALSE;
}

/* What follows the character, escape or class at @p. NULL if a class or escape has no end. */
static const char *
skip_item (const char *p)
{
  if (*p == '\\')
    return p[1] != '\0' ? p + 2 : NULL;
  if (*p != '[')
    return p + 1;

  p += p[1] == '!' || p[1] == '^' ? 2 : 1;
  p = *p != '\0' ? strchr (p + 1, ']') : NULL;
  return p != NULL ? p + 1 : NULL;
}

static gboolean
check_syntax (const char *pattern, GError **error)
{
  int depth = 0;

  if (*pattern == '!' || g_regex_match_simple (EXTENDED_GLOB, pattern, G_REGEX_RAW, 0))
    return refuse (pattern,
                   "has a negation, a range or a group in parentheses. Only *, **, ?, [abc] and "
                   "{a,b} are supported",
                   error);

  for (const char *p = pattern; *p != '\0' && depth >= 0; p = skip_item (p))
    {
      if (skip_item (p) == NULL)
        return refuse (pattern, "has an unfinished [ or \\. For the character, write \\[", error);
      depth += (*p == '{') - (*p == '}');
    }

  return depth == 0 ||
         refuse (pattern, "has a brace without its partner. For the character, write \\{", error);
}

static void
add_choice (FilesGlob *self, const char *pattern, gboolean ignore_case)
{
  g_autoptr (GString) choice = g_string_new (pattern);

  while (choice->len > 1 && choice->str[choice->len - 1] == '/')
    g_string_truncate (choice, choice->len - 1);

  if (strchr (choice->str, '/') == NULL)
    g_string_prepend (choice, "**/");
  else if (g_str_has_prefix (choice->str, "./"))
    g_string_erase (choice, 0, 2);

  g_ptr_array_add (self->segments, files_glob_split_path (choice->str, ignore_case));
  g_ptr_array_add (self->choices, g_strdup (choice->str + (*choice->str == '/')));
}

/* The comma or closing brace that ends the choice at @p. */
static const char *
find_choice_end (const char *p)
{
  for (int depth = 0; depth > 0 || (*p != ',' && *p != '}'); p = skip_item (p))
    depth += (*p == '{') - (*p == '}');

  return p;
}

/* The braces in @pattern are balanced. FALSE if there are too many choices. */
static gboolean
expand (FilesGlob *self, const char *pattern, gboolean ignore_case)
{
  const char *open = pattern;
  const char *close;

  while (*open != '\0' && *open != '{')
    open = skip_item (open);

  if (*open == '\0')
    {
      add_choice (self, pattern, ignore_case);
      return self->choices->len <= MAX_CHOICES;
    }

  for (close = open; *close != '}';)
    close = find_choice_end (close + 1);

  for (const char *start = open; start < close; start = find_choice_end (start + 1))
    {
      g_autofree char *choice =
          g_strdup_printf ("%.*s%.*s%s", (int) (open - pattern), pattern,
                           (int) (find_choice_end (start + 1) - start - 1), start + 1, close + 1);

      if (!expand (self, choice, ignore_case))
        return FALSE;
    }

  return TRUE;
}

FilesGlob *
files_glob_new (const char *pattern, gboolean ignore_case, GError **error)
{
  g_autoptr (FilesGlob) self = g_new0 (FilesGlob, 1);

  self->choices = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->segments = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  if (!check_syntax (pattern, error))
    return NULL;
  if (!expand (self, pattern, ignore_case))
    {
      refuse (pattern, "has more than " G_STRINGIFY (MAX_CHOICES) " choices", error);
      return NULL;
    }

  /* Templates have names such as {{project}}. */
  if (strchr (pattern, '{') != NULL && strchr (pattern, ',') == NULL)
    {
      g_autoptr (GString) literal = g_string_new (pattern);

      g_string_replace (literal, "{", "[{]", 0);
      g_string_replace (literal, "}", "[}]", 0);
      add_choice (self, literal->str, ignore_case);
    }

  return g_steal_pointer (&self);
}

void
files_glob_free (FilesGlob *self)
{
  g_ptr_array_unref (self->choices);
  g_ptr_array_unref (self->segments);
  g_free (self);
}

GStrv
files_glob_split_path (const char *path, gboolean ignore_case)
{
  g_autofree char *valid = g_utf8_make_valid (path + (*path == '/'), -1);
  g_autofree char *cased = NULL;
  g_autofree char *composed = NULL;

  if (g_str_is_ascii (valid))
    {
      cased = ignore_case ? g_ascii_strdown (valid, -1) : NULL;
      return g_strsplit (cased != NULL ? cased : valid, "/", -1);
    }

  cased = ignore_case ? g_utf8_casefold (valid, -1) : g_strdup (valid);
  composed = g_utf8_normalize (cased, -1, G_NORMALIZE_NFC);
  return g_strsplit (composed, "/", -1);
}

static gpointer
make_utf8_locale (gpointer data)
{
  locale_t locale = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL);

  return locale != NULL ? locale : LC_GLOBAL_LOCALE;
}

/* A name such as [id].tsx also matches itself. */
static gboolean
matches_name (const char *glob, const char *name)
{
  static GOnce utf8 = G_ONCE_INIT;
  locale_t before;
  gboolean matches;

  if (g_str_is_ascii (name))
    return fnmatch (glob, name, 0) == 0 || g_str_equal (glob, name);

  /* Hosts start a server without LANG, and ? would then stand for a byte. */
  before = uselocale (g_once (&utf8, make_utf8_locale, NULL));
  matches = fnmatch (glob, name, 0) == 0 || g_str_equal (glob, name);
  uselocale (before);
  return matches;
}

/* Only the latest two stars are ever tried again, which is enough and keeps the time polynomial. */
static gboolean
matches_segments (GStrv globs, GStrv names)
{
  GStrv retry_globs = NULL;
  GStrv retry_names = NULL;

  while (*names != NULL)
    if (g_strcmp0 (*globs, "**") == 0)
      {
        retry_globs = ++globs;
        retry_names = names;
      }
    else if (*globs != NULL && matches_name (*globs, *names))
      {
        globs++;
        names++;
      }
    else if (retry_globs != NULL)
      {
        globs = retry_globs;
        names = ++retry_names;
      }
    else
      return FALSE;

  return *globs == NULL;
}

gboolean
files_glob_matches (const FilesGlob *self, GStrv names)
{
  guint n_names = g_strv_length (names);

  for (guint i = 0; n_names > 0 && i < self->segments->len; i++)
    {
      GStrv globs = self->segments->pdata[i];
      guint n_globs = g_strv_length (globs);

      /* Most paths fail at their last name. */
      if (n_globs > 0 && matches_name (globs[n_globs - 1], names[n_names - 1]) &&
          matches_segments (globs, names))
        return TRUE;
    }

  return FALSE;
}

const char *const *
files_glob_get_choices (const FilesGlob *self)
{
  return (const char *const *) self->choices->pdata;
}

char *
files_glob_escape (const char *text)
{
  GString *escaped = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p++)
    {
      if (strchr ("\\*?[]{}(),!", *p) != NULL)
        g_string_append_c (escaped, '\\');
      g_string_append_c (escaped, *p);
    }

  return g_string_free (escaped, FALSE);
}
