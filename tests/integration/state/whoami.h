/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A server in this process. Its tool "whoami" answers with the caller, after a question if the
 * argument "ask" is true. With "task" it becomes a task that never ends. */
void set_up (McpServer **server, gconstpointer data);
void tear_down (McpServer **server, gconstpointer data);

/* Returns the reply, which lasts until the test ends. @format gives the members of "params". */
JsonNode *send_as (McpServer *server,
                   const char *caller,
                   const char *method,
                   const char *format,
                   ...) G_GNUC_PRINTF (4, 5);

G_END_DECLS
