/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

#include "mcp-test.h"

G_BEGIN_DECLS

typedef struct
{
  McpTestUpstream *server;
  McpUpstream *upstream; /* without retries */
  McpUpstreamCall *call; /* the last one */
  GError *error;         /* of that call */
} Fixture;

typedef void (*FixtureFunc) (Fixture *f, gconstpointer data);

/* Also cuts the process off from the system's resolver and proxy settings: loopback.test is
 * 127.0.0.1, the look-up of stalled.test never ends, and no other name exists. */
void fixture_init (int *argc, char ***argv);
void fixture_add (const char *path, FixtureFunc func, gconstpointer data);

/* Makes f->call. A @url that starts with a slash is on f->server. */
void fixture_prepare (Fixture *f, const char *method, const char *url);
/* Sends f->call and waits. */
void fixture_send (Fixture *f);
void fixture_call (Fixture *f, const char *method, const char *url);

void fixture_assert_body (Fixture *f, const char *body);
/* @details is JSON with some of the members that the failure must have. */
void fixture_assert_failure (Fixture *f, McpError code, const char *details);

/* A socket on 127.0.0.1 that is bound and does not listen. @url is interned. */
GSocket *fixture_bind (const char **url);

G_END_DECLS
