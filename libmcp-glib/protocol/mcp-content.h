/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpContentKind:
 * @MCP_CONTENT_KIND_UNKNOWN: a type that this version of the library does not know
 * @MCP_CONTENT_KIND_TEXT: text
 * @MCP_CONTENT_KIND_IMAGE: the data of an image
 * @MCP_CONTENT_KIND_AUDIO: the data of a sound
 * @MCP_CONTENT_KIND_LINK: the URI of a resource
 * @MCP_CONTENT_KIND_RESOURCE: a resource with its text or data
 *
 * What a [class@Content] holds. Later releases may know more kinds.
 */
typedef enum
{
  MCP_CONTENT_KIND_UNKNOWN,
  MCP_CONTENT_KIND_TEXT,
  MCP_CONTENT_KIND_IMAGE,
  MCP_CONTENT_KIND_AUDIO,
  MCP_CONTENT_KIND_LINK,
  MCP_CONTENT_KIND_RESOURCE,
} McpContentKind;

/**
 * McpRole:
 * @MCP_ROLE_USER: the person
 * @MCP_ROLE_ASSISTANT: the model
 *
 * Who speaks in a message of a prompt.
 */
typedef enum
{
  MCP_ROLE_USER,
  MCP_ROLE_ASSISTANT,
} McpRole;

#define MCP_TYPE_CONTENT_KIND (mcp_content_kind_get_type ())
#define MCP_TYPE_ROLE (mcp_role_get_type ())
#define MCP_TYPE_CONTENT (mcp_content_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpContent, mcp_content, MCP, CONTENT, GObject)

MCP_AVAILABLE_IN_ALL
GType mcp_content_kind_get_type (void);
MCP_AVAILABLE_IN_ALL
GType mcp_role_get_type (void);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_text (const char *text);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_image (GBytes *data, const char *mime_type);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_audio (GBytes *data, const char *mime_type);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_link (const char *uri, const char *name, const char *mime_type);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_text_resource (const char *uri,
                                           const char *mime_type,
                                           const char *text);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_blob_resource (const char *uri, const char *mime_type, GBytes *data);
MCP_AVAILABLE_IN_ALL
McpContent *mcp_content_new_from_json (JsonNode *block, GError **error);
MCP_AVAILABLE_IN_ALL
McpContentKind mcp_content_get_kind (McpContent *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_content_get_text (McpContent *self);
MCP_AVAILABLE_IN_ALL
GBytes *mcp_content_dup_data (McpContent *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_content_get_mime_type (McpContent *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_content_get_uri (McpContent *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_content_get_annotations (McpContent *self);
MCP_AVAILABLE_IN_ALL
void mcp_content_set_annotations (McpContent *self, JsonNode *annotations);
MCP_AVAILABLE_IN_ALL
McpRole mcp_content_get_role (McpContent *self);
MCP_AVAILABLE_IN_ALL
void mcp_content_set_role (McpContent *self, McpRole role);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_content_to_json (McpContent *self);

G_END_DECLS
