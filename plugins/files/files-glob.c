/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-glob.h"

#include <fnmatch.h>

char *
files_glob_new (const char *pattern)
{
  if (pattern == NULL)
    return NULL;

  return strpbrk (pattern, "*?[/") != NULL ? g_strdup (pattern)
                                           : g_strconcat ("*", pattern, "*", NULL);
}

/* Two stars stand for any number of folders. Only the latest are ever tried again, which is enough
 * and keeps the time polynomial. */
static gboolean
matches_segments (GStrv globs, GStrv names, int flags)
{
  GStrv retry_globs = NULL;
  GStrv retry_names = NULL;

  while (*names != NULL)
    if (g_strcmp0 (*globs, "**") == 0)
      {
        retry_globs = ++globs;
        retry_names = names;
      }
    else if (*globs != NULL && fnmatch (*globs, *names, flags) == 0)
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
files_glob_matches (const char *glob, const char *path, const char *name, gboolean ignore_case)
{
  int flags = ignore_case ? FNM_CASEFOLD : 0;
  g_auto (GStrv) globs = NULL;
  g_auto (GStrv) names = NULL;

  if (strchr (glob, '/') == NULL)
    return fnmatch (glob, name, flags) == 0;

  globs = g_strsplit (glob, "/", -1);
  names = g_strsplit (path, "/", -1);
  return matches_segments (globs, names, flags);
}
