/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-app.h"

#define DEFAULT_TIMEOUT 30.0

static gboolean
check_id (const char *id, GError **error)
{
  return g_application_id_is_valid (id) ||
         mcp_cli_usage_error (error,
                              _ ("--app needs an application ID, such as org.example.Notes"));
}

GIOStream *
mcp_cli_app_open (const char *id, double timeout, GError **error)
{
  if (!check_id (id, error))
    return NULL;

  return mcp_connect_to_application (id, timeout > 0 ? timeout : DEFAULT_TIMEOUT, NULL, error);
}

GStrv
mcp_cli_app_get_command (McpCli *cli, const char *id, GError **error)
{
  g_autofree char *self = NULL;

  if (cli->command != NULL)
    {
      mcp_cli_usage_error (error, _ ("Name only one server"));
      return NULL;
    }

  if (!check_id (id, error) || (self = g_file_read_link ("/proc/self/exe", error)) == NULL)
    return NULL;

  return g_strdupv ((GStrv) (const char *[]){ self, "connect", "--app", id, NULL });
}

char *
mcp_cli_app_get_name (const char *id)
{
  return g_strdelimit (g_strdup (id), ".", '-');
}
