/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-job-tools.h"

#include "exec-report.h"

/* A reader is answered once new output has been followed by this much silence. Answering at the
 * first byte would cost a model one call for each line of a build. */
#define SETTLE_SECONDS 2.0

/* The share of a call's remaining time that may be spent waiting. */
#define WAIT_SHARE 0.9

static const char read_schema[] =
    "{ \"type\": \"object\", \"required\": [\"job_id\"], \"additionalProperties\": false,"
    "  \"properties\": {"
    "    \"job_id\": { \"type\": \"string\" },"
    "    \"offset\": { \"type\": \"integer\", \"minimum\": 0, \"default\": 0,"
    "      \"description\": \"The next_offset of the previous page\" },"
    "    \"wait_seconds\": { \"type\": \"number\", \"minimum\": 0, \"default\": 0, \"description\":"
    "      \"Wait up to this long for the job to end, fill a page, or write and then pause\" } } }";

static const char stop_schema[] =
    "{ \"type\": \"object\", \"required\": [\"job_id\"], \"additionalProperties\": false,"
    "  \"properties\": { \"job_id\": { \"type\": \"string\" } } }";

static const char write_schema[] =
    "{ \"type\": \"object\", \"required\": [\"job_id\"], \"additionalProperties\": false,"
    "  \"properties\": {"
    "    \"job_id\": { \"type\": \"string\" },"
    "    \"text\": { \"type\": \"string\","
    "      \"description\": \"Sent exactly as it is, so end each line with a newline\" },"
    "    \"close\": { \"type\": \"boolean\", \"default\": false,"
    "      \"description\": \"Give the job end of file after the text\" } } }";

/* A request that waits for a job. It is a source so that one wake-up serves for all that ends the
 * wait: the time, a cancellation and the job's signals. */
typedef struct
{
  GSource source;
  McpRequest *request;
  ExecJob *job;
  gint64 deadline;
  guint64 offset;
  gsize page_size; /* 0 to wait for the end of the job, and report no output */
} Wait;

static gint64
seconds_from_now (double seconds)
{
  return g_get_monotonic_time () + (gint64) (CLAMP (seconds, 0, G_MAXINT) * G_USEC_PER_SEC);
}

static void
wait_update (Wait *wait)
{
  guint64 unread = wait->page_size > 0 ? exec_job_get_output_size (wait->job) - wait->offset : 0;
  gint64 ready_time = wait->deadline;

  if (exec_job_get_state (wait->job) != EXEC_JOB_RUNNING || unread > wait->page_size)
    ready_time = 0;
  else if (unread > 0)
    ready_time = seconds_from_now (SETTLE_SECONDS - exec_job_get_silence (wait->job));

  g_source_set_ready_time (&wait->source, MIN (ready_time, wait->deadline));
}

static gboolean
wait_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  Wait *wait = (Wait *) source;
  g_autoptr (McpResult) result = wait->page_size > 0
                                     ? exec_report_page (wait->job, wait->offset, wait->page_size)
                                     : exec_report_job (wait->job);

  mcp_request_return_result (wait->request, result);
  return G_SOURCE_REMOVE;
}

static void
wait_finalize (GSource *source)
{
  Wait *wait = (Wait *) source;

  g_signal_handlers_disconnect_by_data (wait->job, wait);
  g_object_unref (wait->job);
  g_object_unref (wait->request);
}

static void
wait_start (McpRequest *request, ExecJob *job, double seconds, guint64 offset, gsize page_size)
{
  static GSourceFuncs funcs = { .dispatch = wait_dispatch, .finalize = wait_finalize };
  g_autoptr (GSource) cancelled = g_cancellable_source_new (mcp_request_get_cancellable (request));
  g_autoptr (GSource) source = g_source_new (&funcs, sizeof (Wait));
  Wait *wait = (Wait *) source;

  wait->request = g_object_ref (request);
  wait->job = g_object_ref (job);
  wait->deadline =
      seconds_from_now (MIN (seconds, WAIT_SHARE * mcp_request_get_time_left (request)));
  wait->offset = offset;
  wait->page_size = page_size;

  g_signal_connect_swapped (job, "output", G_CALLBACK (wait_update), wait);
  g_signal_connect_swapped (job, "finished", G_CALLBACK (wait_update), wait);
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (source, cancelled);

  wait_update (wait);
  g_source_attach (source, g_main_context_get_thread_default ());
}

static ExecJob *
find_job (ExecJobs *jobs, McpRequest *request, GError **error)
{
  return exec_jobs_lookup (jobs, mcp_request_get_string (request, "job_id"),
                           mcp_request_get_caller (request), error);
}

static gboolean
read_job (McpRequest *request, gpointer user_data, GError **error)
{
  ExecJob *job = find_job (user_data, request, error);
  guint64 offset = mcp_request_get_int (request, "offset", G_MAXINT64);

  if (job == NULL)
    return FALSE;

  if (offset > exec_job_get_output_size (job))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "'offset' is past the end of the output, which is at %" G_GUINT64_FORMAT ".",
                   exec_job_get_output_size (job));
      return FALSE;
    }

  wait_start (request, job, mcp_request_get_double (request, "wait_seconds", 0), offset,
              mcp_command_get_max_bytes (exec_job_get_command (job)));
  return TRUE;
}

static gboolean
stop_job (McpRequest *request, gpointer user_data, GError **error)
{
  ExecJob *job = find_job (user_data, request, error);

  if (job == NULL)
    return FALSE;

  exec_job_stop (job);
  wait_start (request, job, G_MAXDOUBLE, 0, 0);
  return TRUE;
}

static gboolean
write_job (McpRequest *request, gpointer user_data, GError **error)
{
  ExecJob *job = find_job (user_data, request, error);
  const char *text = mcp_request_get_string (request, "text") ?: "";
  gboolean close = mcp_request_get_boolean (request, "close", FALSE);
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));
  g_autoptr (McpResult) result = NULL;

  if (job == NULL)
    return FALSE;

  if (*text == '\0' && !close)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "Give some 'text', or set 'close'.");
      return FALSE;
    }

  if (*text != '\0' && !mcp_command_write_input (exec_job_get_command (job), bytes, error))
    return FALSE;
  if (close)
    mcp_command_close_input (exec_job_get_command (job));

  result = exec_report_input (job, strlen (text), close);
  mcp_request_return_result (request, result);
  return TRUE;
}

gboolean
exec_add_job_tools (McpPlugin *plugin, ExecJobs *jobs, gboolean with_write, GError **error)
{
  g_autofree char *write_description =
      g_strdup_printf ("Sends text to the stdin of a running background job, as if typed. Read its "
                       "reply with %sread_job.",
                       mcp_plugin_get_prefix (plugin));
  g_autoptr (McpTool) read = mcp_tool_new (
      "read_job",
      "Returns the state of a background job and a page of its output, or the output that was cut "
      "from a command's result. While 'more' is true, call it again with next_offset.",
      read_schema);
  g_autoptr (McpTool) stop = mcp_tool_new (
      "stop_job", "Ends a background job and all its processes. Its output can still be read.",
      stop_schema);
  g_autoptr (McpTool) write = mcp_tool_new ("write_job", write_description, write_schema);

  mcp_tool_set_hints (read, MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD);
  mcp_tool_set_hints (stop, MCP_TOOL_HINTS_IDEMPOTENT | MCP_TOOL_HINTS_CLOSED_WORLD);

  return mcp_plugin_add_tool (plugin, read, read_job, jobs, NULL, error) &&
         mcp_plugin_add_tool (plugin, stop, stop_job, jobs, NULL, error) &&
         (!with_write || mcp_plugin_add_tool (plugin, write, write_job, jobs, NULL, error));
}
