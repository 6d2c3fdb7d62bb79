/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-jose.h"

#include <jose/jose.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (jose_cfg_t, jose_cfg_decref)

GBytes *
decode_base64url (const char *text)
{
  gsize length = strlen (text);
  g_autofree guchar *data = g_malloc (length + 1);
  gsize size = jose_b64_dec_buf (text, length, data, length + 1);

  return size != SIZE_MAX ? g_bytes_new_take (g_steal_pointer (&data), size) : NULL;
}

/* The default would let anyone with a bad token write to stderr. */
static void
on_error (void *user_data,
          const char *file,
          int line,
          uint64_t code,
          const char *format,
          va_list args)
{
}

gboolean
verify_signature (const char *const *parts, const char *key)
{
  g_autoptr (jose_cfg_t) config = jose_cfg ();
  g_autoptr (json_t) jwk = json_loads (key, 0, NULL);
  g_autoptr (json_t) jws = json_pack ("{s:s,s:s,s:s}", "protected", parts[0], "payload", parts[1],
                                      "signature", parts[2]);

  if (config == NULL || jwk == NULL || jws == NULL)
    return FALSE;

  jose_cfg_set_err_func (config, on_error, NULL);
  return jose_jws_ver (config, jws, NULL, jwk, false);
}
