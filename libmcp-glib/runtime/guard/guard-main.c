/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* mcp-glib-guard starts a child for the library, and sees to it that nothing of it is left.
 *
 * It is a process of its own for three reasons. Changing to a working directory and searching PATH
 * can wait for ever on a dead mount. As a subreaper it inherits every orphan, so it knows exactly
 * which processes stem from its child, even those that have left the session. And it is still there
 * when the library's process has been killed.
 *
 * It uses only the C library, so that it starts and forks quickly. */

#include "config.h"

#include "guard-descendants.h"
#include "guard-protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LIBRARY STDIN_FILENO

#define MILLISECOND ((int64_t) 1000)
#define NEVER INT64_MAX

/* The end of a descendant whose parent lives on can only be polled for. */
#define FIRST_POLL (2 * MILLISECOND)
#define SLOWEST_POLL (200 * MILLISECOND)

/* What outlives SIGKILL this long is stuck in the kernel, or belongs to another user. */
#define GIVE_UP_AFTER (10000 * MILLISECOND)

typedef enum
{
  PHASE_RUNNING,
  PHASE_TERMINATING,
  PHASE_KILLING,
} Phase;

typedef struct
{
  GuardOrder order;
  int streams[GUARD_N_STREAMS];
  char *strings;
  char **pointers; /* the directory, the arguments, NULL, the environment, NULL */
} Program;

typedef struct
{
  pid_t pid;
  int start_pipe; /* closed by a successful exec, and -1 once it is read */
  bool failed;
  bool exited;
  bool spare_survivors;
  int64_t kill_timeout;

  Phase phase;
  pid_t session; /* the one that is being ended, or 0 for all descendants */
  int64_t phase_deadline;
  int64_t next_poll;
  int64_t poll_interval;
} Child;

static int64_t
get_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 * MILLISECOND + now.tv_nsec / 1000;
}

static void
report (GuardReportKind kind, int value)
{
  GuardReport message = { kind, value };

  send (LIBRARY, &message, sizeof message, MSG_NOSIGNAL);
}

/* Receiving orders */

static bool
receive_all (void *buffer, size_t size)
{
  for (ssize_t count = 0; size > 0; buffer = (char *) buffer + count, size -= count)
    if ((count = TEMP_FAILURE_RETRY (recv (LIBRARY, buffer, size, 0))) <= 0)
      return false;

  return true;
}

static bool
receive_order (Program *program)
{
  union
  {
    struct cmsghdr header;
    char space[CMSG_SPACE (sizeof program->streams)];
  } control;
  struct iovec data = { &program->order, sizeof program->order };
  struct msghdr message = {
    .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control
  };
  ssize_t count = TEMP_FAILURE_RETRY (recvmsg (LIBRARY, &message, MSG_CMSG_CLOEXEC));

  if (count <= 0 || !receive_all ((char *) data.iov_base + count, data.iov_len - count))
    return false;
  if (program->order.kind != GUARD_ORDER_START)
    return true;
  if (message.msg_controllen == 0 || control.header.cmsg_len != CMSG_LEN (sizeof program->streams))
    return false;

  memcpy (program->streams, CMSG_DATA (&control.header), sizeof program->streams);
  return true;
}

static void
program_clear (Program *program)
{
  for (int i = 0; i < GUARD_N_STREAMS; i++)
    close (program->streams[i]);
  free (program->strings);
  free (program->pointers);
}

static bool
receive_program (Program *program)
{
  const GuardOrder *order = &program->order;
  size_t n_pointers;
  char *string;

  /* An order to terminate can cross the news that the last child has ended. */
  do
    if (!receive_order (program))
      return false;
  while (order->kind != GUARD_ORDER_START);

  n_pointers = (size_t) order->n_arguments + order->n_variables + 3;
  program->strings = string = malloc (order->size);
  program->pointers = calloc (n_pointers, sizeof (char *));
  if (string == NULL || program->pointers == NULL || !receive_all (string, order->size))
    {
      program_clear (program);
      return false;
    }

  for (size_t i = 0; i < n_pointers - 1; i++)
    if (i != order->n_arguments + 1)
      {
        program->pointers[i] = string;
        string += strlen (string) + 1;
      }

  return true;
}

/* Starting */

static _Noreturn void
become (const Program *program, int start_pipe)
{
  const char *directory = program->pointers[0];
  char **arguments = program->pointers + 1;
  GuardReport failure = { GUARD_REPORT_NO_DIRECTORY };
  sigset_t none;

  setsid ();
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);

  for (int i = 0; i < GUARD_N_STREAMS; i++)
    dup2 (program->streams[i], i);

  if (*directory == '\0' || chdir (directory) == 0)
    {
      failure.kind = GUARD_REPORT_NO_PROGRAM;
      environ = arguments + program->order.n_arguments + 1;
      execvp (arguments[0], arguments);
    }

  failure.value = errno;
  _exit (write (start_pipe, &failure, sizeof failure) < 0 ? 126 : 127);
}

/* Not vfork() or posix_spawn(), which would hold us for as long as a dead mount holds the child. */
static void
start (Child *child, const Program *program)
{
  int ends[2] = { -1, -1 };

  *child = (Child){
    .pid = pipe2 (ends, O_CLOEXEC) == 0 ? fork () : -1,
    .spare_survivors = program->order.spare_survivors,
    .kill_timeout = program->order.kill_timeout,
    .next_poll = NEVER,
  };

  if (child->pid == 0)
    become (program, ends[1]);

  if (child->pid < 0)
    {
      report (GUARD_REPORT_NO_PROCESS, errno);
      close (ends[0]);
    }

  child->start_pipe = ends[0];
  close (ends[1]);
}

static void
report_start (Child *child)
{
  GuardReport failure = { 0 };

  if (child->start_pipe < 0)
    return;

  child->failed = read (child->start_pipe, &failure, sizeof failure) == sizeof failure;
  if (child->failed)
    report (failure.kind, failure.value);
  else
    report (GUARD_REPORT_STARTED, child->pid);

  close (child->start_pipe);
  child->start_pipe = -1;
}

/* Ending */

static void
enter_phase (Child *child, Phase phase)
{
  int64_t now = get_time ();

  child->phase = phase;
  child->phase_deadline = now + (phase == PHASE_KILLING ? GIVE_UP_AFTER : child->kill_timeout);
  child->poll_interval = FIRST_POLL;
  child->next_poll = now + (phase == PHASE_KILLING ? 0 : FIRST_POLL);
}

static void
terminate (Child *child, pid_t session)
{
  if (child->phase != PHASE_RUNNING)
    return;

  child->session = session;
  enter_phase (child, PHASE_TERMINATING);
  guard_signal_descendants (session, SIGTERM);
}

/* Returns whether any child is left, our own or an orphan. */
static bool
reap (Child *child)
{
  int status;
  pid_t pid;

  while ((pid = waitpid (-1, &status, WNOHANG | __WALL)) > 0)
    if (pid == child->pid && !child->exited)
      {
        child->exited = true;
        report_start (child);
        if (!child->failed)
          report (GUARD_REPORT_EXITED, status);
      }

  return pid == 0;
}

/* SIGKILL is repeated, for a group that was formed while the last one was on its way. */
static bool
has_survivors (Child *child)
{
  bool living =
      guard_signal_descendants (child->session, child->phase == PHASE_KILLING ? SIGKILL : 0);

  child->poll_interval = MIN (2 * child->poll_interval, SLOWEST_POLL);
  child->next_poll = MIN (get_time () + child->poll_interval, child->phase_deadline);
  return living || child->session == 0;
}

static int
get_poll_timeout (const Child *child)
{
  if (child->next_poll == NEVER)
    return -1;

  return (int) MAX ((child->next_poll - get_time () + MILLISECOND - 1) / MILLISECOND, 0);
}

/* Returns the last report. */
static GuardReportKind
supervise (Child *child, int signals)
{
  int library = LIBRARY;

  for (;;)
    {
      struct pollfd fds[] = { { child->start_pipe, POLLIN },
                              { signals, POLLIN },
                              { library, POLLIN } };
      struct signalfd_siginfo info;
      GuardOrder order;

      poll (fds, sizeof fds / sizeof *fds, get_poll_timeout (child));

      if (fds[0].revents != 0)
        report_start (child);

      if (fds[1].revents != 0 && read (signals, &info, sizeof info) > 0 && !reap (child))
        return GUARD_REPORT_IDLE;

      /* A child that finished by itself takes along only its session, and so leaves its daemons. */
      if (child->exited && !child->spare_survivors)
        terminate (child, child->pid);

      if (fds[2].revents != 0)
        {
          if (!receive_all (&order, sizeof order))
            library = -1;
          terminate (child, 0);
        }

      if (get_time () < child->next_poll)
        continue;
      if (!has_survivors (child))
        return reap (child) ? GUARD_REPORT_LEAVING : GUARD_REPORT_IDLE;

      if (get_time () < child->phase_deadline)
        continue;
      if (child->phase == PHASE_KILLING)
        return GUARD_REPORT_GIVEN_UP;
      enter_phase (child, PHASE_KILLING);
    }
}

static void
close_inherited_descriptors (void)
{
#ifdef HAVE_CLOSEFROM
  closefrom (STDERR_FILENO + 1);
#else
  for (long fd = sysconf (_SC_OPEN_MAX) - 1; fd > STDERR_FILENO; fd--)
    close ((int) fd);
#endif
}

/* Returns a descriptor for SIGCHLD. All other signals stay blocked, since those that are meant for
 * the library's process must not take us first. */
static int
set_up_signals (void)
{
  sigset_t set;

  sigfillset (&set);
  sigprocmask (SIG_SETMASK, &set, NULL);

  /* Ignored signals survive an exec, so a child would inherit those of the library's process. */
  for (int number = 1; number < NSIG; number++)
    {
      struct sigaction action;

      if (sigaction (number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal (number, SIG_DFL);
    }

  sigemptyset (&set);
  sigaddset (&set, SIGCHLD);
  return signalfd (-1, &set, SFD_CLOEXEC);
}

int
main (int argc, char **argv)
{
  GuardReportKind last = GUARD_REPORT_IDLE;
  Program program;
  int signals;

  if (argc != 2 || strcmp (argv[1], GUARD_PROTOCOL_VERSION) != 0)
    {
      fputs ("This program is a part of libmcp-glib, and is not run by hand\n", stderr);
      return EXIT_FAILURE;
    }

  /* In a session of its own, it survives a signal to the whole group of the library's process. */
  setsid ();
  close_inherited_descriptors ();
  signals = set_up_signals ();
  if (signals < 0 || prctl (PR_SET_CHILD_SUBREAPER, 1) < 0)
    return EXIT_FAILURE;

  while (last == GUARD_REPORT_IDLE && receive_program (&program))
    {
      Child child;

      start (&child, &program);
      program_clear (&program);
      if (child.pid > 0)
        last = supervise (&child, signals);
      report (last, 0);
    }

  return EXIT_SUCCESS;
}
