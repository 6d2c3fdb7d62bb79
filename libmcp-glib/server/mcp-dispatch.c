/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-rounds-private.h"
#include "server/mcp-session-private.h"

/* From a message to the method that serves it, in the revision that it speaks. */

#define ALL ((McpRevisionTrait) (MCP_HAS_HANDSHAKE | MCP_HAS_STATELESS))
/* Also before any handshake, from a client that has not said what it speaks. */
#define OPENING ((McpRevisionTrait) (MCP_HAS_HANDSHAKE | 1 << MCP_REVISION_NONE))

static const McpMethod methods[] = {
  { "tools/call", mcp_serve_call_tool, ALL, MCP_REQUEST_KIND_TOOL, "name" },
  { "ping", mcp_serve_ping, OPENING, .immediate = TRUE },
  { "resources/read", mcp_serve_read_resource, ALL, MCP_REQUEST_KIND_RESOURCE, "uri" },
  { "prompts/get", mcp_serve_get_prompt, ALL, MCP_REQUEST_KIND_PROMPT, "name" },
  { "completion/complete", mcp_serve_complete, ALL, MCP_REQUEST_KIND_COMPLETION },
  { "tools/list", mcp_serve_list_tools, ALL },
  { "resources/list", mcp_serve_list_resources, ALL },
  { "resources/templates/list", mcp_serve_list_templates, ALL },
  { "prompts/list", mcp_serve_list_prompts, ALL },
  { "initialize", mcp_serve_initialize, OPENING, .immediate = TRUE },
  { "logging/setLevel", mcp_serve_set_level, MCP_HAS_HANDSHAKE, .subject = "level",
    .immediate = TRUE },
  { "resources/subscribe", mcp_serve_subscribe, MCP_HAS_HANDSHAKE, .subject = "uri",
    .immediate = TRUE },
  { "resources/unsubscribe", mcp_serve_unsubscribe, MCP_HAS_HANDSHAKE, .subject = "uri",
    .immediate = TRUE },
  { "server/discover", mcp_serve_discover, MCP_HAS_STATELESS, .immediate = TRUE },
  { "subscriptions/listen", mcp_serve_listen, MCP_HAS_STATELESS },
  { "tasks/get", mcp_serve_get_task, MCP_HAS_STATELESS, .subject = "taskId" },
  { "tasks/update", mcp_serve_update_task, MCP_HAS_STATELESS, .subject = "taskId" },
  { "tasks/cancel", mcp_serve_cancel_task, MCP_HAS_STATELESS, .subject = "taskId" },
};

static const McpMethod custom_method = { "", mcp_serve_custom, ALL, MCP_REQUEST_KIND_CUSTOM };

const McpMethod *
mcp_method_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++)
    if (strcmp (methods[i].name, name) == 0)
      return &methods[i];

  return &custom_method;
}

static gboolean
refuse_version (McpRequest *request, const McpJson *version, GError **error)
{
  GString *supported = g_string_new (NULL);

  mcp_revision_write_all (ALL, supported);
  request->details = mcp_members_new ();
  g_tree_insert (request->details, g_strdup ("supported"), g_string_free (supported, FALSE));
  mcp_members_add (request->details, "requested", version);

  g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION,
                       mcp_revision_from_string (version->string) == MCP_REVISION_NONE
                           ? "Unsupported protocol version"
                           : "Unsupported protocol version: that one opens with initialize");
  return FALSE;
}

static gboolean
read_stateless_meta (McpRequest *request, const McpJson *version, GError **error)
{
  const McpJson *level = mcp_json_get (request->meta, MCP_META_LOG_LEVEL);

  if (!mcp_json_is (version, MCP_JSON_STRING))
    return mcp_invalid_params (error, "_meta needs the string \"" MCP_META_PROTOCOL_VERSION "\"");

  request->revision = mcp_revision_from_string (mcp_json_as_string (version));
  if (!mcp_revision_has (request->revision, MCP_HAS_STATELESS))
    return refuse_version (request, version, error);

  request->client_info = mcp_json_get (request->meta, MCP_META_CLIENT_INFO);
  request->capabilities = mcp_json_get (request->meta, MCP_META_CLIENT_CAPABILITIES);
  if (!mcp_json_is (request->capabilities, MCP_JSON_OBJECT))
    return mcp_invalid_params (error,
                               "_meta needs the object \"" MCP_META_CLIENT_CAPABILITIES "\"");

  if (level != NULL)
    request->log_level = mcp_log_level_from_string (mcp_json_as_string (level));
  if (level != NULL && request->log_level == MCP_LOG_LEVEL_NONE)
    return mcp_invalid_params (error, "\"" MCP_META_LOG_LEVEL "\" is not a log level");

  return TRUE;
}

/* A request that names its revision stands alone. Any other belongs to the handshake. */
static gboolean
choose_revision (McpRequest *request, McpSession *session, GError **error)
{
  const McpJson *version = mcp_json_get (request->meta, MCP_META_PROTOCOL_VERSION);

  if (version != NULL &&
      (session->revision == MCP_REVISION_NONE ||
       mcp_revision_from_string (mcp_json_as_string (version)) != session->revision))
    return read_stateless_meta (request, version, error);

  request->revision = session->revision;
  request->log_level = session->log_level;
  request->capabilities = session->capabilities;
  request->client_info = session->client_info;
  if (session->handshake != NULL)
    request->capabilities_document = mcp_json_document_ref (session->handshake);
  return TRUE;
}

static gboolean
check_method (McpRequest *request, const char *name, GError **error)
{
  const McpMethod *method = request->method;
  McpJson *token = mcp_json_get (request->meta, "progressToken");

  /* The handshake era has tasks of its own, which only a custom method can serve. */
  if (mcp_revision_has (request->revision, MCP_HAS_HANDSHAKE) && g_str_has_prefix (name, "tasks/"))
    method = request->method = &custom_method;
  if (method == &custom_method)
    request->name = name;

  if (!mcp_revision_has (request->revision, method->revisions))
    {
      if (request->revision == MCP_REVISION_NONE && method != &custom_method)
        return mcp_invalid_params (error,
                                   "Send initialize first, or put \"" MCP_META_PROTOCOL_VERSION
                                   "\" and \"" MCP_META_CLIENT_CAPABILITIES "\" in _meta");

      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND,
                   "Method not found: %.200s", name);
      return FALSE;
    }

  if (method->subject != NULL)
    request->name = mcp_json_get_string (request->params, method->subject);
  if (method->subject != NULL && request->name == NULL)
    return mcp_invalid_params (error, "%s needs the string \"%s\"", name, method->subject);

  if (mcp_json_is (token, MCP_JSON_STRING) || mcp_json_is (token, MCP_JSON_INTEGER) ||
      mcp_json_is (token, MCP_JSON_DOUBLE))
    request->progress_token = token;
  return TRUE;
}

static gboolean
check_room (McpRequest *request, McpSession *session, gboolean was_full, GError **error)
{
  guint max_pending = session->server->policy.max_pending;

  if (request->method->immediate)
    return TRUE;

  if (session->state != MCP_SESSION_OPEN)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN, "The server is stopping");
  else if (was_full && session->pending.length > max_pending)
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "The session is at its limit of %u pending requests (max-pending)", max_pending);
  else if (was_full)
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "The session's pending requests are at their limit of %" G_GSIZE_FORMAT " bytes",
                 session->pending_bytes);
  else if (session->server->policy.rate_limit > 0 &&
           request->method->kind != MCP_REQUEST_KIND_OTHER)
    return mcp_request_check_rate (request, error);
  else
    return TRUE;

  return FALSE;
}

/* The one that began the handshake, or else the session's stateless one. */
static McpPeer *
find_speaker (McpSession *self)
{
  return mcp_peers_lookup_session (self->server->peers, self, self->revision == MCP_REVISION_NONE);
}

/* Returns whether the request is still pending, since the application hears of a new peer. */
static gboolean
join_peer (McpRequest *request, McpSession *session)
{
  McpPeers *peers = session->server->peers;
  gboolean stateless = mcp_revision_has (request->revision, MCP_HAS_STATELESS);
  McpSession *owner = stateless && session->standalone == NULL ? NULL : session;
  McpPeer *known = owner != NULL ? mcp_peers_lookup_session (peers, owner, stateless)
                                 : mcp_peers_lookup_caller (peers, request->caller);
  g_autoptr (McpPeer) added = NULL;

  if (known == NULL && stateless)
    added =
        mcp_peers_add (peers, owner,
                       &(McpPeerOptions){ request->revision, request->caller, request->capabilities,
                                          request->client_info, session->standalone });
  if (added != NULL && mcp_request_get_state (request) == MCP_REQUEST_DONE)
    return FALSE;

  mcp_request_set_peer (request, known != NULL ? known : added);
  if (known != NULL)
    mcp_peer_note_heard (known);
  return TRUE;
}

static void
dispatch_request (McpSession *self,
                  McpJsonDocument *document,
                  const McpMessage *message,
                  McpReplySink *sink)
{
  gboolean was_full = mcp_session_is_full (self);
  McpRequest *request = g_object_ref (mcp_request_new (self, document, message, sink));
  g_autoptr (GError) error = NULL;

  request->method = mcp_method_find (message->method);

  if (choose_revision (request, self, &error) && check_method (request, message->method, &error) &&
      check_room (request, self, was_full, &error) && join_peer (request, self))
    mcp_request_serve (request);
  else
    mcp_request_fail (request, error);

  if (request->session != NULL)
    {
      mcp_session_index_request (self, request);
      mcp_request_watch_deadline (request);
    }

  g_object_unref (request);
}

static void
cancel_request (McpSession *self, const McpJson *id)
{
  McpRequest *request;

  if (id == NULL || id->kind < MCP_JSON_INTEGER || id->kind > MCP_JSON_STRING)
    return;

  request = mcp_session_find_request (self, id);
  if (request != NULL)
    mcp_request_interrupt (request, NULL);
}

static void
dispatch_notification (McpSession *self, McpJsonDocument *document, const McpMessage *message)
{
  McpPeer *peer = find_speaker (self);

  if (peer != NULL)
    mcp_peer_note_heard (peer);

  if (g_str_equal (message->method, "notifications/cancelled"))
    cancel_request (self, mcp_json_get (message->params, "requestId"));
  else if (peer != NULL && !g_str_equal (message->method, "notifications/initialized"))
    mcp_server_emit_notification (self->server, peer, document, message);
}

static void
dispatch_response (McpSession *self, McpJsonDocument *document, const McpMessage *message)
{
  McpPeer *peer = find_speaker (self);

  if (peer == NULL || !mcp_peer_take_response (peer, document, message))
    mcp_rounds_receive (self, message);
}

static void
refuse (McpSession *self,
        McpJsonDocument *document,
        const McpJson *id,
        const char *problem,
        McpReplySink *sink)
{
  g_autofree char *message = g_strconcat ("Invalid request: ", problem, NULL);
  g_autoptr (GString) id_text = g_string_new (NULL);

  if (id != NULL)
    mcp_json_document_write_source (document, id, id_text);
  mcp_reply_sink_send_error (sink, self->server, self->revision, id != NULL ? id_text->str : NULL,
                             MCP_PROTOCOL_ERROR_INVALID_REQUEST, message, NULL);
}

void
mcp_session_dispatch (McpSession *self,
                      McpJsonDocument *document,
                      McpJson *value,
                      McpReplySink *sink)
{
  McpMessage message;

  mcp_message_read (&message, value);

  switch (message.kind)
    {
    case MCP_MESSAGE_REQUEST:
      if (mcp_session_find_request (self, message.id) != NULL)
        refuse (self, document, message.id, "a request with this id is still pending", sink);
      else
        dispatch_request (self, document, &message, sink);
      break;

    case MCP_MESSAGE_NOTIFICATION:
      dispatch_notification (self, document, &message);
      break;

    case MCP_MESSAGE_RESULT:
    case MCP_MESSAGE_ERROR:
      dispatch_response (self, document, &message);
      break;

    case MCP_MESSAGE_INVALID:
    default:
      refuse (self, document, message.id, message.problem, sink);
    }
}
