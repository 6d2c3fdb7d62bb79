/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-upstream.h"

#include <glib/gi18n-lib.h>

#include "proxy-catalogue.h"
#include "proxy-messages.h"
#include "proxy-util.h"

/* A shared server of the handshake era has to be told before we know who will call it. */
#define SHARED_CAPABILITIES \
  "{\"elicitation\": {\"form\": {}, \"url\": {}}, \"sampling\": {}, \"roots\": {}}"

struct _ProxyUpstream
{
  McpPlugin *plugin;
  McpPeer *peer;
  const ProxyUpstreamFuncs *funcs;
  gpointer user_data;

  McpHost *host;
  McpHostServer *server; /* its only one */
  ProxyAliases *aliases;
  ProxyRelays *relays;
  ProxyCatalogue *catalogue; /* NULL once it is retired */
  McpFeature *catch_all;

  /* From the creation of a client until it is given up. */
  McpClient *client;
  ProxyMessages *messages;

  gboolean holds_features;
  gboolean has_run;
  gint64 idle_time;
  GSource *timer; /* from the end of a retired one's last call */
};

static void
upstream_clear (gpointer data)
{
  ProxyUpstream *self = data;

  proxy_timer_clear (&self->timer);
  proxy_relays_free (self->relays);
  proxy_aliases_unref (self->aliases);
  g_signal_handlers_disconnect_by_data (self->server, self);
  g_object_unref (self->server);
  g_object_unref (self->host);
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

McpHostServer *
proxy_upstream_get_server (ProxyUpstream *self)
{
  return self->server;
}

static gboolean
is_retired (ProxyUpstream *self)
{
  return self->catalogue == NULL;
}

/* Its client's listings, and calls of what is not listed yet, wait for the lists. */
gboolean
proxy_upstream_is_busy (ProxyUpstream *self)
{
  return !is_retired (self) && proxy_catalogue_is_busy (self->catalogue);
}

/* Its client's listings, and calls of what is not listed yet, wait for the lists. */
static void
update_hold (ProxyUpstream *self)
{
  gboolean hold = !is_retired (self) &&
                  (mcp_host_server_get_listing (self->server) || proxy_upstream_is_busy (self));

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
pass_subscription (ProxyUpstream *self, const char *uri, gboolean subscribed)
{
  McpClient *client = mcp_host_server_get_client (self->server);

  if (!proxy_aliases_may_have (self->aliases, uri))
    return;

  if (client != NULL && subscribed)
    mcp_client_subscribe_async (client, proxy_aliases_import (self->aliases, uri), NULL, NULL,
                                on_subscribed, NULL);
  else if (client != NULL)
    mcp_client_unsubscribe (client, proxy_aliases_import (self->aliases, uri));
  else if (subscribed)
    mcp_host_server_wake (self->server, NULL);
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
      pass_subscription (self, *uri, TRUE);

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
  McpClient *client = mcp_host_server_get_client (self->server);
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
  if (self->client != NULL)
    mcp_client_notify_json (self->client, method, params);
}

/* Resting and ending */

/* A session's server may have state that only a lazy one is expected to do without. */
static gboolean
may_rest (ProxyUpstream *self)
{
  g_auto (GStrv) uris = NULL;

  if (!mcp_host_server_get_lazy (self->server) &&
      (self->peer == NULL || mcp_peer_has_session (self->peer)))
    return FALSE;

  uris = dup_subscribed_uris (self);

  return uris[0] == NULL;
}

static void
update_idle_timeout (ProxyUpstream *self)
{
  double seconds =
      json_object_get_double_member (mcp_plugin_get_settings (self->plugin), "idle_timeout");

  mcp_host_server_set_idle_timeout (self->server, may_rest (self) ? seconds : 0);
}

static void
on_subscription_changed (ProxyUpstream *self, const char *uri, gboolean subscribed)
{
  pass_subscription (self, uri, subscribed);
  update_idle_timeout (self);
}

gint64
proxy_upstream_get_idle_time (ProxyUpstream *self)
{
  if (is_retired (self) || !proxy_relays_is_idle (self->relays) || self->holds_features ||
      !may_rest (self))
    return 0;

  return self->idle_time;
}

static void
on_closed (GObject *host, GAsyncResult *result, gpointer data)
{
  g_autoptr (ProxyUpstream) self = data;

  mcp_host_close_finish (MCP_HOST (host), result, NULL);
  self->funcs->ended (self, self->user_data);
}

static gboolean
on_finishing (gpointer data)
{
  ProxyUpstream *self = data;

  mcp_host_close_async (self->host, NULL, on_closed, proxy_upstream_ref (self));

  return G_SOURCE_REMOVE;
}

static void
on_idle (gpointer data)
{
  ProxyUpstream *self = data;

  self->idle_time = g_get_monotonic_time ();
  if (is_retired (self) && self->timer == NULL && proxy_relays_is_idle (self->relays))
    self->timer = proxy_timer_start (0, on_finishing, self);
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

  update_hold (self);
  proxy_relays_drop_parked (self->relays);
  on_idle (self);
}

/* What becomes of the server */

static GError *
check_start (ProxyUpstream *self)
{
  GError *error = NULL;

  self->funcs->may_start (self, &error, self->user_data);

  return error;
}

static void
speak_as (McpClient *client, McpPeer *peer)
{
  g_autoptr (JsonNode) capabilities = peer != NULL ? mcp_peer_dup_capabilities (peer)
                                                   : mcp_json_parse (SHARED_CAPABILITIES, -1, NULL);
  g_autoptr (JsonNode) info = peer != NULL ? mcp_peer_dup_client_info (peer) : NULL;

  mcp_client_set_capabilities (client, capabilities);
  if (peer != NULL)
    mcp_client_set_preferred_version (client, mcp_peer_get_protocol_version (peer));

  if (info != NULL)
    {
      mcp_client_set_name (client,
                           mcp_json_object_get_string (json_node_get_object (info), "name"));
      mcp_client_set_version (client,
                              mcp_json_object_get_string (json_node_get_object (info), "version"));
    }
}

static void
on_stderr_line (McpHostServer *server, const char *line)
{
  g_message ("%s: %s", mcp_host_server_get_name (server), line);
}

static void
on_client_created (ProxyUpstream *self, McpClient *client)
{
  McpServer *own = mcp_plugin_get_server (self->plugin);

  speak_as (client, self->peer);
  mcp_client_set_timeout (client, json_object_get_double_member (
                                      mcp_plugin_get_settings (self->plugin), "start_timeout"));
  mcp_client_set_input_timeout (client, mcp_server_get_input_timeout (own));
  mcp_client_set_max_message_size (client, mcp_server_get_max_message_size (own));
  mcp_client_set_validate_results (client, FALSE);

  self->client = g_object_ref (client);
  self->messages = proxy_messages_start (client, self->peer, self->relays);
  g_signal_connect_swapped (client, "resource-updated", G_CALLBACK (on_resource_updated), self);
  g_signal_connect_object (client, "stderr-line", G_CALLBACK (on_stderr_line), self->server,
                           G_CONNECT_SWAPPED);
}

static void
disconnect_client (ProxyUpstream *self)
{
  if (self->client != NULL)
    g_signal_handlers_disconnect_by_data (self->client, self);
  g_clear_pointer (&self->messages, proxy_messages_stop);
  g_clear_object (&self->client);
}

static void
on_state_changed (ProxyUpstream *self)
{
  McpHostServerState state = mcp_host_server_get_state (self->server);

  if (state == MCP_HOST_SERVER_STATE_STARTING)
    return;

  if (state != MCP_HOST_SERVER_STATE_READY)
    {
      disconnect_client (self);
      return;
    }

  if (!is_retired (self))
    {
      send_log_level (self);
      renew_subscriptions (self);
      update_idle_timeout (self);
    }

  self->has_run = TRUE;
  self->idle_time = g_get_monotonic_time ();
  proxy_relays_send_waiting (self->relays);
}

static void
on_introduced (ProxyUpstream *self)
{
  if (!is_retired (self))
    self->funcs->introduced (self, self->user_data);
}

static void
on_listed (ProxyUpstream *self, McpListKind kind, const GError *error)
{
  g_autofree char *problem = NULL;

  if (is_retired (self))
    return;

  if (error == NULL)
    {
      proxy_catalogue_update (self->catalogue, kind);
      return;
    }

  problem = g_strdup_printf (_ ("A list of “%s” could not be read: %s"),
                             mcp_plugin_get_name (self->plugin), error->message);
  mcp_plugin_report_problem (self->plugin, problem);
}

static void
check_settled (gpointer data)
{
  g_autoptr (ProxyUpstream) self = proxy_upstream_ref (data);

  if (!is_retired (self) && !mcp_host_server_get_listing (self->server) &&
      mcp_host_server_get_error (self->server) == NULL)
    self->funcs->settled (self, self->user_data);
  update_hold (self);
}

static void
on_failed (gpointer data, const GError *error)
{
  g_autoptr (ProxyUpstream) self = proxy_upstream_ref (data);

  proxy_relays_fail_waiting (self->relays, error);
  on_idle (self);
  if (!is_retired (self))
    self->funcs->failed (self, error, self->user_data);
}

/* Serving */

static gboolean
serve (McpRequest *request, gpointer data, GError **error)
{
  ProxyUpstream *self = data;

  if (!is_retired (self) || (self->timer == NULL && proxy_upstream_is_connected (self)))
    return proxy_relays_serve (self->relays, request, error);

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN,
                       "The server of this session has ended");

  return FALSE;
}

void
proxy_upstream_start (ProxyUpstream *self)
{
  mcp_host_add_server (self->host, self->server, NULL);

  /* After the host's own handler, which gives the client its name. */
  g_signal_connect_swapped (self->server, "client-created", G_CALLBACK (on_client_created), self);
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
  update_hold (self);
}

/* What a server tells one caller is remembered for that caller alone. What it told nobody in
 * particular, or in the other era, is better than nothing. */
static void
set_audiences (McpHostServer *server, McpPeer *peer)
{
  gboolean is_stateless = peer == NULL || proxy_is_stateless (mcp_peer_get_protocol_version (peer));
  const char *caller = peer != NULL ? mcp_peer_get_caller (peer) : NULL;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) audiences = NULL;

  for (int is_other = 0; is_other < 2; is_other++)
    {
      const char *era = is_stateless != is_other ? "stateless" : "handshake";
      g_autofree char *own = caller != NULL ? g_strconcat (era, " ", caller, NULL) : NULL;

      if (own != NULL)
        g_strv_builder_add (builder, own);
      g_strv_builder_add (builder, era);
    }

  audiences = g_strv_builder_end (builder);
  mcp_host_server_set_audiences (server, (const char *const *) audiences);
}

ProxyUpstream *
proxy_upstream_new (McpPlugin *plugin,
                    McpPeer *peer,
                    const ProxyUpstreamFuncs *funcs,
                    gpointer user_data)
{
  static const ProxyCatalogueFuncs catalogue_funcs = { serve, (GBoxedCopyFunc) proxy_upstream_ref,
                                                       (GDestroyNotify) proxy_upstream_unref,
                                                       check_settled };
  McpHostServer *server = mcp_host_server_new_for_plugin (plugin, NULL);
  ProxyUpstream *self = g_rc_box_new (ProxyUpstream);

  *self = (ProxyUpstream){ g_object_ref (plugin), peer != NULL ? g_object_ref (peer) : NULL, funcs,
                           user_data };
  self->host = mcp_host_new (
      mcp_plugin_is_isolating (plugin) ? NULL : mcp_plugin_get_state_directory (plugin));
  self->server = server;
  self->aliases = proxy_aliases_new (plugin, peer);
  self->relays = proxy_relays_new (plugin, server, peer, self->aliases, on_idle, self);
  self->catalogue =
      proxy_catalogue_new (plugin, server, peer, self->aliases, &catalogue_funcs, self);

  set_audiences (server, peer);
  g_signal_connect_swapped (server, "check-start", G_CALLBACK (check_start), self);
  g_signal_connect_swapped (server, "introduced", G_CALLBACK (on_introduced), self);
  g_signal_connect_swapped (server, "listed", G_CALLBACK (on_listed), self);
  g_signal_connect_swapped (server, "failed", G_CALLBACK (on_failed), self);
  g_signal_connect_swapped (server, "notify::state", G_CALLBACK (on_state_changed), self);
  g_signal_connect_swapped (server, "notify::listing", G_CALLBACK (check_settled), self);

  g_signal_connect_swapped (peer != NULL ? (gpointer) peer : plugin, "subscription-changed",
                            G_CALLBACK (on_subscription_changed), self);
  if (peer != NULL)
    g_signal_connect_swapped (peer, "notify::log-level", G_CALLBACK (send_log_level), self);

  return self;
}
