/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-store-queue-private.h"

#include "runtime/mcp-error.h"
#include "server/mcp-members-private.h"
#include "server/mcp-server-state-private.h"

#define FORMAT_VERSION "1"
#define MAX_JOBS 100000
#define MAX_ATTEMPTS 100
#define MAX_OWED 10000
#define RETRY_INTERVAL G_TIME_SPAN_SECOND

struct _McpStoreQueue
{
  McpServer *server;
  McpStore *store;
  GThreadPool *pool;

  /* Jobs that insist and have failed. One at a time is tried again, to spare an ailing store. */
  GQueue owed;
  gboolean is_retrying;
  McpTimer retry;

  GMutex lock;
  GCond emptied;
  guint n_jobs;
};

typedef struct
{
  McpServer *server; /* NULL while it is owed, so that it does not keep the server alive */
  char *key;
  const McpStoreJobFuncs *funcs;
  gpointer data;
  GTree *members;
  GError *error;
  gboolean insists;
  gboolean is_retry;
} Job;

static void submit (McpStoreQueue *self, Job *job);

static Job *
job_new (const char *key, const McpStoreJobFuncs *funcs, gpointer data, gboolean insists)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ NULL, g_strdup (key), funcs, data, mcp_members_new (), .insists = insists };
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
  g_clear_object (&job->server);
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

static void
follow_up (McpStoreQueue *self, Job *job)
{
  gint64 delay = job->error != NULL ? RETRY_INTERVAL : 0;

  if (job->is_retry)
    self->is_retrying = FALSE;
  if (job->error != NULL && self->owed.length < MAX_OWED)
    g_queue_push_tail (&self->owed,
                       job_new (job->key, job->funcs, g_steal_pointer (&job->data), TRUE));

  if (self->owed.length > 0 && !self->is_retrying && !mcp_timer_is_running (&self->retry))
    mcp_timer_start (&self->retry, self->server->timers, g_get_monotonic_time () + delay,
                     retry_oldest, self);
}

static void
job_deliver (gpointer data)
{
  Job *job = data;

  if (job->funcs->done != NULL && (job->error == NULL || !job->is_retry))
    job->funcs->done (job->server, job->key, job->members, job->error, job->data);
  if (job->insists)
    follow_up (job->server->store, job);
}

static gboolean
load (const char *value, GTree *members, GError **error)
{
  g_tree_remove_all (members);
  if (value == NULL)
    return TRUE;

  mcp_members_add_text (members, value);
  if (g_strcmp0 (g_tree_lookup (members, "v"), FORMAT_VERSION) == 0)
    return g_tree_remove (members, "v");

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                       "The stored record is damaged, or from a newer version of mcp-glib");
  return FALSE;
}

static char *
dump (GTree *members)
{
  GString *value = g_string_new ("{\"v\":" FORMAT_VERSION);

  mcp_members_write_inner (members, value);
  return g_string_free (g_string_append_c (value, '}'), FALSE);
}

static gboolean
attempt (McpStore *store, Job *job, gboolean *finished, GError **error)
{
  McpStoreClass *klass = MCP_STORE_GET_CLASS (store);
  g_autofree char *old_value = NULL;
  g_autofree char *new_value = NULL;
  McpStoreAction action;
  McpRecord record;

  if (!klass->get (store, job->key, &record, error))
    return FALSE;

  old_value = record.value;
  if (!load (old_value, job->members, error))
    return FALSE;

  action = job->funcs->edit (job->members, &record, job->data);
  *finished = action == MCP_STORE_KEEP;
  if (*finished)
    return TRUE;

  record.value = new_value = action == MCP_STORE_WRITE ? dump (job->members) : NULL;
  return klass->swap (store, job->key, &record, finished, error);
}

static void
run_job (gpointer data, gpointer user_data)
{
  McpStoreQueue *self = user_data;
  Job *job = data;
  gboolean finished = FALSE;

  for (guint i = 0; !finished && job->error == NULL; i++)
    {
      if (i < MAX_ATTEMPTS)
        attempt (self->store, job, &finished, &job->error);
      else
        job->error = g_error_new_literal (MCP_ERROR, MCP_ERROR_OVERLOADED,
                                          "Other processes keep changing the same record");
    }

  g_mutex_lock (&self->lock);
  self->n_jobs--;
  g_cond_signal (&self->emptied);
  g_mutex_unlock (&self->lock);

  mcp_context_queue_post (job->server->context_queue, job_deliver, job, job_free);
}

McpStoreQueue *
mcp_store_queue_new (McpServer *server)
{
  McpStoreQueue *self = g_new0 (McpStoreQueue, 1);

  self->server = server;
  g_mutex_init (&self->lock);
  g_cond_init (&self->emptied);
  return self;
}

/* Each job under way holds the server, so there is none left by now, and the wait is only for the
 * thread to finish handing over the last. */
void
mcp_store_queue_free (McpStoreQueue *self)
{
  if (self->pool != NULL)
    g_thread_pool_free (self->pool, FALSE, TRUE);
  mcp_timer_stop (&self->retry);
  g_queue_clear_full (&self->owed, job_free);
  g_clear_object (&self->store);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->emptied);
  g_free (self);
}

static void
submit (McpStoreQueue *self, Job *job)
{
  gboolean has_room;

  job->server = g_object_ref (self->server);

  if (self->store == NULL)
    self->store = mcp_memory_store_new ();
  if (self->pool == NULL)
    self->pool = g_thread_pool_new (run_job, self, 1, FALSE, NULL);

  g_mutex_lock (&self->lock);
  has_room = self->n_jobs < MAX_JOBS;
  self->n_jobs += has_room ? 1 : 0;
  g_mutex_unlock (&self->lock);

  if (has_room)
    {
      g_thread_pool_push (self->pool, job, NULL);
    }
  else
    {
      job->error = g_error_new (MCP_ERROR, MCP_ERROR_OVERLOADED,
                                "The store is %d changes behind, which is its limit", MAX_JOBS);
      mcp_context_queue_post (self->server->context_queue, job_deliver, job, job_free);
    }
}

void
mcp_store_queue_push (McpStoreQueue *self,
                      const char *key,
                      const McpStoreJobFuncs *funcs,
                      gpointer data)
{
  submit (self, job_new (key, funcs, data, FALSE));
}

void
mcp_store_queue_insist (McpStoreQueue *self,
                        const char *key,
                        const McpStoreJobFuncs *funcs,
                        gpointer data)
{
  submit (self, job_new (key, funcs, data, TRUE));
}

void
mcp_store_queue_flush (McpStoreQueue *self, double seconds)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 limit = g_get_monotonic_time () + mcp_seconds_to_span (seconds);

  while (self->n_jobs > 0 && g_cond_wait_until (&self->emptied, &self->lock, limit))
    continue;
}

guint
mcp_store_queue_get_length (McpStoreQueue *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->n_jobs;
}

gboolean
mcp_store_queue_is_shared (McpStoreQueue *self)
{
  return self->store != NULL && MCP_STORE_GET_CLASS (self->store)->shared;
}

void
mcp_server_set_store (McpServer *self, McpStore *store)
{
  g_return_if_fail (self->store->pool == NULL);

  g_set_object (&self->store->store, store);
}

char *
mcp_store_make_key (const char *kind, const char *caller, const char *scope, const char *name)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *digest = NULL;

  if (caller != NULL)
    mcp_member_write_string (text, "caller", caller);
  mcp_member_write_string (text, scope, name);

  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
  return g_strconcat (kind, "/", digest, NULL);
}
