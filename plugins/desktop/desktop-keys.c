/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GSettings aborts on an unknown schema, key or path, and its writes fail in silence. */

#include "config.h"

#include "desktop-module.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

static gboolean
backend_is (const char *type_name)
{
  g_autoptr (GSettingsBackend) backend = g_settings_backend_get_default ();

  return g_str_equal (G_OBJECT_TYPE_NAME (backend), type_name);
}

static gboolean
uses_dconf (void)
{
  return backend_is ("DConfSettingsBackend");
}

static gboolean
prepare_bus (McpRequest *request, GError **error)
{
  if (request != NULL)
    return desktop_get_bus (request, error) != NULL;
  if (!desktop_check_bus (error))
    return FALSE;

  desktop_get_bus_in_background ();
  return TRUE;
}

static gboolean
check_path (GSettingsSchema *schema, const char *path, GError **error)
{
  const char *id = g_settings_schema_get_id (schema);
  gboolean relocatable = g_settings_schema_get_path (schema) == NULL;

  if (!relocatable && path != NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "The schema %s takes no path", id);
  else if (relocatable && (path == NULL || path[0] != '/' || !g_str_has_suffix (path, "/") ||
                           strstr (path, "//") != NULL))
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                 "The schema is relocatable: write it as %s:/its/path/", id);
  else
    return TRUE;

  return FALSE;
}

GSettings *
desktop_open_settings (McpRequest *request, const char *id, const char *key, GError **error)
{
  GSettingsSchemaSource *source = g_settings_schema_source_get_default ();
  const char *colon = strchr (id, ':');
  const char *path = colon != NULL ? colon + 1 : NULL;
  g_autofree char *name = g_strndup (id, strcspn (id, ":"));
  g_autoptr (GSettingsSchema) schema =
      source != NULL ? g_settings_schema_source_lookup (source, name, TRUE) : NULL;

  if (schema == NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "The schema “%.200s” is not installed",
                   name);
      return NULL;
    }

  /* A child schema is stored as a key with a slash, which cannot be read. */
  if (key != NULL &&
      (strchr (key, '/') != NULL || key[0] == '.' || !g_settings_schema_has_key (schema, key)))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, "The schema %s has no key “%.200s”", name,
                   key);
      return NULL;
    }

  if (!check_path (schema, path, error) || (uses_dconf () && !prepare_bus (request, error)))
    return NULL;

  return g_settings_new_full (schema, NULL, path);
}

GSettingsSchema *
desktop_dup_schema (GSettings *settings)
{
  GSettingsSchema *schema;

  g_object_get (settings, "settings-schema", &schema, NULL);
  return schema;
}

gboolean
desktop_check_backend (McpRequest *request, GError **error)
{
  static const DesktopPeer dconf = { "ca.desrt.dconf", "/", "org.freedesktop.DBus.Peer" };
  g_autoptr (GVariant) reply = NULL;

  if (backend_is ("GMemorySettingsBackend") || backend_is ("GNullSettingsBackend"))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "Settings would not be saved: GSETTINGS_BACKEND names a backend that "
                           "keeps nothing, or dconf is not installed");
      return FALSE;
    }

  if (!uses_dconf ())
    return TRUE;

  /* A write cannot be called back, so it is only sent to a service that answers. */
  reply = desktop_call (request, &dconf, "Ping", NULL, NULL, error);
  return reply != NULL;
}

gboolean
desktop_withholds (Desktop *self, const char *id, GSettings *settings, const char *key)
{
  g_autoptr (GSettingsSchema) schema = desktop_dup_schema (settings);
  g_autoptr (GSettingsSchemaKey) description = g_settings_schema_get_key (schema, key);
  const char *type =
      g_variant_type_peek_string (g_settings_schema_key_get_value_type (description));

  /* A switch such as show-password holds none. */
  return *type != 'b' && !g_strv_contains ((const char *const *) self->secret_schemas, id) &&
         !g_strv_contains ((const char *const *) self->writable_schemas, id) &&
         g_regex_match_simple ("token|passw|passphrase|secret|credential|cookie|(api|access|"
                               "private|licen[sc]e)-?key|(^|-)(pass|pin|psk|pwd)$",
                               key, 0, 0);
}
