/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Whoever can write a plugin can run code as us. These fail unless @path exists, has the right
 * type, and cannot be changed or replaced by every user. */
gboolean mcp_trust_file (const char *path, GError **error);
gboolean mcp_trust_directory (const char *path, GError **error);

G_END_DECLS
