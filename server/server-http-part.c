/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gmodule.h>
#include <mcp-glib-http.h>

#include "server-http-part.h"

G_MODULE_EXPORT
const HttpPart mcp_glib_server_http_part = {
  PACKAGE_VERSION,
  mcp_http_server_get_type,
  (gboolean (*) (gpointer, const char *, GError **)) mcp_http_server_listen,
  (const char *(*) (gpointer)) mcp_http_server_get_url,
  (void (*) (gpointer)) mcp_http_server_drain,
  (void (*) (gpointer)) mcp_http_server_close,
  (gboolean (*) (gpointer, GSocket *, GError **)) mcp_http_server_listen_socket,
  (gboolean (*) (gpointer, const char *, const char *, const char *, GError **))
      mcp_http_server_use_token_introspection,
};
