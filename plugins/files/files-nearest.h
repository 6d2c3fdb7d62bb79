/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The end of a message, which quotes the lines of @text that are most like @wanted. It is empty if
 * none are. The time is linear in the two. */
char *files_quote_nearest (const char *text, const char *wanted);

G_END_DECLS
