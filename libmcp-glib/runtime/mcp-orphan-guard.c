/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-orphan-guard-private.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct _McpOrphanGuard
{
  int ours;
  int theirs; /* the watcher's end; we keep a copy until the child is spawned */
};

/* PR_SET_PDEATHSIG would reach only the direct child, and fires when the spawning thread ends.
 * The watcher is a shell because a fork of ourselves would pin a copy of our memory, and a helper
 * program would have to be found. $1 is the time from TERM to KILL in tenths of a second. */
static const char watcher_script[] =
    "read -r session && [ \"$session\" -gt 1 ] || exit\n"
    "read -r released && exit\n"
    "living () {\n"
    "  cat /proc/[0-9]*/stat | sed -n \"s/.*) [^Z] [0-9]* \\([0-9]*\\) $session [^)]*$/-\\1/p\"\n"
    "}\n"
    "signal () { kill -s $1 -- $({ echo -$session; living; } | sort -u); }\n"
    "signal TERM\n"
    "tenths=$1\n"
    "while [ $tenths -gt 0 ]; do\n"
    "  [ -n \"$(living)\" ] || exit\n"
    "  pause=$((tenths > 3 ? 3 : tenths))\n"
    "  sleep 0.$pause\n"
    "  tenths=$((tenths - pause))\n"
    "done\n"
    "signal KILL\n";

/* Runs between fork and exec, so it may only make async-signal-safe calls. Ignored signals and
 * the signal mask would both survive the exec. */
static void
start_session (gpointer user_data)
{
  struct sigaction action = { .sa_handler = SIG_DFL };
  sigset_t none;

  setsid ();

  for (int number = 1; number < NSIG; number++)
    sigaction (number, &action, NULL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

/* The child gives its own pid to the watcher, so it never runs unwatched. It gives it to us as
 * well, because g_subprocess_get_identifier() is NULL as soon as a quick child has been reaped. */
static void
start_watched_session (gpointer user_data)
{
  McpOrphanGuard *self = user_data;
  GPid pid = getpid ();
  char line[16];
  char *digits = line + sizeof line;

  start_session (NULL);

  *--digits = '\n';
  for (GPid rest = pid; rest > 0; rest /= 10)
    *--digits = (char) ('0' + rest % 10);

  send (self->ours, digits, line + sizeof line - digits, MSG_NOSIGNAL);
  send (self->theirs, &pid, sizeof pid, MSG_NOSIGNAL);
}

static gboolean
spawn_watcher (int input, double kill_timeout, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = NULL;
  g_autoptr (GSubprocess) watcher = NULL;
  g_autofree char *tenths = g_strdup_printf ("%d", (int) CLAMP (kill_timeout * 10, 1, 1e9));
  g_autofree char *path = g_strconcat ("PATH=/usr/bin:/bin:", g_getenv ("PATH"), NULL);
  char *environment[] = { path, NULL };

  launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE |
                                        G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_subprocess_launcher_take_stdin_fd (launcher, input);
  g_subprocess_launcher_set_environ (launcher, environment);
  g_subprocess_launcher_set_cwd (launcher, "/");
  /* In a session of its own, it survives a signal to our whole process group. */
  g_subprocess_launcher_set_child_setup (launcher, start_session, NULL, NULL);

  /* GLib reaps a subprocess whether or not anybody holds it. */
  watcher = g_subprocess_launcher_spawn (launcher, error, "/bin/sh", "-c", watcher_script,
                                         "mcp-glib-lifeline", tenths, NULL);
  return watcher != NULL;
}

static void
set_error_from_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
}

McpOrphanGuard *
mcp_orphan_guard_new (double kill_timeout, GError **error)
{
  g_autoptr (McpOrphanGuard) self = NULL;
  int fds[2];
  int input;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
    {
      set_error_from_errno (error);
      return NULL;
    }

  self = g_new (McpOrphanGuard, 1);
  self->ours = fds[0];
  self->theirs = fds[1];

  input = fcntl (self->theirs, F_DUPFD_CLOEXEC, 3);
  if (input < 0)
    {
      set_error_from_errno (error);
      return NULL;
    }

  return spawn_watcher (input, kill_timeout, error) ? g_steal_pointer (&self) : NULL;
}

void
mcp_orphan_guard_free (McpOrphanGuard *self)
{
  if (self->theirs >= 0)
    close (self->theirs);
  close (self->ours);
  g_free (self);
}

GSubprocess *
mcp_orphan_guard_spawn (McpOrphanGuard *self,
                        GSubprocessLauncher *launcher,
                        const char *const *argv,
                        GPid *session,
                        GError **error)
{
  g_autoptr (GSubprocess) subprocess = NULL;

  g_subprocess_launcher_set_child_setup (launcher, start_watched_session, self, NULL);
  subprocess = g_subprocess_launcher_spawnv (launcher, argv, error);

  close (self->theirs);
  self->theirs = -1;

  if (subprocess == NULL)
    {
      mcp_orphan_guard_release (self);
      return NULL;
    }

  if (recv (self->ours, session, sizeof *session, MSG_DONTWAIT) != sizeof *session)
    {
      g_subprocess_force_exit (subprocess);
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "It died while starting");
      return NULL;
    }

  return g_steal_pointer (&subprocess);
}

void
mcp_orphan_guard_release (McpOrphanGuard *self)
{
  send (self->ours, "\n", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}
