/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-random.h"

G_BEGIN_DECLS

/* Randomness that cannot be guessed, which GRand and g_uuid_string_random() do not give. */

/* @length is at most 256. */
MCP_PRIVATE_API
void mcp_random_fill (gpointer buffer, gsize length);

/* For a table of strings that a peer chooses, and could make collide under g_str_hash(). */
guint mcp_secret_hash (gconstpointer string);

/* Compares in a time that does not tell where the strings differ. */
MCP_PRIVATE_API
gboolean mcp_secret_equal (const char *a, const char *b);

G_END_DECLS
