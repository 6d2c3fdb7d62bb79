/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-terminal.h"
#include "register/register-config-file.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Such a file tends to gather secrets. */
#define NEW_FILE_MODE 0600

GString *
mcp_config_file_read (const char *path, GError **error)
{
  g_autofree char *contents = NULL;
  gsize length;

  /* A link that leads nowhere is not ours to replace. */
  if (!g_file_test (path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
    return g_string_new (NULL);

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, _ ("%s is not a regular file"),
                   path);
      return NULL;
    }

  if (!g_file_get_contents (path, &contents, &length, error))
    return NULL;

  if (!g_utf8_validate_len (contents, length, NULL))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("%s is not text in UTF-8"), path);
      return NULL;
    }

  return g_string_new (contents);
}

static gboolean
write_file (const char *path, const GString *text, const GStatBuf *like, GError **error)
{
  if (!g_file_set_contents_full (path, text->str, (gssize) text->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                 NEW_FILE_MODE, error))
    return FALSE;

  /* The owner matters under sudo; anyone else either is the owner or cannot help it. */
  if (like != NULL && ((chown (path, like->st_uid, like->st_gid) < 0 && errno != EPERM) ||
                       g_chmod (path, like->st_mode & 0777) < 0))
    g_message (_ ("Cannot restore the permissions of %s: %s"), path, g_strerror (errno));

  return TRUE;
}

static char *
choose_backup (const char *path)
{
  char *backup = g_strconcat (path, ".bak", NULL);

  for (guint n = 2; g_file_test (backup, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK); n++)
    {
      g_free (backup);
      backup = g_strdup_printf ("%s.bak%u", path, n);
    }

  return backup;
}

gboolean
mcp_config_file_write (const char *path,
                       const GString *old_text,
                       const GString *new_text,
                       char **backup,
                       GError **error)
{
  g_autofree char *target = realpath (path, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  GStatBuf status;

  if (target != NULL && g_stat (target, &status) == 0)
    {
      *backup = choose_backup (path);
      return write_file (*backup, old_text, &status, error) &&
             write_file (target, new_text, &status, error);
    }

  if (g_mkdir_with_parents (folder, 0777) < 0)
    {
      int code = errno;

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot create %s: %s"),
                   folder, g_strerror (code));
      return FALSE;
    }

  return write_file (path, new_text, NULL, error);
}

static void
print_lines (GStrv lines, guint start, guint end, McpCliStyle style, char sign)
{
  for (guint i = start; i < end; i++)
    if (lines[i][0] != '\0' || lines[i + 1] != NULL)
      mcp_cli_print_styled (stdout, style, "%c %s\n", sign, lines[i]);
}

void
mcp_config_file_print_change (const GString *old_text, const GString *new_text)
{
  g_auto (GStrv) old_lines = g_strsplit (old_text->str, "\n", -1);
  g_auto (GStrv) new_lines = g_strsplit (new_text->str, "\n", -1);
  guint old_end = g_strv_length (old_lines);
  guint new_end = g_strv_length (new_lines);
  guint start = 0;

  while (start < MIN (old_end, new_end) && g_str_equal (old_lines[start], new_lines[start]))
    start++;

  while (start < MIN (old_end, new_end) &&
         g_str_equal (old_lines[old_end - 1], new_lines[new_end - 1]))
    {
      old_end--;
      new_end--;
    }

  print_lines (old_lines, start, old_end, MCP_CLI_STYLE_WARNING, '-');
  print_lines (new_lines, start, new_end, MCP_CLI_STYLE_GOOD, '+');
}
