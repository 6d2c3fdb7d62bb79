/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A scripted HTTP server on 127.0.0.1 that can misbehave. Each request gets the next reply that
 * was added, and the last one repeats. */
typedef struct _McpTestUpstream McpTestUpstream;

/* What follows the bytes of a reply. */
typedef enum
{
  MCP_TEST_THEN_KEEP_ALIVE,
  MCP_TEST_THEN_CLOSE,
  MCP_TEST_THEN_STALL, /* silence, until the client closes */
  MCP_TEST_THEN_DRIP,  /* a byte now and then, for ever */
  MCP_TEST_THEN_FLOOD, /* the same bytes again, for ever */
} McpTestThen;

McpTestUpstream *mcp_test_upstream_new (void);
void mcp_test_upstream_free (McpTestUpstream *self);

guint16 mcp_test_upstream_get_port (McpTestUpstream *self);
/* http://127.0.0.1:PORT and @path, interned. */
const char *mcp_test_upstream_get_url (McpTestUpstream *self, const char *path);

/* A well-formed reply. Each line of @headers ends in CRLF. A @size of -1 means text. */
void mcp_test_upstream_add_reply (McpTestUpstream *self,
                                  guint status,
                                  const char *headers,
                                  const char *body,
                                  gssize size);
void mcp_test_upstream_add_redirect (McpTestUpstream *self, guint status, const char *location);
void mcp_test_upstream_add_raw (McpTestUpstream *self, const char *text, McpTestThen then);
/* From now on, connections are accepted and never read. */
void mcp_test_upstream_stop_reading (McpTestUpstream *self);

guint mcp_test_upstream_count_requests (McpTestUpstream *self);
/* Head and body as they came. */
const char *mcp_test_upstream_get_request (McpTestUpstream *self, guint index);
guint mcp_test_upstream_count_connections (McpTestUpstream *self); /* ever made */
guint mcp_test_upstream_count_open (McpTestUpstream *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTestUpstream, mcp_test_upstream_free)

G_END_DECLS
