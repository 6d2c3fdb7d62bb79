/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Serves another MCP server as a plugin. */

#include "config.h"

#include "proxy-module.h"

#include "proxy-relay.h"
#include "proxy-schemas.h"

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

GTree *
proxy_table_new (GDestroyNotify value_destroy)
{
  return g_tree_new_full (compare_keys, NULL, g_free, value_destroy);
}

static void
proxy_clear (gpointer data)
{
  Proxy *self = data;

  for (guint i = 0; i < N_LISTS; i++)
    g_tree_unref (self->mirrors[i].features);
  g_tree_unref (self->subscriptions);
  g_free (self->last_failure);
  g_main_context_unref (self->context);
  g_object_unref (self->plugin);
}

Proxy *
proxy_ref (Proxy *self)
{
  return g_rc_box_acquire (self);
}

void
proxy_unref (Proxy *self)
{
  g_rc_box_release_full (self, proxy_clear);
}

static void
on_list_changed (Proxy *self, McpListKind kind)
{
  mirror_refresh (self, kind);
  if (kind == MCP_LIST_KIND_RESOURCES)
    mirror_refresh (self, MCP_LIST_KIND_TEMPLATES);
}

static void
on_resource_updated (Proxy *self, const char *uri)
{
  mcp_server_notify_resource_updated (mcp_plugin_get_server (self->plugin), uri);
}

static void
on_stderr_line (Proxy *self, const char *line)
{
  g_message ("%s: %s", mcp_plugin_get_name (self->plugin), line);
}

/* On a stream, a log message does not say which call it is about. */
static void
on_log_message (Proxy *self, McpLogLevel level, const char *logger, JsonNode *data)
{
  Relay *relay = self->log_delivered ? NULL : relay_guess (self);

  self->log_delivered = FALSE;
  if (relay != NULL)
    mcp_request_log (relay->request, level, logger, data);
}

/* Nor does a question of the handshake era. The client's guess stands unless it could put the
 * question to the wrong person. */
static gboolean
on_stray_question (Proxy *self, McpInquiry *inquiry)
{
  if (relay_guess (self) != NULL)
    return FALSE;

  mcp_inquiry_fail (inquiry, "The proxy cannot tell which of its clients to ask");
  return TRUE;
}

void
proxy_listen (Proxy *self, McpClient *client)
{
  g_signal_connect_swapped (client, "list-changed", G_CALLBACK (on_list_changed), self);
  g_signal_connect_swapped (client, "resource-updated", G_CALLBACK (on_resource_updated), self);
  g_signal_connect_swapped (client, "stderr-line", G_CALLBACK (on_stderr_line), self);
  g_signal_connect_swapped (client, "log-message", G_CALLBACK (on_log_message), self);
  g_signal_connect_swapped (client, "question", G_CALLBACK (on_stray_question), self);
}

static void
on_subscribed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!mcp_client_subscribe_finish (MCP_CLIENT (client), result, &error))
    g_debug ("A subscription was not passed on: %s", error->message);
}

void
proxy_subscribe_all (Proxy *self)
{
  for (GTreeNode *node = g_tree_node_first (self->subscriptions); node != NULL;
       node = g_tree_node_next (node))
    {
      const char *uri = g_tree_node_key (node);

      mcp_client_subscribe_async (self->client, uri, NULL, NULL, on_subscribed, NULL);
      /* Nobody was listening in between. */
      on_resource_updated (self, uri);
    }
}

static void
on_subscription_changed (Proxy *self, const char *uri, gboolean subscribed)
{
  if (subscribed)
    g_tree_insert (self->subscriptions, g_strdup (uri), NULL);
  else
    g_tree_remove (self->subscriptions, uri);

  if (self->state == PROXY_READY && subscribed)
    mcp_client_subscribe_async (self->client, uri, NULL, NULL, on_subscribed, NULL);
  else if (self->state == PROXY_READY)
    mcp_client_unsubscribe (self->client, uri);
}

static void
on_unload (Proxy *self)
{
  g_signal_handlers_disconnect_by_data (self->plugin, self);
  supervisor_stop (self);
  proxy_unref (self);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  Proxy *self = g_rc_box_new0 (Proxy);

  self->plugin = g_object_ref (plugin);
  self->context = g_main_context_ref_thread_default ();
  self->has_child = json_object_has_member (mcp_plugin_get_settings (plugin), "command");
  self->is_isolated = json_object_has_member (mcp_plugin_get_settings (plugin), "_isolated");
  self->subscriptions = proxy_table_new (NULL);
  self->unlisted = (1 << N_LISTS) - 1;
  for (guint i = 0; i < N_LISTS; i++)
    mirror_init (&self->mirrors[i]);

  g_signal_connect_swapped (plugin, "unload", G_CALLBACK (on_unload), self);
  g_signal_connect_swapped (plugin, "subscription-changed", G_CALLBACK (on_subscription_changed),
                            self);

  mcp_plugin_defer_load (plugin);
  return supervisor_start (self, error);
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
