/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* What the database modules have in common in their values and results. */

/* The text of {"base64": "..."}, or NULL for any other value. */
const char *sql_blob_get_base64 (JsonNode *value);
/* NULL if @base64 is not that. */
guchar *sql_blob_decode (const char *base64, gsize *length);

/* Why rows were left out. */
char *sql_notice_for_rows (guint max_rows);
char *sql_notice_for_bytes (gsize max_bytes);

G_END_DECLS
