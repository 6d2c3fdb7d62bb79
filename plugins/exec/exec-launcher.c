/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-launcher.h"

struct _ExecLauncher
{
  McpPlugin *plugin;
  Workers *workers;
  char *cwd;
  GStrv environment;
  McpSandbox *sandbox;
};

typedef struct
{
  GStrv argv;
  char *cwd;

  /* Only with a sandbox. */
  McpSandbox *sandbox;
  GStrv private_paths;
  char *path;
} Launch;

static void
launch_free (gpointer data)
{
  Launch *launch = data;

  g_strfreev (launch->argv);
  g_free (launch->cwd);
  g_clear_pointer (&launch->sandbox, mcp_sandbox_unref);
  g_strfreev (launch->private_paths);
  g_free (launch->path);
  g_free (launch);
}

static void
add_variable (JsonObject *object, const char *name, JsonNode *value, gpointer user_data)
{
  GStrv *environment = user_data;

  *environment = g_environ_setenv (*environment, name, json_node_get_string (value), TRUE);
}

static GStrv
build_environment (JsonObject *added)
{
  g_autofree char *path = NULL;
  GStrv environment = mcp_environ_new_minimal ();

  if (added != NULL)
    json_object_foreach_member (added, add_variable, &environment);

  path = mcp_clean_search_path (g_environ_getenv (environment, "PATH"));
  return g_environ_setenv (environment, "PATH", path, TRUE);
}

ExecLauncher *
exec_launcher_new (McpPlugin *plugin, Workers *workers)
{
  g_autofree char *directory = mcp_plugin_resolve_path (plugin, ".");
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  ExecLauncher *self = g_new0 (ExecLauncher, 1);

  self->plugin = plugin;
  self->workers = workers;
  self->environment = build_environment (mcp_json_object_get_object (settings, "env"));
  self->cwd = mcp_plugin_resolve_path (plugin, mcp_json_object_get_string (settings, "cwd") ?: ".");
  self->sandbox = mcp_sandbox_new (mcp_json_object_get (settings, "sandbox"), directory, self->cwd);
  return self;
}

void
exec_launcher_free (ExecLauncher *self)
{
  g_free (self->cwd);
  g_strfreev (self->environment);
  g_clear_pointer (&self->sandbox, mcp_sandbox_unref);
  g_free (self);
}

const char *
exec_launcher_get_cwd (ExecLauncher *self)
{
  return self->cwd;
}

const char *
exec_launcher_get_path (ExecLauncher *self)
{
  return g_environ_getenv (self->environment, "PATH");
}

McpSandbox *
exec_launcher_get_sandbox (ExecLauncher *self)
{
  return self->sandbox;
}

/* A ".." is left for the kernel, which knows where a link has led. */
static char *
resolve_cwd (ExecLauncher *self, const char *cwd)
{
  if (cwd == NULL)
    return g_strdup (self->cwd);
  if (g_str_equal (cwd, "~") || g_str_has_prefix (cwd, "~/"))
    return g_build_filename (g_get_home_dir (), cwd + 1, NULL);

  return g_path_is_absolute (cwd) ? g_strdup (cwd) : g_build_filename (self->cwd, cwd, NULL);
}

static void
wrap_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Launch *launch = data;
  const char *name = launch->argv[0];
  g_autofree char *program = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) wrapped =
      mcp_sandbox_wrap (launch->sandbox, (const char *const *) launch->private_paths, launch->cwd,
                        (const char *const *) launch->argv, &error);

  if (wrapped == NULL)
    g_task_return_error (task, g_steal_pointer (&error));
  /* From bubblewrap this would only be an exit code of 1. */
  else if (strchr (name, '/') == NULL && !(program = mcp_find_program (name, launch->path)))
    g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                             "The program '%s' was not found in PATH (%s)", name, launch->path);
  else
    g_task_return_pointer (task, g_steal_pointer (&wrapped), (GDestroyNotify) g_strfreev);
}

void
exec_launcher_prepare_async (ExecLauncher *self,
                             const char *const *argv,
                             const char *cwd,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Launch *launch = g_new0 (Launch, 1);

  launch->cwd = resolve_cwd (self, cwd);
  g_task_set_task_data (task, launch, launch_free);

  if (self->sandbox == NULL)
    {
      g_task_return_pointer (task, g_strdupv ((GStrv) argv), (GDestroyNotify) g_strfreev);
      return;
    }

  launch->argv = g_strdupv ((GStrv) argv);
  launch->sandbox = mcp_sandbox_ref (self->sandbox);
  launch->private_paths = mcp_plugin_dup_private_paths (self->plugin);
  launch->path = g_strdup (exec_launcher_get_path (self));
  workers_run (self->workers, task, wrap_in_thread);
}

McpCommand *
exec_launcher_prepare_finish (ExecLauncher *self, GAsyncResult *result, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (self->plugin);
  const Launch *launch = g_task_get_task_data (G_TASK (result));
  g_auto (GStrv) argv = g_task_propagate_pointer (G_TASK (result), error);
  McpCommand *command;

  if (argv == NULL)
    return NULL;

  command = mcp_command_new ((const char *const *) argv);
  mcp_command_set_cwd (command, launch->cwd);
  mcp_command_set_environment (command, (const char *const *) self->environment);
  mcp_command_set_max_lines (command, (guint) json_object_get_int_member (settings, "max_lines"));
  mcp_command_set_max_bytes (command, (guint) json_object_get_int_member (settings, "max_bytes"));
  mcp_command_set_kill_timeout (command, json_object_get_double_member (settings, "kill_timeout"));
  return command;
}
