/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-declared.h"

#include "exec-argv.h"

#include <glib/gi18n-lib.h>

#define TIMEOUT_ADVICE                                                                       \
  "The command was ended. For it to run longer, its manifest has to give the tool a larger " \
  "'timeout', or set 'background'."

typedef struct
{
  ExecRunner *runner;
  McpPlugin *plugin;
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

static JsonObject *
get_schema (Declared *self)
{
  return mcp_json_node_get_object (mcp_tool_get_input_schema (self->tool));
}

static gboolean
wants_json (Declared *self)
{
  return g_strcmp0 (mcp_json_object_get_string (self->declaration, "output"), "json") == 0;
}

/* Whether the author has said anything about arguments beyond "properties". */
static gboolean
may_have_other_arguments (JsonObject *schema)
{
  static const char *const keywords[] = {
    "additionalProperties",
    "unevaluatedProperties",
    "patternProperties",
    "propertyNames",
    "dependentSchemas",
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "if",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (mcp_json_object_get (schema, keywords[i]) != NULL)
      return TRUE;

  return mcp_json_object_get (schema, "properties") == NULL;
}

/* A misspelt filter would be dropped, and the command would run without it. */
static gboolean
check_names (Declared *self, JsonObject *arguments, GError **error)
{
  JsonObject *properties = mcp_json_object_get_object (get_schema (self), "properties");
  JsonObjectIter iter;
  const char *name;

  if (may_have_other_arguments (get_schema (self)))
    return TRUE;

  json_object_iter_init_ordered (&iter, arguments);
  while (json_object_iter_next_ordered (&iter, &name, NULL))
    if (!json_object_has_member (properties, name) &&
        !(mcp_tool_get_idempotency (self->tool) && g_str_equal (name, "idempotency_key")))
      {
        g_autoptr (GList) known = json_object_get_members (properties);
        g_autoptr (GString) list = g_string_new (NULL);

        for (GList *l = known; l != NULL; l = l->next)
          g_string_append_printf (list, "%s%s", l != known ? ", " : "", (const char *) l->data);

        g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                     "There is no argument '%.200s', so nothing was run. The arguments are: %s.",
                     name, known != NULL ? list->str : "none");
        return FALSE;
      }

  return TRUE;
}

static gboolean
run_declared (McpRequest *request, gpointer user_data, GError **error)
{
  Declared *self = user_data;
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  const char *input_pattern = mcp_json_object_get_string (self->declaration, "stdin") ?: "";
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  g_auto (GStrv) lines = NULL;
  g_autofree char *input = NULL;
  ExecCall call;

  g_strv_builder_add (words, self->program);
  if (!check_names (self, arguments, error) ||
      !exec_argv_fill (self->tool, self->argv, arguments, words, error) ||
      (lines = exec_argv_fill_text (self->tool, input_pattern, arguments, error)) == NULL)
    return FALSE;

  argv = g_strv_builder_end (words);
  input = g_strjoinv ("\n", lines);
  call = (ExecCall){
    .argv = (const char *const *) argv,
    .cwd = self->cwd,
    .input = input,
    .timeout = mcp_feature_get_timeout (MCP_FEATURE (self->tool)),
    .ok_exit_codes = mcp_json_object_get_array (self->declaration, "ok_exit_codes"),
    .background = json_object_get_boolean_member (self->declaration, "background"),
    .interactive = json_object_get_boolean_member (self->declaration, "interactive"),
    .json = wants_json (self),
    .timeout_advice = TIMEOUT_ADVICE,
  };
  exec_runner_run (self->runner, request, &call);
  return TRUE;
}

static gboolean
refuse (Declared *self, const char *key, const char *message, GError **error)
{
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, message);
  mcp_plugin_locate_error (self->plugin, self->tool, key, error);
  return FALSE;
}

static gboolean
resolve_program (Declared *self, GError **error)
{
  const char *word = mcp_json_node_get_string (json_array_get_element (self->argv, 0));
  g_autofree char *name = mcp_plugin_expand (self->plugin, word != NULL ? word : "", error);
  g_auto (GStrv) parts = NULL;

  if (name == NULL)
    {
      mcp_plugin_locate_error (self->plugin, self->tool, "argv", error);
      return FALSE;
    }

  parts = mcp_placeholders_split (self->tool, name);
  if (*name == '\0' || parts[1] != NULL)
    return refuse (self, "argv",
                   _ ("The program must be a fixed name or path, without a placeholder"), error);

  self->program = strchr (name, '/') != NULL ? mcp_plugin_resolve_path (self->plugin, name)
                                             : g_steal_pointer (&name);
  return TRUE;
}

static gboolean
resolve_cwd (Declared *self, GError **error)
{
  const char *text = mcp_json_object_get_string (self->declaration, "cwd");
  g_autofree char *cwd = NULL;

  if (text == NULL)
    return TRUE;

  cwd = mcp_plugin_expand (self->plugin, text, error);
  if (cwd == NULL)
    {
      mcp_plugin_locate_error (self->plugin, self->tool, "cwd", error);
      return FALSE;
    }

  self->cwd = mcp_plugin_resolve_path (self->plugin, cwd);
  return TRUE;
}

static gboolean
check_keys (Declared *self, GError **error)
{
  gboolean background = json_object_get_boolean_member (self->declaration, "background");

  if (background && wants_json (self))
    return refuse (self, "output",
                   _ ("A “background” tool answers with a job, so its “output” cannot be JSON"),
                   error);

  if (!background && json_object_get_boolean_member (self->declaration, "interactive"))
    return refuse (self, "interactive", _ ("“interactive” needs “background”"), error);

  if (exec_argv_check (self->plugin, self->tool, self->argv, error))
    return TRUE;

  mcp_plugin_locate_error (self->plugin, self->tool, "argv", error);
  return FALSE;
}

/* The SCRIPT of sh -c SCRIPT, or NULL. */
static const char *
find_shell_script (Declared *self)
{
  static const char *const shells[] = { "sh", "ash", "bash", "dash", "fish", "ksh", "zsh", NULL };
  g_autofree char *name = g_path_get_basename (self->program);
  gboolean takes_script = FALSE;

  if (!g_strv_contains (shells, name))
    return NULL;

  for (guint i = 1; i < json_array_get_length (self->argv); i++)
    {
      JsonNode *element = json_array_get_element (self->argv, i);
      JsonArray *group = mcp_json_node_get_array (element);

      for (guint j = 0; j < (group != NULL ? json_array_get_length (group) : 1); j++)
        {
          const char *word =
              mcp_json_node_get_string (group ? json_array_get_element (group, j) : element);

          if (word != NULL && word[0] == '-')
            takes_script |= word[1] != '-' && strchr (word, 'c') != NULL;
          else if (word != NULL && takes_script)
            return word;
        }
    }

  return NULL;
}

static gboolean
can_be_any_text (Declared *self, const char *name)
{
  static const char *const harmless_types[] = { "boolean", "integer", "number", NULL };
  JsonObject *properties = mcp_json_object_get_object (get_schema (self), "properties");
  JsonObject *schema = mcp_json_object_get_object (properties, name);

  return !g_strv_contains (harmless_types, mcp_json_object_get_string (schema, "type") ?: "") &&
         mcp_json_object_get (schema, "enum") == NULL &&
         mcp_json_object_get (schema, "pattern") == NULL;
}

/* A script that is one placeholder and nothing else is a shell that the author means to give. */
static gboolean
lets_text_into_script (Declared *self)
{
  const char *script = find_shell_script (self);
  g_auto (GStrv) parts = mcp_placeholders_split (self->tool, script != NULL ? script : "");

  if (g_strv_length (parts) == 3 && *parts[0] == '\0' && *parts[2] == '\0')
    return FALSE;

  for (char **part = parts; part[1] != NULL; part += 2)
    if (can_be_any_text (self, part[1]))
      return TRUE;

  return FALSE;
}

gboolean
exec_add_declared_tool (ExecRunner *runner, McpTool *tool, ExecCheck *check, GError **error)
{
  McpPlugin *plugin = exec_runner_get_plugin (runner);
  g_autoptr (Declared) self = g_new0 (Declared, 1);
  g_autoptr (GError) problem = NULL;

  self->runner = runner;
  self->plugin = plugin;
  self->tool = g_object_ref (tool);
  self->declaration = json_object_ref (mcp_plugin_get_declaration (plugin, tool));
  self->argv = json_object_get_array_member (self->declaration, "argv");

  if (!resolve_program (self, error) || !resolve_cwd (self, error) || !check_keys (self, error))
    return FALSE;

  if (lets_text_into_script (self))
    {
      refuse (self, "argv",
              _ ("The tool is skipped, because a placeholder in a shell script lets the caller run "
                 "anything. Put it after the script, as in "
                 "[\"sh\", \"-c\", \"echo \\\"$1\\\"\", \"--\", \"{text}\"]"),
              &problem);
      mcp_plugin_report_problem (plugin, problem->message);
      return TRUE;
    }

  exec_check_add_program (check, self->program, tool);
  mcp_tool_set_exact_numbers (tool, TRUE);
  return mcp_plugin_add_tool (plugin, tool, run_declared, g_steal_pointer (&self),
                              (GDestroyNotify) declared_free, error);
}
