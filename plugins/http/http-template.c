/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-template.h"

#include "http-json.h"

#define MAX_LISTED_ARGUMENTS 40

/* One call. */
typedef struct
{
  const HttpTemplate *template;
  const HttpSettings *settings;
  McpTool *tool;
  JsonObject *arguments;
} Filling;

static void
parameter_free (gpointer data)
{
  HttpParameter *parameter = data;

  g_free (parameter->name);
  g_free (parameter->argument);
  g_free (parameter->pattern);
  g_free (parameter);
}

HttpTemplate *
http_template_new (const char *method)
{
  HttpTemplate *self = g_new0 (HttpTemplate, 1);

  self->method = g_ascii_strup (method, -1);
  self->parameters = g_ptr_array_new_with_free_func (parameter_free);
  self->formats = g_ptr_array_new_with_free_func ((GDestroyNotify) http_body_format_free);
  return self;
}

void
http_template_free (HttpTemplate *self)
{
  g_ptr_array_unref (self->parameters);
  g_ptr_array_unref (self->formats);
  g_strfreev (self->path);
  g_free (self->method);
  g_free (self->server);
  g_free (self->url_argument);
  g_free (self->body_argument);
  g_free (self->body_pattern);
  g_free (self->format_argument);
  g_free (self);
}

HttpParameter *
http_template_add_parameter (HttpTemplate *self, HttpLocation location, const char *name)
{
  HttpParameter *parameter = g_new0 (HttpParameter, 1);

  parameter->location = location;
  parameter->name = g_strdup (name);
  g_ptr_array_add (self->parameters, parameter);
  return parameter;
}

/* Some servers ignore case, and some read name[] and name[key] as the parameter "name". */
static gboolean
overrides (const char *name, const char *fixed)
{
  gsize length = strlen (fixed);

  return g_ascii_strncasecmp (name, fixed, length) == 0 &&
         (name[length] == '\0' || name[length] == '[');
}

static gboolean
overrides_any (const char *name, char **pairs)
{
  for (; *pairs != NULL; pairs += 2)
    if (overrides (name, pairs[0]))
      return TRUE;

  return FALSE;
}

gboolean
http_template_fixes_query (const HttpTemplate *self, const HttpSettings *settings, const char *name)
{
  g_autofree char *path = g_strjoinv ("", self->path);
  const char *mark = strchr (path, '?');
  g_auto (GStrv) in_path = http_query_split (mark != NULL ? mark + 1 : NULL);

  return overrides_any (name, in_path) || overrides_any (name, settings->base_pairs);
}

static JsonObject *
get_properties (McpTool *tool)
{
  return mcp_json_object_get_object (mcp_json_node_get_object (mcp_tool_get_input_schema (tool)),
                                     "properties");
}

/* The argument that @pattern is a placeholder for, if it is nothing else. */
static const char *
find_sole_placeholder (McpTool *tool, const char *pattern)
{
  g_auto (GStrv) parts = mcp_placeholders_split (tool, pattern);
  g_autoptr (GList) names = http_json_list_keys (get_properties (tool));
  GList *found = NULL;

  if (g_strv_length (parts) == 3 && parts[0][0] == '\0' && parts[2][0] == '\0')
    found = g_list_find_custom (names, parts[1], (GCompareFunc) g_strcmp0);

  return found != NULL ? found->data : NULL;
}

const char *
http_template_find_argument (const HttpTemplate *self,
                             McpTool *tool,
                             HttpLocation location,
                             const char *name)
{
  for (guint i = 0; i < self->parameters->len; i++)
    {
      const HttpParameter *parameter = g_ptr_array_index (self->parameters, i);

      if (parameter->location == location && g_ascii_strcasecmp (parameter->name, name) == 0)
        return parameter->argument ?: find_sole_placeholder (tool, parameter->pattern);
    }

  return NULL;
}

/* NULL if it is absent or null. */
static JsonNode *
get_value (const Filling *self, const char *argument)
{
  JsonNode *value = argument != NULL ? mcp_json_object_get (self->arguments, argument) : NULL;

  return value != NULL && !JSON_NODE_HOLDS_NULL (value) ? value : NULL;
}

static void
suggest_argument (const Filling *self, const char *unknown, GString *message)
{
  const HttpTemplate *template = self->template;
  JsonObject *properties = get_properties (self->tool);
  JsonObject *body = mcp_json_object_get_object (properties, template->body_argument ?: "");
  g_autoptr (GList) names = http_json_list_keys (properties);
  g_autofree char *stem = g_strndup (unknown, strcspn (unknown, "["));
  const char *known = NULL;
  guint listed = 0;

  for (HttpLocation location = 0; known == NULL && location <= HTTP_LOCATION_COOKIE; location++)
    known = http_template_find_argument (template, self->tool, location, unknown);

  if (known != NULL)
    g_string_append_printf (message, " Use \"%s\" for it.", known);
  else if (mcp_json_object_get (mcp_json_object_get_object (body, "properties"), unknown) != NULL)
    g_string_append_printf (message, " Put it inside \"%s\".", template->body_argument);
  else if ((known = http_template_find_argument (template, self->tool, HTTP_LOCATION_QUERY, stem)))
    g_string_append_printf (message, " Put it inside \"%s\".", known);
  else if (names == NULL)
    g_string_append (message, " It takes none.");
  else
    {
      for (GList *l = names; l != NULL && listed < MAX_LISTED_ARGUMENTS; l = l->next, listed++)
        g_string_append_printf (message, "%s%s", l == names ? " Its arguments are: " : ", ",
                                (const char *) l->data);
      g_string_append (message, listed < MAX_LISTED_ARGUMENTS ? "." : ", …");
    }
}

/* An argument that goes nowhere may be the filter of a DELETE. */
static gboolean
check_arguments (const Filling *self, GError **error)
{
  g_autoptr (GList) names = http_json_list_keys (self->arguments);

  for (GList *l = names; l != NULL; l = l->next)
    if (mcp_json_object_get (get_properties (self->tool), l->data) == NULL &&
        get_value (self, l->data) != NULL)
      {
        g_autoptr (GString) message = g_string_new (NULL);

        g_string_printf (message, "Nothing was sent, because the tool has no argument \"%s\".",
                         (const char *) l->data);
        suggest_argument (self, l->data, message);
        g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, message->str);
        return FALSE;
      }

  return TRUE;
}

static const HttpParameter *
find_path_parameter (const HttpTemplate *self, const char *argument)
{
  for (guint i = 0; i < self->parameters->len; i++)
    {
      const HttpParameter *parameter = g_ptr_array_index (self->parameters, i);

      if (parameter->location == HTTP_LOCATION_PATH && g_str_equal (parameter->argument, argument))
        return parameter;
    }

  g_assert_not_reached ();
}

/* No escape keeps "." and ".." from being read as steps through the path. */
static gboolean
has_dot_segment (const char *path)
{
  g_autofree char *bare = g_strndup (path, strcspn (path, "?"));
  g_auto (GStrv) segments = g_strsplit (bare, "/", -1);

  return g_strv_contains ((const char *const *) segments, ".") ||
         g_strv_contains ((const char *const *) segments, "..");
}

static gboolean
write_path (const Filling *self, GString *path, GError **error)
{
  g_string_append (path, self->template->path[0]);

  for (char **part = self->template->path + 1; *part != NULL; part += 2)
    {
      const HttpParameter *parameter = find_path_parameter (self->template, part[0]);
      JsonNode *value = get_value (self, part[0]);
      gsize start = path->len;
      gboolean empty;

      if (value != NULL &&
          !http_style_append_to_path (&parameter->style, path, parameter->name, value, error))
        return FALSE;
      empty = path->len == start;
      g_string_append (path, part[1]);

      if (empty || (part[2] == NULL && has_dot_segment (path->str)))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "An argument that goes into the URL's path, such as \"%s\", cannot be "
                       "absent, empty, \".\" or \"..\".",
                       part[0]);
          return FALSE;
        }
    }

  return TRUE;
}

/* Whether the manifest gives the query parameter @name a value of its own. */
static gboolean
is_declared (const HttpTemplate *self, const char *name)
{
  for (guint i = 0; i < self->parameters->len; i++)
    {
      const HttpParameter *other = g_ptr_array_index (self->parameters, i);

      if (other->location == HTTP_LOCATION_QUERY && other->pattern != NULL &&
          overrides (name, other->name))
        return TRUE;
    }

  return FALSE;
}

/* The keys of an object can become names, and the model chooses those. */
static gboolean
check_names (const Filling *self, const HttpParameter *parameter, const char *pairs, GError **error)
{
  g_auto (GStrv) parts = http_query_split (pairs);

  for (char **name = parts; *name != NULL; name += 2)
    if (parameter->location == HTTP_LOCATION_COOKIE
            ? http_settings_has_cookie (self->settings, *name)
            : http_template_fixes_query (self->template, self->settings, *name) ||
                  is_declared (self->template, *name))
      {
        g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                     "\"%s\" cannot set \"%s\", which is fixed for this tool.", parameter->argument,
                     *name);
        return FALSE;
      }

  return TRUE;
}

/* Whether an argument of @parameter was given. */
static gboolean
is_given (const Filling *self, const HttpParameter *parameter)
{
  g_auto (GStrv) parts = NULL;

  if (parameter->argument != NULL)
    return get_value (self, parameter->argument) != NULL;

  parts = mcp_placeholders_split (self->tool, parameter->pattern);
  for (char **part = parts + 1; *part != NULL; part += 2)
    if (get_value (self, *part) != NULL)
      return TRUE;

  return FALSE;
}

/* For a parameter that came to nothing. An empty list of ids must not widen a DELETE to all. */
static gboolean
check_omission (const Filling *self, const HttpParameter *parameter, GError **error)
{
  static const char *const reading[] = { "GET", "HEAD", "OPTIONS", NULL };

  if (g_strv_contains (reading, self->template->method) || !is_given (self, parameter))
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "Nothing was sent, because the value for \"%s\" is empty or incomplete, and the "
               "request would go without it. Leave it out if that is meant.",
               parameter->name);
  return FALSE;
}

static gboolean
write_pairs (const Filling *self, const HttpParameter *parameter, GString *query, GError **error)
{
  JsonNode *value = get_value (self, parameter->argument);
  g_auto (GStrv) texts = NULL;
  gsize start = query->len;

  if (parameter->pattern != NULL)
    {
      texts = mcp_placeholders_fill (self->tool, parameter->pattern, self->arguments, NULL, NULL,
                                     error);
      if (texts == NULL)
        return FALSE;
      for (char **text = texts; *text != NULL; text++)
        http_query_append (query, parameter->name, *text);
    }
  else if (value != NULL &&
           (!http_style_append_to_query (&parameter->style, query, parameter->name, value, error) ||
            (mcp_json_node_get_object (value) != NULL &&
             !check_names (self, parameter, query->str + start, error))))
    return FALSE;

  return query->len > start || check_omission (self, parameter, error);
}

static gboolean
write_all_pairs (const Filling *self, HttpLocation location, GString *query, GError **error)
{
  GPtrArray *parameters = self->template->parameters;

  for (guint i = 0; i < parameters->len; i++)
    {
      const HttpParameter *parameter = g_ptr_array_index (parameters, i);

      if (parameter->location == location && !write_pairs (self, parameter, query, error))
        return FALSE;
    }

  return TRUE;
}

static void
append_query (GString *url, const char *query)
{
  if (query != NULL && query[0] != '\0')
    g_string_append_printf (url, "%c%s", strchr (url->str, '?') != NULL ? '&' : '?', query);
}

static char *
write_url (const Filling *self, GError **error)
{
  const HttpTemplate *template = self->template;
  g_autoptr (GString) query = g_string_new (NULL);
  g_autoptr (GString) url = g_string_new (NULL);

  if (template->destination == HTTP_DESTINATION_WEB)
    {
      const char *given =
          mcp_json_object_get_string (self->arguments, template->url_argument) ?: "";

      g_string_append_len (url, given, strcspn (given, "#"));
    }
  else
    {
      if (!write_path (self, url, error))
        return NULL;
      g_string_prepend (url, template->server ?: self->settings->base_url);
    }

  if (!write_all_pairs (self, HTTP_LOCATION_QUERY, query, error))
    return NULL;

  append_query (url, query->str);
  if (template->destination == HTTP_DESTINATION_API)
    append_query (url, self->settings->base_query);

  return g_string_free (g_steal_pointer (&url), FALSE);
}

/* Sets @text to NULL if the value is absent. */
static gboolean
write_header (const Filling *self, const HttpParameter *parameter, char **text, GError **error)
{
  JsonNode *value = get_value (self, parameter->argument);
  g_auto (GStrv) items = NULL;

  if (parameter->pattern == NULL)
    return value == NULL ||
           (*text = http_style_write_header (&parameter->style, parameter->name, value, error));

  items =
      mcp_placeholders_fill (self->tool, parameter->pattern, self->arguments, NULL, NULL, error);
  if (items != NULL && items[0] != NULL)
    *text = g_strjoinv (",", items);

  return items != NULL && (*text != NULL || check_omission (self, parameter, error));
}

static gboolean
set_header (const Filling *self,
            const HttpParameter *parameter,
            McpUpstreamCall *call,
            GError **error)
{
  g_autofree char *text = NULL;

  if (!write_header (self, parameter, &text, error))
    return FALSE;
  if (text == NULL)
    return TRUE;

  if (text[0] != '\0' && (strchr (" \t", text[0]) || strchr (" \t", text[strlen (text) - 1])) &&
      is_given (self, parameter))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "The value of the header %s begins or ends with a space, which HTTP would drop.",
                   parameter->name);
      return FALSE;
    }

  /* It refuses a value that would leave its line. */
  return mcp_upstream_call_set_header (call, parameter->name, text, error);
}

static gboolean
set_cookies (const Filling *self, McpUpstreamCall *call, GError **error)
{
  const char *configured = self->template->destination == HTTP_DESTINATION_API
                               ? http_settings_get_header (self->settings, "Cookie")
                               : NULL;
  g_autoptr (GString) pairs = g_string_new (NULL);
  g_auto (GStrv) cookies = NULL;
  g_autofree char *own = NULL;
  g_autofree char *all = NULL;

  if (!write_all_pairs (self, HTTP_LOCATION_COOKIE, pairs, error))
    return FALSE;
  if (pairs->len == 0)
    return TRUE;

  cookies = g_strsplit (pairs->str, "&", -1);
  own = g_strjoinv ("; ", cookies);
  all = g_strjoin ("; ", own, configured, NULL);
  return mcp_upstream_call_set_header (call, "Cookie", all, error);
}

static gboolean
set_headers (const Filling *self, McpUpstreamCall *call, GError **error)
{
  GPtrArray *parameters = self->template->parameters;

  for (guint i = 0; i < parameters->len; i++)
    {
      const HttpParameter *parameter = g_ptr_array_index (parameters, i);

      if (parameter->location == HTTP_LOCATION_HEADER && !set_header (self, parameter, call, error))
        return FALSE;
    }

  return set_cookies (self, call, error);
}

static char *
escape_for_syntax (const char *name,
                   const char *value,
                   const char *before,
                   gpointer syntax,
                   GError **error)
{
  return GPOINTER_TO_INT (syntax) == HTTP_SYNTAX_XML ? http_xml_escape (value, error)
                                                     : g_uri_escape_string (value, NULL, FALSE);
}

/* Sets @value to NULL if the body is absent. */
static gboolean
fill_body_pattern (const Filling *self, JsonNode **value, GError **error)
{
  const HttpBodyFormat *format = g_ptr_array_index (self->template->formats, 0);
  g_autoptr (JsonNode) pattern =
      mcp_json_parse_full (self->template->body_pattern, -1, MCP_JSON_FLAGS_EXACT, NULL);
  const char *text = mcp_json_node_get_string (pattern);
  g_auto (GStrv) filled = NULL;

  if (text == NULL || find_sole_placeholder (self->tool, text) != NULL ||
      (format->syntax != HTTP_SYNTAX_XML && format->syntax != HTTP_SYNTAX_FORM))
    {
      *value = mcp_placeholders_fill_json (self->tool, pattern, self->arguments);
      return TRUE;
    }

  /* The manifest spells out the markup, and a value must not become a part of that. */
  filled = mcp_placeholders_fill (self->tool, text, self->arguments, escape_for_syntax,
                                  GINT_TO_POINTER (format->syntax), error);
  if (filled == NULL)
    return FALSE;

  if (g_strv_length (filled) > 1)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "An argument that goes into the text of the body cannot be a list.");
      return FALSE;
    }

  if (filled[0] != NULL)
    *value = json_node_init_string (json_node_alloc (), filled[0]);
  return TRUE;
}

static gboolean
set_body (const Filling *self, McpUpstreamCall *call, GError **error)
{
  const HttpTemplate *template = self->template;
  const HttpBodyFormat *format;
  g_autoptr (JsonNode) filled = NULL;
  g_autoptr (GBytes) body = NULL;
  g_autofree char *content_type = NULL;
  JsonNode *value;

  if (template->body_pattern != NULL && !fill_body_pattern (self, &filled, error))
    return FALSE;

  value = filled ?: get_value (self, template->body_argument);
  if (value == NULL)
    return TRUE;

  format = http_body_format_choose (
      template->formats, mcp_json_node_get_string (get_value (self, template->format_argument)),
      value, error);
  if (format == NULL ||
      (body = http_body_format_write (format, value, &content_type, error)) == NULL)
    return FALSE;

  mcp_upstream_call_set_body (call, body);
  return mcp_upstream_call_set_header (call, "Content-Type", content_type, error);
}

McpUpstreamCall *
http_template_fill (const HttpTemplate *self,
                    const HttpSettings *settings,
                    McpTool *tool,
                    JsonObject *arguments,
                    char **url,
                    GError **error)
{
  const Filling filling = { self, settings, tool, arguments };
  g_autoptr (McpUpstreamCall) call = NULL;

  if (!check_arguments (&filling, error) || (*url = write_url (&filling, error)) == NULL ||
      (call = mcp_upstream_call_new (self->method, *url, error)) == NULL)
    return NULL;

  /* A later header replaces an earlier one of its name. */
  if ((self->accept != NULL &&
       !mcp_upstream_call_set_header (call, "Accept", self->accept, error)) ||
      (self->destination == HTTP_DESTINATION_API &&
       !http_settings_apply_headers (settings, call, error)) ||
      !set_body (&filling, call, error) || !set_headers (&filling, call, error))
    return NULL;

  return g_steal_pointer (&call);
}
