/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-argv.h"

#include <glib/gi18n-lib.h>

/* The command line that is being filled. */
typedef struct
{
  McpTool *tool;
  GStrvBuilder *words;
  gboolean options_ended; /* by "--" */
  const char *option;     /* the last word, if it may be an option that takes the next */
  char *absent;           /* the argument that should have followed that option */
} Line;

static void
line_clear (Line *line)
{
  g_free (line->absent);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Line, line_clear)

static JsonObject *
get_properties (McpTool *tool)
{
  return mcp_json_object_get_object (mcp_json_node_get_object (mcp_tool_get_input_schema (tool)),
                                     "properties");
}

static JsonNode *
get_keyword (McpTool *tool, const char *name, const char *keyword)
{
  return mcp_json_object_get (mcp_json_object_get_object (get_properties (tool), name), keyword);
}

/* NULL if it is absent or null. */
static JsonNode *
get_value (JsonObject *arguments, const char *name)
{
  JsonNode *value = mcp_json_object_get (arguments, name);

  return value != NULL && !JSON_NODE_HOLDS_NULL (value) ? value : NULL;
}

/* Those of the placeholders in @text. */
static GStrv
list_names (McpTool *tool, const char *text)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_auto (GStrv) parts = mcp_placeholders_split (tool, text);

  for (char **part = parts; part[1] != NULL; part += 2)
    g_strv_builder_add (names, part[1]);

  return g_strv_builder_end (names);
}

static gboolean
is_literal (McpTool *tool, const char *word)
{
  g_auto (GStrv) names = list_names (tool, word);

  return names[0] == NULL;
}

/* Only the program knows whether it does. */
static gboolean
may_take_next_word (const char *word)
{
  return word[0] == '-' && word[strspn (word, "-")] != '\0' && !g_ascii_isdigit (word[1]) &&
         strchr (word, '=') == NULL;
}

/* Filling */

static gboolean
check_nothing_is_dropped (McpTool *tool, const char *text, JsonObject *arguments, GError **error)
{
  g_auto (GStrv) names = list_names (tool, text);
  const char *given = NULL;
  const char *absent = NULL;

  for (char **name = names; *name != NULL; name++)
    if (get_value (arguments, *name) == NULL)
      absent = *name;
    else if (get_keyword (tool, *name, "default") == NULL)
      given = *name;

  if (given == NULL || absent == NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "'%s' cannot be passed on without '%s'. Give both. Nothing was run.", given, absent);
  return FALSE;
}

GStrv
exec_argv_fill_text (McpTool *tool, const char *text, JsonObject *arguments, GError **error)
{
  if (!check_nothing_is_dropped (tool, text, arguments, error))
    return NULL;

  return mcp_placeholders_fill (tool, text, arguments, NULL, NULL, error);
}

static char *
refuse_option (const char *name,
               const char *value,
               const char *before,
               gpointer user_data,
               GError **error)
{
  const char *pattern = user_data;

  if (value[0] == '-' && before[strspn (before, "-")] == '\0')
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                 "'%s' must not start with '-', because the program would take it for an option. "
                 "For a file, write ./ before its name.",
                 name);
  /* As in -m{message}. */
  else if (value[0] == '\0' && may_take_next_word (before) && strlen (before) == strlen ("-m") &&
           strlen (pattern) == strlen ("-m{}") + strlen (name))
    g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                 "'%s' must not be empty, because %s would take the next word for its value.", name,
                 before);
  else
    return g_strdup (value);

  return NULL;
}

/* @is_value: the word can only be the value of an option. */
static gboolean
add_word (Line *line, const char *pattern, JsonObject *arguments, gboolean is_value, GError **error)
{
  McpPlaceholderFunc check = is_value || line->options_ended ? NULL : refuse_option;
  g_auto (GStrv) names = list_names (line->tool, pattern);
  g_auto (GStrv) words =
      mcp_placeholders_fill (line->tool, pattern, arguments, check, (gpointer) pattern, error);

  if (words == NULL)
    return FALSE;

  if (words[0] == NULL)
    {
      if (line->option != NULL && line->absent == NULL)
        line->absent = g_strdup (names[0]);
      return TRUE;
    }

  if (line->absent != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "'%s' needs a value: without one, the option %s could take the next word of the "
                   "command line for its value. Nothing was run.",
                   line->absent, line->option);
      return FALSE;
    }

  g_strv_builder_addv (line->words, (const char **) words);
  line->option = names[0] == NULL && !is_value && may_take_next_word (pattern) ? pattern : NULL;
  line->options_ended |= !is_value && g_str_equal (pattern, "--");
  return TRUE;
}

static gboolean
add_group_once (Line *line, JsonArray *group, JsonObject *values, GError **error)
{
  for (guint i = 0; i < json_array_get_length (group); i++)
    {
      const char *pattern = json_array_get_string_element (group, i);
      gboolean is_value = i > 0 && line->option != NULL && !is_literal (line->tool, pattern);

      if (!add_word (line, pattern, values, is_value, error))
        return FALSE;
    }

  return TRUE;
}

/* Puts the values of the group's placeholders into @values, and names the one that is an array, if
 * any is. If one is absent, leaves *@values NULL. */
static gboolean
gather_values (Line *line,
               JsonArray *group,
               JsonObject *arguments,
               JsonObject **values,
               char **repeated,
               GError **error)
{
  g_autoptr (JsonObject) found = json_object_new ();

  for (guint i = 0; i < json_array_get_length (group); i++)
    {
      g_auto (GStrv) names = list_names (line->tool, json_array_get_string_element (group, i));

      for (char **name = names; *name != NULL; name++)
        {
          JsonNode *value = get_value (arguments, *name);

          if (value == NULL)
            return TRUE;

          json_object_set_member (found, *name, json_node_copy (value));
          if (!JSON_NODE_HOLDS_ARRAY (value) || g_strcmp0 (*repeated, *name) == 0)
            continue;

          if (*repeated != NULL)
            {
              g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'%s' and '%s' fill the same option, so only one can be an array.",
                           *repeated, *name);
              return FALSE;
            }
          *repeated = g_strdup (*name);
        }
    }

  *values = g_steal_pointer (&found);
  return TRUE;
}

static gboolean
add_group (Line *line, JsonArray *group, JsonObject *arguments, GError **error)
{
  g_autoptr (JsonObject) values = NULL;
  g_autofree char *repeated = NULL;
  JsonArray *items;

  if (!gather_values (line, group, arguments, &values, &repeated, error))
    return FALSE;
  if (values == NULL)
    return TRUE;
  if (repeated == NULL)
    return add_group_once (line, group, values, error);

  items = mcp_json_object_get_array (arguments, repeated);
  for (guint i = 0; i < json_array_get_length (items); i++)
    {
      JsonNode *item = json_array_get_element (items, i);
      g_autofree char *text = NULL;

      if (JSON_NODE_HOLDS_NULL (item))
        continue;

      text = mcp_json_node_dup_text (item);
      json_object_set_string_member (values, repeated, text);
      if (!add_group_once (line, group, values, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
is_set (JsonNode *value)
{
  if (value != NULL && JSON_NODE_HOLDS_ARRAY (value))
    return json_array_get_length (json_node_get_array (value)) > 0;

  return value != NULL && mcp_json_node_get_boolean (value, TRUE);
}

static gboolean
add_words_and_groups (Line *line, JsonNode *element, JsonObject *arguments, GError **error)
{
  const char *pattern = mcp_json_node_get_string (element);

  if (pattern == NULL)
    return add_group (line, json_node_get_array (element), arguments, error);

  return check_nothing_is_dropped (line->tool, pattern, arguments, error) &&
         add_word (line, pattern, arguments, FALSE, error);
}

static gboolean
add_condition (Line *line, JsonObject *condition, JsonObject *arguments, GError **error)
{
  gboolean holds = is_set (get_value (arguments, json_object_get_string_member (condition, "if")));
  JsonArray *branch = mcp_json_object_get_array (condition, holds ? "then" : "else");

  for (guint i = 0; i < mcp_json_array_get_length (branch); i++)
    if (!add_words_and_groups (line, json_array_get_element (branch, i), arguments, error))
      return FALSE;

  /* A flag that comes and goes cannot be waiting for what follows. */
  if (branch != NULL && line->absent == NULL)
    line->option = NULL;
  return TRUE;
}

gboolean
exec_argv_fill (McpTool *tool,
                JsonArray *argv,
                JsonObject *arguments,
                GStrvBuilder *words,
                GError **error)
{
  g_auto (Line) line = { tool, words };

  for (guint i = 1; i < json_array_get_length (argv); i++)
    {
      JsonNode *element = json_array_get_element (argv, i);
      JsonObject *condition = mcp_json_node_get_object (element);

      if (condition != NULL ? !add_condition (&line, condition, arguments, error)
                            : !add_words_and_groups (&line, element, arguments, error))
        return FALSE;
    }

  return TRUE;
}

/* Checking */

static gboolean
may_be_absent (McpTool *tool, const char *name)
{
  JsonObject *schema = mcp_json_node_get_object (mcp_tool_get_input_schema (tool));
  JsonArray *required = mcp_json_object_get_array (schema, "required");
  JsonNode *fallback = get_keyword (tool, name, "default");

  for (guint i = 0; i < mcp_json_array_get_length (required); i++)
    if (g_strcmp0 (mcp_json_node_get_string (json_array_get_element (required, i)), name) == 0)
      return FALSE;

  return fallback == NULL || JSON_NODE_HOLDS_NULL (fallback);
}

static void
check_option (McpPlugin *plugin, McpTool *tool, JsonNode *first, JsonNode *second)
{
  const char *option = mcp_json_node_get_string (first);
  const char *pattern = mcp_json_node_get_string (second);
  g_auto (GStrv) names = NULL;

  if (option == NULL || pattern == NULL || !may_take_next_word (option) ||
      !is_literal (tool, option))
    return;

  names = list_names (tool, pattern);
  for (char **name = names; *name != NULL; name++)
    if (may_be_absent (tool, *name))
      {
        g_autofree char *quoted_option = mcp_json_to_string (first, FALSE);
        g_autofree char *quoted_pattern = mcp_json_to_string (second, FALSE);
        g_autoptr (GError) problem = g_error_new (
            MCP_ERROR, MCP_ERROR_FAILED,
            _ ("A call without “%s” is refused, because %s could take the next word for its value. "
               "Write the group [%s, %s], or [%s] alone if the option takes no value"),
            *name, option, quoted_option, quoted_pattern, quoted_pattern);

        mcp_plugin_locate_error (plugin, tool, "argv", &problem);
        mcp_plugin_report_problem (plugin, problem->message);
        return;
      }
}

gboolean
exec_argv_check (McpPlugin *plugin, McpTool *tool, JsonArray *argv, GError **error)
{
  guint length = json_array_get_length (argv);

  for (guint i = 1; i < length; i++)
    {
      JsonNode *element = json_array_get_element (argv, i);
      const char *name = mcp_json_object_get_string (mcp_json_node_get_object (element), "if");

      if (name != NULL && mcp_json_object_get (get_properties (tool), name) == NULL)
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       _ ("“if” names “%s”, which is not a property of “inputSchema”"), name);
          return FALSE;
        }

      if (i + 2 < length)
        check_option (plugin, tool, element, json_array_get_element (argv, i + 1));
    }

  return TRUE;
}
