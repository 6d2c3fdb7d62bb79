/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The program's HTTP part is a module, so that a stdio server does not spend time and memory on
 * loading libsoup. This is what the module gives the program. */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define HTTP_PART_SYMBOL "mcp_glib_server_http_part"

/* The methods of McpHttpServer. */
typedef struct
{
  const char *version; /* first, so that a part from another release can be told */
  GType (*get_type) (void);
  gboolean (*listen) (gpointer http, const char *address, GError **error);
  const char *(*get_url) (gpointer http);
  void (*drain) (gpointer http);
  void (*close) (gpointer http);
  gboolean (*listen_socket) (gpointer http, GSocket *socket, GError **error);
  gboolean (*use_introspection) (gpointer http,
                                 const char *url,
                                 const char *client_id,
                                 const char *client_secret,
                                 GError **error);
} HttpPart;

G_END_DECLS
