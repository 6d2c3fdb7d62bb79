/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-postgres-store.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <gmodule.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "postgres-connection.h"
#include "runtime/mcp-context-queue-private.h"
#include "server-postgres-table.h"

/* One thread keeps the connection up. All the operations that came while it ran the last
 * transaction go into the next. While there is no connection, each fails at once. */

#define PURGE_INTERVAL (10 * G_TIME_SPAN_SECOND)
#define FIRST_RETRY_SECONDS 0.1
#define LONGEST_RETRY_SECONDS 1.0
/* Changes are announced, so looking is only for the deaths of other servers. */
#define POLL_SECONDS 5.0

#define POSTGRES_TYPE_STORE (postgres_store_get_type ())

G_DECLARE_FINAL_TYPE (PostgresStore, postgres_store, POSTGRES, STORE, McpStore)

struct _PostgresStore
{
  McpStore parent_instance;

  McpContextQueue *to_server;
  GThread *thread;
  int wake_fd;

  GMutex lock;
  GArray *jobs;
  gboolean is_ending;

  /* The thread's own. */
  PostgresTable *table;
  guint n_failures;
  gint64 next_chore; /* connecting, or else purging */

  /* The server's own. */
  char *absence; /* why there is no connection, or NULL */
};

G_DEFINE_FINAL_TYPE (PostgresStore, postgres_store, MCP_TYPE_STORE)

/* What the thread tells the server. It cannot outlive the store, which owns the queue. */
typedef struct
{
  PostgresStore *store;
  char *absence;
  GPtrArray *changed_keys;
} News;

static void
news_free (gpointer data)
{
  News *news = data;

  g_clear_pointer (&news->changed_keys, g_ptr_array_unref);
  g_free (news->absence);
  g_free (news);
}

static void
post (PostgresStore *self, McpContextQueueFunc func, const char *absence, GPtrArray *changed_keys)
{
  News news = { self, g_strdup (absence), changed_keys };

  mcp_context_queue_post (self->to_server, func, g_memdup2 (&news, sizeof news), news_free);
}

static void
announce_connection (gpointer data)
{
  News *news = data;
  PostgresStore *self = news->store;

  if (g_strcmp0 (self->absence, news->absence) == 0)
    return;

  if (news->absence != NULL)
    g_message (_ ("The store is away, so tasks and idempotency keys are refused: %s"),
               news->absence);
  else
    g_message (_ ("The store is back"));

  g_free (self->absence);
  self->absence = g_steal_pointer (&news->absence);
  mcp_store_set_available (MCP_STORE (self), self->absence == NULL);
}

static void
announce_changes (gpointer data)
{
  News *news = data;

  for (guint i = 0; i < news->changed_keys->len; i++)
    mcp_store_emit_changed (MCP_STORE (news->store), g_ptr_array_index (news->changed_keys, i));
}

static void
job_clear (gpointer data)
{
  g_object_unref (((PostgresJob *) data)->operation);
}

static GArray *
jobs_new (void)
{
  GArray *jobs = g_array_new (FALSE, FALSE, sizeof (PostgresJob));

  g_array_set_clear_func (jobs, job_clear);
  return jobs;
}

/* NULL if the thread is to end. */
static GArray *
take_jobs (PostgresStore *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GArray *jobs = self->jobs;

  if (self->is_ending)
    return NULL;

  self->jobs = jobs_new ();
  return jobs;
}

/* The cause is for the log: a client has no business knowing the database's address. */
static void
refuse (McpStoreOperation *operation)
{
  g_autoptr (GError) error =
      g_error_new_literal (MCP_ERROR, MCP_ERROR_OVERLOADED,
                           "The database that keeps tasks and idempotency keys is not available");

  mcp_store_operation_return_error (operation, error);
}

static gboolean
do_chore (PostgresStore *self, GError **error)
{
  if (g_get_monotonic_time () < self->next_chore)
    return TRUE;

  self->next_chore = g_get_monotonic_time () + PURGE_INTERVAL;
  if (postgres_table_get_fd (self->table) >= 0)
    return postgres_table_purge (self->table, error);
  if (!postgres_table_connect (self->table, error))
    return FALSE;

  self->n_failures = 0;
  post (self, announce_connection, NULL, NULL);
  return TRUE;
}

static gboolean
pass_changes_on (PostgresStore *self, GError **error)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);

  if (!postgres_table_take_changes (self->table, keys, error))
    return FALSE;

  if (keys->len > 0)
    post (self, announce_changes, NULL, g_steal_pointer (&keys));
  return TRUE;
}

static void
take_turn (PostgresStore *self, GArray *jobs)
{
  g_autoptr (GError) error = NULL;
  gboolean is_served = do_chore (self, &error) && postgres_table_get_fd (self->table) >= 0 &&
                       (jobs->len == 0 || postgres_table_run (self->table, jobs, &error));

  if (is_served)
    pass_changes_on (self, &error);

  if (error != NULL)
    {
      double delay = mcp_back_off (self->n_failures++, FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS);

      self->next_chore = g_get_monotonic_time () + (gint64) (delay * G_USEC_PER_SEC);
      post (self, announce_connection, error->message, NULL);
    }

  for (guint i = 0; !is_served && i < jobs->len; i++)
    refuse (g_array_index (jobs, PostgresJob, i).operation);
}

static void
wait_for_work (PostgresStore *self)
{
  GPollFD fds[] = { { self->wake_fd, G_IO_IN }, { postgres_table_get_fd (self->table), G_IO_IN } };
  gint64 left = MAX (self->next_chore - g_get_monotonic_time (), 0);
  eventfd_t count;

  g_poll (fds, G_N_ELEMENTS (fds), (int) (left / G_TIME_SPAN_MILLISECOND) + 1);
  eventfd_read (self->wake_fd, &count);
}

static gpointer
work (gpointer data)
{
  PostgresStore *self = data;
  GArray *jobs;

  while ((jobs = take_jobs (self)) != NULL)
    {
      take_turn (self, jobs);
      g_array_unref (jobs);
      wait_for_work (self);
    }

  return NULL;
}

static gboolean
push (PostgresStore *self, McpStoreOperation *operation, gboolean is_swap)
{
  g_autoptr (GMutexLocker) locker = NULL;
  PostgresJob job = { operation, is_swap };

  /* It need not wait for an attempt to connect. */
  if (self->absence != NULL)
    {
      refuse (operation);
      return TRUE;
    }

  locker = g_mutex_locker_new (&self->lock);
  g_object_ref (operation);
  g_array_append_val (self->jobs, job);
  if (self->jobs->len == 1)
    eventfd_write (self->wake_fd, 1);
  return TRUE;
}

static gboolean
postgres_store_read (McpStore *store, McpStoreOperation *operation, GError **error)
{
  return push (POSTGRES_STORE (store), operation, FALSE);
}

static gboolean
postgres_store_swap (McpStore *store, McpStoreOperation *operation, GError **error)
{
  return push (POSTGRES_STORE (store), operation, TRUE);
}

static void
postgres_store_finalize (GObject *object)
{
  PostgresStore *self = POSTGRES_STORE (object);

  if (self->thread != NULL)
    {
      g_mutex_lock (&self->lock);
      self->is_ending = TRUE;
      g_mutex_unlock (&self->lock);
      eventfd_write (self->wake_fd, 1);
      g_thread_join (self->thread);
    }

  if (self->wake_fd >= 0)
    close (self->wake_fd);
  g_clear_pointer (&self->table, postgres_table_free);
  mcp_context_queue_free (self->to_server);
  g_array_unref (self->jobs);
  g_mutex_clear (&self->lock);
  g_free (self->absence);

  G_OBJECT_CLASS (postgres_store_parent_class)->finalize (object);
}

static void
postgres_store_class_init (PostgresStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = postgres_store_finalize;
  MCP_STORE_CLASS (klass)->read = postgres_store_read;
  MCP_STORE_CLASS (klass)->swap = postgres_store_swap;
}

static void
postgres_store_init (PostgresStore *self)
{
  g_autoptr (GMainContext) context = g_main_context_ref_thread_default ();

  self->to_server = mcp_context_queue_new (context);
  self->jobs = jobs_new ();
  self->wake_fd = -1;
  g_mutex_init (&self->lock);
}

static McpStore *
postgres_store_new (const char *url, GError **error)
{
  g_autoptr (PostgresStore) self = NULL;

  if (!postgres_check_url (url, error))
    return NULL;

  self = g_object_new (POSTGRES_TYPE_STORE, "shared", TRUE, "poll-interval", POLL_SECONDS, NULL);
  self->table = postgres_table_new (url);
  self->wake_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (self->wake_fd < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return NULL;
    }

  self->thread = g_thread_try_new ("store", work, self, error);
  return self->thread != NULL ? MCP_STORE (g_steal_pointer (&self)) : NULL;
}

G_MODULE_EXPORT
const PostgresPart mcp_glib_server_postgres_part = { PACKAGE_VERSION, postgres_store_new };
