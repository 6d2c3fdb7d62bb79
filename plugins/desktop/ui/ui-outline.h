/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ui-refs.h"

G_BEGIN_DECLS

/* Appends a line for @node, unless it is an application, and for all within it. With a @query, only
 * those that hold its text, and those around them. @query may be NULL. */
void ui_outline_add (GPtrArray *lines, UiRefs *refs, const UiNode *node, const char *query);
/* One line, without its indentation. */
char *ui_outline_describe (UiRefs *refs, const UiNode *node);
/* Whether the name or value of anything holds @text, in any case. */
gboolean ui_outline_has_text (const UiNode *node, const char *text);

/* Joins as many lines as suit a model's context. */
char *ui_outline_join (GPtrArray *lines);
/* The lines that only one of them has, marked with - and +. */
GPtrArray *ui_outline_compare (GPtrArray *before, GPtrArray *after);

G_END_DECLS
