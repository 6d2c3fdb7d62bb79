/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "http/common/mcp-host-policy-private.h"

G_BEGIN_DECLS

/* A bounded set of outgoing connections, with a first-come queue. It belongs to the thread-default
 * main context of its creation. */
typedef struct _McpConnectionPool McpConnectionPool;

/* One request's claim on a connection, from joining the queue until it is released. */
typedef struct _McpLease McpLease;

/* The lease may be released from either. */
typedef struct
{
  /* The wait in the queue is over, and connecting begins. */
  void (*admitted) (gpointer user_data);
  /* One of @session and @error is NULL. */
  void (*connected) (SoupSession *session, const GError *error, gpointer user_data);
} McpLeaseCallbacks;

McpConnectionPool *mcp_connection_pool_new (guint max_connections);
/* Closes the idle connections. Every lease has to be released first. */
void mcp_connection_pool_free (McpConnectionPool *self);

GMainContext *mcp_connection_pool_get_context (McpConnectionPool *self);
guint mcp_connection_pool_get_n_waiting (McpConnectionPool *self);
guint mcp_connection_pool_get_max_connections (McpConnectionPool *self);
void mcp_connection_pool_set_max_connections (McpConnectionPool *self, guint max_connections);
/* NULL stands for the system's. */
GTlsDatabase *mcp_connection_pool_get_tls_database (McpConnectionPool *self);
void mcp_connection_pool_set_tls_database (McpConnectionPool *self, GTlsDatabase *database);

/* Closes the idle connections. The leases that still wait will never be called back. */
void mcp_connection_pool_clear (McpConnectionPool *self);

/* @policy may be NULL. */
McpLease *mcp_lease_new (McpConnectionPool *pool,
                         GUri *url,
                         McpHostPolicy *policy,
                         const McpLeaseCallbacks *callbacks,
                         gpointer user_data);
/* Joins the queue, and may call back at once. */
void mcp_lease_request (McpLease *self);
/* Frees the lease. Unless @reusable, its connection is hung up. */
void mcp_lease_release (McpLease *self, gboolean reusable);

G_END_DECLS
