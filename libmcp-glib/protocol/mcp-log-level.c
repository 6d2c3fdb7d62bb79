/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-log-level.h"
#include "protocol/mcp-message-private.h"

G_DEFINE_ENUM_TYPE (McpLogLevel,
                    mcp_log_level,
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_DEBUG, "debug"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_INFO, "info"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_NOTICE, "notice"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_WARNING, "warning"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_ERROR, "error"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_CRITICAL, "critical"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_ALERT, "alert"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_EMERGENCY, "emergency"),
                    G_DEFINE_ENUM_VALUE (MCP_LOG_LEVEL_NONE, "none"))

McpLogLevel
mcp_log_level_from_string (const char *name)
{
  g_autoptr (GEnumClass) levels = g_type_class_ref (MCP_TYPE_LOG_LEVEL);
  const GEnumValue *level = name != NULL ? g_enum_get_value_by_nick (levels, name) : NULL;

  return level != NULL ? (McpLogLevel) level->value : MCP_LOG_LEVEL_NONE;
}

const char *
mcp_log_level_to_string (McpLogLevel level)
{
  g_autoptr (GEnumClass) levels = g_type_class_ref (MCP_TYPE_LOG_LEVEL);

  return g_enum_get_value (levels, (int) level)->value_nick;
}
