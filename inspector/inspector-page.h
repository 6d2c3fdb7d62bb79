/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-adw.h>

#include "inspector-catalogue.h"

G_BEGIN_DECLS

#define INSPECTOR_TYPE_PAGE (inspector_page_get_type ())

/* One tool, resource or prompt: its form, its call and its result. */
G_DECLARE_FINAL_TYPE (InspectorPage, inspector_page, INSPECTOR, PAGE, AdwBin)

GtkWidget *inspector_page_new (McpHost *host, InspectorEntry *entry);

G_END_DECLS
