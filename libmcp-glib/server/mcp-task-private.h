/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* The store holds the truth about a task, so that any process can show, update or cancel it. The
 * one that runs it learns of that by looking at the record, as do those who listen for it. */

typedef struct
{
  GHashTable *running; /* store key → McpTask */
  int n_started;       /* atomic; also counts those that are not in the table yet */
  McpTimer poll;
} McpTasks;

void mcp_tasks_init (McpTasks *self);
void mcp_tasks_clear (McpTasks *self);
void mcp_tasks_interrupt_all (McpTasks *self);
/* Reads a task's record, and acts on what has changed. */
void mcp_tasks_refresh (McpServer *server, const char *key);

char *mcp_task_make_key (const char *caller, const char *id);
/* Fails unless the client has declared the extension. */
gboolean mcp_request_check_tasks (McpRequest *self, GError **error);

/* What becomes of the request that a task runs. The texts are JSON. */
void mcp_task_ask (McpTask *self, const char *questions);
void mcp_task_complete (McpTask *self, const char *result);
void mcp_task_fail (McpTask *self, int code, const char *message, const char *data);
void mcp_task_forget (McpTask *self);

/* In mcp-task-record.c */

typedef enum
{
  MCP_TASK_CHANGE_NONE,
  MCP_TASK_CHANGE_CREATE,   /* the text is the id */
  MCP_TASK_CHANGE_DESCRIBE, /* the status message */
  MCP_TASK_CHANGE_ASK,      /* inputRequests */
  MCP_TASK_CHANGE_ANSWER,   /* inputResponses */
  MCP_TASK_CHANGE_COMPLETE, /* the result */
  MCP_TASK_CHANGE_FAIL,     /* the error */
  MCP_TASK_CHANGE_CANCEL,
} McpTaskChange;

/* @members describe the task as it now is. They are NULL on an error, or if there is no task. */
typedef void (*McpTaskRecordFunc) (const char *members, const GError *error, McpRequest *request);

/* Changes a record unless its task has ended. @text is JSON, or NULL. @func is optional. */
void mcp_task_record_change (McpServer *server,
                             const char *key,
                             McpTaskChange change,
                             const char *text,
                             McpTaskRecordFunc func,
                             McpRequest *request);

/* Called for every record that was read. @answers is JSON, or NULL. */
void mcp_tasks_observe (McpServer *server,
                        const char *key,
                        const char *members,
                        const char *answers,
                        gboolean ended);

G_END_DECLS
