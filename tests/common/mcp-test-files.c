/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-files.h"

#include "mcp-test-json.h"
#include "mcp-test-process.h"
#include "mcp-test-wait.h"

#include <glib/gstdio.h>

McpTestDir *
mcp_test_dir_new (void)
{
  g_autoptr (GError) error = NULL;
  char *dir = g_dir_make_tmp ("mcp-test-XXXXXX", &error);

  g_assert_no_error (error);

  return dir;
}

static void
remove_tree (const char *path)
{
  if (!g_file_test (path, G_FILE_TEST_IS_SYMLINK) && g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      g_autoptr (GDir) dir = NULL;
      const char *name;

      g_chmod (path, 0700);
      dir = g_dir_open (path, 0, NULL);
      while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
        {
          g_autofree char *child = g_build_filename (path, name, NULL);

          remove_tree (child);
        }
    }

  g_remove (path);
}

void
mcp_test_dir_free (McpTestDir *dir)
{
  remove_tree (dir);
  g_free (dir);
}

const char *
mcp_test_dir_path (const char *dir, const char *name)
{
  g_autofree char *path = g_build_filename (dir, name, NULL);

  return g_intern_string (path);
}

static const char *
write_file (const char *dir, const char *name, const char *contents, int mode)
{
  const char *path = mcp_test_dir_path (dir, name);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;
  g_autofree char *base = g_path_get_basename (path);
  g_autofree char *hidden = g_strdup_printf ("%s/.%s.new", parent, base);

  /* Renamed here because g_file_set_contents() would wait for the disk. */
  g_assert_no_errno (g_mkdir_with_parents (parent, 0700));
  g_file_set_contents_full (hidden, contents, -1, G_FILE_SET_CONTENTS_NONE, mode, &error);
  g_assert_no_error (error);
  g_assert_no_errno (g_rename (hidden, path));

  return path;
}

const char *
mcp_test_dir_write (const char *dir, const char *name, const char *contents)
{
  return write_file (dir, name, contents, 0644);
}

const char *
mcp_test_dir_write_script (const char *dir, const char *name, const char *contents)
{
  return write_file (dir, name, contents, 0755);
}

const char *
mcp_test_dir_write_json (const char *dir, const char *name, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *json = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  json = mcp_test_json_requote (text);

  return mcp_test_dir_write (dir, name, json);
}

char *
mcp_test_dir_read (const char *dir, const char *name)
{
  char *contents = NULL;

  g_file_get_contents (mcp_test_dir_path (dir, name), &contents, NULL, NULL);

  return contents;
}

gboolean
mcp_test_dir_write_certificate (const char *dir)
{
  g_autofree char *openssl = g_find_program_in_path ("openssl");
  g_autofree char *progress = NULL;

  if (openssl == NULL || !g_tls_backend_supports_tls (g_tls_backend_get_default ()))
    {
      mcp_test_skip_missing ("openssl and glib-networking");
      return FALSE;
    }

  g_assert_cmpint (
      mcp_test_run (MCP_TEST_STRV (openssl, "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                   "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj",
                                   "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                                   mcp_test_dir_path (dir, "key.pem"), "-out",
                                   mcp_test_dir_path (dir, "cert.pem")),
                    NULL, NULL, NULL, &progress),
      ==, 0);
  return TRUE;
}

char *
mcp_test_find_data (const char *name)
{
  const char *root = g_getenv ("MCP_TEST_DATA");
  g_autofree char *path =
      g_build_filename (root != NULL ? root : SOURCE_DIR "/../shared/data", name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

const char *
mcp_test_find_tool (const char *name)
{
  const char *root = g_getenv ("MCP_TEST_TOOLS");
  g_autofree char *path =
      g_build_filename (root != NULL ? root : SOURCE_DIR "/_build-tools", "bin", name, NULL);

  if (g_file_test (path, G_FILE_TEST_IS_EXECUTABLE))
    return g_intern_string (path);

  mcp_test_skip_missing (path);

  return NULL;
}
