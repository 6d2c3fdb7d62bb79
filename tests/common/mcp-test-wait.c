/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-wait.h"

#define TICK_MS 10

gint64
mcp_test_get_deadline (void)
{
  return g_get_monotonic_time () + MCP_TEST_HUNG_SECONDS * G_TIME_SPAN_SECOND;
}

static gboolean
wake_up (gpointer user_data)
{
  return G_SOURCE_REMOVE;
}

gboolean
mcp_test_iterate (gint64 deadline)
{
  GMainContext *context = g_main_context_get_thread_default ();
  g_autoptr (GSource) tick = NULL;

  if (g_get_monotonic_time () >= deadline)
    return FALSE;

  tick = g_timeout_source_new (TICK_MS);
  g_source_set_callback (tick, wake_up, NULL, NULL);
  g_source_attach (tick, context);
  g_main_context_iteration (context, TRUE);
  g_source_destroy (tick);

  return TRUE;
}

void
mcp_test_run_for (double seconds)
{
  gint64 deadline = g_get_monotonic_time () + (gint64) (seconds * G_USEC_PER_SEC);

  while (mcp_test_iterate (deadline))
    continue;
}

void
mcp_test_store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  GAsyncResult **slot = location;

  g_assert_null (*slot);
  *slot = g_object_ref (result);
}

GAsyncResult *
mcp_test_wait_result (GAsyncResult **location)
{
  MCP_TEST_WAIT_UNTIL (*location != NULL);

  return *location;
}

void
mcp_test_skip_missing (const char *what)
{
  if (g_strcmp0 (g_getenv ("CI"), "true") == 0)
    g_test_fail_printf ("%s is missing", what);
  else
    g_test_skip_printf ("%s is missing", what);
}
