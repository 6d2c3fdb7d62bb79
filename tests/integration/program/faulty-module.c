/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Built once for each way in which a library can fail to be a module. */

#include <mcp-glib.h>

#ifdef OTHER_ABI
#undef MCP_MODULE_ABI
#define MCP_MODULE_ABI 999
#endif

gboolean load (McpPlugin *plugin, GError **error);
void function_that_nobody_defines (void);

gboolean
load (McpPlugin *plugin, GError **error)
{
#ifdef UNRESOLVED
  function_that_nobody_defines ();
#endif
  g_error ("A faulty module was run");
}

#ifndef NO_ENTRY_POINT
MCP_DEFINE_MODULE (load, NULL, NULL)
#endif
