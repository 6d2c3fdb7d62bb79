/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host.h"

G_BEGIN_DECLS

/* Takes in what another process has decided or revoked. The outcome is a boolean GTask. */
void mcp_host_reload_permissions (McpHost *self, GAsyncReadyCallback callback, gpointer user_data);
void mcp_host_report_problem (McpHost *self, const char *message);

G_END_DECLS
