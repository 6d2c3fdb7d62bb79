/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_DESCRIPTOR_FILE,     /* never waits for another process */
  MCP_DESCRIPTOR_SOCKET,   /* each call can ask not to wait */
  MCP_DESCRIPTOR_REOPENED, /* as a non-blocking description of our own */
  MCP_DESCRIPTOR_BLOCKING, /* used only as far as poll() promises */
} McpDescriptorKind;

/* I/O that never waits and never raises SIGPIPE, on a descriptor that may be shared. Setting
 * O_NONBLOCK would change it for the other processes as well, even after this one has ended. */
typedef struct
{
  McpDescriptorKind kind;
  int fd;    /* borrowed; the one to poll */
  int io_fd; /* the same, or our own */
  gboolean is_terminal;
} McpDescriptor;

void mcp_descriptor_init (McpDescriptor *self, int fd, GIOCondition direction);
void mcp_descriptor_clear (McpDescriptor *self);
/* If it is a pipe, lets it hold at least @size bytes, where the user's quota allows. */
void mcp_descriptor_widen (McpDescriptor *self, int size);

/* As read() and write(). They fail with EAGAIN, and never with EINTR. */
gssize mcp_descriptor_read (McpDescriptor *self, char *buffer, gsize length);
gssize mcp_descriptor_write (McpDescriptor *self, const char *data, gsize length);

G_END_DECLS
