/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "http/common/mcp-host-policy-private.h"

G_BEGIN_DECLS

#define MCP_TYPE_ORIGIN_CONNECTION (mcp_origin_connection_get_type ())

/* One connection to one origin, for one request at a time.
 *
 * Each is a SoupSession of its own, so that libsoup never queues a message. In 3.2 a message that
 * it queues ignores cancellation until a slot frees, and it queues not only at its limits but
 * behind any connection to the same host that is still being made. */
G_DECLARE_FINAL_TYPE (McpOriginConnection, mcp_origin_connection, MCP, ORIGIN_CONNECTION, GObject)

/* @policy and @tls_database may be NULL. */
McpOriginConnection *mcp_origin_connection_new (GUri *url,
                                                McpHostPolicy *policy,
                                                GTlsDatabase *tls_database);

/* Looks up the host and, for https, connects and shakes hands. All that happens on a thread of its
 * own, since a look-up blocks and glib-networking 2.74 reads all of the system's certificates for
 * every connection. After mcp_origin_connection_hang_up(), the callback tells when the thread has
 * ended. */
void mcp_origin_connection_open_async (McpOriginConnection *self,
                                       GAsyncReadyCallback callback,
                                       gpointer user_data);
gboolean mcp_origin_connection_open_finish (McpOriginConnection *self,
                                            GAsyncResult *result,
                                            GError **error);

SoupSession *mcp_origin_connection_get_session (McpOriginConnection *self);

/* Whether it leads to @origin, at an address that was checked against @policy. */
gboolean mcp_origin_connection_serves (McpOriginConnection *self,
                                       const char *origin,
                                       McpHostPolicy *policy);
/* Between two requests: whether either side has closed it. */
gboolean mcp_origin_connection_is_closed (McpOriginConnection *self);
/* Stops opening it, or tells the peer at once that it has ended. */
void mcp_origin_connection_hang_up (McpOriginConnection *self);

G_END_DECLS
