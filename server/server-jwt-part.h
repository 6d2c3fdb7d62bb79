/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Signed tokens are verified in a module, so that only a server that takes them loads libjose. This
 * is what the module gives the program. */

#define JWT_PART_NAME "mcp-glib-server-jwt.so"
#define JWT_PART_SYMBOL "mcp_glib_server_jwt_part"

typedef struct
{
  const char *version; /* first, so that a part from another release can be told */
  /* Sets the verifier of an McpHttpServer that has its issuer. @keys_url may be NULL. */
  gboolean (*use_keys) (gpointer http, const char *keys_url, GError **error);
} JwtPart;

G_END_DECLS
