/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

MCP_AVAILABLE_IN_ALL
JsonNode *mcp_variant_to_json (GVariant *value);
MCP_AVAILABLE_IN_ALL
GVariant *mcp_variant_from_json (JsonNode *json, const GVariantType *type, GError **error);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_variant_type_to_schema (const GVariantType *type, GVariant *hint);

G_END_DECLS
