/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "postgres-call.h"

G_BEGIN_DECLS

/* These block, and answer @request unless they fail. @params may be NULL. */
gboolean postgres_query_answer (PostgresDatabase *database,
                                McpRequest *request,
                                const char *sql,
                                JsonArray *params,
                                GError **error);
gboolean postgres_script_answer (PostgresDatabase *database,
                                 McpRequest *request,
                                 const char *sql,
                                 GError **error);

G_END_DECLS
