/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "browser.h"

/* Stands in for a browser and its user: the runner's authorization page redirects at once. */
static gboolean
visit (McpOAuth *oauth, const char *url, gpointer user_data)
{
  g_autoptr (SoupSession) session = soup_session_new_with_options ("proxy-resolver", NULL, NULL);
  g_autoptr (SoupMessage) message = soup_message_new ("GET", url);
  g_autoptr (GBytes) body = NULL;

  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  body = soup_session_send_and_read (session, message, NULL, NULL);
  return body != NULL &&
         mcp_oauth_complete (oauth, soup_message_headers_get_one (
                                        soup_message_get_response_headers (message), "Location"));
}

void
set_up_oauth (McpHttpEndpoint *endpoint, const char *scenario, JsonObject *context)
{
  McpOAuth *oauth = mcp_http_endpoint_enable_oauth (endpoint, FALSE);

  g_object_set (oauth, "redirect-uri", "http://localhost:3000/callback", "client-metadata-url",
                "https://conformance-test.local/client-metadata.json", "client-credentials",
                g_str_has_prefix (scenario, "auth/client-credentials"), NULL);
  g_signal_connect (oauth, "authorize", G_CALLBACK (visit), NULL);

  if (context != NULL)
    g_object_set (
        oauth, "client-id", json_object_get_string_member_with_default (context, "client_id", NULL),
        "client-secret",
        json_object_get_string_member_with_default (context, "client_secret", NULL), NULL);
}
