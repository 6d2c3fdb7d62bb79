/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/oauth/mcp-oauth-reply-private.h"

#include "client/mcp-client-error.h"
#include "http/common/mcp-http-message-private.h"

#define STATUS_TOO_MANY_REQUESTS 429

struct _McpOAuthReply
{
  guint status;
  McpJsonDocument *document; /* NULL unless the body is JSON */
};

gboolean
mcp_oauth_fail (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (
      error, g_error_new_valist (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED, format, args));
  va_end (args);
  return FALSE;
}

McpOAuthReply *
mcp_oauth_reply_new (McpUpstreamCall *call)
{
  McpOAuthReply *self = g_new0 (McpOAuthReply, 1);
  gsize size;
  const char *text = g_bytes_get_data (mcp_upstream_call_get_response_body (call), &size);

  self->status = mcp_upstream_call_get_status (call);
  if (size > 0)
    self->document = mcp_json_document_parse (text, size, MCP_JSON_FLAGS_NONE, 0, NULL);
  return self;
}

void
mcp_oauth_reply_free (McpOAuthReply *self)
{
  g_clear_pointer (&self->document, mcp_json_document_unref);
  g_free (self);
}

guint
mcp_oauth_reply_get_status (McpOAuthReply *self)
{
  return self->status;
}

static const McpJson *
get_root (McpOAuthReply *self)
{
  return self != NULL && self->document != NULL ? mcp_json_document_get_root (self->document)
                                                : NULL;
}

const McpJson *
mcp_oauth_reply_get (McpOAuthReply *self, const char *key)
{
  return mcp_json_get (get_root (self), key);
}

const char *
mcp_oauth_reply_get_string (McpOAuthReply *self, const char *key)
{
  return mcp_json_get_string (get_root (self), key);
}

gboolean
mcp_oauth_reply_is_true (McpOAuthReply *self, const char *key)
{
  return mcp_json_get_boolean (get_root (self), key);
}

gboolean
mcp_oauth_reply_lists (McpOAuthReply *self, const char *key, const char *value)
{
  MCP_JSON_FOREACH (item, mcp_oauth_reply_get (self, key))
    if (g_strcmp0 (mcp_json_as_string (item), value) == 0)
      return TRUE;

  return FALSE;
}

gboolean
mcp_oauth_reply_fail (McpOAuthReply *self, const char *action, GError **error)
{
  const char *code = mcp_oauth_reply_get_string (self, "error");
  const char *description = mcp_oauth_reply_get_string (self, "error_description");

  return mcp_oauth_fail (error, "The authorization server did not %s: HTTP %u, %.100s%s%.300s",
                         action, self->status, code != NULL ? code : "with no usable reply",
                         description != NULL ? ": " : "", description != NULL ? description : "");
}

const char *
mcp_oauth_reply_get_token (McpOAuthReply *self, GError **error)
{
  const char *token = mcp_oauth_reply_get_string (self, "access_token");
  const char *type = mcp_oauth_reply_get_string (self, "token_type");

  if (!SOUP_STATUS_IS_SUCCESSFUL (self->status) || token == NULL)
    mcp_oauth_reply_fail (self, "give a token", error);
  else if (!mcp_http_is_bearer_token (token) ||
           (type != NULL && g_ascii_strcasecmp (type, "Bearer") != 0))
    mcp_oauth_fail (error, "The authorization server's token is not a bearer token");
  else
    return token;

  return NULL;
}

/* OAuth asks for status 400 or 401, but servers also refuse with 200 or 403. */
gboolean
mcp_oauth_reply_is_refusal (McpOAuthReply *self)
{
  static const char *const passing[] = { "server_error", "slow_down", "temporarily_unavailable",
                                         NULL };
  const char *code = mcp_oauth_reply_get_string (self, "error");

  if (code == NULL)
    return self->status == SOUP_STATUS_BAD_REQUEST || self->status == SOUP_STATUS_UNAUTHORIZED;

  return !g_strv_contains (passing, code) && !SOUP_STATUS_IS_SERVER_ERROR (self->status) &&
         self->status != STATUS_TOO_MANY_REQUESTS;
}

gboolean
mcp_oauth_reply_doubts_client (McpOAuthReply *self)
{
  static const char *const codes[] = { "invalid_client", "invalid_request", "unauthorized_client",
                                       NULL };
  const char *code = mcp_oauth_reply_get_string (self, "error");

  return self->status == SOUP_STATUS_UNAUTHORIZED ||
         (code != NULL && g_strv_contains (codes, code));
}
