/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "probe/probe-checks.h"

/* In seconds: how long a call runs before it is disturbed, and the least delay that is a fault. */
#define HEAD_START 0.2
#define NOTICEABLE 0.2
/* Two answers that come this close together were held up by the same thing. */
#define SIMULTANEOUS 0.05
/* How long something that should already have happened is waited for. */
#define GRACE 1.0
/* A server may itself need a moment between SIGTERM and SIGKILL for its children. */
#define CLEAN_UP_GRACE 3.0

#define BURST 20

G_GNUC_PRINTF (3, 4)
static McpProbeVerdict
conclude (McpProbeVerdict verdict, GString *detail, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_string_vprintf (detail, format, args);
  va_end (args);

  return verdict;
}

static McpProbeVerdict
conclude_unresponsive (McpProbeRun *run, GString *detail)
{
  g_autofree char *end = NULL;

  if (!mcp_probe_run_is_dead (run))
    return conclude (MCP_PROBE_FAULT, detail, _ ("A ping got no answer within %g s"),
                     run->probe->timeout);

  end = mcp_probe_run_describe_end (run);
  return conclude (MCP_PROBE_FAULT, detail, "%s", end);
}

static McpProbeVerdict
skip_quick_tool (McpProbeRun *run, GString *detail)
{
  return conclude (MCP_PROBE_SKIPPED, detail,
                   _ ("%s answers too soon to tell; name a call of a second or two"),
                   run->probe->tool);
}

static gboolean
answers_ping (McpProbeRun *run)
{
  return mcp_probe_run_wait (run, mcp_probe_run_ping (run), run->probe->timeout);
}

static double
get_latency (const McpProbeRequest *request)
{
  return mcp_span_to_seconds (request->answered - request->sent);
}

static McpProbeVerdict
check_starvation (McpProbeRun *run, GString *detail)
{
  McpProbe *probe = run->probe;
  McpProbeRequest *call = mcp_probe_run_call (run);
  McpProbeRequest *ping = NULL;

  if (!mcp_probe_run_wait (run, call, HEAD_START))
    ping = mcp_probe_run_ping (run);
  if (mcp_probe_run_wait (run, call, probe->timeout))
    probe->duration = get_latency (call);

  if (ping == NULL && call->failed)
    return conclude (MCP_PROBE_SKIPPED, detail,
                     _ ("%s failed at once; try it with “mcp-glib call”"), probe->tool);
  if (ping == NULL)
    return skip_quick_tool (run, detail);

  if (!mcp_probe_run_wait (run, ping,
                           probe->timeout -
                               mcp_span_to_seconds (g_get_monotonic_time () - ping->sent) +
                               SIMULTANEOUS) ||
      (call->answered == 0 && mcp_probe_run_is_dead (run)))
    return conclude_unresponsive (run, detail);

  if (call->answered == 0 || mcp_span_to_seconds (call->answered - ping->answered) > SIMULTANEOUS)
    return conclude (MCP_PROBE_PASSED, detail, _ ("Answered in %.1f ms while %s ran"),
                     1000 * get_latency (ping), probe->tool);

  if (get_latency (ping) < NOTICEABLE)
    return skip_quick_tool (run, detail);

  return conclude (
      MCP_PROBE_FAULT, detail,
      _ ("A ping waited %.2f s for %s to end: the tool blocks the loop that reads requests"),
      get_latency (ping), probe->tool);
}

static McpProbeVerdict
check_cancellation (McpProbeRun *run, GString *detail)
{
  McpProbe *probe = run->probe;
  McpProbeRequest *call;

  if (probe->duration == 0)
    return conclude (MCP_PROBE_SKIPPED, detail,
                     _ ("%s did not end within %g s, so its silence would prove nothing"),
                     probe->tool, probe->timeout);

  if (probe->duration < HEAD_START + NOTICEABLE)
    return skip_quick_tool (run, detail);

  call = mcp_probe_run_call (run);
  if (mcp_probe_run_wait (run, call, HEAD_START))
    return skip_quick_tool (run, detail);

  mcp_probe_run_cancel (run, call);
  mcp_probe_run_wait (run, call, 1.25 * probe->duration + NOTICEABLE);

  if (!answers_ping (run))
    return conclude_unresponsive (run, detail);

  if (call->answered == 0)
    return conclude (MCP_PROBE_PASSED, detail, _ ("The cancelled call was not answered"));

  if (call->failed && get_latency (call) < probe->duration - SIMULTANEOUS)
    return conclude (MCP_PROBE_PASSED, detail,
                     _ ("The call stopped early, though with a needless error"));

  return conclude (
      MCP_PROBE_FAULT, detail,
      _ ("The call ran to its end and was answered after %.2f s: the cancellation was ignored"),
      get_latency (call));
}

/* @request is the broken message, if it has an id. */
static McpProbeVerdict
judge_broken_message (McpProbeRun *run, McpProbeRequest *request, GString *detail)
{
  gint64 deadline;

  if (!answers_ping (run))
    return conclude_unresponsive (run, detail);

  deadline = mcp_probe_deadline (GRACE);
  while (run->n_stray_errors == 0 && (request == NULL || request->answered == 0))
    if (!mcp_probe_run_iterate (run, deadline))
      return conclude (MCP_PROBE_FAULT, detail,
                       _ ("It was dropped without an error, so its sender would wait for ever"));

  /* The first ping may have been read, and answered, before a server on its way down noticed. */
  if (!answers_ping (run))
    return conclude_unresponsive (run, detail);

  return conclude (MCP_PROBE_PASSED, detail, _ ("It was answered, and the server went on"));
}

static McpProbeVerdict
check_malformed_line (McpProbeRun *run, GString *detail)
{
  mcp_probe_run_send_line (run, "{\"jsonrpc\": \"2.0\", this is not JSON");
  return judge_broken_message (run, NULL, detail);
}

static McpProbeVerdict
check_invalid_request (McpProbeRun *run, GString *detail)
{
  return judge_broken_message (run, mcp_probe_run_send_invalid (run), detail);
}

static McpProbeVerdict
check_end_of_input (McpProbeRun *run, GString *detail)
{
  g_autoptr (GPtrArray) requests = g_ptr_array_new ();
  gint64 deadline = mcp_probe_deadline (run->probe->timeout + run->probe->duration);
  guint lost = 0;

  if (run->probe->duration > 0)
    g_ptr_array_add (requests, mcp_probe_run_call (run));
  while (requests->len < BURST)
    g_ptr_array_add (requests,
                     requests->len % 2 ? mcp_probe_run_list (run) : mcp_probe_run_ping (run));
  mcp_channel_close_output (run->channel);

  for (guint i = 0; i < requests->len; i++)
    lost += !mcp_probe_run_wait (run, requests->pdata[i],
                                 mcp_span_to_seconds (deadline - g_get_monotonic_time ()));

  if (lost == 0)
    return conclude (MCP_PROBE_PASSED, detail, _ ("All %d requests were answered"), BURST);

  if (mcp_probe_run_is_dead (run))
    return conclude (MCP_PROBE_FAULT, detail,
                     _ ("%u of %d replies were lost: the server stops without finishing the "
                        "requests that it has read"),
                     lost, BURST);

  return conclude (MCP_PROBE_FAULT, detail, _ ("%u of %d replies did not come within %g s"), lost,
                   BURST, run->probe->timeout);
}

static McpProbeVerdict
check_exit (McpProbeRun *run, GString *detail)
{
  gint64 deadline = mcp_probe_deadline (run->probe->timeout);
  g_autofree char *end = NULL;

  while (!mcp_child_has_exited (run->child))
    if (!mcp_probe_run_iterate (run, deadline))
      return conclude (
          MCP_PROBE_FAULT, detail,
          _ ("It still ran %g s after the end of its input, so it would outlive its host"),
          run->probe->timeout);

  if (mcp_child_get_exit_code (run->child) == 0)
    return conclude (MCP_PROBE_PASSED, detail, _ ("The server exited with status %d"), 0);

  end = mcp_probe_run_describe_end (run);
  return conclude (MCP_PROBE_PASSED, detail, "%s", end);
}

static McpProbeVerdict
check_processes (McpProbeRun *run, GString *detail)
{
  gint64 deadline = mcp_probe_deadline (MIN (run->probe->timeout, CLEAN_UP_GRACE));

  if (!mcp_child_has_exited (run->child))
    return conclude (MCP_PROBE_SKIPPED, detail, _ ("The server did not exit"));

  for (;;)
    {
      g_autofree char *processes = mcp_probe_run_list_processes (run);

      if (processes == NULL)
        return conclude (MCP_PROBE_PASSED, detail, _ ("None"));
      if (!mcp_probe_run_iterate (run, deadline))
        return conclude (MCP_PROBE_FAULT, detail, _ ("These outlived the server: %s"), processes);
    }
}

static McpProbeVerdict
check_noise (McpProbeRun *run, GString *detail)
{
  if (run->probe->noise == NULL)
    return conclude (MCP_PROBE_PASSED, detail, _ ("Every line was a message"));

  return conclude (MCP_PROBE_FAULT, detail,
                   _ ("This is no message, and belongs on standard error: %s"), run->probe->noise);
}

const McpProbeCheck *
mcp_probe_get_checks (gsize *n_checks)
{
  static const McpProbeCheck checks[] = {
    { "starvation", N_ ("Ping during a call"), FALSE, TRUE, check_starvation },
    { "cancellation", N_ ("Cancellation"), FALSE, TRUE, check_cancellation },
    { "malformed_line", N_ ("Malformed line"), FALSE, FALSE, check_malformed_line },
    { "invalid_request", N_ ("Invalid request"), FALSE, FALSE, check_invalid_request },
    { "end_of_input", N_ ("Replies at end of input"), FALSE, FALSE, check_end_of_input },
    { "exit", N_ ("Exit at end of input"), TRUE, FALSE, check_exit },
    { "processes", N_ ("Processes left"), TRUE, FALSE, check_processes },
    { "noise", N_ ("Clean standard output"), TRUE, FALSE, check_noise },
  };

  *n_checks = G_N_ELEMENTS (checks);
  return checks;
}
