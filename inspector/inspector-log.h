/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-adw.h>

G_BEGIN_DECLS

/* Shows in @view what the servers of @host log, write to stderr, and fail with. */
void inspector_log_follow (GtkTextView *view, McpHost *host);

G_END_DECLS
