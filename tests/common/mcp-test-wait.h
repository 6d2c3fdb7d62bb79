/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Tells prompt from hung, on a loaded machine and under sanitizers. */
#define MCP_TEST_HUNG_SECONDS 30

/* Iterates the main context until @condition holds. It is also looked at every few milliseconds,
 * so it may depend on another thread or process. */
#define MCP_TEST_WAIT_UNTIL(condition)                                    \
  G_STMT_START                                                            \
  {                                                                       \
    gint64 mcp_test_deadline = mcp_test_get_deadline ();                  \
    while (!(condition))                                                  \
      if (!mcp_test_iterate (mcp_test_deadline))                          \
        g_assertion_message (G_LOG_DOMAIN, __FILE__, __LINE__, G_STRFUNC, \
                             "hung before: " #condition);                 \
  }                                                                       \
  G_STMT_END

/* The monotonic time at which a wait that starts now counts as hung. */
gint64 mcp_test_get_deadline (void);
/* One short iteration. FALSE once @deadline has passed. */
gboolean mcp_test_iterate (gint64 deadline);
/* Iterates for a fixed time: only to show that something does not happen. */
void mcp_test_run_for (double seconds);

/* g_autoptr (GAsyncResult) result = NULL;
 * thing_async (..., mcp_test_store_result, &result);
 * thing_finish (mcp_test_wait_result (&result), &error); */
void mcp_test_store_result (GObject *source, GAsyncResult *result, gpointer location);
GAsyncResult *mcp_test_wait_result (GAsyncResult **location);

/* For a test that lacks @what: skips it, or fails it if CI=true. Return afterwards. */
void mcp_test_skip_missing (const char *what);

G_END_DECLS
