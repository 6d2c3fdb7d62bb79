/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-target.h"

#include "cli-app.h"
#include "runtime/mcp-paths-private.h"

#include <gio/gunixsocketaddress.h>
#include <sys/un.h>

void
mcp_cli_target_init (McpCliTarget *self, McpCli *cli)
{
  const GOptionEntry entries[] = {
    { "socket", 0, 0, G_OPTION_ARG_FILENAME, &self->socket_path,
      N_ ("Use the server at a Unix socket"), N_ ("PATH") },
    { "app", 0, 0, G_OPTION_ARG_FILENAME, &self->app_id,
      N_ ("Use the server of a desktop application"), N_ ("ID") },
    G_OPTION_ENTRY_NULL,
  };

  *self = (McpCliTarget){ .cli = cli };
  g_option_context_add_main_entries (cli->options, entries, GETTEXT_PACKAGE);
  mcp_cli_http_add_options (&self->http, cli->options);
  mcp_cli_http_add_header_options (&self->http, cli->options);
  g_option_context_set_description (
      cli->options,
      _ ("SERVER is “-- COMMAND [ARG…]”, “--socket PATH”, “--app ID” or “--url URL”."));
}

void
mcp_cli_target_clear (McpCliTarget *self)
{
  g_clear_pointer (&self->socket_path, g_free);
  g_clear_pointer (&self->app_id, g_free);
  mcp_cli_http_clear (&self->http);
}

gboolean
mcp_cli_target_check (McpCliTarget *self, GError **error)
{
  int n_servers = (self->cli->command != NULL) + (self->socket_path != NULL) +
                  (self->app_id != NULL) + (self->http.url != NULL);

  if (n_servers == 0)
    return mcp_cli_usage_error (
        error,
        _ ("Name a server: “-- COMMAND [ARG…]”, “--socket PATH”, “--app ID” or “--url URL”"));

  if (n_servers > 1)
    return mcp_cli_usage_error (error, _ ("Name only one server"));

  return mcp_cli_http_check (&self->http, error);
}

static GIOStream *
open_socket (const char *given, GError **error)
{
  g_autofree char *path = mcp_path_expand_home (given);
  g_autoptr (GSocketAddress) address = NULL;
  g_autoptr (GSocket) socket = NULL;
  g_autoptr (GError) cause = NULL;

  /* GIO would cut a longer path, and connect to some other socket. */
  if (strlen (path) >= sizeof ((struct sockaddr_un){ 0 }).sun_path)
    {
      mcp_cli_usage_error (error, _ ("The path of the socket is too long: %s"), path);
      return NULL;
    }

  address = g_unix_socket_address_new (path);
  socket =
      g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, &cause);

  /* GSocket connects without blocking, so a server that accepts nobody cannot hold us. */
  if (socket == NULL || !g_socket_connect (socket, address, NULL, &cause))
    {
      g_set_error (error, MCP_CLI_ERROR, MCP_CLI_STATUS_UNREACHABLE, _ ("Cannot connect to %s: %s"),
                   path, cause->message);
      return NULL;
    }

  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}

GIOStream *
mcp_cli_target_open_stream (McpCliTarget *self, GError **error)
{
  if (self->app_id != NULL)
    return mcp_cli_app_open (self->app_id, self->app_timeout, error);

  return open_socket (self->socket_path, error);
}

McpClient *
mcp_cli_target_create_client (McpCliTarget *self, GError **error)
{
  g_autoptr (GIOStream) stream = NULL;

  if (!mcp_cli_target_check (self, error))
    return NULL;

  if (self->cli->command != NULL)
    return mcp_client_new_for_command ((const char *const *) self->cli->command, NULL, NULL);

  if (self->http.url != NULL)
    return mcp_cli_http_create_client (&self->http, error);

  stream = mcp_cli_target_open_stream (self, error);
  return stream != NULL ? mcp_client_new_for_stream (stream) : NULL;
}
