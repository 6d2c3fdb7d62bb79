/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* An http or https URL that is safe to put on the wire, relative to @base if that is given. An
 * error never repeats the URL, which may hold a secret. */
GUri *mcp_url_parse (GUri *base, const char *text, GError **error);

/* The URL that @reference stands for, unless that is malformed or has another origin than @base. */
GUri *mcp_url_resolve_on_origin (GUri *base, const char *reference);

guint16 mcp_url_get_port (GUri *url);

/* Scheme, host and port: all of a URL that a message may show. */
char *mcp_url_dup_origin (GUri *url);

/* @to as a message may show it: without its query, and without the long parts of its path that it
 * shares with @from, which may be secrets. */
char *mcp_url_describe_redirect (GUri *from, GUri *to);

gboolean mcp_host_is_loopback (const char *host);
gboolean mcp_url_is_loopback (GUri *url);
/* Whether a secret may be sent there: by https, or on loopback. */
gboolean mcp_url_is_secure (GUri *url);
gboolean mcp_url_is_host_name (const char *ascii);

G_END_DECLS
