/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-node-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-session-private.h"
#include "json/mcp-json-writer-private.h"

/* Features come and go while the server runs, so it always declares that it can have them all. */
#define CAPABILITIES                                                      \
  "{\"tools\":{\"listChanged\":true},\"prompts\":{\"listChanged\":true}," \
  "\"resources\":{\"listChanged\":true,\"subscribe\":true},\"logging\":{}}"

/* Returns whether it is the same for every client. */
static gboolean
write_introduction (McpRequest *request, GString *out)
{
  McpServer *server = request->server;
  g_autoptr (JsonNode) node = mcp_json_parse (CAPABILITIES, -1, NULL);
  g_autoptr (JsonObject) extensions = mcp_object_copy (server->extensions);
  g_autoptr (GString) instructions = g_string_new (server->instructions);
  JsonObject *capabilities = json_node_get_object (node);
  gboolean is_own;

  if (mcp_revision_has (request->revision, MCP_HAS_COMPLETIONS_CAPABILITY))
    mcp_object_ensure_object (capabilities, "completions");
  if (mcp_revision_has (request->revision, MCP_HAS_STATELESS))
    mcp_object_ensure_object (extensions, MCP_EXTENSION_TASKS);
  if (json_object_get_size (extensions) > 0)
    json_object_set_object_member (capabilities, "extensions", g_steal_pointer (&extensions));
  is_own = mcp_peer_introduce (request->peer, instructions, capabilities);

  mcp_json_add_node (out, "capabilities", node);
  if (instructions->len > 0 || server->instructions != NULL)
    mcp_json_add_string (out, "instructions", instructions->str);
  return !is_own;
}

static gboolean
begin_handshake (McpRequest *request, GError **error)
{
  McpSession *session = request->session;
  const char *wanted = mcp_json_get_string (request->params, "protocolVersion");
  g_autoptr (McpPeer) peer = NULL;

  if (wanted == NULL)
    return mcp_invalid_params (error, "initialize needs the string \"protocolVersion\"");

  request->revision = mcp_revision_from_string (wanted);
  if (!mcp_revision_has (request->revision, MCP_HAS_HANDSHAKE))
    request->revision = MCP_REVISION_LATEST_HANDSHAKE;

  session->revision = request->revision;
  g_clear_pointer (&session->handshake, mcp_json_document_unref);
  session->handshake = mcp_json_document_ref (request->document);
  session->client_info = mcp_json_get (request->params, "clientInfo");
  session->capabilities = mcp_json_get (request->params, "capabilities");

  g_clear_pointer (&session->listener, mcp_listener_free);
  peer =
      mcp_peers_add (request->server->peers, session,
                     &(McpPeerOptions){ request->revision, request->caller, session->capabilities,
                                        session->client_info, session->standalone });

  /* The application has heard of the peer, and may have closed its session. */
  if (mcp_request_get_state (request) == MCP_REQUEST_DONE)
    return FALSE;

  mcp_request_set_peer (request, peer);
  if (session->standalone != NULL)
    session->listener =
        mcp_listener_new (request->server, peer, session->standalone, NULL, MCP_LISTS_ALL);
  return TRUE;
}

gboolean
mcp_serve_initialize (McpRequest *request, GError **error)
{
  McpServer *server = request->server;
  g_autoptr (GString) members = g_string_new (NULL);

  if (!request->has_waited && !begin_handshake (request, error))
    return FALSE;
  if (mcp_catalog_wait (&server->catalog, request, MCP_WAIT_INTRODUCTION))
    return TRUE;

  mcp_json_add_string (members, "protocolVersion", mcp_revision_to_string (request->revision));
  mcp_json_add_raw (members, "serverInfo", server->info->str);
  write_introduction (request, members);
  mcp_request_succeed_with (request, members->str);

  mcp_peer_note_greeted (request->peer);
  mcp_subscriptions_schedule_flush (server);
  return TRUE;
}

gboolean
mcp_serve_discover (McpRequest *request, GError **error)
{
  McpServer *server = request->server;
  gboolean is_whole = !mcp_peer_is_held (request->peer, MCP_PEER_HOLD_INTRODUCTION);
  gboolean is_common;
  McpReply reply;

  if (mcp_catalog_wait (&server->catalog, request, MCP_WAIT_INTRODUCTION))
    return TRUE;

  mcp_reply_begin (&reply, request, mcp_server_take_buffer (server));
  mcp_json_add_key (reply.text, "supportedVersions");
  mcp_revision_write_all (MCP_HAS_HANDSHAKE | MCP_HAS_STATELESS, reply.text);
  is_common = write_introduction (request, reply.text);
  mcp_reply_add_cache_hints (&reply, request, is_whole ? server->policy.cache_ttl : 0,
                             is_common && request->caller == NULL);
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
  McpLogLevel level = mcp_log_level_from_string (request->name);

  if (level == MCP_LOG_LEVEL_NONE)
    return mcp_invalid_params (error, "\"%.200s\" is not a log level", request->name);

  request->session->log_level = level;
  mcp_peer_set_log_level (request->peer, level);
  mcp_request_succeed_with (request, "");
  return TRUE;
}
