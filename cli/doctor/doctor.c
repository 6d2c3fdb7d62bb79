/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "doctor/doctor.h"

/* Longer than the servers behind a proxy get to start. */
#define RUN_TIMEOUT 90.0
#define MAX_OUTPUT (1024 * 1024)

static void
finding_clear (gpointer data)
{
  McpFinding *finding = data;

  g_free (finding->detail);
  g_free (finding->remedy);
}

void
mcp_doctor_init (McpDoctor *self, const char *const *server_flags)
{
  self->server_flags = server_flags;
  self->findings = g_array_new (FALSE, FALSE, sizeof (McpFinding));
  g_array_set_clear_func (self->findings, finding_clear);
}

void
mcp_doctor_clear (McpDoctor *self)
{
  g_clear_pointer (&self->findings, g_array_unref);
}

void
mcp_doctor_add (McpDoctor *self,
                const char *check,
                McpFindingKind kind,
                const char *remedy,
                const char *format,
                ...)
{
  McpFinding finding = { check, kind, NULL, g_strdup (remedy) };
  va_list args;

  va_start (args, format);
  finding.detail = g_strdup_vprintf (format, args);
  va_end (args);

  g_array_append_val (self->findings, finding);
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

int
mcp_doctor_run (const char *const *argv, char **output, char **cause)
{
  g_autoptr (McpCommand) command = mcp_command_new (argv);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *errors = NULL;
  const char *last_line;

  g_object_set (command, "timeout", RUN_TIMEOUT, "max-bytes", MAX_OUTPUT, NULL);
  mcp_command_run_async (command, NULL, store_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);

  if (!mcp_command_run_finish (command, result, &error))
    {
      *output = g_strdup ("");
      *cause = g_strdup (error->message);
      return -1;
    }

  errors = g_strchomp (mcp_command_dup_output (command, MCP_COMMAND_STREAM_STDERR, NULL, NULL));
  last_line = strrchr (errors, '\n');
  *output = g_strchomp (mcp_command_dup_output (command, MCP_COMMAND_STREAM_STDOUT, NULL, NULL));

  if (mcp_command_get_signal (command) != 0)
    *cause = g_strdup (g_strsignal (mcp_command_get_signal (command)));
  else
    *cause = g_strdup (last_line != NULL ? last_line + 1 : errors);

  return mcp_command_get_exit_code (command);
}
