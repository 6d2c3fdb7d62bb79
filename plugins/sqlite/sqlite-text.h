/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Follows SQL's quoting through @text, from inside what @closer ends or from "" for outside, and
 * returns the same for its end. */
const char *sql_text_follow_quotes (const char *text, const char *closer);

/* The first @length bytes of @sql, with `name` for each "name". */
char *sql_text_quote_strictly (const char *sql, gsize length);

G_END_DECLS
