/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "inspector-open.h"

static gboolean
is_application (const char *word)
{
  g_autofree char *program = g_find_program_in_path (word);

  return program == NULL && g_application_id_is_valid (word);
}

/* The script says more than its interpreter. A URL may hold a secret, so only its host shows. */
static char *
choose_name (McpHost *host, const char *const *words)
{
  g_autofree char *base = NULL;
  char *name;

  if (!g_uri_split_network (words[0], G_URI_FLAGS_NONE, NULL, &base, NULL, NULL))
    base = g_filename_display_basename (
        words[1] != NULL && g_file_test (words[1], G_FILE_TEST_IS_REGULAR) ? words[1] : words[0]);

  name = g_strdup (base);
  for (guint i = 2; mcp_host_lookup_server (host, name) != NULL; i++)
    {
      g_free (name);
      name = g_strdup_printf ("%s %u", base, i);
    }

  return name;
}

gboolean
inspector_open (McpHost *host, const char *const *words, GError **error)
{
  gboolean is_alone = words[1] == NULL;
  g_autoptr (McpHostServer) server = NULL;
  g_autofree char *name = NULL;
  g_auto (GStrv) environment = NULL;

  if (is_alone && g_file_test (words[0], G_FILE_TEST_IS_REGULAR) &&
      !g_file_test (words[0], G_FILE_TEST_IS_EXECUTABLE))
    return mcp_host_add_file (host, words[0], error);

  /* A command that the user has typed runs as it would in their shell. */
  name = choose_name (host, words);
  if (is_alone && strstr (words[0], "://") != NULL)
    server = mcp_host_server_new_for_url (name, words[0], NULL);
  else if (is_alone && is_application (words[0]))
    server = mcp_host_server_new_for_application (name, words[0]);
  else
    server = mcp_host_server_new_for_command (
        name, words, (const char *const *) (environment = g_get_environ ()), NULL);

  mcp_host_server_set_lazy (server, FALSE);
  return mcp_host_add_server (host, server, error);
}
