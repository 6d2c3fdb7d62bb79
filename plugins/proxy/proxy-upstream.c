/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-upstream.h"

#include "proxy-catalogue.h"
#include "proxy-messages.h"
#include "proxy-util.h"

struct _ProxyUpstream
{
  McpPlugin *plugin;
  ProxyLauncher *launcher;
  McpPeer *peer;
  const ProxyUpstreamFuncs *funcs;
  gpointer user_data;

  McpSupervisor *supervisor;
  ProxyAliases *aliases;
  ProxyRelays *relays;
  ProxyCatalogue *catalogue; /* NULL once it is retired */
  McpFeature *catch_all;
  ProxyMessages *messages;

  JsonObject *record; /* of this start, until it has its lists */
  gboolean holds_features;
  gboolean has_run;
  gint64 idle_time;
  GSource *timer;
};

static void
upstream_clear (gpointer data)
{
  ProxyUpstream *self = data;

  g_clear_pointer (&self->record, json_object_unref);
  proxy_relays_free (self->relays);
  proxy_aliases_unref (self->aliases);
  g_signal_handlers_disconnect_by_data (self->supervisor, self);
  g_object_unref (self->supervisor);
  g_clear_object (&self->peer);
  g_object_unref (self->plugin);
}

ProxyUpstream *
proxy_upstream_ref (ProxyUpstream *self)
{
  return g_rc_box_acquire (self);
}

void
proxy_upstream_unref (ProxyUpstream *self)
{
  g_rc_box_release_full (self, upstream_clear);
}

McpPeer *
proxy_upstream_get_peer (ProxyUpstream *self)
{
  return self->peer;
}

gboolean
proxy_upstream_is_connected (ProxyUpstream *self)
{
  return self->messages != NULL;
}

static gboolean
is_started (ProxyUpstream *self)
{
  return mcp_supervisor_get_state (self->supervisor) != MCP_SUPERVISOR_STATE_STOPPED;
}

static gboolean
is_retired (ProxyUpstream *self)
{
  return self->catalogue == NULL;
}

/* Its client's listings, and calls of what is not listed yet, wait for the lists. */
static void
hold_features (ProxyUpstream *self, gboolean hold)
{
  if (self->peer == NULL || self->holds_features == hold)
    return;

  self->holds_features = hold;
  (hold ? mcp_peer_hold : mcp_peer_release) (self->peer, MCP_PEER_HOLD_FEATURES);
}

/* Subscriptions and the log level */

static void
on_subscribed (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!mcp_client_subscribe_finish (MCP_CLIENT (client), result, &error))
    g_debug ("A subscription was not passed on: %s", error->message);
}

static void
on_resource_updated (ProxyUpstream *self, const char *uri)
{
  g_autofree char *exported = proxy_aliases_export (self->aliases, uri);
  McpServer *server = mcp_plugin_get_server (self->plugin);

  if (self->peer != NULL)
    mcp_server_notify_peer_resource_updated (server, self->peer, exported);
  else
    mcp_server_notify_resource_updated (server, exported);
}

static void
on_subscription_changed (ProxyUpstream *self, const char *uri, gboolean subscribed)
{
  McpClient *client = mcp_supervisor_get_client (self->supervisor);

  if (!proxy_aliases_may_have (self->aliases, uri))
    return;

  if (client != NULL && subscribed)
    mcp_client_subscribe_async (client, proxy_aliases_import (self->aliases, uri), NULL, NULL,
                                on_subscribed, NULL);
  else if (client != NULL)
    mcp_client_unsubscribe (client, proxy_aliases_import (self->aliases, uri));
  else if (subscribed)
    proxy_upstream_start (self);
}

/* Those that are, or may be, the server's. */
static GStrv
dup_subscribed_uris (ProxyUpstream *self)
{
  g_auto (GStrv) all = self->peer != NULL
                           ? mcp_peer_dup_subscribed_uris (self->peer)
                           : mcp_server_dup_subscribed_uris (mcp_plugin_get_server (self->plugin));
  g_autoptr (GStrvBuilder) own = g_strv_builder_new ();

  for (char **uri = all; *uri != NULL; uri++)
    if (proxy_aliases_may_have (self->aliases, *uri))
      g_strv_builder_add (own, *uri);

  return g_strv_builder_end (own);
}

static void
renew_subscriptions (ProxyUpstream *self)
{
  g_auto (GStrv) uris = dup_subscribed_uris (self);

  for (char **uri = uris; *uri != NULL; uri++)
    {
      on_subscription_changed (self, *uri, TRUE);

      /* Nobody was listening in between. */
      if (self->has_run)
        on_resource_updated (self, proxy_aliases_import (self->aliases, *uri));
    }
}

static void
on_level_set (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_free (mcp_client_request_json_finish (MCP_CLIENT (client), result, NULL, NULL));
}

static void
send_log_level (ProxyUpstream *self)
{
  McpClient *client = mcp_supervisor_get_client (self->supervisor);
  McpLogLevel level = self->peer != NULL ? mcp_peer_get_log_level (self->peer) : MCP_LOG_LEVEL_NONE;
  g_autoptr (GEnumClass) levels = g_type_class_ref (MCP_TYPE_LOG_LEVEL);
  g_autofree char *params = NULL;

  if (client == NULL || level == MCP_LOG_LEVEL_NONE ||
      proxy_is_stateless (mcp_client_get_protocol_version (client)))
    return;

  params = proxy_object_print ("level", g_enum_get_value (levels, level)->value_nick);
  mcp_client_request_json_async (client, "logging/setLevel", params, NULL, NULL, on_level_set,
                                 NULL);
}

void
proxy_upstream_notify (ProxyUpstream *self, const char *method, const char *params)
{
  McpClient *client = mcp_supervisor_get_client (self->supervisor);

  if (client != NULL)
    mcp_client_notify_json (client, method, params);
}

/* Starting and stopping */

/* A session's server may have state that only a lazy one is expected to do without. */
static gboolean
may_rest (ProxyUpstream *self)
{
  return mcp_json_object_get_boolean (mcp_plugin_get_settings (self->plugin), "lazy", FALSE) ||
         (self->peer != NULL && !mcp_peer_has_session (self->peer));
}

gint64
proxy_upstream_get_idle_time (ProxyUpstream *self)
{
  g_auto (GStrv) uris = NULL;

  if (is_retired (self) || !may_rest (self) || !proxy_relays_is_idle (self->relays) ||
      self->holds_features)
    return 0;

  uris = dup_subscribed_uris (self);

  return uris[0] == NULL ? self->idle_time : 0;
}

static void
disconnect_client (ProxyUpstream *self)
{
  g_clear_pointer (&self->messages, proxy_messages_stop);
  g_clear_pointer (&self->record, json_object_unref);
  if (!is_retired (self))
    proxy_catalogue_set_client (self->catalogue, NULL);
  hold_features (self, FALSE);
}

static gboolean
on_finishing (gpointer data)
{
  g_autoptr (ProxyUpstream) self = proxy_upstream_ref (data);

  proxy_timer_clear (&self->timer);
  proxy_upstream_stop (self);
  if (!mcp_supervisor_is_running (self->supervisor))
    self->funcs->ended (self, self->user_data);

  return G_SOURCE_REMOVE;
}

static gboolean on_rest_due (gpointer data);

static void
on_idle (gpointer data)
{
  ProxyUpstream *self = data;

  self->idle_time = g_get_monotonic_time ();
  if (self->timer != NULL || !proxy_relays_is_idle (self->relays))
    return;

  if (is_retired (self))
    self->timer = proxy_timer_start (0, on_finishing, self);
  else if (may_rest (self) && is_started (self))
    self->timer = proxy_timer_start (
        json_object_get_double_member (mcp_plugin_get_settings (self->plugin), "idle_timeout"),
        on_rest_due, self);
}

static gboolean
on_rest_due (gpointer data)
{
  ProxyUpstream *self = data;
  double timeout =
      json_object_get_double_member (mcp_plugin_get_settings (self->plugin), "idle_timeout");
  gint64 since = proxy_upstream_get_idle_time (self);
  double left =
      timeout - (since != 0 ? (double) (g_get_monotonic_time () - since) / G_USEC_PER_SEC : 0);

  proxy_timer_clear (&self->timer);
  if (left > 0)
    self->timer = proxy_timer_start (left, on_rest_due, self);
  else
    proxy_upstream_stop (self);

  return G_SOURCE_REMOVE;
}

static void
on_list_changed (ProxyUpstream *self, McpListKind kind)
{
  if (is_retired (self) || mcp_supervisor_get_client (self->supervisor) == NULL)
    return;

  hold_features (self, TRUE);
  proxy_catalogue_refresh (self->catalogue, kind);
  if (kind == MCP_LIST_KIND_RESOURCES)
    proxy_catalogue_refresh (self->catalogue, MCP_LIST_KIND_TEMPLATES);
}

static void
on_stderr_line (ProxyUpstream *self, const char *line)
{
  g_message ("%s: %s", mcp_plugin_get_name (self->plugin), line);
}

static McpClient *
create_client (ProxyUpstream *self)
{
  g_autoptr (GError) error = NULL;
  McpClient *client = NULL;

  if (self->funcs->may_start (self, &error, self->user_data))
    client = proxy_launcher_create_client (self->launcher, self->peer, &error);
  if (client == NULL)
    {
      mcp_supervisor_fail (self->supervisor, error);
      return NULL;
    }

  self->messages = proxy_messages_start (client, self->peer, self->relays);
  g_signal_connect_swapped (client, "list-changed", G_CALLBACK (on_list_changed), self);
  g_signal_connect_swapped (client, "resource-updated", G_CALLBACK (on_resource_updated), self);
  g_signal_connect_swapped (client, "stderr-line", G_CALLBACK (on_stderr_line), self);

  return client;
}

static JsonObject *
create_record (McpClient *client)
{
  JsonNode *capabilities = mcp_client_get_server_capabilities (client);
  JsonObject *record = json_object_new ();

  json_object_set_string_member (record, "protocolVersion",
                                 mcp_client_get_protocol_version (client));
  if (capabilities != NULL)
    json_object_set_member (record, "capabilities", json_node_copy (capabilities));
  if (mcp_client_get_instructions (client) != NULL)
    json_object_set_string_member (record, "instructions", mcp_client_get_instructions (client));

  return record;
}

static void
on_ready (gpointer data)
{
  ProxyUpstream *self = data;
  McpClient *client = mcp_supervisor_get_client (self->supervisor);

  if (!is_retired (self))
    {
      self->record = create_record (client);
      proxy_catalogue_set_client (self->catalogue, client);
      send_log_level (self);
      renew_subscriptions (self);
      self->funcs->opened (self, self->record, FALSE, self->user_data);
    }

  self->has_run = TRUE;
  proxy_relays_send_waiting (self->relays);
}

static void
on_fetched (const GError *error, gpointer data)
{
  g_autoptr (ProxyUpstream) self = proxy_upstream_ref (data);
  g_autoptr (JsonObject) record = g_steal_pointer (&self->record);

  hold_features (self, FALSE);
  if (record == NULL)
    return;

  on_idle (self);
  if (error != NULL)
    {
      self->funcs->failed (self, error, self->user_data);
      return;
    }

  proxy_catalogue_save (self->catalogue, record);
  self->funcs->opened (self, record, TRUE, self->user_data);
}

static void
on_failed (gpointer data, const GError *error, gboolean was_ready)
{
  g_autoptr (ProxyUpstream) self = proxy_upstream_ref (data);
  gboolean was_serving = was_ready && self->record == NULL;

  disconnect_client (self);
  proxy_relays_fail_waiting (self->relays, error);
  on_idle (self);
  if (!was_serving && !is_retired (self))
    self->funcs->failed (self, error, self->user_data);
}

static void
on_client_ended (ProxyUpstream *self, McpClient *client)
{
  g_signal_handlers_disconnect_by_data (client, self);
  if (!is_started (self) && is_retired (self) && self->timer == NULL &&
      proxy_relays_is_idle (self->relays))
    self->funcs->ended (self, self->user_data);
}

static gboolean
is_busy (ProxyUpstream *self, gint64 time)
{
  return proxy_relays_has_sent_before (self->relays, time);
}

void
proxy_upstream_start (ProxyUpstream *self)
{
  if (is_retired (self) || is_started (self))
    return;

  hold_features (self, TRUE);
  mcp_supervisor_start (self->supervisor);
}

void
proxy_upstream_stop (ProxyUpstream *self)
{
  mcp_supervisor_stop (self->supervisor);
  disconnect_client (self);
}

void
proxy_upstream_retire (ProxyUpstream *self)
{
  g_autoptr (McpFeature) catch_all = g_steal_pointer (&self->catch_all);

  if (is_retired (self))
    return;

  g_signal_handlers_disconnect_by_data (self->peer != NULL ? (gpointer) self->peer : self->plugin,
                                        self);
  g_clear_pointer (&self->catalogue, proxy_catalogue_free);
  if (catch_all != NULL)
    mcp_plugin_remove (self->plugin, catch_all);

  hold_features (self, FALSE);
  proxy_timer_clear (&self->timer);
  proxy_relays_drop_parked (self->relays);
  on_idle (self);
}

/* Serving */

static gboolean
serve (McpRequest *request, gpointer data, GError **error)
{
  ProxyUpstream *self = data;

  proxy_upstream_start (self);
  if (is_started (self))
    return proxy_relays_serve (self->relays, request, error);

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN,
                       "The server of this session has ended");

  return FALSE;
}

void
proxy_upstream_restore (ProxyUpstream *self, JsonObject *record)
{
  proxy_catalogue_restore (self->catalogue, record);
}

void
proxy_upstream_publish (ProxyUpstream *self)
{
  if (is_retired (self) || self->catch_all != NULL)
    return;

  /* It gets the methods that we do not know, and the reads of what is not listed. */
  self->catch_all = MCP_FEATURE (mcp_custom_method_new ("*"));
  mcp_plugin_add_feature (self->plugin, self->catch_all, self->peer, serve,
                          proxy_upstream_ref (self), (GDestroyNotify) proxy_upstream_unref, NULL);
  proxy_catalogue_publish (self->catalogue);
}

ProxyUpstream *
proxy_upstream_new (McpPlugin *plugin,
                    ProxyLauncher *launcher,
                    McpPeer *peer,
                    const ProxyUpstreamFuncs *funcs,
                    gpointer user_data)
{
  static const ProxyCatalogueFuncs catalogue_funcs = { serve, (GBoxedCopyFunc) proxy_upstream_ref,
                                                       (GDestroyNotify) proxy_upstream_unref,
                                                       on_fetched };
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  double ping_timeout = json_object_has_member (settings, "command")
                            ? json_object_get_double_member (settings, "ping_timeout")
                            : 0;
  ProxyUpstream *self = g_rc_box_new (ProxyUpstream);

  *self = (ProxyUpstream){ g_object_ref (plugin), launcher,
                           peer != NULL ? g_object_ref (peer) : NULL, funcs, user_data };
  self->supervisor = mcp_supervisor_new (mcp_plugin_get_name (plugin), ping_timeout);
  g_signal_connect_swapped (self->supervisor, "create-client", G_CALLBACK (create_client), self);
  g_signal_connect_swapped (self->supervisor, "ready", G_CALLBACK (on_ready), self);
  g_signal_connect_swapped (self->supervisor, "failed", G_CALLBACK (on_failed), self);
  g_signal_connect_swapped (self->supervisor, "ended", G_CALLBACK (on_client_ended), self);
  g_signal_connect_swapped (self->supervisor, "is-busy", G_CALLBACK (is_busy), self);
  self->aliases = proxy_aliases_new (plugin, peer);
  self->relays = proxy_relays_new (plugin, self->supervisor, self->aliases, on_idle, self);
  self->catalogue = proxy_catalogue_new (plugin, peer, self->aliases, &catalogue_funcs, self);

  g_signal_connect_swapped (peer != NULL ? (gpointer) peer : plugin, "subscription-changed",
                            G_CALLBACK (on_subscription_changed), self);
  if (peer != NULL)
    g_signal_connect_swapped (peer, "notify::log-level", G_CALLBACK (send_log_level), self);

  return self;
}
