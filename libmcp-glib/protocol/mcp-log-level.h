/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpLogLevel:
 * @MCP_LOG_LEVEL_DEBUG: detail for debugging
 * @MCP_LOG_LEVEL_INFO: ordinary information
 * @MCP_LOG_LEVEL_NOTICE: a normal but significant event
 * @MCP_LOG_LEVEL_WARNING: something may be wrong
 * @MCP_LOG_LEVEL_ERROR: an operation failed
 * @MCP_LOG_LEVEL_CRITICAL: a component failed
 * @MCP_LOG_LEVEL_ALERT: someone has to act at once
 * @MCP_LOG_LEVEL_EMERGENCY: the system is unusable
 * @MCP_LOG_LEVEL_NONE: as a threshold, no messages at all
 *
 * The severity of a log message that a server sends to its client, least severe first.
 */
typedef enum
{
  MCP_LOG_LEVEL_DEBUG,
  MCP_LOG_LEVEL_INFO,
  MCP_LOG_LEVEL_NOTICE,
  MCP_LOG_LEVEL_WARNING,
  MCP_LOG_LEVEL_ERROR,
  MCP_LOG_LEVEL_CRITICAL,
  MCP_LOG_LEVEL_ALERT,
  MCP_LOG_LEVEL_EMERGENCY,
  MCP_LOG_LEVEL_NONE,
} McpLogLevel;

#define MCP_TYPE_LOG_LEVEL (mcp_log_level_get_type ())

MCP_AVAILABLE_IN_ALL
GType mcp_log_level_get_type (void);

G_END_DECLS
