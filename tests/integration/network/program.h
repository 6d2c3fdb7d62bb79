/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "raw-client.h"

G_BEGIN_DECLS

/* A running mcp-glib-server, with diagnostics, that serves HTTP. */
typedef struct
{
  McpTestPeer *process;
  GPid pid;
  char *url;
  guint16 port;
} Server;

/* On a free port, unless @flags, which may be NULL, name one. */
Server server_start (const char *const *flags);
/* It has to exit 0 on SIGTERM. */
void server_stop (Server *self);
void server_clear (Server *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Server, server_clear)

G_END_DECLS
