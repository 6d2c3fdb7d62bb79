/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-manifest-private.h"
#include "plugin/mcp-plugin-loader.h"

G_BEGIN_DECLS

/* The successive versions of one plugin. A version serves until the next has loaded. */
typedef struct _McpSlot McpSlot;

McpSlot *mcp_slot_new (McpPluginLoader *loader, const char *name);
void mcp_slot_free (McpSlot *self);

void mcp_slot_load (McpSlot *self, McpManifest *manifest);
/* The next version could not even be read. */
void mcp_slot_reject (McpSlot *self, const GError *error);
/* Loads the last manifest again if that failed, as when its module was missing. */
void mcp_slot_retry (McpSlot *self);

G_END_DECLS
