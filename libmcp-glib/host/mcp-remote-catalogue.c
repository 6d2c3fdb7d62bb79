/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-remote-catalogue-private.h"

#include "runtime/mcp-turn-private.h"

void
mcp_remote_catalogue_take_list (McpRemoteCatalogue *self, McpListKind kind, GPtrArray *features)
{
  g_clear_pointer (&self->lists[kind], mcp_release_in_turns);
  self->lists[kind] = features;
}

static void
clear_introduction (McpRemoteCatalogue *self)
{
  g_clear_pointer (&self->protocol_version, g_free);
  g_clear_pointer (&self->capabilities, json_node_unref);
  g_clear_pointer (&self->instructions, g_free);
}

void
mcp_remote_catalogue_take_introduction (McpRemoteCatalogue *self, McpClient *client)
{
  JsonNode *capabilities = mcp_client_get_server_capabilities (client);

  clear_introduction (self);
  self->protocol_version = g_strdup (mcp_client_get_protocol_version (client));
  self->capabilities = capabilities != NULL ? json_node_ref (capabilities) : NULL;
  self->instructions = g_strdup (mcp_client_get_instructions (client));
}

void
mcp_remote_catalogue_clear (McpRemoteCatalogue *self)
{
  clear_introduction (self);
  for (McpListKind kind = 0; kind < MCP_N_LIST_KINDS; kind++)
    mcp_remote_catalogue_take_list (self, kind, NULL);
}
