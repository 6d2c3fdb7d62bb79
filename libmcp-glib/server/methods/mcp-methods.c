/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/methods/mcp-methods-private.h"

#define ALL_REVISIONS ((McpRevisionTrait) (MCP_HAS_HANDSHAKE | MCP_HAS_STATELESS))
/* Also before any handshake, from a client that has not said what it speaks. */
#define OPENING ((McpRevisionTrait) (MCP_HAS_HANDSHAKE | 1 << MCP_REVISION_NONE))

static const McpMethod methods[] = {
  { "tools/call", mcp_serve_call_tool, ALL_REVISIONS, MCP_REQUEST_KIND_TOOL, "name" },
  { "ping", mcp_serve_ping, OPENING, .immediate = TRUE },
  { "resources/read", mcp_serve_read_resource, ALL_REVISIONS, MCP_REQUEST_KIND_RESOURCE, "uri" },
  { "prompts/get", mcp_serve_get_prompt, ALL_REVISIONS, MCP_REQUEST_KIND_PROMPT, "name" },
  { "completion/complete", mcp_serve_complete, ALL_REVISIONS, MCP_REQUEST_KIND_COMPLETION },
  { "tools/list", mcp_serve_list_tools, ALL_REVISIONS },
  { "resources/list", mcp_serve_list_resources, ALL_REVISIONS },
  { "resources/templates/list", mcp_serve_list_templates, ALL_REVISIONS },
  { "prompts/list", mcp_serve_list_prompts, ALL_REVISIONS },
  { "initialize", mcp_serve_initialize, OPENING, .immediate = TRUE },
  { "logging/setLevel", mcp_serve_set_level, MCP_HAS_HANDSHAKE, .subject = "level",
    .immediate = TRUE },
  { "resources/subscribe", mcp_serve_subscribe, MCP_HAS_HANDSHAKE, .subject = "uri" },
  { "resources/unsubscribe", mcp_serve_unsubscribe, MCP_HAS_HANDSHAKE, .subject = "uri" },
  { "server/discover", mcp_serve_discover, MCP_HAS_STATELESS, .immediate = TRUE },
  { "subscriptions/listen", mcp_serve_listen, MCP_HAS_STATELESS },
  { "tasks/get", mcp_serve_get_task, MCP_HAS_STATELESS, .subject = "taskId" },
  { "tasks/update", mcp_serve_update_task, MCP_HAS_STATELESS, .subject = "taskId" },
  { "tasks/cancel", mcp_serve_cancel_task, MCP_HAS_STATELESS, .subject = "taskId" },
};

static const McpMethod custom_method = { "", mcp_serve_custom, ALL_REVISIONS,
                                         MCP_REQUEST_KIND_CUSTOM };

const McpMethod *
mcp_method_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++)
    if (strcmp (methods[i].name, name) == 0)
      return &methods[i];

  return &custom_method;
}

const McpMethod *
mcp_method_get_custom (void)
{
  return &custom_method;
}
