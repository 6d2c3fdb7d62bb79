/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Whether the same request might get another status later. */
gboolean mcp_retry_status_is_transient (guint status);

/* The same for an error from libsoup, GIO or an exchange. */
gboolean mcp_retry_error_is_transient (const GError *error);

/* Seconds to wait after @retries earlier retries: exponential, with jitter. */
double mcp_retry_get_back_off (guint retries);

/* The seconds that a Retry-After @value asks for, or -1 if it is NULL or malformed. */
double mcp_retry_parse_after (const char *value, GDateTime *now);

G_END_DECLS
