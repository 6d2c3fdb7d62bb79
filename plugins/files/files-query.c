/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-query.h"

static gboolean
read_pattern (FilesQuery *self, const char *pattern, GError **error)
{
  g_autofree char *part = NULL;

  if (pattern == NULL)
    return TRUE;

  if (*pattern == '/' || g_str_has_prefix (pattern, "~/") || g_str_has_prefix (pattern, "../"))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'pattern' starts at the folder that is searched. Give that in 'path'.");
      return FALSE;
    }

  if (strpbrk (pattern, "*?[{/") == NULL)
    {
      g_autofree char *escaped = files_glob_escape (pattern);

      pattern = part = g_strconcat ("*", escaped, "*", NULL);
    }

  self->glob = files_glob_new (pattern, self->ignore_case, error);
  return self->glob != NULL;
}

static gboolean
add_exclusion (FilesQuery *self, JsonNode *pattern, GError **error)
{
  FilesGlob *glob = files_glob_new (mcp_json_node_get_string (pattern), FALSE, error);

  if (glob != NULL)
    g_ptr_array_add (self->exclusions, glob);
  return glob != NULL;
}

gboolean
files_query_init (FilesQuery *self, McpRequest *request, GError **error)
{
  JsonObject *arguments = mcp_json_node_get_object (mcp_request_get_arguments (request));
  JsonArray *exclusions = mcp_json_object_get_array (arguments, "exclude");
  const char *text = mcp_request_get_string (request, "query");
  gboolean regex = mcp_request_get_boolean (request, "regex", FALSE);

  *self = (FilesQuery){
    .exclusions = g_ptr_array_new_with_free_func ((GDestroyNotify) files_glob_free),
    .ignore_case = mcp_request_get_boolean (request, "ignore_case", FALSE),
    .no_ignore = mcp_request_get_boolean (request, "no_ignore", FALSE),
  };

  if (text != NULL ? strchr (text, '\n') != NULL : regex)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           text != NULL ? "'query' is looked for in one line at a time, so it "
                                          "cannot hold a line end."
                                        : "'regex' is about 'query'; 'pattern' is always a glob.");
      return FALSE;
    }

  if (text != NULL)
    {
      self->expression = regex ? g_strdup (text) : g_regex_escape_string (text, -1);
      self->only_ascii = !regex && g_str_is_ascii (text);
    }

  for (guint i = 0; i < mcp_json_array_get_length (exclusions); i++)
    if (!add_exclusion (self, json_array_get_element (exclusions, i), error))
      return FALSE;

  return read_pattern (self, mcp_request_get_string (request, "pattern"), error);
}

void
files_query_clear (FilesQuery *self)
{
  g_clear_pointer (&self->glob, files_glob_free);
  g_clear_pointer (&self->exclusions, g_ptr_array_unref);
  g_clear_pointer (&self->expression, g_free);
}

gboolean
files_query_matches_path (const FilesQuery *self, const char *relative_path)
{
  g_auto (GStrv) names =
      self->glob != NULL ? files_glob_split_path (relative_path, self->ignore_case) : NULL;

  return self->glob == NULL || files_glob_matches (self->glob, names);
}

/* The files that @choice can match, as a type of ripgrep. NULL if that is not simple to say. */
static char *
make_file_type (const char *choice, gboolean ignore_case)
{
  const char *name = strrchr (choice, '/') != NULL ? strrchr (choice, '/') + 1 : choice;
  GString *type;

  if (*name == '\0' || !g_str_is_ascii (name) || strpbrk (name, ":[?\\") != NULL ||
      strstr (name, "**") != NULL)
    return NULL;

  type = g_string_new ("--type-add=wanted:");
  for (const char *p = name; *p != '\0'; p++)
    if (ignore_case && g_ascii_isalpha (*p))
      g_string_append_printf (type, "[%c%c]", g_ascii_tolower (*p), g_ascii_toupper (*p));
    else
      g_string_append_c (type, *p);

  return g_string_free (type, FALSE);
}

/* Spares ripgrep the reading of other files. As a --glob, it would overrule .gitignore. */
static void
add_file_types (const FilesQuery *self, GStrvBuilder *arguments)
{
  for (const char *const *choice = files_glob_get_choices (self->glob); *choice != NULL; choice++)
    {
      g_autofree char *type = make_file_type (*choice, self->ignore_case);

      if (type == NULL)
        return;
      g_strv_builder_add (arguments, type);
    }

  g_strv_builder_add (arguments, "--type=wanted");
}

void
files_query_add_file_arguments (const FilesQuery *self, GStrvBuilder *arguments)
{
  g_strv_builder_add_many (arguments, "--hidden", "--glob=!.git", "--no-ignore-messages",
                           self->no_ignore ? "--no-ignore" : NULL, NULL);

  for (guint i = 0; i < self->exclusions->len; i++)
    for (const char *const *choice = files_glob_get_choices (self->exclusions->pdata[i]);
         *choice != NULL; choice++)
      {
        g_autofree char *argument = g_strconcat ("--glob=!/", *choice, NULL);

        g_strv_builder_add (arguments, argument);
      }

  if (self->glob != NULL && self->expression != NULL)
    add_file_types (self, arguments);
}

void
files_query_add_line_arguments (const FilesQuery *self, GStrvBuilder *arguments)
{
  g_autofree char *argument = g_strconcat ("--regexp=", self->expression, NULL);

  g_strv_builder_add_many (arguments, argument, self->ignore_case ? "--ignore-case" : NULL, NULL);
  if (!self->only_ascii)
    g_strv_builder_add (arguments, "--crlf");
}
