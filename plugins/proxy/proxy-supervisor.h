/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Keeps one connection to a server open: starts it, restarts it when it dies or hangs, and ends it.
 * It knows nothing of what the connection is used for. Reference counted. */
typedef struct _ProxySupervisor ProxySupervisor;

typedef enum
{
  PROXY_SUPERVISOR_STOPPED,
  PROXY_SUPERVISOR_STARTING,
  PROXY_SUPERVISOR_READY,
  PROXY_SUPERVISOR_FAILED, /* and waiting to start again */
} ProxySupervisorState;

typedef struct
{
  /* Makes a client that has not been opened. */
  McpClient *(*create) (gpointer user_data, GError **error);
  void (*ready) (gpointer user_data);
  /* A start has failed or, with @was_ready, the connection is lost. */
  void (*failed) (const GError *error, gboolean was_ready, gpointer user_data);
  /* After a stop, nothing is left of the server. */
  void (*stopped) (gpointer user_data);
  /* Whether a call that was sent before @time is still out, and may be what keeps it busy. */
  gboolean (*is_busy) (gint64 time, gpointer user_data);
} ProxySupervisorFuncs;

/* A @ping_timeout of 0 is for a server that cannot be killed. @user_data is for as long as the
 * supervisor is running. */
ProxySupervisor *proxy_supervisor_new (const char *name,
                                       double ping_timeout,
                                       const ProxySupervisorFuncs *funcs,
                                       gpointer user_data);
ProxySupervisor *proxy_supervisor_ref (ProxySupervisor *self);
void proxy_supervisor_unref (ProxySupervisor *self);

/* Does nothing unless it is stopped. */
void proxy_supervisor_start (ProxySupervisor *self);
void proxy_supervisor_stop (ProxySupervisor *self);

ProxySupervisorState proxy_supervisor_get_state (ProxySupervisor *self);
/* Whether it is not stopped, or its last server has yet to end. */
gboolean proxy_supervisor_is_running (ProxySupervisor *self);
/* NULL unless it is ready. */
McpClient *proxy_supervisor_get_client (ProxySupervisor *self);
/* The last failure, or NULL. */
const GError *proxy_supervisor_get_failure (ProxySupervisor *self);
/* Seconds until the next start; 0 unless it has failed. */
double proxy_supervisor_get_delay (ProxySupervisor *self);

/* The server works, so its next death is not part of a series. */
void proxy_supervisor_note_success (ProxySupervisor *self);
/* A call that was sent at @sent_time is overdue or was given up: pings the server, and restarts it
 * if it does not answer. */
void proxy_supervisor_suspect (ProxySupervisor *self, gint64 sent_time);
/* Whether no ping was answered after @since, and one has been out for @seconds. */
gboolean proxy_supervisor_is_mute (ProxySupervisor *self, gint64 since, double seconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProxySupervisor, proxy_supervisor_unref)

G_END_DECLS
