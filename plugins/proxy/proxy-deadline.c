/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-deadline.h"

#include "proxy-util.h"

/* How long the server may be late before it is pinged, and how often that is checked. */
#define LATE_SECONDS 0.25
#define CHECK_SECONDS 0.75

typedef struct
{
  McpHostServer *server;
  double limit;
  gint64 sent_time;
} Watch;

static void
watch_clear (gpointer data)
{
  g_object_unref (((Watch *) data)->server);
}

static void
watch_unref (gpointer data)
{
  g_rc_box_release_full (data, watch_clear);
}

static gint64
get_due_time (double limit, gint64 sent_time)
{
  return sent_time + (gint64) (MIN (limit, PROXY_NO_TIMEOUT) * G_USEC_PER_SEC);
}

/* A call may have extended its deadline there, so it runs on for as long as the server is seen to
 * be alive. */
static gboolean
check_overdue (McpRequest *request, gpointer user_data, GError **error)
{
  Watch *watch = user_data;

  if (mcp_host_server_suspect (watch->server, watch->sent_time,
                               get_due_time (watch->limit, watch->sent_time)))
    {
      mcp_request_set_timeout (request, watch->limit);
      return TRUE;
    }

  mcp_request_call_later (request, CHECK_SECONDS, check_overdue, g_rc_box_acquire (watch),
                          watch_unref);
  return TRUE;
}

void
proxy_deadline_delegate (McpRequest *request, McpHostServer *server, double limit, gint64 sent_time)
{
  Watch *watch = g_rc_box_new (Watch);

  *watch = (Watch){ g_object_ref (server), limit, sent_time };
  mcp_request_set_timeout (request, PROXY_NO_TIMEOUT);
  mcp_request_call_later (request, limit + LATE_SECONDS, check_overdue, watch, watch_unref);
}

void
proxy_deadline_take_back (McpRequest *request, double limit, gint64 sent_time)
{
  double overdue =
      (double) (g_get_monotonic_time () - get_due_time (limit, sent_time)) / G_USEC_PER_SEC;

  /* One that has passed would fire. */
  mcp_request_set_timeout (request, limit + (overdue < 0 ? 0 : overdue + LATE_SECONDS));
}
