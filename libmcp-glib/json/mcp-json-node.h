/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
const char *mcp_json_node_get_string (JsonNode *node);
MCP_AVAILABLE_IN_1_2
JsonObject *mcp_json_node_get_object (JsonNode *node);
MCP_AVAILABLE_IN_1_2
JsonArray *mcp_json_node_get_array (JsonNode *node);
MCP_AVAILABLE_IN_1_2
gboolean mcp_json_node_get_boolean (JsonNode *node, gboolean fallback);
MCP_AVAILABLE_IN_1_2
gboolean mcp_json_node_is_number (JsonNode *node);
MCP_AVAILABLE_IN_1_2
gboolean mcp_json_node_to_int (JsonNode *node, gint64 *integer);
MCP_AVAILABLE_IN_1_2
double mcp_json_node_get_double (JsonNode *node, double fallback);
MCP_AVAILABLE_IN_1_2
char *mcp_json_node_dup_text (JsonNode *node);

MCP_AVAILABLE_IN_1_2
JsonNode *mcp_json_object_get (JsonObject *object, const char *key);
MCP_AVAILABLE_IN_1_2
const char *mcp_json_object_get_string (JsonObject *object, const char *key);
MCP_AVAILABLE_IN_1_2
JsonObject *mcp_json_object_get_object (JsonObject *object, const char *key);
MCP_AVAILABLE_IN_1_2
JsonArray *mcp_json_object_get_array (JsonObject *object, const char *key);
MCP_AVAILABLE_IN_1_2
gboolean mcp_json_object_get_boolean (JsonObject *object, const char *key, gboolean fallback);
MCP_AVAILABLE_IN_1_2
gint64 mcp_json_object_get_int (JsonObject *object, const char *key, gint64 fallback);
MCP_AVAILABLE_IN_1_2
double mcp_json_object_get_double (JsonObject *object, const char *key, double fallback);

MCP_AVAILABLE_IN_1_2
guint mcp_json_array_get_length (JsonArray *array);

G_END_DECLS
