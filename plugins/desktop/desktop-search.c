/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The search providers of GNOME Shell, which need no shell. */

#include "config.h"

#include "desktop-module.h"

#define GROUP "Shell Search Provider"
#define INTERFACE "org.gnome.Shell.SearchProvider2"
#define CHOICES_SCHEMA "org.gnome.desktop.search-providers"

typedef struct
{
  char *name;
  char *path;
  gboolean on_by_default;
} Provider;

static void
provider_free (gpointer data)
{
  Provider *self = data;

  g_free (self->name);
  g_free (self->path);
  g_free (self);
}

static void
load_provider (GTree *providers, const char *path)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *id = NULL;
  Provider *self;

  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL) ||
      g_key_file_get_integer (file, GROUP, "Version", NULL) < 2)
    return;

  id = g_key_file_get_string (file, GROUP, "DesktopId", NULL);
  self = g_new0 (Provider, 1);
  self->name = g_key_file_get_string (file, GROUP, "BusName", NULL);
  self->path = g_key_file_get_string (file, GROUP, "ObjectPath", NULL);
  self->on_by_default = !g_key_file_get_boolean (file, GROUP, "DefaultDisabled", NULL);

  if (id != NULL && g_tree_lookup (providers, id) == NULL && self->name != NULL &&
      g_dbus_is_name (self->name) && self->path != NULL && g_variant_is_object_path (self->path))
    g_tree_insert (providers, g_steal_pointer (&id), self);
  else
    provider_free (self);
}

static void
load_folder (GTree *providers, const char *data_dir)
{
  g_autofree char *path = g_build_filename (data_dir, "gnome-shell", "search-providers", NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);

      if (g_str_has_suffix (name, ".ini"))
        load_provider (providers, file);
    }
}

static int
compare_ids (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

/* By the id of their applications. */
static GTree *
find_providers (void)
{
  GTree *providers = g_tree_new_full (compare_ids, NULL, g_free, provider_free);

  load_folder (providers, g_get_user_data_dir ());
  for (const char *const *dir = g_get_system_data_dirs (); *dir != NULL; dir++)
    load_folder (providers, *dir);
  return providers;
}

/* What the user has turned off for the shell is off for us. */
static gboolean
is_on (GSettings *choices, const char *id, const Provider *provider)
{
  g_auto (GStrv) exceptions = NULL;

  if (choices == NULL)
    return provider->on_by_default;

  exceptions = g_settings_get_strv (choices, provider->on_by_default ? "disabled" : "enabled");
  return !g_settings_get_boolean (choices, "disable-external") &&
         provider->on_by_default != g_strv_contains ((const char *const *) exceptions, id);
}

static void
on_details (DesktopRound *round, const DesktopPeer *peer, GVariant *reply, JsonObject *entry)
{
  static const char *const keys[] = { "id", "name", "description", "clipboardText" };
  g_autoptr (GVariant) details = g_variant_get_child_value (reply, 0);
  gsize limit = mcp_request_get_int (desktop_round_get_request (round), "limit", 0);

  for (gsize i = 0; i < MIN (g_variant_n_children (details), limit); i++)
    {
      g_autoptr (GVariant) detail = g_variant_get_child_value (details, i);
      JsonObject *result = json_object_new ();
      const char *text;

      for (gsize j = 0; j < G_N_ELEMENTS (keys); j++)
        if (g_variant_lookup (detail, keys[j], "&s", &text))
          desktop_set_text (result, keys[j], text);
      json_array_add_object_element (json_object_get_array_member (entry, "results"), result);
    }
}

static void
on_ids (DesktopRound *round, const DesktopPeer *peer, GVariant *reply, JsonObject *entry)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (reply, 0);
  gsize limit = mcp_request_get_int (desktop_round_get_request (round), "limit", 0);
  gsize count;
  g_autofree const char **ids = g_variant_get_strv (list, &count);

  if (count > limit)
    json_object_set_int_member (entry, "total", (gint64) count);
  if (count > 0)
    desktop_round_call (
        round, peer, "GetResultMetas",
        g_variant_new ("(@as)", g_variant_new_strv (ids, (gssize) MIN (count, limit))), "(aa{sv})",
        on_details, entry);
}

static gboolean
search_desktop (McpRequest *request, gpointer user_data, GError **error)
{
  g_autofree char *query = g_strstrip (g_strdup (mcp_request_get_string (request, "query")));
  g_auto (GStrv) terms = g_regex_split_simple ("\\s+", query, 0, 0);
  g_autoptr (GTree) providers = find_providers ();
  g_autoptr (GSettings) choices = desktop_open_settings (request, CHOICES_SCHEMA, NULL, NULL);
  DesktopRound *round = desktop_round_new (user_data, request, error);
  JsonArray *entries;

  if (round == NULL)
    return FALSE;

  entries = json_array_new ();
  for (GTreeNode *node = g_tree_node_first (providers); node != NULL;
       node = g_tree_node_next (node))
    {
      const Provider *provider = g_tree_node_value (node);
      JsonObject *entry;

      if (!is_on (choices, g_tree_node_key (node), provider))
        continue;

      entry = json_object_new ();
      json_object_set_string_member (entry, "application", g_tree_node_key (node));
      json_object_set_array_member (entry, "results", json_array_new ());
      json_array_add_object_element (entries, entry);
      desktop_round_call (round, &(DesktopPeer){ provider->name, provider->path, INTERFACE },
                          "GetInitialResultSet", g_variant_new ("(^as)", terms), "(as)", on_ids,
                          entry);
    }

  desktop_round_finish (round);
  desktop_return_list (request, "providers", entries);
  return TRUE;
}

gboolean
desktop_add_search (Desktop *self, GError **error)
{
  static const DesktopTool tool = {
    "search_desktop",
    "Searches in the applications that take part in GNOME's search, such as files, contacts, "
    "calendar and calculator. One that fails or is slow has an error in place of its results.",
    "{'type': 'object', 'additionalProperties': false, 'required': ['query'], 'properties': {"
    "  'query': {'type': 'string', 'pattern': '[^ ]', 'maxLength': 500},"
    "  'limit': {'type': 'integer', 'minimum': 1, 'maximum': 50, 'default': 5,"
    "            'description': 'The most results from each application'}}}",
    MCP_TOOL_HINTS_READ_ONLY,
    search_desktop,
  };

  return desktop_add_tool (self, &tool, error);
}
