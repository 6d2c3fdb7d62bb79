/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

G_BEGIN_DECLS

/* A plugin directory with the fixture module beside its manifests. */
McpTestDir *plugin_dir_new (void);
void copy_module (const char *module, const char *dir, const char *name);

/* A server for @dir, after the handshake and listening for changes. */
McpTestPeer *serve_dir (const char *revision, const char *dir);

/* Runs --check on @dir and returns what it printed. */
char *check_dir (const char *dir, int expected_status);

/* The names of the tools, joined by spaces. Interned. */
const char *list_tools (McpTestPeer *peer);
/* The first text of a successful call without arguments. */
const char *call_text (McpTestPeer *peer, const char *tool);
/* Waits, by way of list changes, until the tools are @names. */
void wait_for_tools (McpTestPeer *peer, const char *names);
/* In the way of the era. Returns the id of the stream, if there is one. */
gint64 subscribe (McpTestPeer *peer, const char *revision, const char *uri);

G_END_DECLS
