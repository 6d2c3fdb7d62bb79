/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-session-private.h"

/* Features come and go while the server runs, so it always declares that it can have them all. */
static void
write_introduction (McpRequest *request, GString *out)
{
  mcp_member_write (out, "capabilities",
                    "{\"tools\":{\"listChanged\":true},\"prompts\":{\"listChanged\":true},"
                    "\"resources\":{\"listChanged\":true,\"subscribe\":true},\"logging\":{}");
  if (mcp_revision_has (request->revision, MCP_HAS_COMPLETIONS_CAPABILITY))
    mcp_member_write (out, "completions", "{}");
  if (mcp_revision_has (request->revision, MCP_HAS_STATELESS))
    mcp_member_write (out, "extensions", "{\"" MCP_EXTENSION_TASKS "\":{}}");
  MCP_JSON_APPEND (out, "}");

  if (request->server->instructions != NULL)
    mcp_member_write_string (out, "instructions", request->server->instructions);
}

gboolean
mcp_serve_initialize (McpRequest *request, GError **error)
{
  McpSession *session = request->session;
  const char *wanted = mcp_json_get_string (request->params, "protocolVersion");
  g_autoptr (GString) members = g_string_new (NULL);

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
  if (session->listener == NULL && session->standalone != NULL)
    session->listener =
        mcp_listener_new (request->server, session->standalone, NULL, MCP_LISTS_ALL);

  mcp_member_write_string (members, "protocolVersion", mcp_revision_to_string (request->revision));
  mcp_member_write (members, "serverInfo", request->server->info->str);
  write_introduction (request, members);
  mcp_request_succeed_with (request, members->str);
  return TRUE;
}

gboolean
mcp_serve_discover (McpRequest *request, GError **error)
{
  McpReply reply;

  mcp_reply_begin (&reply, request, mcp_server_take_buffer (request->server));
  mcp_member_write (reply.text, "supportedVersions", "");
  mcp_revision_write_all (MCP_HAS_HANDSHAKE | MCP_HAS_STATELESS, reply.text);
  write_introduction (request, reply.text);
  mcp_reply_add_cache_hints (&reply, request, request->server->policy.cache_ttl,
                             request->caller == NULL);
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
  mcp_request_succeed_with (request, "");
  return TRUE;
}
