/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The names in order, which belong to @object (nullable). Free the list itself. */
static inline GList *
http_json_list_keys (JsonObject *object)
{
  return object != NULL ? json_object_get_members (object) : NULL;
}

/* Whether @node is a string, a boolean or a number, even an exact one. */
static inline gboolean
http_json_is_scalar (JsonNode *node)
{
  return node != NULL && (JSON_NODE_HOLDS_VALUE (node) || mcp_json_node_is_number (node));
}

G_END_DECLS
