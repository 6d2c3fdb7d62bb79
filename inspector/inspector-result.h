/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-adw.h>

G_BEGIN_DECLS

/* A card of plain text. @style_class may be NULL. */
GtkWidget *inspector_text_new (const char *text, const char *style_class);
/* Appends a card for each part of @result. */
void inspector_result_show (McpResult *result, GtkBox *box);

G_END_DECLS
