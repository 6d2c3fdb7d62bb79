/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "postgres-connection.h"

G_BEGIN_DECLS

/* Between JSON and PostgreSQL's text forms. For an array, @type is that of its items. */
typedef struct
{
  Oid type;
  gboolean is_array;
} PostgresType;

gboolean postgres_value_append (GString *out, JsonNode *value, PostgresType type, GError **error);
JsonNode *postgres_value_parse (const char *text, PostgresType type);

G_END_DECLS
