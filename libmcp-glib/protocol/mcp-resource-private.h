/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-resource.h"

G_BEGIN_DECLS

/* The decoded variables of a prepared template that @uri matches, or NULL. A plain resource
 * matches its own URI, with no variables. Free with json_object_unref(). */
JsonObject *mcp_resource_match (McpResource *self, const char *uri);

G_END_DECLS
