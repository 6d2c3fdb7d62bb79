/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

/* The control for one member of a form, with its description or its fault below it. */
typedef struct _McpAdwField McpAdwField;

/* @root is the schema of the form. @changed is called after each edit. */
McpAdwField *mcp_adw_field_new (JsonObject *root,
                                const char *name,
                                void (*changed) (gpointer),
                                gpointer user_data);
void mcp_adw_field_free (McpAdwField *self);

GtkWidget *mcp_adw_field_get_widget (McpAdwField *self);
/* Adds its value, if it has one, and shows what is wrong with that. FALSE if anything is. */
gboolean mcp_adw_field_read (McpAdwField *self, JsonObject *values);

G_END_DECLS
