/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-headers.h"

#include "http-json.h"

#define MAX_BYTES 8192
#define NEXT_LINK "<([^<>]*)>[^<]*;\\s*rel\\s*=\\s*(?:\"[^\"]*)?\\bnext\\b"

static gboolean
is_wanted (const char *name, GPtrArray *patterns)
{
  g_autofree char *lower = g_str_is_ascii (name) ? g_ascii_strdown (name, -1) : NULL;
  g_autofree char *reversed = lower != NULL ? g_strreverse (g_strdup (lower)) : NULL;

  for (guint i = 0; lower != NULL && i < patterns->len; i++)
    if (g_pattern_spec_match (patterns->pdata[i], strlen (lower), lower, reversed))
      return TRUE;

  return FALSE;
}

JsonObject *
http_headers_select (SoupMessageHeaders *headers, GPtrArray *patterns, const HttpSecrets *secrets)
{
  JsonObject *selected = json_object_new ();
  SoupMessageHeadersIter iter;
  const char *name;
  const char *value;
  gsize room = MAX_BYTES;

  soup_message_headers_iter_init (&iter, headers);
  while (soup_message_headers_iter_next (&iter, &name, &value))
    {
      g_autofree char *valid = NULL;
      g_autofree char *all = NULL;
      g_autoptr (GString) text = NULL;
      const char *earlier;

      if (!is_wanted (name, patterns) || strlen (name) + strlen (value) > room)
        continue;

      room -= strlen (name) + strlen (value);
      valid = g_utf8_make_valid (value, -1);
      text = g_string_new (valid);
      http_secrets_redact (secrets, text);

      if ((earlier = mcp_json_object_get_string (selected, name)) != NULL)
        all = g_strconcat (earlier, ", ", text->str, NULL);
      json_object_set_string_member (selected, name, all ?: text->str);
    }

  return selected;
}

static GStrv
split_query_of (const char *url)
{
  g_autofree char *bare = g_strndup (url, strcspn (url, "#"));
  const char *mark = strchr (bare, '?');

  return http_query_split (mark != NULL ? mark + 1 : NULL);
}

static gboolean
has_pair (char **pairs, char **pair)
{
  for (; *pairs != NULL; pairs += 2)
    if (g_str_equal (pairs[0], pair[0]) && g_str_equal (pairs[1], pair[1]))
      return TRUE;

  return FALSE;
}

/* The arguments that turn @url into @next, as JSON, or NULL if the tool has none that would. */
static char *
find_next_arguments (const HttpTemplate *template, McpTool *tool, const char *url, const char *next)
{
  g_auto (GStrv) sent = split_query_of (url);
  g_auto (GStrv) wanted = split_query_of (next);
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), arguments);
  JsonObject *properties = mcp_json_object_get_object (
      mcp_json_node_get_object (mcp_tool_get_input_schema (tool)), "properties");

  for (char **pair = wanted; *pair != NULL; pair += 2)
    {
      const char *argument;
      const char *type;
      JsonNode *number = NULL;

      if (has_pair (sent, pair) || strstr (pair[1], "[redacted]") != NULL)
        continue;

      argument = http_template_find_argument (template, tool, HTTP_LOCATION_QUERY, pair[0]);
      if (argument == NULL || json_object_has_member (arguments, argument))
        return NULL;

      type = mcp_json_object_get_string (mcp_json_object_get_object (properties, argument), "type");
      if (g_strcmp0 (type, "integer") == 0)
        number = mcp_json_parse_full (pair[1], -1, MCP_JSON_FLAGS_EXACT, NULL);
      json_object_set_member (arguments, argument,
                              number ?: json_node_init_string (json_node_alloc (), pair[1]));
    }

  return json_object_get_size (arguments) > 0 ? mcp_json_to_string (node, FALSE) : NULL;
}

static char *
find_next_link (const char *links)
{
  g_autoptr (GRegex) regex = g_regex_new (NEXT_LINK, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, links, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

void
http_headers_describe (JsonObject *selected,
                       const HttpTemplate *template,
                       McpTool *tool,
                       const char *url,
                       GString *note)
{
  g_autoptr (GList) names = http_json_list_keys (selected);
  g_autofree char *next = NULL;
  g_autofree char *arguments = NULL;

  for (GList *l = names; l != NULL; l = l->next)
    {
      const char *value = mcp_json_object_get_string (selected, l->data);

      g_string_append_printf (note, "%c%s: %s", l == names ? ' ' : '\n', (const char *) l->data,
                              value);
      if (next == NULL && g_ascii_strcasecmp (l->data, "Link") == 0)
        next = find_next_link (value);
    }

  if (next == NULL)
    return;

  g_string_append (note, "\nThis is one page of results, and there is a next one.");
  if ((arguments = find_next_arguments (template, tool, url, next)) != NULL)
    g_string_append_printf (note, " To get it, repeat the call with %s.", arguments);
}
