/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "mcp-test.h"
#include "protocol/mcp-result-private.h"

static JsonNode *
write_result (McpResult *result, McpResultShape shape, const char *revision)
{
  static const char *const definitions[] = { "CallToolResult", "ReadResourceResult",
                                             "GetPromptResult" };
  g_autoptr (GString) out =
      g_string_new ("{\"resultType\":\"complete\",\"ttlMs\":0,\"cacheScope\":\"private\",");
  JsonNode *node;

  mcp_result_write (result, shape, mcp_revision_from_string (revision), "a://read", "text/x-a",
                    out);
  g_string_append_c (out, '}');

  node = mcp_json_parse (out->str, -1, NULL);
  g_assert_nonnull (node);
  mcp_test_assert_definition (revision, definitions[shape], node);
  return node;
}

static McpResult *
result_from_json (const char *text, GError **error)
{
  g_autoptr (JsonNode) node = mcp_test_json_parse (text);

  return mcp_result_new_from_json (node, error);
}

static McpResult *
result_with_every_kind (void)
{
  g_autoptr (GBytes) data = g_bytes_new_static ("\0\1\2", 3);
  g_autoptr (JsonNode) unknown = mcp_test_json_parse ("{'type': 'smell'}");
  g_autoptr (JsonNode) annotations = mcp_test_json_parse ("{'priority': 1}");
  McpContent *contents[] = {
    mcp_content_new_text ("hi"),
    mcp_content_new_image (data, "image/png"),
    mcp_content_new_audio (data, "audio/wav"),
    mcp_content_new_link ("a://link", "link", NULL),
    mcp_content_new_text_resource ("a://text", NULL, "there"),
    mcp_content_new_blob_resource ("a://blob", "x/y", data),
    mcp_content_new_from_json (unknown, NULL),
  };
  McpResult *result = mcp_result_new ();

  mcp_content_set_annotations (contents[0], annotations);
  mcp_content_set_role (contents[1], MCP_ROLE_ASSISTANT);
  for (gsize i = 0; i < G_N_ELEMENTS (contents); i++)
    {
      mcp_result_add (result, contents[i]);
      g_object_unref (contents[i]);
    }

  return result;
}

static void
test_every_kind (const char *revision)
{
  g_autoptr (McpResult) result = result_with_every_kind ();
  g_autoptr (JsonNode) tool = write_result (result, MCP_RESULT_SHAPE_TOOL, revision);
  g_autoptr (JsonNode) resource = write_result (result, MCP_RESULT_SHAPE_RESOURCE, revision);
  g_autoptr (JsonNode) prompt = write_result (result, MCP_RESULT_SHAPE_PROMPT, revision);
  McpRevision number = mcp_revision_from_string (revision);

  mcp_assert_json (tool, "content[0]",
                   "{'type': 'text', 'text': 'hi', 'annotations': {'priority': 1}}");
  mcp_assert_json_string (
      tool, number >= MCP_REVISION_2025_03_26 ? "content[2].data" : "content[2].resource.blob",
      "AAEC");
  mcp_assert_json_contains (
      tool, number >= MCP_REVISION_2025_06_18 ? "content[3].uri" : "content[3].text", "a://link");
  mcp_assert_json_contains (tool, "content[6].text", "smell");

  mcp_assert_json (resource, "contents[0]",
                   "{'uri': 'a://read', 'mimeType': 'text/x-a', 'text': 'hi'}");
  mcp_assert_json (resource, "contents[1]",
                   "{'uri': 'a://read', 'mimeType': 'image/png', 'blob': 'AAEC'}");
  mcp_assert_json (resource, "contents[4]", "{'uri': 'a://text', 'text': 'there'}");

  mcp_assert_json_string (prompt, "messages[0].role", "user");
  mcp_assert_json_string (prompt, "messages[1].role", "assistant");
}

static void
test_structured (const char *revision)
{
  const struct
  {
    const char *text;
    McpRevision since;
  } cases[] = {
    { "{\"a\":1}", MCP_REVISION_2025_06_18 },
    { "[1]", MCP_REVISION_2026_07_28 },
    { "null", MCP_REVISION_2026_07_28 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (McpResult) result = mcp_result_new ();
      g_autoptr (JsonNode) value = mcp_test_json_parse (cases[i].text);
      g_autoptr (JsonNode) written = NULL;

      mcp_result_set_structured (result, value);
      mcp_assert_json (mcp_result_get_structured (result), "", cases[i].text);

      written = write_result (result, MCP_RESULT_SHAPE_TOOL, revision);
      mcp_assert_json_string (written, "content[0].text", cases[i].text);
      if (mcp_revision_from_string (revision) >= cases[i].since)
        mcp_assert_json (written, "structuredContent", cases[i].text);
      else
        mcp_assert_json_absent (written, "structuredContent");
    }
}

static void
test_round_trip (void)
{
  g_autoptr (McpResult) original = result_with_every_kind ();

  for (McpResultShape shape = MCP_RESULT_SHAPE_TOOL; shape <= MCP_RESULT_SHAPE_PROMPT; shape++)
    {
      g_autoptr (JsonNode) first = write_result (original, shape, MCP_TEST_STATELESS);
      g_autoptr (McpResult) copy = mcp_result_new_from_json (first, NULL);
      g_autoptr (JsonNode) second = write_result (copy, shape, MCP_TEST_STATELESS);
      g_autoptr (GBytes) data = mcp_content_dup_data (mcp_result_get_contents (copy)->pdata[5]);
      g_autofree char *text = mcp_result_dup_text (copy);

      g_assert_true (json_node_equal (first, second));
      g_assert_cmpmem (g_bytes_get_data (data, NULL), g_bytes_get_size (data), "\0\1\2", 3);
      g_assert_true (g_str_has_prefix (text, "hi\n"));
    }
}

static void
test_from_peer (void)
{
  const char *text = "{'content': [], 'isError': true, 'ttlMs': 1500, 'cacheScope': 'public', "
                     "'x': 1, '_meta': {'io.modelcontextprotocol/serverInfo': {}, 'a/b': 2}}";
  g_autoptr (McpResult) result = result_from_json (text, NULL);
  g_autoptr (JsonNode) before = mcp_result_to_json (result);
  g_autoptr (JsonNode) after = NULL;
  gboolean shared;
  double ttl;

  mcp_assert_json (before, "", text);
  g_assert_true (mcp_result_get_cache (result, &ttl, &shared));
  g_assert_cmpfloat (ttl, ==, 1.5);
  g_assert_true (shared);

  mcp_result_add_text (result, "bad \xff");
  after = mcp_result_to_json (result);
  mcp_assert_json (after, "",
                   "{'content': [{'type': 'text', 'text': 'bad \\ufffd'}], 'isError': true, "
                   "'_meta': {'a/b': 2}}");
}

static void
test_malformed (void)
{
  static const char *const cases[] = {
    "[]",
    "{'content': 'text'}",
    "{'content': ['text']}",
    "{'content': [{'type': 'text'}]}",
    "{'content': [{'type': 'image', 'data': ''}]}",
    "{'content': [{'type': 'resource', 'resource': 1}]}",
    "{'contents': [{'uri': 'a:b'}]}",
    "{'messages': [{'role': 'user'}]}",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (result_from_json (cases[i], &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
    }
}

static void
test_blocks_pass_unchanged (void)
{
  const char *json = "{\"content\":[{\"type\":\"text\",\"text\":\"a\\u0000b\"},"
                     "{\"type\":\"text\",\"text\":\"\\ud83d\"},"
                     "{\"type\":\"text\",\"text\":\"\",\"annotations\":{\"priority\":0.50}}],"
                     "\"structuredContent\":{\"id\":9223372036854775809}}";
  g_autoptr (McpResult) result = mcp_result_new_from_json_text (json, NULL);
  g_autofree char *structured = mcp_result_dup_structured_text (result);
  g_autofree char *written = NULL;

  /* After a change, the result is written from its parts. */
  mcp_result_set_is_error (result, FALSE);
  written = mcp_result_dup_json_text (result);

  g_assert_cmpstr (written, ==, json);
  g_assert_cmpstr (structured, ==, "{\"id\":9223372036854775809}");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_revisions ("/result/every-kind", test_every_kind);
  mcp_test_add_revisions ("/result/structured", test_structured);
  g_test_add_func ("/result/round-trip", test_round_trip);
  g_test_add_func ("/result/from-peer", test_from_peer);
  g_test_add_func ("/result/malformed", test_malformed);
  g_test_add_func ("/result/blocks-pass-unchanged", test_blocks_pass_unchanged);

  return g_test_run ();
}
