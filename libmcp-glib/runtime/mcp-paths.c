/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-paths-private.h"

#include <dlfcn.h>
#include <libintl.h>
#include <stdlib.h>

#define HTTP_LIBRARY "libmcp-glib-http-1.so.0"

static const struct
{
  const char *installed; /* from the prefix, unless it is absolute */
  const char *built;     /* from the top of the build tree */
} directories[] = {
  [MCP_PATH_MODULES] = { MCP_MODULEDIR, "plugins" },
  [MCP_PATH_PLUGINS] = { MCP_PLUGINDIR, NULL },
  [MCP_PATH_SERVER_PARTS] = { MCP_PKGLIBDIR, "server" },
  [MCP_PATH_LOCALES] = { MCP_LOCALEDIR, "po" },
  [MCP_PATH_GUARD] = { MCP_GUARD, "libmcp-glib/runtime/mcp-glib-guard" },
  [MCP_PATH_KEYRING] = { MCP_KEYRING, "libmcp-glib/runtime/keyring.so" },
  [MCP_PATH_HTTP_LIBRARY] = { MCP_LIBDIR "/" HTTP_LIBRARY, "libmcp-glib/http/" HTTP_LIBRARY },
  [MCP_PATH_LIBRARIES] = { MCP_LIBDIR, "libmcp-glib" },
  [MCP_PATH_TYPELIBS] = { MCP_LIBDIR "/girepository-1.0", "libmcp-glib" },
  [MCP_PATH_PYTHON] = { MCP_PYTHONDIR, "libmcp-glib/overrides/python" },
  [MCP_PATH_GJS] = { MCP_GJSDIR, "libmcp-glib/overrides/gjs" },
};

/* Set once, when the library is loaded. */
static const char *prefix = MCP_PREFIX;
static const char *build_tree;

static gboolean
contains (const char *directory, const char *name)
{
  g_autofree char *path = g_build_filename (directory, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
locate_library (void)
{
  g_autofree char *library = NULL;
  g_autofree char *directory = NULL;
  g_autofree char *parent = NULL;
  Dl_info info;

  if (!dladdr (directories, &info) || (library = realpath (info.dli_fname, NULL)) == NULL)
    return;

  directory = g_path_get_dirname (library);
  parent = g_path_get_dirname (directory);

  if (contains (parent, MCP_BUILD_MARKER))
    {
      build_tree = g_intern_string (parent);
    }
  else if (g_str_has_suffix (directory, "/" MCP_LIBDIR))
    {
      directory[strlen (directory) - strlen (MCP_LIBDIR)] = '\0';

      /* A copy of the library alone still belongs to the configured prefix. */
      if (contains (directory, MCP_GUARD))
        prefix = g_intern_string (directory);
    }
}

char *
mcp_path_find (McpPath path)
{
  if (build_tree != NULL && directories[path].built != NULL)
    return g_build_filename (build_tree, directories[path].built, NULL);

  return g_canonicalize_filename (directories[path].installed, prefix);
}

char *
mcp_path_expand_home (const char *path)
{
  if (g_str_has_prefix (path, "~/"))
    return g_build_filename (g_get_home_dir (), path + 1, NULL);
  return g_strdup (path);
}

/* This early because the library's path may be relative to the working directory, and because
 * there is no init function in which to bind the translations. */
__attribute__ ((constructor)) static void
initialize (void)
{
  g_autofree char *locales = NULL;

  locate_library ();

  locales = mcp_path_find (MCP_PATH_LOCALES);
  bindtextdomain (GETTEXT_PACKAGE, locales);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}
