/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-private.h"

#include "json/mcp-json.h"

#define MAX_DESCRIPTION 4000

void
mcp_test_fail (const char *location, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  g_printerr ("%s: %s\n", location, message);
  g_error ("%s: %.*s", location, (int) strcspn (message, "\n"), message);
}

char *
mcp_test_json_describe (JsonNode *node)
{
  g_autofree char *text = node != NULL ? mcp_json_to_string (node, FALSE) : g_strdup ("nothing");

  return g_utf8_make_valid (text, (gssize) MIN (strlen (text), MAX_DESCRIPTION));
}

char *
mcp_test_json_requote (const char *text)
{
  GString *out = g_string_sized_new (strlen (text));
  char quote = '\0';

  for (const char *p = text; *p != '\0'; p++)
    {
      if (quote != '\0' && p[0] == '\\' && p[1] != '\0')
        {
          if (*++p != '\'')
            g_string_append_c (out, '\\');
          g_string_append_c (out, *p);
        }
      else if (*p == quote || (quote == '\0' && (*p == '\'' || *p == '"')))
        {
          quote = *p == quote ? '\0' : *p;
          g_string_append_c (out, '"');
        }
      else if (*p == '"')
        g_string_append (out, "\\\"");
      else
        g_string_append_c (out, *p);
    }

  return g_string_free (out, FALSE);
}

JsonNode *
mcp_test_json_parse (const char *text)
{
  g_autofree char *json = mcp_test_json_requote (text);
  g_autoptr (GError) error = NULL;
  JsonNode *node = mcp_json_parse (json, -1, &error);

  if (node == NULL)
    mcp_test_fail (G_STRLOC, "%s: %.*s", error->message, MAX_DESCRIPTION, json);

  return node;
}

static JsonNode *
find_child (JsonNode *parent, const char *step)
{
  gint64 length;
  gint64 index;

  if (JSON_NODE_HOLDS_OBJECT (parent))
    return json_object_get_member (json_node_get_object (parent), step);
  if (!JSON_NODE_HOLDS_ARRAY (parent))
    return NULL;

  length = json_array_get_length (json_node_get_array (parent));
  if (!g_ascii_string_to_signed (step, 10, -length, length, &index, NULL) || index == length)
    return NULL;

  return json_array_get_element (json_node_get_array (parent), (index + length) % length);
}

JsonNode *
mcp_test_json_find (JsonNode *root, const char *path)
{
  JsonNode *node = root;

  while (node != NULL && *path != '\0')
    {
      gboolean bracket = *path == '[';
      const char *start = path + (bracket || *path == '.');
      gsize length = strcspn (start, bracket ? "]" : ".[");
      g_autofree char *step = g_strndup (start, length);

      node = find_child (node, step);
      path = start + length + (start[length] == ']');
    }

  return node;
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

static gboolean
holds_number (JsonNode *node)
{
  return holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE);
}

G_NORETURN static void
fail_at (const char *location, JsonNode *root, const char *path, const char *wanted)
{
  g_autofree char *actual = mcp_test_json_describe (mcp_test_json_find (root, path));
  g_autofree char *whole = mcp_test_json_describe (root);

  mcp_test_fail (location, "“%s” should %s, but is %s\nin %s", path, wanted, actual, whole);
}

const char *
mcp_test_json_string (JsonNode *root, const char *path)
{
  JsonNode *node = mcp_test_json_find (root, path);

  if (!holds (node, G_TYPE_STRING))
    fail_at (G_STRLOC, root, path, "be a string");

  return json_node_get_string (node);
}

gint64
mcp_test_json_int (JsonNode *root, const char *path)
{
  JsonNode *node = mcp_test_json_find (root, path);

  if (!holds (node, G_TYPE_INT64))
    fail_at (G_STRLOC, root, path, "be an integer");

  return json_node_get_int (node);
}

double
mcp_test_json_double (JsonNode *root, const char *path)
{
  JsonNode *node = mcp_test_json_find (root, path);

  if (!holds_number (node))
    fail_at (G_STRLOC, root, path, "be a number");

  return json_node_get_double (node);
}

guint
mcp_test_json_length (JsonNode *root, const char *path)
{
  JsonNode *node = mcp_test_json_find (root, path);

  if (holds (node, JSON_TYPE_OBJECT))
    return json_object_get_size (json_node_get_object (node));
  if (!holds (node, JSON_TYPE_ARRAY))
    fail_at (G_STRLOC, root, path, "be an array or an object");

  return json_array_get_length (json_node_get_array (node));
}

static gboolean
matches (JsonNode *actual, JsonNode *expected, gboolean exactly)
{
  if (holds_number (actual) && holds (expected, G_TYPE_DOUBLE))
    return json_node_get_double (actual) == json_node_get_double (expected);
  if (holds (actual, G_TYPE_DOUBLE) && holds_number (expected))
    return json_node_get_double (actual) == json_node_get_double (expected);
  if (!holds (actual, json_node_get_value_type (expected)))
    return FALSE;

  if (JSON_NODE_HOLDS_OBJECT (expected))
    {
      JsonObjectIter iter;
      const char *key;
      JsonNode *member;

      json_object_iter_init (&iter, json_node_get_object (expected));
      while (json_object_iter_next (&iter, &key, &member))
        if (!matches (find_child (actual, key), member, exactly))
          return FALSE;

      return !exactly || mcp_test_json_length (actual, "") == mcp_test_json_length (expected, "");
    }

  if (JSON_NODE_HOLDS_ARRAY (expected))
    {
      JsonArray *have = json_node_get_array (actual);
      JsonArray *want = json_node_get_array (expected);

      if (json_array_get_length (have) != json_array_get_length (want))
        return FALSE;
      for (guint i = 0; i < json_array_get_length (want); i++)
        if (!matches (json_array_get_element (have, i), json_array_get_element (want, i), exactly))
          return FALSE;

      return TRUE;
    }

  return json_node_equal (actual, expected);
}

static gboolean
passes (McpTestJsonCheck check, JsonNode *node, const char *expected)
{
  g_autoptr (JsonNode) pattern = NULL;

  switch (check)
    {
    case MCP_TEST_JSON_EQUALS:
    case MCP_TEST_JSON_INCLUDES:
      pattern = mcp_test_json_parse (expected);
      return matches (node, pattern, check == MCP_TEST_JSON_EQUALS);
    case MCP_TEST_JSON_STRING_IS:
      return holds (node, G_TYPE_STRING) && g_str_equal (json_node_get_string (node), expected);
    case MCP_TEST_JSON_STRING_CONTAINS:
      return holds (node, G_TYPE_STRING) && strstr (json_node_get_string (node), expected) != NULL;
    case MCP_TEST_JSON_ABSENT:
      return node == NULL;
    default:
      g_assert_not_reached ();
    }
}

void
mcp_test_json_check (const char *location,
                     McpTestJsonCheck check,
                     JsonNode *root,
                     const char *path,
                     const char *expected)
{
  static const char *const verbs[] = {
    [MCP_TEST_JSON_EQUALS] = "equal ",
    [MCP_TEST_JSON_INCLUDES] = "include ",
    [MCP_TEST_JSON_STRING_IS] = "be the string ",
    [MCP_TEST_JSON_STRING_CONTAINS] = "be a string with ",
    [MCP_TEST_JSON_ABSENT] = "be absent",
  };

  if (root == NULL)
    mcp_test_fail (location, "there is no JSON value to look at");

  if (!passes (check, mcp_test_json_find (root, path), expected))
    {
      g_autofree char *wanted = g_strconcat (verbs[check], expected, NULL);

      fail_at (location, root, path, wanted);
    }
}

void
mcp_test_check_contains (const char *location, const char *text, const char *part)
{
  if (text == NULL || strstr (text, part) == NULL)
    mcp_test_fail (location, "“%s” is not in: %s", part, text != NULL ? text : "NULL");
}

JsonNode *
mcp_test_check_failure (const char *location, JsonNode *response, const char *error)
{
  static GPtrArray *failures;
  JsonNode *failure;
  const char *text;

  mcp_test_json_check (location, MCP_TEST_JSON_EQUALS, response, "result.isError", "true");
  text = mcp_test_json_string (response, "result.content[0].text");
  failure = mcp_json_parse (text, -1, NULL);
  if (failure == NULL)
    mcp_test_fail (location, "not a structured failure: %s", text);

  if (failures == NULL)
    failures = g_ptr_array_new ();
  g_ptr_array_add (failures, failure);

  mcp_test_json_check (location, MCP_TEST_JSON_STRING_IS, failure, "error", error);
  mcp_test_json_check (location, MCP_TEST_JSON_STRING_CONTAINS, failure, "message", "");
  if (!holds (mcp_test_json_find (failure, "retryable"), G_TYPE_BOOLEAN))
    fail_at (location, failure, "retryable", "be a boolean");

  return failure;
}
