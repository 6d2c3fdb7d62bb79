/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-adw.h>

G_BEGIN_DECLS

#define INSPECTOR_ID "org.mcpglib.Inspector"
#define INSPECTOR_TYPE_WINDOW (inspector_window_get_type ())

G_DECLARE_FINAL_TYPE (InspectorWindow, inspector_window, INSPECTOR, WINDOW, AdwApplicationWindow)

GtkWidget *inspector_window_new (GtkApplication *application, McpHost *host);

G_END_DECLS
