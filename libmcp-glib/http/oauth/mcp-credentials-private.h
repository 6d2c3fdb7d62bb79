/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/* All that is worth keeping of an authorization for one server. Any member may be NULL. */
typedef struct
{
  char *server; /* the URL that they are for */
  char *issuer; /* the authorization server that all the rest belongs to */

  char *client_id;
  char *client_secret;
  char *auth_method;  /* as that server registered it */
  char *redirect_uri; /* only if the client was registered dynamically, for this URI */
  char *client_scope; /* the scopes that such a registration is good for, if the server said */
  char *grant;        /* "client_credentials" if the client acts for itself */

  char *access_token;
  char *refresh_token;
  char *scope; /* what was asked for */
} McpCredentials;

void mcp_credentials_clear (McpCredentials *self);
void mcp_credentials_copy (McpCredentials *self, const McpCredentials *other);
void mcp_credentials_forget_client (McpCredentials *self);

char *mcp_credentials_to_string (const McpCredentials *self);
/* Leaves @self alone, and fails, unless @text is in our format and for @server. */
gboolean mcp_credentials_parse (McpCredentials *self,
                                const char *text,
                                const char *server,
                                GError **error);

static inline void
mcp_replace_string (char **location, const char *text)
{
  g_autofree char *old = *location;

  *location = g_strdup (text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpCredentials, mcp_credentials_clear)

G_END_DECLS
