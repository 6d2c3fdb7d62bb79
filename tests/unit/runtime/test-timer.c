/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"
#include "runtime/mcp-timer-private.h"

#include <math.h>

#define N_TIMERS 2000

typedef struct _Alarm Alarm;

struct _Alarm
{
  McpTimer timer;
  McpTimerQueue *queue;
  gint64 due;
  guint n_fired;
  Alarm *other;
};

static gint64 last_due;
static guint n_fired;

static void
fire_in_order (gpointer user_data)
{
  Alarm *alarm = user_data;

  g_assert_false (mcp_timer_is_running (&alarm->timer));
  g_assert_cmpint (g_get_monotonic_time (), >=, alarm->due);
  g_assert_cmpint (alarm->due, >=, last_due);
  last_due = alarm->due;
  alarm->n_fired++;
  n_fired++;
}

static void
test_random_operations (void)
{
  g_autoptr (McpTimerQueue) queue = mcp_timer_queue_new (NULL);
  g_autofree Alarm *alarms = g_new0 (Alarm, N_TIMERS);
  gint64 start = g_get_monotonic_time ();
  guint n_running = 0;

  for (int i = 0; i < 5 * N_TIMERS; i++)
    {
      Alarm *alarm = &alarms[g_test_rand_int_range (0, N_TIMERS)];

      alarm->due = g_test_rand_int_range (0, 3) > 0 ? start + g_test_rand_int_range (0, 50000) : 0;
      if (alarm->due != 0)
        mcp_timer_start (&alarm->timer, queue, alarm->due, fire_in_order, alarm);
      else
        mcp_timer_stop (&alarm->timer);
    }

  for (int i = 0; i < N_TIMERS; i++)
    n_running += mcp_timer_is_running (&alarms[i].timer);
  MCP_TEST_WAIT_UNTIL (n_fired == n_running);

  for (int i = 0; i < N_TIMERS; i++)
    g_assert_cmpuint (alarms[i].n_fired, ==, alarms[i].due != 0);
}

static void
count (gpointer user_data)
{
  ((Alarm *) user_data)->n_fired++;
}

static void
test_earlier_timer_wakes_the_loop (void)
{
  g_autoptr (McpTimerQueue) queue = mcp_timer_queue_new (NULL);
  Alarm far = { 0 };
  Alarm near = { 0 };

  mcp_timer_start (&far.timer, queue, g_get_monotonic_time () + G_TIME_SPAN_HOUR, count, &far);
  g_main_context_iteration (NULL, FALSE);
  mcp_timer_start (&near.timer, queue, g_get_monotonic_time () + 1000, count, &near);
  MCP_TEST_WAIT_UNTIL (near.n_fired == 1);

  g_assert_cmpuint (far.n_fired, ==, 0);
  g_clear_pointer (&queue, mcp_timer_queue_free);
  g_assert_false (mcp_timer_is_running (&far.timer));
}

static void
stop_other (gpointer user_data)
{
  count (user_data);
  mcp_timer_stop (&((Alarm *) user_data)->other->timer);
}

static void
free_queue (gpointer user_data)
{
  count (user_data);
  g_clear_pointer (&((Alarm *) user_data)->queue, mcp_timer_queue_free);
}

static void
test_callback_stops_a_due_timer (gconstpointer by_freeing)
{
  Alarm second = { 0 };
  Alarm first = { .queue = mcp_timer_queue_new (NULL), .other = &second };

  mcp_timer_start (&first.timer, first.queue, 1, by_freeing ? free_queue : stop_other, &first);
  mcp_timer_start (&second.timer, first.queue, 2, count, &second);
  while (g_main_context_iteration (NULL, FALSE))
    continue;

  g_assert_cmpuint (first.n_fired, ==, 1);
  g_assert_cmpuint (second.n_fired, ==, 0);
  g_assert_false (mcp_timer_is_running (&second.timer));
  g_clear_pointer (&first.queue, mcp_timer_queue_free);
}

static void
restart_in_the_past (gpointer user_data)
{
  Alarm *alarm = user_data;

  g_assert_cmpuint (++alarm->n_fired, <, 100);
  mcp_timer_start (&alarm->timer, alarm->queue, 1, restart_in_the_past, alarm);
}

static void
test_restarting_cannot_hold_the_loop (void)
{
  Alarm alarm = { .queue = mcp_timer_queue_new (NULL) };

  restart_in_the_past (&alarm);
  for (guint n_iterations = 1; alarm.n_fired < 3; n_iterations++)
    {
      g_assert_true (g_main_context_iteration (NULL, FALSE));
      g_assert_cmpuint (alarm.n_fired, <=, 1 + n_iterations);
    }
  mcp_timer_queue_free (alarm.queue);
}

static gboolean
stop_in_three_steps (gpointer user_data)
{
  static guint n_steps;

  if (++n_steps < 3)
    return G_SOURCE_CONTINUE;

  mcp_timer_stop (user_data);
  return G_SOURCE_REMOVE;
}

static void
test_what_came_while_stopped_goes_first (void)
{
  g_autoptr (McpTimerQueue) queue = mcp_timer_queue_new (NULL);
  Alarm deadline = { 0 };

  mcp_timer_start (&deadline.timer, queue, g_get_monotonic_time (), count, &deadline);
  g_idle_add_full (G_PRIORITY_DEFAULT, stop_in_three_steps, &deadline.timer, NULL);
  g_usleep (G_USEC_PER_SEC / 10);

  MCP_TEST_WAIT_UNTIL (!mcp_timer_is_running (&deadline.timer));
  g_assert_cmpuint (deadline.n_fired, ==, 0);
}

static void
test_spans_cannot_overflow (void)
{
  g_assert_cmpint (mcp_seconds_to_span (1.5), ==, 1500000);
  g_assert_cmpint (mcp_seconds_to_span (-1), ==, 0);
  g_assert_cmpint (mcp_seconds_to_span (NAN), ==, 0);
  g_assert_cmpint (mcp_seconds_to_span (INFINITY), >, 365 * G_TIME_SPAN_DAY);
  g_assert_cmpint (mcp_seconds_to_span (INFINITY), <, G_MAXINT64 / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/timer/random-operations", test_random_operations);
  g_test_add_func ("/timer/earlier-timer-wakes-the-loop", test_earlier_timer_wakes_the_loop);
  g_test_add_data_func ("/timer/callback-stops-a-due-timer", NULL, test_callback_stops_a_due_timer);
  g_test_add_data_func ("/timer/callback-frees-the-queue", "", test_callback_stops_a_due_timer);
  g_test_add_func ("/timer/restarting-cannot-hold-the-loop", test_restarting_cannot_hold_the_loop);
  g_test_add_func ("/timer/what-came-while-stopped-goes-first",
                   test_what_came_while_stopped_goes_first);
  g_test_add_func ("/timer/spans-cannot-overflow", test_spans_cannot_overflow);

  return g_test_run ();
}
