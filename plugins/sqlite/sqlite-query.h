/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "sqlite-connection.h"

G_BEGIN_DECLS

/* Runs one statement and answers @request, as the McpHandler of a blocking tool does. */
gboolean sql_query_answer (const SqlDatabase *database,
                           McpRequest *request,
                           const char *sql,
                           JsonNode *params,
                           GError **error);

G_END_DECLS
