/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/catalog/mcp-loading-private.h"

G_BEGIN_DECLS

/* Any name that the protocol does not define gives the custom method. */
const McpMethod *mcp_method_find (const char *name);
const McpMethod *mcp_method_get_custom (void);

/* Holds the arguments against the request's feature, and then calls @next. A check that is too slow
 * for the loop runs on a thread. A failure that comes later fails the request. */
gboolean mcp_check_arguments (McpRequest *request, McpServeFunc next, GError **error);

/* The "serve" functions of McpMethod, by the file that has them. */

/* mcp-methods-lifecycle.c */
gboolean mcp_serve_initialize (McpRequest *request, GError **error);
gboolean mcp_serve_discover (McpRequest *request, GError **error);
gboolean mcp_serve_ping (McpRequest *request, GError **error);
gboolean mcp_serve_set_level (McpRequest *request, GError **error);

/* mcp-methods-list.c */
gboolean mcp_serve_list_tools (McpRequest *request, GError **error);
gboolean mcp_serve_list_resources (McpRequest *request, GError **error);
gboolean mcp_serve_list_templates (McpRequest *request, GError **error);
gboolean mcp_serve_list_prompts (McpRequest *request, GError **error);

/* mcp-methods-call.c */
gboolean mcp_serve_call_tool (McpRequest *request, GError **error);
gboolean mcp_serve_read_resource (McpRequest *request, GError **error);
gboolean mcp_serve_get_prompt (McpRequest *request, GError **error);
gboolean mcp_serve_complete (McpRequest *request, GError **error);

/* mcp-methods-custom.c */
gboolean mcp_serve_custom (McpRequest *request, GError **error);

/* mcp-methods-subscribe.c */
gboolean mcp_serve_subscribe (McpRequest *request, GError **error);
gboolean mcp_serve_unsubscribe (McpRequest *request, GError **error);
gboolean mcp_serve_listen (McpRequest *request, GError **error);

/* mcp-methods-task.c */
gboolean mcp_serve_get_task (McpRequest *request, GError **error);
gboolean mcp_serve_update_task (McpRequest *request, GError **error);
gboolean mcp_serve_cancel_task (McpRequest *request, GError **error);

G_END_DECLS
