/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Serves another MCP server as a plugin, and decides who gets which connection to it. */

#include "proxy-guest.h"
#include "proxy-schemas.h"
#include "proxy-upstream.h"
#include "proxy-util.h"

typedef enum
{
  STATE_PREPARING, /* until the main loop runs, and the server has its sessions */
  STATE_LOADING,   /* until the first connection has its lists */
  STATE_LOADED,    /* until an earlier version is gone */
  STATE_SERVING,
  STATE_UNLOADING,
} State;

typedef struct
{
  McpPlugin *plugin;
  McpServer *server;
  State state;
  gboolean is_shared;
  GSource *timer;

  GHashTable *guests; /* McpPeer → ProxyGuest */
  GHashTable
      *upstreams;     /* McpPeer → ProxyUpstream; under NULL is the one that is no client's own */
  GPtrArray *retired; /* those that have yet to end */
} Proxy;

static void
on_introduced (ProxyUpstream *upstream, gpointer data)
{
  Proxy *self = data;
  GHashTableIter iter;
  gpointer peer;
  gpointer guest;

  g_hash_table_iter_init (&iter, self->guests);
  while (g_hash_table_iter_next (&iter, &peer, &guest))
    if (self->is_shared || peer == proxy_upstream_get_peer (upstream))
      proxy_guest_introduce (guest, proxy_upstream_get_server (upstream), self->is_shared);
}

static void
finish_loading (Proxy *self)
{
  if (self->state != STATE_LOADING)
    return;

  self->state = STATE_LOADED;
  mcp_plugin_finish_load (self->plugin, NULL);
}

static void
on_published (Proxy *self)
{
  g_autoptr (GList) upstreams = g_hash_table_get_values (self->upstreams);
  ProxyUpstream *common = g_hash_table_lookup (self->upstreams, NULL);

  self->state = STATE_SERVING;
  for (GList *link = upstreams; link != NULL; link = link->next)
    proxy_upstream_publish (link->data);

  mcp_plugin_set_listings_held (self->plugin, common != NULL && proxy_upstream_is_busy (common));
}

static void
on_settled (ProxyUpstream *upstream, gpointer data)
{
  Proxy *self = data;
  gboolean is_common = proxy_upstream_get_peer (upstream) == NULL;

  if (is_common && !proxy_upstream_is_busy (upstream))
    mcp_plugin_set_listings_held (self->plugin, FALSE);
  if (is_common && !self->is_shared && self->state == STATE_LOADING)
    mcp_host_server_rest (proxy_upstream_get_server (upstream));
  finish_loading (self);
}

static void
on_failed (ProxyUpstream *upstream, const GError *cause, gpointer data)
{
  Proxy *self = data;
  g_autoptr (GError) error = NULL;
  gboolean is_final;

  on_introduced (upstream, self);
  if (self->state != STATE_LOADING || g_error_matches (cause, MCP_ERROR, MCP_ERROR_OVERLOADED))
    return;

  mcp_host_server_rest (proxy_upstream_get_server (upstream));
  if (cause->domain != MCP_CLIENT_ERROR && cause->domain != MCP_PROTOCOL_ERROR)
    {
      error = g_error_copy (cause);
      if (json_object_has_member (mcp_plugin_get_settings (self->plugin), "url"))
        mcp_plugin_locate_error (self->plugin, NULL, "url", &error);
      mcp_plugin_finish_load (self->plugin, error);
      return;
    }

  /* After an upstream error the loader tries again. A module that refuses its manifest would only
   * refuse it again. */
  is_final = mcp_plugin_is_isolating (self->plugin) &&
             !g_error_matches (cause, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
  error = g_error_new_literal (MCP_ERROR, is_final ? MCP_ERROR_FAILED : MCP_ERROR_UPSTREAM_ERROR,
                               cause->message);
  mcp_plugin_locate_error (
      self->plugin, NULL,
      json_object_has_member (mcp_plugin_get_settings (self->plugin), "url") ? "url" : "command",
      &error);
  mcp_plugin_finish_load (self->plugin, error);
}

static gboolean
may_start (ProxyUpstream *upstream, GError **error, gpointer data)
{
  Proxy *self = data;
  gint64 limit =
      json_object_get_int_member (mcp_plugin_get_settings (self->plugin), "max_connections");
  g_autoptr (GList) others = g_hash_table_get_values (self->upstreams);
  ProxyUpstream *idlest = NULL;
  gint64 earliest = G_MAXINT64;
  gint64 n_running = 0;

  for (GList *link = others; link != NULL; link = link->next)
    {
      gint64 since;

      if (link->data == upstream || !proxy_upstream_is_connected (link->data))
        continue;

      n_running++;
      since = proxy_upstream_get_idle_time (link->data);
      if (since != 0 && since < earliest)
        {
          earliest = since;
          idlest = link->data;
        }
    }

  if (n_running < limit)
    return TRUE;

  if (idlest != NULL)
    mcp_host_server_rest (proxy_upstream_get_server (idlest));
  else
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "Other clients have all %" G_GINT64_FORMAT
                 " connections to the server (max_connections)",
                 limit);

  return idlest != NULL;
}

static void
finish_unloading (Proxy *self)
{
  g_autoptr (McpPlugin) plugin = NULL;

  if (self->state != STATE_UNLOADING || self->retired->len > 0 || self->timer != NULL)
    return;

  plugin = self->plugin;
  g_hash_table_unref (self->guests);
  g_hash_table_unref (self->upstreams);
  g_ptr_array_unref (self->retired);
  g_free (self);
  mcp_plugin_finish_unload (plugin);
}

static void
on_ended (ProxyUpstream *upstream, gpointer data)
{
  Proxy *self = data;

  g_ptr_array_remove_fast (self->retired, upstream);
  finish_unloading (self);
}

static void
retire (Proxy *self, McpPeer *peer)
{
  gpointer upstream;

  if (!g_hash_table_steal_extended (self->upstreams, peer, NULL, &upstream))
    return;

  if (peer == NULL)
    mcp_plugin_set_listings_held (self->plugin, FALSE);

  g_ptr_array_add (self->retired, upstream);
  proxy_upstream_retire (upstream);
}

static void
connect_for (Proxy *self, McpPeer *peer)
{
  static const ProxyUpstreamFuncs funcs = { may_start, on_introduced, on_settled, on_failed,
                                            on_ended };
  ProxyUpstream *upstream = proxy_upstream_new (self->plugin, peer, &funcs, self);

  g_hash_table_insert (self->upstreams, peer, upstream);
  proxy_upstream_start (upstream);
  if (self->state == STATE_SERVING)
    proxy_upstream_publish (upstream);
}

static void
welcome (Proxy *self, McpPeer *peer)
{
  ProxyUpstream *common = g_hash_table_lookup (self->upstreams, NULL);
  McpHostServer *known = common != NULL ? proxy_upstream_get_server (common) : NULL;

  if (known != NULL && mcp_host_server_get_protocol_version (known) != NULL)
    proxy_guest_introduce (g_hash_table_lookup (self->guests, peer), known, self->is_shared);

  if (!self->is_shared)
    {
      retire (self, NULL);
      connect_for (self, peer);
    }
}

static void
on_peer_ended (Proxy *self, McpPeer *peer)
{
  g_signal_handlers_disconnect_by_data (peer, self);
  retire (self, peer);
  g_hash_table_remove (self->guests, peer);

  /* Nobody is left whose connection could end the loading. */
  if (g_hash_table_size (self->upstreams) == 0)
    finish_loading (self);
}

static void
on_peer_added (Proxy *self, McpPeer *peer)
{
  g_hash_table_insert (self->guests, peer, proxy_guest_new (self->plugin, peer));
  g_signal_connect_swapped (peer, "ended", G_CALLBACK (on_peer_ended), self);
  if (self->state != STATE_PREPARING)
    welcome (self, peer);
}

static void
on_notification (Proxy *self, McpPeer *peer, const char *method, const char *params)
{
  ProxyUpstream *upstream = g_hash_table_lookup (self->upstreams, self->is_shared ? NULL : peer);

  if (upstream != NULL)
    proxy_upstream_notify (upstream, method, params);
}

static gboolean
on_prepared (gpointer data)
{
  Proxy *self = data;
  g_autoptr (GList) peers = NULL;

  proxy_timer_clear (&self->timer);

  /* With no client in sight, as under --check, a trial run shows whether the server works. One that
   * has yet to speak gets the first connection, since only it can say what to declare. */
  self->state = STATE_LOADING;
  peers = g_hash_table_get_keys (self->guests);
  if (self->is_shared || (peers == NULL && mcp_server_get_n_sessions (self->server) == 0))
    connect_for (self, NULL);

  for (GList *link = peers; link != NULL; link = link->next)
    if (g_hash_table_contains (self->guests, link->data))
      welcome (self, link->data);

  return G_SOURCE_REMOVE;
}

static gboolean
on_unload_due (gpointer data)
{
  Proxy *self = data;

  proxy_timer_clear (&self->timer);
  finish_unloading (self);

  return G_SOURCE_REMOVE;
}

static void
on_unload (Proxy *self)
{
  g_autoptr (GList) peers = g_hash_table_get_keys (self->guests);

  self->state = STATE_UNLOADING;
  g_signal_handlers_disconnect_by_data (self->plugin, self);
  g_signal_handlers_disconnect_by_data (self->server, self);

  for (GList *link = peers; link != NULL; link = link->next)
    on_peer_ended (self, link->data);
  retire (self, NULL);

  /* Not at once, since one of our own calls may be what unloads the plugin. */
  mcp_plugin_defer_unload (self->plugin);
  proxy_timer_clear (&self->timer);
  self->timer = proxy_timer_start (0, on_unload_due, self);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  g_autoptr (GPtrArray) peers = mcp_server_list_peers (mcp_plugin_get_server (plugin));
  g_autoptr (McpHostServer) trial = mcp_host_server_new_for_plugin (plugin, error);
  Proxy *self;

  if (trial == NULL)
    return FALSE;

  self = g_new0 (Proxy, 1);
  self->plugin = g_object_ref (plugin);
  self->server = mcp_plugin_get_server (plugin);
  self->is_shared =
      mcp_plugin_is_isolating (plugin) || json_object_get_boolean_member (settings, "shared");
  self->guests = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) proxy_guest_free);
  self->upstreams = g_hash_table_new (NULL, NULL);
  self->retired = g_ptr_array_new_with_free_func ((GDestroyNotify) proxy_upstream_unref);
  self->timer = proxy_timer_start (0, on_prepared, self);

  g_signal_connect_swapped (plugin, "published", G_CALLBACK (on_published), self);
  g_signal_connect_swapped (plugin, "unload", G_CALLBACK (on_unload), self);
  g_signal_connect_swapped (self->server, "peer-added", G_CALLBACK (on_peer_added), self);
  g_signal_connect_swapped (self->server, "notification", G_CALLBACK (on_notification), self);
  for (guint i = 0; i < peers->len; i++)
    on_peer_added (self, peers->pdata[i]);

  mcp_plugin_defer_load (plugin);

  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
