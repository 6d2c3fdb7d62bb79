/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <libsoup/soup.h>

#include "http/oauth/mcp-oauth.h"

static void
on_redirect (SoupServer *server,
             SoupServerMessage *message,
             const char *path,
             GHashTable *query,
             gpointer user_data)
{
  g_autofree char *url = g_uri_to_string (soup_server_message_get_uri (message));
  gboolean expected = mcp_oauth_complete (user_data, url);
  const char *text = expected ? _ ("You can close this page, and go back to where you started.")
                              : _ ("This is not the login that mcp-glib is waiting for.");

  soup_server_message_set_status (message, expected ? SOUP_STATUS_OK : SOUP_STATUS_BAD_REQUEST,
                                  NULL);
  soup_server_message_set_response (message, "text/plain; charset=utf-8", SOUP_MEMORY_COPY, text,
                                    strlen (text));
}

/* SoupServer's own listener leaks every socket that it accepts (libsoup 3.2). */
static gboolean
on_incoming (GSocketService *service,
             GSocketConnection *connection,
             GObject *source,
             SoupServer *server)
{
  g_autoptr (GSocketAddress) local = g_socket_connection_get_local_address (connection, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_connection_get_remote_address (connection, NULL);

  soup_server_accept_iostream (server, G_IO_STREAM (connection), local, remote, NULL);
  return TRUE;
}

static void
stop_listening (gpointer service)
{
  g_socket_service_stop (service);
  g_socket_listener_close (service);
  g_object_unref (service);
}

/**
 * mcp_oauth_listen_for_redirect:
 * @self: the object
 * @port: a port on 127.0.0.1, or 0 for any
 * @error: return location for an error
 *
 * Sets [property@OAuth:redirect-uri] to an address on loopback, and calls [method@OAuth.complete]
 * when the browser arrives there, for as long as @self lives.
 *
 * Returns: `FALSE` if the port cannot be had
 *
 * Since: 1.2
 */
gboolean
mcp_oauth_listen_for_redirect (McpOAuth *self, guint16 port, GError **error)
{
  g_autoptr (GSocketAddress) wanted = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  g_autoptr (GSocketService) service = g_socket_service_new ();
  g_autoptr (GSocketAddress) bound = NULL;
  g_autofree char *uri = NULL;
  SoupServer *server;

  g_return_val_if_fail (MCP_IS_OAUTH (self), FALSE);

  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (service), wanted, G_SOCKET_TYPE_STREAM,
                                      G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
    return FALSE;

  server = soup_server_new (NULL, NULL);
  soup_server_add_handler (server, "/callback", on_redirect, self, NULL);
  g_signal_connect_object (service, "incoming", G_CALLBACK (on_incoming), server, 0);
  g_object_set_data_full (G_OBJECT (self), "mcp-redirect-server", server, g_object_unref);
  g_object_set_data_full (G_OBJECT (self), "mcp-redirect-service", g_steal_pointer (&service),
                          stop_listening);

  uri = g_strdup_printf ("http://127.0.0.1:%u/callback",
                         g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  mcp_oauth_set_redirect_uri (self, uri);
  return TRUE;
}
