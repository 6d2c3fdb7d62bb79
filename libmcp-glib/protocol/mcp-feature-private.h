/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature.h"
#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

struct _McpFeature
{
  GObject parent_instance;

  JsonObject *definition; /* as on the wire, with any members that we do not know */
  const char *name;       /* in the definition */
  double timeout;
  char *scopes;
  char *alias;        /* which the rules of a manifest match too */
  McpRevision origin; /* of the server that defined it; MCP_REVISION_NONE for our own */
  gboolean blocking;
  gboolean pinned; /* listed even where tools are searched for */
  gboolean prepared;
};

struct _McpFeatureClass
{
  GObjectClass parent_class;

  /* Checks the shape of a definition that came from JSON, and fills fields from it. */
  gboolean (*load) (McpFeature *self, GError **error);
  /* The rest are optional. */
  gboolean (*prepare) (McpFeature *self, GError **error);
  const char *(*get_key) (McpFeature *self);
  /* Rewrites a copy of the definition for an old revision. */
  void (*degrade) (McpFeature *self, JsonObject *definition, McpRevision revision);
  /* With that: whether it would change nothing for the last revision with a handshake. */
  gboolean (*fits_handshake) (JsonObject *definition);
};

#define MCP_FEATURE_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS ((object), MCP_TYPE_FEATURE, McpFeatureClass)

/* @type is MCP_TYPE_TOOL, MCP_TYPE_RESOURCE or MCP_TYPE_PROMPT. */
gpointer mcp_feature_new_from_value (GType type, const McpJson *definition, GError **error);
gpointer mcp_feature_new_from_node (GType type, JsonNode *definition, GError **error);

/* For subclasses. The definition must not change once the feature is prepared. */
JsonObject *mcp_feature_get_definition (McpFeature *self);
gboolean mcp_feature_is_prepared (McpFeature *self);

/* What a request names the feature by: its name, or a resource's URI or template. */
MCP_PRIVATE_API
const char *mcp_feature_get_key (McpFeature *self);

/* Whether another server defined it: see mcp_feature_set_origin(). */
gboolean mcp_feature_is_foreign (McpFeature *self);

/* Checks the definition and compiles its schemas or template. After a success the definition is
 * fixed and further calls do nothing; after a failure it can be mended and prepared again. */
gboolean mcp_feature_prepare (McpFeature *self, GError **error);

/* Appends the definition as @revision has it, under @exposed_name unless that is NULL. */
MCP_PRIVATE_API
void mcp_feature_write (McpFeature *self,
                        const char *exposed_name,
                        McpRevision revision,
                        GString *out);

/* Both are separated by spaces. With NULL, everything is @held, or nothing @needed. */
MCP_PRIVATE_API
gboolean mcp_scopes_cover (const char *held, const char *needed);

G_END_DECLS
