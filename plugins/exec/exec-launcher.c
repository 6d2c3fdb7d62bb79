/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-launcher.h"

#include "environment.h"
#include "exec-sandbox.h"

#include <glib/gi18n-lib.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

struct _ExecLauncher
{
  JsonObject *settings;
  char *cwd;
  GStrv environment;
  GStrv sandbox_options; /* NULL without a sandbox */
  char *bubblewrap;      /* NULL if it is missing */
};

/* With a relative folder in PATH, a call's cwd could choose what an allowed name means. */
static char *
keep_absolute_folders (const char *path)
{
  g_auto (GStrv) folders = g_strsplit (path != NULL ? path : "", ":", -1);
  GString *kept = g_string_new (NULL);

  for (guint i = 0; folders[i] != NULL; i++)
    if (g_path_is_absolute (folders[i]))
      g_string_append_printf (kept, "%s%s", kept->len > 0 ? ":" : "", folders[i]);

  if (kept->len == 0)
    g_string_assign (kept, DEFAULT_PATH);
  return g_string_free (kept, FALSE);
}

static void
add_variable (JsonObject *object, const char *name, JsonNode *value, gpointer user_data)
{
  GStrv *environment = user_data;

  *environment = g_environ_setenv (*environment, name, json_node_get_string (value), TRUE);
}

static GStrv
build_environment (JsonObject *settings)
{
  g_autofree char *path = NULL;
  GStrv environment = environment_new_small ();

  if (json_object_has_member (settings, "env"))
    json_object_foreach_member (json_object_get_object_member (settings, "env"), add_variable,
                                &environment);

  path = keep_absolute_folders (g_environ_getenv (environment, "PATH"));
  return g_environ_setenv (environment, "PATH", path, TRUE);
}

static char *
find_program (const char *name, const char *path)
{
  g_auto (GStrv) folders = g_strsplit (path, ":", -1);

  for (guint i = 0; folders[i] != NULL; i++)
    {
      g_autofree char *program = g_build_filename (folders[i], name, NULL);

      if (g_file_test (program, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer (&program);
    }

  return NULL;
}

static gboolean
set_up_sandbox (ExecLauncher *self, McpPlugin *plugin, GError **error)
{
  JsonNode *setting = json_object_get_member (self->settings, "sandbox");
  JsonObject *details = JSON_NODE_HOLDS_OBJECT (setting) ? json_node_get_object (setting) : NULL;
  g_autofree char *path = keep_absolute_folders (g_getenv ("PATH"));

  if (details == NULL && !json_node_get_boolean (setting))
    return TRUE;

  self->sandbox_options = exec_sandbox_build_options (plugin, details, self->cwd, error);
  if (self->sandbox_options == NULL)
    {
      mcp_plugin_locate_error (plugin, NULL, "sandbox", error);
      return FALSE;
    }

  self->bubblewrap = find_program ("bwrap", path);
  if (self->bubblewrap == NULL)
    {
      g_autofree char *problem = g_strdup_printf (
          _ ("“sandbox” needs bubblewrap, but bwrap is not in PATH (%s). No command will run"),
          path);

      mcp_plugin_report_problem (plugin, problem);
    }

  return TRUE;
}

ExecLauncher *
exec_launcher_new (McpPlugin *plugin, GError **error)
{
  g_autoptr (ExecLauncher) self = g_new0 (ExecLauncher, 1);

  self->settings = json_object_ref (mcp_plugin_get_settings (plugin));
  self->environment = build_environment (self->settings);
  self->cwd = mcp_plugin_resolve_path (
      plugin, json_object_get_string_member_with_default (self->settings, "cwd", "."));

  if (!g_file_test (self->cwd, G_FILE_TEST_IS_DIR))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("“%s” is not a folder"), self->cwd);
      mcp_plugin_locate_error (plugin, NULL, "cwd", error);
      return NULL;
    }

  return set_up_sandbox (self, plugin, error) ? g_steal_pointer (&self) : NULL;
}

void
exec_launcher_free (ExecLauncher *self)
{
  json_object_unref (self->settings);
  g_free (self->cwd);
  g_strfreev (self->environment);
  g_strfreev (self->sandbox_options);
  g_free (self->bubblewrap);
  g_free (self);
}

gboolean
exec_launcher_check_program (ExecLauncher *self, const char *program, GError **error)
{
  const char *path = g_environ_getenv (self->environment, "PATH");
  g_autofree char *found = NULL;

  if (strchr (program, '/') == NULL && (found = find_program (program, path)) == NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("The program “%s” is not in PATH (%s)"),
                 program, path);
  else if (g_path_is_absolute (program) && !g_file_test (program, G_FILE_TEST_IS_EXECUTABLE))
    g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("%s is missing or not executable"),
                 program);
  else
    return TRUE;

  return FALSE;
}

static GStrv
wrap_in_sandbox (ExecLauncher *self, const char *const *argv, const char *cwd, GError **error)
{
  const char *path = g_environ_getenv (self->environment, "PATH");
  g_autoptr (GStrvBuilder) wrapped = g_strv_builder_new ();
  g_autofree char *program = NULL;

  if (self->bubblewrap == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED,
                           "Commands must run in a sandbox here, and bubblewrap (bwrap) is not "
                           "installed. Nothing was run.");
      return NULL;
    }

  /* From bubblewrap this would only be an exit code of 1. */
  if (strchr (argv[0], '/') == NULL && (program = find_program (argv[0], path)) == NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                   "The program '%s' was not found in PATH (%s)", argv[0], path);
      return NULL;
    }

  g_strv_builder_add (wrapped, self->bubblewrap);
  g_strv_builder_addv (wrapped, (const char **) self->sandbox_options);
  g_strv_builder_add_many (wrapped, "--chdir", cwd, "--", NULL);
  g_strv_builder_addv (wrapped, (const char **) argv);
  return g_strv_builder_end (wrapped);
}

McpCommand *
exec_launcher_prepare (ExecLauncher *self,
                       const char *const *argv,
                       const char *cwd,
                       const char *input,
                       GError **error)
{
  g_autofree char *directory = g_canonicalize_filename (cwd != NULL ? cwd : ".", self->cwd);
  g_autoptr (GBytes) bytes = input != NULL ? g_bytes_new (input, strlen (input)) : NULL;
  g_auto (GStrv) wrapped = NULL;
  McpCommand *command;

  if (self->sandbox_options != NULL)
    {
      wrapped = wrap_in_sandbox (self, argv, directory, error);
      if (wrapped == NULL)
        return NULL;
    }

  command = mcp_command_new (wrapped != NULL ? (const char *const *) wrapped : argv);
  /* clang-format off */
  g_object_set (command,
                "cwd", directory,
                "environment", self->environment,
                "input", bytes,
                "max-lines", (guint) json_object_get_int_member (self->settings, "max_lines"),
                "max-bytes", (guint) json_object_get_int_member (self->settings, "max_bytes"),
                "kill-timeout", json_object_get_double_member (self->settings, "kill_timeout"),
                NULL);
  /* clang-format on */
  return command;
}
