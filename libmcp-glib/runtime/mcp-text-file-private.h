/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"
#include <gio/gio.h>

G_BEGIN_DECLS

/* The text of a file that a person wrote: UTF-8, unless a byte order mark names another encoding.
 * These are settings and secrets, so nothing is guessed or replaced. The result is UTF-8 without
 * the mark. An error starts with @name, and quotes nothing of the text. Both block. */
char *mcp_text_file_read_stream (GInputStream *stream,
                                 const char *name,
                                 gsize max_size,
                                 GError **error);
char *mcp_text_file_read (const char *path, gsize max_size, GError **error);

G_END_DECLS
