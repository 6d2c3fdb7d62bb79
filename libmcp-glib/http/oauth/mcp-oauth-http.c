/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The requests of a flow. Servers choose their URLs, so each is checked first. */

#include "http/oauth/mcp-oauth-private.h"

#include "http/upstream/mcp-upstream-call-private.h"
#include "http/upstream/mcp-url-private.h"

#define REQUEST_SECONDS 30.0

gboolean
mcp_oauth_flow_check_url (McpOAuthFlow *self, const char *url, GError **error)
{
  g_autoptr (GUri) parsed = url != NULL ? mcp_url_parse (NULL, url, NULL) : NULL;
  g_autofree char *origin = parsed != NULL ? mcp_url_dup_origin (parsed) : NULL;

  if (parsed == NULL)
    return mcp_oauth_fail (error,
                           "A URL in the authorization metadata is missing, or is not an HTTP URL");

  if (!mcp_url_is_loopback (parsed))
    return g_str_equal (g_uri_get_scheme (parsed), "https") ||
           mcp_oauth_fail (error, "OAuth needs HTTPS, which %s does not use", origin);

  return mcp_url_is_loopback (self->oauth->url) ||
         mcp_oauth_fail (error, "A remote server may not send the login to %s", origin);
}

McpUpstreamCall *
mcp_oauth_flow_new_call (McpOAuthFlow *self,
                         const char *url,
                         const char *type,
                         const char *body,
                         GError **error)
{
  g_autoptr (GBytes) bytes = body != NULL ? g_bytes_new (body, strlen (body)) : NULL;
  McpUpstreamCall *call;

  if (!mcp_oauth_flow_check_url (self, url, error))
    return NULL;

  call = mcp_upstream_call_new (body != NULL ? "POST" : "GET", url, NULL);
  call->stays_on_origin = TRUE;
  mcp_upstream_call_set_timeout (call, REQUEST_SECONDS);
  mcp_upstream_call_set_header (call, "Accept", "application/json", NULL);
  if (body != NULL)
    {
      mcp_upstream_call_set_header (call, "Content-Type", type, NULL);
      mcp_upstream_call_set_body (call, bytes);
    }

  return call;
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

gboolean
mcp_oauth_flow_send (McpOAuthFlow *self,
                     McpUpstreamCall *call,
                     GCancellable *cancellable,
                     McpJsonDocument **reply,
                     GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) cause = NULL;
  GBytes *body;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;

  mcp_upstream_send_async (self->upstream, call, cancellable, store_result, &result);
  while (result == NULL)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);

  if (!mcp_upstream_send_finish (self->upstream, result, &cause) &&
      mcp_upstream_call_get_status (call) < 400)
    {
      g_set_error_literal (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE, cause->message);
      return FALSE;
    }

  body = mcp_upstream_call_get_response_body (call);
  if (body != NULL && g_bytes_get_size (body) > 0)
    *reply = mcp_json_document_parse (g_bytes_get_data (body, NULL), g_bytes_get_size (body),
                                      MCP_JSON_FLAGS_NONE, 0, NULL);
  return TRUE;
}

gboolean
mcp_oauth_fail_with_reply (McpUpstreamCall *call,
                           McpJsonDocument *reply,
                           const char *action,
                           GError **error)
{
  const char *code = mcp_document_get_string (reply, "error");
  const char *description = mcp_document_get_string (reply, "error_description");

  return mcp_oauth_fail (error, "The authorization server did not %s: HTTP %u, %.100s%s%.300s",
                         action, mcp_upstream_call_get_status (call),
                         code != NULL ? code : "with no usable reply",
                         description != NULL ? ": " : "", description != NULL ? description : "");
}
