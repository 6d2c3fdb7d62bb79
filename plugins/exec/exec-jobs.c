/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-jobs.h"

/* Finished jobs together hold at most this many full spools. */
#define KEPT_SPOOLS 4

struct _ExecJobs
{
  McpPlugin *plugin;
  GPtrArray *entries; /* oldest first */
  guint max_jobs;
  ExecJobOptions options;
  GTimeSpan expiry;
  gboolean unloading;
};

typedef struct
{
  ExecJobs *jobs;
  ExecJob *job;
  char *caller;
  gboolean background;
  GSource *expiry; /* NULL until the job has finished */
} Entry;

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  if (entry->expiry != NULL)
    g_source_destroy (entry->expiry);
  g_clear_pointer (&entry->expiry, g_source_unref);
  g_signal_handlers_disconnect_by_data (entry->job, entry);
  g_object_unref (entry->job);
  g_free (entry->caller);
  g_free (entry);
}

static gboolean
on_expired (gpointer user_data)
{
  Entry *entry = user_data;

  g_ptr_array_remove (entry->jobs->entries, entry);
  return G_SOURCE_REMOVE;
}

/* The rest of a cut result is given up before the only report of a background job. */
static Entry *
find_surplus (ExecJobs *self, const Entry *spared)
{
  Entry *victim = NULL;
  guint64 size = 0;
  guint count = 0;

  for (guint i = 0; i < self->entries->len; i++)
    {
      Entry *entry = g_ptr_array_index (self->entries, i);

      if (entry->expiry == NULL)
        continue;

      count++;
      size += exec_spool_get_size (exec_job_get_spool (entry->job));
      if (entry != spared && (victim == NULL || (victim->background && !entry->background)))
        victim = entry;
    }

  return count > self->max_jobs || size / KEPT_SPOOLS > self->options.spool_bytes ? victim : NULL;
}

static gboolean
was_cut (ExecJob *job, McpCommandStream stream)
{
  guint64 dropped_bytes, dropped_lines;
  g_autoptr (GBytes) head = NULL;

  g_bytes_unref (mcp_command_dup_excerpt (exec_job_get_command (job), stream, &head, &dropped_bytes,
                                          &dropped_lines));
  return dropped_bytes > 0;
}

static gboolean
is_worth_keeping (const Entry *entry)
{
  if (exec_job_get_spool (entry->job) == NULL ||
      exec_job_get_state (entry->job) == EXEC_JOB_NOT_STARTED)
    return FALSE;

  return entry->background || was_cut (entry->job, MCP_COMMAND_STREAM_STDOUT) ||
         was_cut (entry->job, MCP_COMMAND_STREAM_STDERR);
}

static void
keep (ExecJobs *self, Entry *entry)
{
  Entry *surplus;

  entry->expiry = g_timeout_source_new ((guint) (self->expiry / G_TIME_SPAN_MILLISECOND));
  g_source_set_callback (entry->expiry, on_expired, entry, NULL);
  g_source_attach (entry->expiry, g_main_context_get_thread_default ());

  while ((surplus = find_surplus (self, entry)) != NULL)
    g_ptr_array_remove (self->entries, surplus);
}

static void
on_finished (ExecJob *job, gpointer user_data)
{
  Entry *entry = user_data;
  ExecJobs *self = entry->jobs;

  if (!self->unloading && is_worth_keeping (entry))
    keep (self, entry);
  else
    g_ptr_array_remove (self->entries, entry);

  if (self->unloading && self->entries->len == 0)
    {
      g_autoptr (McpPlugin) plugin = self->plugin;

      mcp_plugin_finish_unload (plugin);
    }
}

static void
on_unload (McpPlugin *plugin, gpointer user_data)
{
  ExecJobs *self = user_data;

  self->unloading = TRUE;

  for (guint i = self->entries->len; i-- > 0;)
    {
      Entry *entry = g_ptr_array_index (self->entries, i);

      if (entry->expiry != NULL)
        g_ptr_array_remove_index (self->entries, i);
      else
        exec_job_stop (entry->job);
    }

  if (self->entries->len > 0)
    mcp_plugin_defer_unload (g_object_ref (plugin));
}

ExecJobs *
exec_jobs_new (McpPlugin *plugin, gboolean pageable)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  ExecJobs *self = g_new0 (ExecJobs, 1);

  self->plugin = plugin;
  self->entries = g_ptr_array_new_with_free_func (entry_free);
  self->max_jobs = (guint) json_object_get_int_member (settings, "max_jobs");
  self->options = (ExecJobOptions){
    .spool_bytes = pageable ? json_object_get_int_member (settings, "max_spool_bytes") : 0,
    .prefix = mcp_plugin_get_prefix (plugin),
    .label = mcp_json_object_get_string (settings, "encoding"),
  };
  self->expiry =
      (GTimeSpan) (json_object_get_double_member (settings, "job_expiry") * G_TIME_SPAN_SECOND);

  g_signal_connect (plugin, "unload", G_CALLBACK (on_unload), self);
  return self;
}

void
exec_jobs_free (ExecJobs *self)
{
  g_ptr_array_unref (self->entries);
  g_free (self);
}

static guint
count_running_in_background (ExecJobs *self)
{
  guint count = 0;

  for (guint i = 0; i < self->entries->len; i++)
    {
      Entry *entry = g_ptr_array_index (self->entries, i);

      count += entry->background && entry->expiry == NULL;
    }

  return count;
}

ExecJob *
exec_jobs_start (ExecJobs *self,
                 McpCommand *command,
                 const char *caller,
                 gboolean background,
                 GError **error)
{
  Entry *entry;

  if (background && count_running_in_background (self) >= self->max_jobs)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                   "The command was not started: the limit of %u background jobs (max_jobs) is "
                   "reached. Wait for one with %sread_job, or end one with %sstop_job.",
                   self->max_jobs, self->options.prefix, self->options.prefix);
      return NULL;
    }

  entry = g_new0 (Entry, 1);
  entry->jobs = self;
  entry->job = exec_job_start (command, &self->options);
  entry->caller = g_strdup (caller);
  entry->background = background;
  g_ptr_array_add (self->entries, entry);

  g_signal_connect (entry->job, "finished", G_CALLBACK (on_finished), entry);
  return entry->job;
}

ExecJob *
exec_jobs_lookup (ExecJobs *self, const char *id, const char *caller, GError **error)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      Entry *entry = g_ptr_array_index (self->entries, i);

      if (g_strcmp0 (exec_job_get_id (entry->job), id) != 0 ||
          g_strcmp0 (entry->caller, caller) != 0)
        continue;

      if (entry->expiry != NULL)
        g_source_set_ready_time (entry->expiry, g_get_monotonic_time () + self->expiry);
      return entry->job;
    }

  g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
               "There is no such job. A finished job is forgotten %s s after it was last read, or "
               "when newer ones need the room; all jobs end when the server restarts or the plugin "
               "is reloaded.",
               EXEC_FORMAT_SECONDS ((double) self->expiry / G_TIME_SPAN_SECOND));
  return NULL;
}
