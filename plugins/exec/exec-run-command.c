/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-run-command.h"

static const char input_schema[] =
    "{ \"type\": \"object\", \"required\": [\"command\"], \"additionalProperties\": false,"
    "  \"properties\": {"
    "    \"command\": { \"type\": \"string\", \"description\": \"The command line\" },"
    "    \"stdin\": { \"type\": \"string\", \"description\": \"Its whole input\" },"
    "    \"cwd\": { \"type\": \"string\", \"description\": \"Its working directory\" },"
    "    \"timeout_seconds\": { \"type\": \"number\", \"exclusiveMinimum\": 0,"
    "      \"description\": \"How long it may run\" }";

static const char background_schema[] =
    ",   \"background\": { \"type\": \"boolean\", \"description\":"
    "      \"Answer at once with a job_id, and leave it running\" }";

/* NULL if there is none. */
static const char *
get_shell (McpPlugin *plugin)
{
  JsonNode *shell = mcp_json_object_get (mcp_plugin_get_settings (plugin), "shell");

  return mcp_json_node_get_boolean (shell, FALSE) ? "/bin/sh" : mcp_json_node_get_string (shell);
}

static double
get_seconds (McpPlugin *plugin, const char *setting)
{
  return json_object_get_double_member (mcp_plugin_get_settings (plugin), setting);
}

gboolean
exec_wants_run_command (McpPlugin *plugin)
{
  JsonArray *allowed = mcp_json_object_get_array (mcp_plugin_get_settings (plugin), "allow");

  return mcp_json_array_get_length (allowed) > 0 || get_shell (plugin) != NULL;
}

/* Finds what a shell would act on. Passing it on as text would quietly do something else than the
 * caller meant. Returns its length, or 0. */
static int
find_operator (const char *line, const char **position)
{
  char quote = '\0';

  for (const char *p = line; *p != '\0'; p++)
    {
      *position = p;

      if (*p == quote)
        quote = '\0';
      else if (quote == '\'')
        continue;
      else if (*p == '\\' && p[1] != '\0')
        p++;
      else if (*p == '`')
        return 1;
      else if (*p == '$' && (g_ascii_isalpha (p[1]) || p[1] == '_' || p[1] == '(' || p[1] == '{'))
        return 2;
      else if (quote == '\0' && *p == '$' && p[1] == '\'')
        return 2;
      else if (quote == '\0' && (*p == '\'' || *p == '"'))
        quote = *p;
      else if (quote == '\0' && strchr ("|&;<>()\n", *p) != NULL)
        return p[1] == *p ? 2 : 1;
    }

  return 0;
}

static GStrv
split_words (const char *command, GError **error)
{
  g_autofree char *line = g_strstrip (g_strdup (command));
  g_autoptr (GError) cause = NULL;
  const char *position;
  int length = find_operator (line, &position);
  GStrv words;

  if (length > 0)
    {
      g_autofree char *found = g_strndup (position, length);
      g_autofree char *shown = g_strescape (found, NULL);

      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                   "The command has the shell operator '%s', but no shell runs here: there are no "
                   "pipes, redirections, lists or variables. Run one program for each call and "
                   "use the stdin and cwd arguments, or put it in single quotes if it is text.",
                   shown);
      return NULL;
    }

  if (!g_shell_parse_argv (line, NULL, &words, &cause))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "'command' cannot be split into words: %s",
                   cause->code == G_SHELL_ERROR_EMPTY_STRING ? "it is empty"
                                                             : "a quote or escape is not closed");
      return NULL;
    }

  return words;
}

/* What runs is always the entry of the list, never the caller's own spelling of it. */
static char *
find_allowed (McpPlugin *plugin, const char *program, GError **error)
{
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  g_autofree char *list = NULL;

  for (guint i = 0; allowed[i] != NULL; i++)
    {
      const char *slash = strrchr (allowed[i], '/');

      if (g_str_equal (program, allowed[i]) || (slash != NULL && g_str_equal (program, slash + 1)))
        return slash != NULL ? mcp_plugin_resolve_path (plugin, allowed[i]) : g_strdup (allowed[i]);
    }

  list = g_strjoinv (", ", allowed);
  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
               "The program '%.200s' is not on the allow-list. Allowed are: %s.", program, list);
  return NULL;
}

static GStrv
build_argv (McpPlugin *plugin, const char *command, GError **error)
{
  const char *shell = get_shell (plugin);
  g_auto (GStrv) words = NULL;
  char *program;

  if (shell != NULL)
    {
      g_autofree char *path =
          strchr (shell, '/') != NULL ? mcp_plugin_resolve_path (plugin, shell) : g_strdup (shell);

      return g_strdupv ((GStrv) (const char *[]){ path, "-c", command, NULL });
    }

  words = split_words (command, error);
  if (words == NULL || (program = find_allowed (plugin, words[0], error)) == NULL)
    return NULL;

  g_free (words[0]);
  words[0] = program;
  return g_steal_pointer (&words);
}

static gboolean
check_timeout (McpPlugin *plugin, const ExecCall *call, GError **error)
{
  const char *setting = call->background ? "job_timeout" : "max_timeout";
  double limit = get_seconds (plugin, setting);

  if (call->timeout <= limit)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "'timeout_seconds' may be at most %s (%s).", EXEC_FORMAT_SECONDS (limit), setting);
  return FALSE;
}

typedef struct
{
  ExecRunner *runner;
  gboolean with_jobs;
} RunCommand;

static gboolean
run_command (McpRequest *request, gpointer user_data, GError **error)
{
  const RunCommand *self = user_data;
  McpPlugin *plugin = exec_runner_get_plugin (self->runner);
  g_auto (GStrv) argv = build_argv (plugin, mcp_request_get_string (request, "command"), error);
  ExecCall call = {
    .argv = (const char *const *) argv,
    .cwd = mcp_request_get_string (request, "cwd"),
    .input = mcp_request_get_string (request, "stdin"),
    .timeout = mcp_request_get_double (request, "timeout_seconds", 0),
    .background = mcp_request_get_boolean (request, "background", FALSE),
    .timeout_advice = self->with_jobs ? "The command was ended. For a long one, set 'background' "
                                        "to true, or raise 'timeout_seconds'."
                                      : "The command was ended. For a long one, raise "
                                        "'timeout_seconds'.",
  };

  if (argv == NULL || !check_timeout (plugin, &call, error))
    return FALSE;

  call.interactive = call.background && call.input == NULL;
  exec_runner_run (self->runner, request, &call);
  return TRUE;
}

static char *
describe (McpPlugin *plugin, gboolean with_jobs)
{
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  g_autofree char *list = g_strjoinv (", ", allowed);
  const char *prefix = mcp_plugin_get_prefix (plugin);
  GString *text = g_string_new (NULL);

  if (get_shell (plugin) != NULL)
    g_string_printf (text, "Runs a command line with %s.", get_shell (plugin));
  else
    g_string_printf (text,
                     "Runs one of these programs: %s. The command is split into words and may use "
                     "quotes, but there is no shell: no pipes, redirections, variables or globs.",
                     list);

  g_string_append_printf (
      text,
      " Returns the exit code, stdout and stderr; of long output, the start and the end. It may "
      "take %s s, or timeout_seconds (at most %s). Processes that it leaves behind are ended.",
      EXEC_FORMAT_SECONDS (mcp_plugin_get_timeout (plugin)),
      EXEC_FORMAT_SECONDS (get_seconds (plugin, "max_timeout")));
  if (with_jobs)
    g_string_append_printf (
        text,
        " Set background for a server or anything that may take a minute. It then has %s s, which "
        "timeout_seconds can only shorten, and you use %sread_job and %sstop_job. Unless you give "
        "stdin, even an empty one, a background job's input stays open for %swrite_job.",
        EXEC_FORMAT_SECONDS (get_seconds (plugin, "job_timeout")), prefix, prefix, prefix);

  return g_string_free (text, FALSE);
}

gboolean
exec_add_run_command (ExecRunner *runner, gboolean with_jobs, GError **error)
{
  McpPlugin *plugin = exec_runner_get_plugin (runner);
  RunCommand self = { runner, with_jobs };
  g_autofree char *description = describe (plugin, with_jobs);
  g_autofree char *schema =
      g_strconcat (input_schema, with_jobs ? background_schema : "", "}}", NULL);
  g_autoptr (McpTool) tool = mcp_tool_new ("run_command", description, schema);

  return mcp_plugin_add_tool (plugin, tool, run_command, g_memdup2 (&self, sizeof self), g_free,
                              error);
}
