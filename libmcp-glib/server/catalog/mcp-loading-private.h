/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request-private.h"

G_BEGIN_DECLS

/* Requests that wait for features which are still on their way. */
typedef struct _McpLoading McpLoading;

typedef enum
{
  MCP_WAIT_INTRODUCTION,
  MCP_WAIT_LIST,
  MCP_WAIT_FEATURE,
} McpWait;

McpLoading *mcp_loading_new (McpTimerQueue *timers);
void mcp_loading_free (McpLoading *self);
/* These nest. */
void mcp_loading_begin (McpLoading *self);
void mcp_loading_end (McpLoading *self);
/* Whether the first plugins are still loading. */
gboolean mcp_loading_is_starting (McpLoading *self);
/* Whether more features are on their way for @peer, which may be NULL. */
gboolean mcp_loading_is_active (McpLoading *self, McpPeer *peer);
/* What an error about an unknown feature can add to its message. May be empty. */
const char *mcp_loading_explain (McpLoading *self, McpPeer *peer);
void mcp_loading_set_hint (McpLoading *self, const char *hint);

/* Returns whether @request now waits, to be served again when more has loaded. */
gboolean mcp_loading_wait (McpLoading *self, McpRequest *request, McpWait what);
/* Serves the waiting requests again, from the main loop. */
void mcp_loading_wake (McpLoading *self);

G_END_DECLS
