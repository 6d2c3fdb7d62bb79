/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"
#include "runtime/mcp-context-queue-private.h"
#include "runtime/mcp-turn-private.h"

static guint n_run;
static guint n_destroyed;

static void
run_in_order (gpointer number)
{
  g_assert_cmpuint (GPOINTER_TO_UINT (number), ==, n_run++);
}

static void
count_destroyed (gpointer data)
{
  n_destroyed++;
}

static gpointer
post_many (gpointer queue)
{
  for (guint i = 0; i < 1000; i++)
    mcp_context_queue_post (queue, run_in_order, GUINT_TO_POINTER (i), count_destroyed);
  return NULL;
}

static void
test_keeps_the_order (void)
{
  McpContextQueue *queue = mcp_context_queue_new (NULL);
  GThread *thread = g_thread_new ("poster", post_many, queue);

  n_run = n_destroyed = 0;
  MCP_TEST_WAIT_UNTIL (n_destroyed == 1000);
  g_assert_cmpuint (n_run, ==, 1000);

  g_thread_join (thread);
  mcp_context_queue_free (queue);
}

static void
test_drops_calls_once_freed (void)
{
  McpContextQueue *queue = mcp_context_queue_ref (mcp_context_queue_new (NULL));

  n_run = n_destroyed = 0;
  mcp_context_queue_post (queue, run_in_order, NULL, count_destroyed);
  mcp_context_queue_free (queue);
  mcp_context_queue_post (queue, run_in_order, NULL, count_destroyed);
  g_main_context_iteration (NULL, FALSE);

  g_assert_cmpuint (n_run, ==, 0);
  g_assert_cmpuint (n_destroyed, ==, 2);
  mcp_context_queue_unref (queue);
}

static void
use_up_the_turn (gpointer data)
{
  g_usleep (MCP_TURN_BUDGET);
  n_run++;
}

static void
test_slow_calls_take_turns (void)
{
  McpContextQueue *queue = mcp_context_queue_new (NULL);

  n_run = 0;
  for (guint i = 0; i < 3; i++)
    mcp_context_queue_post (queue, use_up_the_turn, NULL, NULL);

  for (guint i = 1; i <= 3; i++)
    {
      g_main_context_iteration (NULL, FALSE);
      g_assert_cmpuint (n_run, ==, i);
    }

  mcp_context_queue_free (queue);
}

static void
count_run (GObject *owner)
{
  n_run++;
}

static void
test_does_not_keep_its_owner (void)
{
  GCancellable *owner = g_cancellable_new ();
  McpContextQueue *queue = mcp_context_queue_new_for_owner (G_OBJECT (owner));
  guint signal_id = g_signal_lookup ("cancelled", G_TYPE_CANCELLABLE);

  n_run = 0;
  g_signal_connect (owner, "cancelled", G_CALLBACK (count_run), NULL);
  mcp_context_queue_post_signal (queue, owner, signal_id);
  MCP_TEST_WAIT_UNTIL (n_run == 1);

  mcp_context_queue_post_signal (queue, owner, signal_id);
  g_assert_finalize_object (owner);
  g_main_context_iteration (NULL, FALSE);
  g_assert_cmpuint (n_run, ==, 1);
  mcp_context_queue_free (queue);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/context-queue/keeps-the-order", test_keeps_the_order);
  g_test_add_func ("/context-queue/drops-calls-once-freed", test_drops_calls_once_freed);
  g_test_add_func ("/context-queue/slow-calls-take-turns", test_slow_calls_take_turns);
  g_test_add_func ("/context-queue/does-not-keep-its-owner", test_does_not_keep_its_owner);

  return g_test_run ();
}
