/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "mcp-version.h"

G_BEGIN_DECLS

/* A bounded set of connections with a first-come queue.
 *
 * Each connection is a SoupSession of its own, so that libsoup never queues a message. In 3.2 a
 * message that it queues ignores cancellation until a slot frees, and it queues not only at its
 * limits but behind any connection to the same host that is still being made. */
typedef struct
{
  guint max_connections;
  gboolean use_proxy;
  GTlsDatabase *tls_database; /* NULL for the system's */

  guint n_busy;
  GQueue idle;    /* most recently used first */
  GQueue waiting; /* McpLease */
  gboolean granting;

  GQueue handshaking; /* McpLease that has a turn */
  GQueue held;        /* McpLease that waits for one */
} McpConnectionPool;

typedef void (*McpLeaseFunc) (SoupSession *session, gpointer user_data);

/* Embedded in its owner. All zeroes is a lease that neither waits nor holds. */
typedef struct
{
  GList link;
  GQueue *queue; /* the one that @link is in, if any */
  GUri *url;
  struct _McpConnection *connection;
  McpLeaseFunc func;
  gpointer user_data;
} McpLease;

/* Calls @func, perhaps at once, with a session that is free for the origin of @url, which must
 * stay valid until then. */
void mcp_connection_pool_acquire (McpConnectionPool *self,
                                  McpLease *lease,
                                  GUri *url,
                                  McpLeaseFunc func,
                                  gpointer user_data);

/* Calls @func, perhaps at once, when the lease that is held may send its message.
 *
 * Each TLS handshake occupies one of the ten threads that GIO shares with name look-ups, files and
 * all other handshakes. So an origin gets only a few at a time, and more as it completes them. */
void mcp_connection_pool_await_turn (McpConnectionPool *self, McpLease *lease, McpLeaseFunc func);
/* The message of @lease has a connection. */
void mcp_connection_pool_end_turn (McpConnectionPool *self, McpLease *lease);

/* The last socket that the lease's session connected, or NULL. */
GSocket *mcp_lease_get_socket (McpLease *lease);

/* Stops waiting or holding. Unless @reusable, the session is dropped, so that whatever it is
 * still busy with cannot delay the next lease. */
void mcp_connection_pool_release (McpConnectionPool *self, McpLease *lease, gboolean reusable);

void mcp_connection_pool_close_idle (McpConnectionPool *self);

G_END_DECLS
