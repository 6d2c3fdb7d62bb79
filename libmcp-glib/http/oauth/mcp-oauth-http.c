/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-http-private.h"

#include "client/mcp-client-error.h"
#include "http/common/mcp-url-private.h"
#include "http/upstream/mcp-upstream-call-private.h"

#define REQUEST_SECONDS 30.0
#define MAX_REPLY_SIZE (1024 * 1024)

struct _McpOAuthHttp
{
  McpUpstream *upstream;
  GCancellable *cancellable;
  gboolean server_is_local;
};

McpUpstream *
mcp_oauth_upstream_new (GTlsDatabase *tls_database)
{
  return g_object_new (MCP_TYPE_UPSTREAM, "tls-database", tls_database, "max-bytes", MAX_REPLY_SIZE,
                       NULL);
}

McpUpstreamCall *
mcp_oauth_call_new (const char *url, const char *type, const char *body)
{
  g_autoptr (GBytes) bytes = body != NULL ? g_bytes_new (body, strlen (body)) : NULL;
  McpUpstreamCall *call = mcp_upstream_call_new (body != NULL ? "POST" : "GET", url, NULL);

  mcp_upstream_call_stay_on_origin (call);
  mcp_upstream_call_set_timeout (call, REQUEST_SECONDS);
  mcp_upstream_call_set_header (call, "Accept", "application/json", NULL);
  if (body != NULL)
    {
      mcp_upstream_call_set_header (call, "Content-Type", type, NULL);
      mcp_upstream_call_set_body (call, bytes);
    }

  return call;
}

McpOAuthReply *
mcp_oauth_call_finish (McpUpstreamCall *call,
                       McpUpstream *upstream,
                       GAsyncResult *result,
                       GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (mcp_upstream_send_finish (upstream, result, &cause) ||
      mcp_upstream_call_get_status (call) >= SOUP_STATUS_BAD_REQUEST)
    return mcp_oauth_reply_new (call);

  g_set_error_literal (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE, cause->message);
  return NULL;
}

void
mcp_form_add (GString *form, const char *name, const char *value)
{
  if (value == NULL)
    return;

  g_string_append_printf (form, "%s%s=", form->len > 0 ? "&" : "", name);
  g_string_append_uri_escaped (form, value, NULL, FALSE);
}

McpOAuthHttp *
mcp_oauth_http_new (GUri *server, GTlsDatabase *tls_database, GCancellable *cancellable)
{
  McpOAuthHttp *self = g_new0 (McpOAuthHttp, 1);

  self->upstream = mcp_oauth_upstream_new (tls_database);
  self->cancellable = g_object_ref (cancellable);
  self->server_is_local = mcp_url_is_loopback (server);
  return self;
}

void
mcp_oauth_http_free (McpOAuthHttp *self)
{
  g_object_unref (self->upstream);
  g_object_unref (self->cancellable);
  g_free (self);
}

gboolean
mcp_oauth_http_check_url (McpOAuthHttp *self, const char *url, GError **error)
{
  g_autoptr (GUri) parsed = url != NULL ? mcp_url_parse (NULL, url, NULL) : NULL;
  g_autofree char *origin = parsed != NULL ? mcp_url_dup_origin (parsed) : NULL;

  if (parsed == NULL)
    return mcp_oauth_fail (error,
                           "A URL in the authorization metadata is missing, or is not an HTTP URL");
  if (!mcp_url_is_secure (parsed))
    return mcp_oauth_fail (error, "OAuth needs HTTPS, which %s does not use", origin);
  if (mcp_url_is_loopback (parsed) && !self->server_is_local)
    return mcp_oauth_fail (error, "A remote server may not send the login to %s", origin);

  return TRUE;
}

McpUpstreamCall *
mcp_oauth_http_new_call (McpOAuthHttp *self,
                         const char *url,
                         const char *type,
                         const char *body,
                         GError **error)
{
  return mcp_oauth_http_check_url (self, url, error) ? mcp_oauth_call_new (url, type, body) : NULL;
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  *(GAsyncResult **) location = g_object_ref (result);
}

McpOAuthReply *
mcp_oauth_http_send (McpOAuthHttp *self,
                     McpUpstreamCall *call,
                     gboolean interruptible,
                     GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return NULL;

  mcp_upstream_send_async (self->upstream, call, interruptible ? self->cancellable : NULL,
                           store_result, &result);
  while (result == NULL)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);

  return mcp_oauth_call_finish (call, self->upstream, result, error);
}
