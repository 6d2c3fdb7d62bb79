/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host.h"

G_BEGIN_DECLS

/* Takes in what another process has decided or revoked. */
void mcp_host_reload_permissions (McpHost *self);

G_END_DECLS
