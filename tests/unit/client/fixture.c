/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "fixture.h"

Fixture *
fixture_new (const char *revision)
{
  Fixture *self = g_new0 (Fixture, 1);
  g_autoptr (GIOStream) stream = NULL;

  self->revision = revision;
  self->stateless = mcp_test_is_stateless (revision);
  self->server = mcp_test_peer_new_pair (revision, &stream);
  self->client = mcp_client_new_for_stream (stream);
  g_object_set (self->client, "protocol-version", revision, "probe-timeout", 60.0, NULL);
  return self;
}

void
fixture_greet (Fixture *self, const char *capabilities)
{
  const char *info = "{'name': 'scripted', 'version': '1'}";
  JsonNode *request =
      mcp_test_peer_wait_method (self->server, self->stateless ? "server/discover" : "initialize");

  if (capabilities == NULL)
    capabilities = "{'tools': {}}";

  if (self->stateless)
    {
      mcp_test_peer_respond (self->server, request,
                             "{'resultType': 'complete', 'supportedVersions': ['2099-01-01', '%s'],"
                             " 'capabilities': %s, 'instructions': 'Be kind',"
                             " '_meta': {'io.modelcontextprotocol/serverInfo': %s}}",
                             self->revision, capabilities, info);
      return;
    }

  mcp_test_peer_respond (self->server, request,
                         "{'protocolVersion': '%s', 'capabilities': %s, 'serverInfo': %s,"
                         " 'instructions': 'Be kind'}",
                         self->revision, capabilities, info);
  mcp_test_peer_wait_method (self->server, "notifications/initialized");
}

Fixture *
fixture_new_open (const char *revision)
{
  Fixture *self = fixture_new (revision);
  g_autoptr (GAsyncResult) result = NULL;

  mcp_client_open_async (self->client, NULL, NULL, mcp_test_store_result, &result);
  fixture_greet (self, NULL);
  g_assert_true (mcp_client_open_finish (self->client, mcp_test_wait_result (&result), NULL));
  return self;
}

void
fixture_free (Fixture *self)
{
  g_object_add_weak_pointer (G_OBJECT (self->client), (gpointer *) &self->client);
  g_object_unref (self->client);
  MCP_TEST_WAIT_UNTIL (self->client == NULL);
  g_clear_pointer (&self->server, mcp_test_peer_free);
  g_free (self);
}

JsonNode *
fixture_call (Fixture *self, McpCall *call, GCancellable *cancellable, GAsyncResult **result)
{
  mcp_client_call_tool_async (self->client, "work", NULL, call, cancellable, mcp_test_store_result,
                              result);
  return mcp_test_peer_wait_method (self->server, "tools/call");
}

void
fixture_reply (Fixture *self, JsonNode *request, const char *members)
{
  const char *type = members[0] != '\0' ? "'resultType': 'complete', " : "'resultType': 'complete'";

  mcp_test_peer_respond (self->server, request, "{%s%s}", self->stateless ? type : "", members);
}

void
fixture_reply_text (Fixture *self, JsonNode *request, const char *text)
{
  g_autofree char *members = g_strdup_printf ("'content': [{'type': 'text', 'text': '%s'}]", text);

  fixture_reply (self, request, members);
}

void
fixture_assert_text (Fixture *self, GAsyncResult **location, const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result =
      mcp_client_call_tool_finish (self->client, mcp_test_wait_result (location), &error);
  g_autofree char *actual = NULL;

  g_assert_no_error (error);
  actual = mcp_result_dup_text (result);
  g_assert_cmpstr (actual, ==, text);
  g_clear_object (location);
}

const char *
fixture_assert_error (Fixture *self, GAsyncResult **location, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (
      mcp_client_call_tool_finish (self->client, mcp_test_wait_result (location), &error));
  g_assert_error (error, domain, code);
  g_clear_object (location);
  return g_intern_string (error->message);
}

void
fixture_assert_cancelled (Fixture *self, JsonNode *request)
{
  JsonNode *notice = mcp_test_peer_wait_method (self->server, "notifications/cancelled");

  g_assert_cmpint (mcp_test_json_int (notice, "params.requestId"), ==,
                   mcp_test_json_int (request, "id"));
}

void
fixture_assert_usable (Fixture *self)
{
  g_autoptr (GAsyncResult) result = NULL;

  mcp_client_ping_async (self->client, NULL, NULL, mcp_test_store_result, &result);
  fixture_reply (
      self, mcp_test_peer_wait_method (self->server, self->stateless ? "server/discover" : "ping"),
      "");
  g_assert_true (mcp_client_ping_finish (self->client, mcp_test_wait_result (&result), NULL));
}

gboolean
fixture_keep_inquiry (gpointer instance, McpInquiry *inquiry, gpointer array)
{
  g_ptr_array_add (array, g_object_ref (inquiry));
  return TRUE;
}
