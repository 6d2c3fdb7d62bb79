/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Ties the session of one child to this process. A watcher holds the other end of a socket, and
 * ends the session if ours closes without a word, as it does when we are killed. */
typedef struct _McpOrphanGuard McpOrphanGuard;

McpOrphanGuard *mcp_orphan_guard_new (double kill_timeout, GError **error);
/* Unless the lifeline was released, the watcher now ends the session. */
void mcp_orphan_guard_free (McpOrphanGuard *self);

/* Spawns the child as the leader of a new session. The launcher must have no child set-up. */
GSubprocess *mcp_orphan_guard_spawn (McpOrphanGuard *self,
                                     GSubprocessLauncher *launcher,
                                     const char *const *argv,
                                     GPid *session,
                                     GError **error);

/* Tells the watcher that the session is over. */
void mcp_orphan_guard_release (McpOrphanGuard *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpOrphanGuard, mcp_orphan_guard_free)

G_END_DECLS
