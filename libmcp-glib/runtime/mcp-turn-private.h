/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A turn is one dispatch of one source. Whatever works through a backlog on a main context stops
 * when its turn is over and goes on in the next iteration, so that the other sources get theirs:
 *
 *   gint64 turn = mcp_turn_begin ();
 *
 *   while (has_work (self) && !mcp_turn_is_over (turn))
 *     work (self); */

#define MCP_TURN_BUDGET (4 * G_TIME_SPAN_MILLISECOND)

static inline gint64
mcp_turn_begin (void)
{
  return g_get_monotonic_time () + MCP_TURN_BUDGET;
}

static inline gboolean
mcp_turn_is_over (gint64 turn)
{
  return g_get_monotonic_time () >= turn;
}

/* Empties and drops @array, which nobody else may use. */
void mcp_release_in_turns (GPtrArray *array);

G_END_DECLS
