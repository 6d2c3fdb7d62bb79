/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

G_BEGIN_DECLS

#define JSON_TYPE "Content-Type: application/json\r\n"
#define TOKEN "t0ken/of+the-user"

typedef struct
{
  McpTestDir *dir;
  McpTestUpstream *api;
  McpTestPeer *peer;
} Fixture;

typedef void (*FixtureFunc) (Fixture *f, gconstpointer data);

void fixture_add (const char *path, FixtureFunc func, gconstpointer data);

/* Runs the server on @manifest, beside diagnostics. In a manifest, ${API} is the URL of f->api,
 * ${API_HOST} its host and port, and ${TOKEN} is TOKEN. */
void fixture_serve (Fixture *f, const char *revision, const char *manifest);

/* The exit status of --check, and all that it printed. */
int fixture_check (Fixture *f, const char *manifest, char **output);

/* The last request that f->api got. */
const char *fixture_get_request (Fixture *f);
const char *fixture_get_body (Fixture *f);

G_END_DECLS
