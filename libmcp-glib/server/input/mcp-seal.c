/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/input/mcp-seal-private.h"

#include "runtime/mcp-random-private.h"

#include <nettle/siv-cmac.h>

/* requestState is "2.SEALED": the format version, and in Base64 a nonce followed by a JSON object
 * that is encrypted with AES-SIV (RFC 5297). The request's digest is the associated data. It is not
 * carried but worked out again, so state from another caller or another request fails the same
 * check as forged state. */
#define PREFIX "2."
#define NONCE_SIZE 16
#define OVERHEAD (NONCE_SIZE + SIV_DIGEST_SIZE)
#define KEY_LABEL "mcp-glib requestState 2"

/* The server's secret can have any length, and the cipher wants 512 bits. */
static void
set_key (struct siv_cmac_aes256_ctx *cipher, const McpInvocation *call)
{
  gsize length;
  const guchar *secret = g_bytes_get_data (mcp_services_get_secret (call->services), &length);
  g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA512, secret, length);
  guint8 key[SIV_CMAC_AES256_KEY_SIZE];

  length = sizeof key;
  g_hmac_update (hmac, (const guchar *) KEY_LABEL, -1);
  g_hmac_get_digest (hmac, key, &length);
  siv_cmac_aes256_set_key (cipher, key);
}

char *
mcp_seal (const McpInvocation *call, const GString *payload)
{
  g_autofree char *digest = mcp_invocation_dup_digest (call);
  gsize size = OVERHEAD + payload->len;
  g_autofree guint8 *sealed = g_malloc (size);
  g_autofree char *encoded = NULL;
  struct siv_cmac_aes256_ctx cipher;

  set_key (&cipher, call);
  mcp_random_fill (sealed, NONCE_SIZE);
  siv_cmac_aes256_encrypt_message (&cipher, NONCE_SIZE, sealed, strlen (digest),
                                   (const guint8 *) digest, size - NONCE_SIZE, sealed + NONCE_SIZE,
                                   (const guint8 *) payload->str);

  encoded = g_base64_encode (sealed, size);
  return g_strconcat (PREFIX, encoded, NULL);
}

static McpJsonDocument *
decrypt_payload (const McpInvocation *call, const char *state)
{
  g_autofree char *digest = mcp_invocation_dup_digest (call);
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

  set_key (&cipher, call);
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

McpJsonDocument *
mcp_unseal (const McpInvocation *call, const char *state, GError **error)
{
  McpJsonDocument *payload = decrypt_payload (call, state);

  if (payload == NULL && has_other_version (state))
    mcp_invalid_params (
        error, "\"requestState\" is from another version of mcp-glib; send the request without it");
  else if (payload == NULL)
    mcp_invalid_params (error, "\"requestState\" was not issued for this caller and request");
  return payload;
}
