/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-plugin-versions-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/loader/mcp-isolation-private.h"
#include "runtime/mcp-back-off.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-turn-private.h"

#define FIRST_RETRY_SECONDS 1.0
#define LAST_RETRY_SECONDS 60.0

struct _McpPluginVersions
{
  McpPluginRegistry *registry;
  char *id;
  char *name;

  /* The newest that could be read. */
  McpManifest *manifest;
  McpPluginConfig *config; /* NULL if it is isolated */
  guint n_private_paths;   /* that its child was told of */

  McpPlugin *serving;
  McpPlugin *loading;
  gboolean holds_listing;
  McpTimer swap_timer; /* runs while the one takes the place of the other */

  /* Kept so that each is reported once. */
  char *rejection; /* why what the file says now could not be read */
  char *failure;   /* why the last attempt to load failed */
  McpTimer retry_timer;
  guint n_retries;
};

static void start_loading (McpPluginVersions *self);

McpPluginVersions *
mcp_plugin_versions_new (McpPluginRegistry *registry, const char *source_key, const char *name)
{
  McpPluginVersions *self = g_new0 (McpPluginVersions, 1);

  self->registry = registry;
  self->id = g_strconcat (source_key, "\n", name, NULL);
  self->name = g_strdup (name);
  return self;
}

static void
retire (McpPlugin *plugin)
{
  mcp_plugin_retire (plugin);
  g_object_unref (plugin);
}

/* Comes after the change of features, which is what a listing has waited for. */
static void
end_attempt (McpPluginVersions *self)
{
  if (self->holds_listing)
    mcp_server_end_loading (mcp_plugin_registry_get_server (self->registry));
  self->holds_listing = FALSE;
  mcp_plugin_registry_count_loading (self->registry, -1);
}

/* Does a part of putting the version that has loaded in place. Returns whether more is left. */
static gboolean
swap_some (McpPluginVersions *self)
{
  if (self->serving != NULL && mcp_plugin_withdraw_some (self->serving))
    return TRUE;

  g_clear_pointer (&self->serving, retire);
  if (mcp_plugin_publish_some (self->loading))
    return TRUE;

  self->serving = g_steal_pointer (&self->loading);
  mcp_plugin_publish (self->serving);
  mcp_plugin_registry_schedule_review (self->registry);
  mcp_plugin_registry_set_failed (self->registry, self->name, FALSE);
  g_clear_pointer (&self->failure, g_free);
  end_attempt (self);
  return FALSE;
}

/* If it takes more than one turn, requests wait, so that none finds the tools missing. */
static void
swap (gpointer user_data)
{
  McpPluginVersions *self = user_data;
  gint64 turn = mcp_turn_begin ();

  while (swap_some (self))
    if (mcp_turn_is_over (turn))
      {
        if (!self->holds_listing)
          mcp_server_begin_loading (mcp_plugin_registry_get_server (self->registry));
        self->holds_listing = TRUE;
        mcp_timer_start (&self->swap_timer, mcp_plugin_registry_get_timers (self->registry),
                         g_get_monotonic_time (), swap, self);
        return;
      }
}

static void
give_up_loading (McpPluginVersions *self)
{
  gboolean is_swapping = mcp_timer_is_running (&self->swap_timer);

  mcp_timer_stop (&self->swap_timer);
  mcp_timer_stop (&self->retry_timer);
  while (is_swapping)
    is_swapping = swap_some (self);
  if (self->loading == NULL)
    return;

  g_clear_pointer (&self->loading, retire);
  end_attempt (self);
}

static void
forget_newest (McpPluginVersions *self)
{
  give_up_loading (self);
  g_clear_pointer (&self->config, mcp_plugin_config_unref);
  g_clear_pointer (&self->manifest, mcp_manifest_unref);
  g_clear_pointer (&self->failure, g_free);
  self->n_retries = 0;
}

void
mcp_plugin_versions_free (McpPluginVersions *self)
{
  forget_newest (self);
  g_clear_pointer (&self->serving, retire);
  mcp_plugin_registry_set_failed (self->registry, self->name, FALSE);
  g_free (self->rejection);
  g_free (self->name);
  g_free (self->id);
  g_free (self);
}

static void
report_once (McpPluginVersions *self, char **last, const GError *error)
{
  mcp_plugin_registry_set_failed (self->registry, self->name, self->serving == NULL);
  if (g_strcmp0 (*last, error->message) == 0)
    return;

  g_free (*last);
  *last = g_strdup (error->message);
  mcp_plugin_registry_report_rejected (self->registry, self->name, self->serving != NULL, error);
}

static void
on_retry_due (gpointer user_data)
{
  start_loading (user_data);
}

static void
record_failure (McpPluginVersions *self, const GError *error)
{
  if (g_error_matches (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR))
    {
      double delay = mcp_back_off (self->n_retries++, FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS);

      mcp_timer_start (&self->retry_timer, mcp_plugin_registry_get_timers (self->registry),
                       g_get_monotonic_time () + mcp_seconds_to_span (delay), on_retry_due, self);
    }

  report_once (self, &self->failure, error);
}

static void
on_loaded (McpPlugin *plugin, const GError *error, gpointer user_data)
{
  McpPluginVersions *self = user_data;

  if (error != NULL)
    {
      record_failure (self, error);
      g_clear_pointer (&self->loading, retire);
      end_attempt (self);
      return;
    }

  if (!self->holds_listing)
    g_message (_ ("Loaded “%s”"), self->name);
  swap (self);
}

static void
start_loading (McpPluginVersions *self)
{
  McpPluginEnvironment *environment = mcp_plugin_registry_get_environment (self->registry);
  McpManifest *isolated = self->config == NULL ? self->manifest : NULL;
  g_autoptr (McpPluginConfig) config = NULL;
  g_autoptr (GError) error = NULL;

  self->n_private_paths = mcp_path_set_get_size (environment->private_paths);
  config = isolated != NULL ? mcp_isolation_wrap (isolated, environment, &error)
                            : mcp_plugin_config_ref (self->config);
  if (config == NULL)
    {
      record_failure (self, error);
      return;
    }

  /* A listing waits neither for a new version nor for a plugin that has failed before. */
  self->holds_listing = self->serving == NULL && self->failure == NULL && self->rejection == NULL;
  if (self->holds_listing)
    mcp_server_begin_loading (mcp_plugin_registry_get_server (self->registry));
  mcp_plugin_registry_count_loading (self->registry, +1);

  self->loading = mcp_plugin_registry_create_plugin (self->registry, self->id, config, isolated);
  mcp_plugin_load (self->loading, on_loaded, self);
}

static void
reject (McpPluginVersions *self, const McpSourceEntry *entry, gboolean is_retry)
{
  if (entry->is_forbidden)
    {
      forget_newest (self);
      g_clear_pointer (&self->serving, retire);
    }

  if (!is_retry)
    g_clear_pointer (&self->rejection, g_free);
  report_once (self, &self->rejection, entry->error);
}

/* Hosts rewrite their files for reasons of their own, which must not restart every server. */
static gboolean
is_newest (McpPluginVersions *self, const McpManifest *manifest)
{
  return self->manifest != NULL && manifest->fingerprint != NULL &&
         g_strcmp0 (manifest->fingerprint, self->manifest->fingerprint) == 0;
}

void
mcp_plugin_versions_update (McpPluginVersions *self, const McpSourceEntry *entry, gboolean is_retry)
{
  if (entry->error != NULL)
    {
      reject (self, entry, is_retry);
      return;
    }

  if (is_newest (self, entry->manifest))
    {
      mcp_plugin_versions_refresh (self);
    }
  else
    {
      forget_newest (self);
      self->manifest = mcp_manifest_ref (entry->manifest);
      self->config = entry->config != NULL ? mcp_plugin_config_ref (entry->config) : NULL;
      start_loading (self);
    }

  g_clear_pointer (&self->rejection, g_free);
}

void
mcp_plugin_versions_refresh (McpPluginVersions *self)
{
  McpPathSet *private_paths = mcp_plugin_registry_get_environment (self->registry)->private_paths;

  if (self->manifest != NULL && self->config == NULL &&
      self->n_private_paths != mcp_path_set_get_size (private_paths))
    {
      give_up_loading (self);
      start_loading (self);
    }
  else if (self->failure != NULL && self->loading == NULL &&
           !mcp_timer_is_running (&self->retry_timer))
    {
      start_loading (self);
    }
}
