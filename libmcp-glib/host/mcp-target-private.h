/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"
#include "plugin/manifest/mcp-manifest-private.h"
#include "runtime/mcp-sandbox.h"

G_BEGIN_DECLS

/* How to start or reach a server. A plain record, with one of argv, url, application and error. */
typedef struct
{
  GStrv argv;
  GStrv envp;
  char *cwd;
  McpSandbox *sandbox; /* or NULL */
  char *url;
  JsonObject *headers;
  char *application;
  GError *error; /* why a file's entry cannot be used */

  McpManifest *manifest; /* that entry, or NULL */
} McpTarget;

McpTarget *mcp_target_new_for_manifest (McpManifest *manifest);
void mcp_target_free (McpTarget *self);

/* A digest of the program or address, without the variables and headers that carry tokens. */
char *mcp_target_dup_identity (const McpTarget *self);
/* A digest of the rest, which can change what the server offers. */
char *mcp_target_dup_details (const McpTarget *self);
/* A setting of its entry that is a number of seconds. */
double mcp_target_get_seconds (const McpTarget *self, const char *key, double fallback);
/* Whether the entries that they were made from mean the same. */
gboolean mcp_target_equal (const McpTarget *self, const McpTarget *other);
/* @argv is to be run in place of its own, or NULL. */
McpClient *mcp_target_create_client (const McpTarget *self,
                                     const char *const *argv,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTarget, mcp_target_free)

G_END_DECLS
