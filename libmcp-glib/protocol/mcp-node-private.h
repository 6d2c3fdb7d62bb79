/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* json_node_copy() shares objects and arrays with the original; these do not. */
MCP_PRIVATE_API
JsonNode *mcp_node_copy (JsonNode *node);
JsonNode *mcp_object_to_node (JsonObject *object);
JsonObject *mcp_object_copy (JsonObject *object);

/* Like mcp_json_parse(), but no number changes its value. */
JsonNode *mcp_node_parse (const char *text, GError **error);
/* Reads back an object that we wrote. */
JsonNode *mcp_node_new_from_output (const GString *text);
JsonObject *mcp_object_new_from_value (const McpJson *object);
void mcp_object_write (JsonObject *object, GString *out);
/* With @name, unless that is NULL, in place of the value of its member "name". */
void mcp_object_write_renamed (JsonObject *object, const char *name, GString *out);

/* Whether the member is there and is the boolean @value. */
MCP_PRIVATE_API
gboolean mcp_object_has_boolean (JsonObject *object, const char *key, gboolean value);

/* A NULL @value removes the member. */
void mcp_object_set_string (JsonObject *object, const char *key, const char *value);
/* The member, after adding an empty one if it is absent or of another type. */
JsonObject *mcp_object_ensure_object (JsonObject *object, const char *key);
JsonArray *mcp_object_ensure_array (JsonObject *object, const char *key);

/* Sets G_IO_ERROR_INVALID_DATA, and returns FALSE. */
gboolean mcp_set_invalid_data (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
