/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Measures echo servers side by side. Each stays up and warm for the whole benchmark, and they
 * take turns in every round, so that a slow minute of the machine costs them all the same. */

#include "bench-server.h"

#include <locale.h>
#include <math.h>
#include <signal.h>

#define IN_FLIGHT 64
#define SMALL_TEXT 32
#define LARGE_TEXT (1024 * 1024)
/* A JIT needs about 100,000 calls to reach its full speed. */
#define WARM_UP_CALLS 200000
#define WARM_UP_ROUNDS 20

typedef enum
{
  FIGURE_CPU,
  FIGURE_RATE,
  FIGURE_P50,
  FIGURE_P99,
  FIGURE_LARGE,
  FIGURE_START,
  FIGURE_MEMORY,
  N_FIGURES,
} Figure;

static const struct
{
  const char *label;
  double scale;
  int decimals;
  gboolean more_is_better;
} figures[N_FIGURES] = {
  [FIGURE_CPU] = { "CPU for each call, 64 in flight (µs)", 1e6, 2 },
  [FIGURE_RATE] = { "Calls a second, 64 in flight", 1, 0, TRUE },
  [FIGURE_P50] = { "One at a time, p50 (µs)", 1e6, 1 },
  [FIGURE_P99] = { "One at a time, p99 (µs)", 1e6, 1 },
  [FIGURE_LARGE] = { "1 MiB echo (ms)", 1e3, 2 },
  [FIGURE_START] = { "Start to first reply (ms)", 1e3, 1 },
  [FIGURE_MEMORY] = { "Peak memory with small calls (MB)", 1e-6, 1 },
};

/* One peer in one era. */
typedef struct
{
  char *name;
  GStrv argv;
  gboolean stateless;
  BenchServer *small; /* apart from the large calls, which would set its peak memory */
  BenchServer *large;
  GArray *samples[N_FIGURES];
  GError *error;
} Subject;

typedef gboolean (*Step) (Subject *subject, GError **error);

static int n_rounds = 7;
static double run_seconds = 1;

static void
subject_free (gpointer data)
{
  Subject *self = data;

  g_free (self->name);
  g_strfreev (self->argv);
  g_clear_pointer (&self->small, bench_server_stop);
  g_clear_pointer (&self->large, bench_server_stop);
  for (Figure figure = 0; figure < N_FIGURES; figure++)
    g_array_unref (self->samples[figure]);
  g_clear_error (&self->error);
  g_free (self);
}

static Subject *
subject_new (const char *row, gboolean stateless, GError **error)
{
  const char *equals = strchr (row, '=');
  GStrv argv = NULL;
  Subject *self;

  if (equals == NULL)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "“%s” is not NAME=COMMAND", row);
  if (equals == NULL || !g_shell_parse_argv (equals + 1, NULL, &argv, error))
    return NULL;

  self = g_new0 (Subject, 1);
  self->name = g_strndup (row, equals - row);
  self->argv = argv;
  self->stateless = stateless;
  for (Figure figure = 0; figure < N_FIGURES; figure++)
    self->samples[figure] = g_array_new (FALSE, FALSE, sizeof (double));

  return self;
}

static void
record (Subject *self, Figure figure, double value)
{
  g_array_append_val (self->samples[figure], value);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
quantile (GArray *values, double fraction)
{
  g_array_sort (values, compare_doubles);

  return g_array_index (values, double, (guint) (fraction * values->len));
}

static gboolean
warm_up (Subject *self, GError **error)
{
  BenchLoad pipelined = { IN_FLIGHT, SMALL_TEXT, WARM_UP_CALLS, WARM_UP_ROUNDS * run_seconds };
  BenchLoad single = { 1, SMALL_TEXT, G_MAXUINT, run_seconds };
  BenchLoad large = { 1, LARGE_TEXT, G_MAXUINT, run_seconds };
  BenchOutcome outcome;

  return (self->small = bench_server_start (self->argv, self->stateless, error)) != NULL &&
         (self->large = bench_server_start (self->argv, self->stateless, error)) != NULL &&
         bench_server_run (self->small, &pipelined, &outcome, error) &&
         bench_server_run (self->small, &single, &outcome, error) &&
         bench_server_run (self->large, &large, &outcome, error);
}

static gboolean
measure_pipelined (Subject *self, GError **error)
{
  BenchLoad load = { IN_FLIGHT, SMALL_TEXT, G_MAXUINT, run_seconds };
  BenchOutcome outcome;

  if (!bench_server_run (self->small, &load, &outcome, error))
    return FALSE;

  record (self, FIGURE_CPU, outcome.cpu_seconds / outcome.calls);
  record (self, FIGURE_RATE, outcome.calls / outcome.seconds);

  return TRUE;
}

static GArray *
time_each_call (BenchServer *server, gsize text_size, GError **error)
{
  g_autoptr (GArray) latencies = g_array_new (FALSE, FALSE, sizeof (double));
  BenchLoad load = { 1, text_size, G_MAXUINT, run_seconds / 2, latencies };
  BenchOutcome outcome;

  return bench_server_run (server, &load, &outcome, error) ? g_steal_pointer (&latencies) : NULL;
}

static gboolean
measure_single (Subject *self, GError **error)
{
  g_autoptr (GArray) latencies = time_each_call (self->small, SMALL_TEXT, error);

  if (latencies == NULL)
    return FALSE;

  record (self, FIGURE_P50, quantile (latencies, 0.5));
  record (self, FIGURE_P99, quantile (latencies, 0.99));

  return TRUE;
}

static gboolean
measure_large (Subject *self, GError **error)
{
  g_autoptr (GArray) latencies = time_each_call (self->large, LARGE_TEXT, error);

  if (latencies == NULL)
    return FALSE;

  record (self, FIGURE_LARGE, quantile (latencies, 0.5));

  return TRUE;
}

static gboolean
measure_start (Subject *self, GError **error)
{
  double start = bench_now ();
  g_autoptr (BenchServer) server = bench_server_start (self->argv, self->stateless, error);

  record (self, FIGURE_START, bench_now () - start);

  return server != NULL;
}

static gboolean
measure_memory (Subject *self, GError **error)
{
  record (self, FIGURE_MEMORY, bench_server_get_peak_memory (self->small));

  return TRUE;
}

/* Every subject that has not failed takes its turn, starting at @first. */
static void
take_turns (GPtrArray *subjects, Step step, guint first)
{
  for (guint i = 0; i < subjects->len; i++)
    {
      Subject *subject = g_ptr_array_index (subjects, (first + i) % subjects->len);

      if (subject->error == NULL && !step (subject, &subject->error))
        g_printerr ("%s: %s\n", subject->name, subject->error->message);
    }
}

static double
get_median (Subject *self, Figure figure)
{
  return self->error == NULL ? quantile (self->samples[figure], 0.5) : NAN;
}

/* A Markdown table. */
static void
print_table (GPtrArray *subjects, const char *title)
{
  g_print ("\n| %s |", title);
  for (guint i = 0; i < subjects->len; i++)
    g_print (" %s |", ((Subject *) subjects->pdata[i])->name);
  g_print ("\n| --- |");
  for (guint i = 0; i < subjects->len; i++)
    g_print (" ---: |");
  g_print ("\n");

  for (Figure figure = 0; figure < N_FIGURES; figure++)
    {
      double first = get_median (subjects->pdata[0], figure);

      g_print ("| %-*s |", 38 + (strstr (figures[figure].label, "µ") != NULL),
               figures[figure].label);
      for (guint i = 0; i < subjects->len; i++)
        {
          double value = get_median (subjects->pdata[i], figure);

          if (isnan (value))
            g_print (" %9s", "failed");
          else
            g_print (" %9.*f", figures[figure].decimals, value * figures[figure].scale);
          if (i > 0 && !isnan (value / first))
            g_print (" (%5.1f×)", figures[figure].more_is_better ? first / value : value / first);
          g_print (" |");
        }
      g_print ("\n");
    }
}

static gboolean
measure_era (char **rows, gboolean stateless, GError **error)
{
  static const Step steps[] = { measure_pipelined, measure_single, measure_large, measure_start };
  g_autoptr (GPtrArray) subjects = g_ptr_array_new_with_free_func (subject_free);
  gboolean all_served = TRUE;

  for (gsize i = 0; rows[i] != NULL; i++)
    {
      Subject *subject = subject_new (rows[i], stateless, error);

      if (subject == NULL)
        return FALSE;
      g_ptr_array_add (subjects, subject);
    }

  take_turns (subjects, warm_up, 0);
  for (int round = 0; round < n_rounds; round++)
    for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
      take_turns (subjects, steps[i], round);
  take_turns (subjects, measure_memory, 0);

  print_table (subjects, stateless ? "Stateless, 2026-07-28" : "Handshake, 2025-11-25");

  for (guint i = 0; i < subjects->len; i++)
    all_served &= ((Subject *) subjects->pdata[i])->error == NULL;

  return all_served;
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "rounds", 0, 0, G_OPTION_ARG_INT, &n_rounds, "Runs of each measurement (7)", "N" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &run_seconds, "Length of a run (1)", "S" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("NAME=COMMAND…");
  g_autoptr (GError) error = NULL;
  gboolean all_served = TRUE;

  setlocale (LC_CTYPE, "");
  signal (SIGPIPE, SIG_IGN);

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) || argc < 2 || n_rounds < 1 ||
      !(run_seconds > 0))
    {
      g_printerr ("%s\n", error != NULL ? error->message : "Bad arguments; see --help");
      return 2;
    }

  g_print ("Medians of %d runs on %u cores. In brackets: how many times better the first is.\n",
           n_rounds, g_get_num_processors ());

  for (gboolean stateless = FALSE; stateless <= TRUE && error == NULL; stateless++)
    all_served &= measure_era (argv + 1, stateless, &error);

  if (error != NULL)
    g_printerr ("%s\n", error->message);

  return all_served ? 0 : 1;
}
