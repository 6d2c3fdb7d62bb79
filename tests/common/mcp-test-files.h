/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The path of a private temporary folder: g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
 * Freeing it removes all that it holds. */
typedef char McpTestDir;

McpTestDir *mcp_test_dir_new (void);
void mcp_test_dir_free (McpTestDir *dir);

/* These return the path of @name in @dir as an interned string, which is never freed. Writing is
 * atomic and makes the folders on the way. */
const char *mcp_test_dir_path (const char *dir, const char *name);
const char *mcp_test_dir_write (const char *dir, const char *name, const char *contents);
const char *mcp_test_dir_write_script (const char *dir, const char *name, const char *contents);
/* For manifests: @format is JSON that may use 'single quotes'. */
const char *mcp_test_dir_write_json (const char *dir, const char *name, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* The contents of @name, or NULL if there is no such file. */
char *mcp_test_dir_read (const char *dir, const char *name);

/* Writes key.pem, and cert.pem for 127.0.0.1, which is its own authority. Without openssl or a TLS
 * backend, calls mcp_test_skip_missing() and returns FALSE. */
gboolean mcp_test_dir_write_certificate (const char *dir);

/* The path of @name in the third-party test data ($MCP_TEST_DATA, else ../shared/data beside the
 * checkout), or NULL if it is absent. */
char *mcp_test_find_data (const char *name);

/* The path (interned) of a tool of build-aux/install-tools, such as "node" or "python".
 * If they are not installed, calls mcp_test_skip_missing() and returns NULL. */
const char *mcp_test_find_tool (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTestDir, mcp_test_dir_free)

G_END_DECLS
