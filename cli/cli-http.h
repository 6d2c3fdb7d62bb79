/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

#ifdef HAVE_HTTP
#include <mcp-glib-http.h>
#endif

G_BEGIN_DECLS

/* --url, and the options that go with it. */
typedef struct
{
  char *url;
  GStrv header_options;
  char *token_file;
  char *ca_file;

  /* What those come to, after mcp_cli_http_create_client(). The values may be secrets. */
  JsonObject *headers;
} McpCliHttp;

void mcp_cli_http_add_options (McpCliHttp *self, GOptionContext *options);
/* --header and --token-file, which have no part in a login. */
void mcp_cli_http_add_header_options (McpCliHttp *self, GOptionContext *options);
void mcp_cli_http_clear (McpCliHttp *self);

/* Fails if an option was given without --url. */
gboolean mcp_cli_http_check (McpCliHttp *self, GError **error);
McpClient *mcp_cli_http_create_client (McpCliHttp *self, GError **error);
#ifdef HAVE_HTTP
McpHttpEndpoint *mcp_cli_http_create_endpoint (McpCliHttp *self, GError **error);
#endif

G_END_DECLS
