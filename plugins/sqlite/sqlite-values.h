/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "sqlite-connection.h"

G_BEGIN_DECLS

/* Between JSON and SQLite. A blob is {"base64": "..."} in both directions. */

/* @params is an array for ? and ?N, an object for :name, @name and $name, or NULL. */
gboolean sql_values_bind (sqlite3_stmt *statement, JsonNode *params, GError **error);

/* The current row as an array, or NULL if it would take more than *@room bytes as text.
 * Otherwise *@room is reduced. */
JsonNode *sql_values_read_row (sqlite3_stmt *statement, gsize *room);

G_END_DECLS
