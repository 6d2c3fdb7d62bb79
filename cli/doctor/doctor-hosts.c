/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "doctor/doctor.h"
#include "register/register-config-file.h"
#include "register/register-host.h"

/* Nothing that a host's file names is run: a project's file may come from anyone. */
static gboolean
check_command (McpDoctor *self,
               const McpCliHost *host,
               const char *path,
               const char *name,
               const char *command)
{
  g_autofree char *found = NULL;
  g_autofree char *remedy = NULL;

  /* Only the host knows what its variables stand for, and in which folder it starts. */
  if (strchr (command, '$') != NULL ||
      (strchr (command, '/') != NULL && !g_path_is_absolute (command)))
    return TRUE;

  found = g_find_program_in_path (command);
  if (found != NULL)
    return TRUE;

  remedy = g_strdup_printf (
      _ ("Install it, or correct the entry with “mcp-glib register %s --name NAME -- COMMAND”."),
      host->name);
  mcp_doctor_add (self, "hosts", MCP_FINDING_PROBLEM, remedy,
                  _ ("%s: the program “%s” of “%s” was not found"), path, command, name);
  return FALSE;
}

static void
check_file (McpDoctor *self, const McpCliHost *host, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = mcp_config_file_read (path, &error);
  g_autoptr (JsonObject) commands = NULL;
  g_autoptr (GList) names = NULL;
  gboolean all_found = TRUE;

  if (text != NULL && text->str[strspn (text->str, " \t\r\n")] == '\0')
    return;

  commands = text != NULL ? host->format->list_commands (text, host->servers, &error) : NULL;
  if (commands == NULL)
    {
      mcp_doctor_add (self, "hosts", MCP_FINDING_PROBLEM,
                      _ ("Correct the file, or put back a copy of it."), "%s: %s", path,
                      error->message);
      return;
    }

  names = json_object_get_members (commands);
  for (const GList *l = names; l != NULL; l = l->next)
    all_found &= check_command (self, host, path, l->data,
                                json_object_get_string_member (commands, l->data));

  if (all_found)
    mcp_doctor_add (self, "hosts", MCP_FINDING_OK, NULL, _ ("%s (commands: %u)"), path,
                    json_object_get_size (commands));
}

void
mcp_doctor_check_hosts (McpDoctor *self)
{
  guint n_before = self->findings->len;
  gsize n_hosts;
  const McpCliHost *hosts = mcp_cli_host_get_all (&n_hosts);

  for (gsize i = 0; i < n_hosts; i++)
    {
      g_autofree char *user = mcp_cli_host_get_path (&hosts[i], FALSE);
      g_autofree char *project = mcp_cli_host_get_path (&hosts[i], TRUE);

      if (user != NULL)
        check_file (self, &hosts[i], user);
      if (project != NULL && g_strcmp0 (user, project) != 0)
        check_file (self, &hosts[i], project);
    }

  if (self->findings->len == n_before)
    mcp_doctor_add (self, "hosts", MCP_FINDING_WARNING, _ ("Run “mcp-glib register HOST”."), "%s",
                    _ ("No host’s configuration was found"));
}
