/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-keyring-private.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "runtime/mcp-paths-private.h"

const McpKeyring *
mcp_keyring_load (GError **error)
{
  g_autofree char *path = mcp_path_find (MCP_PATH_KEYRING);
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);
  gpointer functions;

  if (module == NULL || !g_module_symbol (module, MCP_KEYRING_SYMBOL, &functions))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                   _ ("The keyring needs a build with libsecret: %s"), g_module_error ());
      return NULL;
    }

  g_module_make_resident (module);
  return functions;
}
