/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/common/mcp-http-authorizer-private.h"
#include "http/upstream/mcp-upstream.h"

G_BEGIN_DECLS

/* Has @authorizer sign every call, for as long as redirects keep it on its own origin. */
void mcp_upstream_set_authorizer (McpUpstream *self, McpHttpAuthorizer *authorizer);

G_END_DECLS
