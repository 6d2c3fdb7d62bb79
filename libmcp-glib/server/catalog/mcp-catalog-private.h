/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/catalog/mcp-entry-private.h"

G_BEGIN_DECLS

/* The features that a server offers. */
typedef struct _McpCatalog McpCatalog;

McpCatalog *mcp_catalog_new (void);
void mcp_catalog_free (McpCatalog *self);

/* For a prepared feature, offered to @peer or, with NULL, to everyone. The entry has neither
 * handler nor bulkhead yet. Fails on a name clash. */
McpEntry *mcp_catalog_add (McpCatalog *self,
                           McpFeature *feature,
                           McpPeer *peer,
                           const char *exposed_name,
                           GError **error);
void mcp_catalog_remove (McpCatalog *self, McpEntry *entry);
void mcp_catalog_remove_peer (McpCatalog *self, McpPeer *peer);
void mcp_catalog_remove_all (McpCatalog *self);

/* These look among what is offered to @peer, which may be NULL. */

McpEntry *mcp_catalog_lookup (McpCatalog *self,
                              McpPeer *peer,
                              McpFeatureKind kind,
                              const char *key);
/* The resource at @uri, or else the first template that matches it, which sets @variables. */
McpEntry *mcp_catalog_find_resource (McpCatalog *self,
                                     McpPeer *peer,
                                     const char *uri,
                                     JsonObject **variables);
/* The first custom method for @name, within @scopes, whose serial is higher than @after. */
McpEntry *mcp_catalog_find_method (McpCatalog *self,
                                   McpPeer *peer,
                                   const char *scopes,
                                   const char *name,
                                   guint64 after);

/* What a new feature of @type would clash with. With no @peer, that can be anybody's. */
McpEntry *mcp_catalog_find_rival (McpCatalog *self, McpPeer *peer, GType type, const char *key);
McpEntry *mcp_catalog_find_feature (McpCatalog *self, McpFeature *feature);

/* All entries of a kind, by serial. */
GPtrArray *mcp_catalog_get_entries (McpCatalog *self, McpFeatureKind kind);
/* The position among those of the first that was added after @serial. */
guint mcp_catalog_find_after (McpCatalog *self, McpFeatureKind kind, guint64 serial);

G_END_DECLS
