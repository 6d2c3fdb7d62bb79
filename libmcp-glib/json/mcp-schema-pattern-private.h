/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* An ECMA-262 regular expression whose matching is charged to the work limit. Thread-safe. */
typedef struct _McpSchemaPattern McpSchemaPattern;

McpSchemaPattern *mcp_schema_pattern_new (const char *source, gsize length, GError **error);
void mcp_schema_pattern_free (McpSchemaPattern *self);

/* The PCRE pattern that, tried at the start of a text only, finds what @source finds anywhere.
 * @reach is set to how many characters one backtracking step of it may read. */
char *mcp_schema_translate_pattern (const char *source, gsize length, gsize *reach, GError **error);
/* For a valid @source, a pattern that finds some of its matches, but in a long text needs no memory
 * for each repetition of a group. NULL if there is no such pattern. */
char *mcp_schema_translate_lean_pattern (const char *source, gsize length);

G_END_DECLS
