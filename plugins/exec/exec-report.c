/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-report.h"

#include "text-encoding.h"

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
                          "%s is truncated: %" G_GUINT64_FORMAT " bytes (%" G_GUINT64_FORMAT
                          " lines) were left out.\n",
                          stream_names[stream], bytes, lines);
}

static void
add_encoding (Report *report, McpCommandStream stream, const char *encoding)
{
  g_autofree char *key = g_strconcat (stream_names[stream], "_encoding", NULL);

  json_object_set_string_member (report->object, key, encoding);
  g_string_append_printf (report->summary, "%s was read as %s.\n", stream_names[stream], encoding);
}

/* Returns whether something was left out. */
static gboolean
add_excerpt (Report *report, ExecJob *job, McpCommandStream stream)
{
  guint64 bytes, lines;
  g_autoptr (GBytes) head = NULL;
  g_autoptr (GBytes) tail =
      mcp_command_dup_excerpt (exec_job_get_command (job), stream, &head, &bytes, &lines);
  g_autoptr (GString) raw = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *found = NULL;
  gsize head_size = g_bytes_get_size (head);
  const char *encoding;
  gsize start;

  g_string_append_len (raw, g_bytes_get_data (head, NULL), (gssize) head_size);
  g_string_append_len (raw, g_bytes_get_data (tail, NULL), (gssize) g_bytes_get_size (tail));
  found = text_find_encoding (raw->str, raw->len, exec_job_get_label (job));
  encoding = found != NULL ? found : "UTF-8";
  start = text_measure_mark (encoding, raw->str, raw->len);

  if (head_size > start)
    {
      text_append_decoded (text, encoding, raw->str + start, head_size - start, TRUE);
      g_string_append_printf (text, "%s[… %" G_GUINT64_FORMAT " bytes left out …]\n",
                              g_str_has_suffix (text->str, "\n") ? "" : "\n", bytes);
    }

  /* The tail may begin inside a code unit. */
  start = MAX (start, head_size + -(head_size + bytes) % text_get_unit_size (encoding));
  if (raw->len > start)
    text_append_decoded (text, encoding, raw->str + start, raw->len - start, FALSE);

  add_output (report, stream, text->str);
  if (!g_str_equal (encoding, "UTF-8") && raw->len > 0)
    add_encoding (report, stream, encoding);
  if (bytes > 0)
    add_dropped (report, stream, bytes, lines);
  return bytes > 0;
}

static void
add_excerpts (Report *report, ExecJob *job)
{
  gboolean truncated = FALSE;

  for (guint stream = 0; stream < G_N_ELEMENTS (stream_names); stream++)
    truncated |= add_excerpt (report, job, stream);

  json_object_set_boolean_member (report->object, "truncated", truncated);

  if (truncated && exec_job_get_spool (job) != NULL)
    {
      json_object_set_string_member (report->object, "job_id", exec_job_get_id (job));
      g_string_append_printf (report->summary,
                              "To see all of it, call %sread_job with job_id %s.\n",
                              exec_job_get_prefix (job), exec_job_get_id (job));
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

  add_exit_status (&report, job);
  add_excerpts (&report, job);
  if (exec_job_get_output_size (job) == 0)
    g_string_append (report.summary, "No output.\n");

  return report_to_result (&report);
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

  add_excerpts (&report, job);
  json_object_foreach_member (report.object, set_detail, request);
}

McpResult *
exec_report_job (ExecJob *job)
{
  g_auto (Report) report = report_begin ();

  add_state (&report, job);
  g_string_append_printf (report.summary, "Call %sread_job with this job_id for its output.\n",
                          exec_job_get_prefix (job));
  return report_to_result (&report);
}

McpResult *
exec_report_input (ExecJob *job, gsize size, gboolean closed)
{
  g_auto (Report) report = report_begin ();
  guint64 end = exec_job_get_output_size (job);

  add_state (&report, job);
  json_object_set_int_member (report.object, "written_bytes", (gint64) size);
  json_object_set_int_member (report.object, "total_bytes", (gint64) end);
  g_string_append_printf (report.summary,
                          "Wrote %" G_GSIZE_FORMAT " bytes%s. For what it writes from now on, call "
                          "%sread_job with offset %" G_GUINT64_FORMAT " and wait_seconds.\n",
                          size, closed ? " and closed its input" : "", exec_job_get_prefix (job),
                          end);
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
                            " bytes. For more, call %sread_job with offset %" G_GUINT64_FORMAT
                            ".\n",
                            end, exec_job_get_prefix (job), page.next_offset);
  else
    g_string_append (report.summary, "This is the end of its output.\n");

  return report_to_result (&report);
}
