/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What is needed of libjose. It stands apart because the headers of its JSON library and those of
 * json-glib cannot be in one file. */

/* NULL unless @text is Base64 in the alphabet for URLs. */
GBytes *decode_base64url (const char *text);

/* @parts are the three of a compact JWS, and @key is a JWK as JSON text. */
gboolean verify_signature (const char *const *parts, const char *key);

G_END_DECLS
