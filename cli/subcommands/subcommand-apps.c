/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-terminal.h"
#include "cli.h"

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return strcmp (g_app_info_get_id ((GAppInfo *) a), g_app_info_get_id ((GAppInfo *) b));
}

gboolean
mcp_cli_apps (McpCli *cli, GError **error)
{
  g_autolist (GAppInfo) applications = NULL;

  if (!mcp_cli_parse_local (cli, NULL, 0, 0, error))
    return FALSE;

  applications = g_list_sort (mcp_list_applications (), compare_ids);
  if (applications == NULL)
    mcp_cli_print_text (stderr, _ ("No installed application offers tools."));

  for (GList *link = applications; link != NULL; link = link->next)
    {
      const char *file = g_app_info_get_id (link->data);
      g_autofree char *name = mcp_cli_escape_line (g_app_info_get_name (link->data));

      mcp_cli_print (stdout, "%.*s\t%s\n", (int) (strlen (file) - strlen (".desktop")), file, name);
    }

  return TRUE;
}
