/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-file-private.h"
#include "plugin/manifest/mcp-variables-private.h"
#include "protocol/mcp-feature.h"

G_BEGIN_DECLS

/* What a file says about one plugin; a host's file gives one for each server. It is a plain record,
 * which does not change once it has been handed to the loader. Its values belong to the file. */
typedef struct
{
  McpManifestFile *file;
  const char *path; /* of that, or NULL */
  char *directory;  /* where relative paths start */
  McpVariables *variables;
  char *name;
  McpJson *root;
  const char *module; /* "proxy" for another server */
  McpJson *settings;  /* expanded, but not yet checked against the module's schema */
  char *prefix;
  double timeout;        /* 0 if it does not say */
  guint max_concurrency; /* likewise */
  gboolean isolate;

  /* For a server in a host's file: equal as long as the entry means the same. Else NULL. */
  char *fingerprint;
} McpManifest;

/* Where a manifest is read. */
typedef struct
{
  const char *directory;
  McpFileStamps *stamps; /* gets each further file that is read */

  /* For a server in a host's file. */
  const char *workspace;
  McpBareNames bare_names;
  const McpJson *env_file;
} McpManifestOrigin;

/* Gives NULL without an error if the plugin is not enabled. Blocks, to read secrets. */
McpManifest *mcp_manifest_new (McpManifestFile *file,
                               const char *name,
                               McpJson *root,
                               const McpManifestOrigin *origin,
                               GError **error);
McpManifest *mcp_manifest_ref (McpManifest *self);
void mcp_manifest_unref (McpManifest *self);

/* Sets a variable for the manifest's command. */
void mcp_manifest_set_env (McpManifest *self, const char *name, const char *value);
/* Makes the message of @error start with the file, if there is one and it does not already. */
void mcp_manifest_attribute_error (McpManifest *self, GError **error);

/* With @is_included, only "exclude" counts. */
gboolean mcp_manifest_wants_tool (McpManifest *self, const char *name, gboolean is_included);
/* Whether a pattern in the list @key matches the name, with or without the prefix. */
gboolean mcp_manifest_names_tool (McpManifest *self, const char *key, const char *exposed_name);
/* Adds the OAuth scopes that the manifest asks for to those of @feature. */
void mcp_manifest_apply_scopes (McpManifest *self, McpFeature *feature, const char *exposed_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpManifest, mcp_manifest_unref)

G_END_DECLS
