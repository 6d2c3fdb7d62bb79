/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* An accept loop on the thread-default main context. Unlike GSocketService it backs off when
 * descriptors run out, and keeps its connections far enough below the process's limit that tools
 * can still open files and start children. */
typedef struct _McpAcceptor McpAcceptor;

typedef struct
{
  /* The connection counts against the limit until its last reference is dropped. */
  void (*accepted) (GSocketConnection *connection, gpointer user_data);
  /* At the limit: closes a connection that can be spared, if there is one. Optional. */
  gboolean (*make_room) (gpointer user_data);
  /* What to send to a connection that is refused for @reason, or NULL. Optional. */
  char *(*describe_refusal) (const char *reason, gpointer user_data);
} McpAcceptorCallbacks;

/* Takes a socket that already listens. On a Unix socket, only the same user is let in. */
MCP_PRIVATE_API
McpAcceptor *mcp_acceptor_new (GSocket *socket,
                               guint max_connections,
                               const McpAcceptorCallbacks *callbacks,
                               gpointer user_data);
/* Before a TCP socket is closed: accepts the clients that have connected, whom closing would reset,
 * and lets no more connect. */
MCP_PRIVATE_API
void mcp_acceptor_accept_last (McpAcceptor *self);
/* Stops accepting and drops the socket. Connections stay. May be called from accepted(). */
MCP_PRIVATE_API
void mcp_acceptor_free (McpAcceptor *self);

MCP_PRIVATE_API
GSocket *mcp_socket_listen (GSocketAddress *address, GError **error);
/* Listens at @path, for the owner only, in place of a socket file that nobody serves. The file is
 * removed with the socket's last reference. */
MCP_PRIVATE_API
GSocket *mcp_socket_listen_unix (const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpAcceptor, mcp_acceptor_free)

G_END_DECLS
