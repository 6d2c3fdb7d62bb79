/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-worker-guard-private.h"

#include <glib/gi18n-lib.h>
#include <sysexits.h>
#include <unistd.h>

#include "runtime/mcp-log-private.h"
#include "server/mcp-server-private.h"

#define GRACE_SECONDS 2

static gboolean
dispatch_when_ready (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return callback (user_data);
}

/* A thread cannot be stopped. The parent starts the process again. */
static gboolean
end_process (gpointer name)
{
  g_message (_ ("“%s” still runs %d s after it was cancelled; ending its process"), (char *) name,
             GRACE_SECONDS);
  mcp_log_flush (1);
  _exit (EX_SOFTWARE);
}

static void
start_grace (GCancellable *cancellable, gpointer source)
{
  g_source_set_ready_time (source, g_get_monotonic_time () + GRACE_SECONDS * G_USEC_PER_SEC);
}

gboolean
mcp_worker_guard_run (McpServer *server,
                      McpRequest *request,
                      McpHandler handler,
                      gpointer user_data,
                      GError **error)
{
  static GSourceFuncs alarm_funcs = { .dispatch = dispatch_when_ready };
  g_autoptr (GSource) source = g_source_new (&alarm_funcs, sizeof (GSource));
  GCancellable *cancellable = mcp_request_get_cancellable (request);
  gboolean served;
  gulong id;

  g_source_set_callback (source, end_process, g_strdup (mcp_request_get_name (request)), g_free);
  g_source_attach (source, mcp_server_get_context (server));
  id = g_cancellable_connect (cancellable, G_CALLBACK (start_grace), source, NULL);

  served = handler (request, user_data, error);

  g_cancellable_disconnect (cancellable, id);
  g_source_destroy (source);
  return served;
}
