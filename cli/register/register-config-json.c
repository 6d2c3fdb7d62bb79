/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "register/register-config.h"
#include "json/mcp-json-private.h"

/* The reader has checked the text and says where values start, so finding their ends is easy. */

#define WHITESPACE " \t\r\n"

static const char *
skip_blanks (const char *p)
{
  for (;;)
    {
      p += strspn (p, WHITESPACE);
      if (g_str_has_prefix (p, "//"))
        p += strcspn (p, "\n");
      else if (g_str_has_prefix (p, "/*"))
        p = strstr (p + 2, "*/") + 2;
      else
        return p;
    }
}

static const char *
skip_token (const char *p)
{
  if (*p != '"')
    return p + MAX (strcspn (p, WHITESPACE "{}[],:/"), 1);

  for (p++; *p != '"'; p++)
    p += *p == '\\';

  return p + 1;
}

/* @last_token is set to the end of the token before the last. */
static const char *
skip_value (const char *p, const char **last_token)
{
  int depth = 0;

  do
    {
      *last_token = p;
      p = skip_blanks (p);
      depth += (*p == '{' || *p == '[') - (*p == '}' || *p == ']');
      p = skip_token (p);
    }
  while (depth > 0);

  return p;
}

static char *
dup_indentation (const GString *text, gsize offset)
{
  while (offset > 0 && text->str[offset - 1] != '\n')
    offset--;

  return g_strndup (text->str + offset, strspn (text->str + offset, " \t"));
}

/* One level of the file's own indentation. */
static char *
dup_step (const GString *text, const McpJson *root)
{
  g_autofree char *step =
      root->children != NULL ? dup_indentation (text, root->children->offset) : NULL;

  return step != NULL && step[0] != '\0' ? g_steal_pointer (&step) : g_strdup ("  ");
}

static void
append_member (GString *text,
               const McpJson *root,
               const McpJson *object,
               const char *key,
               const char *value)
{
  const char *line_end = mcp_config_get_line_end (text);
  g_autofree char *indentation = dup_indentation (text, object->offset);
  g_autofree char *step = dup_step (text, root);
  g_autoptr (GString) member = g_string_new (NULL);
  const char *last_token;
  gsize brace = skip_value (text->str + object->offset, &last_token) - 1 - text->str;
  gsize comma = last_token - text->str;
  char last = last_token[-1];
  gsize start = brace;

  /* The member goes after any comments, which stay beside what they are about. */
  while (g_ascii_isspace (text->str[start - 1]))
    start--;

  g_string_printf (member, "%s%s%s", line_end, indentation, step);
  mcp_json_write_string (member, key, -1);
  g_string_append_printf (member, ": %s%s%s%s", value, last == ',' ? "," : "", line_end,
                          indentation);
  mcp_config_replace (text, start, brace, member->str);

  if (last != ',' && last != '{')
    mcp_config_replace (text, comma, comma, ",");
}

static McpJsonDocument *
parse (const GString *text, GError **error)
{
  return mcp_json_document_parse (text->str, text->len, MCP_JSON_FLAGS_RELAXED, 0, error);
}

static gboolean
json_has (const GString *text, const char *const *path)
{
  g_autoptr (McpJsonDocument) document = parse (text, NULL);
  const McpJson *value = document != NULL ? mcp_json_document_get_root (document) : NULL;

  for (; *path != NULL; path++)
    value = mcp_json_get (value, *path);

  return value != NULL;
}

static gboolean
json_set (GString *text, const char *const *path, const char *value, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;
  const McpJson *root;
  const McpJson *found;
  const char *last_token;

  if (text->str[strspn (text->str, WHITESPACE)] == '\0')
    g_string_assign (text, "{}\n");

  document = parse (text, error);
  if (document == NULL)
    return FALSE;

  found = root = mcp_json_document_get_root (document);
  for (const char *const *key = path; *key != NULL; key++)
    {
      if (found->kind != MCP_JSON_OBJECT)
        {
          guint line, column;

          mcp_json_document_locate (document, found, &line, &column);
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                       _ ("Expected an object at line %u, column %u"), line, column);
          return FALSE;
        }

      if (mcp_json_get (found, *key) == NULL)
        {
          append_member (text, root, found, *key, key[1] != NULL ? "{}" : value);
          return key[1] == NULL || json_set (text, path, value, error);
        }

      found = mcp_json_get (found, *key);
    }

  mcp_config_replace (text, found->offset,
                      skip_value (text->str + found->offset, &last_token) - text->str, value);
  return TRUE;
}

static JsonObject *
json_list_commands (const GString *text, const char *servers, GError **error)
{
  g_autoptr (McpJsonDocument) document = parse (text, error);
  JsonObject *commands;

  if (document == NULL)
    return NULL;

  commands = json_object_new ();
  MCP_JSON_FOREACH (entry, mcp_json_get (mcp_json_document_get_root (document), servers))
    if (entry->key != NULL && mcp_json_get_string (entry, "command") != NULL)
      json_object_set_string_member (commands, entry->key, mcp_json_get_string (entry, "command"));

  return commands;
}

const McpConfigFormat mcp_config_json = { json_has, json_set, json_list_commands };
