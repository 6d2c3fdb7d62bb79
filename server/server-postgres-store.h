/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The store in PostgreSQL is a module, so that only a server that uses it loads libpq. This is what
 * the module gives the program. */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

#define POSTGRES_PART_NAME "mcp-glib-server-postgres.so"
#define POSTGRES_PART_SYMBOL "mcp_glib_server_postgres_part"

typedef struct
{
  const char *version; /* first, so that a part from another release can be told */
  /* Fails only on a bad URL. The store connects in the background, and again when it has to. */
  McpStore *(*new_store) (const char *url, GError **error);
} PostgresPart;

G_END_DECLS
