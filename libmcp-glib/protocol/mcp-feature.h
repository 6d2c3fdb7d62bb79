/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Like G_DECLARE_FINAL_TYPE, for a type whose parent's class structure is not public. */
#define _MCP_DECLARE_OPAQUE_TYPE(TypeName, type_name, NAME)                        \
  GType type_name##_get_type (void);                                               \
  typedef struct _##TypeName TypeName;                                             \
  typedef struct _##TypeName##Class TypeName##Class;                               \
  G_DEFINE_AUTOPTR_CLEANUP_FUNC (TypeName, g_object_unref)                         \
  G_GNUC_UNUSED static inline TypeName *MCP_##NAME (gpointer object)               \
  {                                                                                \
    return G_TYPE_CHECK_INSTANCE_CAST (object, type_name##_get_type (), TypeName); \
  }                                                                                \
  G_GNUC_UNUSED static inline gboolean MCP_IS_##NAME (gpointer object)             \
  {                                                                                \
    return G_TYPE_CHECK_INSTANCE_TYPE (object, type_name##_get_type ());           \
  }

#define MCP_TYPE_FEATURE (mcp_feature_get_type ())

MCP_AVAILABLE_IN_ALL
_MCP_DECLARE_OPAQUE_TYPE (McpFeature, mcp_feature, FEATURE)

MCP_AVAILABLE_IN_ALL
const char *mcp_feature_get_name (McpFeature *self);
MCP_AVAILABLE_IN_ALL
void mcp_feature_set_name (McpFeature *self, const char *name);
MCP_AVAILABLE_IN_ALL
const char *mcp_feature_get_title (McpFeature *self);
MCP_AVAILABLE_IN_ALL
void mcp_feature_set_title (McpFeature *self, const char *title);
MCP_AVAILABLE_IN_ALL
const char *mcp_feature_get_description (McpFeature *self);
MCP_AVAILABLE_IN_ALL
void mcp_feature_set_description (McpFeature *self, const char *description);
MCP_AVAILABLE_IN_ALL
double mcp_feature_get_timeout (McpFeature *self);
MCP_AVAILABLE_IN_ALL
void mcp_feature_set_timeout (McpFeature *self, double timeout);
MCP_AVAILABLE_IN_ALL
gboolean mcp_feature_get_blocking (McpFeature *self);
MCP_AVAILABLE_IN_ALL
void mcp_feature_set_blocking (McpFeature *self, gboolean blocking);
MCP_AVAILABLE_IN_1_2
const char *mcp_feature_get_scopes (McpFeature *self);
MCP_AVAILABLE_IN_1_2
void mcp_feature_set_scopes (McpFeature *self, const char *scopes);
MCP_AVAILABLE_IN_1_2
void mcp_feature_set_origin (McpFeature *self, const char *protocol_version);
MCP_AVAILABLE_IN_1_2
void mcp_feature_set_alias (McpFeature *self, const char *alias);
MCP_AVAILABLE_IN_ALL
void mcp_feature_add_icon (McpFeature *self,
                           const char *uri,
                           const char *mime_type,
                           const char *size);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_feature_to_json (McpFeature *self);

G_END_DECLS
