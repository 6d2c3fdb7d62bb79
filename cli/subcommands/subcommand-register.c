/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-app.h"
#include "cli-terminal.h"
#include "register/register-config-file.h"
#include "register/register-host.h"
#include "register/register-launch.h"
#include "json/mcp-json-private.h"

#define DEFAULT_NAME "mcp-glib"

typedef struct
{
  const McpCliHost *host;
  const char *name;
  GString *text;
} Entry;

static char *
describe_hosts (void)
{
  g_autoptr (GString) names = g_string_new (NULL);
  gsize n_hosts;
  const McpCliHost *hosts = mcp_cli_host_get_all (&n_hosts);

  for (gsize i = 0; i < n_hosts; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", hosts[i].name);

  return g_strdup_printf (_ ("HOST is one of %s."), names->str);
}

static char *
locate (const McpCliHost *host, gboolean project, GError **error)
{
  char *path = mcp_cli_host_get_path (host, project || host->user_file == NULL);

  if (path == NULL)
    mcp_cli_usage_error (error, _ ("%s has no file for a project"), host->name);

  return path;
}

static gboolean
entry_has (Entry *entry, const char *key)
{
  const char *path[] = { entry->host->servers, entry->name, key, NULL };

  return entry->host->format->has (entry->text, path);
}

/* @inner_key may be NULL. */
static gboolean
entry_set (Entry *entry, const char *key, const char *inner_key, const char *json, GError **error)
{
  const char *path[] = { entry->host->servers, entry->name, key, inner_key, NULL };

  return entry->host->format->set (entry->text, path, json, error);
}

static char *
quote (const char *text)
{
  GString *json = g_string_new (NULL);

  mcp_json_write_string (json, text, -1);
  g_string_replace (json, "\x7f", "\\u007f", 0); /* TOML insists */
  return g_string_free (json, FALSE);
}

static gboolean
entry_update (Entry *entry, GStrv command, GStrv variables, GError **error)
{
  const McpCliHost *host = entry->host;
  g_autofree char *program = quote (command[0]);
  g_autoptr (GString) args = g_string_new ("[");

  if (entry_has (entry, "url") || entry_has (entry, "httpUrl"))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                   _ ("“%s” is a remote server; choose another --name"), entry->name);
      return FALSE;
    }

  for (gsize i = 1; command[i] != NULL; i++)
    {
      g_autofree char *argument = quote (command[i]);

      g_string_append_printf (args, "%s%s", i > 1 ? ", " : "", argument);
    }
  g_string_append_c (args, ']');

  if (!entry_set (entry, "command", NULL, program, error) ||
      !entry_set (entry, "args", NULL, args->str, error))
    return FALSE;

  if (host->extra_key != NULL && !entry_has (entry, host->extra_key) &&
      !entry_set (entry, host->extra_key, NULL, host->extra_value, error))
    return FALSE;

  for (gsize i = 0; variables != NULL && variables[i] != NULL; i++)
    {
      g_auto (GStrv) pair = g_strsplit (variables[i], "=", 2);
      g_autofree char *value = quote (pair[1]);

      if (!entry_set (entry, "env", pair[0], value, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
check_words (const char *name, GStrv command, GStrv variables, GError **error)
{
  if (name[0] == '\0' || name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")] != '\0')
    return mcp_cli_usage_error (error, _ ("Hosts allow only A–Z, a–z, 0–9, “_” and “-” in a name"));

  for (gsize i = 0; command[i] != NULL; i++)
    if (!g_utf8_validate (command[i], -1, NULL))
      return mcp_cli_usage_error (error, _ ("“%s” is not valid UTF-8"), command[i]);

  for (gsize i = 0; variables != NULL && variables[i] != NULL; i++)
    if (variables[i][0] == '=' || strchr (variables[i], '=') == NULL ||
        !g_utf8_validate (variables[i], -1, NULL))
      return mcp_cli_usage_error (error, _ ("--env needs NAME=VALUE"));

  return TRUE;
}

static gboolean
save (const Entry *entry,
      const char *path,
      const GString *old_text,
      gboolean dry_run,
      GError **error)
{
  g_autofree char *backup = NULL;

  if (g_string_equal (old_text, entry->text))
    {
      mcp_cli_print (stdout, _ ("“%s” is already registered in %s\n"), entry->name, path);
      return TRUE;
    }

  if (!dry_run && !mcp_config_file_write (path, old_text, entry->text, &backup, error))
    return FALSE;

  mcp_cli_print (stdout,
                 dry_run ? _ ("Would register “%s” in %s:\n") : _ ("Registered “%s” in %s:\n"),
                 entry->name, path);
  mcp_config_file_print_change (old_text, entry->text);

  if (backup != NULL)
    mcp_cli_print (stdout, _ ("The old file is kept as %s\n"), backup);
  if (!dry_run)
    mcp_cli_print_text (stdout, _ ("Restart the host to use it."));

  return TRUE;
}

gboolean
mcp_cli_register (McpCli *cli, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *app_id = NULL;
  g_autofree char *path = NULL;
  g_auto (GStrv) variables = NULL;
  gboolean project = FALSE;
  gboolean dry_run = FALSE;
  const GOptionEntry entries[] = {
    { "name", 0, 0, G_OPTION_ARG_FILENAME, &name, N_ ("Call the server NAME, not “mcp-glib”"),
      N_ ("NAME") },
    { "app", 0, 0, G_OPTION_ARG_FILENAME, &app_id,
      N_ ("Register the server of a desktop application"), N_ ("ID") },
    { "env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &variables, N_ ("Set a variable for the server"),
      N_ ("NAME=VALUE") },
    { "project", 0, 0, G_OPTION_ARG_NONE, &project,
      N_ ("Register for this folder, not for the user"), NULL },
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &path, N_ ("Edit this file, not the host’s usual one"),
      N_ ("FILE") },
    { "dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, N_ ("Show the change and write nothing"),
      NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *known_hosts = describe_hosts ();
  g_auto (GStrv) command = NULL;
  g_autoptr (GString) old_text = NULL;
  g_autoptr (GString) new_text = NULL;
  Entry entry;

  g_option_context_set_description (cli->options, known_hosts);
  if (!mcp_cli_parse (cli, entries, 0, 1, error))
    return FALSE;

  if (name == NULL && app_id != NULL)
    name = mcp_cli_app_get_name (app_id);

  entry.name = name != NULL ? name : DEFAULT_NAME;
  entry.host = cli->operands[0] != NULL ? mcp_cli_host_find (cli->operands[0]) : NULL;
  if (entry.host == NULL)
    return mcp_cli_usage_error (error, "%s", known_hosts);

  command = app_id != NULL ? mcp_cli_app_get_command (cli, app_id, error)
                           : mcp_launch_resolve ((const char *const *) cli->command, error);
  if (command == NULL || !check_words (entry.name, command, variables, error) ||
      (path == NULL && (path = locate (entry.host, project, error)) == NULL))
    return FALSE;

  old_text = mcp_config_file_read (path, error);
  if (old_text == NULL)
    return FALSE;

  entry.text = new_text = g_string_new (old_text->str);
  if (!entry_update (&entry, command, variables, error))
    {
      g_prefix_error (error, "%s: ", path);
      return FALSE;
    }

  return save (&entry, path, old_text, dry_run, error);
}
