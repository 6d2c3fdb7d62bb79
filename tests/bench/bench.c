/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Measures echo servers side by side, and prints each sample as a line of JSON for report.py.
 * Each server stays up and warm for the whole benchmark, and they take turns in every round, so
 * that a slow minute of the machine costs them all the same. */

#include "bench-http.h"
#include "bench-server.h"
#include "json/mcp-json-private.h"

#include <locale.h>
#include <signal.h>

#define IN_FLIGHT 64
#define CONNECTIONS 32
#define SLEEPERS 10000
#define SMALL_TEXT 32
#define MEBIBYTE (1024 * 1024)
/* A JIT needs about 100,000 calls to reach its full speed. */
#define WARM_UP_CALLS 200000
#define WARM_UP_RUNS 50

typedef struct _Subject Subject;
typedef gboolean (*Step) (Subject *subject, GError **error);

typedef struct
{
  const char *name;
  Step warm_up; /* nullable */
  Step measure;
  gsize text_size;
  gboolean stateless_only;
} Scenario;

/* One server in one scenario and one era. */
struct _Subject
{
  const Scenario *scenario;
  char *name;
  GStrv argv;
  gboolean stateless;
  BenchServer *server;
  BenchHttp *http;
  gboolean failed;
};

static int n_rounds = 9;
static double run_seconds = 0.4;

static void
subject_free (gpointer data)
{
  Subject *self = data;

  g_free (self->name);
  g_strfreev (self->argv);
  g_clear_pointer (&self->server, bench_server_stop);
  g_clear_pointer (&self->http, bench_http_stop);
  g_free (self);
}

static GString *
begin_record (Subject *self)
{
  GString *line = g_string_new ("{\"name\":");

  mcp_json_write_string (line, self->name, -1);
  g_string_append_printf (line, ",\"era\":\"%s\",\"scenario\":\"%s\",",
                          self->stateless ? "stateless" : "handshake", self->scenario->name);
  return line;
}

static void
record (Subject *self, const char *figure, double value)
{
  g_autoptr (GString) line = begin_record (self);

  g_print ("%s\"figure\":\"%s\",\"value\":%g}\n", line->str, figure, value);
}

static void
record_outcome (Subject *self, const BenchOutcome *outcome)
{
  record (self, "cpu", outcome->cpu_seconds / outcome->calls);
  record (self, "rate", outcome->calls / outcome->seconds);
}

static void
record_failure (Subject *self, const GError *error)
{
  g_autoptr (GString) line = begin_record (self);

  g_string_append (line, "\"error\":");
  mcp_json_write_string (line, error->message, -1);
  g_print ("%s}\n", line->str);
  self->failed = TRUE;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static gboolean
start_server (Subject *self, GError **error)
{
  g_clear_pointer (&self->server, bench_server_stop);
  self->server = bench_server_start (self->argv, self->stateless, error);

  return self->server != NULL;
}

static gboolean
warm_up_pipelined (Subject *self, GError **error)
{
  BenchLoad load = { IN_FLIGHT, SMALL_TEXT, WARM_UP_CALLS, WARM_UP_RUNS * run_seconds };
  BenchOutcome outcome;

  return bench_server_run (self->server, &load, &outcome, error);
}

static gboolean
warm_up_single (Subject *self, GError **error)
{
  BenchLoad load = { 1, self->scenario->text_size, G_MAXUINT, run_seconds };
  BenchOutcome outcome;

  return bench_server_run (self->server, &load, &outcome, error);
}

static gboolean
warm_up_small (Subject *self, GError **error)
{
  return start_server (self, error) && warm_up_pipelined (self, error) &&
         warm_up_single (self, error);
}

static gboolean
warm_up_large (Subject *self, GError **error)
{
  return start_server (self, error) && warm_up_single (self, error);
}

static gboolean
warm_up_http (Subject *self, GError **error)
{
  BenchLoad load = { CONNECTIONS, SMALL_TEXT, WARM_UP_CALLS / 4, WARM_UP_RUNS * run_seconds };
  BenchOutcome outcome;

  self->http = bench_http_start (self->argv, error);

  return self->http != NULL && bench_http_run (self->http, &load, &outcome, error);
}

static gboolean
measure_pipelined (Subject *self, GError **error)
{
  BenchLoad load = { IN_FLIGHT, SMALL_TEXT, G_MAXUINT, run_seconds };
  BenchOutcome outcome;

  if (!bench_server_run (self->server, &load, &outcome, error))
    return FALSE;

  record_outcome (self, &outcome);
  return TRUE;
}

static gboolean
measure_single (Subject *self, GError **error)
{
  g_autoptr (GArray) latencies = g_array_new (FALSE, FALSE, sizeof (double));
  BenchLoad load = { 1, self->scenario->text_size, G_MAXUINT, run_seconds / 2, latencies };
  /* A server may have given its memory back while the others had their turns. */
  BenchLoad wake = { 1, self->scenario->text_size, 1, run_seconds };
  BenchOutcome outcome;

  if (!bench_server_run (self->server, &wake, &outcome, error) ||
      !bench_server_run (self->server, &load, &outcome, error))
    return FALSE;

  g_array_sort (latencies, compare_doubles);
  record (self, "p50", g_array_index (latencies, double, latencies->len / 2));
  record (self, "p99", g_array_index (latencies, double, (guint) (latencies->len * 0.99)));
  return TRUE;
}

static gboolean
measure_small (Subject *self, GError **error)
{
  if (!measure_pipelined (self, error) || !measure_single (self, error))
    return FALSE;

  record (self, "memory", bench_server_get_peak_memory (self->server));
  return TRUE;
}

static gboolean
measure_start (Subject *self, GError **error)
{
  double start = bench_now ();
  g_autoptr (BenchServer) server = bench_server_start (self->argv, self->stateless, error);

  if (server == NULL)
    return FALSE;

  record (self, "seconds", bench_now () - start);
  return TRUE;
}

/* The next three start a server for each round, so that no slow call lives to see its deadline. */
static gboolean
measure_fresh (Subject *self, guint n_sleepers, GError **error)
{
  if (!start_server (self, error))
    return FALSE;

  bench_server_add_sleepers (self->server, n_sleepers);
  if (!warm_up_pipelined (self, error) || !measure_pipelined (self, error))
    return FALSE;

  g_clear_pointer (&self->server, bench_server_stop);
  return TRUE;
}

static gboolean
measure_idle (Subject *self, GError **error)
{
  return measure_fresh (self, 0, error);
}

static gboolean
measure_pending (Subject *self, GError **error)
{
  return measure_fresh (self, SLEEPERS, error);
}

static gboolean
measure_http (Subject *self, GError **error)
{
  BenchLoad load = { CONNECTIONS, SMALL_TEXT, G_MAXUINT, 2 * run_seconds };
  BenchOutcome outcome;

  if (!bench_http_run (self->http, &load, &outcome, error))
    return FALSE;

  record_outcome (self, &outcome);
  return TRUE;
}

static const Scenario scenarios[] = {
  { "small", warm_up_small, measure_small, SMALL_TEXT },
  { "1mib", warm_up_large, measure_single, MEBIBYTE, TRUE },
  { "10mib", warm_up_large, measure_single, (gsize) 10 * MEBIBYTE, TRUE },
  { "start", NULL, measure_start },
  { "http", warm_up_http, measure_http, SMALL_TEXT, TRUE },
  { "idle", NULL, measure_idle, SMALL_TEXT, TRUE },
  { "pending", NULL, measure_pending, SMALL_TEXT, TRUE },
};

static void
add_subjects (GPtrArray *subjects, const Scenario *scenario, const char *name, char **argv)
{
  for (gboolean stateless = scenario->stateless_only; stateless <= TRUE; stateless++)
    {
      Subject *subject = g_new (Subject, 1);

      *subject = (Subject){ scenario, g_strdup (name), g_strdupv (argv), stateless };
      g_ptr_array_add (subjects, subject);
    }
}

static gboolean
parse_row (GPtrArray *subjects, const char *row, GError **error)
{
  g_auto (GStrv) parts = g_regex_split_simple ("^([^:]+):([^=]+)=", row, 0, 0);
  g_auto (GStrv) wanted = NULL;
  g_auto (GStrv) argv = NULL;
  guint n_found = 0;

  if (g_strv_length (parts) != 4)
    return bench_fail (error, "A server is given as SCENARIO,…:NAME=COMMAND");
  if (!g_shell_parse_argv (parts[3], NULL, &argv, error))
    return FALSE;

  wanted = g_strsplit (parts[1], ",", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    if (g_strv_contains ((const char *const *) wanted, scenarios[i].name))
      {
        add_subjects (subjects, &scenarios[i], parts[2], argv);
        n_found++;
      }

  return n_found == g_strv_length (wanted) || bench_fail (error, "Unknown scenario; see --help");
}

/* Every subject of @scenario that has not failed takes its turn, starting at @first. */
static void
take_turns (GPtrArray *subjects, const Scenario *scenario, Step step, guint first)
{
  for (guint i = 0; step != NULL && i < subjects->len; i++)
    {
      Subject *subject = g_ptr_array_index (subjects, (first + i) % subjects->len);
      g_autoptr (GError) error = NULL;

      if (subject->scenario == scenario && !subject->failed && !step (subject, &error))
        record_failure (subject, error);
    }
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "rounds", 0, 0, G_OPTION_ARG_INT, &n_rounds, "Runs of each measurement (9)", "N" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &run_seconds, "Length of a run (0.4)", "S" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("SCENARIO,…:NAME=COMMAND…");
  g_autoptr (GPtrArray) subjects = g_ptr_array_new_with_free_func (subject_free);
  g_autoptr (GError) error = NULL;

  setlocale (LC_CTYPE, "");
  signal (SIGPIPE, SIG_IGN);

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_set_summary (context,
                                "Scenarios: small, 1mib, 10mib, start, http, idle, pending");
  if (g_option_context_parse (context, &argc, &argv, &error))
    for (int i = 1; i < argc && error == NULL; i++)
      parse_row (subjects, argv[i], &error);

  if (error != NULL || subjects->len == 0 || n_rounds < 1 || !(run_seconds > 0))
    {
      g_printerr ("%s\n", error != NULL ? error->message : "Bad arguments; see --help");
      return 2;
    }

  g_printerr ("Warming up\n");
  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    take_turns (subjects, &scenarios[i], scenarios[i].warm_up, 0);

  for (int round = 0; round < n_rounds; round++)
    {
      g_printerr ("Round %d of %d\n", round + 1, n_rounds);
      for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
        take_turns (subjects, &scenarios[i], scenarios[i].measure,
                    round * subjects->len / n_rounds);
    }

  return 0;
}
