/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Writes each character that is invisible or changes the direction of text as \uXXXX, for text
 * that a person is asked to approve. Line breaks and tabs stay. */
char *mcp_text_reveal (const char *text);

G_END_DECLS
