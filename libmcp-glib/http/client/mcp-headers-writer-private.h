/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "client/mcp-client-transport-private.h"

G_BEGIN_DECLS

/* Adds Mcp-Method, Mcp-Name and Mcp-Param-*, which repeat parts of a stateless request. */
void mcp_headers_write (SoupMessageHeaders *headers, const McpOutgoing *message);

G_END_DECLS
