/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-state.h"

#include <glib/gi18n.h>

#include "server-options.h"
#include "server-part.h"
#include "server-postgres-store.h"
#include "server-sqlite-store.h"

#define MIN_KEY_SIZE 32
#define MAX_KEY_SIZE 4096

static gboolean
on_state_dir (const char *flag, const char *path, gpointer data, GError **error)
{
#ifdef HAVE_SQLITE
  g_autofree char *directory = options_expand_path (flag, path, error);
  g_autoptr (McpStore) store = directory != NULL ? sqlite_store_new (directory) : NULL;

  if (store == NULL)
    return FALSE;

  mcp_server_set_store (((Options *) data)->server, store);
  g_free (((Options *) data)->state_directory);
  ((Options *) data)->state_directory = g_steal_pointer (&directory);
  return TRUE;
#else
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
               _ ("%s needs SQLite, which this build does not have"), flag);
  return FALSE;
#endif
}

static gboolean
on_store (const char *flag, const char *url, gpointer data, GError **error)
{
  const PostgresPart *part = part_load (POSTGRES_PART_NAME, POSTGRES_PART_SYMBOL, error);
  g_autoptr (McpStore) store = part != NULL ? part->new_store (url, error) : NULL;

  if (part == NULL)
    g_prefix_error (error, _ ("This installation cannot use PostgreSQL: "));
  else if (store == NULL)
    g_prefix_error (error, "%s: ", flag);
  else
    mcp_server_set_store (((Options *) data)->server, store);
  return store != NULL;
}

static gboolean
on_signing_key_file (const char *flag, const char *text, gpointer data, GError **error)
{
  g_autofree char *path = options_expand_path (flag, text, error);
  g_autoptr (GFile) file = path != NULL ? g_file_new_for_path (path) : NULL;
  g_autoptr (GFileInputStream) stream = file != NULL ? g_file_read (file, NULL, error) : NULL;
  g_autoptr (GBytes) key = NULL;
  guint8 buffer[MAX_KEY_SIZE + 1];
  gsize size;

  if (stream == NULL ||
      !g_input_stream_read_all (G_INPUT_STREAM (stream), buffer, sizeof buffer, &size, NULL, error))
    return FALSE;

  if (size < MIN_KEY_SIZE || size > MAX_KEY_SIZE)
    {
      g_set_error (
          error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          _ ("%s takes a file of %d to %d random bytes, such as “head -c 32 /dev/urandom” writes"),
          flag, MIN_KEY_SIZE, MAX_KEY_SIZE);
      return FALSE;
    }

  key = g_bytes_new (buffer, size);
  g_object_set (((Options *) data)->server, "signing-key", key, NULL);
  g_ptr_array_add (((Options *) data)->private_paths, g_steal_pointer (&path));
  return TRUE;
}

GOptionGroup *
state_create_group (Options *options)
{
  static const GOptionEntry entries[] = {
    { "state-dir", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_state_dir,
      N_ ("Keep tasks and idempotency keys in DIR ($XDG_STATE_HOME/mcp-glib)"), N_ ("DIR") },
    { "store", 0, 0, G_OPTION_ARG_CALLBACK, on_store,
      N_ ("Keep them in PostgreSQL instead, for replicas on several machines"), N_ ("URL") },
    { "signing-key-file", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_signing_key_file,
      N_ ("Encrypt the state between rounds of questions with the key in FILE"), N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };
  GOptionGroup *group =
      g_option_group_new ("state", _ ("State Options:"), _ ("Show state options"), options, NULL);

#ifdef HAVE_SQLITE
  g_autofree char *directory = g_build_filename (g_get_user_state_dir (), "mcp-glib", NULL);
  g_autoptr (McpStore) store = sqlite_store_new (directory);

  mcp_server_set_store (options->server, store);
#endif

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  return group;
}
