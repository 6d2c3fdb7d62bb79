/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each GSettings key as a resource, watched while a client subscribes to it. */

#include "config.h"

#include "desktop-module.h"

#include <glib/gi18n-lib.h>

#define PREFIX "gsettings://"

typedef struct
{
  McpServer *server;
  char *uri;
  GSettings *settings;
} Watch;

static gboolean
read_key (McpRequest *request, gpointer user_data, GError **error)
{
  const char *id = mcp_request_get_string (request, "schema");
  const char *key = mcp_request_get_string (request, "key");
  g_autoptr (GSettings) settings =
      desktop_open_settings (request, id != NULL ? id : "", key != NULL ? key : "", error);
  g_autoptr (GVariant) value = NULL;
  g_autoptr (JsonNode) json = NULL;

  if (settings == NULL)
    return FALSE;

  if (desktop_withholds (user_data, id, settings, key))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, DESKTOP_WITHHELD);
      return FALSE;
    }

  value = g_settings_get_value (settings, key);
  json = mcp_variant_to_json (value);
  mcp_request_return_structured (request, json);
  return TRUE;
}

static void
on_changed (GSettings *settings, const char *key, Watch *watch)
{
  mcp_server_notify_resource_updated (watch->server, watch->uri);
}

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  g_signal_handlers_disconnect_by_data (watch->settings, watch);
  g_object_unref (watch->settings);
  g_free (watch->uri);
  g_free (watch);
}

static void
start_watch (Desktop *self, const char *uri)
{
  const char *slash = g_str_has_prefix (uri, PREFIX) ? strchr (uri + strlen (PREFIX), '/') : NULL;
  g_autofree char *id = NULL;
  g_autofree char *key = NULL;
  g_autofree char *signal_name = NULL;
  g_autoptr (GError) error = NULL;
  GSettings *settings;
  Watch *watch;

  if (slash != NULL)
    {
      id = g_uri_unescape_segment (uri + strlen (PREFIX), slash, NULL);
      key = g_uri_unescape_string (slash + 1, NULL);
    }
  if (id == NULL || key == NULL || !g_utf8_validate (id, -1, NULL))
    return;

  settings = desktop_open_settings (NULL, id, key, &error);
  if (settings == NULL)
    {
      g_message (_ ("Cannot watch a setting: %s"), error->message);
      return;
    }

  watch = g_new0 (Watch, 1);
  *watch = (Watch){ mcp_plugin_get_server (self->plugin), g_strdup (uri), settings };
  g_hash_table_replace (self->watches, watch->uri, watch);

  /* GSettings promises the signal only for a key that was read after connecting. */
  signal_name = g_strconcat ("changed::", key, NULL);
  g_signal_connect (settings, signal_name, G_CALLBACK (on_changed), watch);
  g_variant_unref (g_settings_get_value (settings, key));
}

static void
on_subscription_changed (McpPlugin *plugin, const char *uri, gboolean subscribed, Desktop *self)
{
  if (subscribed)
    start_watch (self, uri);
  else
    g_hash_table_remove (self->watches, uri);
}

static void
on_unload (McpPlugin *plugin, Desktop *self)
{
  g_signal_handlers_disconnect_by_data (plugin, self);
  g_clear_pointer (&self->watches, g_hash_table_unref);
}

gboolean
desktop_add_settings_resource (Desktop *self, GError **error)
{
  g_autoptr (McpResource) resource =
      mcp_resource_new_template (PREFIX "{schema}/{key}", "setting", "application/json");

  self->watches = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, watch_free);
  g_signal_connect (self->plugin, "subscription-changed", G_CALLBACK (on_subscription_changed),
                    self);
  g_signal_connect (self->plugin, "unload", G_CALLBACK (on_unload), self);

  mcp_feature_set_description (MCP_FEATURE (resource),
                               "The value of a GSettings key. Subscribe to hear of its changes.");
  mcp_feature_set_blocking (MCP_FEATURE (resource), TRUE);
  return mcp_plugin_add_resource (self->plugin, resource, read_key, self, NULL, error);
}
