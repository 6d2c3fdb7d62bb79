/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "register/register-launch.h"

#define SERVER "mcp-glib-server"

static char *
find_our_server (void)
{
  g_autofree char *path = mcp_cli_find_in_build_tree ("server/" SERVER);

  if (path == NULL)
    path = mcp_cli_find_beside_program (SERVER);

  return path != NULL ? g_find_program_in_path (path) : NULL;
}

char *
mcp_launch_find_program (const char *name, GError **error)
{
  g_autofree char *path = g_str_equal (name, SERVER) ? find_our_server () : NULL;

  if (path == NULL)
    path = g_find_program_in_path (name);

  /* Links stay: a Python in a virtual environment is one. */
  if (path != NULL)
    return g_canonicalize_filename (path, NULL);

  if (strchr (name, '/') != NULL)
    mcp_cli_usage_error (error, _ ("%s is not a program"), name);
  else
    mcp_cli_usage_error (error, _ ("“%s” is not in the PATH, which is %s"), name,
                         g_getenv ("PATH") != NULL ? g_getenv ("PATH") : "");

  return NULL;
}

/* A bare word that happens to be a file here may be a package or a module, so it takes more. */
static gboolean
is_relative_path (const char *option, const char *value)
{
  if (value[0] == '\0' || value[0] == '-' || value[0] == '~' || value[0] == '$' ||
      g_path_is_absolute (value))
    return FALSE;

  if (g_str_has_prefix (option, "--") &&
      (g_str_has_suffix (option, "-dir") || g_str_has_suffix (option, "-file") ||
       g_str_equal (option, "--socket")))
    return TRUE;

  return g_str_has_prefix (value, "./") || g_str_has_prefix (value, "../") ||
         (strpbrk (value, "./") != NULL && g_file_test (value, G_FILE_TEST_EXISTS));
}

static char *
resolve_argument (const char *previous, const char *argument)
{
  const char *equals = g_str_has_prefix (argument, "--") ? strchr (argument, '=') : NULL;
  g_autofree char *option =
      equals != NULL ? g_strndup (argument, equals - argument) : g_strdup (previous);
  const char *value = equals != NULL ? equals + 1 : argument;
  g_autofree char *path = NULL;

  if (!is_relative_path (option, value))
    return g_strdup (argument);

  path = g_canonicalize_filename (value, NULL);
  return g_strdup_printf ("%.*s%s", (int) (value - argument), argument, path);
}

GStrv
mcp_launch_resolve (const char *const *command, GError **error)
{
  gboolean has_program = command != NULL && command[0][0] != '-';
  g_autofree char *program = mcp_launch_find_program (has_program ? command[0] : SERVER, error);
  g_autoptr (GStrvBuilder) resolved = g_strv_builder_new ();

  if (program == NULL)
    return NULL;

  g_strv_builder_add (resolved, program);
  for (gsize i = has_program; command != NULL && command[i] != NULL; i++)
    {
      g_autofree char *argument = resolve_argument (i > 0 ? command[i - 1] : "", command[i]);

      g_strv_builder_add (resolved, argument);
    }

  return g_strv_builder_end (resolved);
}
