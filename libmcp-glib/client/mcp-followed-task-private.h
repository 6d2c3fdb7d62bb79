/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-operation-private.h"

G_BEGIN_DECLS

/* An McpFollowedTask polls a task on behalf of an operation, passes its questions on, and ends the
 * operation with its outcome. */
McpFollowedTask *mcp_followed_task_new (const char *task_id);
/* @seed is what the server has said of the task so far, or NULL. */
void mcp_followed_task_start (McpFollowedTask *self, McpOperation *operation, const McpJson *seed);
/* Frees it, and cancels the task unless that has ended. */
void mcp_followed_task_leave (McpFollowedTask *self);

G_END_DECLS
