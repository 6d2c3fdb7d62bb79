/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-private.h"
#include "server/mcp-server-private.h"

G_BEGIN_DECLS

/* The tools, resources and prompts of one plugin, and their way into the server. */
typedef struct _McpFeatureSet McpFeatureSet;

typedef struct
{
  McpHandler func;
  gpointer user_data;
  GDestroyNotify destroy;
} McpFeatureHandler;

typedef struct
{
  void (*problem) (gpointer owner, const char *message);
  /* A name has become free, or there is a new resource. */
  void (*changed) (gpointer owner);
  /* The server has let go of the last feature that it had: their calls have all ended. */
  void (*drained) (gpointer owner);
} McpFeatureSetEvents;

/* Each feature keeps the GObject @owner alive, which has to keep the other arguments. Names get the
 * prefix of @manifest, and features the OAuth scopes that @rules asks for.
 * With @is_isolated, a worker that ignores its cancellation ends the process. */
McpFeatureSet *mcp_feature_set_new (McpServer *server,
                                    McpManifest *manifest,
                                    McpManifest *rules,
                                    McpBulkhead *bulkhead,
                                    gboolean is_isolated,
                                    const McpFeatureSetEvents *events,
                                    gpointer owner);
void mcp_feature_set_free (McpFeatureSet *self);

/* @feature is prepared. It replaces one of the same name for the same @peer, which is NULL for
 * everyone. Both take over the handler. */
void mcp_feature_set_add (McpFeatureSet *self,
                          McpFeature *feature,
                          McpPeer *peer,
                          McpFeatureHandler handler);
void mcp_feature_set_add_completer (McpFeatureSet *self,
                                    McpFeature *feature,
                                    McpFeatureHandler completer);
gboolean mcp_feature_set_remove (McpFeatureSet *self, McpFeature *feature);
gboolean mcp_feature_set_has_resource (McpFeatureSet *self, const char *uri);

/* Offers the features, and from now on each that is added. Called again, it offers those that a
 * name clash has kept out. */
void mcp_feature_set_publish (McpFeatureSet *self);
/* Each does a part of its work, and returns whether more is left. */
gboolean mcp_feature_set_publish_some (McpFeatureSet *self);
gboolean mcp_feature_set_remove_some (McpFeatureSet *self);
gboolean mcp_feature_set_is_drained (McpFeatureSet *self);

G_END_DECLS
