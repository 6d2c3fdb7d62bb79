/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Serves @request by calling the tool @name of @host, and passes its progress and questions on. */
gboolean relay_call (McpHost *host, const char *name, McpRequest *request, GError **error);

G_END_DECLS
