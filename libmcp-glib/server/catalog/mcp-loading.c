/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/catalog/mcp-loading-private.h"

#include "runtime/mcp-turn-private.h"
#include "server/mcp-peer-private.h"

/* How long a request waits for plugins that are still starting. */
#define LOADING_WAIT (5 * G_TIME_SPAN_SECOND)
#define INTRODUCTION_WAIT (2 * G_TIME_SPAN_SECOND)

struct _McpLoading
{
  McpTimerQueue *timers;
  guint n_loading;
  gboolean has_finished;
  char *hint;
  GQueue waiting;
  guint n_to_wake;
  McpTimer wake_up;
};

McpLoading *
mcp_loading_new (McpTimerQueue *timers)
{
  McpLoading *self = g_new0 (McpLoading, 1);

  self->timers = timers;
  return self;
}

void
mcp_loading_free (McpLoading *self)
{
  mcp_timer_stop (&self->wake_up);
  g_free (self->hint);
  g_free (self);
}

void
mcp_loading_begin (McpLoading *self)
{
  self->n_loading++;
}

void
mcp_loading_end (McpLoading *self)
{
  g_return_if_fail (self->n_loading > 0);

  self->has_finished |= --self->n_loading == 0;
  mcp_loading_wake (self);
}

gboolean
mcp_loading_is_active (McpLoading *self, McpPeer *peer)
{
  return self->n_loading > 0 || (peer != NULL && mcp_peer_is_held (peer, MCP_PEER_HOLD_FEATURES));
}

gboolean
mcp_loading_is_starting (McpLoading *self)
{
  return self->n_loading > 0 && !self->has_finished;
}

void
mcp_loading_set_hint (McpLoading *self, const char *hint)
{
  g_free (self->hint);
  self->hint = hint != NULL ? g_strdup_printf (" (%s)", hint) : NULL;
}

const char *
mcp_loading_explain (McpLoading *self, McpPeer *peer)
{
  if (mcp_loading_is_active (self, peer))
    return " (some plugins are still starting)";

  return self->hint ?: "";
}

static gint64
get_patience (McpLoading *self, McpRequest *request, McpWait what)
{
  McpPeer *peer = mcp_request_get_invocation (request)->peer;

  if (what == MCP_WAIT_INTRODUCTION)
    return mcp_peer_is_held (peer, MCP_PEER_HOLD_INTRODUCTION) ? INTRODUCTION_WAIT : 0;
  if (!mcp_loading_is_active (self, peer))
    return 0;

  /* With every plugin loaded, the client may well have seen the feature in an earlier life. */
  if (what == MCP_WAIT_FEATURE && self->n_loading == 0)
    return MAX (LOADING_WAIT, mcp_seconds_to_span (mcp_request_get_timeout (request)));
  return LOADING_WAIT;
}

gboolean
mcp_loading_wait (McpLoading *self, McpRequest *request, McpWait what)
{
  gint64 limit =
      mcp_request_get_invocation (request)->received + get_patience (self, request, what);

  if (g_get_monotonic_time () >= limit)
    return FALSE;

  mcp_request_stop_clock (request);
  mcp_request_wait_in (request, &self->waiting);
  mcp_request_wait_until (request, limit, mcp_request_serve);
  return TRUE;
}

static void
wake_waiting (gpointer data)
{
  McpLoading *self = data;
  gint64 turn = mcp_turn_begin ();

  while (self->n_to_wake > 0 && self->waiting.length > 0)
    {
      g_autoptr (McpRequest) request = g_object_ref (g_queue_peek_head (&self->waiting));

      self->n_to_wake--;
      mcp_request_stop_waiting (request);
      mcp_request_serve (request);
      if (mcp_turn_is_over (turn))
        {
          mcp_timer_start (&self->wake_up, self->timers, g_get_monotonic_time (), wake_waiting,
                           self);
          return;
        }
    }
}

void
mcp_loading_wake (McpLoading *self)
{
  self->n_to_wake = self->waiting.length;
  if (self->n_to_wake > 0)
    mcp_timer_start (&self->wake_up, self->timers, 0, wake_waiting, self);
}
