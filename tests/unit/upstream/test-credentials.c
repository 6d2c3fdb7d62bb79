/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define JSON "Content-Type: application/json\r\n"

static McpTestUpstream *
use_issuer (Fixture *f)
{
  McpTestUpstream *issuer = mcp_test_upstream_new ();

  g_assert_true (mcp_upstream_use_client_credentials (
      f->upstream, mcp_test_upstream_get_url (issuer, "/token"), "robot", "s3cret:&", "read write",
      "api://x", NULL));
  return issuer;
}

static void
add_token (McpTestUpstream *issuer, const char *token, guint seconds)
{
  g_autofree char *json = g_strdup_printf (
      "{\"access_token\": \"%s\", \"token_type\": \"Bearer\", \"expires_in\": %u}", token, seconds);

  mcp_test_upstream_add_reply (issuer, 200, JSON, json, -1);
}

static void
test_one_token_for_many_calls (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) issuer = use_issuer (f);
  GAsyncResult *results[10] = { NULL };

  add_token (issuer, "one", 3600);
  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      fixture_prepare (f, "GET", "/");
      mcp_upstream_send_async (f->upstream, f->call, NULL, mcp_test_store_result, &results[i]);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_assert_true (
          mcp_upstream_send_finish (f->upstream, mcp_test_wait_result (&results[i]), NULL));
      g_object_unref (results[i]);
      mcp_assert_contains (mcp_test_upstream_get_request (f->server, i),
                           "Authorization: Bearer one\r\n");
    }

  g_assert_cmpstr (soup_message_headers_get_one (mcp_upstream_call_get_request_headers (f->call),
                                                 "Authorization"),
                   ==, "Bearer one");
  g_assert_cmpuint (mcp_test_upstream_count_requests (issuer), ==, 1);
  mcp_assert_contains (mcp_test_upstream_get_request (issuer, 0),
                       "Authorization: Basic cm9ib3Q6czNjcmV0JTNBJTI2\r\n");
  mcp_assert_contains (
      mcp_test_upstream_get_request (issuer, 0),
      "\r\n\r\ngrant_type=client_credentials&scope=read%20write&audience=api%3A%2F%2Fx");
}

static void
test_renewal (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) issuer = use_issuer (f);

  add_token (issuer, "brief", 0);
  add_token (issuer, "revoked", 3600);
  add_token (issuer, "good", 3600);
  mcp_test_upstream_add_reply (f->server, 200, "", "first", -1);
  mcp_test_upstream_add_reply (f->server, 401, "", "", -1);
  mcp_test_upstream_add_reply (f->server, 200, "", "second", -1);
  mcp_test_upstream_add_reply (f->server, 401, "", "", -1);

  fixture_call (f, "POST", "/");
  fixture_assert_body (f, "first");
  fixture_call (f, "POST", "/");
  fixture_assert_body (f, "second");
  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 1), "Bearer revoked");
  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 2), "Bearer good");

  /* A new token is tried only once. */
  fixture_call (f, "POST", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'status': 401}");
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, 5);
}

static void
test_refusal (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) issuer = use_issuer (f);

  mcp_test_upstream_add_reply (
      issuer, 401, JSON,
      "{\"error\": \"invalid_client\", \"error_description\": \"s3cret:& is wrong\"}", -1);
  fixture_call (f, "GET", "/");
  g_assert_error (f->error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR);
  mcp_assert_contains (f->error->message, "invalid_client");
  g_assert_null (strstr (f->error->message, "s3cret"));

  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 0);
  g_assert_cmpuint (mcp_test_upstream_count_requests (issuer), ==, 2);
  mcp_assert_contains (mcp_test_upstream_get_request (issuer, 1),
                       "&client_id=robot&client_secret=s3cret%3A%26");
}

static void
test_mute_issuer (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) issuer = use_issuer (f);

  mcp_test_upstream_add_raw (issuer, "", MCP_TEST_THEN_STALL);
  fixture_prepare (f, "GET", "/");
  mcp_upstream_call_set_timeout (f->call, 0.2);
  fixture_send (f);
  g_assert_error (f->error, MCP_ERROR, MCP_ERROR_TIMEOUT);
  mcp_assert_contains (f->error->message, "token endpoint");
}

static void
test_token_stays_with_its_origin (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) issuer = use_issuer (f);
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();

  g_assert_true (
      mcp_upstream_set_allowed_redirects (f->upstream, MCP_TEST_STRV ("127.0.0.1"), NULL));
  add_token (issuer, "one", 3600);
  mcp_test_upstream_add_redirect (f->server, 302, mcp_test_upstream_get_url (other, "/"));
  mcp_test_upstream_add_reply (other, 200, "", "done", -1);

  fixture_call (f, "GET", "/");
  fixture_assert_body (f, "done");
  g_assert_null (strstr (mcp_test_upstream_get_request (other, 0), "Bearer"));
}

static void
test_needs_https (Fixture *f, gconstpointer data)
{
  g_assert_false (mcp_upstream_use_client_credentials (f->upstream, "http://issuer.test/token",
                                                       "robot", "secret", NULL, NULL, &f->error));
  mcp_assert_contains (f->error->message, "https");
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/upstream/credentials/one-token-for-many-calls", test_one_token_for_many_calls,
               NULL);
  fixture_add ("/upstream/credentials/renewed-at-expiry-and-refusal", test_renewal, NULL);
  fixture_add ("/upstream/credentials/refusal-names-the-cause", test_refusal, NULL);
  fixture_add ("/upstream/credentials/mute-issuer-meets-the-deadline", test_mute_issuer, NULL);
  fixture_add ("/upstream/credentials/token-stays-with-its-origin",
               test_token_stays_with_its_origin, NULL);
  fixture_add ("/upstream/credentials/needs-https", test_needs_https, NULL);

  return g_test_run ();
}
