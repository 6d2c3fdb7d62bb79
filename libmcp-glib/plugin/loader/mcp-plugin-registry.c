/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-plugin-registry-private.h"

#include <glib/gi18n-lib.h>

/* How long closing waits for workers to come back, and then for modules that asked for time. */
#define CALL_GRACE_SECONDS 1.0
#define UNLOAD_GRACE_SECONDS 5.0
#define MAX_NAMES_IN_HINT 5

struct _McpPluginRegistry
{
  McpServer *server;
  McpPluginEnvironment *environment;
  const McpPluginRegistryEvents *events;
  gpointer user_data;

  McpTimerQueue *timers;
  gulong subscription_handler;
  GPtrArray *members;
  GPtrArray *failed; /* names */
  guint n_loading;

  McpTimer review_timer;
  McpTimer close_timer;
  GTask *close_task;
};

typedef struct
{
  McpPlugin *plugin;
  char *id;
  McpBulkhead *bulkhead;
} Member;

static void
member_free (gpointer data)
{
  Member *member = data;

  mcp_plugin_set_events (member->plugin, NULL, NULL);
  g_object_unref (member->plugin);
  mcp_bulkhead_unref (member->bulkhead);
  g_free (member->id);
  g_free (member);
}

static McpPlugin *
get_plugin (McpPluginRegistry *self, guint index)
{
  return ((Member *) g_ptr_array_index (self->members, index))->plugin;
}

/* For a loop in which modules run, and so plugins may go. */
static GPtrArray *
copy_plugins (McpPluginRegistry *self)
{
  GPtrArray *plugins = g_ptr_array_new_full (self->members->len, g_object_unref);

  for (guint i = 0; i < self->members->len; i++)
    g_ptr_array_add (plugins, g_object_ref (get_plugin (self, i)));
  return plugins;
}

static gboolean
has_plugin_in_state (McpPluginRegistry *self, McpPluginState state)
{
  for (guint i = 0; i < self->members->len; i++)
    if (mcp_plugin_get_state (get_plugin (self, i)) == state)
      return TRUE;

  return FALSE;
}

static void
start_timer (McpPluginRegistry *self, McpTimer *timer, double seconds, McpTimerFunc func)
{
  mcp_timer_start (timer, self->timers, g_get_monotonic_time () + mcp_seconds_to_span (seconds),
                   func, self);
}

static void
on_subscription_changed (McpPluginRegistry *self, const char *uri, gboolean subscribed)
{
  g_autoptr (GPtrArray) plugins = copy_plugins (self);

  for (guint i = 0; i < plugins->len; i++)
    mcp_plugin_follow_subscription (g_ptr_array_index (plugins, i), uri, subscribed);
}

static void
review (gpointer user_data)
{
  McpPluginRegistry *self = user_data;
  g_autoptr (GPtrArray) plugins = copy_plugins (self);
  g_auto (GStrv) subscribed = mcp_server_dup_subscribed_uris (self->server);

  for (guint i = 0; i < plugins->len; i++)
    {
      McpPlugin *plugin = g_ptr_array_index (plugins, i);

      if (mcp_plugin_get_state (plugin) == MCP_PLUGIN_SERVING)
        mcp_plugin_publish (plugin);

      for (char **uri = subscribed; *uri != NULL; uri++)
        mcp_plugin_follow_subscription (plugin, *uri, TRUE);
    }
}

void
mcp_plugin_registry_schedule_review (McpPluginRegistry *self)
{
  if (!mcp_timer_is_running (&self->review_timer))
    start_timer (self, &self->review_timer, 0, review);
}

McpPluginRegistry *
mcp_plugin_registry_new (McpServer *server,
                         McpPluginEnvironment *environment,
                         const McpPluginRegistryEvents *events,
                         gpointer user_data)
{
  McpPluginRegistry *self = g_new (McpPluginRegistry, 1);

  *self = (McpPluginRegistry){ server, environment, events, user_data };
  self->timers = mcp_timer_queue_new (mcp_server_get_context (server));
  self->members = g_ptr_array_new_with_free_func (member_free);
  self->failed = g_ptr_array_new ();
  self->subscription_handler = g_signal_connect_swapped (
      server, "subscription-changed", G_CALLBACK (on_subscription_changed), self);
  return self;
}

void
mcp_plugin_registry_free (McpPluginRegistry *self)
{
  if (g_signal_handler_is_connected (self->server, self->subscription_handler))
    g_signal_handler_disconnect (self->server, self->subscription_handler);
  g_ptr_array_unref (self->members);
  g_ptr_array_unref (self->failed);
  mcp_timer_queue_free (self->timers);
  g_free (self);
}

McpServer *
mcp_plugin_registry_get_server (McpPluginRegistry *self)
{
  return self->server;
}

McpPluginEnvironment *
mcp_plugin_registry_get_environment (McpPluginRegistry *self)
{
  return self->environment;
}

McpTimerQueue *
mcp_plugin_registry_get_timers (McpPluginRegistry *self)
{
  return self->timers;
}

/* Closing */

static void
end_close (gpointer user_data)
{
  McpPluginRegistry *self = user_data;
  g_autoptr (GTask) task = g_steal_pointer (&self->close_task);

  mcp_timer_stop (&self->close_timer);
  if (self->members->len == 0)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                             _ ("“%s” did not stop in time"),
                             mcp_plugin_get_name (get_plugin (self, 0)));
}

static void
on_call_grace_over (gpointer user_data)
{
  McpPluginRegistry *self = user_data;

  if (has_plugin_in_state (self, MCP_PLUGIN_UNLOADING))
    start_timer (self, &self->close_timer, UNLOAD_GRACE_SECONDS, end_close);
  else
    end_close (self);
}

void
mcp_plugin_registry_wait_until_empty (McpPluginRegistry *self, GTask *task)
{
  g_return_if_fail (self->close_task == NULL);

  self->close_task = task;
  start_timer (self, &self->close_timer, self->members->len > 0 ? CALL_GRACE_SECONDS : 0,
               on_call_grace_over);
}

/* Plugins */

static void
on_problem (gpointer user_data, const char *message)
{
  McpPluginRegistry *self = user_data;

  self->events->problem (self->user_data, message);
}

static void
on_loading_changed (gpointer self, int change)
{
  mcp_plugin_registry_count_loading (self, change);
}

static void
on_features_changed (gpointer self)
{
  mcp_plugin_registry_schedule_review (self);
}

static void
on_gone (gpointer user_data, McpPlugin *plugin)
{
  McpPluginRegistry *self = user_data;
  guint index = 0;

  while (get_plugin (self, index) != plugin)
    index++;
  g_ptr_array_remove_index (self->members, index);

  /* From the timer, because the task may hold the last reference to our owner. */
  if (self->close_task != NULL && self->members->len == 0)
    start_timer (self, &self->close_timer, 0, end_close);
}

static McpBulkhead *
dup_bulkhead (McpPluginRegistry *self, const char *id, const char *name)
{
  for (guint i = 0; i < self->members->len; i++)
    {
      const Member *member = g_ptr_array_index (self->members, i);

      if (g_str_equal (member->id, id))
        return mcp_bulkhead_ref (member->bulkhead);
    }

  return mcp_bulkhead_new (name);
}

McpPlugin *
mcp_plugin_registry_create_plugin (McpPluginRegistry *self,
                                   const char *id,
                                   McpPluginConfig *config,
                                   McpManifest *isolated)
{
  static const McpPluginEvents events = { on_problem, on_features_changed, on_loading_changed,
                                          on_gone };
  Member *member = g_new (Member, 1);

  member->id = g_strdup (id);
  member->bulkhead = dup_bulkhead (self, id, mcp_plugin_config_get_manifest (config)->name);
  member->plugin =
      mcp_plugin_new (self->server, self->environment, config, isolated, member->bulkhead);
  mcp_plugin_set_events (member->plugin, &events, self);
  g_ptr_array_add (self->members, member);
  return g_object_ref (member->plugin);
}

gboolean
mcp_plugin_registry_is_serving (McpPluginRegistry *self)
{
  return has_plugin_in_state (self, MCP_PLUGIN_SERVING);
}

/* Loading and failing */

void
mcp_plugin_registry_count_loading (McpPluginRegistry *self, int change)
{
  gboolean was_loading = self->n_loading > 0;

  self->n_loading += change;
  if (was_loading != (self->n_loading > 0))
    self->events->loading_changed (self->user_data);
}

gboolean
mcp_plugin_registry_is_loading (McpPluginRegistry *self)
{
  return self->n_loading > 0;
}

void
mcp_plugin_registry_report_rejected (McpPluginRegistry *self,
                                     const char *name,
                                     gboolean has_previous,
                                     const GError *error)
{
  g_autofree char *message = NULL;

  if (has_previous)
    message = g_strdup_printf (_ ("“%s” keeps its previous version: %s"), name, error->message);
  else
    message = g_strdup_printf (_ ("“%s” is not loaded: %s"), name, error->message);

  on_problem (self, message);
}

/* Any caller may read the hint, so it has only names. */
void
mcp_plugin_registry_set_failed (McpPluginRegistry *self, const char *name, gboolean failed)
{
  g_autoptr (GString) hint = NULL;

  if (!g_ptr_array_remove (self->failed, (char *) name) && !failed)
    return;
  if (failed)
    g_ptr_array_add (self->failed, (char *) name);

  hint = g_string_new (self->failed->len > 1 ? "the plugins" : "the plugin");
  for (guint i = 0; i < MIN (self->failed->len, MAX_NAMES_IN_HINT); i++)
    g_string_append_printf (hint, "%s \"%s\"", i > 0 ? "," : "", (char *) self->failed->pdata[i]);
  if (self->failed->len > MAX_NAMES_IN_HINT)
    g_string_append (hint, " and more");
  g_string_append (hint, " failed to load; the server's log has the cause");

  mcp_server_set_load_hint (self->server, self->failed->len > 0 ? hint->str : NULL);
}
