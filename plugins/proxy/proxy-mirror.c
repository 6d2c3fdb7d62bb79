/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-module.h"

#include <glib/gi18n-lib.h>

#include "proxy-relay.h"

typedef struct
{
  Proxy *proxy;
  McpListKind kind;
} Fetch;

void
mirror_init (Mirror *mirror)
{
  mirror->features = proxy_table_new (g_object_unref);
}

static const char *
get_key (McpFeature *feature)
{
  return MCP_IS_RESOURCE (feature) ? mcp_resource_get_uri (MCP_RESOURCE (feature))
                                   : mcp_feature_get_name (feature);
}

/* The first call counts, because adding a feature fills in its definition. */
static const char *
get_digest (McpFeature *feature)
{
  if (g_object_get_data (G_OBJECT (feature), "proxy-digest") == NULL)
    {
      g_autoptr (JsonNode) definition = mcp_feature_to_json (feature);
      g_autofree char *text = mcp_json_to_string (definition, FALSE);

      g_object_set_data_full (G_OBJECT (feature), "proxy-digest",
                              g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1), g_free);
    }

  return g_object_get_data (G_OBJECT (feature), "proxy-digest");
}

static gboolean
takes_idempotency_key (McpTool *tool)
{
  JsonNode *schema = mcp_tool_get_input_schema (tool);

  return get_member (get_member (schema, "properties"), "idempotency_key") != NULL;
}

static gboolean
add_tool (McpPlugin *plugin, McpTool *tool, Route *route, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  /* The keys of an isolated module are kept here, where they survive its crash. */
  if (route->proxy->is_isolated && takes_idempotency_key (tool))
    mcp_tool_set_idempotency (tool, TRUE);

  if (mcp_plugin_add_tool (plugin, tool, relay_serve, route_ref (route), route_unref, &refusal))
    return TRUE;

  /* The upstream checks its own arguments anyway. */
  g_debug ("The arguments of %s go unchecked: %s", route->key, refusal->message);
  mcp_tool_set_validate (tool, FALSE);
  return mcp_plugin_add_tool (plugin, tool, relay_serve, route_ref (route), route_unref, error);
}

static gboolean
can_complete (McpClient *client)
{
  JsonNode *capabilities = mcp_client_get_server_capabilities (client);

  /* The first revision has the method but no capability for it. */
  return g_strcmp0 (mcp_client_get_protocol_version (client), "2024-11-05") == 0 ||
         (capabilities != NULL &&
          json_object_has_member (json_node_get_object (capabilities), "completions"));
}

static void
offer (Proxy *self, McpListKind kind, McpFeature *feature)
{
  Route *route = route_new (self, kind, get_key (feature));
  g_autoptr (GError) error = NULL;
  g_autofree char *problem = NULL;

  if (kind == MCP_LIST_KIND_TOOLS)
    add_tool (self->plugin, MCP_TOOL (feature), route, &error);
  else if (kind == MCP_LIST_KIND_PROMPTS)
    mcp_plugin_add_prompt (self->plugin, MCP_PROMPT (feature), relay_serve, route_ref (route),
                           route_unref, &error);
  else
    mcp_plugin_add_resource (self->plugin, MCP_RESOURCE (feature), relay_serve, route_ref (route),
                             route_unref, &error);

  if (error != NULL)
    {
      problem = g_strdup_printf (_ ("“%s” is skipped: %s"), route->key, error->message);
      mcp_plugin_report_problem (self->plugin, problem);
    }
  else if ((kind == MCP_LIST_KIND_PROMPTS || kind == MCP_LIST_KIND_TEMPLATES) &&
           can_complete (self->client))
    {
      mcp_plugin_set_completer (self->plugin, feature, relay_serve, route_ref (route), route_unref);
    }

  route_unref (route);
}

/* Touches only what differs, so that a restart does not look like a change. */
static void
apply (Proxy *self, McpListKind kind, GPtrArray *listed)
{
  Mirror *mirror = &self->mirrors[kind];
  g_autoptr (GTree) previous = mirror->features;

  mirror->features = proxy_table_new (g_object_unref);

  for (guint i = 0; i < listed->len; i++)
    {
      McpFeature *feature = g_ptr_array_index (listed, i);
      const char *key = get_key (feature);
      const char *digest = get_digest (feature);
      McpFeature *old = g_tree_lookup (previous, key);

      if (g_tree_lookup (mirror->features, key) != NULL)
        continue;

      if (old != NULL && g_str_equal (get_digest (old), digest))
        feature = old;
      else
        offer (self, kind, feature);

      g_tree_insert (mirror->features, g_strdup (key), g_object_ref (feature));
      if (feature == old)
        g_tree_remove (previous, key);
    }

  for (GTreeNode *gone = g_tree_node_first (previous); gone != NULL; gone = g_tree_node_next (gone))
    mcp_plugin_remove (self->plugin, g_tree_node_value (gone));
}

static void
report_failure (Proxy *self, McpListKind kind, const GError *error)
{
  g_autofree char *problem = NULL;

  /* Many servers have resources but no method to list templates. */
  if (g_error_matches (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND) ||
      g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED))
    return;

  if (self->state == PROXY_LOADING &&
      (kind == MCP_LIST_KIND_TOOLS ||
       g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED)))
    {
      supervisor_fail_load (self, error);
      return;
    }

  problem = g_strdup_printf (_ ("A list of “%s” could not be read: %s"),
                             mcp_plugin_get_name (self->plugin), error->message);
  mcp_plugin_report_problem (self->plugin, problem);
}

static void
on_listed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autofree Fetch *fetch = user_data;
  g_autoptr (Proxy) self = fetch->proxy;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) listed = mcp_client_list_finish (MCP_CLIENT (client), result, &error);
  Mirror *mirror = &self->mirrors[fetch->kind];

  mirror->fetching = FALSE;

  if (MCP_CLIENT (client) == self->client && listed != NULL)
    apply (self, fetch->kind, listed);
  else if (MCP_CLIENT (client) == self->client)
    report_failure (self, fetch->kind, error);

  self->unlisted &= ~(1U << fetch->kind);
  if (self->state == PROXY_LOADING && self->unlisted == 0)
    {
      self->state = PROXY_READY;
      mcp_plugin_finish_load (self->plugin, NULL);
    }

  if (mirror->stale)
    mirror_refresh (self, fetch->kind);
}

void
mirror_refresh (Proxy *self, McpListKind kind)
{
  Mirror *mirror = &self->mirrors[kind];
  Fetch *fetch;

  mirror->stale = mirror->fetching;
  if (mirror->fetching || self->client == NULL)
    return;

  fetch = g_new (Fetch, 1);
  fetch->proxy = proxy_ref (self);
  fetch->kind = kind;
  mirror->fetching = TRUE;
  mcp_client_list_async (self->client, kind, NULL, NULL, on_listed, fetch);
}
