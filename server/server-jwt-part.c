/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-jwt-part.h"

#include <gmodule.h>

#include "http/server/mcp-http-address-private.h"
#include "server-jose.h"
#include "server-jwt-keys.h"

/* With a symmetric algorithm, whoever knows the public key could sign. */
static const char *const algorithms[] = {
  "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", NULL,
};

typedef struct
{
  McpTokenCheck *check;
  GStrv parts;
  JsonNode *header;
  JsonNode *claims;
} Token;

typedef enum
{
  VERDICT_GENUINE,
  VERDICT_FORGED,
  VERDICT_UNKNOWN_KEY,
} Verdict;

static void
token_free (Token *self)
{
  g_object_unref (self->check);
  g_strfreev (self->parts);
  g_clear_pointer (&self->header, json_node_unref);
  g_clear_pointer (&self->claims, json_node_unref);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Token, token_free)

static JsonNode *
decode_part (const char *part)
{
  g_autoptr (GBytes) bytes = decode_base64url (part);

  if (bytes == NULL)
    return NULL;

  return mcp_json_parse (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes), NULL);
}

static Token *
token_new (McpTokenCheck *check)
{
  Token *self = g_new0 (Token, 1);

  self->check = g_object_ref (check);
  self->parts = g_strsplit (mcp_token_check_get_token (check), ".", 4);
  if (g_strv_length (self->parts) == 3)
    {
      self->header = decode_part (self->parts[0]);
      self->claims = decode_part (self->parts[1]);
    }

  return self;
}

/* Whether @key is missing from @object, or is one of @values in any case. */
static gboolean
is_one_of (JsonObject *object, const char *key, const char *const *values)
{
  g_autofree char *value = g_ascii_strdown (mcp_json_object_get_string (object, key) ?: "", -1);

  return mcp_json_object_get (object, key) == NULL || g_strv_contains (values, value);
}

/* A provider signs other things with the same keys: ID tokens, refresh tokens, and tokens that are
 * bound to a key ("cnf") which we have not seen the client hold. */
static gboolean
is_access_token (Token *self)
{
  static const char *const types[] = { "jwt", "at+jwt", "application/at+jwt", NULL };
  static const char *const uses[] = { "bearer", "access", NULL };
  JsonObject *header = mcp_json_node_get_object (self->header);
  JsonObject *claims = mcp_json_node_get_object (self->claims);

  return g_strv_contains (algorithms, mcp_json_object_get_string (header, "alg") ?: "") &&
         mcp_json_object_get (header, "crit") == NULL && is_one_of (header, "typ", types) &&
         is_one_of (claims, "typ", uses) && is_one_of (claims, "token_use", uses) &&
         mcp_json_object_get (claims, "at_hash") == NULL &&
         mcp_json_object_get (claims, "cnf") == NULL &&
         mcp_json_object_get (claims, "iss") != NULL && mcp_json_object_get (claims, "exp") != NULL;
}

static Verdict
judge (Token *self, JsonArray *keys)
{
  const char *id = mcp_json_object_get_string (mcp_json_node_get_object (self->header), "kid");
  Verdict verdict = VERDICT_UNKNOWN_KEY;

  for (guint i = 0; i < mcp_json_array_get_length (keys); i++)
    {
      JsonNode *key = json_array_get_element (keys, i);
      g_autofree char *text = NULL;

      if (id != NULL &&
          g_strcmp0 (id, mcp_json_object_get_string (mcp_json_node_get_object (key), "kid")) != 0)
        continue;

      text = mcp_json_to_string (key, FALSE);
      if (verify_signature ((const char *const *) self->parts, text))
        return VERDICT_GENUINE;
      if (id != NULL)
        verdict = VERDICT_FORGED;
    }

  return verdict;
}

/* The server goes on to check the issuer, the audience and the times. */
static void
conclude (Token *self, Verdict verdict)
{
  g_autoptr (GError) error =
      g_error_new_literal (MCP_ERROR, MCP_ERROR_DENIED, "It is no access token of the issuer");

  if (verdict == VERDICT_GENUINE)
    mcp_token_check_return_claims (self->check, self->claims);
  else
    mcp_token_check_return_error (self->check, error);
}

static void
on_refreshed (GObject *keys, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Token) token = user_data;
  g_autoptr (GError) error = NULL;

  if (jwt_keys_refresh_finish (JWT_KEYS (keys), result, &error))
    conclude (token, judge (token, jwt_keys_get (JWT_KEYS (keys))));
  else
    mcp_token_check_return_error (token->check, error);
}

static gboolean
verify (McpTokenCheck *check, gpointer keys, GError **error)
{
  g_autoptr (Token) token = token_new (check);
  Verdict verdict = is_access_token (token) ? judge (token, jwt_keys_get (keys)) : VERDICT_FORGED;

  if (verdict == VERDICT_UNKNOWN_KEY)
    jwt_keys_refresh_async (keys, mcp_token_check_get_cancellable (check), on_refreshed,
                            g_steal_pointer (&token));
  else
    conclude (token, verdict);

  return TRUE;
}

static gboolean
use_keys (gpointer http, const char *keys_url, GError **error)
{
  if (keys_url != NULL && !mcp_http_check_secure_url (keys_url, error))
    return FALSE;

  mcp_http_server_set_verifier (
      http, verify, jwt_keys_new (mcp_http_server_get_issuer (http), keys_url), g_object_unref);
  return TRUE;
}

G_MODULE_EXPORT
const JwtPart mcp_glib_server_jwt_part = { PACKAGE_VERSION, use_keys };
