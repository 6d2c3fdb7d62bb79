/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

#define MCP_TEST_HANDSHAKE "2025-11-25"
#define MCP_TEST_STATELESS "2026-07-28"

typedef void (*McpTestRevisionFunc) (const char *revision);

/* Adds the tests @path/REVISION: for the last revision of each era, or for all revisions. */
void mcp_test_add_eras (const char *path, McpTestRevisionFunc func);
void mcp_test_add_revisions (const char *path, McpTestRevisionFunc func);

gboolean mcp_test_is_stateless (const char *revision);

/* These check against the official schema of @revision, and do nothing if the test data is absent.
 * @definition is a name such as "CallToolResult". @method is that of the request which a response
 * answers, or NULL. */
void mcp_test_assert_definition (const char *revision, const char *definition, JsonNode *value);
void mcp_test_assert_message (const char *revision, const char *method, JsonNode *message);

G_END_DECLS
