/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The server of an isolated module keeps the deadlines of its calls, since only it can tell the
 * phase and the output so far. Ours steps in when that server has stopped responding. */

#include "config.h"

#include "proxy-relay.h"

/* How long it may be late before it is pinged, and then mute. */
#define LATE_SECONDS 0.25
#define MUTE_SECONDS 0.75

/* A call may have extended its deadline there, so it runs on for as long as the upstream is seen to
 * be alive. */
static gboolean
check_overdue (McpRequest *request, gpointer user_data, GError **error)
{
  Relay *self = user_data;
  Proxy *proxy = self->route->proxy;
  gboolean is_mute = proxy->pong_time < self->due_time && proxy->ping_time != 0 &&
                     g_get_monotonic_time () - proxy->ping_time >= MUTE_SECONDS * G_USEC_PER_SEC;

  if (is_mute || self->queue == &proxy->waiting)
    {
      mcp_request_set_timeout (request, self->limit);
      return TRUE;
    }

  supervisor_suspect (proxy, self->sent_time);
  mcp_request_call_later (request, MUTE_SECONDS, check_overdue, relay_ref (self), relay_unref);
  return TRUE;
}

void
relay_watch_deadline (Relay *self)
{
  McpPlugin *plugin = self->route->proxy->plugin;
  JsonNode *own = json_object_get_member (mcp_plugin_get_settings (plugin), "_isolated");

  if (own == NULL)
    return;

  self->limit = json_object_get_double_member_with_default (
      json_node_get_object (own), self->route->key, mcp_plugin_get_timeout (plugin));
  self->due_time =
      g_get_monotonic_time () + (gint64) (MIN (self->limit, NO_TIMEOUT) * G_USEC_PER_SEC);

  mcp_request_set_timeout (self->request, NO_TIMEOUT);
  mcp_request_call_later (self->request, self->limit + LATE_SECONDS, check_overdue,
                          relay_ref (self), relay_unref);
}

void
relay_restore_deadline (Relay *self)
{
  double overdue = (double) (g_get_monotonic_time () - self->due_time) / G_USEC_PER_SEC;

  /* One that has passed would fire. */
  if (self->limit > 0)
    mcp_request_set_timeout (self->request,
                             self->limit + (overdue < 0 ? 0 : overdue + LATE_SECONDS));
}
