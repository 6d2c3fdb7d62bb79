/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client-transport-private.h"
#include "runtime/mcp-child-private.h"

G_BEGIN_DECLS

#define MCP_TYPE_CLIENT_STREAM_TRANSPORT (mcp_client_stream_transport_get_type ())

/* One message to a line, on a stream that was given or on the pipes of a child. */
G_DECLARE_FINAL_TYPE (McpClientStreamTransport,
                      mcp_client_stream_transport,
                      MCP,
                      CLIENT_STREAM_TRANSPORT,
                      McpClientTransport)

McpClientTransport *mcp_client_stream_transport_new (GIOStream *stream);
/* Gets a stream that takes time to open, as the pointer of @task. */
typedef void (*McpStreamOpener) (const char *name, GTask *task);

McpClientTransport *mcp_client_stream_transport_new_for_opener (McpStreamOpener opener,
                                                                const char *name);
McpClientTransport *mcp_client_stream_transport_new_for_server (McpServer *server);
McpClientTransport *mcp_client_stream_transport_new_for_command (const char *const *argv,
                                                                 const char *const *envp,
                                                                 const char *cwd);

/* Both are NULL if no child was started. */
McpChild *mcp_client_stream_transport_get_child (McpClientStreamTransport *self);
char *mcp_client_stream_transport_dup_stderr_tail (McpClientStreamTransport *self);

G_END_DECLS
