/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-network.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#include "protocol/mcp-message-private.h"
#include "runtime/mcp-paths-private.h"
#include "server-http-part.h"
#include "server-part.h"
#include "server-plugins.h"
#include "server-service.h"
#include "server/mcp-server-private.h"
#include "transport/mcp-acceptor-private.h"

#define HTTP_PART_NAME "mcp-glib-server-http.so"

typedef struct
{
  McpServer *server;
  McpAcceptor *acceptor;
  const HttpPart *part;
  GObject *http;
  gboolean http_runs;
  guint n_signals;
  McpTimer drain_limit;
} Network;

static void
network_clear (Network *self)
{
  mcp_timer_stop (&self->drain_limit);
  g_clear_pointer (&self->acceptor, mcp_acceptor_free);
  g_clear_object (&self->http);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Network, network_clear)

static void
on_http_closed (GObject *http, Network *self)
{
  self->http_runs = FALSE;
}

static gboolean
listen_http (Network *self, const NetworkOptions *flags, GError **error)
{
  GSocket *passed = service_get_socket (FALSE);

  self->part = part_load (HTTP_PART_NAME, HTTP_PART_SYMBOL, error);
  if (self->part == NULL)
    {
      g_prefix_error (error, _ ("This installation cannot serve HTTP: "));
      return FALSE;
    }

  self->http = g_object_new (self->part->get_type (), "server", self->server, NULL);
  if (!network_options_apply (flags, self->part, self->http, error))
    return FALSE;

  if (passed != NULL ? !self->part->listen_socket (self->http, passed, error)
                     : !self->part->listen (self->http, flags->http, error))
    {
      g_prefix_error (error, "--http: ");
      return FALSE;
    }

  self->http_runs = TRUE;
  g_signal_connect (self->http, "closed", G_CALLBACK (on_http_closed), self);
  return TRUE;
}

static void
on_accepted (GSocketConnection *connection, gpointer server)
{
  g_object_unref (mcp_server_serve (server, G_IO_STREAM (connection)));
}

static char *
describe_refusal (const char *reason, gpointer server)
{
  GString *line = g_string_new (NULL);

  mcp_message_write_error (line, MCP_REVISION_LATEST, NULL, MCP_PROTOCOL_ERROR_INTERNAL, reason,
                           NULL);
  return g_string_free (g_string_append_c (line, '\n'), FALSE);
}

static gboolean
listen_socket (Network *self, const NetworkOptions *flags, GError **error)
{
  static const McpAcceptorCallbacks callbacks = { on_accepted, NULL, describe_refusal };
  GSocket *passed = service_get_socket (TRUE);
  g_autoptr (GSocket) socket =
      passed != NULL ? g_object_ref (passed) : mcp_socket_listen_unix (flags->socket, error);

  if (socket == NULL)
    {
      g_prefix_error (error, "--socket: ");
      return FALSE;
    }

  self->acceptor = mcp_acceptor_new (socket, network_options_get_max_connections (flags),
                                     &callbacks, self->server);
  return TRUE;
}

static void
cancel (gpointer user_data)
{
  Network *self = user_data;

  if (self->http != NULL)
    self->part->close (self->http);
  mcp_server_close (self->server);
}

/* Sessions have the same limit of their own, but tasks do not. */
static void
drain (Network *self)
{
  double seconds = mcp_server_get_policy (self->server)->drain_timeout;

  service_notify_stopping ();
  mcp_timer_start (&self->drain_limit, mcp_server_get_timers (self->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), cancel, self);

  g_clear_pointer (&self->acceptor, mcp_acceptor_free);
  if (self->http != NULL)
    self->part->drain (self->http);
  mcp_server_drain (self->server);
  g_message (_ ("Stopping after the pending calls. A second signal cancels them."));
}

static gboolean
on_signal (gpointer user_data)
{
  Network *self = user_data;

  if (self->n_signals++ == 0)
    drain (self);
  else
    cancel (self);
  return G_SOURCE_CONTINUE;
}

static gboolean
has_work (Network *self)
{
  return self->n_signals == 0 || self->http_runs || mcp_server_get_n_sessions (self->server) > 0 ||
         (self->n_signals == 1 && mcp_timer_is_running (&self->drain_limit) &&
          mcp_server_get_n_tasks (self->server) > 0);
}

/* Loopback is open to every user and program of the machine. */
static gboolean
check_exposure (McpPluginLoader *loader, const NetworkOptions *flags, GError **error)
{
  if (!network_options_serve_http (flags) || flags->token_file != NULL || flags->issuer != NULL ||
      flags->no_auth || plugins_restrict_to_diagnostics (loader))
    return TRUE;

  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
      _ ("Anyone who can reach the port could call these tools. Give --token-file, "
         "or --no-auth if that is what you want."));
  return FALSE;
}

gboolean
network_serve (McpPluginLoader *loader, Options *options, GError **error)
{
  const NetworkOptions *flags = options->network;
  g_auto (Network) self = { options->server };
  /* Unused, but it keeps a plugin that prints from blocking the loop. */
  G_GNUC_UNUSED g_autoptr (GIOStream) stdio = mcp_stdio_claim (NULL);
  guint signals[2];

  plugins_load (loader, options);
  if (!check_exposure (loader, flags, error) ||
      (network_options_serve_http (flags) && !listen_http (&self, flags, error)) ||
      ((flags->socket != NULL || service_get_socket (TRUE) != NULL) &&
       !listen_socket (&self, flags, error)))
    return FALSE;

  signals[0] = g_unix_signal_add (SIGTERM, on_signal, &self);
  signals[1] = g_unix_signal_add (SIGINT, on_signal, &self);
  if (flags->socket != NULL)
    g_message (_ ("Listening on %s"), flags->socket);
  if (self.http != NULL)
    g_message (_ ("Listening on %s"), self.part->get_url (self.http));
  service_notify_ready ();

  while (has_work (&self))
    g_main_context_iteration (NULL, TRUE);

  g_source_remove (signals[0]);
  g_source_remove (signals[1]);
  return TRUE;
}
