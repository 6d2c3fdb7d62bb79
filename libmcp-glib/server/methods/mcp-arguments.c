/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-prompt-private.h"
#include "protocol/mcp-tool-private.h"
#include "server/methods/mcp-methods-private.h"

/* A check on a thread. It works on a copy, since the loop goes on reading the message. */
typedef struct
{
  McpRequest *request;
  McpServeFunc next;
  McpTool *tool;
  gboolean coerce;
  GString *text;
  McpJsonDocument *checked;
  GError *error;
} SlowCheck;

static void
slow_check_run (gpointer data)
{
  SlowCheck *self = data;

  if (mcp_request_get_state (self->request) == MCP_REQUEST_DONE)
    return;

  self->checked = mcp_json_document_parse (self->text->str, self->text->len, MCP_JSON_FLAGS_TRUSTED,
                                           MCP_JSON_MAX_DEPTH, &self->error);
  if (self->checked != NULL)
    mcp_tool_check_arguments (self->tool, self->checked, mcp_json_document_get_root (self->checked),
                              self->coerce, &self->error);
}

static void
slow_check_done (gpointer data)
{
  g_autofree SlowCheck *self = data;
  g_autoptr (McpJsonDocument) checked = self->checked;
  g_autoptr (GError) error = self->error;

  g_string_free (self->text, TRUE);
  if (mcp_request_get_state (self->request) == MCP_REQUEST_DONE)
    return;

  if (error == NULL)
    mcp_invocation_take_arguments (mcp_request_get_invocation (self->request),
                                   g_steal_pointer (&checked));
  if (error != NULL || !self->next (self->request, &error))
    mcp_request_fail (self->request, error);
}

static void
check_slowly (McpRequest *request, McpServeFunc next)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  McpServices *services = call->services;
  SlowCheck *self = g_new (SlowCheck, 1);

  *self = (SlowCheck){ request, next, MCP_TOOL (call->feature), services->policy.coerce_arguments,
                       g_string_new (NULL) };
  mcp_json_write (self->text, call->arguments);

  mcp_workers_run (&services->checkers, services->context, request, slow_check_run, slow_check_done,
                   self);
}

static gboolean
check_quickly (McpInvocation *call, GError **error)
{
  if (call->arguments->kind != MCP_JSON_OBJECT)
    return mcp_invalid_params (error, "\"arguments\" must be an object");
  if (mcp_feature_is_foreign (call->feature))
    return TRUE;

  if (call->method->kind == MCP_REQUEST_KIND_TOOL)
    return mcp_tool_try_arguments (MCP_TOOL (call->feature),
                                   call->arguments_document ?: call->document, call->arguments,
                                   call->services->policy.coerce_arguments, error);

  return call->method->kind != MCP_REQUEST_KIND_PROMPT ||
         mcp_prompt_check_arguments (MCP_PROMPT (call->feature), call->arguments, error);
}

gboolean
mcp_check_arguments (McpRequest *request, McpServeFunc next, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (check_quickly (mcp_request_get_invocation (request), &problem))
    return next (request, error);

  if (!g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }

  check_slowly (request, next);

  return TRUE;
}
