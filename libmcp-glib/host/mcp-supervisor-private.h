/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

/* Keeps one connection to a server open: starts it, starts it again when it dies or hangs, and ends
 * it. */
typedef struct _McpSupervisor McpSupervisor;

typedef struct
{
  /* A client that has not been opened. */
  McpClient *(*create_client) (gpointer owner, GError **error);
  void (*opened) (gpointer owner);
  /* Another start follows, unless this stops the supervisor. */
  void (*failed) (gpointer owner, const GError *error);
  /* Nothing is left of a server that was given up. */
  void (*ended) (gpointer owner, McpClient *client);
} McpSupervisorEvents;

/* The GObject @owner keeps @name and @timers, and is held while anything is under way. A suspect
 * has @ping_timeout to answer, which is 0 for one that cannot be killed. */
McpSupervisor *mcp_supervisor_new (const char *name,
                                   McpTimerQueue *timers,
                                   double start_timeout,
                                   double ping_timeout,
                                   const McpSupervisorEvents *events,
                                   gpointer owner);
void mcp_supervisor_free (McpSupervisor *self);

/* Starts the server, from the main loop, unless that was done. */
void mcp_supervisor_start (McpSupervisor *self);
/* Ends the server, and does not start it again. */
void mcp_supervisor_stop (McpSupervisor *self);
/* Gives up the connection, or the attempt to make one, and starts again after a pause. */
void mcp_supervisor_fail (McpSupervisor *self, const GError *error);
/* So that its next death is not taken as one of a series. */
void mcp_supervisor_forget_failures (McpSupervisor *self);

gboolean mcp_supervisor_is_stopped (McpSupervisor *self);
/* Whether it is not stopped, or its last server has yet to end. */
gboolean mcp_supervisor_is_running (McpSupervisor *self);
/* NULL unless it is open. */
McpClient *mcp_supervisor_get_client (McpSupervisor *self);
/* The last one, or NULL. */
const GError *mcp_supervisor_get_failure (McpSupervisor *self);
/* The seconds until the next start. */
double mcp_supervisor_get_delay (McpSupervisor *self);

/* As the functions of McpHostServer with these names. */
gint64 mcp_supervisor_begin_call (McpSupervisor *self);
void mcp_supervisor_end_call (McpSupervisor *self, gint64 sent_time, const GError *error);
gboolean mcp_supervisor_suspect (McpSupervisor *self, gint64 sent_time, gint64 due_time);
gboolean mcp_supervisor_has_calls (McpSupervisor *self);

G_END_DECLS
