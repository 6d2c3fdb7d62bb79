/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-store-queue-private.h"

#include "runtime/mcp-error.h"
#include "server/mcp-text-map-private.h"
#include "json/mcp-json-writer-private.h"

#define FORMAT_VERSION "1"
#define MAX_JOBS 100000
/* Enough for a store to commit in large groups, and few enough for one turn of the loop. */
#define MAX_RUNNING 256
#define MAX_ATTEMPTS 100
#define MAX_OWED 10000
#define RETRY_INTERVAL G_TIME_SPAN_SECOND

struct _McpStoreQueue
{
  gpointer owner;
  GMainContext *context;
  McpTimerQueue *timers;
  McpStore *store;  /* the one that was given, or NULL */
  McpStore *in_use; /* from the first job on */

  GHashTable *last_jobs; /* key → the last of its jobs, which waits for those before it */
  GQueue ready;          /* the first jobs of their keys, which wait for room */
  guint n_running;
  guint n_jobs;

  /* Jobs that have failed and are to be retried. One at a time is tried again, to spare an ailing
   * store. */
  GQueue owed;
  gboolean is_retrying;
  McpTimer retry;
};

typedef struct _Job Job;

struct _Job
{
  McpStoreQueue *queue;
  gpointer owner; /* NULL while it is owed, so that it does not keep the owner alive */
  Job *next;      /* for the same key */
  char *key;
  const McpStoreJobFuncs *funcs;
  gpointer data;
  GTree *members;
  GError *error;
  guint n_attempts;
  McpStoreRetry retry;
  gboolean is_retry;
};

static void attempt (Job *job);
static void submit (McpStoreQueue *self, Job *job);

static Job *
job_new (const char *key, const McpStoreJobFuncs *funcs, gpointer data, McpStoreRetry retry)
{
  Job *job = g_new0 (Job, 1);

  job->key = g_strdup (key);
  job->funcs = funcs;
  job->data = data;
  job->members = mcp_text_map_new ();
  job->retry = retry;
  return job;
}

static void
job_free (gpointer data)
{
  Job *job = data;

  if (job->funcs->destroy != NULL && job->data != NULL)
    job->funcs->destroy (job->data);
  g_tree_unref (job->members);
  g_clear_error (&job->error);
  g_free (job->key);
  g_clear_object (&job->owner);
  g_free (job);
}

static void
retry_oldest (gpointer data)
{
  McpStoreQueue *self = data;
  Job *job = g_queue_pop_head (&self->owed);

  self->is_retrying = job->is_retry = TRUE;
  submit (self, job);
}

static gboolean
is_owed (Job *job)
{
  if (job->error == NULL || job->queue->owed.length >= MAX_OWED)
    return FALSE;

  return job->retry == MCP_STORE_RETRY_ALWAYS ||
         (job->retry == MCP_STORE_RETRY_WHILE_AWAY &&
          g_error_matches (job->error, MCP_ERROR, MCP_ERROR_OVERLOADED));
}

static void
deliver (Job *job)
{
  McpStoreQueue *self = job->queue;
  gint64 delay = job->error != NULL ? RETRY_INTERVAL : 0;
  gboolean owed = is_owed (job);

  if (job->funcs->done != NULL &&
      (!owed || (job->retry == MCP_STORE_RETRY_ALWAYS && !job->is_retry)))
    job->funcs->done (job->key, job->members, job->error, job->data);

  if (job->is_retry)
    self->is_retrying = FALSE;
  if (owed)
    g_queue_push_tail (&self->owed,
                       job_new (job->key, job->funcs, g_steal_pointer (&job->data), job->retry));
  if (self->owed.length > 0 && !self->is_retrying && !mcp_timer_is_running (&self->retry))
    mcp_timer_start (&self->retry, self->timers, g_get_monotonic_time () + delay, retry_oldest,
                     self);

  job_free (job);
}

static gboolean
load (const char *value, GTree *members, GError **error)
{
  g_tree_remove_all (members);
  if (value == NULL)
    return TRUE;

  mcp_text_map_add_text (members, value);
  if (g_strcmp0 (g_tree_lookup (members, "v"), FORMAT_VERSION) == 0)
    return g_tree_remove (members, "v");

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                       "The stored record is damaged, or from a newer version of mcp-glib");
  return FALSE;
}

static char *
dump (GTree *members)
{
  GString *value = g_string_new (NULL);

  mcp_json_begin_object (value, NULL);
  mcp_json_add_raw (value, "v", FORMAT_VERSION);
  mcp_text_map_write_members (members, value);
  mcp_json_end_object (value);
  return g_string_free (value, FALSE);
}

static void
start_ready (McpStoreQueue *self)
{
  while (self->n_running < MAX_RUNNING && self->ready.length > 0)
    {
      self->n_running++;
      attempt (g_queue_pop_head (&self->ready));
    }
}

static void
finish (Job *job)
{
  McpStoreQueue *self = job->queue;

  if (job->next != NULL)
    g_queue_push_tail (&self->ready, job->next);
  else
    g_hash_table_remove (self->last_jobs, job->key);

  self->n_running--;
  self->n_jobs--;
  start_ready (self);
  deliver (job);
}

static void
on_swapped (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;
  gboolean swapped = mcp_store_swap_finish (result, &job->error);

  if (!swapped && job->error == NULL && ++job->n_attempts == MAX_ATTEMPTS)
    g_set_error_literal (&job->error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                         "Other processes keep changing the same record");

  if (swapped || job->error != NULL)
    finish (job);
  else
    attempt (job);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;
  g_autoptr (McpRecord) record = mcp_store_read_finish (result, &job->error);
  McpStoreAction action = MCP_STORE_KEEP;

  if (record != NULL && load (record->value, job->members, &job->error))
    action = job->funcs->edit (job->members, record, job->data);

  if (action == MCP_STORE_KEEP)
    {
      finish (job);
      return;
    }

  g_free (record->value);
  record->value = action == MCP_STORE_WRITE ? dump (job->members) : NULL;
  mcp_store_swap_async (job->queue->in_use, job->key, record, on_swapped, job);
}

static void
attempt (Job *job)
{
  McpStoreQueue *self = job->queue;

  g_main_context_push_thread_default (self->context);
  mcp_store_read_async (self->in_use, job->key, on_read, job);
  g_main_context_pop_thread_default (self->context);
}

static void
on_refused (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = user_data;

  g_task_propagate_boolean (G_TASK (result), &job->error);
  deliver (job);
}

static void
refuse (McpStoreQueue *self, Job *job)
{
  g_main_context_push_thread_default (self->context);
  g_task_report_new_error (NULL, on_refused, job, refuse, MCP_ERROR, MCP_ERROR_OVERLOADED,
                           "The store is %d changes behind, which is its limit", MAX_JOBS);
  g_main_context_pop_thread_default (self->context);
}

static void
submit (McpStoreQueue *self, Job *job)
{
  Job *last = g_hash_table_lookup (self->last_jobs, job->key);

  job->queue = self;
  job->owner = g_object_ref (self->owner);

  if (self->n_jobs == MAX_JOBS)
    {
      refuse (self, job);
      return;
    }

  if (self->in_use == NULL)
    self->in_use = self->store != NULL ? g_object_ref (self->store) : mcp_memory_store_new ();

  if (last != NULL)
    last->next = job;
  else
    g_queue_push_tail (&self->ready, job);

  g_hash_table_replace (self->last_jobs, job->key, job);
  self->n_jobs++;
  start_ready (self);
}

McpStoreQueue *
mcp_store_queue_new (gpointer owner, GMainContext *context, McpTimerQueue *timers)
{
  McpStoreQueue *self = g_new0 (McpStoreQueue, 1);

  self->owner = owner;
  self->context = context;
  self->timers = timers;
  self->last_jobs = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

/* Each job under way holds the owner, so there is none left by now. */
void
mcp_store_queue_free (McpStoreQueue *self)
{
  mcp_timer_stop (&self->retry);
  g_queue_clear_full (&self->owed, job_free);
  g_hash_table_unref (self->last_jobs);
  g_clear_object (&self->in_use);
  g_clear_object (&self->store);
  g_free (self);
}

gboolean
mcp_store_queue_set_store (McpStoreQueue *self, McpStore *store)
{
  if (self->in_use != NULL)
    return FALSE;

  g_set_object (&self->store, store);
  return TRUE;
}

McpStore *
mcp_store_queue_get_store (McpStoreQueue *self)
{
  return self->store;
}

void
mcp_store_queue_push (McpStoreQueue *self,
                      const char *key,
                      McpStoreRetry retry,
                      const McpStoreJobFuncs *funcs,
                      gpointer data)
{
  submit (self, job_new (key, funcs, data, retry));
}

static void
wake_up (gpointer data)
{
}

void
mcp_store_queue_flush (McpStoreQueue *self, double seconds)
{
  McpTimer limit = { NULL };

  mcp_timer_start (&limit, self->timers, g_get_monotonic_time () + mcp_seconds_to_span (seconds),
                   wake_up, NULL);
  while (self->n_jobs > 0 && mcp_timer_is_running (&limit))
    g_main_context_iteration (self->context, TRUE);
  mcp_timer_stop (&limit);
}

guint
mcp_store_queue_get_length (McpStoreQueue *self)
{
  return self->n_jobs;
}

gboolean
mcp_store_queue_is_shared (McpStoreQueue *self)
{
  return self->store != NULL && mcp_store_get_shared (self->store);
}

char *
mcp_store_make_key (const char *kind, const char *caller, const char *scope, const char *name)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *digest = NULL;

  if (caller != NULL)
    mcp_json_add_string (text, "caller", caller);
  mcp_json_add_string (text, scope, name);

  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
  return g_strconcat (kind, "/", digest, NULL);
}
