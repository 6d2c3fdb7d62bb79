/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request-private.h"
#include "server/state/mcp-task-record-private.h"

G_BEGIN_DECLS

/* McpTasks are those that run in this process. The store holds the truth about each, so that any
 * process can show, update or cancel it. The one that runs it learns of that by looking at the
 * record, as do those who listen for it. */

McpTasks *mcp_tasks_new (McpStoreQueue *store, McpServices *services);
void mcp_tasks_free (McpTasks *self);

/* Follows what @store, which may be NULL, tells of changes and of its absence. */
void mcp_tasks_watch_store (McpTasks *self, McpStore *store);
const McpTaskRecords *mcp_tasks_get_records (McpTasks *self);
guint mcp_tasks_get_n_running (McpTasks *self);
void mcp_tasks_interrupt_all (McpTasks *self);
/* Reads a task's record, and acts on what has changed. */
void mcp_tasks_refresh (McpTasks *self, const char *key);

char *mcp_task_make_key (const char *caller, const char *id);
/* Fails unless the client has declared the extension. */
gboolean mcp_request_check_tasks (McpRequest *self, GError **error);

G_END_DECLS
