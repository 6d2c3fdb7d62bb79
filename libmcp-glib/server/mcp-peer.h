/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

#include "protocol/mcp-log-level.h"

G_BEGIN_DECLS

/**
 * McpPeerHold:
 * @MCP_PEER_HOLD_INTRODUCTION: the answer to `initialize` or `server/discover`, for at most 2 s
 * @MCP_PEER_HOLD_FEATURES: listings, for at most 5 s, and requests for features that are not there
 *
 * What [method@Peer.hold] keeps waiting.
 *
 * Since: 1.2
 */
typedef enum
{
  MCP_PEER_HOLD_INTRODUCTION,
  MCP_PEER_HOLD_FEATURES,
} McpPeerHold;

#define MCP_TYPE_PEER_HOLD (mcp_peer_hold_get_type ())
#define MCP_TYPE_PEER (mcp_peer_get_type ())

MCP_AVAILABLE_IN_1_2
GType mcp_peer_hold_get_type (void);

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpPeer, mcp_peer, MCP, PEER, GObject)

MCP_AVAILABLE_IN_1_2
const char *mcp_peer_get_protocol_version (McpPeer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_peer_get_caller (McpPeer *self);
MCP_AVAILABLE_IN_1_2
gboolean mcp_peer_has_session (McpPeer *self);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_peer_dup_capabilities (McpPeer *self);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_peer_dup_client_info (McpPeer *self);
MCP_AVAILABLE_IN_1_2
McpLogLevel mcp_peer_get_log_level (McpPeer *self);
MCP_AVAILABLE_IN_1_2
char **mcp_peer_dup_subscribed_uris (McpPeer *self);

MCP_AVAILABLE_IN_1_2
void mcp_peer_hold (McpPeer *self, McpPeerHold what);
MCP_AVAILABLE_IN_1_2
void mcp_peer_release (McpPeer *self, McpPeerHold what);

MCP_AVAILABLE_IN_1_2
guint mcp_peer_add_introduction (McpPeer *self,
                                 const char *title,
                                 const char *instructions,
                                 JsonNode *capabilities);
MCP_AVAILABLE_IN_1_2
void mcp_peer_remove_introduction (McpPeer *self, guint id);

MCP_AVAILABLE_IN_1_2
void mcp_peer_send_notification (McpPeer *self, const char *method, const char *params);
MCP_AVAILABLE_IN_1_2
void mcp_peer_send_request_async (McpPeer *self,
                                  const char *method,
                                  const char *params,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);
MCP_AVAILABLE_IN_1_2
char *mcp_peer_send_request_finish (McpPeer *self,
                                    GAsyncResult *result,
                                    char **out_error_object,
                                    GError **error);

G_END_DECLS
