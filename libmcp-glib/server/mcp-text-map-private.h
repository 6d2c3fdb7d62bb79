/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* A text map is the members of a JSON object, as a GTree of key → JSON text. Unlike a JsonObject it
 * shares nothing with what it was built from, so it can pass between threads. */

GTree *mcp_text_map_new (void);
/* Adds the members of @object, which may be NULL. */
void mcp_text_map_add_all (GTree *self, const McpJson *object);
/* The same for the JSON text of an object, or NULL. */
void mcp_text_map_add_text (GTree *self, const char *object);
void mcp_text_map_add (GTree *self, const char *key, const McpJson *value);
/* With no @json, removes the member. */
void mcp_text_map_set (GTree *self, const char *key, const char *json);
void mcp_text_map_set_object (GTree *self, const char *key, GTree *members);

/* For any GTree whose keys are strings. */
int mcp_compare_keys (gconstpointer a, gconstpointer b, gpointer user_data);

#define MCP_TREE_FOREACH(node, tree) \
  for (GTreeNode *node = g_tree_node_first (tree); node != NULL; node = g_tree_node_next (node))

/* Adds the members to an object that is open. */
void mcp_text_map_write_members (GTree *self, GString *out);
/* Adds an object, under @key unless that is NULL. */
void mcp_text_map_write (GTree *self, GString *out, const char *key);

/* Reads text that we wrote, with no limits. NULL if it is damaged. */
McpJsonDocument *mcp_json_document_parse_own (const char *text);

G_END_DECLS
