/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-remote-catalogue-private.h"

G_BEGIN_DECLS

/* What one server said when it last ran, kept in files. It is only a head start, so a file that
 * cannot be read or written is as good as none. */
typedef struct _McpCatalogueCache McpCatalogueCache;

typedef struct
{
  /* Called once. It may take what @catalogue has, which may be nothing. */
  void (*recalled) (gpointer owner, McpRemoteCatalogue *catalogue);
  void (*saved) (gpointer owner);
} McpCatalogueCacheEvents;

/* Starts to read the file of the first of @audiences that has one in @folder, made with the
 * @settings that are a digest. The GObject @owner is held while anything is under way. */
McpCatalogueCache *mcp_catalogue_cache_new (const char *folder,
                                            const char *settings,
                                            const char *const *audiences,
                                            gboolean with_lists,
                                            const McpCatalogueCacheEvents *events,
                                            gpointer owner);
void mcp_catalogue_cache_free (McpCatalogueCache *self);

/* For the first audience. The owner keeps @catalogue, and calls this again if it changes. */
void mcp_catalogue_cache_save (McpCatalogueCache *self, const McpRemoteCatalogue *catalogue);
gboolean mcp_catalogue_cache_is_recalling (McpCatalogueCache *self);
gboolean mcp_catalogue_cache_is_saving (McpCatalogueCache *self);

G_END_DECLS
