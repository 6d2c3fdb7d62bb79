/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-private.h"

#include "json/mcp-json.h"
#include "json/mcp-schema.h"

typedef struct
{
  const char *revision;
  JsonNode *document;
  const char *section; /* where its definitions are */
  GHashTable *by_method;
  GHashTable *compiled;
  gboolean is_missed;
} Official;

static Official officials[] = {
  { "2024-11-05" }, { "2025-03-26" }, { "2025-06-18" }, { "2025-11-25" }, { "2026-07-28" },
};

static void
add_for (const char *path, const char *revision, McpTestRevisionFunc func)
{
  g_autofree char *name = g_strconcat (path, "/", revision, NULL);

  g_test_add_data_func (name, revision, (GTestDataFunc) func);
}

void
mcp_test_add_eras (const char *path, McpTestRevisionFunc func)
{
  add_for (path, MCP_TEST_HANDSHAKE, func);
  add_for (path, MCP_TEST_STATELESS, func);
}

void
mcp_test_add_revisions (const char *path, McpTestRevisionFunc func)
{
  for (gsize i = 0; i < G_N_ELEMENTS (officials); i++)
    add_for (path, officials[i].revision, func);
}

gboolean
mcp_test_is_stateless (const char *revision)
{
  return strcmp (revision, MCP_TEST_STATELESS) >= 0;
}

static JsonObject *
get_definitions (Official *self)
{
  return json_object_get_object_member (json_node_get_object (self->document), self->section);
}

static gboolean
load (Official *self)
{
  g_autofree char *name = g_strdup_printf ("mcp-schema/%s.json", self->revision);
  g_autofree char *path = mcp_test_find_data (name);
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;
  JsonObjectIter iter;
  const char *key;
  JsonNode *definition;

  /* The test's other checks still run, so this counts as a skip beside it. */
  if (path == NULL)
    {
      if (!self->is_missed)
        g_test_message ("Skipped check: no official schema of %s for the messages", self->revision);
      self->is_missed = TRUE;
      return FALSE;
    }

  if (g_file_get_contents (path, &text, NULL, &error))
    self->document = mcp_json_parse (text, -1, &error);
  g_assert_no_error (error);

  self->section = mcp_test_json_find (self->document, "$defs") != NULL ? "$defs" : "definitions";
  self->compiled = g_hash_table_new (g_str_hash, g_str_equal);
  self->by_method = g_hash_table_new (g_str_hash, g_str_equal);

  json_object_iter_init (&iter, get_definitions (self));
  while (json_object_iter_next (&iter, &key, &definition))
    {
      JsonNode *method = mcp_test_json_find (definition, "properties.method.const");

      /* ClientNotification is an alias where a client has only one. */
      if (method != NULL && !g_str_has_prefix (key, "Client"))
        g_hash_table_insert (self->by_method, (char *) json_node_get_string (method), (char *) key);
    }

  return TRUE;
}

/* NULL without the test data, and for a revision that a test made up. */
static Official *
find_official (const char *revision)
{
  for (gsize i = 0; i < G_N_ELEMENTS (officials); i++)
    if (g_str_equal (officials[i].revision, revision))
      return officials[i].document != NULL || load (&officials[i]) ? &officials[i] : NULL;

  return NULL;
}

static McpSchema *
compile (Official *self, const char *name)
{
  g_autofree char *text =
      g_strdup_printf ("{'$schema': '%s', 'allOf': [{'$ref': '#/%s/%s'}]}",
                       mcp_test_json_string (self->document, "$schema"), self->section, name);
  g_autoptr (JsonNode) root = mcp_test_json_parse (text);
  g_autoptr (GError) error = NULL;
  McpSchema *schema;

  json_object_set_object_member (json_node_get_object (root), self->section,
                                 json_object_ref (get_definitions (self)));
  schema = mcp_schema_new (root, &error);
  g_assert_no_error (error);
  g_hash_table_insert (self->compiled, g_strdup (name), schema);

  return schema;
}

static void
check (Official *self, const char *name, JsonNode *value)
{
  McpSchema *schema = g_hash_table_lookup (self->compiled, name);
  g_autoptr (GError) error = NULL;

  if (!mcp_schema_validate (schema != NULL ? schema : compile (self, name), value, &error))
    {
      g_autofree char *text = mcp_test_json_describe (value);

      mcp_test_fail (G_STRLOC, "not a %s of %s: %s\n%s", name, self->revision, error->message,
                     text);
    }
}

void
mcp_test_assert_definition (const char *revision, const char *definition, JsonNode *value)
{
  Official *self = find_official (revision);

  if (self != NULL)
    check (self, definition, value);
}

static void
check_result (Official *self, const char *method, JsonNode *result)
{
  const char *request = method != NULL ? g_hash_table_lookup (self->by_method, method) : NULL;
  JsonNode *type = mcp_test_json_find (result, "resultType");
  const char *kind = type != NULL ? mcp_test_json_string (type, "") : "complete";
  g_autoptr (GString) name = NULL;

  if (g_str_equal (kind, "input_required") && mcp_test_is_stateless (self->revision))
    check (self, "InputRequiredResult", result);

  /* What an extension adds, such as a task, has no definition here. */
  if (request == NULL || !g_str_equal (kind, "complete"))
    return;

  name = g_string_new (request);
  g_string_replace (name, "Request", "Result", 0);
  if (json_object_has_member (get_definitions (self), name->str))
    check (self, name->str, result);
}

void
mcp_test_assert_message (const char *revision, const char *method, JsonNode *message)
{
  Official *self = find_official (revision);
  JsonNode *id = mcp_test_json_find (message, "id");
  JsonNode *result = mcp_test_json_find (message, "result");
  JsonNode *own_method = mcp_test_json_find (message, "method");
  const char *name;

  if (self == NULL)
    return;

  /* The older schemas have no form for the error that answers an unreadable request. */
  if (mcp_test_json_find (message, "error") != NULL && (id == NULL || JSON_NODE_HOLDS_NULL (id)) &&
      strcmp (revision, "2025-11-25") < 0)
    {
      check (self, "JSONRPCError/properties/error", mcp_test_json_find (message, "error"));
      return;
    }

  check (self, "JSONRPCMessage", message);

  if (result != NULL)
    check_result (self, method, result);
  else if (own_method != NULL &&
           (name = g_hash_table_lookup (self->by_method, json_node_get_string (own_method))))
    check (self, name, message);
}
