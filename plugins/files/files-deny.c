/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-deny.h"

#include "files-glob.h"

#define WRITE_PREFIX "write:"

typedef struct
{
  char *text;
  FilesGlob *glob;
  gboolean exception;
  gboolean only_writing;
} Rule;

struct _FilesDeny
{
  GArray *rules;
};

static void
rule_clear (gpointer data)
{
  Rule *rule = data;

  g_free (rule->text);
  files_glob_free (rule->glob);
}

static char *
make_absolute (const char *pattern, const char *home)
{
  g_autofree char *escaped = files_glob_escape (home);

  if (g_str_has_prefix (pattern, "~/"))
    return g_build_filename (escaped, pattern + 2, NULL);
  if (g_str_has_prefix (pattern, "./"))
    pattern += 2;

  return g_strconcat (*pattern == '/' ? "" : "**/", pattern, NULL);
}

static gboolean
add_rule (FilesDeny *self, const char *text, const char *home, GError **error)
{
  Rule rule = { .exception = *text == '!' };
  const char *pattern = text + rule.exception;
  g_autofree char *absolute = NULL;

  rule.only_writing = g_str_has_prefix (pattern, WRITE_PREFIX);
  absolute = make_absolute (pattern + (rule.only_writing ? strlen (WRITE_PREFIX) : 0), home);

  /* On some file systems .ENV is the same file as .env. */
  rule.glob = files_glob_new (absolute, TRUE, error);
  if (rule.glob == NULL)
    return FALSE;

  rule.text = g_strdup (text);
  g_array_append_val (self->rules, rule);
  return TRUE;
}

FilesDeny *
files_deny_new (const char *const *rules, const char *home, GError **error)
{
  FilesDeny *self = g_new0 (FilesDeny, 1);

  self->rules = g_array_new (FALSE, FALSE, sizeof (Rule));
  g_array_set_clear_func (self->rules, rule_clear);

  for (gsize i = 0; rules[i] != NULL; i++)
    if (!add_rule (self, rules[i], home, error))
      {
        files_deny_free (self);
        return NULL;
      }

  return self;
}

void
files_deny_free (FilesDeny *self)
{
  g_array_unref (self->rules);
  g_free (self);
}

/* Of the rules with or without the prefix, the last that matches decides. */
static const char *
find_rule (const FilesDeny *self, GStrv names, gboolean only_writing)
{
  for (guint i = self->rules->len; i-- > 0;)
    {
      const Rule *rule = &g_array_index (self->rules, Rule, i);

      if (rule->only_writing == only_writing && files_glob_matches (rule->glob, names))
        return rule->exception ? NULL : rule->text;
    }

  return NULL;
}

const char *
files_deny_find (const FilesDeny *self, const char *path, FilesAccess access)
{
  g_auto (GStrv) names = files_glob_split_path (path, TRUE);
  const char *rule = find_rule (self, names, FALSE);

  return rule == NULL && access == FILES_ACCESS_WRITE ? find_rule (self, names, TRUE) : rule;
}
