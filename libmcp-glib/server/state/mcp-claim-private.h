/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-failure-private.h"
#include "server/state/mcp-store-queue-private.h"

G_BEGIN_DECLS

/* A call's claim on its idempotency key, under which a tool runs at most once for each caller. */
typedef struct _McpClaim McpClaim;

typedef enum
{
  MCP_CLAIM_GRANTED,  /* the key is new, so the call may wait for its turn */
  MCP_CLAIM_RECORDED, /* it may start */
  MCP_CLAIM_LOST,     /* another process took the key while it waited */
  MCP_CLAIM_STORED,   /* its answer may be sent */
} McpClaimEvent;

/* Never called from within the functions below, or after mcp_claim_abandon(). */
typedef struct
{
  void (*changed) (gpointer holder, McpClaimEvent event);
  /* The result of the first call. */
  void (*replayed) (gpointer holder, McpResult *result);
  void (*refused) (gpointer holder, const GError *error, gboolean outcome_unknown);
} McpClaimFuncs;

McpClaims *mcp_claims_new (McpStoreQueue *store, McpServices *services);
void mcp_claims_free (McpClaims *self);

/* Starts to look for the key of @call. @holder is the GObject that owns the claim. */
McpClaim *mcp_claim_new (McpClaims *all,
                         const McpInvocation *call,
                         double timeout,
                         const McpClaimFuncs *funcs,
                         gpointer holder);
/* From any thread, once it is abandoned. */
void mcp_claim_free (McpClaim *self);

/* For a call whose turn has come. Returns whether it may start without MCP_CLAIM_RECORDED. */
gboolean mcp_claim_record (McpClaim *self);
/* Records how the call ended. @reply may have no text. Returns whether MCP_CLAIM_STORED follows. */
gboolean mcp_claim_settle (McpClaim *self, McpEffect effect, const McpReply *reply);
/* After that, when the holder wants to hear no more. */
void mcp_claim_abandon (McpClaim *self);

G_END_DECLS
