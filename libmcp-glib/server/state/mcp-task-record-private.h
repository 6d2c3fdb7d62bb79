/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-policy-private.h"
#include "server/state/mcp-store-queue-private.h"

G_BEGIN_DECLS

/* Tasks as the store has them. */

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

typedef struct
{
  McpStoreQueue *store;
  const McpServerPolicy *policy;
  /* Called for every record that was read. @answers is JSON, or NULL. */
  void (*seen) (const char *key,
                const char *members,
                const char *answers,
                gboolean ended,
                gpointer user_data);
  gpointer user_data;
} McpTaskRecords;

/* @members describe the task as it now is. They are NULL on an error, or if there is no task. */
typedef void (*McpTaskRecordFunc) (const char *members, const GError *error, gpointer object);

/* Changes a record unless its task has ended. @text is JSON, or NULL. @func and the GObject that it
 * gets are optional. */
void mcp_task_record_change (const McpTaskRecords *records,
                             const char *key,
                             McpTaskChange change,
                             const char *text,
                             McpTaskRecordFunc func,
                             gpointer object);
/* The text for MCP_TASK_CHANGE_FAIL. @data is JSON, or NULL. */
char *mcp_task_record_make_error (int code, const char *message, const char *data);

G_END_DECLS
