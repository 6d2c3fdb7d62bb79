/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-file-private.h"

G_BEGIN_DECLS

/* A JSON Schema for a part of a manifest, with errors for the person who wrote that. */
typedef struct _McpManifestSchema McpManifestSchema;

McpManifestSchema *mcp_manifest_schema_new (const char *text, GError **error);
void mcp_manifest_schema_free (McpManifestSchema *self);

/* That of the manifest as a whole. */
McpManifestSchema *mcp_manifest_schema_get_default (void);
/* Its "properties" for a declared tool: the keys that are not the module's. */
const McpJson *mcp_manifest_schema_get_tool_keys (void);

/* Checks @value and fills in defaults. An unknown key is answered with the nearest one in the
 * schema or among the members of @more_keys, which may be NULL. */
gboolean mcp_manifest_schema_check (McpManifestSchema *self,
                                    McpManifestFile *file,
                                    McpJson *value,
                                    const McpJson *more_keys,
                                    GError **error);

/* Whether @candidate is a likelier meaning of the mistyped @word than the one that set
 * @best_distance, which starts as G_MAXUINT. */
gboolean mcp_is_nearer (const char *word, const char *candidate, guint *best_distance);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpManifestSchema, mcp_manifest_schema_free)

G_END_DECLS
