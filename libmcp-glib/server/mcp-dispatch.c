/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-batch-private.h"
#include "server/mcp-peers-private.h"
#include "server/mcp-session-private.h"
#include "server/methods/mcp-methods-private.h"

/* From a message to the method that serves it, in the revision that it speaks. */

/* The replies to a batch are held until the last is there, so their number needs a limit. */
#define MAX_BATCH 1000

static gboolean
refuse_version (McpRequest *request, const McpJson *version, GError **error)
{
  GString *supported = g_string_new (NULL);
  GString *requested = g_string_new (NULL);

  mcp_revision_write_all (MCP_HAS_HANDSHAKE | MCP_HAS_STATELESS, supported);
  mcp_json_write (requested, version);
  mcp_request_take_detail (request, "supported", g_string_free (supported, FALSE));
  mcp_request_take_detail (request, "requested", g_string_free (requested, FALSE));
  g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION,
                       mcp_revision_from_string (version->string) == MCP_REVISION_NONE
                           ? "Unsupported protocol version"
                           : "Unsupported protocol version: that one opens with initialize");

  return FALSE;
}

static gboolean
read_stateless_meta (McpRequest *request, const McpJson *version, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  const McpJson *level = mcp_json_get (call->meta, MCP_META_LOG_LEVEL);

  if (!mcp_json_is (version, MCP_JSON_STRING))
    return mcp_invalid_params (error, "_meta needs the string \"" MCP_META_PROTOCOL_VERSION "\"");

  call->revision = call->reply_revision = mcp_revision_from_string (mcp_json_as_string (version));
  if (!mcp_revision_has (call->revision, MCP_HAS_STATELESS))
    return refuse_version (request, version, error);

  call->client_info = mcp_json_get (call->meta, MCP_META_CLIENT_INFO);
  call->capabilities = mcp_json_get (call->meta, MCP_META_CLIENT_CAPABILITIES);
  if (!mcp_json_is (call->capabilities, MCP_JSON_OBJECT))
    return mcp_invalid_params (error,
                               "_meta needs the object \"" MCP_META_CLIENT_CAPABILITIES "\"");

  if (level != NULL)
    call->log_level = mcp_log_level_from_string (mcp_json_as_string (level));
  if (level != NULL && call->log_level == MCP_LOG_LEVEL_NONE)
    return mcp_invalid_params (error, "\"" MCP_META_LOG_LEVEL "\" is not a log level");

  return TRUE;
}

/* A request that names its revision stands alone. Any other belongs to the handshake. */
static gboolean
choose_revision (McpRequest *request, const McpHandshake *handshake, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  const McpJson *version = mcp_json_get (call->meta, MCP_META_PROTOCOL_VERSION);

  if (version != NULL &&
      (handshake->revision == MCP_REVISION_NONE ||
       mcp_revision_from_string (mcp_json_as_string (version)) != handshake->revision))
    return read_stateless_meta (request, version, error);

  call->revision = call->reply_revision = handshake->revision;
  call->log_level = handshake->log_level;
  call->capabilities = handshake->capabilities;
  call->client_info = handshake->client_info;
  if (handshake->document != NULL)
    call->handshake = mcp_json_document_ref (handshake->document);

  return TRUE;
}

static gboolean
check_method (McpRequest *request, const char *name, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  const McpMethod *method = call->method;
  McpJson *token = mcp_json_get (call->meta, "progressToken");

  /* The handshake era has tasks of its own, which only a custom method can serve. */
  if (mcp_revision_has (call->revision, MCP_HAS_HANDSHAKE) && g_str_has_prefix (name, "tasks/"))
    method = call->method = mcp_method_get_custom ();
  if (method->kind == MCP_REQUEST_KIND_CUSTOM)
    call->name = name;

  if (!mcp_revision_has (call->revision, method->revisions))
    {
      if (call->revision == MCP_REVISION_NONE && method->kind != MCP_REQUEST_KIND_CUSTOM)
        return mcp_invalid_params (error,
                                   "Send initialize first, or put \"" MCP_META_PROTOCOL_VERSION
                                   "\" and \"" MCP_META_CLIENT_CAPABILITIES "\" in _meta");

      g_set_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND,
                   "Method not found: %.200s", name);
      return FALSE;
    }

  if (method->subject != NULL)
    call->name = mcp_json_get_string (call->params, method->subject);
  if (method->subject != NULL && call->name == NULL)
    return mcp_invalid_params (error, "%s needs the string \"%s\"", name, method->subject);

  if (mcp_json_is (token, MCP_JSON_STRING) || mcp_json_is (token, MCP_JSON_INTEGER) ||
      mcp_json_is (token, MCP_JSON_DOUBLE))
    call->progress_token = token;
  return TRUE;
}

/* @no_room is why the session could take no more, or NULL. */
static gboolean
check_load (McpRequest *request, McpSession *session, const GError *no_room, GError **error)
{
  const McpMethod *method = mcp_request_get_invocation (request)->method;

  if (method->immediate)
    return TRUE;

  if (!mcp_session_is_open (session))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN, "The server is stopping");
  else if (no_room != NULL)
    g_propagate_error (error, g_error_copy (no_room));
  else
    return method->kind == MCP_REQUEST_KIND_OTHER || mcp_request_check_rate (request, error);

  return FALSE;
}

/* The one that began the handshake, or else the session's stateless one. */
static McpPeer *
find_speaker (McpSession *self)
{
  return mcp_peers_lookup_session (mcp_session_get_services (self)->peers, self,
                                   mcp_session_get_revision (self) == MCP_REVISION_NONE);
}

/* Returns whether the request is still pending, since the application hears of a new peer. */
static gboolean
join_peer (McpRequest *request, McpSession *session)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  McpPeers *peers = call->services->peers;
  McpReplySink *standalone = mcp_session_get_standalone (session);
  gboolean stateless = mcp_revision_has (call->revision, MCP_HAS_STATELESS);
  McpSession *owner = stateless && standalone == NULL ? NULL : session;
  McpPeer *known = owner != NULL ? mcp_peers_lookup_session (peers, owner, stateless)
                                 : mcp_peers_lookup_caller (peers, call->caller);
  g_autoptr (McpPeer) added = NULL;

  if (known == NULL && stateless)
    added = mcp_peers_add (peers, owner,
                           &(McpPeerOptions){ call->revision, call->caller, call->capabilities,
                                              call->client_info, standalone });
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
  g_autoptr (McpRequest) request = NULL;
  g_autoptr (GError) no_room = NULL;
  g_autoptr (GError) error = NULL;

  mcp_session_check_room (self, &no_room);
  request = g_object_ref (mcp_session_add_request (self, document, message, sink));
  mcp_request_get_invocation (request)->method = mcp_method_find (message->method);

  if (choose_revision (request, mcp_session_get_handshake (self), &error) &&
      check_method (request, message->method, &error) &&
      check_load (request, self, no_room, &error) && join_peer (request, self))
    mcp_request_serve (request);
  else
    mcp_request_fail (request, error);

  mcp_session_keep_request (self, request);
}

static void
emit_notification (McpSession *self,
                   McpPeer *peer,
                   McpJsonDocument *document,
                   const McpMessage *message)
{
  g_autoptr (GString) params = g_string_new (NULL);

  if (message->params != NULL)
    mcp_json_document_write_verbatim (document, message->params, params);

  g_signal_emit_by_name (mcp_session_get_services (self)->server, "notification", peer,
                         message->method, message->params != NULL ? params->str : NULL);
}

static void
dispatch_notification (McpSession *self, McpJsonDocument *document, const McpMessage *message)
{
  McpPeer *peer = find_speaker (self);

  if (peer != NULL)
    mcp_peer_note_heard (peer);

  if (g_str_equal (message->method, "notifications/cancelled"))
    {
      McpRequest *request =
          mcp_session_find_request (self, mcp_json_get (message->params, "requestId"));

      if (request != NULL)
        mcp_request_interrupt (request, NULL);
    }
  else if (peer != NULL && !g_str_equal (message->method, "notifications/initialized"))
    {
      emit_notification (self, peer, document, message);
    }
}

static void
dispatch_response (McpSession *self, McpJsonDocument *document, const McpMessage *message)
{
  McpPeer *peer = find_speaker (self);

  if (peer == NULL || !mcp_peer_take_response (peer, document, message))
    mcp_session_take_response (self, message);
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
  mcp_reply_sink_send_error (sink, mcp_session_get_revision (self),
                             id != NULL ? id_text->str : NULL, MCP_PROTOCOL_ERROR_INVALID_REQUEST,
                             message, NULL);
}

static void
dispatch (McpSession *self, McpJsonDocument *document, McpJson *value, McpReplySink *sink)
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

static void
dispatch_batch (McpSession *self, McpJsonDocument *document, McpReplySink *sink)
{
  const McpJson *messages = mcp_json_document_get_root (document);
  McpReplySink *batch;

  if (!mcp_revision_has (mcp_session_get_revision (self), MCP_HAS_BATCHES))
    {
      refuse (self, document, NULL, "only protocol revision 2025-03-26 has batches", sink);
      return;
    }

  if (messages->length == 0 || messages->length > MAX_BATCH)
    {
      refuse (self, document, NULL, "a batch holds from 1 to " G_STRINGIFY (MAX_BATCH) " messages",
              sink);
      return;
    }

  batch = mcp_batch_new (sink);
  MCP_JSON_FOREACH (message, messages)
    dispatch (self, document, message, batch);
  mcp_reply_sink_release (batch);
}

void
mcp_session_receive (McpSession *self, McpJsonDocument *document, McpReplySink *sink)
{
  McpJson *root = mcp_json_document_get_root (document);

  mcp_session_hold (self);
  if (root->kind == MCP_JSON_ARRAY)
    dispatch_batch (self, document, sink);
  else
    dispatch (self, document, root, sink);
  mcp_session_release (self);
}

McpJsonDocument *
mcp_server_parse (McpServer *self, const char *text, gsize length, GError **error)
{
  return mcp_json_document_parse (text, length, MCP_JSON_FLAGS_NONE,
                                  mcp_server_get_policy (self)->max_depth, error);
}

void
mcp_session_receive_text (McpSession *self, const char *text, gsize length, McpReplySink *sink)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document =
      mcp_server_parse (mcp_session_get_services (self)->server, text, length, &error);

  if (document != NULL)
    mcp_session_receive (self, document, sink);
  else
    mcp_session_refuse_text (self, text, length, error, sink);
}
