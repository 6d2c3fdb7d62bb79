/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define INSPECTOR_TYPE_ENTRY (inspector_entry_get_type ())

/* A tool, resource or prompt, and its server. */
G_DECLARE_FINAL_TYPE (InspectorEntry, inspector_entry, INSPECTOR, ENTRY, GObject)

struct _InspectorEntry
{
  GObject parent_instance;

  McpHostServer *server;
  McpFeature *feature;
  char *host_name; /* what the host calls a tool */
};

/* A list of InspectorEntry that follows @host. */
GListModel *inspector_catalogue_new (McpHost *host);

G_END_DECLS
