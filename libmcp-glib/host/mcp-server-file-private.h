/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host-server.h"

G_BEGIN_DECLS

/* A host's configuration file, as servers. It is read again after each edit. */
typedef struct _McpServerFile McpServerFile;

typedef struct
{
  /* FALSE if it was not taken. */
  gboolean (*add) (gpointer user_data, McpHostServer *server);
  void (*remove) (gpointer user_data, McpHostServer *server);
  void (*problem) (gpointer user_data, const char *message);
} McpServerFileEvents;

/* Blocks for the first reading. A file that is not there has no servers yet. */
McpServerFile *mcp_server_file_new (const char *path,
                                    const McpServerFileEvents *events,
                                    gpointer user_data,
                                    GError **error);
/* Leaves its servers where they are. */
void mcp_server_file_free (McpServerFile *self);

G_END_DECLS
