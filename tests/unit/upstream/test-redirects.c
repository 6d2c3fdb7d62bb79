/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static char *
url_by_name (McpTestUpstream *server)
{
  return g_strdup_printf ("http://loopback.test:%u/", mcp_test_upstream_get_port (server));
}

static void
test_headers_stay_with_their_origin (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();

  g_assert_true (
      mcp_upstream_set_allowed_redirects (f->upstream, MCP_TEST_STRV ("127.0.0.1"), NULL));
  mcp_test_upstream_add_redirect (f->server, 302, "../same");
  mcp_test_upstream_add_redirect (f->server, 307, mcp_test_upstream_get_url (other, "/other"));
  mcp_test_upstream_add_redirect (other, 301, mcp_test_upstream_get_url (f->server, "/back"));
  mcp_test_upstream_add_reply (f->server, 200, "", "done", -1);

  fixture_prepare (f, "GET", "/a/b");
  g_assert_true (mcp_upstream_call_set_header (f->call, "X-Api-Key", "secret", NULL));
  g_assert_true (mcp_upstream_call_set_header (f->call, "Authorization", "Bearer secret", NULL));
  fixture_send (f);
  fixture_assert_body (f, "done");

  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 1), "GET /same ");
  g_assert_cmpstr (g_uri_get_path (mcp_upstream_call_get_url (f->call)), ==, "/back");
  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 1), "X-Api-Key: secret");
  g_assert_null (strstr (mcp_test_upstream_get_request (other, 0), "secret"));
  g_assert_null (strstr (mcp_test_upstream_get_request (f->server, 2), "secret"));
}

static void
test_method (Fixture *f, gconstpointer data)
{
  g_autoptr (GBytes) body = g_bytes_new_static ("data", 4);

  mcp_test_upstream_add_redirect (f->server, 308, "/kept");
  mcp_test_upstream_add_redirect (f->server, 303, "/changed");
  mcp_test_upstream_add_reply (f->server, 200, "", "done", -1);

  fixture_prepare (f, "POST", "/");
  mcp_upstream_call_set_body (f->call, body);
  fixture_send (f);
  fixture_assert_body (f, "done");

  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 1), "POST /kept ");
  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 1), "\r\n\r\ndata");
  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 2), "GET /changed ");
  g_assert_true (g_str_has_suffix (mcp_test_upstream_get_request (f->server, 2), "\r\n\r\n"));
}

static void
test_not_followed (Fixture *f, gconstpointer location)
{
  mcp_test_upstream_add_redirect (f->server, 302, location);
  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'retryable': false}");
  mcp_assert_contains (f->error->message, "not followed");
}

static void
test_moved (Fixture *f, gconstpointer method)
{
  mcp_test_upstream_add_redirect (f->server, 301, "/v2/bot0123456789abcdef/items?key=secret");
  fixture_call (f, method, "/bot0123456789abcdef/items?key=secret");

  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'status': 301, 'retryable': false}");
  mcp_assert_contains (f->error->message, mcp_test_upstream_get_url (f->server, "/v2/…/items. "));
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, 1);
}

static void
test_only_to_public_addresses (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();
  g_autofree char *by_name = url_by_name (other);
  g_autofree char *entry = g_strdup_printf ("127.0.0.1:%u", mcp_test_upstream_get_port (other));

  mcp_test_upstream_add_reply (other, 200, "", "inside", -1);
  mcp_test_upstream_add_redirect (f->server, 302, mcp_test_upstream_get_url (other, "/"));
  mcp_test_upstream_add_redirect (f->server, 302, by_name);

  /* A connection that a call of our own opened is not lent to a redirect. */
  fixture_call (f, "GET", by_name);
  fixture_assert_body (f, "inside");

  for (guint i = 0; i < 2; i++)
    {
      fixture_call (f, "GET", "/");
      fixture_assert_failure (f, MCP_ERROR_DENIED, "{'retryable': false}");
      mcp_assert_contains (f->error->message, "not followed. The host is at the loopback address");
    }
  g_assert_cmpuint (mcp_test_upstream_count_requests (other), ==, 1);

  g_assert_true (mcp_upstream_set_allowed_redirects (f->upstream, MCP_TEST_STRV (entry), NULL));
  fixture_call (f, "GET", "/");
  fixture_assert_body (f, "inside");
}

static void
test_each_redirect_is_checked (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();
  g_autofree char *entry = g_strdup_printf ("127.0.0.1:%u", mcp_test_upstream_get_port (f->server));
  g_autofree char *by_name = url_by_name (other);

  g_assert_true (
      mcp_upstream_set_allowed_hosts (f->upstream, MCP_TEST_STRV (entry, "*.test"), NULL));
  mcp_test_upstream_add_redirect (f->server, 302, mcp_test_upstream_get_url (other, "/"));
  mcp_test_upstream_add_redirect (f->server, 302, by_name);

  for (guint i = 1; i <= 2; i++)
    {
      fixture_call (f, "GET", "/");
      fixture_assert_failure (f, MCP_ERROR_DENIED, "{'retryable': false}");
      g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, i);
    }

  mcp_test_run_for (0.1);
  g_assert_cmpuint (mcp_test_upstream_count_connections (other), ==, 0);
}

static void
test_the_resolved_address_is_checked (Fixture *f, gconstpointer data)
{
  g_autofree char *url = url_by_name (f->server);

  mcp_test_upstream_add_reply (f->server, 200, "", "inside", -1);

  g_assert_true (mcp_upstream_set_allowed_hosts (
      f->upstream, MCP_TEST_STRV ("loopback.test", "127.0.0.1"), NULL));
  fixture_call (f, "GET", url);
  fixture_assert_body (f, "inside");

  /* Neither the connection that is still open nor a new one. */
  g_assert_true (
      mcp_upstream_set_allowed_hosts (f->upstream, MCP_TEST_STRV ("loopback.test"), NULL));
  fixture_call (f, "GET", url);
  fixture_assert_failure (f, MCP_ERROR_DENIED, "{'retryable': false}");
  mcp_assert_contains (f->error->message, "loopback address 127.0.0.1");

  mcp_test_run_for (0.1);
  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 1);
}

static void
test_proxy (Fixture *f, gconstpointer data)
{
  GSimpleProxyResolver *settings = G_SIMPLE_PROXY_RESOLVER (g_proxy_resolver_get_default ());
  g_autoptr (McpTestUpstream) proxy = mcp_test_upstream_new ();
  g_autoptr (McpTestUpstream) front = mcp_test_upstream_new ();
  g_autofree char *by_name = url_by_name (f->server);

  mcp_test_upstream_add_reply (f->server, 200, "", "direct", -1);
  mcp_test_upstream_add_reply (proxy, 200, "", "proxied", -1);
  g_simple_proxy_resolver_set_default_proxy (settings, mcp_test_upstream_get_url (proxy, ""));

  fixture_call (f, "GET", by_name);
  fixture_assert_body (f, "proxied");
  fixture_call (f, "GET", "/");
  fixture_assert_body (f, "direct");

  /* A redirect may use the proxy, but not for a name that we know to be private. */
  mcp_test_upstream_add_redirect (front, 302, "http://elsewhere.test/");
  mcp_test_upstream_add_redirect (front, 302, by_name);
  fixture_call (f, "GET", mcp_test_upstream_get_url (front, "/"));
  fixture_assert_body (f, "proxied");
  fixture_call (f, "GET", mcp_test_upstream_get_url (front, "/"));
  fixture_assert_failure (f, MCP_ERROR_DENIED, "{}");

  g_assert_true (mcp_upstream_set_allowed_hosts (
      f->upstream, MCP_TEST_STRV ("loopback.test", "127.0.0.1"), NULL));
  fixture_call (f, "GET", by_name);
  fixture_assert_body (f, "direct");

  g_simple_proxy_resolver_set_default_proxy (settings, NULL);
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/upstream/redirect/headers-stay-with-their-origin",
               test_headers_stay_with_their_origin, NULL);
  fixture_add ("/upstream/redirect/method", test_method, NULL);
  fixture_add ("/upstream/redirect/moved-post-names-the-address", test_moved, "POST");
  fixture_add ("/upstream/redirect/moved-delete-names-the-address", test_moved, "DELETE");
  fixture_add ("/upstream/redirect/only-to-public-addresses", test_only_to_public_addresses, NULL);
  fixture_add ("/upstream/redirect/loop", test_not_followed, "/");
  fixture_add ("/upstream/redirect/other-scheme", test_not_followed, "file:///nonexistent");
  fixture_add ("/upstream/hosts/each-redirect-is-checked", test_each_redirect_is_checked, NULL);
  fixture_add ("/upstream/hosts/the-resolved-address-is-checked",
               test_the_resolved_address_is_checked, NULL);
  fixture_add ("/upstream/proxy/not-for-loopback-or-allowed-hosts", test_proxy, NULL);

  return g_test_run ();
}
