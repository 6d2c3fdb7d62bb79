/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"
#include "protocol/mcp-revision-private.h"
#include "runtime/mcp-child-private.h"
#include "runtime/mcp-timer-private.h"
#include "transport/mcp-channel-private.h"

G_BEGIN_DECLS

/* The server under test, and what was learnt about it across runs. */
typedef struct
{
  const char *const *argv;
  McpRevision revision;
  double timeout;
  GCancellable *cancellable;

  const char *tool; /* NULL if none may be called */
  JsonNode *arguments;
  double duration; /* of a call; 0 until one has been answered */

  char *noise; /* the first line on its standard output that was no message */
} McpProbe;

typedef struct
{
  gint64 sent;
  gint64 answered; /* 0 until then */
  gboolean failed; /* with an error, or a result that is one */
} McpProbeRequest;

/* One process of the server, spoken to line by line. Unlike McpClient, it forgives nothing. */
typedef struct
{
  McpProbe *probe;
  McpChild *child;
  McpChannel *channel;
  McpTimerQueue *timers;
  char *marker; /* in its environment, and so in that of its descendants */
  GPtrArray *requests;
  guint n_stray_errors; /* those with no id of ours */
  gboolean output_ended;
  GString *errors; /* the end of its standard error */
  guint errors_source;
} McpProbeRun;

/* Starts the server and waits for its handshake. */
McpProbeRun *mcp_probe_run_new (McpProbe *probe, GError **error);
/* Ends the server and waits for that. */
void mcp_probe_run_free (McpProbeRun *self);

/* The requests belong to the run. */
McpProbeRequest *mcp_probe_run_ping (McpProbeRun *self);
McpProbeRequest *mcp_probe_run_list (McpProbeRun *self);
McpProbeRequest *mcp_probe_run_call (McpProbeRun *self);
/* A request whose "params" is a number. */
McpProbeRequest *mcp_probe_run_send_invalid (McpProbeRun *self);
void mcp_probe_run_send_line (McpProbeRun *self, const char *line);
void mcp_probe_run_cancel (McpProbeRun *self, McpProbeRequest *request);

/* One iteration, of a few milliseconds at most. FALSE once @deadline has passed. */
gboolean mcp_probe_run_iterate (McpProbeRun *self, gint64 deadline);
/* Whether @request is answered within @seconds. It gives up when the server does. */
gboolean mcp_probe_run_wait (McpProbeRun *self, McpProbeRequest *request, double seconds);

gboolean mcp_probe_run_is_dead (McpProbeRun *self);
/* How the server ended, with its last words. */
char *mcp_probe_run_describe_end (McpProbeRun *self);
/* The names and ids of the server's descendants that run, or NULL. */
char *mcp_probe_run_list_processes (McpProbeRun *self);

static inline gint64
mcp_probe_deadline (double seconds)
{
  return g_get_monotonic_time () + mcp_seconds_to_span (seconds);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpProbeRun, mcp_probe_run_free)

G_END_DECLS
