/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-callback-private.h"

G_BEGIN_DECLS

/* A server's interceptors, outermost first. A list never changes, so a request keeps the one that
 * it began with. NULL is the empty list. Reference counted, on the server's context. */
typedef struct _McpInterceptors McpInterceptors;

/* Both leave @self as it is. Interceptors are sorted by @rank, NULL first, and then by age. */
McpInterceptors *mcp_interceptors_with (McpInterceptors *self,
                                        guint id,
                                        const char *rank,
                                        const McpCallback *callback);
McpInterceptors *mcp_interceptors_without (McpInterceptors *self, guint id);

McpInterceptors *mcp_interceptors_ref (McpInterceptors *self);
void mcp_interceptors_unref (McpInterceptors *self);
guint mcp_interceptors_get_length (McpInterceptors *self);
/* NULL past the last. */
const McpCallback *mcp_interceptors_get (McpInterceptors *self, guint position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpInterceptors, mcp_interceptors_unref)

G_END_DECLS
