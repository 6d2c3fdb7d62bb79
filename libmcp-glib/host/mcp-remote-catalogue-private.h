/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-listing-private.h"

G_BEGIN_DECLS

/* What a server has said about itself. It is a plain record. */
typedef struct
{
  char *protocol_version; /* NULL while nothing is known */
  JsonNode *capabilities; /* these two may be NULL */
  char *instructions;
  GPtrArray *lists[MCP_N_LIST_KINDS]; /* of McpFeature; each is NULL until it is known */
} McpRemoteCatalogue;

/* Takes @features, and frees the list that it replaces in turns. */
void mcp_remote_catalogue_take_list (McpRemoteCatalogue *self,
                                     McpListKind kind,
                                     GPtrArray *features);
/* From a client that is open. */
void mcp_remote_catalogue_take_introduction (McpRemoteCatalogue *self, McpClient *client);
void mcp_remote_catalogue_clear (McpRemoteCatalogue *self);

G_END_DECLS
