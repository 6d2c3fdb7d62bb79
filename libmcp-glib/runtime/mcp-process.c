/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-process-private.h"

#include "runtime/mcp-error.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* An orphan stays a zombie for ever in a container whose first process does not reap. */
static gboolean
is_zombie (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *stat = NULL;
  const char *after_name;

  if (!g_file_get_contents (path, &stat, NULL, NULL))
    return FALSE;

  after_name = strrchr (stat, ')');
  return after_name != NULL && g_str_has_prefix (after_name, ") Z");
}

static void
signal_group (GPid group, int number)
{
  kill (-group, number);

  /* A stopped process would not act on it. */
  if (number == SIGTERM)
    kill (-group, SIGCONT);
}

gboolean
mcp_process_signal_session (GPid session, int number)
{
  g_autoptr (GHashTable) groups = NULL;
  g_autoptr (GDir) processes = NULL;
  gboolean living = FALSE;
  const char *name;

  /* To kill(), 0 is our own group and -1 is everything. */
  g_return_val_if_fail (session > 1, FALSE);

  signal_group (session, number);

  processes = g_dir_open ("/proc", 0, NULL);
  if (processes == NULL)
    return kill (-session, 0) == 0;

  groups = g_hash_table_new (NULL, NULL);
  g_hash_table_add (groups, GINT_TO_POINTER (session));

  while ((name = g_dir_read_name (processes)) != NULL)
    {
      GPid pid = (GPid) strtol (name, NULL, 10);
      GPid group;

      if (pid <= 0 || getsid (pid) != session)
        continue;

      group = getpgid (pid);
      if (group > 1 && g_hash_table_add (groups, GINT_TO_POINTER (group)))
        signal_group (group, number);

      /* Orphans become our children if we are the first process. GLib reaps only the leader. */
      if (!is_zombie (pid))
        living = TRUE;
      else if (pid != session)
        waitpid (pid, NULL, WNOHANG);
    }

  return living;
}

const char *
mcp_process_get_signal_name (int number)
{
#define NAME(signal) [signal] = #signal
  static const char *const names[] = {
    NAME (SIGHUP),  NAME (SIGINT),  NAME (SIGQUIT), NAME (SIGILL),  NAME (SIGTRAP), NAME (SIGABRT),
    NAME (SIGBUS),  NAME (SIGFPE),  NAME (SIGKILL), NAME (SIGUSR1), NAME (SIGSEGV), NAME (SIGUSR2),
    NAME (SIGPIPE), NAME (SIGALRM), NAME (SIGTERM), NAME (SIGXCPU), NAME (SIGXFSZ), NAME (SIGSYS),
  };
#undef NAME

  return number > 0 && (gsize) number < G_N_ELEMENTS (names) ? names[number] : NULL;
}

/* Running out of descriptors has a different error, or none of its own, at each step of a spawn. */
static gboolean
is_shortage (const GError *cause)
{
  return g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_FORK) ||
         strstr (cause->message, g_strerror (EMFILE)) != NULL ||
         strstr (cause->message, g_strerror (ENFILE)) != NULL;
}

void
mcp_process_explain_failure (const GError *cause,
                             const char *program,
                             const char *cwd,
                             const char *path,
                             GError **error)
{
  gboolean searched = strchr (program, '/') == NULL;
  gboolean missing = g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT) ||
                     g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOTDIR);
  gboolean denied = g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_ACCES);

  if (cwd != NULL && !g_file_test (cwd, G_FILE_TEST_IS_DIR))
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                 "Cannot run '%s': the working directory '%s' does not exist", program, cwd);
  else if (missing && searched)
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                 "The program '%s' was not found in PATH (%s)", program, path);
  else if (missing)
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                 "The program '%s', or the interpreter on its first line, does not exist", program);
  else if (denied && searched)
    g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                 "No program '%s' that may be executed was found in PATH (%s)", program, path);
  else if (denied)
    g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "'%s' is not an executable file", program);
  else if (g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_TOO_BIG))
    g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                 "Cannot run '%s': its arguments are too long. Pass long text on stdin", program);
  else
    g_set_error (error, MCP_ERROR, is_shortage (cause) ? MCP_ERROR_OVERLOADED : MCP_ERROR_FAILED,
                 "Cannot run '%s': %s", program, cause->message);
}
