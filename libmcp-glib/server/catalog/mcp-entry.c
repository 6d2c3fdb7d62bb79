/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/catalog/mcp-entry-private.h"

static void
entry_clear (gpointer data)
{
  McpEntry *self = data;

  mcp_callback_clear (&self->complete);
  mcp_callback_clear (&self->serve);
  mcp_bulkhead_unref (self->bulkhead);
  g_object_unref (self->feature);
  g_clear_object (&self->peer);
  g_free (self->key);
  g_clear_pointer (&self->stats, g_rc_box_release);
}

McpEntry *
mcp_entry_ref (McpEntry *self)
{
  return g_rc_box_acquire (self);
}

void
mcp_entry_unref (McpEntry *self)
{
  g_rc_box_release_full (self, entry_clear);
}

McpToolStats *
mcp_entry_get_stats (McpEntry *self, McpStats *all)
{
  if (G_UNLIKELY (self->stats == NULL))
    self->stats = mcp_stats_acquire (all, self->key);

  return self->stats;
}
