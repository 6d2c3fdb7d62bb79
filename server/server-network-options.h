/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server-http-part.h"

G_BEGIN_DECLS

/* The flags of the transports that listen. */
typedef struct
{
  char *socket;
  char *http;
  char *token_file;
  gboolean no_auth;
  char *tls_certificate;
  char *tls_key;
  GStrv hosts;
  GStrv origins;
  char *issuer;
  char *resource;
  char *introspection;
  char *jwks;
  char *audience;
  char *scope_claim;
  char *client_id;
  char *secret_file;
  GStrv scopes;
  GHashTable *limits; /* the name of a property of McpHttpServer → a positive double */
} NetworkOptions;

NetworkOptions *network_options_new (void);
void network_options_free (NetworkOptions *self);
/* Parsing with the group also checks that the flags go together. */
GOptionGroup *network_options_create_group (NetworkOptions *self);

gboolean network_options_listen (const NetworkOptions *self);
gboolean network_options_serve_http (const NetworkOptions *self);
guint network_options_get_max_connections (const NetworkOptions *self);
/* Sets the properties of an McpHttpServer, reading the token and the certificate. */
gboolean network_options_apply (const NetworkOptions *self,
                                const HttpPart *part,
                                GObject *http,
                                GError **error);

G_END_DECLS
