/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-child-private.h"

#include "runtime/mcp-error.h"
#include "runtime/mcp-guard-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n-lib.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

struct _McpChild
{
  GObject parent_instance;

  /* For the message if it cannot be started. */
  char *program;
  char *cwd;
  char *path;

  McpGuard *guard; /* NULL once it has ended */
  GOutputStream *stdin_pipe;
  GInputStream *stdout_pipe;
  GInputStream *stderr_pipe;
  McpTimer patience;

  GPid pid;
  gboolean exited;
  int exit_code;
  int signal_number;
  GError *error;
};

enum
{
  SIGNAL_STARTED,
  SIGNAL_EXITED,
  SIGNAL_ENDED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (McpChild, mcp_child, G_TYPE_OBJECT)

static void
mcp_child_finalize (GObject *object)
{
  McpChild *self = MCP_CHILD (object);

  mcp_timer_stop (&self->patience);
  g_clear_pointer (&self->guard, mcp_guard_free);
  g_clear_object (&self->stdin_pipe);
  g_clear_object (&self->stdout_pipe);
  g_clear_object (&self->stderr_pipe);
  g_clear_error (&self->error);
  g_free (self->program);
  g_free (self->cwd);
  g_free (self->path);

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
  static const char *const names[] = { "started", "exited", "ended" };

  G_OBJECT_CLASS (klass)->finalize = mcp_child_finalize;

  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], MCP_TYPE_CHILD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);

  /* A child that closes its stdin must not kill us. GSocket does the same, for the same reason. */
  replace_disposition (SIGPIPE, SIG_DFL, SIG_IGN);
  /* If whoever started us ignored SIGCHLD, GLib would warn that it cannot reap the guard. */
  replace_disposition (SIGCHLD, SIG_IGN, SIG_DFL);
}

static void
mcp_child_init (McpChild *self)
{
  self->exit_code = -1;
}

/* Why it did not start */

static GError *
explain_missing_program (McpChild *self, int code)
{
  gboolean searched = strchr (self->program, '/') == NULL;
  gboolean missing = code == ENOENT || code == ENOTDIR;

  if (missing && searched)
    return g_error_new (MCP_ERROR, MCP_ERROR_NOT_FOUND,
                        "The program '%s' was not found in PATH (%s)", self->program, self->path);
  if (missing)
    return g_error_new (MCP_ERROR, MCP_ERROR_NOT_FOUND,
                        "The program '%s', or the interpreter on its first line, does not exist",
                        self->program);
  if (code == EACCES && searched)
    return g_error_new (MCP_ERROR, MCP_ERROR_DENIED,
                        "No program '%s' that may be executed was found in PATH (%s)",
                        self->program, self->path);
  if (code == EACCES)
    return g_error_new (MCP_ERROR, MCP_ERROR_DENIED, "'%s' is not an executable file",
                        self->program);
  if (code == E2BIG)
    return g_error_new (MCP_ERROR, MCP_ERROR_TOO_LARGE,
                        "Cannot run '%s': its arguments are too long. Pass long text on stdin",
                        self->program);

  return g_error_new (MCP_ERROR, MCP_ERROR_FAILED, "Cannot run '%s': %s", self->program,
                      g_strerror (code));
}

/* NULL if @report tells of no failure. */
static GError *
explain_report (McpChild *self, const GuardReport *report)
{
  int code = report->value;

  switch (report->kind)
    {
    case GUARD_REPORT_NO_PROGRAM:
      return explain_missing_program (self, code);

    case GUARD_REPORT_NO_DIRECTORY:
      if (code == ENOENT || code == ENOTDIR)
        return g_error_new (MCP_ERROR, MCP_ERROR_NOT_FOUND,
                            "Cannot run '%s': the working directory '%s' does not exist",
                            self->program, self->cwd);
      return g_error_new (MCP_ERROR, code == EACCES ? MCP_ERROR_DENIED : MCP_ERROR_FAILED,
                          "Cannot run '%s' in the working directory '%s': %s", self->program,
                          self->cwd, g_strerror (code));

    case GUARD_REPORT_NO_PROCESS:
      return g_error_new (MCP_ERROR, MCP_ERROR_OVERLOADED, "Cannot run '%s': %s", self->program,
                          g_strerror (code));

    default:
      return NULL;
    }
}

/* Running out of descriptors has a different error, or none of its own, at each step of a spawn. */
static gboolean
is_shortage (const GError *cause)
{
  static const int codes[] = { EMFILE, ENFILE, EAGAIN, ETOOMANYREFS };

  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    if (strstr (cause->message, g_strerror (codes[i])) != NULL)
      return TRUE;

  return g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_FORK);
}

/* What the guard reports */

static void
note_exit (McpChild *self)
{
  self->exited = TRUE;
  g_signal_emit (self, signals[SIGNAL_EXITED], 0);
}

static void
end (McpChild *self, void (*dispose_of_guard) (McpGuard *))
{
  mcp_timer_stop (&self->patience);
  dispose_of_guard (g_steal_pointer (&self->guard));
  g_signal_emit (self, signals[SIGNAL_ENDED], 0);
}

/* The kernel kills the child along with its guard. The rest of its group is left to us. */
static void
on_guard_died (McpChild *self)
{
  if (self->pid > 1)
    kill (-self->pid, SIGKILL);

  if (!self->exited)
    {
      if (self->pid != 0)
        self->signal_number = SIGKILL;
      else
        g_set_error (&self->error, MCP_ERROR, MCP_ERROR_FAILED,
                     "Cannot run '%s': mcp-glib-guard, which starts it, has died", self->program);
      note_exit (self);
    }

  end (self, mcp_guard_free);
}

static void
on_report (const GuardReport *report, gpointer user_data)
{
  g_autoptr (McpChild) self = g_object_ref (user_data);

  if (report == NULL)
    {
      on_guard_died (self);
      return;
    }

  switch ((GuardReportKind) report->kind)
    {
    case GUARD_REPORT_STARTED:
      self->pid = report->value;
      g_signal_emit (self, signals[SIGNAL_STARTED], 0);
      break;

    case GUARD_REPORT_EXITED:
      if (WIFEXITED (report->value))
        self->exit_code = WEXITSTATUS (report->value);
      else
        self->signal_number = WTERMSIG (report->value);
      note_exit (self);
      break;

    case GUARD_REPORT_NO_PROCESS:
    case GUARD_REPORT_NO_DIRECTORY:
    case GUARD_REPORT_NO_PROGRAM:
      self->error = explain_report (self, report);
      note_exit (self);
      break;

    case GUARD_REPORT_IDLE:
      end (self, mcp_guard_release);
      break;

    case GUARD_REPORT_GIVEN_UP:
      g_message (_ ("Process %d or one that it started outlived SIGKILL"), self->pid);
      G_GNUC_FALLTHROUGH;
    case GUARD_REPORT_LEAVING:
      end (self, mcp_guard_free);
      break;
    }
}

/* Spawning */

/* Only our end is non-blocking: programs expect theirs to block. Returns ours. */
static int
open_pipe (int *theirs, gboolean they_read)
{
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) < 0)
    return -1;

  *theirs = ends[!they_read];
  fcntl (ends[they_read], F_SETFL, O_NONBLOCK);
  return ends[they_read];
}

static void
close_all (const int *fds)
{
  for (guint i = 0; i < GUARD_N_STREAMS; i++)
    if (fds[i] >= 0)
      close (fds[i]);
}

static gboolean
open_streams (McpChild *self, gboolean null_stdin, int *theirs, GError **error)
{
  int ours[GUARD_N_STREAMS] = { -1, -1, -1 };
  int spare = -1;

  if (null_stdin)
    theirs[STDIN_FILENO] = open ("/dev/null", O_RDONLY | O_CLOEXEC);
  else
    ours[STDIN_FILENO] = open_pipe (&theirs[STDIN_FILENO], TRUE);

  /* In GLib 2.74 a new GUnixInputStream briefly needs a descriptor, and aborts without one. */
  if (theirs[STDIN_FILENO] < 0 ||
      (ours[STDOUT_FILENO] = open_pipe (&theirs[STDOUT_FILENO], FALSE)) < 0 ||
      (ours[STDERR_FILENO] = open_pipe (&theirs[STDERR_FILENO], FALSE)) < 0 ||
      (spare = fcntl (theirs[STDIN_FILENO], F_DUPFD_CLOEXEC, 0)) < 0)
    {
      int code = errno;

      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      close_all (ours);
      return FALSE;
    }

  close (spare);
  if (!null_stdin)
    self->stdin_pipe = g_unix_output_stream_new (ours[STDIN_FILENO], TRUE);
  self->stdout_pipe = g_unix_input_stream_new (ours[STDOUT_FILENO], TRUE);
  self->stderr_pipe = g_unix_input_stream_new (ours[STDERR_FILENO], TRUE);
  return TRUE;
}

static GStrv
complete_environment (const char *const *given)
{
  GStrv environment = given != NULL ? g_strdupv ((GStrv) given) : g_get_environ ();
  const char *our_path = g_getenv ("PATH");

  return g_environ_setenv (environment, "PATH", our_path != NULL ? our_path : DEFAULT_PATH, FALSE);
}

McpChild *
mcp_child_spawn (const McpChildOptions *options, GError **error)
{
  g_autoptr (McpChild) self = NULL;
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) environment = NULL;
  McpGuardProgram program;

  g_return_val_if_fail (options != NULL && options->argv != NULL, NULL);

  if (options->argv[0] == NULL || options->argv[0][0] == '\0')
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "The program's name is empty");
      return NULL;
    }

  environment = complete_environment (options->environment);
  program = (McpGuardProgram){
    .argv = options->argv,
    .environment = (const char *const *) environment,
    .cwd = options->cwd,
    .streams = { -1, -1, -1 },
    .kill_timeout = mcp_seconds_to_span (
        options->kill_timeout > 0 ? options->kill_timeout : MCP_CHILD_DEFAULT_KILL_TIMEOUT),
    .spare_survivors = options->spare_survivors,
  };

  self = g_object_new (MCP_TYPE_CHILD, NULL);
  self->program = g_strdup (options->argv[0]);
  self->cwd = g_strdup (options->cwd);
  self->path = g_strdup (g_environ_getenv (environment, "PATH"));

  if (open_streams (self, options->null_stdin, program.streams, &cause))
    self->guard = mcp_guard_start (&program, on_report, self, &cause);
  close_all (program.streams);

  if (cause != NULL)
    {
      g_set_error (error, MCP_ERROR, is_shortage (cause) ? MCP_ERROR_OVERLOADED : MCP_ERROR_FAILED,
                   "Cannot run '%s': %s", self->program, cause->message);
      return NULL;
    }

  return g_steal_pointer (&self);
}

const GError *
mcp_child_get_error (McpChild *self)
{
  return self->error;
}

gboolean
mcp_child_wait_for_start (McpChild *self, double patience, GError **error)
{
  GError *failure = self->error != NULL ? g_error_copy (self->error) : NULL;
  GuardReport report;

  if (self->pid == 0 && !self->exited && self->guard != NULL &&
      mcp_guard_peek (self->guard, mcp_seconds_to_span (patience), &report))
    failure = explain_report (self, &report);

  if (failure == NULL)
    return TRUE;

  g_propagate_error (error, failure);
  return FALSE;
}

GOutputStream *
mcp_child_get_stdin (McpChild *self)
{
  return self->stdin_pipe;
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

GPid
mcp_child_get_pid (McpChild *self)
{
  return self->pid;
}

static void
lose_patience (gpointer user_data)
{
  mcp_guard_terminate (((McpChild *) user_data)->guard);
}

void
mcp_child_terminate (McpChild *self, double patience)
{
  gint64 deadline = g_get_monotonic_time () + mcp_seconds_to_span (patience);

  if (self->guard == NULL)
    return;

  if (patience <= 0)
    mcp_guard_terminate (self->guard);
  else if (!mcp_timer_is_running (&self->patience) || deadline < self->patience.deadline)
    mcp_timer_start (&self->patience, mcp_guard_get_timers (self->guard), deadline, lose_patience,
                     self);
}

gboolean
mcp_child_has_exited (McpChild *self)
{
  return self->exited;
}

gboolean
mcp_child_has_ended (McpChild *self)
{
  return self->guard == NULL;
}

int
mcp_child_get_exit_code (McpChild *self)
{
  return self->exit_code;
}

int
mcp_child_get_signal (McpChild *self)
{
  return self->signal_number;
}

/* NULL for a signal that rarely ends a process. */
static const char *
get_signal_name (int number)
{
#define NAME(signal) [signal] = #signal
  static const char *const names[] = {
    NAME (SIGHUP),  NAME (SIGINT),  NAME (SIGQUIT), NAME (SIGILL),  NAME (SIGTRAP), NAME (SIGABRT),
    NAME (SIGBUS),  NAME (SIGFPE),  NAME (SIGKILL), NAME (SIGUSR1), NAME (SIGSEGV), NAME (SIGUSR2),
    NAME (SIGPIPE), NAME (SIGALRM), NAME (SIGTERM), NAME (SIGXCPU), NAME (SIGXFSZ), NAME (SIGSYS),
  };
#undef NAME

  return (gsize) number < G_N_ELEMENTS (names) ? names[number] : NULL;
}

char *
mcp_child_describe_status (McpChild *self)
{
  const char *name = get_signal_name (self->signal_number);

  if (!self->exited)
    return g_strdup ("is still running");
  if (self->error != NULL)
    return g_strconcat ("cannot be started: ", self->error->message, NULL);
  if (self->signal_number == 0)
    return g_strdup_printf ("exited with status %d", self->exit_code);
  if (name == NULL)
    return g_strdup_printf ("was killed by signal %d", self->signal_number);

  return g_strdup_printf ("was killed by signal %d (%s)", self->signal_number, name);
}
