/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

G_BEGIN_DECLS

#define JWT_TYPE_KEYS (jwt_keys_get_type ())

/* The public keys of an identity provider. Those that are known stay while it cannot be reached. */
G_DECLARE_FINAL_TYPE (JwtKeys, jwt_keys, JWT, KEYS, GObject)

/* With no @url, the issuer's metadata gives it. */
JwtKeys *jwt_keys_new (const char *issuer, const char *url);

/* An array of JWKs, or NULL. Keys that are old are fetched again in the background. */
JsonArray *jwt_keys_get (JwtKeys *self);

/* Waits for the next fetch. However many ask, fetches are seconds apart. */
void jwt_keys_refresh_async (JwtKeys *self,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
gboolean jwt_keys_refresh_finish (JwtKeys *self, GAsyncResult *result, GError **error);

G_END_DECLS
