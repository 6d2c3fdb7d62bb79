/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-module.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  Exec *exec;
  McpTool *tool;
  JsonObject *declaration;
  JsonArray *argv;
  char *program;
  char *cwd;
} Declared;

static void
declared_free (Declared *self)
{
  g_object_unref (self->tool);
  json_object_unref (self->declaration);
  g_free (self->program);
  g_free (self->cwd);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Declared, declared_free)

static char *
refuse_option (const char *name,
               const char *value,
               const char *before,
               gpointer user_data,
               GError **error)
{
  if (value[0] != '-' || before[strspn (before, "-")] != '\0')
    return g_strdup (value);

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "'%s' must not start with '-', because the program would take it for an option. "
               "For a file, write ./ before its name.",
               name);
  return NULL;
}

static GStrv
build_argv (Declared *self, JsonObject *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  McpPlaceholderFunc check = refuse_option;

  g_strv_builder_add (argv, self->program);

  for (guint i = 1; i < json_array_get_length (self->argv); i++)
    {
      const char *pattern = json_array_get_string_element (self->argv, i);
      g_auto (GStrv) words =
          mcp_placeholders_fill (self->tool, pattern, arguments, check, NULL, error);

      if (words == NULL)
        return NULL;

      g_strv_builder_addv (argv, (const char **) words);
      if (g_str_equal (pattern, "--"))
        check = NULL;
    }

  return g_strv_builder_end (argv);
}

static gboolean
run_declared (McpRequest *request, gpointer user_data, GError **error)
{
  Declared *self = user_data;
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  const char *pattern = json_object_get_string_member_with_default (self->declaration, "stdin", "");
  g_auto (GStrv) argv = NULL;
  g_auto (GStrv) lines = NULL;
  g_autofree char *input = NULL;
  ExecCall call;

  argv = build_argv (self, arguments, error);
  if (argv == NULL)
    return FALSE;

  lines = mcp_placeholders_fill (self->tool, pattern, arguments, NULL, NULL, error);
  if (lines == NULL)
    return FALSE;

  input = g_strjoinv ("\n", lines);
  call = (ExecCall){
    .tool = mcp_feature_get_name (MCP_FEATURE (self->tool)),
    .argv = (const char *const *) argv,
    .cwd = self->cwd,
    .input = input,
    .timeout = mcp_feature_get_timeout (MCP_FEATURE (self->tool)),
    .background = json_object_get_boolean_member (self->declaration, "background"),
  };
  return exec_call_start (self->exec, request, &call, error);
}

static gboolean
has_placeholder (McpTool *tool, const char *text)
{
  g_auto (GStrv) parts = mcp_placeholders_split (tool, text);

  return g_strv_length (parts) > 1;
}

/* Whether the caller's text would become part of the script in sh -c SCRIPT. */
static gboolean
fills_shell_script (Declared *self)
{
  static const char *const shells[] = { "sh", "ash", "bash", "dash", "fish", "ksh", "zsh", NULL };
  g_autofree char *name = g_path_get_basename (self->program);
  gboolean takes_script = FALSE;

  if (!g_strv_contains (shells, name))
    return FALSE;

  for (guint i = 1; i < json_array_get_length (self->argv); i++)
    {
      const char *word = json_array_get_string_element (self->argv, i);

      if (word[0] == '-')
        takes_script |= word[1] != '-' && strchr (word, 'c') != NULL;
      else if (takes_script)
        return has_placeholder (self->tool, word);
    }

  return FALSE;
}

static gboolean
resolve_program (Declared *self, GError **error)
{
  McpPlugin *plugin = self->exec->plugin;
  const char *word = json_array_get_string_element (self->argv, 0);
  g_autofree char *name = mcp_plugin_expand (plugin, word, error);

  if (name == NULL)
    return FALSE;

  if (*name == '\0' || has_placeholder (self->tool, name))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           _ ("The program must be a fixed name or path, without a placeholder"));
      return FALSE;
    }

  self->program =
      strchr (name, '/') != NULL ? mcp_plugin_resolve_path (plugin, name) : g_steal_pointer (&name);
  return TRUE;
}

static gboolean
resolve_cwd (Declared *self, GError **error)
{
  McpPlugin *plugin = self->exec->plugin;
  g_autofree char *cwd = NULL;

  if (!json_object_has_member (self->declaration, "cwd"))
    return TRUE;

  cwd = mcp_plugin_expand (plugin, json_object_get_string_member (self->declaration, "cwd"), error);
  if (cwd == NULL)
    return FALSE;

  self->cwd = mcp_plugin_resolve_path (plugin, cwd);
  return TRUE;
}

gboolean
exec_add_declared_tool (Exec *exec, McpTool *tool, GError **error)
{
  g_autoptr (Declared) self = g_new0 (Declared, 1);
  g_autoptr (GError) missing = NULL;

  self->exec = exec;
  self->tool = g_object_ref (tool);
  self->declaration = json_object_ref (mcp_plugin_get_declaration (exec->plugin, tool));
  self->argv = json_object_get_array_member (self->declaration, "argv");

  if (!resolve_program (self, error) || !resolve_cwd (self, error))
    {
      mcp_plugin_locate_error (exec->plugin, tool, self->program == NULL ? "argv" : "cwd", error);
      return FALSE;
    }

  /* The tool is still offered, since its program can be installed while the server runs. */
  if (!exec_launcher_check_program (exec->launcher, self->program, &missing))
    {
      mcp_plugin_locate_error (exec->plugin, tool, "argv", &missing);
      mcp_plugin_report_problem (exec->plugin, missing->message);
    }

  if (fills_shell_script (self))
    {
      g_autoptr (GError) problem = g_error_new_literal (
          MCP_ERROR, MCP_ERROR_FAILED,
          _ ("A placeholder in a shell script lets the caller run anything. Put it after the "
             "script, as in [\"sh\", \"-c\", \"echo \\\"$1\\\"\", \"--\", \"{text}\"]"));

      mcp_plugin_locate_error (exec->plugin, tool, "argv", &problem);
      mcp_plugin_report_problem (exec->plugin, problem->message);
    }

  return mcp_plugin_add_tool (exec->plugin, tool, run_declared, g_steal_pointer (&self),
                              (GDestroyNotify) declared_free, error);
}
