/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-timer-private.h"
#include "server/mcp-peer.h"
#include "server/mcp-reply-sink-private.h"

G_BEGIN_DECLS

typedef struct
{
  McpRevision revision;
  const char *caller;
  const McpJson *capabilities;
  const McpJson *client_info;
  McpReplySink *sink; /* for what no request caused; NULL without a session */

  /* These are valid until mcp_peer_end(). */
  McpTimerQueue *timers;
  const double *input_timeout;
  void (*released) (gpointer user_data); /* a hold is over */
  gpointer user_data;
} McpPeerOptions;

McpPeer *mcp_peer_new (const McpPeerOptions *options);
/* Fails its open requests, and emits ::ended. */
void mcp_peer_end (McpPeer *self);
gboolean mcp_peer_has_ended (McpPeer *self);

/* Each pending request of the peer is one use. */
void mcp_peer_begin_use (McpPeer *self);
void mcp_peer_end_use (McpPeer *self);
/* Whether it is in use, or was since the last call of this function. */
gboolean mcp_peer_take_activity (McpPeer *self);

gboolean mcp_peer_is_held (McpPeer *self, McpPeerHold what);
/* Adds what mcp_peer_add_introduction() gave. Returns whether there was anything. */
gboolean mcp_peer_introduce (McpPeer *self, GString *instructions, JsonObject *capabilities);

/* In the handshake era nothing is sent before initialize is answered, and the client has said
 * something more. */
void mcp_peer_note_greeted (McpPeer *self);
void mcp_peer_note_heard (McpPeer *self);
gboolean mcp_peer_is_greeted (McpPeer *self);
/* Sends what was waiting for a client that was behind with reading. */
void mcp_peer_flush (McpPeer *self);

void mcp_peer_set_log_level (McpPeer *self, McpLogLevel level);
/* Whether it has been given any list. */
void mcp_peer_note_listed (McpPeer *self);
gboolean mcp_peer_has_listed (McpPeer *self);
void mcp_peer_emit_listing (McpPeer *self, const char *method);
/* Each of the peer's listeners counts. */
void mcp_peer_count_subscription (McpPeer *self, const char *uri, int change);

/* Sends a request whose outcome goes to @task, which it takes. @sink may be NULL. */
void mcp_peer_send_request_on (McpPeer *self,
                               McpReplySink *sink,
                               const char *method,
                               const char *params,
                               GTask *task);
char *mcp_peer_propagate_response (GTask *task, char **out_error_object, GError **error);
/* Returns whether @message answers one of the peer's requests. */
gboolean mcp_peer_take_response (McpPeer *self,
                                 McpJsonDocument *document,
                                 const McpMessage *message);
/* The client will say no more, so open and later requests fail. */
void mcp_peer_end_input (McpPeer *self);

/* @params, which may be NULL, on one line. Returns FALSE unless it is a JSON object. */
gboolean mcp_peer_check_params (const char *params, char **out_line);

G_END_DECLS
