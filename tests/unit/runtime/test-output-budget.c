/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-output-budget-private.h"

#define LIMIT ((gsize) 100000)

static void
note_eviction (gpointer evicted)
{
  *(gboolean *) evicted = TRUE;
}

static void
test_refusal_names_the_limit (void)
{
  g_autoptr (McpOutputAccount) account = mcp_output_account_new (NULL, note_eviction, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_true (mcp_output_account_reserve (account, 2 * LIMIT, NULL));
  g_assert_true (mcp_output_account_reserve (account, 100, NULL));
  g_assert_false (mcp_output_account_reserve (account, LIMIT / 2, &error));
  g_assert_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED);
  mcp_assert_contains (error->message, "100000 bytes");

  mcp_output_account_update (account, LIMIT / 2);
  g_assert_true (mcp_output_account_reserve (account, LIMIT / 2, NULL));
}

static void
test_stalest_reader_makes_room (void)
{
  gboolean evicted[3] = { FALSE };
  g_autoptr (McpOutputAccount) slow = mcp_output_account_new (NULL, note_eviction, &evicted[0]);
  g_autoptr (McpOutputAccount) stalled = mcp_output_account_new (NULL, note_eviction, &evicted[1]);
  g_autoptr (McpOutputAccount) late = mcp_output_account_new (NULL, note_eviction, &evicted[2]);

  g_assert_true (mcp_output_account_reserve (slow, LIMIT / 2, NULL));
  g_assert_true (mcp_output_account_reserve (stalled, LIMIT / 2, NULL));
  mcp_output_account_update (slow, LIMIT / 2 - 1);

  MCP_TEST_WAIT_UNTIL (mcp_output_account_reserve (late, LIMIT / 2, NULL));
  g_assert_false (evicted[1]);
  MCP_TEST_WAIT_UNTIL (evicted[1]);
  g_assert_false (evicted[0] || evicted[2]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  mcp_output_budget_set_limit (LIMIT);

  g_test_add_func ("/output-budget/refusal-names-the-limit", test_refusal_names_the_limit);
  g_test_add_func ("/output-budget/stalest-reader-makes-room", test_stalest_reader_makes_room);

  return g_test_run ();
}
