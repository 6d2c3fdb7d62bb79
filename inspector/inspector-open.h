/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* @words are a configuration file, a URL, an application id, or else a command. */
gboolean inspector_open (McpHost *host, const char *const *words, GError **error);

G_END_DECLS
