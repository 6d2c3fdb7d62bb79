/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "sqlite-connection.h"

G_BEGIN_DECLS

/* Runs the statements of @sql in one transaction, all or none, and answers @request. */
gboolean sql_script_answer (const SqlDatabase *database,
                            McpRequest *request,
                            const char *sql,
                            GError **error);

G_END_DECLS
