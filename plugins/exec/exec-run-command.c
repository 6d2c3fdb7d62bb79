/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "exec-module.h"

static const char input_schema[] =
    "{ \"type\": \"object\", \"required\": [\"command\"], \"additionalProperties\": false,"
    "  \"properties\": {"
    "    \"command\": { \"type\": \"string\", \"description\": \"The command line\" },"
    "    \"stdin\": { \"type\": \"string\", \"description\": \"Its input; empty by default\" },"
    "    \"cwd\": { \"type\": \"string\", \"description\": \"Its working directory\" },"
    "    \"timeout_seconds\": { \"type\": \"number\", \"exclusiveMinimum\": 0,"
    "      \"description\": \"How long it may run\" }";

static const char background_schema[] =
    ",   \"background\": { \"type\": \"boolean\", \"description\":"
    "      \"Answer at once with a job_id for read_job and stop_job\" }";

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
find_allowed (Exec *exec, const char *program, GError **error)
{
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (exec->plugin, "allow");
  g_autofree char *list = NULL;

  for (guint i = 0; allowed[i] != NULL; i++)
    {
      const char *slash = strrchr (allowed[i], '/');

      if (g_str_equal (program, allowed[i]) || (slash != NULL && g_str_equal (program, slash + 1)))
        return slash != NULL ? mcp_plugin_resolve_path (exec->plugin, allowed[i])
                             : g_strdup (allowed[i]);
    }

  list = g_strjoinv (", ", allowed);
  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
               "The program '%.200s' is not on the allow-list. Allowed are: %s.", program, list);
  return NULL;
}

static GStrv
build_argv (Exec *exec, const char *command, GError **error)
{
  const char *shell = exec_get_shell (exec);
  g_auto (GStrv) words = NULL;
  char *program;

  if (shell != NULL)
    {
      g_autofree char *path = strchr (shell, '/') != NULL
                                  ? mcp_plugin_resolve_path (exec->plugin, shell)
                                  : g_strdup (shell);

      return g_strdupv ((GStrv) (const char *[]){ path, "-c", command, NULL });
    }

  words = split_words (command, error);
  if (words == NULL || (program = find_allowed (exec, words[0], error)) == NULL)
    return NULL;

  g_free (words[0]);
  words[0] = program;
  return g_steal_pointer (&words);
}

static gboolean
check_timeout (Exec *exec, const ExecCall *call, GError **error)
{
  const char *setting = call->background ? "job_timeout" : "max_timeout";
  double limit = json_object_get_double_member (exec->settings, setting);

  if (call->timeout <= limit)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "'timeout_seconds' may be at most %s (%s).", EXEC_FORMAT_SECONDS (limit), setting);
  return FALSE;
}

static gboolean
run_command (McpRequest *request, gpointer user_data, GError **error)
{
  Exec *exec = user_data;
  g_auto (GStrv) argv = build_argv (exec, mcp_request_get_string (request, "command"), error);
  ExecCall call = {
    .tool = "run_command",
    .argv = (const char *const *) argv,
    .cwd = mcp_request_get_string (request, "cwd"),
    .input = mcp_request_get_string (request, "stdin"),
    .timeout = mcp_request_get_double (request, "timeout_seconds", 0),
    .background = mcp_request_get_boolean (request, "background", FALSE),
  };

  return argv != NULL && check_timeout (exec, &call, error) &&
         exec_call_start (exec, request, &call, error);
}

static char *
describe (Exec *exec, gboolean with_jobs)
{
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (exec->plugin, "allow");
  g_autofree char *list = g_strjoinv (", ", allowed);
  GString *text = g_string_new (NULL);

  if (exec_get_shell (exec) != NULL)
    g_string_printf (text, "Runs a command line with %s.", exec_get_shell (exec));
  else
    g_string_printf (text,
                     "Runs one of these programs: %s. The command is split into words and may use "
                     "quotes, but there is no shell: no pipes, redirections, variables or globs.",
                     list);

  g_string_append_printf (
      text,
      " Returns the exit code and the end of stdout and stderr. It may take %s "
      "s, or timeout_seconds (at most %s). Processes that it leaves behind are "
      "ended.",
      EXEC_FORMAT_SECONDS (mcp_plugin_get_timeout (exec->plugin)),
      EXEC_FORMAT_SECONDS (json_object_get_double_member (exec->settings, "max_timeout")));
  if (with_jobs)
    g_string_append_printf (
        text,
        " Set background for a server or anything that may take a minute; it then has up to %s s.",
        EXEC_FORMAT_SECONDS (json_object_get_double_member (exec->settings, "job_timeout")));

  return g_string_free (text, FALSE);
}

gboolean
exec_add_run_command (Exec *exec, gboolean with_jobs, GError **error)
{
  g_autofree char *description = describe (exec, with_jobs);
  g_autofree char *schema =
      g_strconcat (input_schema, with_jobs ? background_schema : "", "}}", NULL);
  g_autoptr (McpTool) tool = mcp_tool_new ("run_command", description, schema);

  return mcp_plugin_add_tool (exec->plugin, tool, run_command, exec, NULL, error);
}
