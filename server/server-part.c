/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-part.h"

#include <glib/gi18n.h>
#include <gmodule.h>

#include "runtime/mcp-paths-private.h"

gconstpointer
part_load (const char *file_name, const char *symbol, GError **error)
{
  g_autofree char *folder = mcp_path_find (MCP_PATH_SERVER_PARTS);
  g_autofree char *path = g_build_filename (folder, file_name, NULL);
  GModule *module = g_module_open_full (path, G_MODULE_BIND_LOCAL, error);
  gpointer part;

  if (module == NULL)
    return NULL;

  g_module_make_resident (module);
  if (!g_module_symbol (module, symbol, &part) ||
      !g_str_equal (*(const char *const *) part, PACKAGE_VERSION))
    {
      g_set_error (error, G_MODULE_ERROR, G_MODULE_ERROR_CHECK_FAILED,
                   _ ("%s belongs to another version"), path);
      return NULL;
    }

  return part;
}
