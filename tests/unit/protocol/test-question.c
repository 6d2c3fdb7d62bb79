/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-test.h"
#include "protocol/mcp-question-private.h"
#include "runtime/mcp-error.h"

static McpQuestion *
form_new (const char *schema)
{
  g_autofree char *text = mcp_test_json_requote (schema);

  return mcp_question_new_form ("Which?", text);
}

static JsonNode *
write_params (McpQuestion *question, McpRevision revision)
{
  g_autoptr (GString) out = g_string_new (NULL);

  mcp_question_write_params (question, revision, out);
  return mcp_json_parse (out->str, -1, NULL);
}

static gboolean
can_ask (McpQuestion *question, McpRevision revision, const char *capabilities)
{
  g_autoptr (JsonNode) node = mcp_test_json_parse (capabilities);
  g_autoptr (McpJsonDocument) document = mcp_json_document_new_from_node (node);

  return mcp_question_get_missing_capability (question, revision,
                                              mcp_json_document_get_root (document)) == NULL;
}

static gboolean
accepts (McpQuestion *question, const char *text)
{
  g_autoptr (JsonNode) answer = mcp_test_json_parse (text);
  g_autoptr (GError) error = NULL;

  if (mcp_question_check_answer (question, answer, &error))
    return TRUE;

  g_assert_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_PARAMS);
  return FALSE;
}

static void
test_form (void)
{
  g_autoptr (McpQuestion) form =
      form_new ("{'required': ['c'], 'properties': {'c': {'type': 'string', 'oneOf': [{'const': "
                "'r', 'title': 'Red'}]}}}");
  g_autoptr (McpQuestion) several = form_new ("{'properties': {'c': {'type': 'array'}}}");
  g_autoptr (McpQuestion) broken = form_new ("{");
  g_autoptr (JsonNode) latest = write_params (form, MCP_REVISION_LATEST);
  g_autoptr (JsonNode) old = write_params (form, MCP_REVISION_2025_06_18);

  g_assert_true (mcp_question_check (form, NULL));
  g_assert_false (mcp_question_check (broken, NULL));

  mcp_test_assert_definition (MCP_TEST_STATELESS, "ElicitRequestFormParams", latest);
  mcp_assert_json (old, "requestedSchema.properties.c",
                   "{'type': 'string', 'enum': ['r'], 'enumNames': ['Red']}");
  mcp_assert_json_absent (old, "mode");

  g_assert_true (can_ask (form, MCP_REVISION_2025_06_18, "{'elicitation': {}}"));
  g_assert_true (can_ask (form, MCP_REVISION_LATEST, "{'elicitation': {'form': {}, 'url': {}}}"));
  g_assert_false (can_ask (form, MCP_REVISION_LATEST, "{'elicitation': {'url': {}}}"));
  g_assert_false (can_ask (form, MCP_REVISION_LATEST, "{}"));
  g_assert_false (can_ask (form, MCP_REVISION_2025_03_26, "{'elicitation': {}}"));
  g_assert_false (can_ask (several, MCP_REVISION_2025_06_18, "{'elicitation': {}}"));

  g_assert_true (accepts (form, "{'action': 'accept', 'content': {'c': 'r'}}"));
  g_assert_true (accepts (form, "{'action': 'decline'}"));
  g_assert_false (accepts (form, "{'action': 'accept', 'content': {'c': 'g'}}"));
  g_assert_false (accepts (form, "{'action': 'accept'}"));
  g_assert_false (accepts (form, "{'action': 'maybe'}"));
  g_assert_false (accepts (form, "3"));
}

static void
test_url (void)
{
  g_autoptr (McpQuestion) question = mcp_question_new_url ("Sign in", "https://example.org/");
  g_autoptr (JsonNode) with_id = write_params (question, MCP_REVISION_2025_11_25);
  g_autoptr (McpQuestion) passed_on =
      mcp_question_new_from_json ("elicitation/create", with_id, NULL);
  g_autoptr (JsonNode) latest = write_params (passed_on, MCP_REVISION_LATEST);

  g_assert_nonnull (mcp_test_json_find (with_id, "elicitationId"));
  g_assert_cmpint (mcp_question_get_kind (passed_on), ==, MCP_QUESTION_KIND_URL);
  mcp_assert_json (latest, "",
                   "{'mode': 'url', 'message': 'Sign in', 'url': 'https://example.org/'}");

  g_assert_true (can_ask (question, MCP_REVISION_LATEST, "{'elicitation': {'url': {}}}"));
  g_assert_false (can_ask (question, MCP_REVISION_LATEST, "{'elicitation': {}}"));
  g_assert_true (accepts (question, "{'action': 'accept'}"));
}

static void
test_sampling (void)
{
  g_autoptr (McpQuestion) question = mcp_question_new_sampling ("Hello", 10);
  g_autoptr (JsonNode) written = write_params (question, MCP_REVISION_LATEST);
  g_autoptr (JsonNode) params =
      mcp_test_json_parse ("{'messages': [], 'maxTokens': 1, 'tools': []}");
  g_autoptr (McpQuestion) with_tools =
      mcp_question_new_from_json ("sampling/createMessage", params, NULL);

  mcp_test_assert_definition (MCP_TEST_STATELESS, "CreateMessageRequestParams", written);
  g_assert_true (can_ask (question, MCP_REVISION_2024_11_05, "{'sampling': {}}"));
  g_assert_false (can_ask (with_tools, MCP_REVISION_LATEST, "{'sampling': {}}"));
  g_assert_true (can_ask (with_tools, MCP_REVISION_LATEST, "{'sampling': {'tools': {}}}"));
  g_assert_true (accepts (question, "{'role': 'assistant', 'content': {}, 'model': 'm'}"));
  g_assert_false (accepts (question, "{'role': 'assistant'}"));
}

static void
test_roots (void)
{
  g_autoptr (McpQuestion) question = mcp_question_new_roots ();

  g_assert_cmpstr (mcp_question_get_method (question), ==, "roots/list");
  g_assert_true (can_ask (question, MCP_REVISION_LATEST, "{'roots': {}}"));
  g_assert_false (can_ask (question, MCP_REVISION_LATEST, "{'sampling': {}}"));
  g_assert_true (accepts (question, "{'roots': [{'uri': 'file:///'}]}"));
  g_assert_false (accepts (question, "{'roots': [{}]}"));
}

static void
test_malformed (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mcp_question_new_from_json ("tools/list", NULL, &error));
  g_assert_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND);
  g_clear_error (&error);

  g_assert_null (mcp_question_new_from_json ("elicitation/create", NULL, &error));
  g_assert_error (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INVALID_PARAMS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/question/form", test_form);
  g_test_add_func ("/question/url", test_url);
  g_test_add_func ("/question/sampling", test_sampling);
  g_test_add_func ("/question/roots", test_roots);
  g_test_add_func ("/question/malformed", test_malformed);

  return g_test_run ();
}
