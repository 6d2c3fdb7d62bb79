/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client-transport-private.h"
#include "http/client/mcp-event-reader-private.h"
#include "http/client/mcp-http-endpoint-private.h"
#include "http/upstream/mcp-connection-pool-private.h"

G_BEGIN_DECLS

/* One HTTP request to an endpoint, through its redirects and authorization, with the response read
 * as a body or as events. It has no deadline of its own, and never calls back from start(). */
typedef struct _McpFetch McpFetch;

/* What the fetches of one client share. It outlives each until that is stopped. */
typedef struct
{
  McpClientTransport *transport;
  McpHttpEndpoint *endpoint;
  GMainContext *context;
  guint renewals; /* under way */
} McpFetchContext;

typedef struct
{
  /* The headers of the final response have come. */
  void (*answered) (gpointer user_data);
  void (*event) (const char *type, const char *data, gsize length, gpointer user_data);
  /* Once. @error is in MCP_CLIENT_ERROR, and NULL after a response of any status. */
  void (*ended) (const GError *error, gpointer user_data);
} McpFetchCallbacks;

struct _McpFetch
{
  gboolean may_ask; /* the user, to log in */

  /* Of the response. */
  guint status;
  SoupMessage *message;
  gboolean is_stream;
  GString *body;
  McpEventReader events;

  /*< private >*/
  McpFetchContext *context;
  McpConnectionPool *pool;
  const McpFetchCallbacks *callbacks; /* NULL once it has ended or is stopped */
  gpointer user_data;
  const char *method;
  GUri *url;
  SoupMessageHeaders *headers;
  GBytes *content;
  McpLease lease;
  GCancellable *cancellable;
  GInputStream *stream;
  McpTimer timer;
  gboolean sent;
  gboolean renewing;
  guint redirects;
  guint renewals;
};

/* Takes over @headers. @content may be NULL. */
McpFetch *mcp_fetch_start (McpFetchContext *context,
                           McpConnectionPool *pool,
                           const char *method,
                           GUri *url,
                           SoupMessageHeaders *headers,
                           GBytes *content,
                           const McpFetchCallbacks *callbacks,
                           gpointer user_data);
/* Hangs up unless it has ended, and releases it. May be called from a callback. */
void mcp_fetch_stop (McpFetch *self);

G_END_DECLS
