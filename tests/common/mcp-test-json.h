/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* JSON text given to any helper may write its strings in 'single quotes', to spare backslashes.
 *
 * A path is "result.content[0].text". A key with dots goes in brackets, as in
 * "_meta[io.modelcontextprotocol/serverInfo].name"; [-1] is the last item and "" is the root. */

#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* Turns 'strings' into "strings". An apostrophe inside double quotes stays. */
char *mcp_test_json_requote (const char *text);
JsonNode *mcp_test_json_parse (const char *text);

/* NULL if there is nothing at @path. */
JsonNode *mcp_test_json_find (JsonNode *root, const char *path);

/* These fail the test unless the value is there and has the type. */
const char *mcp_test_json_string (JsonNode *root, const char *path);
gint64 mcp_test_json_int (JsonNode *root, const char *path);
double mcp_test_json_double (JsonNode *root, const char *path);
guint mcp_test_json_length (JsonNode *root, const char *path); /* of an array or an object */

typedef enum
{
  MCP_TEST_JSON_EQUALS,
  MCP_TEST_JSON_INCLUDES,
  MCP_TEST_JSON_STRING_IS,
  MCP_TEST_JSON_STRING_CONTAINS,
  MCP_TEST_JSON_ABSENT,
} McpTestJsonCheck;

void mcp_test_json_check (const char *location,
                          McpTestJsonCheck check,
                          JsonNode *root,
                          const char *path,
                          const char *expected);

/* The value equals the JSON text; the order of members does not matter. */
#define mcp_assert_json(root, path, json) \
  mcp_test_json_check (G_STRLOC, MCP_TEST_JSON_EQUALS, root, path, json)
/* The same, but objects at any depth may have more members than the text gives. */
#define mcp_assert_json_includes(root, path, json) \
  mcp_test_json_check (G_STRLOC, MCP_TEST_JSON_INCLUDES, root, path, json)
/* The value is a string that is, or contains, the plain text. */
#define mcp_assert_json_string(root, path, text) \
  mcp_test_json_check (G_STRLOC, MCP_TEST_JSON_STRING_IS, root, path, text)
#define mcp_assert_json_contains(root, path, text) \
  mcp_test_json_check (G_STRLOC, MCP_TEST_JSON_STRING_CONTAINS, root, path, text)
#define mcp_assert_json_absent(root, path) \
  mcp_test_json_check (G_STRLOC, MCP_TEST_JSON_ABSENT, root, path, NULL)

/* For plain strings, such as an error's message. */
#define mcp_assert_contains(text, part) mcp_test_check_contains (G_STRLOC, text, part)
void mcp_test_check_contains (const char *location, const char *text, const char *part);

/* Asserts that @response is a tool call's structured failure of the kind @error, such as "timeout",
 * and returns that object, which lives as long as the process. */
#define mcp_assert_failure(response, error) mcp_test_check_failure (G_STRLOC, response, error)
JsonNode *mcp_test_check_failure (const char *location, JsonNode *response, const char *error);

G_END_DECLS
