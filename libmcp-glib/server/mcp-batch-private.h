/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-reply-sink-private.h"

G_BEGIN_DECLS

/* A sink that holds the replies to a batch, and sends them to @parent as one after its last hold.
 */
McpReplySink *mcp_batch_new (McpReplySink *parent);

G_END_DECLS
