/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-timer-private.h"

#include "runtime/guard/guard-protocol.h"

G_BEGIN_DECLS

/* The connection to one mcp-glib-guard process, on the thread-default context. guard/guard-main.c
 * says what that is for. */
typedef struct _McpGuard McpGuard;

/* @report is NULL if the guard has died. It may release or free the guard. */
typedef void (*McpGuardFunc) (const GuardReport *report, gpointer user_data);

typedef struct
{
  const char *const *argv;
  const char *const *environment;
  const char *cwd; /* nullable */
  int streams[GUARD_N_STREAMS];
  GTimeSpan kill_timeout;
  gboolean spare_survivors;
} McpGuardProgram;

/* Hands @program to an idle guard, or to a new one. */
McpGuard *mcp_guard_start (const McpGuardProgram *program,
                           McpGuardFunc func,
                           gpointer user_data,
                           GError **error);
/* After GUARD_REPORT_IDLE: keeps the guard for a moment, in case another child follows. */
void mcp_guard_release (McpGuard *self);
/* The guard ends whatever it still has, and exits. */
void mcp_guard_free (McpGuard *self);

void mcp_guard_terminate (McpGuard *self);
/* Blocks until the next report, and leaves it for the context. Returns whether there is one. */
gboolean mcp_guard_peek (McpGuard *self, GTimeSpan patience, GuardReport *report);

McpTimerQueue *mcp_guard_get_timers (McpGuard *self);

G_END_DECLS
