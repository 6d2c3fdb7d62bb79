/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the keys of tool.schema.json, and finds now what would fail every call. */

#include "config.h"

#include "http-declaration.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"

typedef struct
{
  McpPlugin *plugin;
  McpTool *tool;
  HttpSettings *settings;
  JsonObject *declaration;
  HttpTemplate *template;
  McpUpstreamCall *trial; /* never sent; it checks the headers */
} Reader;

static gboolean
read_method (Reader *self, GError **error)
{
  self->trial = mcp_upstream_call_new (self->template->method, "http://localhost", error);
  return self->trial != NULL;
}

static gboolean
read_path (Reader *self, GError **error)
{
  const char *path = mcp_json_object_get_string (self->declaration, "path");
  char **parts = self->template->path = mcp_placeholders_split (self->tool, path);

  if (self->settings->base_url == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("the setting “base_url” is missing"));
      return FALSE;
    }

  /* With the slash, no value can become a part of the host. */
  if (path[0] != '/' || strchr (path, '#') != NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("the path must start with “/” and have no “#”"));
      return FALSE;
    }

  for (gsize i = 0; parts[i] != NULL; i++)
    if (i % 2 == 1)
      http_template_add_parameter (self->template, HTTP_LOCATION_PATH, parts[i])->argument =
          g_strdup (parts[i]);
    else if (strchr (parts[i], '{') != NULL && strstr (path, "{{") == NULL)
      {
        g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                     _ ("a placeholder in “%s” names no argument of the tool"), path);
        return FALSE;
      }

  return TRUE;
}

static gboolean
read_styled (Reader *self, HttpParameter *parameter, JsonObject *definition, GError **error)
{
  JsonObject *schema = mcp_json_node_get_object (mcp_tool_get_input_schema (self->tool));

  parameter->argument = g_strdup (mcp_json_object_get_string (definition, "argument"));
  http_style_init (&parameter->style, definition, HTTP_STYLE_FORM);
  if (mcp_json_object_get (mcp_json_object_get_object (schema, "properties"),
                           parameter->argument) != NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("the tool has no argument “%s”"),
               parameter->argument);
  return FALSE;
}

/* Expands ${VAR}, and notes what must not be shown. Sets @is_fixed if no argument goes into it. */
static gboolean
read_pattern (Reader *self,
              HttpParameter *parameter,
              JsonNode *definition,
              gboolean *is_fixed,
              GError **error)
{
  g_autofree char *text = mcp_json_node_dup_text (definition);
  gboolean has_variable = strstr (text, "${") != NULL;
  g_auto (GStrv) parts = NULL;

  parameter->pattern =
      has_variable ? mcp_plugin_expand (self->plugin, text, error) : g_steal_pointer (&text);
  if (parameter->pattern == NULL)
    return FALSE;

  parts = mcp_placeholders_split (self->tool, parameter->pattern);
  *is_fixed = parts[1] == NULL;

  if (*is_fixed && has_variable)
    http_secrets_add (self->settings->secrets, parameter->name, parts[0]);
  else if (*is_fixed && parameter->location == HTTP_LOCATION_HEADER)
    http_secrets_add_setting (self->settings->secrets, parameter->name, parts[0]);

  /* Beside a placeholder, each variable is a secret of its own. */
  for (const char *p = text; !*is_fixed && p != NULL && (p = strstr (p, "${")) != NULL; p++)
    {
      g_autofree char *variable = g_strndup (p, strcspn (p, "}") + 1);
      g_autofree char *value = mcp_plugin_expand (self->plugin, variable, NULL);

      if (value != NULL)
        http_secrets_add_setting (self->settings->secrets, variable, value);
    }

  return TRUE;
}

static gboolean
read_query (Reader *self, GError **error)
{
  JsonObject *query = mcp_json_object_get_object (self->declaration, "query");
  g_autoptr (GList) names = http_json_list_keys (query);

  for (GList *l = names; l != NULL; l = l->next)
    {
      JsonNode *definition = mcp_json_object_get (query, l->data);
      HttpParameter *parameter =
          http_template_add_parameter (self->template, HTTP_LOCATION_QUERY, l->data);
      gboolean is_fixed = FALSE;

      if (mcp_json_node_get_object (definition) != NULL
              ? !read_styled (self, parameter, json_node_get_object (definition), error)
              : !read_pattern (self, parameter, definition, &is_fixed, error))
        return FALSE;

      if (!is_fixed && http_template_fixes_query (self->template, self->settings, l->data))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                       _ ("“%s” is in the query of “base_url” or “path” already, so an argument "
                          "cannot set it"),
                       parameter->name);
          return FALSE;
        }
    }

  return TRUE;
}

static gboolean
read_headers (Reader *self, GError **error)
{
  JsonObject *headers = mcp_json_object_get_object (self->declaration, "headers");
  g_autoptr (GList) names = http_json_list_keys (headers);

  for (GList *l = names; l != NULL; l = l->next)
    {
      HttpParameter *parameter =
          http_template_add_parameter (self->template, HTTP_LOCATION_HEADER, l->data);
      gboolean is_fixed;

      if (!read_pattern (self, parameter, mcp_json_object_get (headers, l->data), &is_fixed,
                         error) ||
          !mcp_upstream_call_set_header (self->trial, l->data, parameter->pattern, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
read_body (Reader *self, GError **error)
{
  const char *type =
      mcp_json_object_get_string (self->declaration, "content_type") ?: "application/json";
  JsonNode *pattern = mcp_json_object_get (self->declaration, "body");
  HttpBodyFormat *format = http_body_format_new (type);

  format->brackets = TRUE;
  g_ptr_array_add (self->template->formats, format);
  if (pattern != NULL)
    self->template->body_pattern = mcp_json_to_string (pattern, FALSE);

  return mcp_upstream_call_set_header (self->trial, "Content-Type", type, error);
}

HttpTemplate *
http_declaration_read (McpPlugin *plugin, McpTool *tool, HttpSettings *settings, GError **error)
{
  static const struct
  {
    const char *key;
    gboolean (*read) (Reader *self, GError **error);
  } keys[] = {
    { "method", read_method },   { "path", read_path },         { "query", read_query },
    { "headers", read_headers }, { "content_type", read_body },
  };
  JsonObject *declaration = mcp_plugin_get_declaration (plugin, tool);
  Reader self = { plugin, tool, settings, declaration,
                  http_template_new (mcp_json_object_get_string (declaration, "method")) };

  for (gsize i = 0; self.template != NULL && i < G_N_ELEMENTS (keys); i++)
    if (!keys[i].read (&self, error))
      {
        mcp_plugin_locate_error (plugin, tool, keys[i].key, error);
        g_clear_pointer (&self.template, http_template_free);
      }

  g_clear_object (&self.trial);
  return self.template;
}
