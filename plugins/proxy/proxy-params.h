/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-aliases.h"

G_BEGIN_DECLS

/* The parameters of @request for a server of that revision: the client's own text, but for a URI
 * that has an alias, the answers of an earlier round and @progress_token, if that is given. Fails
 * if the client has yet to answer. */
char *proxy_params_write (McpRequest *request,
                          McpPlugin *plugin,
                          ProxyAliases *aliases,
                          const char *protocol_version,
                          const char *progress_token,
                          GError **error);

G_END_DECLS
