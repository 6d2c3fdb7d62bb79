/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-call.h"
#include "protocol/mcp-message-private.h"

G_BEGIN_DECLS

#define MCP_CLIENT_DEFAULT_TIMEOUT 60.0
#define MCP_CLIENT_DEFAULT_TASK_TIMEOUT 3600.0

/* The values of a client's properties. McpClient writes them, and its parts only read. */
typedef struct
{
  char *name;
  char *version;
  double timeout;
  gboolean timeout_is_set;
  double stall_timeout;
  double input_timeout;
  double probe_timeout;
  GHashTable *tool_timeouts; /* name → double */
  McpLogLevel log_level;
  JsonNode *capabilities;
  guint max_message_size;
  gboolean validate_results;
  char *wanted_version;
  McpRevision wanted_revision;
  McpRevision preferred_revision;
} McpClientSettings;

G_END_DECLS
