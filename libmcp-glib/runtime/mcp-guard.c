/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-guard-private.h"

#include "runtime/mcp-buffer-private.h"
#include "runtime/mcp-paths-private.h"
#include "runtime/mcp-watch-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Starting a guard costs as much as starting a small program, so commands in quick succession
 * share one. */
#define MAX_IDLE 16
#define IDLE_TIME (500 * G_TIME_SPAN_MILLISECOND)

struct _McpGuard
{
  int socket;
  McpWatch *watch;
  McpBuffer unsent;
  McpGuardFunc func; /* NULL while it is idle */
  gpointer user_data;

  char *origin;
  McpTimer expiry;
};

G_LOCK_DEFINE_STATIC (idle_guards);
static GQueue idle_guards;

/* A child inherits from its guard what that inherited from us, so a guard serves again only if we
 * are still the same. It also stays on its context. NULL if that cannot be told. */
static char *
describe_origin (void)
{
  char cwd[PATH_MAX];

  if (getcwd (cwd, sizeof cwd) == NULL)
    return NULL;

  return g_strdup_printf ("%p %d %u %u %u %u %s", g_main_context_get_thread_default (), getpid (),
                          getuid (), geteuid (), getgid (), getegid (), cwd);
}

static void
set_error_from_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
}

/* A failure is left for the next read to find. */
static void
send_unsent (McpGuard *self)
{
  McpBuffer *unsent = &self->unsent;

  if (unsent->length > 0)
    {
      gssize count = send (self->socket, mcp_buffer_peek (unsent), unsent->length,
                           MSG_DONTWAIT | MSG_NOSIGNAL);

      if (count >= 0 || errno != EAGAIN)
        mcp_buffer_consume (unsent, count >= 0 ? (gsize) count : unsent->length);
    }

  if (unsent->length == 0)
    mcp_buffer_clear (unsent);
  mcp_watch_set_fd (self->watch, self->socket, G_IO_IN | (unsent->length > 0 ? G_IO_OUT : 0));
}

static void
discard_idle (gpointer user_data)
{
  G_LOCK (idle_guards);
  g_queue_remove (&idle_guards, user_data);
  G_UNLOCK (idle_guards);

  mcp_guard_free (user_data);
}

static void
on_ready (gpointer user_data)
{
  McpGuard *self = user_data;
  GuardReport report;
  gssize count;

  if (self->func == NULL)
    {
      discard_idle (self);
      return;
    }

  send_unsent (self);

  count = recv (self->socket, &report, sizeof report, MSG_DONTWAIT);
  if (count >= 0 || errno != EAGAIN)
    self->func (count == sizeof report ? &report : NULL, self->user_data);
}

/* Only what a sanitizer needs, so that a child finds no secret in the environment of its parent. */
static GStrv
build_environment (void)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) ours = g_get_environ ();

  for (gsize i = 0; ours[i] != NULL; i++)
    if (ours[i][0] != '\0' && (g_str_has_prefix (ours[i] + 1, "SAN_OPTIONS=") ||
                               g_str_has_prefix (ours[i], "UBSAN_OPTIONS=")))
      g_strv_builder_add (builder, ours[i]);

  return g_strv_builder_end (builder);
}

/* With these flags and no child set-up, GLib uses posix_spawn(), which takes no longer from a large
 * process than from a small one. It reaps a subprocess whether or not anybody holds it. */
static gboolean
spawn (int socket, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_INHERIT_FDS | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autofree char *program = mcp_path_find (MCP_PATH_GUARD);
  g_auto (GStrv) environment = build_environment ();
  g_autoptr (GSubprocess) process = NULL;
  int nowhere;

  g_subprocess_launcher_take_stdin_fd (launcher, socket);

  /* Asked to silence a stream, GLib 2.74 aborts if there is no descriptor to spare. */
  if ((nowhere = open ("/dev/null", O_WRONLY | O_CLOEXEC)) < 0)
    {
      set_error_from_errno (error);
      return FALSE;
    }

  g_subprocess_launcher_take_stdout_fd (launcher, nowhere);
  g_subprocess_launcher_set_environ (launcher, environment);
  process = g_subprocess_launcher_spawn (launcher, error, program, GUARD_PROTOCOL_VERSION, NULL);
  return process != NULL;
}

static McpGuard *
mcp_guard_new (const char *origin, GError **error)
{
  McpGuard *self;
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    {
      set_error_from_errno (error);
      return NULL;
    }

  if (!spawn (ends[1], error))
    {
      close (ends[0]);
      return NULL;
    }

  self = g_new0 (McpGuard, 1);
  self->socket = ends[0];
  self->origin = g_strdup (origin);
  self->watch = mcp_watch_new (g_main_context_get_thread_default (), on_ready, self);
  return self;
}

static int
compare_origin (gconstpointer guard, gconstpointer origin)
{
  return g_strcmp0 (((const McpGuard *) guard)->origin, origin);
}

static McpGuard *
take_idle (const char *origin)
{
  McpGuard *self = NULL;
  GList *link;

  G_LOCK (idle_guards);
  link = g_queue_find_custom (&idle_guards, origin, compare_origin);
  if (link != NULL)
    {
      self = link->data;
      g_queue_delete_link (&idle_guards, link);
      mcp_timer_stop (&self->expiry);
    }
  G_UNLOCK (idle_guards);

  return self;
}

static guint
append_strings (McpBuffer *buffer, const char *const *strings)
{
  guint count = 0;

  for (; strings[count] != NULL; count++)
    mcp_buffer_append (buffer, strings[count], strlen (strings[count]) + 1);

  return count;
}

static gboolean
send_program (McpGuard *self, const McpGuardProgram *program, GError **error)
{
  GuardOrder order = { GUARD_ORDER_START, program->spare_survivors };
  union
  {
    struct cmsghdr header;
    char space[CMSG_SPACE (sizeof program->streams)];
  } control = { .space = { 0 } };
  struct iovec data[2] = { { &order, sizeof order } };
  struct msghdr message = {
    .msg_iov = data, .msg_iovlen = 2, .msg_control = &control, .msg_controllen = sizeof control
  };
  gssize count;

  append_strings (&self->unsent, (const char *[]){ program->cwd ? program->cwd : "", NULL });
  order.n_arguments = append_strings (&self->unsent, program->argv);
  order.n_variables = append_strings (&self->unsent, program->environment);
  order.size = self->unsent.length;
  order.kill_timeout = program->kill_timeout;
  data[1] = (struct iovec){ mcp_buffer_peek (&self->unsent), self->unsent.length };

  control.header.cmsg_len = CMSG_LEN (sizeof program->streams);
  control.header.cmsg_level = SOL_SOCKET;
  control.header.cmsg_type = SCM_RIGHTS;
  memcpy (CMSG_DATA (&control.header), program->streams, sizeof program->streams);

  /* The socket is empty, so it takes at least the order itself. */
  count = sendmsg (self->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0)
    {
      set_error_from_errno (error);
      return FALSE;
    }

  mcp_buffer_consume (&self->unsent, count - sizeof order);
  send_unsent (self);
  return TRUE;
}

McpGuard *
mcp_guard_start (const McpGuardProgram *program,
                 McpGuardFunc func,
                 gpointer user_data,
                 GError **error)
{
  g_autofree char *origin = describe_origin ();
  McpGuard *self;

  /* An idle one may have been killed. */
  while ((self = take_idle (origin)) != NULL && !send_program (self, program, NULL))
    mcp_guard_free (self);

  if (self == NULL)
    {
      self = mcp_guard_new (origin, error);
      if (self == NULL || !send_program (self, program, error))
        {
          g_clear_pointer (&self, mcp_guard_free);
          return NULL;
        }
    }

  self->func = func;
  self->user_data = user_data;
  return self;
}

void
mcp_guard_release (McpGuard *self)
{
  gboolean kept;

  self->func = NULL;

  G_LOCK (idle_guards);
  kept = self->origin != NULL && self->unsent.length == 0 && idle_guards.length < MAX_IDLE;
  if (kept)
    {
      mcp_timer_start (&self->expiry, mcp_guard_get_timers (self),
                       g_get_monotonic_time () + IDLE_TIME, discard_idle, self);
      g_queue_push_head (&idle_guards, self);
    }
  G_UNLOCK (idle_guards);

  if (!kept)
    mcp_guard_free (self);
}

void
mcp_guard_free (McpGuard *self)
{
  mcp_timer_stop (&self->expiry);
  mcp_watch_free (self->watch);
  close (self->socket);
  mcp_buffer_clear (&self->unsent);
  g_free (self->origin);
  g_free (self);
}

void
mcp_guard_terminate (McpGuard *self)
{
  GuardOrder order = { GUARD_ORDER_TERMINATE };

  mcp_buffer_append (&self->unsent, (const char *) &order, sizeof order);
  send_unsent (self);
}

gboolean
mcp_guard_peek (McpGuard *self, GTimeSpan patience, GuardReport *report)
{
  struct pollfd poll_fd = { self->socket, POLLIN };

  TEMP_FAILURE_RETRY (poll (&poll_fd, 1, (int) (patience / G_TIME_SPAN_MILLISECOND)));
  return recv (self->socket, report, sizeof *report, MSG_DONTWAIT | MSG_PEEK) == sizeof *report;
}

McpTimerQueue *
mcp_guard_get_timers (McpGuard *self)
{
  return mcp_watch_get_timers (self->watch);
}
