/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A full-text index of tools. It blocks, and is for one thread at a time. */
typedef struct _ToolIndex ToolIndex;

/* @tools are prepared, and @names are those that clients see. */
ToolIndex *tool_index_new (GPtrArray *tools, GPtrArray *names, GError **error);
void tool_index_free (ToolIndex *self);

/* The positions, as guint, of the tools that best match the words of @query. */
GArray *tool_index_search (ToolIndex *self, const char *query, guint limit, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ToolIndex, tool_index_free)

G_END_DECLS
