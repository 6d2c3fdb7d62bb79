/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop-module.h"
#include "desktop-schemas.h"
#include "ui/ui-refs.h"

#include <glib/gi18n-lib.h>

/* Each running call has a thread. */
#define MAX_CONCURRENCY 16

static const struct
{
  const char *name;
  gboolean (*add) (Desktop *self, GError **error);
} abilities[] = {
  { "notifications", desktop_add_notifications },
  { "applications", desktop_add_applications },
  { "settings", desktop_add_settings },
  { "media", desktop_add_media },
  { "search", desktop_add_search },
  { "ui", desktop_add_ui },
  { "screenshot", desktop_add_screenshot },
};

static void
desktop_free (gpointer data)
{
  Desktop *self = data;

  g_strfreev (self->writable_schemas);
  g_strfreev (self->secret_schemas);
  g_strfreev (self->uri_schemes);
  g_strfreev (self->ui_applications);
  ui_refs_free (self->ui_refs);
  g_free (self);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  Desktop *self = g_new0 (Desktop, 1);

  self->plugin = plugin;
  self->writable_schemas = mcp_plugin_dup_setting_strv (plugin, "writable_schemas");
  self->secret_schemas = mcp_plugin_dup_setting_strv (plugin, "secret_schemas");
  self->uri_schemes = mcp_plugin_dup_setting_strv (plugin, "uri_schemes");
  self->ui_applications = mcp_plugin_dup_setting_strv (plugin, "ui_applications");
  self->ui_refs = ui_refs_new ();
  self->reply_timeout =
      json_object_get_double_member (mcp_plugin_get_settings (plugin), "reply_timeout");
  g_object_set_data_full (G_OBJECT (plugin), "desktop", self, desktop_free);
  mcp_plugin_set_max_concurrency (plugin, MAX_CONCURRENCY);

  if (allowed[0] == NULL)
    mcp_plugin_report_problem (
        plugin, _ ("The desktop module has no tools until its setting “allow” lists some of "
                   "notifications, applications, settings, media, search, ui and screenshot"));

  if (g_strv_contains ((const char *const *) allowed, "ui") && self->ui_applications[0] == NULL)
    mcp_plugin_report_problem (plugin, _ ("The ability “ui” reaches nothing until the setting "
                                          "“ui_applications” lists applications"));

  for (gsize i = 0; i < G_N_ELEMENTS (abilities); i++)
    if (g_strv_contains ((const char *const *) allowed, abilities[i].name) &&
        !abilities[i].add (self, error))
      return FALSE;

  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
