/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @text in the characters and the length that every host accepts for a tool or an argument. */
char *http_name_make (const char *text);

/* The same, but not empty and not among the strings of @taken, to which it is added. */
const char *http_name_make_unique (const char *text, GHashTable *taken);

/* @text without white space at its ends. If it has more than @max_characters, it ends after a
 * sentence or with an ellipsis. */
char *http_description_shorten (const char *text, guint max_characters);

G_END_DECLS
