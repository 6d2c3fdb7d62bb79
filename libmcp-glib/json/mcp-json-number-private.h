/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Exact arithmetic on numbers as they were written. Each takes an MCP_JSON_INTEGER or an
 * MCP_JSON_DOUBLE, and time in proportion to its length. */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

int mcp_json_number_compare (const McpJson *a, const McpJson *b);
guint64 mcp_json_number_hash (const McpJson *number);
/* Whether it has no fraction, as 2, 2.0 and 2e30. */
gboolean mcp_json_number_is_whole (const McpJson *number);
/* Whether it is written with neither a point nor an exponent. */
gboolean mcp_json_number_is_plain (const McpJson *number);
/* Whether the nearest double, when written again, is the same number. */
gboolean mcp_json_number_fits_double (const McpJson *number);
/* Returns FALSE if @divisor has too many digits to tell. */
gboolean mcp_json_number_divides (const McpJson *divisor, const McpJson *number, gboolean *divides);

/* Appends a whole number as plain digits, unless they would be thousands. */
gboolean mcp_json_number_write_plain (GString *out, const McpJson *number);
/* Appends the one spelling that all equal numbers share. */
void mcp_json_number_write_canonical (GString *out, const McpJson *number);

/* The fewest digits that read back as @number, which must be finite. Returns their length. */
gsize mcp_json_format_double (char text[G_ASCII_DTOSTR_BUF_SIZE], double number);

G_END_DECLS
