/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "doctor/doctor.h"
#include "register/register-launch.h"

#define SERVER "mcp-glib-server"

static gboolean
check_program (McpDoctor *self, const char *program)
{
  const char *argv[] = { program, "--version", NULL };
  const char *remedy =
      _ ("Install both programs from one build. If a library is not found, run ldconfig.");
  g_autofree char *output = NULL;
  g_autofree char *cause = NULL;

  if (mcp_doctor_run (argv, &output, &cause) != 0)
    {
      mcp_doctor_add (self, "server", MCP_FINDING_PROBLEM, remedy, _ ("%s does not run: %s"),
                      program, cause);
      return FALSE;
    }

  if (g_str_has_suffix (output, " " PACKAGE_VERSION))
    mcp_doctor_add (self, "server", MCP_FINDING_OK, NULL, "%s %s", program, PACKAGE_VERSION);
  else
    mcp_doctor_add (self, "server", MCP_FINDING_WARNING, remedy,
                    _ ("%s is “%s”, but this is version %s"), program, output, PACKAGE_VERSION);

  return TRUE;
}

/* The report of --check has headings, with indented entries whose further lines are indented more.
 * The two programs share their translations. Returns the number of entries. */
static guint
add_section (McpDoctor *self,
             const char *report,
             const char *heading,
             McpFindingKind kind,
             const char *remedy)
{
  g_autoptr (GString) joined = g_string_new (report);
  g_auto (GStrv) lines = NULL;
  gboolean inside = FALSE;
  guint n_entries = 0;

  g_string_replace (joined, "\n    ", " ", 0);
  lines = g_strsplit (joined->str, "\n", -1);

  for (gsize i = 0; lines[i] != NULL; i++)
    {
      if (lines[i][0] != ' ')
        {
          inside = g_str_equal (lines[i], heading);
        }
      else if (inside)
        {
          mcp_doctor_add (self, "plugins", kind, remedy, "%s", g_strchug (lines[i]));
          n_entries++;
        }
    }

  return n_entries;
}

/* In a process of their own, since a broken module can take one down. */
static void
check_plugins (McpDoctor *self, const char *program)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_autofree char *report = NULL;
  g_autofree char *cause = NULL;
  guint n_problems;
  int status;

  g_strv_builder_add_many (builder, program, "--check", NULL);
  if (self->server_flags != NULL)
    g_strv_builder_addv (builder, (const char **) self->server_flags);
  argv = g_strv_builder_end (builder);
  status = mcp_doctor_run ((const char *const *) argv, &report, &cause);

  if (status == 0 && strrchr (report, '\n') != NULL)
    mcp_doctor_add (self, "plugins", MCP_FINDING_OK, NULL, "%s", strrchr (report, '\n') + 1);

  add_section (self, report, _ ("Warnings:"), MCP_FINDING_WARNING,
               _ ("Change the tool’s name or schema, if a host refuses it."));
  n_problems = add_section (self, report, _ ("Problems:"), MCP_FINDING_PROBLEM,
                            _ ("Correct that, or set \"enabled\": false in the manifest."));

  if (status == 2)
    mcp_doctor_add (self, "plugins", MCP_FINDING_PROBLEM, _ ("See “mcp-glib-server --help”."), "%s",
                    _ ("The server refuses the flags after “--”"));
  else if (status != 0 && n_problems == 0)
    mcp_doctor_add (self, "plugins", MCP_FINDING_PROBLEM,
                    _ ("Find the plugin with “mcp-glib-server --check --plugin FILE”, and set "
                       "\"isolate\": true in its manifest."),
                    _ ("The server failed while loading them: %s"), cause);
}

void
mcp_doctor_check_server (McpDoctor *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *program = mcp_launch_find_program (SERVER, &error);

  if (program == NULL)
    mcp_doctor_add (self, "server", MCP_FINDING_PROBLEM,
                    _ ("Install it, or add its folder to the PATH."), "%s", error->message);
  else if (check_program (self, program))
    check_plugins (self, program);
}
