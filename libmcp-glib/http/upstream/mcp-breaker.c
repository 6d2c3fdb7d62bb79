/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-breaker-private.h"

#define MAX_CIRCUITS 1024

typedef struct
{
  guint failures;
  gint64 probe_time; /* 0 while closed */
} Circuit;

struct _McpBreaker
{
  guint threshold;
  gint64 recovery_time;
  GHashTable *circuits; /* only origins whose last call failed */
};

McpBreaker *
mcp_breaker_new (void)
{
  McpBreaker *self = g_new0 (McpBreaker, 1);

  self->circuits = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
mcp_breaker_free (McpBreaker *self)
{
  g_hash_table_unref (self->circuits);
  g_free (self);
}

void
mcp_breaker_configure (McpBreaker *self, guint threshold, gint64 recovery_time)
{
  self->threshold = threshold;
  self->recovery_time = recovery_time;
}

McpBreakerVerdict
mcp_breaker_admit (McpBreaker *self, const char *origin, gint64 now)
{
  Circuit *circuit = g_hash_table_lookup (self->circuits, origin);

  if (circuit == NULL || circuit->probe_time == 0)
    return MCP_BREAKER_CLOSED;
  if (now < circuit->probe_time)
    return MCP_BREAKER_OPEN;

  circuit->probe_time = now + self->recovery_time;
  return MCP_BREAKER_PROBE;
}

gint64
mcp_breaker_get_probe_time (McpBreaker *self, const char *origin)
{
  Circuit *circuit = g_hash_table_lookup (self->circuits, origin);

  return circuit != NULL ? circuit->probe_time : 0;
}

void
mcp_breaker_record_success (McpBreaker *self, const char *origin)
{
  g_hash_table_remove (self->circuits, origin);
}

void
mcp_breaker_record_failure (McpBreaker *self, const char *origin, gint64 now)
{
  Circuit *circuit = g_hash_table_lookup (self->circuits, origin);

  if (self->threshold == 0)
    return;

  if (circuit == NULL)
    {
      /* Callers may choose the origins. Forgetting costs no more than a few slow failures. */
      if (g_hash_table_size (self->circuits) >= MAX_CIRCUITS)
        g_hash_table_remove_all (self->circuits);

      circuit = g_new0 (Circuit, 1);
      g_hash_table_insert (self->circuits, g_strdup (origin), circuit);
    }

  if (++circuit->failures >= self->threshold)
    circuit->probe_time = now + self->recovery_time;
}
