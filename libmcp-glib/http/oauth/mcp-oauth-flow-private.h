/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-challenge-private.h"
#include "http/oauth/mcp-oauth-grants-private.h"
#include "http/oauth/mcp-oauth-settings-private.h"

G_BEGIN_DECLS

/* One attempt to get a token: the order in which the ways to one are tried. It is a long sequence
 * of steps that each wait, for a server, a keyring or a person, so it is written as blocking code
 * for a thread of its own. */
typedef struct _McpOAuthFlow McpOAuthFlow;

/* All of it is copied. */
typedef struct
{
  GUri *url;
  const char *server; /* @url in its canonical form */
  GTlsDatabase *tls_database;
  gboolean use_logins;
  gboolean acts_for_itself;
  char *const *settings; /* indexed by McpOAuthSetting */
  const McpCredentials *credentials;
  const McpChallenge *challenge; /* NULL for a login */
} McpOAuthFlowOptions;

/* These are called on the flow's thread. */
typedef struct
{
  /* Whether the user may be asked. */
  gboolean (*can_ask) (gpointer user_data);
  McpBrowseFunc browse;
  /* There are new tokens, or the old ones are known to be dead. */
  void (*changed) (const McpCredentials *credentials, gpointer user_data);
} McpOAuthFlowCallbacks;

McpOAuthFlow *mcp_oauth_flow_new (const McpOAuthFlowOptions *options,
                                  const McpOAuthFlowCallbacks *callbacks,
                                  gpointer user_data);
void mcp_oauth_flow_free (McpOAuthFlow *self);

gboolean mcp_oauth_flow_run (McpOAuthFlow *self, GCancellable *cancellable, GError **error);

G_END_DECLS
