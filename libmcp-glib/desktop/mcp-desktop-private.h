/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "desktop/mcp-desktop.h"

G_BEGIN_DECLS

/* On the object path of an application. Its one method is Connect () → (h socket). */
#define MCP_EXPORT_INTERFACE "org.mcpglib.Server1"

/* Sets XDG_RUNTIME_DIR to the user's folder in /run/user if a host left the variable out, so that
 * GIO, dconf and our children find the session too. To be called before any thread exists. */
MCP_PRIVATE_API
void mcp_restore_runtime_dir (void);

/* Takes over @fd, also on failure. */
GIOStream *mcp_stream_new_for_socket (int fd, GError **error);

G_END_DECLS
