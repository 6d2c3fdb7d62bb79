/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-log-level.h"
#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

#define MCP_META_PROTOCOL_VERSION "io.modelcontextprotocol/protocolVersion"
#define MCP_META_CLIENT_CAPABILITIES "io.modelcontextprotocol/clientCapabilities"
#define MCP_META_CLIENT_INFO "io.modelcontextprotocol/clientInfo"
#define MCP_META_SERVER_INFO "io.modelcontextprotocol/serverInfo"
#define MCP_META_LOG_LEVEL "io.modelcontextprotocol/logLevel"
#define MCP_META_SUBSCRIPTION_ID "io.modelcontextprotocol/subscriptionId"
#define MCP_META_CALLER "mcp-glib/caller"
#define MCP_META_IDEMPOTENCY_KEY "mcp-glib/idempotencyKey"
#define MCP_EXTENSION_TASKS "io.modelcontextprotocol/tasks"

typedef enum
{
  MCP_MESSAGE_INVALID,
  MCP_MESSAGE_REQUEST,
  MCP_MESSAGE_NOTIFICATION,
  MCP_MESSAGE_RESULT,
  MCP_MESSAGE_ERROR,
} McpMessageKind;

/* The JSON-RPC envelope of a message. It points into the document that was read. */
typedef struct
{
  McpMessageKind kind;
  McpJson *id; /* a string or a number; NULL if there is no usable one */
  const char *method;
  McpJson *params;     /* an object, or NULL */
  McpJson *result;     /* any value, for MCP_MESSAGE_RESULT */
  McpJson *error;      /* any value, for MCP_MESSAGE_ERROR */
  const char *problem; /* what is wrong with an MCP_MESSAGE_INVALID */
} McpMessage;

MCP_PRIVATE_API
void mcp_message_read (McpMessage *self, McpJson *value);

/* Appends an error response. @id and @data are JSON text, or NULL. */
MCP_PRIVATE_API
void mcp_message_write_error (GString *out,
                              McpRevision revision,
                              const char *id,
                              int code,
                              const char *message,
                              const char *data);

/* Appends a response whose @member, "result" or "error", is the JSON text @value. */
void mcp_message_write_response (GString *out,
                                 const char *id,
                                 const char *member,
                                 const char *value);

/* Appends a request or, with no @id, a notification. @id and @params are JSON text, or NULL. */
MCP_PRIVATE_API
void mcp_message_write_call (GString *out, const char *id, const char *method, const char *params);

/* Sets an "Invalid params" error, and returns FALSE. */
gboolean mcp_invalid_params (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* MCP_LOG_LEVEL_NONE for anything that is not a level on the wire. */
McpLogLevel mcp_log_level_from_string (const char *name);
MCP_PRIVATE_API
const char *mcp_log_level_to_string (McpLogLevel level);

G_END_DECLS
