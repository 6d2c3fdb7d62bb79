/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the library tells its program about calls. */

#include "mcp-test.h"

#include <math.h>
#include <mcp-glib.h>

typedef struct
{
  McpServer *server;
  McpTestPeer *peer;
  GArray *durations;
  GString *events;
} Fixture;

static gboolean
wait_for (McpRequest *request, gpointer user_data, GError **error)
{
  if (mcp_request_has_argument (request, "limit"))
    {
      mcp_request_set_timeout (request, mcp_request_get_double (request, "limit", 0));
      return TRUE;
    }

  g_usleep (mcp_request_get_int (request, "us", 0));
  mcp_request_return_text (request, "");
  return TRUE;
}

static void
on_call_finished (McpServer *server,
                  McpRequest *request,
                  const char *outcome,
                  gint64 start,
                  double duration,
                  double limit,
                  Fixture *fixture)
{
  g_assert_cmpstr (mcp_request_get_name (request), ==, "wait");
  g_assert_cmpint (start, <=, g_get_real_time ());
  g_assert_cmpfloat (limit, ==, mcp_request_get_double (request, "limit", 45));
  g_array_append_val (fixture->durations, duration);
  g_string_append_c (fixture->events, outcome[0]);
}

static void
on_alarm (McpServer *server, const char *tool, gboolean raised, double share, Fixture *fixture)
{
  g_string_append_printf (fixture->events, "[%s %s %.0f%%]", tool, raised ? "up" : "down",
                          share * 100);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("wait", NULL, NULL);
  g_autoptr (GIOStream) stream = NULL;

  fixture->server = mcp_server_new ("test", "1");
  fixture->peer = mcp_test_peer_new_pair (MCP_TEST_STATELESS, &stream);
  fixture->durations = g_array_new (FALSE, FALSE, sizeof (double));
  fixture->events = g_string_new (NULL);

  g_assert_true (mcp_server_add_tool (fixture->server, tool, wait_for, NULL, NULL, NULL));
  g_signal_connect (fixture->server, "call-finished", G_CALLBACK (on_call_finished), fixture);
  g_signal_connect (fixture->server, "timeout-alarm", G_CALLBACK (on_alarm), fixture);
  g_object_unref (mcp_server_serve (fixture->server, stream));
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  mcp_test_peer_finish (fixture->peer);
  mcp_test_peer_free (fixture->peer);
  g_object_unref (fixture->server);
  g_array_unref (fixture->durations);
  g_string_free (fixture->events, TRUE);
}

static void
test_alarm (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->server, "alarm-threshold", 0.5, "alarm-minimum", 2, NULL);

  for (const char *call = "totttoooooooooooo"; *call != '\0'; call++)
    mcp_test_peer_call (fixture->peer, "wait", *call == 't' ? "{'limit': 0.001}" : "{}");

  g_assert_cmpstr (fixture->events->str, ==, "to[wait up 67%]tttoooooooooo[wait down 25%]oo");
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Against the exact durations, whatever they turn out to be on this machine. */
static void
test_percentiles (Fixture *fixture, gconstpointer data)
{
  g_autoptr (JsonNode) stats = NULL;
  gint64 in_histogram = 0;

  for (int i = 0; i < 100; i++)
    mcp_test_peer_call (fixture->peer, "wait", "{'us': %.0f}", pow (1.11, i));

  stats = mcp_server_dup_stats (fixture->server);
  g_array_sort (fixture->durations, compare_doubles);

  for (const int *percent = (const int[]){ 50, 95, 99, 0 }; *percent != 0; percent++)
    {
      g_autofree char *path = g_strdup_printf ("tools[0].p%d_seconds", *percent);
      double exact = g_array_index (fixture->durations, double, *percent - 1);

      g_assert_cmpfloat_with_epsilon (mcp_test_json_double (stats, path), exact, exact * 0.07);
    }
  g_assert_cmpfloat (mcp_test_json_double (stats, "tools[0].max_seconds"), ==,
                     g_array_index (fixture->durations, double, 99));

  for (guint i = 0; i < mcp_test_json_length (stats, "tools[0].histogram"); i++)
    {
      g_autofree char *path = g_strdup_printf ("tools[0].histogram[%u]", i);
      JsonNode *bucket = mcp_test_json_find (stats, path);

      in_histogram += mcp_test_json_int (bucket, "calls");
      g_assert_cmpfloat (g_array_index (fixture->durations, double, in_histogram - 1), <=,
                         mcp_test_json_double (bucket, "up_to_seconds"));
    }
  g_assert_cmpint (in_histogram, ==, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add ("/signals/alarm", Fixture, NULL, set_up, test_alarm, tear_down);
  g_test_add ("/signals/percentiles", Fixture, NULL, set_up, test_percentiles, tear_down);

  return g_test_run ();
}
