/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-private.h"

G_BEGIN_DECLS

/* A host's configuration, read by rewriting each server in it as an ordinary manifest. */

/* The object that has the servers, or NULL for an ordinary manifest. */
const McpJson *mcp_host_file_get_servers (McpManifestFile *file);

/* These are for a member of that object. */

/* Whether the file's own lists of allowed and excluded servers keep it out. */
gboolean mcp_host_file_excludes (McpManifestFile *file, const McpJson *server);
/* Fails if the file demands a protection for it that we cannot give. */
gboolean mcp_host_file_check_protection (McpManifestFile *file,
                                         const McpJson *server,
                                         GError **error);
/* Gives NULL without an error if it is disabled. With @is_prefixed, its name goes before those of
 * its tools. @working_directory is where this process was started. */
McpManifest *mcp_host_file_create_manifest (McpManifestFile *file,
                                            const McpJson *server,
                                            gboolean is_prefixed,
                                            const char *working_directory,
                                            McpFileStamps *stamps,
                                            GError **error);

G_END_DECLS
