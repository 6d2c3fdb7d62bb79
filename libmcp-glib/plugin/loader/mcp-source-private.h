/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-plugin-config-private.h"
#include "plugin/mcp-plugin-environment-private.h"

G_BEGIN_DECLS

/* What a manifest, a host's file or a module without a manifest said when it was read. It is made
 * on any thread, by functions that block, and does not change afterwards. */
typedef struct _McpSource McpSource;

/* What it says about one plugin. */
typedef struct
{
  char *name;
  McpManifest *manifest;   /* NULL with an error */
  McpPluginConfig *config; /* likewise, and for a plugin that is to be isolated */
  GError *error;
  gboolean is_forbidden; /* with an error: an earlier version must not go on either */
} McpSourceEntry;

/* @previous is what the same file said last, or NULL. In a plugin folder (@is_in_folder), OpenAPI
 * documents are passed over. */
McpSource *mcp_source_read (McpPluginEnvironment *environment,
                            const char *path,
                            gboolean is_in_folder,
                            McpSource *previous);
/* For a shipped module. @settings is JSON text, or NULL. */
McpSource *mcp_source_new_for_module (McpPluginEnvironment *environment,
                                      const char *name,
                                      const char *settings);
McpSource *mcp_source_ref (McpSource *self);
void mcp_source_unref (McpSource *self);

const char *mcp_source_get_name (McpSource *self);
/* What its "module" said when it could last be read, or NULL. */
const char *mcp_source_get_module (McpSource *self);
/* The files that it was made from. */
McpFileStamps *mcp_source_get_stamps (McpSource *self);
/* Why the file as a whole could not be read, or NULL. */
const GError *mcp_source_get_error (McpSource *self);
/* Of McpSourceEntry. */
GPtrArray *mcp_source_get_entries (McpSource *self);
/* Lines for the log, about entries that are skipped on purpose. */
GPtrArray *mcp_source_get_notices (McpSource *self);
/* Whether an entry has an error, which a change elsewhere may mend. */
gboolean mcp_source_has_failed_entry (McpSource *self);
/* Whether it was read again only for that reason, and so has no news if it fails as before. */
gboolean mcp_source_is_retry (McpSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpSource, mcp_source_unref)

G_END_DECLS
