/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A raw JSON-RPC peer that shares no protocol code with the library:
 *
 *   g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (revision, SERVER, "--allow-shell", NULL);
 *   mcp_test_peer_handshake (peer);
 *   reply = mcp_test_peer_call (peer, "echo", "{'text': '%s'}", "hi");
 *   mcp_assert_json_string (reply, "result.content[0].text", "hi");
 *   mcp_test_peer_finish (peer);
 *
 * The test fails on a line that is not JSON, a message that breaks the official schema, and an
 * answer that no request is waiting for. Messages are returned whole and belong to the peer. Each
 * is returned once. Formats are JSON that may use 'single quotes'; NULL leaves the value out.
 * Set MCP_TEST_TRACE=1 to see the traffic. */

#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

G_BEGIN_DECLS

typedef struct _McpTestPeer McpTestPeer;

typedef enum
{
  MCP_TEST_STDIO_PIPE,
  MCP_TEST_STDIO_SOCKET,
  /* What is sent goes to a file; the child starts, with that as stdin, at close_input(). */
  MCP_TEST_STDIO_FILE,
} McpTestStdio;

typedef struct
{
  const char *const *argv;
  const char *const *env; /* NAME=VALUE to set, NAME to unset */
  const char *cwd;
  McpTestStdio stdio;
  gboolean stderr_unread; /* stderr is a pipe that nobody reads */
} McpTestSpawn;

/* @revision is a date: MCP_TEST_HANDSHAKE, MCP_TEST_STATELESS or an older one. */
McpTestPeer *mcp_test_peer_spawn (const char *revision,
                                  const char *program,
                                  ...) G_GNUC_NULL_TERMINATED;
McpTestPeer *mcp_test_peer_spawn_full (const char *revision, const McpTestSpawn *options);
McpTestPeer *mcp_test_peer_new (const char *revision, GIOStream *stream);
/* In process, on a socket pair. @other_end (transfer full) is for the code under test. */
McpTestPeer *mcp_test_peer_new_pair (const char *revision, GIOStream **other_end);
/* Kills a child that still runs. */
void mcp_test_peer_free (McpTestPeer *self);

/* Sending. In the stateless era, _meta of a request gets the members that it must have and lacks.
 */

/* The client's capabilities, {} at first. In the handshake era, set them before the handshake. */
void mcp_test_peer_set_capabilities (McpTestPeer *self, const char *json);
/* initialize and its notification, or server/discover. Returns the response; NULL with a file. */
JsonNode *mcp_test_peer_handshake (McpTestPeer *self);
/* A round trip: ping, or server/discover. */
void mcp_test_peer_ping (McpTestPeer *self);

/* These return the response. */
JsonNode *mcp_test_peer_request (McpTestPeer *self, const char *method, const char *params, ...)
    G_GNUC_PRINTF (3, 4);
JsonNode *mcp_test_peer_call (McpTestPeer *self, const char *tool, const char *arguments, ...)
    G_GNUC_PRINTF (3, 4);

/* These return the id, counted from 1, and do not wait. */
gint64 mcp_test_peer_send_request (McpTestPeer *self, const char *method, const char *params, ...)
    G_GNUC_PRINTF (3, 4);
gint64 mcp_test_peer_send_call (McpTestPeer *self, const char *tool, const char *arguments, ...)
    G_GNUC_PRINTF (3, 4);

void mcp_test_peer_notify (McpTestPeer *self, const char *method, const char *params, ...)
    G_GNUC_PRINTF (3, 4);
void mcp_test_peer_cancel (McpTestPeer *self, gint64 id);
/* Answers a @request that came from the other side. */
void mcp_test_peer_respond (McpTestPeer *self, JsonNode *request, const char *result, ...)
    G_GNUC_PRINTF (3, 4);
void mcp_test_peer_respond_error (McpTestPeer *self, JsonNode *request, int code, const char *text);
/* Asks for list changes: subscriptions/listen with @filter up to its acknowledgement, returning
 * the id. The handshake era needs no asking and gives 0. */
gint64 mcp_test_peer_listen (McpTestPeer *self, const char *filter);

/* One line: requoted, but neither checked nor completed. */
void mcp_test_peer_send_line (McpTestPeer *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Exactly these bytes. */
void mcp_test_peer_send_bytes (McpTestPeer *self, const char *data, gssize length);
/* Sending never blocks; this is how many bytes the other side has not taken yet. */
gsize mcp_test_peer_get_unsent (McpTestPeer *self);

/* Receiving. */

JsonNode *mcp_test_peer_wait_response (McpTestPeer *self, gint64 id);
/* A notification, or a request from the other side. */
JsonNode *mcp_test_peer_wait_method (McpTestPeer *self, const char *method);
/* The oldest message that has not been returned. */
JsonNode *mcp_test_peer_wait_next (McpTestPeer *self);
/* These do not wait, and give NULL if nothing like it has come. */
JsonNode *mcp_test_peer_take_response (McpTestPeer *self, gint64 id);
JsonNode *mcp_test_peer_take_method (McpTestPeer *self, const char *method);
/* The text of a message as it came. */
const char *mcp_test_peer_get_source (McpTestPeer *self, JsonNode *message);
/* Asserts that every message that has come so far has been returned. */
void mcp_test_peer_assert_quiet (McpTestPeer *self);
/* Stops and resumes reading. */
void mcp_test_peer_set_reading (McpTestPeer *self, gboolean reading);

/* Ending. "Input" and "output" are those of the other side. */

void mcp_test_peer_close_input (McpTestPeer *self); /* after what is unsent */
void mcp_test_peer_close_output (McpTestPeer *self);
void mcp_test_peer_wait_output_end (McpTestPeer *self);
/* Ends the input and waits for the end of the output; a child must exit 0 and leave no process. */
void mcp_test_peer_finish (McpTestPeer *self);

/* Only with a child. */

GPid mcp_test_peer_get_pid (McpTestPeer *self);
void mcp_test_peer_signal (McpTestPeer *self, int signal_number);
/* The exit status, or minus the signal that killed it. All that it wrote has then been read. */
int mcp_test_peer_wait_exit (McpTestPeer *self);
/* Waits until the child and all that it started, also by way of others, have ended. */
void mcp_test_peer_assert_no_process_left (McpTestPeer *self);
/* All of stderr so far. */
const char *mcp_test_peer_get_stderr (McpTestPeer *self);
/* Waits for @text in stderr, after what the last such wait found. */
void mcp_test_peer_wait_stderr (McpTestPeer *self, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTestPeer, mcp_test_peer_free)

G_END_DECLS
