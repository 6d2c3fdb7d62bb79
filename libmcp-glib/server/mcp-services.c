/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-services-private.h"

#include "runtime/mcp-random-private.h"

/* A buffer that grew past this is not kept for the next message. */
#define MAX_SPARE_BUFFER (64 * 1024)
#define MAX_CHECKERS 4

void
mcp_services_init (McpServices *self, McpServer *server)
{
  self->server = server;
  self->context = g_main_context_ref_thread_default ();
  self->creator = g_thread_self ();
  self->timers = mcp_timer_queue_new (self->context);
  self->queue = mcp_context_queue_new (self->context);
  self->info = g_string_new (NULL);
  self->extensions = json_object_new ();
  /* Checks only compute, and must leave the loop a processor. */
  self->checkers.max_threads = CLAMP (g_get_num_processors () / 2, 1, MAX_CHECKERS);
}

void
mcp_services_clear (McpServices *self)
{
  mcp_workers_clear (&self->checkers);
  g_clear_pointer (&self->watchdog, mcp_watchdog_free);
  g_clear_pointer (&self->queue, mcp_context_queue_free);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_clear_pointer (&self->secret, g_bytes_unref);
  g_free (self->instructions);
  json_object_unref (self->extensions);
  g_string_free (self->info, TRUE);
  if (self->spare_buffer != NULL)
    g_string_free (self->spare_buffer, TRUE);
}

static void
do_nothing (gpointer data)
{
}

void
mcp_services_release (McpServices *self)
{
  if (g_thread_self () == self->creator || g_main_context_is_owner (self->context))
    g_object_unref (self->server);
  else
    mcp_context_queue_post (self->queue, do_nothing, self->server, g_object_unref);
}

GString *
mcp_services_take_buffer (McpServices *self)
{
  return self->spare_buffer != NULL ? g_steal_pointer (&self->spare_buffer)
                                    : g_string_sized_new (1024);
}

void
mcp_services_return_buffer (McpServices *self, GString *buffer)
{
  if (self->spare_buffer == NULL && buffer->allocated_len <= MAX_SPARE_BUFFER)
    self->spare_buffer = g_string_truncate (buffer, 0);
  else
    g_string_free (buffer, TRUE);
}

GBytes *
mcp_services_get_secret (McpServices *self)
{
  if (self->secret == NULL)
    {
      guint8 key[32];

      mcp_random_fill (key, sizeof key);
      self->secret = g_bytes_new (key, sizeof key);
    }

  return self->secret;
}
