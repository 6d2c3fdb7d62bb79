/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/mcp-descriptor-private.h"

/* POLLOUT promises a terminal far less room than a pipe. */
#define TERMINAL_ROOM 64

static gboolean
can_reopen (int fd, const struct stat *status, int access_mode)
{
  int mode = fcntl (fd, F_GETFL) & O_ACCMODE;
  unsigned int number;

  if (mode != O_RDWR && mode != access_mode)
    return FALSE;

  /* Opening the master of a pseudo-terminal again would make a new terminal. */
  return S_ISFIFO (status->st_mode) || (isatty (fd) && ioctl (fd, TIOCGPTN, &number) < 0);
}

void
mcp_descriptor_init (McpDescriptor *self, int fd, GIOCondition direction)
{
  int access_mode = direction == G_IO_IN ? O_RDONLY : O_WRONLY;
  struct stat status;

  *self = (McpDescriptor){ MCP_DESCRIPTOR_BLOCKING, fd, fd, isatty (fd) };

  if (fstat (fd, &status) < 0)
    return;

  if (S_ISREG (status.st_mode))
    self->kind = MCP_DESCRIPTOR_FILE;
  else if (S_ISSOCK (status.st_mode))
    self->kind = MCP_DESCRIPTOR_SOCKET;
  else if (can_reopen (fd, &status, access_mode))
    {
      /* Also if it is non-blocking now: whoever shares it can change that. */
      g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
      int own = open (path, access_mode | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);

      if (own >= 0)
        *self = (McpDescriptor){ MCP_DESCRIPTOR_REOPENED, fd, own };
    }
}

void
mcp_descriptor_clear (McpDescriptor *self)
{
  if (self->io_fd != self->fd)
    close (self->io_fd);
  self->fd = self->io_fd = -1;
}

void
mcp_descriptor_widen (McpDescriptor *self, int size)
{
  int current = fcntl (self->fd, F_GETPIPE_SZ);

  if (current >= 0 && current < size)
    fcntl (self->fd, F_SETPIPE_SZ, size);
}

static gboolean
would_wait (McpDescriptor *self, short events)
{
  struct pollfd poll_fd = { self->fd, events, 0 };

  if (self->kind != MCP_DESCRIPTOR_BLOCKING || TEMP_FAILURE_RETRY (poll (&poll_fd, 1, 0)) != 0)
    return FALSE;

  errno = EAGAIN;
  return TRUE;
}

gssize
mcp_descriptor_read (McpDescriptor *self, char *buffer, gsize length)
{
  if (self->kind == MCP_DESCRIPTOR_SOCKET)
    return TEMP_FAILURE_RETRY (recv (self->io_fd, buffer, length, MSG_DONTWAIT));
  if (would_wait (self, POLLIN))
    return -1;
  return TEMP_FAILURE_RETRY (read (self->io_fd, buffer, length));
}

/* What the process does with SIGPIPE is not a library's to change, so the signal is blocked for
 * the one call and taken off the thread if the call raised it. */
static gssize
write_without_sigpipe (int fd, const char *data, gsize length)
{
  sigset_t sigpipe, previous;
  gssize written;
  int saved_errno;

  sigemptyset (&sigpipe);
  sigaddset (&sigpipe, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &sigpipe, &previous);

  written = TEMP_FAILURE_RETRY (write (fd, data, length));
  saved_errno = errno;
  if (written < 0 ? saved_errno == EPIPE : (gsize) written < length)
    TEMP_FAILURE_RETRY (sigtimedwait (&sigpipe, NULL, &(struct timespec){ 0 }));

  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  errno = saved_errno;
  return written;
}

gssize
mcp_descriptor_write (McpDescriptor *self, const char *data, gsize length)
{
  switch (self->kind)
    {
    case MCP_DESCRIPTOR_FILE:
      return TEMP_FAILURE_RETRY (write (self->io_fd, data, length));
    case MCP_DESCRIPTOR_SOCKET:
      return TEMP_FAILURE_RETRY (send (self->io_fd, data, length, MSG_DONTWAIT | MSG_NOSIGNAL));
    case MCP_DESCRIPTOR_REOPENED:
      return write_without_sigpipe (self->io_fd, data, length);
    case MCP_DESCRIPTOR_BLOCKING:
      if (would_wait (self, POLLOUT))
        return -1;
      return write_without_sigpipe (self->io_fd, data,
                                    MIN (length, self->is_terminal ? TERMINAL_ROOM : PIPE_BUF));
    default:
      g_assert_not_reached ();
    }
}
