/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "exec-report.h"

static const char *const stream_names[] = {
  [MCP_COMMAND_STREAM_STDOUT] = "stdout",
  [MCP_COMMAND_STREAM_STDERR] = "stderr",
};

static const struct
{
  const char *name;
  const char *phrase;
} states[] = {
  [EXEC_JOB_RUNNING] = { "running", "is running" },
  [EXEC_JOB_EXITED] = { "exited", "has finished" },
  [EXEC_JOB_STOPPED] = { "stopped", "was stopped" },
  [EXEC_JOB_TIMED_OUT] = { "timeout", "was stopped at its time limit" },
  [EXEC_JOB_NOT_STARTED] = { "failed", "could not be started" },
};

/* The summary comes first in the text, since hosts cut long results at the end. */
typedef struct
{
  JsonObject *object;
  GString *summary;
  GString *output;
} Report;

static Report
report_begin (void)
{
  return (Report){ json_object_new (), g_string_new (NULL), g_string_new (NULL) };
}

static void
report_clear (Report *report)
{
  json_object_unref (report->object);
  g_string_free (report->summary, TRUE);
  g_string_free (report->output, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, report_clear)

static McpResult *
report_to_result (Report *report)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), report->object);
  g_autofree char *text = g_strconcat (report->summary->str, report->output->str, NULL);
  McpResult *result = mcp_result_new ();

  mcp_result_add_text (result, text);
  mcp_result_set_structured (result, node);
  return result;
}

static void
add_exit_status (Report *report, ExecJob *job)
{
  int exit_code = mcp_command_get_exit_code (exec_job_get_command (job));
  int signal_number = mcp_command_get_signal (exec_job_get_command (job));

  json_object_set_null_member (report->object, "exit_code");
  json_object_set_null_member (report->object, "signal");

  if (signal_number != 0)
    {
      json_object_set_int_member (report->object, "signal", signal_number);
      g_string_append_printf (report->summary, "Killed by signal %d (%s).\n", signal_number,
                              g_strsignal (signal_number));
    }
  else if (exit_code >= 0)
    {
      json_object_set_int_member (report->object, "exit_code", exit_code);
      g_string_append_printf (report->summary, "Exit code %d.\n", exit_code);
    }
}

static void
add_output (Report *report, McpCommandStream stream, const char *text)
{
  json_object_set_string_member (report->object, stream_names[stream], text);

  if (*text != '\0')
    g_string_append_printf (report->output, "[%s]\n%s%s", stream_names[stream], text,
                            g_str_has_suffix (text, "\n") ? "" : "\n");
}

static void
add_dropped (Report *report, McpCommandStream stream, guint64 bytes, guint64 lines)
{
  g_autofree char *bytes_key = g_strconcat (stream_names[stream], "_dropped_bytes", NULL);
  g_autofree char *lines_key = g_strconcat (stream_names[stream], "_dropped_lines", NULL);

  json_object_set_int_member (report->object, bytes_key, (gint64) bytes);
  json_object_set_int_member (report->object, lines_key, (gint64) lines);
  g_string_append_printf (report->summary,
                          "%s is truncated: its first %" G_GUINT64_FORMAT
                          " bytes (%" G_GUINT64_FORMAT " lines) were dropped.\n",
                          stream_names[stream], bytes, lines);
}

static void
add_tails (Report *report, ExecJob *job)
{
  gboolean truncated = FALSE;

  for (guint stream = 0; stream < G_N_ELEMENTS (stream_names); stream++)
    {
      guint64 bytes, lines;
      g_autofree char *text =
          mcp_command_dup_output (exec_job_get_command (job), stream, &bytes, &lines);

      add_output (report, stream, text);
      if (bytes > 0)
        add_dropped (report, stream, bytes, lines);
      truncated |= bytes > 0;
    }

  json_object_set_boolean_member (report->object, "truncated", truncated);

  if (truncated && exec_job_get_spool (job) != NULL)
    {
      json_object_set_string_member (report->object, "job_id", exec_job_get_id (job));
      g_string_append_printf (report->summary, "To see earlier output, call %s with job_id %s.\n",
                              exec_job_get_reader (job), exec_job_get_id (job));
    }
}

static void
add_state (Report *report, ExecJob *job)
{
  ExecJobState state = exec_job_get_state (job);
  double elapsed = (double) (gint64) (exec_job_get_elapsed (job) * 100) / 100;

  json_object_set_string_member (report->object, "job_id", exec_job_get_id (job));
  json_object_set_string_member (report->object, "status", states[state].name);
  json_object_set_boolean_member (report->object, "running", state == EXEC_JOB_RUNNING);
  json_object_set_double_member (report->object, "elapsed_seconds", elapsed);
  g_string_append_printf (report->summary, "Job %s %s after %.0f s.\n", exec_job_get_id (job),
                          states[state].phrase, elapsed);
  add_exit_status (report, job);
}

McpResult *
exec_report_outcome (ExecJob *job)
{
  g_auto (Report) report = report_begin ();
  McpResult *result;

  add_exit_status (&report, job);
  add_tails (&report, job);
  if (exec_job_get_output_size (job) == 0)
    g_string_append (report.summary, "No output.\n");

  result = report_to_result (&report);
  mcp_result_set_is_error (result, mcp_command_get_exit_code (exec_job_get_command (job)) != 0);
  return result;
}

static void
set_detail (JsonObject *object, const char *key, JsonNode *value, gpointer request)
{
  mcp_request_set_failure_detail (request, key, value);
}

void
exec_report_partial_output (ExecJob *job, McpRequest *request)
{
  g_auto (Report) report = report_begin ();

  add_tails (&report, job);
  json_object_foreach_member (report.object, set_detail, request);
}

McpResult *
exec_report_job (ExecJob *job)
{
  g_auto (Report) report = report_begin ();

  add_state (&report, job);
  g_string_append_printf (report.summary, "Call %s with this job_id for its output.\n",
                          exec_job_get_reader (job));
  return report_to_result (&report);
}

McpResult *
exec_report_page (ExecJob *job, guint64 offset, gsize max_bytes)
{
  g_auto (Report) report = report_begin ();
  g_auto (ExecPage) page = { 0 };
  guint64 end = exec_spool_get_end (exec_job_get_spool (job));
  gboolean more;

  exec_spool_read (exec_job_get_spool (job), offset, max_bytes, &page);
  more = page.next_offset < end || exec_job_get_state (job) == EXEC_JOB_RUNNING;

  add_state (&report, job);
  for (guint stream = 0; stream < G_N_ELEMENTS (stream_names); stream++)
    add_output (&report, stream, page.text[stream]);

  json_object_set_boolean_member (report.object, "truncated", page.offset > offset);
  json_object_set_int_member (report.object, "offset", (gint64) page.offset);
  json_object_set_int_member (report.object, "next_offset", (gint64) page.next_offset);
  json_object_set_int_member (report.object, "total_bytes", (gint64) end);
  json_object_set_boolean_member (report.object, "more", more);

  if (page.offset > offset)
    g_string_append_printf (report.summary,
                            "Truncated: the output before offset %" G_GUINT64_FORMAT
                            " is no longer kept.\n",
                            page.offset);
  if (more)
    g_string_append_printf (report.summary,
                            "It has written %" G_GUINT64_FORMAT
                            " bytes. For more, call %s with offset %" G_GUINT64_FORMAT ".\n",
                            end, exec_job_get_reader (job), page.next_offset);
  else
    g_string_append (report.summary, "This is the end of its output.\n");

  return report_to_result (&report);
}
