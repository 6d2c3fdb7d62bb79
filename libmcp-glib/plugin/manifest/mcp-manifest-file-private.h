/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* The parsed text of a manifest, which can tell where in the file each value is. */
typedef struct _McpManifestFile McpManifestFile;

McpManifestFile *mcp_manifest_file_read (const char *path, GError **error);
/* @path is absolute, or NULL for text that the loader made up. */
McpManifestFile *mcp_manifest_file_parse (const char *path, const char *text, GError **error);
McpManifestFile *mcp_manifest_file_ref (McpManifestFile *self);
void mcp_manifest_file_unref (McpManifestFile *self);

const char *mcp_manifest_file_get_path (McpManifestFile *self);
const char *mcp_manifest_file_get_text (McpManifestFile *self);
McpJsonDocument *mcp_manifest_file_get_document (McpManifestFile *self);
McpJson *mcp_manifest_file_get_root (McpManifestFile *self);

/* Errors. Each starts with "FILE:LINE:COLUMN: ", unless there is no file. */

void mcp_manifest_file_locate (McpManifestFile *self, const McpJson *value, GError **error);
/* Returns FALSE. */
gboolean mcp_manifest_file_fail (McpManifestFile *self,
                                 const McpJson *value,
                                 GError **error,
                                 const char *format,
                                 ...) G_GNUC_PRINTF (4, 5);

/* Changing values, which all keep their place in the file. */

/* An empty object in the place of @origin. */
McpJson *mcp_manifest_file_new_object (McpManifestFile *self, const McpJson *origin);
/* Puts a shallow copy of @value into @object, in place of any member @key, which has to outlive
 * the file. Does nothing if @value is NULL. */
void mcp_manifest_file_set (McpManifestFile *self,
                            McpJson *object,
                            const char *key,
                            const McpJson *value);

/* Makes @value a string with a copy of @text. */
void mcp_manifest_file_set_text (McpManifestFile *self, McpJson *value, const char *text);
/* Like mcp_manifest_file_set(), with copies of @key and @text. */
void mcp_manifest_file_set_string (McpManifestFile *self,
                                   McpJson *object,
                                   const char *key,
                                   const char *text);
/* A copy that shares no container with @value, which may be NULL. */
McpJson *mcp_manifest_file_copy (McpManifestFile *self, const McpJson *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpManifestFile, mcp_manifest_file_unref)

G_END_DECLS
