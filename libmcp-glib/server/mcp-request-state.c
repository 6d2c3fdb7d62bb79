/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-random-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-rounds-private.h"

/* requestState is "1.PAYLOAD.SIGNATURE": the format version, a JSON object in Base64, and an
 * HMAC-SHA256 of those two and of the request's digest. The digest is not carried but worked out
 * again, so state from another caller or another request fails the same check as forged state. */
#define PREFIX "1."

char *
mcp_request_digest (McpRequest *request)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (request->caller != NULL)
    mcp_json_write_string (text, request->caller, -1);
  g_string_append (text, request->method->name);
  mcp_json_write_string (text, request->name, -1);
  mcp_json_write_canonical (text, request->arguments);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
}

static char *
sign (McpRequest *request, const char *body, gsize length)
{
  gsize key_length;
  const guchar *key = g_bytes_get_data (mcp_server_get_signing_key (request->server), &key_length);
  g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA256, key, key_length);
  g_autofree char *digest = mcp_request_digest (request);

  g_hmac_update (hmac, (const guchar *) digest, -1);
  g_hmac_update (hmac, (const guchar *) body, (gssize) length);
  return g_strdup (g_hmac_get_string (hmac));
}

char *
mcp_request_state_seal (McpRequest *request)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&request->lock);
  g_autoptr (GString) payload = g_string_new ("{\"expires\":");
  g_autofree char *encoded = NULL;
  g_autofree char *body = NULL;
  g_autofree char *signature = NULL;

  mcp_json_write_integer (payload, g_get_real_time () +
                                       mcp_seconds_to_span (request->server->policy.input_timeout));
  mcp_member_write (payload, "round", "");
  mcp_json_write_integer (payload, request->rounds->round);
  mcp_member_write (payload, "answers", "");
  mcp_members_write (request->rounds->answers, payload);
  mcp_member_write (payload, "saved", "");
  mcp_members_write (request->rounds->saved, payload);
  MCP_JSON_APPEND (payload, "}");

  encoded = g_base64_encode ((const guchar *) payload->str, payload->len);
  body = g_strconcat (PREFIX, encoded, NULL);
  signature = sign (request, body, strlen (body));
  return g_strconcat (body, ".", signature, NULL);
}

static McpJsonDocument *
verify (McpRequest *request, const char *state)
{
  const char *dot = g_str_has_prefix (state, PREFIX) ? strchr (state + strlen (PREFIX), '.') : NULL;
  g_autofree char *signature = dot != NULL ? sign (request, state, (gsize) (dot - state)) : NULL;
  g_autofree char *encoded = NULL;
  g_autofree guchar *payload = NULL;
  gsize length;

  if (signature == NULL || !mcp_secret_equal (signature, dot + 1))
    return NULL;

  encoded = g_strndup (state + strlen (PREFIX), (gsize) (dot - state) - strlen (PREFIX));
  payload = g_base64_decode (encoded, &length);
  return mcp_json_document_parse ((const char *) payload, length, MCP_JSON_FLAGS_TRUSTED,
                                  MCP_JSON_MAX_DEPTH, NULL);
}

static gboolean
has_other_version (const char *state)
{
  gsize digits = strspn (state, "0123456789");

  return digits > 0 && state[digits] == '.' && !g_str_has_prefix (state, PREFIX);
}

gboolean
mcp_request_state_open (McpRequest *request, const char *state, GError **error)
{
  g_autoptr (McpJsonDocument) document = verify (request, state);
  const McpJson *payload;
  McpRounds *rounds;
  gint64 expires = 0;
  gint64 round = 0;

  if (has_other_version (state))
    return mcp_invalid_params (
        error, "\"requestState\" is from a newer version of mcp-glib; send the request without it");
  if (document == NULL)
    return mcp_invalid_params (error,
                               "\"requestState\" was not issued for this caller and request");

  payload = mcp_json_document_get_root (document);
  mcp_json_as_integer (mcp_json_get (payload, "expires"), &expires);
  if (expires <= g_get_real_time ())
    return mcp_invalid_params (error, "\"requestState\" has expired; send the request without it");

  rounds = mcp_rounds_ensure (request);
  mcp_json_as_integer (mcp_json_get (payload, "round"), &round);
  rounds->round = (guint) round;
  mcp_members_add_all (rounds->answers, mcp_json_get (payload, "answers"));
  mcp_members_add_all (rounds->saved, mcp_json_get (payload, "saved"));
  return TRUE;
}
