/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-module.h"

#include <glib/gi18n-lib.h>

#include "proxy-launcher.h"
#include "proxy-relay.h"

#define FIRST_BACK_OFF 0.1
#define LAST_BACK_OFF 30.0
/* A call waits for a restart that is no further away than this. */
#define LONGEST_WAIT (5 * G_TIME_SPAN_SECOND)

static void restart (Proxy *self, const char *cause);

static gboolean
on_restart_due (gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  Proxy *self = user_data;

  g_clear_pointer (&self->restart, g_source_unref);
  if (!supervisor_start (self, &error))
    restart (self, error->message);

  return G_SOURCE_REMOVE;
}

static void
schedule_restart (Proxy *self)
{
  gint64 delay = MAX (self->restart_time - g_get_monotonic_time (), 0);

  self->restart = g_timeout_source_new (delay / G_TIME_SPAN_MILLISECOND);
  g_source_set_callback (self->restart, on_restart_due, self, NULL);
  g_source_attach (self->restart, self->context);
}

/* The next child starts only now, because the last may have held a lock or a port. */
static void
on_client_ended (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Proxy) self = user_data;

  mcp_client_close_finish (MCP_CLIENT (client), result, NULL);
  g_signal_handlers_disconnect_by_data (client, self);
  self->closing = FALSE;

  if (self->state == PROXY_STOPPED)
    mcp_plugin_finish_unload (self->plugin);
  else
    schedule_restart (self);
}

static void
end_client (Proxy *self, gboolean at_once)
{
  g_autoptr (McpClient) client = g_steal_pointer (&self->client);

  if (client == NULL)
    return;

  if (at_once)
    mcp_client_abort (client);

  self->ping_time = 0;
  self->closing = TRUE;
  mcp_client_close_async (client, NULL, on_client_ended, proxy_ref (self));
}

static void
restart (Proxy *self, const char *cause)
{
  gint64 now = g_get_monotonic_time ();
  gboolean was_ready = self->state == PROXY_READY;

  if (was_ready && now - self->ready_time > LAST_BACK_OFF * G_USEC_PER_SEC)
    self->back_off = 0;
  self->back_off = CLAMP (self->back_off * 2, FIRST_BACK_OFF, LAST_BACK_OFF);
  self->restart_time = now + (gint64) (self->back_off * G_USEC_PER_SEC);
  self->state = PROXY_RESTARTING;

  g_free (self->last_failure);
  self->last_failure = g_strdup (cause);
  g_message (_ ("Restarting “%s” in %g s: %s"), mcp_plugin_get_name (self->plugin), self->back_off,
             cause);

  end_client (self, TRUE);
  if (!self->closing)
    schedule_restart (self);

  relay_fail_waiting (self);
}

void
supervisor_fail_load (Proxy *self, const GError *cause)
{
  /* After an upstream error the loader tries again. A module that refuses its manifest would only
   * refuse it again. */
  gboolean is_final =
      self->is_isolated && !g_error_matches (cause, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
  g_autoptr (GError) error = g_error_new_literal (
      MCP_ERROR, is_final ? MCP_ERROR_FAILED : MCP_ERROR_UPSTREAM_ERROR, cause->message);

  mcp_plugin_locate_error (self->plugin, NULL, self->has_child ? "command" : "url", &error);
  mcp_plugin_finish_load (self->plugin, error);
}

static void
on_lost (McpClient *client, const GError *error, Proxy *self)
{
  g_autoptr (Proxy) guard = proxy_ref (self);

  if (client != guard->client || error == NULL)
    return;

  if (self->state == PROXY_LOADING)
    supervisor_fail_load (self, error);
  else
    restart (self, error->message);
}

static void
on_opened (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Proxy) self = user_data;
  g_autoptr (GError) error = NULL;
  McpClient *client = MCP_CLIENT (object);

  if (!mcp_client_open_finish (client, result, &error))
    on_lost (client, error, self);
  if (client != self->client || error != NULL)
    return;

  self->ready_time = g_get_monotonic_time ();
  for (McpListKind kind = 0; kind < N_LISTS; kind++)
    mirror_refresh (self, kind);

  if (self->state == PROXY_RESTARTING)
    {
      self->state = PROXY_READY;
      proxy_subscribe_all (self);
      relay_send_waiting (self);
    }
}

gboolean
supervisor_start (Proxy *self, GError **error)
{
  self->client = launcher_create_client (self->plugin, error);
  if (self->client == NULL)
    return FALSE;

  proxy_listen (self, self->client);
  g_signal_connect (self->client, "closed", G_CALLBACK (on_lost), self);
  mcp_client_open_async (self->client, NULL, NULL, on_opened, proxy_ref (self));
  return TRUE;
}

void
supervisor_stop (Proxy *self)
{
  /* One that has not answered yet, or not lately, would not notice the end of its input. */
  gboolean at_once = self->state != PROXY_READY || self->ping_time != 0;

  self->state = PROXY_STOPPED;
  if (self->restart != NULL)
    g_source_destroy (self->restart);
  g_clear_pointer (&self->restart, g_source_unref);

  relay_drop_parked (self);
  end_client (self, at_once);
  if (self->closing)
    mcp_plugin_defer_unload (self->plugin);
}

gboolean
supervisor_restarts_soon (Proxy *self)
{
  return self->restart_time - g_get_monotonic_time () <= LONGEST_WAIT;
}

static void
on_pinged (GObject *client, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Proxy) self = user_data;
  g_autoptr (GError) error = NULL;
  Relay *oldest = g_queue_peek_head (&self->sent);

  mcp_client_ping_finish (MCP_CLIENT (client), result, &error);
  if (MCP_CLIENT (client) != self->client)
    return;

  self->ping_time = 0;

  /* A refusal is a sign of life too. And a server that does one thing at a time may be busy with
   * an older call, which has a deadline of its own. */
  if (!g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT))
    self->pong_time = g_get_monotonic_time ();
  else if (oldest == NULL || oldest->sent_time >= self->suspect_time)
    restart (self, "The server stopped responding and was killed");
}

void
supervisor_suspect (Proxy *self, gint64 sent_time)
{
  JsonObject *settings = mcp_plugin_get_settings (self->plugin);
  g_autoptr (McpCall) call = NULL;

  if (!self->has_child || self->state != PROXY_READY || self->ping_time != 0 ||
      sent_time < self->ready_time)
    return;

  self->ping_time = g_get_monotonic_time ();
  self->suspect_time = sent_time;

  call = mcp_call_new ();
  mcp_call_set_timeout (call, json_object_get_double_member (settings, "ping_timeout"));
  mcp_client_ping_async (self->client, call, NULL, on_pinged, proxy_ref (self));
}
