/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds what a server has started. */

#include "config.h"

#include "probe/probe-run.h"

#include <unistd.h>

static gboolean
has_marker (McpProbeRun *self, const char *pid)
{
  g_autofree char *path = g_build_filename ("/proc", pid, "environ", NULL);
  g_autofree char *environment = NULL;
  gsize length;

  return g_file_get_contents (path, &environment, &length, NULL) &&
         memmem (environment, length, self->marker, strlen (self->marker)) != NULL;
}

/* The session finds those that cleared their environment, and the marker those that left it. */
char *
mcp_probe_run_list_processes (McpProbeRun *self)
{
  g_autoptr (GDir) proc = g_dir_open ("/proc", 0, NULL);
  GString *list = g_string_new (NULL);
  const char *pid;

  while (proc != NULL && (pid = g_dir_read_name (proc)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc", pid, "stat", NULL);
      g_autofree char *stat = NULL;
      char *name_end;

      /* "PID (NAME) STATE …", where NAME may hold anything. */
      if (!g_ascii_isdigit (pid[0]) || !g_file_get_contents (path, &stat, NULL, NULL) ||
          (name_end = strrchr (stat, ')')) == NULL || g_str_has_prefix (name_end, ") Z"))
        continue;

      *name_end = '\0';
      if (getsid ((GPid) g_ascii_strtoll (pid, NULL, 10)) == mcp_child_get_pid (self->child) ||
          has_marker (self, pid))
        g_string_append_printf (list, "%s%s (%s)", list->len > 0 ? ", " : "",
                                strchr (stat, '(') + 1, pid);
    }

  return g_string_free (list, list->len == 0);
}
