/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-test.h"

#include <mcp-glib.h>

G_BEGIN_DECLS

#define FOREVER_MS "600000"

/* Starts mcp-glib-server with the work module, on the state in @dir, for a client that has tasks
 * and forms. */
#define START(revision, dir, ...) \
  start_server (revision, dir, MCP_TEST_STRV ("--no-watch", ##__VA_ARGS__))

McpTestPeer *start_server (const char *revision, const char *dir, const char *const *flags);

/* Waits until the runs in @dir have left @marks: s for a start, c for a cancellation. */
void wait_trace (const char *dir, const char *marks);

/* Runs @sql on the state in @dir. */
void alter_state (const char *dir, const char *sql);

/* For alter_state(). */
#define REFUSE_UPDATES(condition)                                  \
  "CREATE TRIGGER refuse BEFORE UPDATE ON records WHEN " condition \
  " BEGIN SELECT raise (ABORT, 'no room'); END"
#define ALLOW_UPDATES "DROP TRIGGER refuse"
#define TWO_DAYS_PASS "UPDATE records SET expires = expires - 2 * 86400 * 1000000"

static inline const char *
trace_path (const char *dir)
{
  return mcp_test_dir_path (dir, "trace");
}

G_END_DECLS
