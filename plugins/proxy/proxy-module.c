/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Serves another MCP server as a plugin, and decides who gets which connection to it. */

#include "proxy-guest.h"
#include "proxy-memory.h"
#include "proxy-schemas.h"
#include "proxy-upstream.h"
#include "proxy-util.h"

typedef enum
{
  STATE_PREPARING, /* the launcher and the memory */
  STATE_LOADING,   /* until the first connection has its lists */
  STATE_SERVING,
  STATE_UNLOADING,
} State;

typedef struct
{
  McpPlugin *plugin;
  McpServer *server;
  State state;
  gboolean is_shared;
  gboolean is_lazy;
  gboolean awaits_launcher;
  ProxyLauncher *launcher;
  ProxyMemory *memory;
  GSource *unload_timer;

  GHashTable *guests; /* McpPeer → ProxyGuest */
  GHashTable
      *upstreams;     /* McpPeer → ProxyUpstream; under NULL is the one that is no client's own */
  GPtrArray *retired; /* those that have yet to end */
} Proxy;

static gboolean
is_stateless (McpPeer *peer)
{
  return peer == NULL || proxy_is_stateless (mcp_peer_get_protocol_version (peer));
}

/* What a server tells one caller is remembered for that caller alone. */
static char *
dup_audience (McpPeer *peer)
{
  const char *caller = peer != NULL ? mcp_peer_get_caller (peer) : NULL;

  return caller != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, caller, -1)
                        : g_strdup (PROXY_AUDIENCE_ANYONE);
}

static JsonObject *
recall (Proxy *self, McpPeer *peer, gboolean with_lists)
{
  g_autofree char *audience = dup_audience (self->is_shared ? NULL : peer);

  return (with_lists ? proxy_memory_find_lists : proxy_memory_find) (self->memory,
                                                                     is_stateless (peer), audience);
}

static void
introduce (Proxy *self, ProxyUpstream *upstream, JsonObject *record)
{
  GHashTableIter iter;
  gpointer peer;
  gpointer guest;

  g_hash_table_iter_init (&iter, self->guests);
  while (g_hash_table_iter_next (&iter, &peer, &guest))
    if (self->is_shared || peer == proxy_upstream_get_peer (upstream))
      proxy_guest_introduce (guest, record, self->is_shared);
}

static void
finish_loading (Proxy *self)
{
  g_autoptr (GList) upstreams = NULL;

  if (self->state != STATE_LOADING)
    return;

  self->state = STATE_SERVING;
  mcp_plugin_finish_load (self->plugin, NULL);

  upstreams = g_hash_table_get_values (self->upstreams);
  for (GList *link = upstreams; link != NULL; link = link->next)
    proxy_upstream_publish (link->data);
}

static void
on_opened (ProxyUpstream *upstream, JsonObject *record, gboolean is_listed, gpointer data)
{
  Proxy *self = data;
  McpPeer *peer = proxy_upstream_get_peer (upstream);
  g_autofree char *audience = dup_audience (peer);

  if (!is_listed)
    {
      introduce (self, upstream, record);
      return;
    }

  proxy_memory_keep (self->memory, is_stateless (peer), audience, record);
  if (peer == NULL && !self->is_shared)
    proxy_upstream_stop (upstream);
  finish_loading (self);
}

static void
on_failed (ProxyUpstream *upstream, const GError *cause, gpointer data)
{
  Proxy *self = data;
  g_autoptr (GError) error = NULL;
  gboolean is_final;

  introduce (self, upstream, NULL);
  if (self->state != STATE_LOADING || g_error_matches (cause, MCP_ERROR, MCP_ERROR_OVERLOADED))
    return;

  proxy_upstream_stop (upstream);
  if (cause->domain != MCP_CLIENT_ERROR && cause->domain != MCP_PROTOCOL_ERROR)
    {
      mcp_plugin_finish_load (self->plugin, cause);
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
    proxy_upstream_stop (idlest);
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

  if (self->state != STATE_UNLOADING || self->retired->len > 0 || self->awaits_launcher ||
      self->unload_timer != NULL || proxy_memory_is_busy (self->memory))
    return;

  plugin = self->plugin;
  g_clear_pointer (&self->launcher, proxy_launcher_free);
  proxy_memory_free (self->memory);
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

  g_ptr_array_add (self->retired, upstream);
  proxy_upstream_retire (upstream);
}

static void
connect_for (Proxy *self, McpPeer *peer)
{
  static const ProxyUpstreamFuncs funcs = { may_start, on_opened, on_failed, on_ended };
  ProxyUpstream *upstream = proxy_upstream_new (self->plugin, self->launcher, peer, &funcs, self);
  JsonObject *record = self->is_lazy ? recall (self, peer, TRUE) : NULL;

  g_hash_table_insert (self->upstreams, peer, upstream);
  if (record != NULL)
    proxy_upstream_restore (upstream, record);
  else
    proxy_upstream_start (upstream);

  if (self->state == STATE_SERVING)
    proxy_upstream_publish (upstream);
  else if (record != NULL)
    finish_loading (self);
}

static void
welcome (Proxy *self, McpPeer *peer)
{
  JsonObject *record = recall (self, peer, FALSE);

  if (record != NULL || (self->is_shared && self->state == STATE_SERVING))
    proxy_guest_introduce (g_hash_table_lookup (self->guests, peer), record, self->is_shared);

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

static void
on_prepared (gpointer data)
{
  Proxy *self = data;
  g_autoptr (GList) peers = NULL;

  if (self->state != STATE_PREPARING)
    {
      finish_unloading (self);
      return;
    }

  if (self->launcher == NULL || proxy_memory_is_busy (self->memory))
    return;

  /* With no client in sight, as under --check, a trial run shows whether the server works. One that
   * has yet to speak gets the first connection, since only it can say what to declare. */
  self->state = STATE_LOADING;
  peers = g_hash_table_get_keys (self->guests);
  if (self->is_shared || (peers == NULL && mcp_server_get_n_sessions (self->server) == 0))
    connect_for (self, NULL);

  for (GList *link = peers; link != NULL; link = link->next)
    if (g_hash_table_contains (self->guests, link->data))
      welcome (self, link->data);
}

static void
on_launcher_ready (GObject *source, GAsyncResult *result, gpointer data)
{
  Proxy *self = data;
  g_autoptr (GError) error = NULL;

  self->awaits_launcher = FALSE;
  self->launcher = proxy_launcher_new_finish (result, &error);
  if (self->launcher == NULL && self->state == STATE_PREPARING)
    mcp_plugin_finish_load (self->plugin, error);
  else
    on_prepared (self);
}

static gboolean
on_unload_due (gpointer data)
{
  Proxy *self = data;

  proxy_timer_clear (&self->unload_timer);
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
  self->unload_timer = proxy_timer_start (0, on_unload_due, self);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  g_autoptr (GPtrArray) peers = mcp_server_list_peers (mcp_plugin_get_server (plugin));
  Proxy *self = g_new0 (Proxy, 1);

  self->plugin = g_object_ref (plugin);
  self->server = mcp_plugin_get_server (plugin);
  self->is_shared =
      mcp_plugin_is_isolating (plugin) || json_object_get_boolean_member (settings, "shared");
  self->is_lazy = json_object_get_boolean_member (settings, "lazy");
  self->guests = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) proxy_guest_free);
  self->upstreams = g_hash_table_new (NULL, NULL);
  self->retired = g_ptr_array_new_with_free_func ((GDestroyNotify) proxy_upstream_unref);
  self->memory = proxy_memory_new (plugin, on_prepared, self);
  self->awaits_launcher = TRUE;
  proxy_launcher_new_async (plugin, on_launcher_ready, self);

  g_signal_connect_swapped (plugin, "unload", G_CALLBACK (on_unload), self);
  g_signal_connect_swapped (self->server, "peer-added", G_CALLBACK (on_peer_added), self);
  g_signal_connect_swapped (self->server, "notification", G_CALLBACK (on_notification), self);
  for (guint i = 0; i < peers->len; i++)
    on_peer_added (self, peers->pdata[i]);

  mcp_plugin_defer_load (plugin);

  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
