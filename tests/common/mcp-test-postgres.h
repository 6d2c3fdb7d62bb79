/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A real PostgreSQL server on a Unix socket, with the superuser "postgres". */
typedef struct _McpTestPostgres McpTestPostgres;

/* NULL, with the test skipped, if it is not installed. */
McpTestPostgres *mcp_test_postgres_start (void);
void mcp_test_postgres_free (McpTestPostgres *self);

/* An interned URL. */
const char *mcp_test_postgres_get_url (McpTestPostgres *self,
                                       const char *user,
                                       const char *database);
/* Ends every connection. The data is kept for mcp_test_postgres_resume(). */
void mcp_test_postgres_stop (McpTestPostgres *self);
void mcp_test_postgres_resume (McpTestPostgres *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTestPostgres, mcp_test_postgres_free)

G_END_DECLS
