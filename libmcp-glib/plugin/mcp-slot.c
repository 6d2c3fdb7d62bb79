/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-slot-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-isolation-private.h"
#include "plugin/mcp-plugin-loader-private.h"
#include "plugin/mcp-plugin-private.h"
#include "runtime/mcp-error.h"

#define FIRST_RETRY_SECONDS 1.0
#define LAST_RETRY_SECONDS 60.0

struct _McpSlot
{
  McpPluginLoader *loader;
  char *name;
  McpManifest *manifest; /* the newest that could be read */
  McpPlugin *serving;
  McpPlugin *loading;
  gboolean holds_listing;
  char *failure; /* of the last attempt, so that it is reported once */
  McpTimer retry_timer;
  double retry_delay;
};

static void start_loading (McpSlot *self);

McpSlot *
mcp_slot_new (McpPluginLoader *loader, const char *name)
{
  McpSlot *self = g_new0 (McpSlot, 1);

  self->loader = loader;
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
end_attempt (McpSlot *self)
{
  if (self->holds_listing)
    mcp_server_end_loading (self->loader->server);
  self->holds_listing = FALSE;
  mcp_plugin_loader_count_loading (self->loader, -1);
}

static void
give_up_loading (McpSlot *self)
{
  mcp_timer_stop (&self->retry_timer);
  if (self->loading == NULL)
    return;

  g_clear_pointer (&self->loading, retire);
  end_attempt (self);
}

void
mcp_slot_free (McpSlot *self)
{
  give_up_loading (self);
  g_clear_pointer (&self->serving, retire);
  g_clear_pointer (&self->manifest, mcp_manifest_unref);
  g_free (self->failure);
  g_free (self->name);
  g_free (self);
}

void
mcp_slot_reject (McpSlot *self, const GError *error)
{
  mcp_plugin_loader_report_rejected (self->loader, self->name, self->serving != NULL, error);
}

static void
on_retry_due (gpointer user_data)
{
  start_loading (user_data);
}

static void
record_failure (McpSlot *self, const GError *error)
{
  if (g_error_matches (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR))
    {
      self->retry_delay = CLAMP (self->retry_delay * 2, FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS);
      mcp_timer_start (&self->retry_timer, self->loader->timers,
                       g_get_monotonic_time () + mcp_seconds_to_span (self->retry_delay),
                       on_retry_due, self);
    }

  if (g_strcmp0 (self->failure, error->message) == 0)
    return;

  g_free (self->failure);
  self->failure = g_strdup (error->message);
  mcp_slot_reject (self, error);
}

static void
on_loaded (McpPlugin *plugin, const GError *error, gpointer user_data)
{
  McpSlot *self = user_data;

  if (error != NULL)
    {
      record_failure (self, error);
      g_clear_pointer (&self->loading, retire);
    }
  else
    {
      if (self->serving != NULL || self->failure != NULL)
        g_message (_ ("Loaded “%s”"), self->name);

      /* In one dispatch, so that no request finds the tools missing. */
      g_clear_pointer (&self->serving, retire);
      self->serving = g_steal_pointer (&self->loading);
      mcp_plugin_publish (self->serving);
      mcp_plugin_loader_schedule_review (self->loader);
      g_clear_pointer (&self->failure, g_free);
    }

  end_attempt (self);
}

static void
start_loading (McpSlot *self)
{
  McpPluginLoader *loader = self->loader;
  g_autoptr (McpManifest) manifest = NULL;
  g_autoptr (GError) error = NULL;

  if (self->manifest->isolate && !loader->isolated)
    manifest = mcp_isolation_wrap (self->manifest, (const char *const *) loader->isolation_command,
                                   loader->private_paths, &error);
  else
    manifest = mcp_manifest_ref (self->manifest);

  if (manifest == NULL)
    {
      record_failure (self, error);
      return;
    }

  /* A listing waits neither for a new version nor for a plugin that has failed before. */
  self->holds_listing = self->serving == NULL && self->failure == NULL;
  if (self->holds_listing)
    mcp_server_begin_loading (loader->server);
  mcp_plugin_loader_count_loading (loader, +1);

  self->loading = mcp_plugin_new (loader, loader->server, manifest);
  self->loading->isolated = loader->isolated;
  g_ptr_array_add (loader->plugins, g_object_ref (self->loading));
  mcp_plugin_load (self->loading, loader->module_directory, on_loaded, self);
}

void
mcp_slot_load (McpSlot *self, McpManifest *manifest)
{
  /* Hosts rewrite their files for reasons of their own, which must not restart every server. */
  if (self->manifest != NULL && manifest->fingerprint != NULL &&
      g_strcmp0 (manifest->fingerprint, self->manifest->fingerprint) == 0)
    return;

  give_up_loading (self);
  g_clear_pointer (&self->failure, g_free);
  g_clear_pointer (&self->manifest, mcp_manifest_unref);
  self->manifest = mcp_manifest_ref (manifest);
  self->retry_delay = 0;
  start_loading (self);
}

void
mcp_slot_retry (McpSlot *self)
{
  if (self->failure != NULL && self->loading == NULL && !mcp_timer_is_running (&self->retry_timer))
    start_loading (self);
}
