/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/client/mcp-fetch-private.h"

G_BEGIN_DECLS

#define MCP_TYPE_HTTP_TRANSPORT (mcp_http_transport_get_type ())

G_DECLARE_FINAL_TYPE (McpHttpTransport, mcp_http_transport, MCP, HTTP_TRANSPORT, McpClientTransport)

typedef enum
{
  MCP_ERRAND_REQUEST,  /* a POST whose reply the client waits for */
  MCP_ERRAND_NOTICE,   /* a POST that only has to arrive */
  MCP_ERRAND_LISTEN,   /* the GET for the messages of a session that belong to no request */
  MCP_ERRAND_OLD_SSE,  /* the GET that carries all replies in the HTTP+SSE transport */
  MCP_ERRAND_FAREWELL, /* the DELETE that ends a session */
} McpErrandKind;

/* One message or stream, through all the HTTP requests that it takes. */
typedef struct
{
  McpHttpTransport *transport; /* NULL once it is over */
  McpErrandKind kind;
  GList link;
  gint64 id;
  McpRevision revision;
  char *session;
  SoupMessageHeaders *headers;
  GBytes *content;
  gboolean is_initialize;
  gboolean unattended;
  gboolean goes_alone; /* later errands wait until the server has answered this one */

  McpFetch *fetch;
  McpTimer timer;
  gint64 started;
  gboolean was_streaming;
  gboolean has_reply;
  char *last_event_id;
  double retry_seconds; /* negative unless the server named it */
  guint setbacks;
} McpErrand;

struct _McpHttpTransport
{
  McpClientTransport parent_instance;

  McpFetchContext fetching;
  /* Two pools, so that an answer or a cancellation never waits behind the calls that need it. */
  McpConnectionPool call_pool;
  McpConnectionPool control_pool;

  GQueue errands;
  GQueue unstarted;
  GHashTable *requests; /* id → McpErrand */
  McpErrand *gate;      /* the errand that goes alone */

  McpRevision revision;
  char *session;
  gboolean listening;
  McpErrand *refused_initialize; /* while HTTP+SSE is tried */
  GUri *post_url;                /* only with HTTP+SSE */

  gboolean closing;
  McpTimer close_timer;
};

/* mcp-http-transport.c */

McpClientTransport *mcp_http_transport_new (McpHttpEndpoint *endpoint);
/* Lets the errands behind @errand go, if they wait for it. */
void mcp_http_transport_open_gate (McpHttpTransport *self, McpErrand *errand);
/* Ends an errand, which may free it. */
void mcp_http_transport_remove (McpHttpTransport *self, McpErrand *errand);
/* Forgets the session, and tells the client. */
void mcp_http_transport_expire (McpHttpTransport *self);

/* mcp-errand.c */

/* The errand belongs to @transport. */
McpErrand *mcp_errand_new (McpHttpTransport *transport, McpErrandKind kind);
void mcp_errand_unref (McpErrand *self);
void mcp_errand_start (McpErrand *self);
void mcp_errand_start_timer (McpErrand *self, double seconds, McpTimerFunc func);
/* Ends it after @seconds at the latest. */
void mcp_errand_limit (McpErrand *self, double seconds);

/* mcp-errand-outcome.c */

void mcp_errand_deliver (McpErrand *self, const char *text, gsize length);
void mcp_errand_conclude (McpErrand *self, const GError *error);

/* mcp-header-mirror.c */

/* Adds the headers that repeat parts of a stateless request. */
void mcp_header_mirror_add (SoupMessageHeaders *headers, const McpOutgoing *message);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpErrand, mcp_errand_unref)

G_END_DECLS
