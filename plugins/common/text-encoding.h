/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @size bytes as UTF-8 without a byte order mark or NUL. @label, such as the charset of a
 * Content-Type, may be NULL. Never fails: what is not a character becomes U+FFFD. */
char *text_decode (const char *data, gsize size, const char *label);

/* The steps of text_decode(), for those who read in pages or write back. An encoding is a name
 * that g_iconv_open() knows. */

/* The encoding that @label stands for on the web, or NULL if it is unknown. */
char *text_encoding_for_label (const char *label);

/* What the byte order mark says, or else @label, or else the bytes themselves. NULL if they are
 * not text. */
char *text_find_encoding (const char *data, gsize size, const char *label);

/* The length of the byte order mark of @encoding that @data starts with, or 0. */
gsize text_measure_mark (const char *encoding, const char *data, gsize size);

/* The bytes of a code unit: 2 for UTF-16, 4 for UTF-32 and otherwise 1. */
gsize text_get_unit_size (const char *encoding);

/* Appends @data to @text as UTF-8. Returns how many bytes it used: all of them, unless @more
 * follows and the last character is not whole. */
gsize text_append_decoded (GString *text,
                           const char *encoding,
                           const char *data,
                           gsize size,
                           gboolean more);

G_END_DECLS
