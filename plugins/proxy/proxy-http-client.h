/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The part of the module that needs libsoup, as a path from the module's own folder. */
#define HTTP_CLIENT_FILE "proxy/http-client.so"
#define HTTP_CLIENT_SYMBOL "proxy_http_client_new"

/* @headers, which may be NULL, is an object of strings. */
typedef McpClient *HttpClientFunc (const char *url, JsonObject *headers, GError **error);

__attribute__ ((visibility ("default"))) HttpClientFunc proxy_http_client_new;

G_END_DECLS
