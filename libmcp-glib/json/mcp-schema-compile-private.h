/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-schema-node-private.h"

G_BEGIN_DECLS

/* The graph points into @definition, which has to outlive it. */
McpSchemaGraph *mcp_schema_build (const McpJson *definition, GError **error);
void mcp_schema_graph_free (McpSchemaGraph *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpSchemaGraph, mcp_schema_graph_free)

G_END_DECLS
