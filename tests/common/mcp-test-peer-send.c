/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The part of a peer that writes messages. */

#include "mcp-test-private.h"

#include "json/mcp-json.h"

#define VERSION_KEY "io.modelcontextprotocol/protocolVersion"
#define CAPABILITIES_KEY "io.modelcontextprotocol/clientCapabilities"

/* Sets @node from the variable arguments that end with the format @last, which may be NULL. */
#define PARSE_FORMAT(node, last)        \
  G_STMT_START                          \
  {                                     \
    va_list args;                       \
    va_start (args, last);              \
    (node) = parse_format (last, args); \
    va_end (args);                      \
  }                                     \
  G_STMT_END

G_GNUC_PRINTF (1, 0)
static JsonNode *
parse_format (const char *format, va_list args)
{
  g_autofree char *text = format != NULL ? g_strdup_vprintf (format, args) : NULL;

  return text != NULL ? mcp_test_json_parse (text) : NULL;
}

void
mcp_test_peer_send_bytes (McpTestPeer *self, const char *data, gssize length)
{
  gsize size = length < 0 ? strlen (data) : (gsize) length;

  mcp_test_peer_note_sent (self, data, size);
  mcp_test_wire_send (self->wire, data, size);
}

static void
send_with_newline (McpTestPeer *self, const char *text)
{
  g_autofree char *line = g_strconcat (text, "\n", NULL);

  mcp_test_peer_send_bytes (self, line, -1);
}

void
mcp_test_peer_send_line (McpTestPeer *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *json = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  json = mcp_test_json_requote (text);
  send_with_newline (self, json);
}

gsize
mcp_test_peer_get_unsent (McpTestPeer *self)
{
  return self->wire->unsent->len - self->wire->n_written;
}

/* Takes @id and @body, of which any may be NULL, like @method. */
static void
send_message (McpTestPeer *self, JsonNode *id, const char *method, const char *key, JsonNode *body)
{
  g_autoptr (JsonNode) message = mcp_test_json_parse ("{'jsonrpc': '2.0'}");
  JsonObject *object = json_node_get_object (message);
  g_autofree char *text = NULL;

  if (id != NULL)
    json_object_set_member (object, "id", id);
  if (method != NULL)
    json_object_set_string_member (object, "method", method);
  if (body != NULL)
    json_object_set_member (object, key, body);

  text = mcp_json_to_string (message, FALSE);
  send_with_newline (self, text);
}

static void
complete_meta (McpTestPeer *self, JsonObject *params)
{
  JsonObject *meta;

  if (!json_object_has_member (params, "_meta"))
    json_object_set_object_member (params, "_meta", json_object_new ());

  meta = json_object_get_object_member (params, "_meta");
  if (!json_object_has_member (meta, VERSION_KEY))
    json_object_set_string_member (meta, VERSION_KEY, self->revision);
  if (!json_object_has_member (meta, CAPABILITIES_KEY))
    json_object_set_member (meta, CAPABILITIES_KEY, json_node_copy (self->capabilities));
}

/* Takes @params. */
static gint64
send_request (McpTestPeer *self, const char *method, JsonNode *params)
{
  if (mcp_test_is_stateless (self->revision))
    {
      if (params == NULL)
        params = mcp_test_json_parse ("{}");
      if (JSON_NODE_HOLDS_OBJECT (params))
        complete_meta (self, json_node_get_object (params));
    }

  send_message (self, json_node_init_int (json_node_alloc (), ++self->last_id), method, "params",
                params);

  return self->last_id;
}

/* Takes @arguments. */
static gint64
send_call (McpTestPeer *self, const char *tool, JsonNode *arguments)
{
  JsonNode *params = mcp_test_json_parse ("{}");

  json_object_set_string_member (json_node_get_object (params), "name", tool);
  if (arguments != NULL)
    json_object_set_member (json_node_get_object (params), "arguments", arguments);

  return send_request (self, "tools/call", params);
}

gint64
mcp_test_peer_send_request (McpTestPeer *self, const char *method, const char *params, ...)
{
  JsonNode *node;

  PARSE_FORMAT (node, params);

  return send_request (self, method, node);
}

gint64
mcp_test_peer_send_call (McpTestPeer *self, const char *tool, const char *arguments, ...)
{
  JsonNode *node;

  PARSE_FORMAT (node, arguments);

  return send_call (self, tool, node);
}

JsonNode *
mcp_test_peer_request (McpTestPeer *self, const char *method, const char *params, ...)
{
  JsonNode *node;

  PARSE_FORMAT (node, params);

  return mcp_test_peer_wait_response (self, send_request (self, method, node));
}

JsonNode *
mcp_test_peer_call (McpTestPeer *self, const char *tool, const char *arguments, ...)
{
  JsonNode *node;

  PARSE_FORMAT (node, arguments);

  return mcp_test_peer_wait_response (self, send_call (self, tool, node));
}

void
mcp_test_peer_notify (McpTestPeer *self, const char *method, const char *params, ...)
{
  JsonNode *node;

  PARSE_FORMAT (node, params);
  send_message (self, NULL, method, "params", node);
}

void
mcp_test_peer_cancel (McpTestPeer *self, gint64 id)
{
  mcp_test_peer_notify (self, "notifications/cancelled", "{'requestId': %" G_GINT64_FORMAT "}", id);
}

void
mcp_test_peer_respond (McpTestPeer *self, JsonNode *request, const char *result, ...)
{
  JsonNode *node;

  PARSE_FORMAT (node, result);
  send_message (self, json_node_copy (mcp_test_json_find (request, "id")), NULL, "result", node);
}

void
mcp_test_peer_respond_error (McpTestPeer *self, JsonNode *request, int code, const char *text)
{
  JsonNode *error = mcp_test_json_parse ("{}");

  json_object_set_int_member (json_node_get_object (error), "code", code);
  json_object_set_string_member (json_node_get_object (error), "message", text);
  send_message (self, json_node_copy (mcp_test_json_find (request, "id")), NULL, "error", error);
}

void
mcp_test_peer_set_capabilities (McpTestPeer *self, const char *json)
{
  json_node_unref (self->capabilities);
  self->capabilities = mcp_test_json_parse (json);
}

JsonNode *
mcp_test_peer_handshake (McpTestPeer *self)
{
  g_autofree char *capabilities = mcp_json_to_string (self->capabilities, FALSE);
  gboolean stateless = mcp_test_is_stateless (self->revision);
  JsonNode *response = NULL;
  gint64 id;

  if (stateless)
    id = send_request (self, "server/discover", NULL);
  else
    id = mcp_test_peer_send_request (self, "initialize",
                                     "{'protocolVersion': '%s', 'capabilities': %s,"
                                     " 'clientInfo': {'name': 'test-peer', 'version': '1'}}",
                                     self->revision, capabilities);

  if (!mcp_test_peer_awaits_file (self))
    {
      response = mcp_test_peer_wait_response (self, id);
      mcp_assert_json_includes (response, "result", "{'capabilities': {}}");
    }

  if (!stateless)
    mcp_test_peer_notify (self, "notifications/initialized", NULL);

  return response;
}

void
mcp_test_peer_ping (McpTestPeer *self)
{
  const char *method = mcp_test_is_stateless (self->revision) ? "server/discover" : "ping";

  mcp_assert_json_includes (mcp_test_peer_request (self, method, NULL), "result", "{}");
}

gint64
mcp_test_peer_listen (McpTestPeer *self, const char *filter)
{
  JsonNode *acknowledgement;
  gint64 id;

  if (!mcp_test_is_stateless (self->revision))
    {
      /* So that the other side has seen the end of the handshake. */
      mcp_test_peer_ping (self);
      return 0;
    }

  id = mcp_test_peer_send_request (self, "subscriptions/listen", "{'notifications': %s}", filter);
  acknowledgement = mcp_test_peer_wait_method (self, "notifications/subscriptions/acknowledged");
  g_assert_cmpint (
      mcp_test_json_int (acknowledgement, "params._meta[io.modelcontextprotocol/subscriptionId]"),
      ==, id);

  return id;
}
