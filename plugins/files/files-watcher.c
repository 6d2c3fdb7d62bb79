/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* This uses inotify itself. GFileMonitor looks a path up while it holds a lock that all monitors
 * share, and later on the thread that delivers signals, so one dead mount would stop the server. */

#include "config.h"

#include "files-watcher.h"

#include "files-entry.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/inotify.h>

#define NAME_EVENTS (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
#define EVENTS (NAME_EVENTS | IN_MODIFY | IN_DELETE_SELF | IN_MOVE_SELF | IN_DONT_FOLLOW)
#define MAX_LOOKUPS 8
#define MAX_MISSED 16
/* The kernel has dropped events. */
#define OVERFLOW_KEY "-1"
/* Events are gathered for this long, so that a file that is being written is no flood. */
#define GATHER_MS 100

/* Belongs to its plugin. */
typedef struct
{
  const FilesSettings *settings;
  int inotify;
  GSource *events;
  GSource *gathering;
  GHashTable *gathered;    /* the keys of events; see add_event() */
  GHashTable *descriptors; /* the watches that the kernel has */
  GHashTable *targets;     /* subscribed URI → Target */
  GHashTable *waiting;     /* URI → Lookup */
  GPtrArray *running;      /* Lookup */
} Watcher;

/* Where the events of a URI come from. */
typedef struct
{
  int itself; /* or -1 */
  int folder; /* the nearest above it that exists, or -1 */
  char *name; /* in that folder, on the way to it */
} Target;

/* Finds a Target, on a thread. */
typedef struct
{
  Watcher *watcher;
  char *uri;
  gint64 since; /* by the clock of files */
  gboolean changed;
  Target target;
  GPtrArray *missed; /* the events that were dealt with while it ran; main context only */
} Lookup;

static void start_lookups (Watcher *self);
static gboolean on_gathered (gpointer data);

static gint64
to_nanoseconds (const struct timespec *time)
{
  return (gint64) time->tv_sec * 1000000000 + time->tv_nsec;
}

static gint64
get_file_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_REALTIME_COARSE, &now);
  return to_nanoseconds (&now);
}

static void
target_free (gpointer data)
{
  Target *target = data;

  g_free (target->name);
  g_free (target);
}

static void
lookup_free (gpointer data)
{
  Lookup *lookup = data;

  g_free (lookup->target.name);
  g_free (lookup->uri);
  g_ptr_array_unref (lookup->missed);
  g_free (lookup);
}

static void
notify (Watcher *self, const char *uri)
{
  mcp_server_notify_resource_updated (mcp_plugin_get_server (self->settings->plugin), uri);
}

static void
look_up_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Lookup *lookup = data;
  Target *target = &lookup->target;
  g_autoptr (FilesPolicy) policy = files_policy_new (lookup->watcher->settings);
  g_autoptr (FilesEntry) entry = files_entry_new (policy, lookup->uri, FILES_ENTRY_READ, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  struct stat info;
  int code = 0;

  /* Even that a file changes is not ours to tell if it may not be read. */
  if (entry == NULL || (!files_entry_find (entry, &info, &error) &&
                        !g_error_matches (error, MCP_ERROR, MCP_ERROR_NOT_FOUND)))
    {
      g_task_return_int (task, 0);
      return;
    }

  path = g_strdup (files_entry_get_real_path (entry));
  while (target->folder < 0 && *path != '\0' && (code == 0 || code == ENOENT || code == ENOTDIR))
    {
      char *slash = strrchr (path, '/');

      g_free (target->name);
      target->name = g_strdup (slash + 1);
      *slash = '\0';
      target->folder =
          inotify_add_watch (lookup->watcher->inotify, slash > path ? path : "/", EVENTS);
      code = target->folder < 0 ? errno : 0;
    }

  target->itself =
      inotify_add_watch (lookup->watcher->inotify, files_entry_get_real_path (entry), EVENTS);

  /* The subscriber was answered before the watches were there. */
  lookup->changed =
      (lstat (files_entry_get_real_path (entry), &info) == 0 || lstat (path, &info) == 0) &&
      to_nanoseconds (&info.st_ctim) >= lookup->since;
  g_task_return_int (task, target->itself < 0 ? code : 0);
}

/* The kernel has one watch for each file, so a lookup may just have been given one that no target
 * uses yet. */
static void
remove_unused_watches (Watcher *self)
{
  g_autoptr (GHashTable) used = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  gpointer descriptor;
  Target *target;

  if (self->running->len > 0)
    return;

  g_hash_table_iter_init (&iter, self->targets);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &target))
    {
      g_hash_table_add (used, GINT_TO_POINTER (target->itself));
      g_hash_table_add (used, GINT_TO_POINTER (target->folder));
    }

  g_hash_table_iter_init (&iter, self->descriptors);
  while (g_hash_table_iter_next (&iter, &descriptor, NULL))
    if (!g_hash_table_contains (used, descriptor))
      {
        inotify_rm_watch (self->inotify, GPOINTER_TO_INT (descriptor));
        g_hash_table_iter_remove (&iter);
      }
}

static void
start_gathering (Watcher *self)
{
  if (self->gathering != NULL)
    return;

  self->gathering = g_timeout_source_new (GATHER_MS);
  g_source_set_callback (self->gathering, on_gathered, self, NULL);
  g_source_attach (self->gathering, g_source_get_context (self->events));
}

/* "5/name" is an entry of the folder with the watch 5, "5/" that folder itself, and "5" what it
 * reads as: the bytes of a file, or the names in a folder. */
static void
add_event (Watcher *self, const struct inotify_event *event)
{
  g_hash_table_add (self->gathered,
                    g_strdup_printf ("%d/%s", event->wd, event->len > 0 ? event->name : ""));
  if (event->len == 0 || (event->mask & NAME_EVENTS))
    g_hash_table_add (self->gathered, g_strdup_printf ("%d", event->wd));
}

static gboolean
is_touched (const Target *target, GHashTable *events)
{
  g_autofree char *itself = g_strdup_printf ("%d", target->itself);
  g_autofree char *folder = g_strdup_printf ("%d/", target->folder);
  g_autofree char *entry = g_strconcat (folder, target->name, NULL);

  return target->name != NULL &&
         (g_hash_table_contains (events, OVERFLOW_KEY) || g_hash_table_contains (events, itself) ||
          g_hash_table_contains (events, folder) || g_hash_table_contains (events, entry));
}

static void
queue_lookup (Watcher *self, const char *uri)
{
  Lookup *lookup = g_new (Lookup, 1);

  *lookup = (Lookup){
    .watcher = self,
    .uri = g_strdup (uri),
    .since = get_file_time (),
    .target = { -1, -1 },
    .missed = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref),
  };
  g_hash_table_replace (self->waiting, lookup->uri, lookup);
}

static void
on_looked_up (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpPlugin) plugin = user_data;
  Lookup *lookup = g_task_get_task_data (G_TASK (result));
  Watcher *self = lookup->watcher;
  Target *target = g_hash_table_lookup (self->targets, lookup->uri);
  int code = (int) g_task_propagate_int (G_TASK (result), NULL);
  gboolean missed = lookup->missed->len == MAX_MISSED;

  g_ptr_array_remove_fast (self->running, lookup);
  if (self->events == NULL)
    return;

  if (code != 0)
    g_message (_ ("Cannot watch a subscribed file: %s"), g_strerror (code > 0 ? code : EAGAIN));

  g_hash_table_add (self->descriptors, GINT_TO_POINTER (lookup->target.itself));
  g_hash_table_add (self->descriptors, GINT_TO_POINTER (lookup->target.folder));

  if (target != NULL)
    {
      g_free (target->name);
      *target = lookup->target;
      lookup->target.name = NULL;

      for (guint i = 0; i < lookup->missed->len; i++)
        missed |= is_touched (target, lookup->missed->pdata[i]);
      if (missed || lookup->changed)
        notify (self, lookup->uri);
      if (missed)
        queue_lookup (self, lookup->uri);
    }

  start_lookups (self);
  start_gathering (self);
}

static void
start_lookups (Watcher *self)
{
  GHashTableIter iter;
  Lookup *lookup;

  g_hash_table_iter_init (&iter, self->waiting);
  while (self->running->len < MAX_LOOKUPS &&
         g_hash_table_iter_next (&iter, NULL, (gpointer *) &lookup))
    {
      g_autoptr (GTask) task =
          g_task_new (NULL, NULL, on_looked_up, g_object_ref (self->settings->plugin));

      g_hash_table_iter_steal (&iter);
      g_ptr_array_add (self->running, lookup);
      g_task_set_task_data (task, lookup, lookup_free);
      workers_run (self->settings->workers, task, look_up_in_thread);
    }
}

static GHashTable *
event_set_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* What has changed is looked up again, since its path may now lead to another file. */
static gboolean
on_gathered (gpointer data)
{
  Watcher *self = data;
  g_autoptr (GHashTable) events = g_steal_pointer (&self->gathered);
  g_autoptr (GPtrArray) changed = g_ptr_array_new_with_free_func (g_free);
  GHashTableIter iter;
  const char *uri;
  Target *target;

  self->gathered = event_set_new ();
  g_clear_pointer (&self->gathering, g_source_unref);
  remove_unused_watches (self);
  if (g_hash_table_size (events) == 0)
    return G_SOURCE_REMOVE;

  for (guint i = 0; i < self->running->len; i++)
    {
      Lookup *lookup = self->running->pdata[i];

      if (lookup->missed->len < MAX_MISSED)
        g_ptr_array_add (lookup->missed, g_hash_table_ref (events));
    }

  g_hash_table_iter_init (&iter, self->targets);
  while (g_hash_table_iter_next (&iter, (gpointer *) &uri, (gpointer *) &target))
    if (is_touched (target, events))
      {
        g_ptr_array_add (changed, g_strdup (uri));
        queue_lookup (self, uri);
      }

  start_lookups (self);
  for (guint i = 0; i < changed->len; i++)
    notify (self, changed->pdata[i]);
  return G_SOURCE_REMOVE;
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer data)
{
  _Alignas(struct inotify_event) char buffer[16384];
  gssize size = read (fd, buffer, sizeof buffer);

  for (gssize offset = 0; offset < size;)
    {
      const struct inotify_event *event = (gpointer) (buffer + offset);

      add_event (data, event);
      offset += (gssize) (sizeof *event + event->len);
    }

  start_gathering (data);
  return G_SOURCE_CONTINUE;
}

/* A user has only a few instances of inotify, so none is taken before it is needed. */
static gboolean
start_inotify (Watcher *self)
{
  if (self->events != NULL)
    return TRUE;

  self->inotify = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
  if (self->inotify < 0)
    {
      g_message (_ ("Cannot watch a subscribed file: %s"), g_strerror (errno));
      return FALSE;
    }

  self->events = g_unix_fd_source_new (self->inotify, G_IO_IN);
  g_source_set_callback (self->events, G_SOURCE_FUNC (on_readable), self, NULL);
  g_source_attach (self->events, g_main_context_get_thread_default ());
  return TRUE;
}

static void
on_subscription_changed (McpPlugin *plugin, const char *uri, gboolean subscribed, Watcher *self)
{
  if (!start_inotify (self))
    return;

  if (subscribed)
    {
      g_hash_table_insert (self->targets, g_strdup (uri),
                           g_memdup2 (&(Target){ -1, -1 }, sizeof (Target)));
      queue_lookup (self, uri);
      start_lookups (self);
    }
  else
    {
      g_hash_table_remove (self->targets, uri);
      g_hash_table_remove (self->waiting, uri);
      start_gathering (self);
    }
}

static void
remove_source (GSource *source)
{
  g_source_destroy (source);
  g_source_unref (source);
}

/* A lookup that still runs keeps the plugin, and with it the watcher. */
static void
on_unload (McpPlugin *plugin, Watcher *self)
{
  g_signal_handlers_disconnect_by_data (plugin, self);
  g_clear_pointer (&self->events, remove_source);
  g_clear_pointer (&self->gathering, remove_source);
}

static void
watcher_free (gpointer data)
{
  Watcher *self = data;

  if (self->inotify >= 0)
    close (self->inotify);
  g_hash_table_unref (self->gathered);
  g_hash_table_unref (self->descriptors);
  g_hash_table_unref (self->targets);
  g_hash_table_unref (self->waiting);
  g_ptr_array_unref (self->running);
  g_free (self);
}

void
files_watch (const FilesSettings *settings)
{
  McpPlugin *plugin = settings->plugin;
  Watcher *self = g_new0 (Watcher, 1);

  self->settings = settings;
  self->inotify = -1;
  self->gathered = event_set_new ();
  self->descriptors = g_hash_table_new (NULL, NULL);
  self->targets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, target_free);
  self->waiting = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, lookup_free);
  self->running = g_ptr_array_new ();

  g_object_set_data_full (G_OBJECT (plugin), "files-watcher", self, watcher_free);
  g_signal_connect (plugin, "subscription-changed", G_CALLBACK (on_subscription_changed), self);
  g_signal_connect (plugin, "unload", G_CALLBACK (on_unload), self);
}
