/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-search-path.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

/**
 * mcp_clean_search_path:
 * @path: (type filename) (nullable): a value of `PATH`
 *
 * Drops the relative folders, with which a working directory could choose what the name of a
 * program means.
 *
 * Returns: (transfer full) (type filename): the rest, or the usual folders if there is none
 *
 * Since: 1.2
 */
char *
mcp_clean_search_path (const char *path)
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

/**
 * mcp_find_program:
 * @name: (type filename): a name without a slash
 * @path: (type filename): a value of `PATH`
 *
 * Finds the file that @name stands for in @path. It blocks.
 *
 * Returns: (transfer full) (type filename) (nullable): the file
 *
 * Since: 1.2
 */
char *
mcp_find_program (const char *name, const char *path)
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
