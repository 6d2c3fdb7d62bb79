/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/client/mcp-http-endpoint.h"
#include "http/common/mcp-connection-pool-private.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

/* One HTTP request to an endpoint, through its redirects and authorization, with the response read
 * as a body or as events. It has no deadline of its own. */
typedef struct _McpHttpRequest McpHttpRequest;

/* What a request is made with. All of it has to outlive the request. */
typedef struct
{
  McpHttpEndpoint *endpoint;
  McpConnectionPool *pool;
  McpTimerQueue *timers;
  gsize max_size;       /* of a body or an event */
  double input_timeout; /* for a renewal of the credentials */
  gboolean may_ask;     /* the user, to log in */
} McpHttpRequestOptions;

/* The request may be freed from any of these but renewing(). */
typedef struct
{
  /* It has begun or ceased to wait for new credentials. */
  void (*renewing) (gboolean renewing, gpointer user_data);
  /* The headers of the final response have come. */
  void (*answered) (SoupMessageHeaders *headers, gpointer user_data);
  void (*event) (const char *type, const char *data, gsize length, gpointer user_data);
  /* Once. @error is in MCP_CLIENT_ERROR, and NULL after a response of any status. */
  void (*ended) (const GError *error, gpointer user_data);
} McpHttpRequestCallbacks;

/* Takes over @headers. @content may be NULL. It calls back only later. */
McpHttpRequest *mcp_http_request_start (const McpHttpRequestOptions *options,
                                        const char *method,
                                        GUri *url,
                                        SoupMessageHeaders *headers,
                                        GBytes *content,
                                        const McpHttpRequestCallbacks *callbacks,
                                        gpointer user_data);
/* Hangs up unless it has ended. */
void mcp_http_request_free (McpHttpRequest *self);

/* Where redirects have led. */
GUri *mcp_http_request_get_url (McpHttpRequest *self);
/* 0 until there is a response. */
guint mcp_http_request_get_status (McpHttpRequest *self);
gboolean mcp_http_request_is_stream (McpHttpRequest *self);
/* Of a response that is no stream. */
const GString *mcp_http_request_get_body (McpHttpRequest *self);
/* Of a stream: the id of its last event that had one, or NULL. */
const char *mcp_http_request_get_last_event_id (McpHttpRequest *self);
/* Of a stream: the wait that it asks for before it is resumed, or a negative number. */
double mcp_http_request_get_retry_seconds (McpHttpRequest *self);

G_END_DECLS
