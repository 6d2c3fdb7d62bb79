/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-child-private.h"

#include "runtime/mcp-error.h"
#include "runtime/mcp-orphan-guard-private.h"
#include "runtime/mcp-process-private.h"
#include "runtime/mcp-timer-private.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

/* Descendants are not our children, so their end can only be polled for. */
#define FIRST_POLL (2 * G_TIME_SPAN_MILLISECOND)
#define SLOWEST_POLL (200 * G_TIME_SPAN_MILLISECOND)

/* What outlives SIGKILL this long is stuck in the kernel, or belongs to another user. */
#define GIVE_UP_AFTER (10 * G_TIME_SPAN_SECOND)

typedef enum
{
  PHASE_RUNNING,
  PHASE_TERMINATING,
  PHASE_KILLING,
  PHASE_ENDED,
} Phase;

struct _McpChild
{
  GObject parent_instance;

  GSubprocess *subprocess;
  McpOrphanGuard *lifeline;
  GInputStream *stdout_pipe;
  GInputStream *stderr_pipe;
  GCancellable *waiting; /* NULL once the child has exited */
  GPid pid;

  Phase phase;
  gint64 phase_deadline;
  gboolean spare_survivors;
  GTimeSpan kill_timeout;
  GTimeSpan poll_interval;
  McpTimerQueue *timers;
  McpTimer timer;
};

enum
{
  SIGNAL_EXITED,
  SIGNAL_ENDED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (McpChild, mcp_child, G_TYPE_OBJECT)

static void on_timer (gpointer user_data);

static void
schedule (McpChild *self)
{
  gint64 wake_up = self->phase_deadline;

  if (mcp_child_has_exited (self))
    {
      wake_up = MIN (wake_up, g_get_monotonic_time () + self->poll_interval);
      self->poll_interval = MIN (2 * self->poll_interval, SLOWEST_POLL);
    }

  mcp_timer_start (&self->timer, self->timers, wake_up, on_timer, self);
}

/* Moves on to TERMINATING or KILLING. Returns whether anything was there to signal. */
static gboolean
escalate (McpChild *self)
{
  gboolean gently = self->phase == PHASE_RUNNING;

  self->phase = gently ? PHASE_TERMINATING : PHASE_KILLING;
  self->phase_deadline = g_get_monotonic_time () + (gently ? self->kill_timeout : GIVE_UP_AFTER);
  self->poll_interval = FIRST_POLL;
  schedule (self);

  return mcp_process_signal_session (self->pid, gently ? SIGTERM : SIGKILL);
}

static void
end (McpChild *self)
{
  self->phase = PHASE_ENDED;
  mcp_timer_stop (&self->timer);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  mcp_orphan_guard_release (self->lifeline);
  g_clear_pointer (&self->lifeline, mcp_orphan_guard_free);

  g_signal_emit (self, signals[SIGNAL_ENDED], 0);
}

/* SIGKILL is repeated, for a group that was formed while the last one was on its way. */
static gboolean
has_survivors (McpChild *self)
{
  return mcp_process_signal_session (self->pid, self->phase == PHASE_KILLING ? SIGKILL : 0);
}

static void
on_timer (gpointer user_data)
{
  g_autoptr (McpChild) self = g_object_ref (user_data);

  if (mcp_child_has_exited (self) && !has_survivors (self))
    end (self);
  else if (g_get_monotonic_time () < self->phase_deadline)
    schedule (self);
  else if (self->phase != PHASE_KILLING)
    escalate (self);
  else
    {
      g_message (_ ("Process %d or one that it started outlived SIGKILL"), self->pid);
      end (self);
    }
}

static void
on_exited (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpChild) self = NULL;
  gboolean survivors;

  /* It is cancelled when the child is finalized. */
  if (!g_subprocess_wait_finish (G_SUBPROCESS (source), result, NULL))
    return;

  self = g_object_ref (user_data);
  g_clear_object (&self->waiting);
  if (self->phase == PHASE_ENDED)
    return;

  survivors = self->phase == PHASE_RUNNING && !self->spare_survivors ? escalate (self)
                                                                     : has_survivors (self);
  g_signal_emit (self, signals[SIGNAL_EXITED], 0);

  if (survivors)
    schedule (self);
  else
    end (self);
}

static void
mcp_child_finalize (GObject *object)
{
  McpChild *self = MCP_CHILD (object);

  g_cancellable_cancel (self->waiting);
  g_clear_object (&self->waiting);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  g_clear_pointer (&self->lifeline, mcp_orphan_guard_free);
  g_clear_object (&self->stdout_pipe);
  g_clear_object (&self->stderr_pipe);
  g_clear_object (&self->subprocess);

  G_OBJECT_CLASS (mcp_child_parent_class)->finalize (object);
}

static void
replace_disposition (int number, sighandler_t unwanted, sighandler_t wanted)
{
  struct sigaction action;

  if (sigaction (number, NULL, &action) == 0 && action.sa_handler == unwanted)
    signal (number, wanted);
}

static void
mcp_child_class_init (McpChildClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_child_finalize;

  signals[SIGNAL_EXITED] = g_signal_new ("exited", MCP_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                         NULL, G_TYPE_NONE, 0);
  signals[SIGNAL_ENDED] = g_signal_new ("ended", MCP_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                        NULL, G_TYPE_NONE, 0);

  /* A child that closes its stdin must not kill us. GSocket does the same, for the same reason. */
  replace_disposition (SIGPIPE, SIG_DFL, SIG_IGN);
  /* If whoever started us ignored SIGCHLD, the kernel would discard every exit status. */
  replace_disposition (SIGCHLD, SIG_IGN, SIG_DFL);
}

static void
mcp_child_init (McpChild *self)
{
  self->phase_deadline = G_MAXINT64;
  self->poll_interval = FIRST_POLL;
}

/* Only our end is non-blocking: programs expect their output to block. */
static GInputStream *
open_output (GSubprocessLauncher *launcher,
             void (*take_fd) (GSubprocessLauncher *, int),
             GError **error)
{
  int fds[2];
  int spare[2];
  gboolean opened;

  /* In GLib 2.74 a new GUnixInputStream briefly needs a descriptor, and aborts without one. */
  if (!g_unix_open_pipe (spare, FD_CLOEXEC, error))
    return NULL;
  opened = g_unix_open_pipe (fds, FD_CLOEXEC, error);
  close (spare[0]);
  close (spare[1]);
  if (!opened)
    return NULL;

  take_fd (launcher, fds[1]);
  g_unix_set_fd_nonblocking (fds[0], TRUE, NULL);
  return g_unix_input_stream_new (fds[0], TRUE);
}

static gboolean
launch (McpChild *self, GSubprocessLauncher *launcher, const char *const *argv, GError **error)
{
  self->stdout_pipe = open_output (launcher, g_subprocess_launcher_take_stdout_fd, error);
  if (self->stdout_pipe == NULL)
    return FALSE;

  self->stderr_pipe = open_output (launcher, g_subprocess_launcher_take_stderr_fd, error);
  if (self->stderr_pipe == NULL)
    return FALSE;

  self->lifeline = mcp_orphan_guard_new (mcp_span_to_seconds (self->kill_timeout), error);
  if (self->lifeline == NULL)
    return FALSE;

  self->subprocess = mcp_orphan_guard_spawn (self->lifeline, launcher, argv, &self->pid, error);
  return self->subprocess != NULL;
}

McpChild *
mcp_child_spawn (const McpChildOptions *options, GError **error)
{
  g_autoptr (McpChild) self = NULL;
  g_autoptr (GSubprocessLauncher) launcher = NULL;
  g_autoptr (GError) cause = NULL;
  GSubprocessFlags flags = G_SUBPROCESS_FLAGS_SEARCH_PATH_FROM_ENVP;
  const char *our_path = g_getenv ("PATH");

  g_return_val_if_fail (options != NULL && options->argv != NULL, NULL);

  if (options->argv[0] == NULL || options->argv[0][0] == '\0')
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "The program's name is empty");
      return NULL;
    }

  launcher =
      g_subprocess_launcher_new (flags | (options->null_stdin ? 0 : G_SUBPROCESS_FLAGS_STDIN_PIPE));
  g_subprocess_launcher_set_cwd (launcher, options->cwd);
  if (options->environment != NULL)
    g_subprocess_launcher_set_environ (launcher, (char **) options->environment);
  /* With no PATH, GLib would search the working directory too. */
  g_subprocess_launcher_setenv (launcher, "PATH", our_path ? our_path : DEFAULT_PATH, FALSE);

  self = g_object_new (MCP_TYPE_CHILD, NULL);
  self->spare_survivors = options->spare_survivors;
  self->kill_timeout = mcp_seconds_to_span (
      options->kill_timeout > 0 ? options->kill_timeout : MCP_CHILD_DEFAULT_KILL_TIMEOUT);

  if (!launch (self, launcher, options->argv, &cause))
    {
      mcp_process_explain_failure (cause, options->argv[0], options->cwd,
                                   g_subprocess_launcher_getenv (launcher, "PATH"), error);
      return NULL;
    }

  if (!options->null_stdin)
    g_unix_set_fd_nonblocking (
        g_unix_output_stream_get_fd (G_UNIX_OUTPUT_STREAM (mcp_child_get_stdin (self))), TRUE,
        NULL);

  self->timers = mcp_timer_queue_new (g_main_context_get_thread_default ());
  self->waiting = g_cancellable_new ();
  g_subprocess_wait_async (self->subprocess, self->waiting, on_exited, self);

  return g_steal_pointer (&self);
}

GOutputStream *
mcp_child_get_stdin (McpChild *self)
{
  return g_subprocess_get_stdin_pipe (self->subprocess);
}

GInputStream *
mcp_child_get_stdout (McpChild *self)
{
  return self->stdout_pipe;
}

GInputStream *
mcp_child_get_stderr (McpChild *self)
{
  return self->stderr_pipe;
}

GSubprocess *
mcp_child_get_subprocess (McpChild *self)
{
  return self->subprocess;
}

GPid
mcp_child_get_pid (McpChild *self)
{
  return self->pid;
}

void
mcp_child_terminate (McpChild *self, double patience)
{
  if (self->phase != PHASE_RUNNING)
    return;

  if (patience <= 0)
    {
      escalate (self);
      return;
    }

  self->phase_deadline =
      MIN (self->phase_deadline, g_get_monotonic_time () + mcp_seconds_to_span (patience));
  schedule (self);
}

gboolean
mcp_child_has_exited (McpChild *self)
{
  return self->waiting == NULL;
}

gboolean
mcp_child_has_ended (McpChild *self)
{
  return self->phase == PHASE_ENDED;
}

int
mcp_child_get_exit_code (McpChild *self)
{
  if (!mcp_child_has_exited (self) || !g_subprocess_get_if_exited (self->subprocess))
    return -1;

  return g_subprocess_get_exit_status (self->subprocess);
}

int
mcp_child_get_signal (McpChild *self)
{
  if (!mcp_child_has_exited (self) || !g_subprocess_get_if_signaled (self->subprocess))
    return 0;

  return g_subprocess_get_term_sig (self->subprocess);
}

char *
mcp_child_describe_status (McpChild *self)
{
  int number = mcp_child_get_signal (self);
  const char *name = mcp_process_get_signal_name (number);

  if (!mcp_child_has_exited (self))
    return g_strdup ("is still running");
  if (number == 0)
    return g_strdup_printf ("exited with status %d", mcp_child_get_exit_code (self));
  if (name == NULL)
    return g_strdup_printf ("was killed by signal %d", number);

  return g_strdup_printf ("was killed by signal %d (%s)", number, name);
}
