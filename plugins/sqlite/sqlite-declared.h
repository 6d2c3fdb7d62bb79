/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "sqlite-connection.h"

G_BEGIN_DECLS

/* A tool whose statement the manifest gives. Once made, any thread may use it. */
typedef struct _SqlDeclared SqlDeclared;

SqlDeclared *sql_declared_new (McpPlugin *plugin,
                               McpTool *tool,
                               const SqlDatabase *database,
                               GError **error);
void sql_declared_free (SqlDeclared *self);

/* Compiles the statement without running it. This blocks. */
gboolean sql_declared_check (SqlDeclared *self, SqlConnection *connection, GError **error);

/* The McpHandler, with the SqlDeclared as its data. */
gboolean sql_declared_run (McpRequest *request, gpointer user_data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SqlDeclared, sql_declared_free)

G_END_DECLS
