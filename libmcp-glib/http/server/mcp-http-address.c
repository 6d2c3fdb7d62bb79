/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http/server/mcp-http-address-private.h"

#define DEFAULT_HOST "127.0.0.1"

gboolean
mcp_http_is_loopback (const char *host)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

  return address != NULL ? g_inet_address_get_is_loopback (address)
                         : g_ascii_strcasecmp (host, "localhost") == 0;
}

gboolean
mcp_http_check_secure_url (const char *url, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);
  const char *host = uri != NULL ? g_uri_get_host (uri) : NULL;

  if (host != NULL && *host != '\0' && g_uri_get_userinfo (uri) == NULL &&
      g_uri_get_fragment (uri) == NULL &&
      (g_str_equal (g_uri_get_scheme (uri), "https") ||
       (g_str_equal (g_uri_get_scheme (uri), "http") && mcp_http_is_loopback (host))))
    return TRUE;

  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
      _ ("OAuth needs URLs that are https, or http on loopback, with no user or fragment"));
  return FALSE;
}

GSocketAddress *
mcp_http_resolve_address (const char *address, char **host, GError **error)
{
  const char *colon = strrchr (address, ':');
  g_autoptr (GInetAddress) ip = NULL;
  guint64 port;

  if (colon == NULL)
    *host = g_strdup (DEFAULT_HOST);
  else if (address[0] == '[' && colon[-1] == ']')
    *host = g_strndup (address + 1, colon - address - 2);
  else if (strchr (address, ':') == colon)
    *host = g_strndup (address, colon - address);

  if (*host == NULL || **host == '\0' ||
      !g_ascii_string_to_unsigned (colon ? colon + 1 : address, 10, 0, G_MAXUINT16, &port, NULL))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _ ("“%s” is not PORT, HOST:PORT or [IPV6]:PORT"), address);
      return NULL;
    }

  ip = g_inet_address_new_from_string (g_str_equal (*host, "localhost") ? DEFAULT_HOST : *host);
  if (ip == NULL)
    {
      g_autoptr (GResolver) resolver = g_resolver_get_default ();
      g_autolist (GInetAddress) found = g_resolver_lookup_by_name (resolver, *host, NULL, error);

      if (found == NULL)
        return NULL;
      ip = g_object_ref (found->data);
    }

  return g_inet_socket_address_new (ip, port);
}
