/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A TCP port on 127.0.0.1 that was free a moment ago. Where a server can, let it bind port 0. */
guint16 mcp_test_find_free_port (void);
/* Waits until 127.0.0.1 accepts connections on @port. */
void mcp_test_wait_for_port (guint16 port);

typedef struct _McpTestNginx McpTestNginx;

/* Starts nginx on a free port of 127.0.0.1 and waits until it listens. @http_config (nullable) goes
 * into its http block and @server_config into the one server block. If nginx is not installed,
 * calls mcp_test_skip_missing() and returns NULL. */
McpTestNginx *mcp_test_nginx_start (const char *http_config, const char *server_config);
guint16 mcp_test_nginx_get_port (McpTestNginx *self);
void mcp_test_nginx_stop (McpTestNginx *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTestNginx, mcp_test_nginx_stop)

G_END_DECLS
