/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-terminal.h"
#include "cli.h"

#include <errno.h>
#include <glib/gstdio.h>

#define TEMPLATE_ROOT "/mcp-glib/templates"

/* Leaves room for the rest of a tool's name, and needs no quoting in any of the templates. */
#define NAME_PATTERN "^[A-Za-z][A-Za-z0-9_-]{0,47}\\z"

typedef struct
{
  const char *template;
  const char *path;
} PluginFile;

typedef struct
{
  const char *name;
  PluginFile files[5];
  const char *test_command;
  const char *manifest;
} Language;

static const Language languages[] = {
  {
      "c",
      {
          { "manifest.json.in", "@name@.json" },
          { "meson.build.in", "meson.build" },
          { "plugin.c.in", "@name@-plugin.c" },
          { "test.c.in", "test-@name@.c" },
      },
      "meson setup _build && meson test -C _build",
      "_build/@name@.json",
  },
  {
      "python",
      {
          { "manifest.json.in", "@name@.json" },
          { "server.py.in", "@symbol@_server.py" },
          { "test.py.in", "test_@symbol@.py" },
      },
      "@python@ test_@symbol@.py",
      "@name@.json",
  },
  {
      "js",
      {
          { "manifest.json.in", "@name@.json" },
          { "server.js.in", "@name@-server.js" },
          { "test.js.in", "test-@name@.js" },
      },
      "gjs -m test-@name@.js",
      "@name@.json",
  },
};

static const Language *
find_language (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (languages); i++)
    if (g_str_equal (name, languages[i].name))
      return &languages[i];

  return NULL;
}

static char *
fill_in (const char *template, const char *name)
{
  g_autofree char *symbol = g_strdelimit (g_strdup (name), "-", '_');
  GString *text = g_string_new (template);

  g_string_replace (text, "@name@", name, 0);
  g_string_replace (text, "@symbol@", symbol, 0);
  g_string_replace (text, "@python@", MCP_PYTHON, 0);
  return g_string_free (text, FALSE);
}

static gboolean
write_file (const Language *language,
            const PluginFile *file,
            const char *name,
            const char *directory,
            GError **error)
{
  g_autofree char *source = g_strjoin ("/", TEMPLATE_ROOT, language->name, file->template, NULL);
  g_autofree char *basename = fill_in (file->path, name);
  g_autofree char *path = g_build_filename (directory, basename, NULL);
  g_autoptr (GBytes) template = g_resources_lookup_data (source, 0, error);
  g_autofree char *text = NULL;

  if (template == NULL)
    return FALSE;

  text = fill_in (g_bytes_get_data (template, NULL), name);
  if (!g_file_set_contents (path, text, -1, error))
    return FALSE;

  mcp_cli_print (stdout, _ ("Wrote %s\n"), path);
  return TRUE;
}

/* The folder has to be new, so that nobody's work is replaced. */
static gboolean
make_directory (const char *directory, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (directory);
  int code;

  if (g_mkdir_with_parents (parent, 0777) == 0 && g_mkdir (directory, 0777) == 0)
    return TRUE;

  code = errno;
  g_set_error (error, MCP_CLI_ERROR, MCP_CLI_STATUS_FAILED, _ ("Cannot create the folder %s: %s"),
               directory, g_strerror (code));
  return FALSE;
}

static void
print_next_steps (const Language *language, const char *name, const char *directory)
{
  g_autofree char *quoted = g_shell_quote (directory);
  g_autofree char *template = g_strdup_printf ("  %s\n  mcp-glib call @symbol@_greet name=World -- "
                                               "mcp-glib-server --plugin %s\n",
                                               language->test_command, language->manifest);
  g_autofree char *commands = fill_in (template, name);

  mcp_cli_print (stdout, "\n%s\n\n  cd %s\n%s", _ ("To test it and call its tool:"), quoted,
                 commands);
}

gboolean
mcp_cli_new_plugin (McpCli *cli, GError **error)
{
  g_autofree char *language_name = NULL;
  g_autofree char *parent = NULL;
  const GOptionEntry entries[] = {
    { "language", 'l', 0, G_OPTION_ARG_FILENAME, &language_name,
      N_ ("The language of the plugin (default: c)"), "c|python|js" },
    { "directory", 'C', 0, G_OPTION_ARG_FILENAME, &parent, N_ ("Create the plugin’s folder in DIR"),
      N_ ("DIR") },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *directory = NULL;
  const Language *language;
  const char *name;

  if (!mcp_cli_parse_local (cli, entries, 1, 1, error))
    return FALSE;
  if (cli->command != NULL)
    return mcp_cli_usage_error (error, _ ("This subcommand takes no server"));

  name = cli->operands[0];
  if (!g_regex_match_simple (NAME_PATTERN, name, G_REGEX_RAW, 0))
    return mcp_cli_usage_error (error,
                                _ ("“%s” cannot name a plugin: use up to 48 letters, digits, "
                                   "“-” and “_”, starting with a letter"),
                                name);

  language = find_language (language_name != NULL ? language_name : "c");
  if (language == NULL)
    return mcp_cli_usage_error (error, _ ("Unknown language “%s”: use c, python or js"),
                                language_name);

  directory = g_build_filename (parent != NULL ? parent : "", name, NULL);
  if (!make_directory (directory, error))
    return FALSE;

  for (const PluginFile *file = language->files; file->template != NULL; file++)
    if (!write_file (language, file, name, directory, error))
      return FALSE;

  print_next_steps (language, name, directory);
  return TRUE;
}
