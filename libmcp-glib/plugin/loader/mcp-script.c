/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-script-private.h"

#include "plugin/manifest/mcp-trust-private.h"
#include "runtime/mcp-paths-private.h"
#include "json/mcp-json-writer-private.h"

/* Carries the file in Base64, so that a child that starts after a broken edit still has the version
 * that worked. Linux takes 128 KiB for one variable; a longer script is read from its file again.
 */
#define TEXT_VARIABLE "MCP_GLIB_SCRIPT"
#define MAX_TEXT 90000

gboolean
mcp_is_script (const char *path)
{
  return g_str_has_suffix (path, MCP_PYTHON_SUFFIX) ||
         g_str_has_suffix (path, MCP_JAVASCRIPT_SUFFIX);
}

/* What pip has installed belongs to the Python of its environment, three folders up. */
static char *
find_python (void)
{
  g_autofree char *packages = mcp_path_find (MCP_PATH_PYTHON);
  g_autofree char *marker = g_canonicalize_filename ("../../../pyvenv.cfg", packages);

  return g_file_test (marker, G_FILE_TEST_EXISTS)
             ? g_canonicalize_filename ("../../../bin/python3", packages)
             : g_strdup (MCP_PYTHON);
}

static void
add_search_path (GString *out, const char *variable, McpPath first)
{
  g_autofree char *folder = mcp_path_find (first);
  const char *inherited = g_getenv (variable);
  g_autofree char *value =
      g_strjoin (":", folder, g_strcmp0 (inherited, "") != 0 ? inherited : NULL, NULL);

  mcp_json_add_string (out, variable, value);
}

static void
write_manifest (GString *out, const char *path, const char *encoded)
{
  gboolean is_python = g_str_has_suffix (path, MCP_PYTHON_SUFFIX);
  g_autofree char *program = is_python ? find_python () : g_strdup ("gjs");
  g_autofree char *modules = mcp_path_find (MCP_PATH_GJS);
  g_autofree char *runner = g_build_filename (modules, "mcp-glib-1", "script.js", NULL);

  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "command", program);

  /* -P keeps a neighbour called json.py from being run in place of Python's own. */
  mcp_json_begin_array (out, "args");
  mcp_json_add_string (out, NULL, is_python ? "-BPm" : "-m");
  mcp_json_add_string (out, NULL, is_python ? "mcp_glib._script" : runner);
  mcp_json_add_string (out, NULL, path);
  mcp_json_end_array (out);

  mcp_json_begin_object (out, "env");
  mcp_json_add_string (out, TEXT_VARIABLE, encoded);
  add_search_path (out, "LD_LIBRARY_PATH", MCP_PATH_LIBRARIES);
  add_search_path (out, "GI_TYPELIB_PATH", MCP_PATH_TYPELIBS);
  add_search_path (out, is_python ? "PYTHONPATH" : "GJS_PATH",
                   is_python ? MCP_PATH_PYTHON : MCP_PATH_GJS);
  mcp_json_end_object (out);
  mcp_json_end_object (out);
}

McpManifestFile *
mcp_script_read (const char *path, GError **error)
{
  g_autoptr (GString) manifest = g_string_new (NULL);
  g_autofree char *encoded = NULL;
  g_autofree char *text = NULL;
  gsize length;

  if (!mcp_trust_file (path, error) || !g_file_get_contents (path, &text, &length, error))
    return NULL;

  if (length <= MAX_TEXT)
    encoded = g_base64_encode ((const guchar *) text, length);
  write_manifest (manifest, path, encoded);
  return mcp_manifest_file_parse (NULL, manifest->str, error);
}
