/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An McpHttpServer in the test's own process, with these tools:
 *
 *   echo {text}   answers at once
 *   hold          waits for the test, which gets the request from site_wait_held()
 *   mirror        has the arguments region, count and dry in headers
 *   roots         asks for the client's roots */

#pragma once

#include <mcp-glib-http.h>

#include "raw-client.h"

G_BEGIN_DECLS

typedef struct
{
  McpServer *server;
  McpHttpServer *http;
  guint16 port;
  RawClient *client;
  GPtrArray *held;
  guint n_taken;
  gboolean closed;
} Site;

typedef void (*SiteTest) (Site *site);

/* Runs @test on a new site, and checks that it leaves no descriptor. */
void site_add_test (const char *path, SiteTest test);
/* Starts again with properties that count only before listening. */
void site_restart (Site *self, const char *first_property, ...) G_GNUC_NULL_TERMINATED;
McpRequest *site_wait_held (Site *self);
/* The server still answers, on a new connection. */
void site_assert_serves (Site *self);
/* Joins two headers; interned. */
const char *site_join (const char *first, const char *second);

static inline gboolean
is_cancelled (McpRequest *request)
{
  return g_cancellable_is_cancelled (mcp_request_get_cancellable (request));
}

G_END_DECLS
