/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The server's side of TLS, on a socket that never blocks. GTlsServerConnection runs each handshake
 * on one of ten threads that the whole process shares, for as long as the client cares to take. */
typedef struct _McpTls McpTls;

/* The socket @fd stays the caller's. */
McpTls *mcp_tls_new (int fd, GTlsCertificate *certificate, GError **error);
void mcp_tls_free (McpTls *self);

/* These three fail with G_IO_ERROR_WOULD_BLOCK when they have to be called again later. */
gboolean mcp_tls_handshake (McpTls *self, GError **error);
gssize mcp_tls_read (McpTls *self, char *data, gsize size, GError **error);
gssize mcp_tls_write (McpTls *self, const char *data, gsize length, GError **error);

/* Whether a handshake that would block waits to write, rather than to read. */
gboolean mcp_tls_wants_to_write (McpTls *self);
/* Tells the client that no more follows, if that can be done at once. */
void mcp_tls_end_output (McpTls *self);

G_END_DECLS
