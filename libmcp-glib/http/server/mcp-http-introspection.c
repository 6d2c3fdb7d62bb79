/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http/server/mcp-http-address-private.h"
#include "http/server/mcp-http-server.h"
#include "http/upstream/mcp-upstream.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json-private.h"
#include "json/mcp-json.h"

/* Less than a check may take, so that the error names the phase that stalled. */
#define CALL_SECONDS 8
#define MAX_RESPONSE (64 * 1024)

typedef struct
{
  McpUpstream *upstream;
  char *url;
  char *authorization;
} Endpoint;

typedef struct
{
  McpTokenCheck *check;
  McpUpstreamCall *call;
} Inquiry;

static void
endpoint_free (gpointer data)
{
  Endpoint *self = data;

  g_object_unref (self->upstream);
  g_free (self->url);
  g_free (self->authorization);
  g_free (self);
}

/* An issuer also calls its refresh tokens active, and those that are bound to a key ("cnf") which
 * we have not seen the client hold. */
static gboolean
is_bearer_token (const McpJson *claims)
{
  static const char *const keys[] = { "token_type", "token_use" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (g_ascii_strncasecmp (mcp_json_get_string (claims, keys[i]) ?: "", "refresh",
                             strlen ("refresh")) == 0)
      return FALSE;

  return !mcp_json_is (mcp_json_get (claims, "cnf"), MCP_JSON_OBJECT);
}

static JsonNode *
read_claims (McpUpstreamCall *call, GError **error)
{
  gsize size;
  const char *text = g_bytes_get_data (mcp_upstream_call_get_response_body (call), &size);
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (text ?: "", size, MCP_JSON_FLAGS_NONE, 0, NULL);
  const McpJson *root = document != NULL ? mcp_json_document_get_root (document) : NULL;

  if (!mcp_json_is (mcp_json_get (root, "active"), MCP_JSON_BOOLEAN))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                         _ ("The introspection endpoint’s answer has no “active”"));
  else if (!mcp_json_get_boolean (root, "active") || !is_bearer_token (root) ||
           mcp_json_document_has_nul (document))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, "It is no active bearer token");
  else
    return mcp_json_to_node (root);

  return NULL;
}

static void
on_response (GObject *upstream, GAsyncResult *result, gpointer user_data)
{
  g_autofree Inquiry *inquiry = user_data;
  g_autoptr (McpTokenCheck) check = inquiry->check;
  g_autoptr (McpUpstreamCall) call = inquiry->call;
  g_autoptr (JsonNode) claims = NULL;
  g_autoptr (GError) failure = NULL;
  g_autoptr (GError) error = NULL;

  /* The body of an error may repeat the token, so only its status is passed on. */
  if (mcp_upstream_send_finish (MCP_UPSTREAM (upstream), result, &failure))
    claims = read_claims (call, &error);
  else if (mcp_upstream_call_get_status (call) != 0)
    error = g_error_new (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                         _ ("The introspection endpoint answered with status %u"),
                         mcp_upstream_call_get_status (call));
  else
    error = g_error_new_literal (MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, failure->message);

  if (claims != NULL)
    mcp_token_check_return_claims (check, claims);
  else
    mcp_token_check_return_error (check, error);
}

static gboolean
introspect (McpTokenCheck *check, gpointer user_data, GError **error)
{
  Endpoint *self = user_data;
  char *form = soup_form_encode ("token", mcp_token_check_get_token (check), "token_type_hint",
                                 "access_token", NULL);
  g_autoptr (GBytes) body = g_bytes_new_take (form, strlen (form));
  McpUpstreamCall *call = mcp_upstream_call_new ("POST", self->url, error);

  if (call == NULL)
    return FALSE;

  mcp_upstream_call_set_header (call, "Accept", "application/json", NULL);
  mcp_upstream_call_set_header (call, "Content-Type", "application/x-www-form-urlencoded", NULL);
  if (self->authorization != NULL)
    mcp_upstream_call_set_header (call, "Authorization", self->authorization, NULL);
  mcp_upstream_call_set_body (call, body);
  mcp_upstream_call_set_idempotent (call, TRUE);
  mcp_upstream_call_set_timeout (call, CALL_SECONDS);

  mcp_upstream_send_async (self->upstream, call, mcp_token_check_get_cancellable (check),
                           on_response,
                           g_memdup2 (&(Inquiry){ g_object_ref (check), call }, sizeof (Inquiry)));
  return TRUE;
}

/* OAuth escapes both parts before it joins them. */
static char *
encode_credentials (const char *client_id, const char *client_secret)
{
  g_autofree char *user = g_uri_escape_string (client_id, NULL, FALSE);
  g_autofree char *password = g_uri_escape_string (client_secret ?: "", NULL, FALSE);
  g_autofree char *pair = g_strconcat (user, ":", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));

  return g_strconcat ("Basic ", encoded, NULL);
}

/**
 * mcp_http_server_use_token_introspection:
 * @self: an HTTP server that has not listened yet
 * @url: the authorization server's introspection endpoint: `https`, or `http` on loopback
 * @client_id: (nullable): this server's name there
 * @client_secret: (nullable): its secret
 * @error: return location for `G_IO_ERROR_INVALID_ARGUMENT`
 *
 * Calls [method@HttpServer.set_verifier] with a verifier that asks the authorization server about
 * each token, as RFC 7662 describes.
 *
 * Returns: `FALSE` if @url will not do
 */
gboolean
mcp_http_server_use_token_introspection (McpHttpServer *self,
                                         const char *url,
                                         const char *client_id,
                                         const char *client_secret,
                                         GError **error)
{
  Endpoint *endpoint;

  g_return_val_if_fail (MCP_IS_HTTP_SERVER (self), FALSE);
  g_return_val_if_fail (mcp_http_server_get_url (self) == NULL, FALSE);
  g_return_val_if_fail (url != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!mcp_http_check_secure_url (url, error))
    return FALSE;

  endpoint = g_new0 (Endpoint, 1);
  endpoint->upstream = g_object_new (MCP_TYPE_UPSTREAM, "max-bytes", MAX_RESPONSE, NULL);
  endpoint->url = g_strdup (url);
  if (client_id != NULL)
    endpoint->authorization = encode_credentials (client_id, client_secret);

  mcp_http_server_set_verifier (self, introspect, endpoint, endpoint_free);
  return TRUE;
}
