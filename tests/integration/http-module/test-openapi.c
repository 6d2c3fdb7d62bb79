/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "fixture.h"

#define LIBRARY(keys)                                                          \
  "{'module': 'http', 'settings': {'openapi': '" SOURCE_DIR "/library.yaml', " \
  "'base_url': '${API}/v2?lang=en', 'headers': {'x-key': '${TOKEN}'}}" keys "}"

#define OWN_DOCUMENT "{'module': 'http', 'settings': {'openapi': 'document'}}"

static JsonNode *
find_tool (Fixture *f, const char *name)
{
  JsonNode *list =
      mcp_test_json_find (mcp_test_peer_request (f->peer, "tools/list", NULL), "result.tools");

  for (guint i = 0; i < mcp_test_json_length (list, ""); i++)
    {
      JsonNode *tool = json_array_get_element (json_node_get_array (list), i);

      if (g_str_equal (mcp_test_json_string (tool, "name"), name))
        return tool;
    }

  return NULL;
}

static void
test_definitions (Fixture *f, gconstpointer data)
{
  JsonNode *list;

  fixture_serve (f, MCP_TEST_STATELESS, LIBRARY (""));

  list = find_tool (f, "books_list");
  mcp_assert_json_includes (
      list, "", "{'description': 'List the books', 'annotations': {'readOnlyHint': true}}");
  mcp_assert_json (list, "inputSchema.properties.limit",
                   "{'type': 'integer', 'exclusiveMinimum': 0, 'description': '(default: 20)'}");
  mcp_assert_json (list, "inputSchema.properties.page_era.enum", "['1900', 'no']");
  mcp_assert_json_absent (list, "inputSchema.properties.X-Key");

  mcp_assert_json (find_tool (f, "updateBook"), "inputSchema.properties.body",
                   "{'type': 'object', 'properties': {'title': {'type': ['string', 'null']},"
                   "'sequel': {'type': ['object', 'null']},"
                   "'copies': {'type': ['integer', 'null'], 'description': '(default: 1)'}}}");
  mcp_assert_json (find_tool (f, "delete_books_id"), "inputSchema.required", "['id']");
  g_assert_nonnull (find_tool (f, "upload"));
}

static void
test_requests (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 200, JSON_TYPE, "{}", -1);
  fixture_serve (f, MCP_TEST_HANDSHAKE, LIBRARY (""));

  mcp_test_peer_call (f->peer, "books_list",
                      "{'tag': ['a', 'b'], 'ids': [1, 'x,y'], 'filter': {'year': {'gt': 1}}, "
                      "'page_era': 'no', 'X-Trace': 't'}");
  mcp_assert_contains (
      fixture_get_request (f),
      "GET /v2/books?tag=a&tag=b&ids=1,x%2Cy&filter%5Byear%5D%5Bgt%5D=1&page%5Bera%5D=no&lang=en ");
  mcp_assert_contains (fixture_get_request (f), "\r\nX-Trace: t\r\n");
  mcp_assert_contains (fixture_get_request (f), "\r\nx-key: " TOKEN "\r\n");

  mcp_test_peer_call (f->peer, "updateBook",
                      "{'id': true, 'id_2': 'a/b', 'body': {'title': null}}");
  mcp_assert_contains (fixture_get_request (f), "PATCH /v2/books/a%2Fb?id=true&lang=en ");
  mcp_assert_contains (fixture_get_request (f), "Content-Type: application/merge-patch+json\r\n");
  g_assert_cmpstr (fixture_get_body (f), ==, "{\"title\":null}");

  mcp_test_peer_call (f->peer, "borrow", "{'body': {'who': 'A & B', 'books': [1, 2]}}");
  g_assert_cmpstr (fixture_get_body (f), ==, "who=A%20%26%20B&books=1&books=2");

  mcp_assert_failure (mcp_test_peer_call (f->peer, "books_list", "{'limit': 0}"),
                      "invalid_arguments");
}

static void
test_declared_tool_wins (Fixture *f, gconstpointer data)
{
  fixture_serve (
      f, MCP_TEST_STATELESS,
      LIBRARY (
          ", 'include': ['borrow'], 'tools': {'borrow': {'description': 'Mine', 'path': '/'}}"));

  mcp_assert_json_string (find_tool (f, "borrow"), "description", "Mine");
  g_assert_null (find_tool (f, "books_list"));
}

static void
test_unmappable_operations_are_reported (Fixture *f, gconstpointer data)
{
  g_autofree char *all = NULL;
  g_autofree char *filtered = NULL;

  g_assert_cmpint (fixture_check (f, LIBRARY (""), &all), ==, 1);
  mcp_assert_contains (all, "other.yaml#/Id");
  mcp_assert_contains (all, "badLoop");
  mcp_assert_contains (all, "updateBook");

  g_assert_cmpint (fixture_check (f, LIBRARY (", 'include': ['books_list']"), &filtered), ==, 0);
  g_assert_null (strstr (filtered, "updateBook"));
}

static void
test_json_with_its_own_server (Fixture *f, gconstpointer data)
{
  mcp_test_dir_write_json (f->dir, "document",
                           "{'openapi': '3.1.0', 'servers': [{'url': 'http://127.0.0.1:{port}/api',"
                           " 'variables': {'port': {'default': '%u'}}}], 'paths': {'/a': {'get': {"
                           "'parameters': [{'name': 'n', 'in': 'query', 'schema': "
                           "{'type': ['number', 'null'], 'exclusiveMaximum': 3}}]}}}}",
                           mcp_test_upstream_get_port (f->api));
  mcp_test_upstream_add_reply (f->api, 200, "", "ok", -1);
  fixture_serve (f, MCP_TEST_STATELESS, OWN_DOCUMENT);

  mcp_assert_failure (mcp_test_peer_call (f->peer, "get_a", "{'n': 3}"), "invalid_arguments");
  mcp_test_peer_call (f->peer, "get_a", "{'n': 2.5}");
  mcp_assert_contains (fixture_get_request (f), "GET /api/a?n=2.5 ");
}

static void
assert_refused (Fixture *f, const char *document, const char *cause)
{
  g_autofree char *output = NULL;

  mcp_test_dir_write (f->dir, "document", document);
  g_assert_cmpint (fixture_check (f, OWN_DOCUMENT, &output), ==, 1);
  mcp_assert_contains (output, cause);
}

static void
test_bad_documents (Fixture *f, gconstpointer data)
{
  g_autofree char *deep = g_strnfill (1000, '[');
  g_autoptr (GString) aliases = g_string_new ("a0: &a0 x\n");

  for (guint i = 0; i < 64; i++)
    g_string_append_printf (aliases, "a%u: &a%u [*a%u, *a%u]\n", i + 1, i + 1, i, i);

  assert_refused (f, "", "empty");
  assert_refused (f, "a: 1\n b: 2", "2:3");
  assert_refused (f, "{\"openapi\": ", "document: ");
  assert_refused (f, "swagger: '1.2'", "OpenAPI 3");
  assert_refused (f, "openapi: 3.1.0\nservers: [url: /v1]", "base_url");
  assert_refused (f, "a: &a [*a]", "refers to itself");
  assert_refused (f, deep, "too deeply");
  assert_refused (f, aliases->str, "too much");
}

static void
test_schemas_stay_small (Fixture *f, gconstpointer data)
{
  g_autoptr (GString) text = g_string_new (NULL);
  JsonNode *list;

  g_string_printf (
      text,
      "openapi: 3.1.0\nservers: [url: '%s']\n"
      "paths: {/: {get: {parameters: [{name: q, in: query, schema: {$ref: '#/s0'}}]}}}\n"
      "s40: {type: string}\n",
      mcp_test_upstream_get_url (f->api, ""));
  for (guint i = 0; i < 40; i++)
    g_string_append_printf (
        text, "s%u: {properties: {a: &r {$ref: '#/s%u'}, b: *r, c: *r, d: *r}}\n", i, i + 1);
  mcp_test_dir_write (f->dir, "document", text->str);
  fixture_serve (f, MCP_TEST_STATELESS, OWN_DOCUMENT);

  list = mcp_test_peer_request (f->peer, "tools/list", NULL);
  g_assert_cmpuint (strlen (mcp_test_peer_get_source (f->peer, list)), <, 50000);
  g_assert_nonnull (find_tool (f, "get"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  fixture_add ("/http/openapi/definitions", test_definitions, NULL);
  fixture_add ("/http/openapi/requests", test_requests, NULL);
  fixture_add ("/http/openapi/declared-tool-wins", test_declared_tool_wins, NULL);
  fixture_add ("/http/openapi/unmappable-operations-are-reported",
               test_unmappable_operations_are_reported, NULL);
  fixture_add ("/http/openapi/json-with-its-own-server", test_json_with_its_own_server, NULL);
  fixture_add ("/http/openapi/bad-documents", test_bad_documents, NULL);
  fixture_add ("/http/openapi/schemas-stay-small", test_schemas_stay_small, NULL);

  return g_test_run ();
}
