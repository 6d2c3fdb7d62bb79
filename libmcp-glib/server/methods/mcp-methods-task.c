/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/methods/mcp-methods-private.h"
#include "server/state/mcp-task-private.h"

/* Another caller's task has another key, so it is simply not there. */
static gboolean
check_found (const char *members, const GError *error, McpRequest *request)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  g_autoptr (GError) missing = NULL;

  if (members != NULL)
    return TRUE;

  mcp_invalid_params (&missing, "Task not found: %.200s. It may have expired.", call->name);
  mcp_request_fail (request, error != NULL ? error : missing);
  return FALSE;
}

static void
show (const char *members, const GError *error, gpointer request)
{
  if (check_found (members, error, request))
    mcp_request_succeed_with (request, members);
}

static void
acknowledge (const char *members, const GError *error, gpointer request)
{
  if (check_found (members, error, request))
    mcp_request_succeed_with (request, "");
}

static void
submit (McpRequest *request, McpTaskChange change, const char *text, McpTaskRecordFunc func)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  g_autofree char *key = mcp_task_make_key (call->caller, call->name);

  mcp_task_record_change (mcp_tasks_get_records (call->services->tasks), key, change, text, func,
                          request);
}

gboolean
mcp_serve_get_task (McpRequest *request, GError **error)
{
  if (!mcp_request_check_tasks (request, error))
    return FALSE;

  submit (request, MCP_TASK_CHANGE_NONE, NULL, show);
  return TRUE;
}

gboolean
mcp_serve_update_task (McpRequest *request, GError **error)
{
  McpInvocation *call = mcp_request_get_invocation (request);
  const McpJson *responses = mcp_json_get (call->params, "inputResponses");
  g_autoptr (GString) text = g_string_new (NULL);

  if (!mcp_request_check_tasks (request, error))
    return FALSE;
  if (!mcp_json_is (responses, MCP_JSON_OBJECT))
    return mcp_invalid_params (error, "tasks/update needs the object \"inputResponses\"");

  mcp_json_write (text, responses);
  submit (request, MCP_TASK_CHANGE_ANSWER, text->str, acknowledge);
  return TRUE;
}

gboolean
mcp_serve_cancel_task (McpRequest *request, GError **error)
{
  if (!mcp_request_check_tasks (request, error))
    return FALSE;

  submit (request, MCP_TASK_CHANGE_CANCEL, NULL, acknowledge);
  return TRUE;
}
