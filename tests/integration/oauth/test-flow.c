/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* What the conformance scenarios leave out: renewal, storage, many calls at once, and giving up. */

#include "mcp-test-upstream.h"
#include "provider.h"

#include <mcp-glib-http.h>

typedef struct
{
  Provider *provider;
  McpHttpEndpoint *endpoint;
  McpOAuth *oauth;
  McpClient *client;
  SoupSession *browser;
  gboolean user_is_away;
  guint pages;
  char *saved;
} Fixture;

static void
on_visited (GObject *browser, GAsyncResult *result, gpointer user_data)
{
  Fixture *f = user_data;
  SoupMessage *message = soup_session_get_async_result_message (SOUP_SESSION (browser), result);
  g_autoptr (GBytes) body =
      soup_session_send_and_read_finish (SOUP_SESSION (browser), result, NULL);
  const char *redirect =
      soup_message_headers_get_one (soup_message_get_response_headers (message), "Location");

  g_assert_false (mcp_oauth_complete (f->oauth, "app:/callback?state=other&code=x"));
  g_assert_false (mcp_oauth_complete (f->oauth, "nonsense"));
  g_assert_true (mcp_oauth_complete (f->oauth, redirect));
  g_assert_false (mcp_oauth_complete (f->oauth, redirect));
}

static gboolean
visit (McpOAuth *oauth, const char *url, Fixture *f)
{
  g_autoptr (SoupMessage) message = soup_message_new ("GET", url);

  f->pages++;
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  if (!f->user_is_away)
    soup_session_send_and_read_async (f->browser, message, G_PRIORITY_DEFAULT, NULL, on_visited, f);
  return TRUE;
}

static void
save (McpOAuth *oauth, GParamSpec *pspec, Fixture *f)
{
  g_free (f->saved);
  g_object_get (oauth, "credentials", &f->saved, NULL);
}

static void
stop_application (Fixture *f)
{
  g_object_add_weak_pointer (G_OBJECT (f->oauth), (gpointer *) &f->oauth);
  g_clear_object (&f->client);
  g_clear_object (&f->endpoint);
  MCP_TEST_WAIT_UNTIL (f->oauth == NULL);
}

static void
start_application (Fixture *f)
{
  f->endpoint = mcp_http_endpoint_new (f->provider->url, NULL);
  f->oauth = mcp_http_endpoint_enable_oauth (f->endpoint, FALSE);
  f->client = mcp_http_endpoint_create_client (f->endpoint);
  g_object_set (f->client, "probe-timeout", 60.0, NULL);
  g_object_set (f->oauth, "redirect-uri", "app:/callback", "credentials", f->saved, NULL);
  g_signal_connect (f->oauth, "authorize", G_CALLBACK (visit), f);
  g_signal_connect (f->oauth, "notify::credentials", G_CALLBACK (save), f);
}

static void
set_up (Fixture *f, gconstpointer data)
{
  f->provider = provider_new ();
  f->browser = soup_session_new_with_options ("proxy-resolver", NULL, NULL);
  start_application (f);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  stop_application (f);
  g_object_unref (f->browser);
  provider_free (f->provider);
  g_free (f->saved);
}

static void
assert_granted (Fixture *f, const char *tool)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_client_call_tool (f->client, tool, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_nonnull (result);
}

static void
assert_refused (Fixture *f, const char *tool, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mcp_client_call_tool (f->client, tool, NULL, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED);
  mcp_assert_contains (error->message, part);
  g_assert_null (strstr (error->message, "access-"));
  g_assert_null (strstr (error->message, "refresh-"));
}

static void
test_one_refresh_for_many_calls (Fixture *f, gconstpointer data)
{
  GAsyncResult *results[20] = { NULL };

  assert_granted (f, "read");
  f->provider->access_expired = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    mcp_client_ping_async (f->client, NULL, NULL, mcp_test_store_result, &results[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_assert_true (mcp_client_ping_finish (f->client, mcp_test_wait_result (&results[i]), NULL));
      g_object_unref (results[i]);
    }

  g_assert_cmpuint (f->provider->refreshes, ==, 1);
  g_assert_cmpuint (f->provider->authorizations, ==, 1);
}

static void
test_saved_credentials (Fixture *f, gconstpointer data)
{
  g_autoptr (Provider) first = NULL;

  assert_granted (f, "read");
  stop_application (f);
  start_application (f);
  f->provider->access_expired = TRUE;
  assert_granted (f, "read");
  mcp_assert_contains (f->saved, "refresh-2");
  g_assert_cmpuint (f->provider->authorizations, ==, 1);

  /* They are of no use to, and never shown to, another server. */
  stop_application (f);
  first = f->provider;
  f->provider = provider_new ();
  start_application (f);
  assert_granted (f, "read");
  g_assert_cmpuint (f->provider->refreshes, ==, 0);
  g_assert_cmpuint (f->provider->registrations, ==, 1);
}

static void
test_refresh_fails (Fixture *f, gconstpointer data)
{
  assert_granted (f, "read");

  /* An outage does not cost the refresh token, or bother the user. */
  f->provider->access_expired = f->provider->token_outage = TRUE;
  assert_refused (f, "read", "HTTP 500");
  f->provider->token_outage = FALSE;
  assert_granted (f, "read");
  g_assert_cmpuint (f->pages, ==, 1);

  f->provider->access_expired = f->provider->refresh_expired = TRUE;
  assert_granted (f, "read");
  g_assert_cmpuint (f->pages, ==, 2);
  g_assert_cmpuint (f->provider->registrations, ==, 1);
}

static void
test_refused_refresh_is_forgotten (Fixture *f, gconstpointer data)
{
  assert_granted (f, "read");

  f->provider->access_expired = f->provider->refresh_expired = f->provider->user_declines = TRUE;
  assert_refused (f, "read", "access_denied");
  assert_refused (f, "read", "access_denied");
  g_assert_cmpuint (f->provider->refreshes, ==, 1);
  g_assert_null (strstr (f->saved, "_token"));
}

static void
test_step_up (Fixture *f, gconstpointer data)
{
  assert_granted (f, "read");
  g_assert_cmpstr (f->provider->scope, ==, "read");
  assert_granted (f, "write");
  g_assert_cmpstr (f->provider->scope, ==, "read write");
  assert_refused (f, "forbidden", "HTTP 403");
  g_assert_cmpuint (f->pages, ==, 2);
}

static void
test_user_declines_or_is_away (Fixture *f, gconstpointer data)
{
  f->provider->user_declines = TRUE;
  assert_refused (f, "read", "access_denied");

  f->provider->user_declines = FALSE;
  f->user_is_away = TRUE;
  g_object_set (f->client, "input-timeout", 1.0, NULL);
  assert_refused (f, "read", "limit of 1 s");

  f->user_is_away = FALSE;
  g_object_set (f->client, "input-timeout", 60.0, NULL);
  assert_granted (f, "read");
}

static void
ignore_change (McpClient *client, McpListKind kind, gpointer user_data)
{
}

static void
test_stream_never_asks (Fixture *f, gconstpointer data)
{
  guint streams;

  g_signal_connect (f->client, "list-changed", G_CALLBACK (ignore_change), NULL);
  assert_granted (f, "read");

  f->provider->access_expired = TRUE;
  MCP_TEST_WAIT_UNTIL (f->provider->tokens == 2);

  f->provider->access_expired = f->provider->refresh_expired = TRUE;
  f->provider->refused_streams = 0;
  MCP_TEST_WAIT_UNTIL (f->provider->refused_streams >= 2 || f->pages > 1);
  g_assert_cmpuint (f->pages, ==, 1);

  streams = f->provider->streams;
  assert_granted (f, "read");
  g_assert_cmpuint (f->pages, ==, 2);
  MCP_TEST_WAIT_UNTIL (f->provider->streams > streams);
}

static void
test_client_urls (Fixture *f, gconstpointer data)
{
  f->provider->metadata_extra = ", 'client_id_metadata_document_supported': true";
  g_object_set (f->oauth, "client-metadata-url", "https://app.invalid", NULL);
  assert_refused (f, "read", "with a path");

  g_object_set (f->oauth, "client-metadata-url", "https://app.invalid/old.json", NULL);
  assert_granted (f, "read");
  g_object_set (f->oauth, "client-metadata-url", "https://app.invalid/new.json", NULL);
  assert_granted (f, "write");
  mcp_assert_contains (f->saved, "new.json");

  f->provider->access_expired = f->provider->refresh_expired = TRUE;
  g_object_set (f->oauth, "redirect-uri", "http://app.invalid/callback", NULL);
  assert_refused (f, "read", "needs HTTPS");
}

static void
test_bad_metadata (Fixture *f, gconstpointer data)
{
  static const char *const cases[][2] = {
    { ", 'code_challenge_methods_supported': ['plain']", "PKCE" },
    { ", 'authorization_endpoint': 'file:///login'", "not an HTTP URL" },
    { ", 'authorization_endpoint': 'http://login.invalid/'", "needs HTTPS" },
    { ", 'registration_endpoint': null", "client id" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      f->provider->metadata_extra = cases[i][0];
      assert_refused (f, "read", cases[i][1]);
    }
  g_assert_cmpuint (f->pages, ==, 0);
}

static void
test_code_stays_on_origin (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();

  f->provider->token_redirect = mcp_test_upstream_get_url (other, "/token");
  assert_refused (f, "read", "HTTP 307");
  g_assert_cmpuint (mcp_test_upstream_count_connections (other), ==, 0);
}

static void
test_secret_is_bound_to_issuer (Fixture *f, gconstpointer data)
{
  g_object_set (f->oauth, "client-id", "robot", "client-secret", "s3cret:&", "client-credentials",
                TRUE, "issuer", "https://issuer.invalid", NULL);
  assert_refused (f, "read", "does not name https://issuer.invalid");

  g_object_set (f->oauth, "issuer", NULL, NULL);
  assert_granted (f, "write");
  g_assert_cmpuint (f->pages, ==, 0);

  f->provider->issuer_path = "/other";
  f->provider->access_expired = TRUE;
  assert_refused (f, "read", "is registered with");
}

static void
test_own_header_wins (Fixture *f, gconstpointer data)
{
  mcp_http_endpoint_set_header (f->endpoint, "Authorization", "Bearer mine", NULL);
  assert_refused (f, "read", "HTTP 401");
  g_assert_cmpuint (f->provider->registrations, ==, 0);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*func) (Fixture *f, gconstpointer data);
  } tests[] = {
    { "/oauth/one-refresh-for-many-calls", test_one_refresh_for_many_calls },
    { "/oauth/saved-credentials", test_saved_credentials },
    { "/oauth/refresh-fails", test_refresh_fails },
    { "/oauth/refused-refresh-is-forgotten", test_refused_refresh_is_forgotten },
    { "/oauth/step-up", test_step_up },
    { "/oauth/user-declines-or-is-away", test_user_declines_or_is_away },
    { "/oauth/stream-never-asks", test_stream_never_asks },
    { "/oauth/client-urls", test_client_urls },
    { "/oauth/bad-metadata", test_bad_metadata },
    { "/oauth/code-stays-on-origin", test_code_stays_on_origin },
    { "/oauth/secret-is-bound-to-issuer", test_secret_is_bound_to_issuer },
    { "/oauth/own-header-wins", test_own_header_wins },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].func, tear_down);

  return g_test_run ();
}
