/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "http/upstream/mcp-host-policy-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_PHASE_POOL,
  MCP_PHASE_CONNECT,
  MCP_PHASE_WRITE,
  MCP_PHASE_READ,
} McpPhase;

#define MCP_N_PHASES (MCP_PHASE_READ + 1)

/* One request on the wire, exactly once, and its whole response. This is where the faults of
 * SoupSession are worked around. */
typedef struct _McpExchange McpExchange;

typedef struct
{
  /* @phase began, or bytes moved in it. */
  void (*progress) (McpPhase phase, gpointer user_data);
  /* The exchange is gone afterwards. @body is NULL if no response began; with an @error it is
   * the part that came. An error outside MCP_ERROR is the network's. */
  void (*done) (GBytes *body, const GError *error, gpointer user_data);
} McpExchangeCallbacks;

/* Starts in MCP_PHASE_CONNECT, and calls back only later. @policy is nullable. */
McpExchange *mcp_exchange_start (SoupSession *session,
                                 SoupMessage *message,
                                 McpHostPolicy *policy,
                                 gsize max_bytes,
                                 const McpExchangeCallbacks *callbacks,
                                 gpointer user_data);

/* No callback follows. The session may stay busy for a while. Not for use from a callback. */
void mcp_exchange_abandon (McpExchange *self);

/* The Location of a response that redirects, else NULL. */
const char *mcp_exchange_get_redirect (SoupMessage *message);

G_END_DECLS
