/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-token-check-private.h"

/**
 * McpTokenCheck:
 *
 * An OAuth access token that a [callback@TokenVerifier] has to verify.
 *
 * The first answer counts. If none comes within ten seconds, the request gets status 503. All
 * methods are thread-safe.
 */

struct _McpTokenCheck
{
  GObject parent_instance;

  char *token;
  GMainContext *context;
  GCancellable *cancellable;
  McpTokenCheckDone done;
  gpointer user_data;

  int answered; /* atomic */
  McpJsonDocument *claims;
  GError *error;
};

G_DEFINE_FINAL_TYPE (McpTokenCheck, mcp_token_check, G_TYPE_OBJECT)

static void
mcp_token_check_finalize (GObject *object)
{
  McpTokenCheck *self = MCP_TOKEN_CHECK (object);

  g_free (self->token);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_object_unref (self->cancellable);
  g_clear_pointer (&self->claims, mcp_json_document_unref);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (mcp_token_check_parent_class)->finalize (object);
}

static void
mcp_token_check_class_init (McpTokenCheckClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_token_check_finalize;
}

static void
mcp_token_check_init (McpTokenCheck *self)
{
  self->cancellable = g_cancellable_new ();
}

McpTokenCheck *
mcp_token_check_new (const char *token,
                     GMainContext *context,
                     McpTokenCheckDone done,
                     gpointer user_data)
{
  McpTokenCheck *self = g_object_new (MCP_TYPE_TOKEN_CHECK, NULL);

  self->token = g_strdup (token);
  self->context = g_main_context_ref (context);
  self->done = done;
  self->user_data = user_data;
  return self;
}

void
mcp_token_check_cancel (McpTokenCheck *self)
{
  if (g_steal_pointer (&self->done) != NULL)
    g_cancellable_cancel (self->cancellable);
}

/**
 * mcp_token_check_get_token:
 * @self: a check
 *
 * Gets the token as the client sent it. It is a secret, meant for this server alone.
 *
 * Returns: (transfer none): the token
 */
const char *
mcp_token_check_get_token (McpTokenCheck *self)
{
  g_return_val_if_fail (MCP_IS_TOKEN_CHECK (self), NULL);

  return self->token;
}

/**
 * mcp_token_check_get_cancellable:
 * @self: a check
 *
 * Gets the cancellable that fires when the time is up or the client has gone.
 *
 * Returns: (transfer none): the cancellable
 */
GCancellable *
mcp_token_check_get_cancellable (McpTokenCheck *self)
{
  g_return_val_if_fail (MCP_IS_TOKEN_CHECK (self), NULL);

  return self->cancellable;
}

static gboolean
deliver (gpointer data)
{
  McpTokenCheck *self = data;
  McpTokenCheckDone done = g_steal_pointer (&self->done);

  if (done != NULL)
    done (self->claims != NULL ? mcp_json_document_get_root (self->claims) : NULL, self->error,
          self->user_data);
  return G_SOURCE_REMOVE;
}

static void
answer (McpTokenCheck *self, JsonNode *claims, const GError *error)
{
  g_autoptr (GSource) source = NULL;

  if (!g_atomic_int_compare_and_exchange (&self->answered, FALSE, TRUE))
    return;

  self->claims = claims != NULL ? mcp_json_document_new_from_node (claims) : NULL;
  self->error = error != NULL ? g_error_copy (error) : NULL;

  source = g_idle_source_new ();
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, deliver, g_object_ref (self), g_object_unref);
  g_source_attach (source, self->context);
}

/**
 * mcp_token_check_return_claims:
 * @self: a check
 * @claims: an object with the claims of a genuine token
 *
 * Vouches for the token. The claims have the names that a JWT and RFC 7662 give them.
 *
 * The server checks them itself: `aud` must name [property@HttpServer:resource], `exp` and `nbf`
 * must allow the present, and `iss`, if it is there, must be [property@HttpServer:issuer]. `scope`
 * lists the scopes that the token has, which should include those that they imply. The caller is
 * `sub:` and `sub`, or else `client:` and `client_id`.
 */
void
mcp_token_check_return_claims (McpTokenCheck *self, JsonNode *claims)
{
  g_return_if_fail (MCP_IS_TOKEN_CHECK (self));
  g_return_if_fail (claims != NULL);

  answer (self, claims, NULL);
}

/**
 * mcp_token_check_return_error:
 * @self: a check
 * @error: why there are no claims
 *
 * Turns the request away.
 *
 * `MCP_ERROR_DENIED` says that the token is bad, and gives status 401. Any other error says that it
 * could not be verified; it is logged, and gives status 503. The client never sees the message.
 */
void
mcp_token_check_return_error (McpTokenCheck *self, const GError *error)
{
  g_return_if_fail (MCP_IS_TOKEN_CHECK (self));
  g_return_if_fail (error != NULL);

  answer (self, NULL, error);
}
