/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The file is STATE/proxy/NAME.json:
 *
 *   {"version": 1, "settings": DIGEST, "records": {"ERA AUDIENCE": RECORD, …}}
 *
 * It is only a head start, so one that cannot be read is as good as none. */

#include "config.h"

#include "proxy-memory.h"

#include <errno.h>

#include "proxy-util.h"

#define FORMAT_VERSION 1
#define MAX_RECORDS 64
#define MAX_FILE_SIZE (16 * 1024 * 1024)

struct _ProxyMemory
{
  char *path; /* NULL if nothing is to be written */
  char *settings_digest;
  gboolean writes_lists;
  void (*settled) (gpointer user_data);
  gpointer user_data;

  JsonObject *records; /* oldest first */
  char *text;          /* of the file, as far as we know */
  gboolean busy;
  gboolean dirty;
};

static void save (ProxyMemory *self);

static char *
digest_settings (McpPlugin *plugin, const char *const *keys)
{
  g_autoptr (GString) text = g_string_new (mcp_plugin_get_name (plugin));
  g_autofree char *directory = mcp_plugin_resolve_path (plugin, ".");

  g_string_append_printf (text, "\n%s", directory);
  for (gsize i = 0; keys[i] != NULL; i++)
    {
      JsonNode *value = mcp_json_object_get (mcp_plugin_get_settings (plugin), keys[i]);
      g_autofree char *json = value != NULL ? mcp_json_to_string (value, FALSE) : NULL;

      g_string_append_printf (text, "\n%s", json != NULL ? json : "");
    }

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);
}

static void
read_file (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ProxyMemory *self = data;
  g_autoptr (JsonObject) file = NULL;

  if (self->path != NULL && g_file_get_contents (self->path, &self->text, NULL, NULL))
    file = proxy_object_parse (self->text);

  /* What a later release wrote is left alone. */
  if (mcp_json_object_get_int (file, "version", 0) > FORMAT_VERSION)
    {
      g_clear_pointer (&self->path, g_free);
    }
  else if (mcp_json_object_get_int (file, "version", 0) == FORMAT_VERSION &&
           g_strcmp0 (mcp_json_object_get_string (file, "settings"), self->settings_digest) == 0)
    {
      json_object_unref (self->records);
      self->records = json_object_ref (proxy_object_ensure (file, "records"));
    }

  g_clear_pointer (&file, json_object_unref);
  g_task_return_boolean (task, TRUE);
}

static void
write_file (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ProxyMemory *self = data;
  g_autofree char *directory = g_path_get_dirname (self->path);
  g_autoptr (GError) error = NULL;

  if (g_mkdir_with_parents (directory, 0700) != 0)
    g_debug ("Cannot make %s: %s", directory, g_strerror (errno));
  else if (!g_file_set_contents_full (self->path, self->text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                      0600, &error))
    g_debug ("%s", error->message);

  g_task_return_boolean (task, TRUE);
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  ProxyMemory *self = data;

  g_task_propagate_boolean (G_TASK (result), NULL);
  self->busy = FALSE;
  if (self->dirty)
    save (self);
  if (!self->busy)
    self->settled (self->user_data);
}

/* Until it is done, the path and the text are the worker's. So is all else, for the first. */
static void
run (ProxyMemory *self, GTaskThreadFunc func)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_done, self);

  self->busy = TRUE;
  g_task_set_source_tag (task, run);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, func);
}

ProxyMemory *
proxy_memory_new (McpPlugin *plugin, void (*settled) (gpointer), gpointer user_data)
{
  /* A new token replaces the file, where another command gets one of its own. */
  static const char *const identity[] = { "command", "args", "url", NULL };
  static const char *const details[] = { "cwd", "env", "headers", "protocol_version", NULL };
  const char *directory = mcp_plugin_get_state_directory (plugin);
  ProxyMemory *self = g_new0 (ProxyMemory, 1);
  g_autofree char *name = digest_settings (plugin, identity);

  if (directory != NULL && !mcp_plugin_is_isolating (plugin))
    self->path = g_strdup_printf ("%s/proxy/%.32s.json", directory, name);
  self->settings_digest = digest_settings (plugin, details);
  self->writes_lists =
      mcp_json_object_get_boolean (mcp_plugin_get_settings (plugin), "lazy", FALSE);
  self->settled = settled;
  self->user_data = user_data;
  self->records = json_object_new ();

  run (self, read_file);
  return self;
}

void
proxy_memory_free (ProxyMemory *self)
{
  json_object_unref (self->records);
  g_free (self->text);
  g_free (self->settings_digest);
  g_free (self->path);
  g_free (self);
}

gboolean
proxy_memory_is_busy (ProxyMemory *self)
{
  return self->busy;
}

static char *
make_key (gboolean stateless, const char *audience)
{
  return g_strconcat (stateless ? "stateless " : "handshake ", audience, NULL);
}

static gboolean
is_usable (JsonObject *record, gboolean needs_lists)
{
  const char *version = mcp_json_object_get_string (record, "protocolVersion");

  return version != NULL && proxy_is_known_version (version) &&
         (!needs_lists || mcp_json_object_get_object (record, "lists") != NULL);
}

static JsonObject *
find (ProxyMemory *self, gboolean stateless, const char *audience, gboolean needs_lists)
{
  const char *audiences[] = { audience, PROXY_AUDIENCE_ANYONE };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (audiences); i++)
    {
      g_autofree char *key = make_key (i < 2 ? stateless : !stateless, audiences[i % 2]);
      JsonObject *record = mcp_json_object_get_object (self->records, key);

      if (is_usable (record, needs_lists))
        return record;
    }

  return NULL;
}

JsonObject *
proxy_memory_find (ProxyMemory *self, gboolean stateless, const char *audience)
{
  return find (self, stateless, audience, FALSE);
}

JsonObject *
proxy_memory_find_lists (ProxyMemory *self, gboolean stateless, const char *audience)
{
  return find (self, stateless, audience, TRUE);
}

static void
copy_but_lists (JsonObject *record, const char *key, JsonNode *value, gpointer copy)
{
  if (!g_str_equal (key, "lists"))
    json_object_set_member (copy, key, json_node_copy (value));
}

static void
copy_record (JsonObject *records, const char *key, JsonNode *record, gpointer copies)
{
  if (mcp_json_node_get_object (record) != NULL)
    json_object_foreach_member (json_node_get_object (record), copy_but_lists,
                                proxy_object_ensure (copies, key));
}

static void
save (ProxyMemory *self)
{
  g_autoptr (JsonObject) file = NULL;
  g_autofree char *text = NULL;

  self->dirty = self->busy;
  if (self->busy || self->path == NULL)
    return;

  file = json_object_new ();
  json_object_set_int_member (file, "version", FORMAT_VERSION);
  json_object_set_string_member (file, "settings", self->settings_digest);
  if (self->writes_lists)
    json_object_set_object_member (file, "records", json_object_ref (self->records));
  else
    json_object_foreach_member (self->records, copy_record, proxy_object_ensure (file, "records"));

  text = proxy_object_to_string (file);
  if (g_strcmp0 (text, self->text) == 0 || strlen (text) > MAX_FILE_SIZE)
    return;

  g_free (self->text);
  self->text = g_steal_pointer (&text);
  run (self, write_file);
}

void
proxy_memory_keep (ProxyMemory *self, gboolean stateless, const char *audience, JsonObject *record)
{
  g_autofree char *key = make_key (stateless, audience);

  if (!json_object_has_member (self->records, key) &&
      json_object_get_size (self->records) >= MAX_RECORDS)
    {
      g_autoptr (GList) keys = json_object_get_members (self->records);
      g_autofree char *oldest = g_strdup (keys->data);

      json_object_remove_member (self->records, oldest);
    }

  json_object_set_object_member (self->records, key, json_object_ref (record));
  save (self);
}
