/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "postgres-call.h"

G_BEGIN_DECLS

/* A tool that the manifest declares, with $1, $2 and so on for its placeholders. */
typedef struct _PostgresDeclared PostgresDeclared;

PostgresDeclared *postgres_declared_new (McpPlugin *plugin,
                                         McpTool *tool,
                                         PostgresDatabase *database,
                                         GError **error);
void postgres_declared_free (PostgresDeclared *self);
const char *postgres_declared_get_sql (PostgresDeclared *self);

/* An McpHandler for a PostgresDeclared. */
gboolean postgres_declared_run (McpRequest *request, gpointer user_data, GError **error);

G_END_DECLS
