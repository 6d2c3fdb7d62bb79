/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-credentials-private.h"

G_BEGIN_DECLS

/* The user's saved logins, which all programs on mcp-glib share: in the keyring if there is one,
 * and otherwise in files that only the user can read. Every function blocks. */

/* FALSE if there is no login for @server. It does not wake the keyring, and so hardly blocks. */
gboolean mcp_logins_may_exist (const char *server);
/* Succeeds, and leaves @credentials alone, if there is no login for @server. */
gboolean mcp_logins_load (const char *server,
                          McpCredentials *credentials,
                          GCancellable *cancellable,
                          GError **error);
gboolean mcp_logins_save (const McpCredentials *credentials,
                          GCancellable *cancellable,
                          GError **error);
gboolean mcp_logins_remove (const char *server, GCancellable *cancellable, GError **error);

/* A refresh token may work only once, so processes take turns. Returns a descriptor to close, or
 * -1 if there is no lock to be had. */
int mcp_logins_lock (const char *server, GCancellable *cancellable);

G_END_DECLS
