/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-guest.h"

#include "proxy-util.h"

#define TASKS_EXTENSION "io.modelcontextprotocol/tasks"

struct _ProxyGuest
{
  McpPlugin *plugin;
  McpPeer *peer;
  gboolean waits;
  guint introduction;
};

ProxyGuest *
proxy_guest_new (McpPlugin *plugin, McpPeer *peer)
{
  ProxyGuest *self = g_new (ProxyGuest, 1);

  *self = (ProxyGuest){ plugin, g_object_ref (peer), !mcp_plugin_is_isolating (plugin) };
  if (self->waits)
    mcp_peer_hold (peer, MCP_PEER_HOLD_INTRODUCTION);

  return self;
}

void
proxy_guest_free (ProxyGuest *self)
{
  proxy_guest_introduce (self, NULL, FALSE);
  if (self->introduction != 0)
    mcp_peer_remove_introduction (self->peer, self->introduction);

  g_object_unref (self->peer);
  g_free (self);
}

static void
remove_member (JsonObject *object, const char *key)
{
  if (mcp_json_object_get (object, key) != NULL)
    json_object_remove_member (object, key);
}

/* Each era has tasks of its own. Those of the handshake era belong to a session. */
static JsonNode *
dup_capabilities (ProxyGuest *self, McpHostServer *server, gboolean is_shared)
{
  JsonObject *declared = mcp_json_node_get_object (mcp_host_server_get_capabilities (server));
  g_autofree char *text = declared != NULL ? proxy_object_to_string (declared) : NULL;
  g_autoptr (JsonObject) copy = proxy_object_parse (text ?: "{}");
  JsonObject *extensions = mcp_json_object_get_object (copy, "extensions");

  if (is_shared || proxy_is_stateless (mcp_peer_get_protocol_version (self->peer)))
    remove_member (copy, "tasks");

  remove_member (extensions, TASKS_EXTENSION);
  if (extensions != NULL && json_object_get_size (extensions) == 0)
    remove_member (copy, "extensions");

  return json_node_init_object (json_node_alloc (), copy);
}

void
proxy_guest_introduce (ProxyGuest *self, McpHostServer *server, gboolean is_shared)
{
  if (server != NULL && mcp_host_server_get_protocol_version (server) != NULL &&
      !mcp_plugin_is_isolating (self->plugin))
    {
      g_autoptr (JsonNode) capabilities = dup_capabilities (self, server, is_shared);

      self->introduction =
          mcp_peer_add_introduction (self->peer, mcp_plugin_get_name (self->plugin),
                                     mcp_host_server_get_instructions (server), capabilities);
    }

  if (self->waits)
    mcp_peer_release (self->peer, MCP_PEER_HOLD_INTRODUCTION);
  self->waits = FALSE;
}
