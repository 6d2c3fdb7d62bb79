/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-random-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-methods-private.h"
#include "server/mcp-rounds-private.h"

#include <nettle/siv-cmac.h>

/* requestState is "2.SEALED": the format version, and in Base64 a nonce followed by a JSON object
 * that is encrypted with AES-SIV (RFC 5297). The request's digest is the associated data. It is not
 * carried but worked out again, so state from another caller or another request fails the same
 * check as forged state. */
#define PREFIX "2."
#define NONCE_SIZE 16
#define OVERHEAD (NONCE_SIZE + SIV_DIGEST_SIZE)
#define KEY_LABEL "mcp-glib requestState 2"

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

/* The server's secret can have any length, and the cipher wants 512 bits. */
static void
set_key (struct siv_cmac_aes256_ctx *cipher, McpRequest *request)
{
  gsize length;
  const guchar *secret = g_bytes_get_data (mcp_server_get_signing_key (request->server), &length);
  g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA512, secret, length);
  guint8 key[SIV_CMAC_AES256_KEY_SIZE];

  length = sizeof key;
  g_hmac_update (hmac, (const guchar *) KEY_LABEL, -1);
  g_hmac_get_digest (hmac, key, &length);
  siv_cmac_aes256_set_key (cipher, key);
}

static char *
encrypt_payload (McpRequest *request, const GString *payload)
{
  g_autofree char *digest = mcp_request_digest (request);
  gsize size = OVERHEAD + payload->len;
  g_autofree guint8 *sealed = g_malloc (size);
  g_autofree char *encoded = NULL;
  struct siv_cmac_aes256_ctx cipher;

  set_key (&cipher, request);
  mcp_random_fill (sealed, NONCE_SIZE);
  siv_cmac_aes256_encrypt_message (&cipher, NONCE_SIZE, sealed, strlen (digest),
                                   (const guint8 *) digest, size - NONCE_SIZE, sealed + NONCE_SIZE,
                                   (const guint8 *) payload->str);

  encoded = g_base64_encode (sealed, size);
  return g_strconcat (PREFIX, encoded, NULL);
}

char *
mcp_request_state_seal (McpRequest *request)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&request->lock);
  g_autoptr (GString) payload = g_string_new ("{\"expires\":");

  mcp_json_write_integer (payload, g_get_real_time () +
                                       mcp_seconds_to_span (request->server->policy.input_timeout));
  mcp_member_write (payload, "round", "");
  mcp_json_write_integer (payload, request->rounds->round);
  mcp_member_write (payload, "answers", "");
  mcp_members_write (request->rounds->answers, payload);
  mcp_member_write (payload, "saved", "");
  mcp_members_write (request->rounds->saved, payload);
  MCP_JSON_APPEND (payload, "}");

  return encrypt_payload (request, payload);
}

static McpJsonDocument *
decrypt_payload (McpRequest *request, const char *state)
{
  g_autofree char *digest = mcp_request_digest (request);
  g_autofree guint8 *sealed = NULL;
  g_autofree char *canonical = NULL;
  g_autofree guint8 *payload = NULL;
  struct siv_cmac_aes256_ctx cipher;
  gsize size = 0;

  if (g_str_has_prefix (state, PREFIX))
    sealed = g_base64_decode (state + strlen (PREFIX), &size);
  if (size <= OVERHEAD)
    return NULL;

  /* GLib passes over what is not Base64, and state that was changed in any way is to be refused. */
  canonical = g_base64_encode (sealed, size);
  if (!g_str_equal (canonical, state + strlen (PREFIX)))
    return NULL;

  set_key (&cipher, request);
  payload = g_malloc (size - OVERHEAD);
  if (!siv_cmac_aes256_decrypt_message (&cipher, NONCE_SIZE, sealed, strlen (digest),
                                        (const guint8 *) digest, size - OVERHEAD, payload,
                                        sealed + NONCE_SIZE))
    return NULL;

  return mcp_json_document_parse ((const char *) payload, size - OVERHEAD, MCP_JSON_FLAGS_TRUSTED,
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
  g_autoptr (McpJsonDocument) document = decrypt_payload (request, state);
  const McpJson *payload;
  McpRounds *rounds;
  gint64 expires = 0;
  gint64 round = 0;

  if (has_other_version (state))
    return mcp_invalid_params (
        error, "\"requestState\" is from another version of mcp-glib; send the request without it");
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
