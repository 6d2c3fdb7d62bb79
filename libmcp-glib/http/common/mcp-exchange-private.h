/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/common/mcp-connection-pool-private.h"
#include "http/common/mcp-content-decoder-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_PHASE_POOL,
  MCP_PHASE_CONNECT,
  MCP_PHASE_WRITE,
  MCP_PHASE_READ,
} McpPhase;

#define MCP_N_PHASES (MCP_PHASE_READ + 1)

/* One request on the wire, exactly once, and its response. Every request that this library sends
 * is one of these, and this is where the faults of SoupSession are worked around. It has no
 * deadline of its own. */
typedef struct _McpExchange McpExchange;

/* The exchange may be freed from any of these but build(). Only progress() and build() can be
 * called from within mcp_exchange_start(). */
typedef struct
{
  /* @phase began, or bytes moved in it. The first is MCP_PHASE_CONNECT. */
  void (*progress) (McpPhase phase, gpointer user_data);
  /* There is a connection: returns a new message to send on it. */
  SoupMessage *(*build) (gpointer user_data);
  /* The status and the headers of the response have come. */
  void (*head) (SoupMessage *message, gpointer user_data);
  /* The next piece of the body, decompressed. Its error ends the exchange. */
  McpChunkFunc chunk;
  /* Once, at the end. An @error outside MCP_ERROR is the network's. */
  void (*done) (const GError *error, gpointer user_data);
} McpExchangeCallbacks;

/* @policy may be NULL. */
McpExchange *mcp_exchange_new (McpConnectionPool *pool,
                               GUri *url,
                               McpHostPolicy *policy,
                               const McpExchangeCallbacks *callbacks,
                               gpointer user_data);
void mcp_exchange_start (McpExchange *self);
/* Hangs up unless it is done. No callback follows. */
void mcp_exchange_free (McpExchange *self);

G_END_DECLS
