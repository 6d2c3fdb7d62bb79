/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-node-private.h"
#include "server/mcp-peers-private.h"
#include "server/mcp-session-private.h"
#include "server/methods/mcp-methods-private.h"
#include "json/mcp-json-writer-private.h"

/* Features come and go while the server runs, so it always declares that it can have them all. */
#define CAPABILITIES                                                      \
  "{\"tools\":{\"listChanged\":true},\"prompts\":{\"listChanged\":true}," \
  "\"resources\":{\"listChanged\":true,\"subscribe\":true},\"logging\":{}}"

/* Returns whether it is the same for every client. */
static gboolean
write_introduction (McpRequest *request, GString *out)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpServices *services = call->services;
  g_autoptr (JsonNode) node = mcp_json_parse (CAPABILITIES, -1, NULL);
  g_autoptr (JsonObject) extensions = mcp_object_copy (services->extensions);
  g_autoptr (GString) instructions = g_string_new (services->instructions);
  JsonObject *capabilities = json_node_get_object (node);
  gboolean is_own;

  if (mcp_revision_has (call->revision, MCP_HAS_COMPLETIONS_CAPABILITY))
    mcp_object_ensure_object (capabilities, "completions");
  if (mcp_revision_has (call->revision, MCP_HAS_STATELESS))
    mcp_object_ensure_object (extensions, MCP_EXTENSION_TASKS);
  if (json_object_get_size (extensions) > 0)
    json_object_set_object_member (capabilities, "extensions", g_steal_pointer (&extensions));
  is_own = mcp_peer_introduce (call->peer, instructions, capabilities);

  mcp_json_add_node (out, "capabilities", node);
  if (instructions->len > 0 || services->instructions != NULL)
    mcp_json_add_string (out, "instructions", instructions->str);
  return !is_own;
}

static gboolean
begin_handshake (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpSession *session = mcp_request_get_session (request);
  McpHandshake *handshake = mcp_session_get_handshake (session);
  McpReplySink *standalone = mcp_session_get_standalone (session);
  const char *wanted = mcp_json_get_string (call->params, "protocolVersion");
  g_autoptr (McpPeer) peer = NULL;

  if (wanted == NULL)
    return mcp_invalid_params (error, "initialize needs the string \"protocolVersion\"");

  call->revision = mcp_revision_from_string (wanted);
  if (!mcp_revision_has (call->revision, MCP_HAS_HANDSHAKE))
    call->revision = MCP_REVISION_LATEST_HANDSHAKE;

  handshake->revision = call->reply_revision = call->revision;
  g_clear_pointer (&handshake->document, mcp_json_document_unref);
  handshake->document = mcp_json_document_ref (call->document);
  handshake->client_info = mcp_json_get (call->params, "clientInfo");
  handshake->capabilities = mcp_json_get (call->params, "capabilities");

  g_clear_pointer (&handshake->listener, mcp_listener_free);
  peer = mcp_peers_add (call->services->peers, session,
                        &(McpPeerOptions){ call->revision, call->caller, handshake->capabilities,
                                           handshake->client_info, standalone });

  /* The application has heard of the peer, and may have closed its session. */
  if (mcp_request_get_state (request) == MCP_REQUEST_DONE)
    return FALSE;

  mcp_request_set_peer (request, peer);
  if (standalone != NULL)
    handshake->listener =
        mcp_listener_new (call->services->subscriptions, peer, standalone, NULL, MCP_LISTS_ALL);
  return TRUE;
}

gboolean
mcp_serve_initialize (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpServices *services = call->services;
  g_autoptr (GString) members = g_string_new (NULL);

  if (!mcp_request_has_waited (request) && !begin_handshake (request, error))
    return FALSE;
  if (mcp_loading_wait (call->services->loading, request, MCP_WAIT_INTRODUCTION))
    return TRUE;

  mcp_json_add_string (members, "protocolVersion", mcp_revision_to_string (call->revision));
  mcp_json_add_raw (members, "serverInfo", services->info->str);
  write_introduction (request, members);
  mcp_request_succeed_with (request, members->str);

  mcp_peer_note_greeted (call->peer);
  mcp_subscriptions_schedule_flush (services->subscriptions);
  return TRUE;
}

gboolean
mcp_serve_discover (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpServices *services = call->services;
  gboolean is_whole = !mcp_peer_is_held (call->peer, MCP_PEER_HOLD_INTRODUCTION);
  gboolean is_common;
  McpReply reply;

  if (mcp_loading_wait (call->services->loading, request, MCP_WAIT_INTRODUCTION))
    return TRUE;

  mcp_reply_begin (&reply, call);
  mcp_json_add_key (reply.text, "supportedVersions");
  mcp_revision_write_all (MCP_HAS_HANDSHAKE | MCP_HAS_STATELESS, reply.text);
  is_common = write_introduction (request, reply.text);
  mcp_reply_add_cache_hints (&reply, call, is_whole ? services->policy.cache_ttl : 0,
                             is_common && call->caller == NULL);
  mcp_request_succeed (request, &reply);
  return TRUE;
}

gboolean
mcp_serve_ping (McpRequest *request, GError **error)
{
  mcp_request_succeed_with (request, "");
  return TRUE;
}

gboolean
mcp_serve_set_level (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpLogLevel level = mcp_log_level_from_string (call->name);

  if (level == MCP_LOG_LEVEL_NONE)
    return mcp_invalid_params (error, "\"%.200s\" is not a log level", call->name);

  mcp_session_get_handshake (mcp_request_get_session (request))->log_level = level;
  mcp_peer_set_log_level (call->peer, level);
  mcp_request_succeed_with (request, "");
  return TRUE;
}
