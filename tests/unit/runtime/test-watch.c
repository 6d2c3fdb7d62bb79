/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"
#include "runtime/mcp-watch-private.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define N_PAIRS 100

typedef struct _Pair Pair;

struct _Pair
{
  int ends[2];
  McpWatch *watch;
  GIOCondition seen;
  Pair *awaited;
};

static Pair pairs[N_PAIRS];

static void
on_events (gpointer user_data)
{
  Pair *pair = user_data;

  g_assert_cmpint (pair->seen, ==, 0);
  pair->seen = mcp_watch_get_events (pair->watch, pair->ends[0]);

  if (pair->awaited != NULL)
    {
      shutdown (pair->awaited->ends[1], SHUT_WR);
      MCP_TEST_WAIT_UNTIL (pair->awaited->seen != 0);
      g_assert_false (g_main_context_iteration (NULL, FALSE));
    }

  g_clear_pointer (&pair->watch, mcp_watch_free);
}

static void
open_pairs (void)
{
  for (Pair *pair = pairs; pair < pairs + N_PAIRS; pair++)
    {
      *pair = (Pair){ .watch = mcp_watch_new (NULL, on_events, pair) };
      g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, pair->ends));
      mcp_watch_set_fd (pair->watch, pair->ends[0], G_IO_IN | MCP_IO_RDHUP);
    }
}

static void
close_pairs (void)
{
  for (Pair *pair = pairs; pair < pairs + N_PAIRS; pair++)
    {
      g_clear_pointer (&pair->watch, mcp_watch_free);
      close (pair->ends[0]);
      close (pair->ends[1]);
    }
}

static void
test_idle_descriptors_are_not_polled (void)
{
  GMainContext *context = g_main_context_default ();
  GPollFD fds[2 * N_PAIRS];
  int priority, timeout;
  guint n_open;

  g_assert_true (g_main_context_acquire (NULL));
  n_open = mcp_test_count_fds (0);
  open_pairs ();

  g_main_context_prepare (context, &priority);
  g_assert_cmpint (g_main_context_query (context, priority, &timeout, fds, G_N_ELEMENTS (fds)), <,
                   10);

  for (Pair *pair = pairs; pair < pairs + N_PAIRS; pair++)
    {
      shutdown (pair->ends[1], SHUT_WR);
      MCP_TEST_WAIT_UNTIL (pair->seen != 0);
      g_assert_cmpint (pair->seen, ==, G_IO_IN | MCP_IO_RDHUP);
    }

  close_pairs ();
  g_assert_cmpuint (mcp_test_count_fds (0), ==, n_open);
  g_main_context_release (NULL);
}

static void
test_others_go_on_within_a_function (void)
{
  open_pairs ();
  pairs[0].awaited = &pairs[N_PAIRS - 1];
  pairs[N_PAIRS - 1].awaited = &pairs[1];

  shutdown (pairs[0].ends[1], SHUT_WR);
  MCP_TEST_WAIT_UNTIL (pairs[0].watch == NULL);
  g_assert_null (pairs[1].watch);
  close_pairs ();
}

/* epoll refuses it. */
static void
test_file_is_always_ready (void)
{
  Pair file = { { open ("/dev/null", O_RDONLY) } };

  open_pairs ();
  file.watch = mcp_watch_new (NULL, on_events, &file);
  mcp_watch_set_fd (file.watch, file.ends[0], G_IO_IN);
  MCP_TEST_WAIT_UNTIL (file.seen == G_IO_IN);

  close (file.ends[0]);
  close_pairs ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/watch/idle-descriptors-are-not-polled", test_idle_descriptors_are_not_polled);
  g_test_add_func ("/watch/others-go-on-within-a-function", test_others_go_on_within_a_function);
  g_test_add_func ("/watch/file-is-always-ready", test_file_is_always_ready);

  return g_test_run ();
}
