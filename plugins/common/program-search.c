/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "program-search.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

char *
program_search_clean_path (const char *path)
{
  g_auto (GStrv) folders = g_strsplit (path != NULL ? path : "", ":", -1);
  GString *kept = g_string_new (NULL);

  for (guint i = 0; folders[i] != NULL; i++)
    if (g_path_is_absolute (folders[i]))
      g_string_append_printf (kept, "%s%s", kept->len > 0 ? ":" : "", folders[i]);

  if (kept->len == 0)
    g_string_assign (kept, DEFAULT_PATH);
  return g_string_free (kept, FALSE);
}

char *
program_search_find (const char *name, const char *path)
{
  g_auto (GStrv) folders = g_strsplit (path, ":", -1);

  for (guint i = 0; folders[i] != NULL; i++)
    {
      g_autofree char *program = g_build_filename (folders[i], name, NULL);

      if (g_file_test (program, G_FILE_TEST_IS_EXECUTABLE) &&
          !g_file_test (program, G_FILE_TEST_IS_DIR))
        return g_steal_pointer (&program);
    }

  return NULL;
}
