/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

#include <mcp-glib.h>

G_BEGIN_DECLS

#define TEXT "result.content[0].text"
#define MIB (1024 * 1024)

/* Starts the fixture with the PROPERTY=VALUE arguments given, and shakes hands. */
#define START(revision, ...) \
  harness_start (revision, NULL, MCP_TEST_STRV (FIXTURE_SERVER, ##__VA_ARGS__))
#define START_ABLE(revision, capabilities, ...) \
  harness_start (revision, capabilities, MCP_TEST_STRV (FIXTURE_SERVER, ##__VA_ARGS__))

McpTestPeer *harness_start (const char *revision,
                            const char *capabilities,
                            const char *const *argv);

/* The server still answers, has said nothing that the test did not look at, and exits cleanly. */
void harness_end (McpTestPeer *peer);

/* Waits until the fixture's count of "started" or "cancelled" handlers is @expected. */
void harness_wait_count (McpTestPeer *peer, const char *which, gint64 expected);

/* A call of echo without a newline. @id is JSON. */
char *harness_echo_line (const char *revision, const char *id, const char *text);

/* For a server in the test's own process. The peer has shaken hands. */
McpTestPeer *harness_connect_peer (McpServer *server,
                                   const char *revision,
                                   McpSession **out_session);
void harness_add_tool (McpServer *server, const char *name, McpHandler handler, gpointer data);
/* Makes the tool call whose params have @members, as a client of either era that accepts every
 * form. Their messages are added to @asked, one to a line. Returns the final response. */
JsonNode *harness_accept_all (McpTestPeer *peer, const char *members, GString *asked);
/* Handlers: one answers "here", and the other adds the request to a GPtrArray. */
gboolean harness_answer (McpRequest *request, gpointer user_data, GError **error);
gboolean harness_hold (McpRequest *request, gpointer held, GError **error);

#define assert_rpc_error(response, code) \
  g_assert_cmpint (mcp_test_json_int (response, "error.code"), ==, MCP_PROTOCOL_ERROR_##code)

G_END_DECLS
