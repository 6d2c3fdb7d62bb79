/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-manifest-file-private.h"
#include "protocol/mcp-feature.h"

G_BEGIN_DECLS

/* What a file says about one plugin. A host's file gives one for each server. Its strings and
 * values belong to the file. */
typedef struct _McpManifest
{
  McpManifestFile *file;
  char *name;
  McpJson *root;
  const char *module; /* "proxy" for another server */
  McpJson *settings;  /* expanded, but not yet checked against the module's schema */
  char *prefix;
  double timeout;        /* 0 if it does not say */
  guint max_concurrency; /* likewise */
  gboolean isolate;
  struct _McpManifest *isolated; /* the manifest that this one runs in a child, or NULL */
  /* For a server in a host's file: equal as long as the entry means the same. Else NULL. */
  char *fingerprint;
} McpManifest;

/* Gives NULL without an error if the plugin is not enabled. */
McpManifest *mcp_manifest_new (McpManifestFile *file,
                               const char *name,
                               McpJson *root,
                               const char *workspace,
                               GError **error);
McpManifest *mcp_manifest_ref (McpManifest *self);
void mcp_manifest_unref (McpManifest *self);

gboolean mcp_manifest_wants_tool (McpManifest *self, const char *name);
/* Adds the OAuth scopes that the manifest asks for to those of @feature. */
void mcp_manifest_apply_scopes (McpManifest *self, McpFeature *feature, const char *exposed_name);

/* Hosts' files. */

/* The object "mcpServers" or "servers", or NULL for an ordinary manifest. */
const McpJson *mcp_manifest_get_servers (McpManifestFile *file);
/* For a member of that object. */
McpManifest *mcp_manifest_new_for_server (McpManifestFile *file,
                                          const McpJson *server,
                                          GError **error);

/* A server that is this program again must not load the file that started it. */

/* Whether its arguments say that it would. */
gboolean mcp_manifest_would_loop (McpManifest *self);
/* Tells it through its environment not to, for when they do not show it. */
void mcp_manifest_mark_child (McpManifest *self);
/* Whether a process above us has left that mark for @path. */
gboolean mcp_manifest_is_loaded_above (const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpManifest, mcp_manifest_unref)

G_END_DECLS
