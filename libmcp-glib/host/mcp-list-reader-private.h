/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"

G_BEGIN_DECLS

/* Reads a server's lists: one listing of a kind at a time, and one more for all the changes that
 * come meanwhile. */
typedef struct _McpListReader McpListReader;

/* Takes @features, which is NULL with an @error. It may free the reader. */
typedef void (*McpListReaderFunc) (gpointer user_data,
                                   McpListKind kind,
                                   GPtrArray *features,
                                   const GError *error);

/* @client is open, and each listing may take @timeout. */
McpListReader *mcp_list_reader_new (McpClient *client,
                                    double timeout,
                                    McpListReaderFunc func,
                                    gpointer user_data);
void mcp_list_reader_free (McpListReader *self);

void mcp_list_reader_read (McpListReader *self, McpListKind kind);
gboolean mcp_list_reader_is_busy (McpListReader *self);

G_END_DECLS
