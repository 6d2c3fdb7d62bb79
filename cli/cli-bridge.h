/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* Passes lines between @host and @server, unchanged, until the server closes, the host stops
 * reading or @drain_timeout seconds have passed since the end of the host's input. A request that
 * the server will no longer answer gets an error. */
gboolean mcp_cli_bridge (GIOStream *host, GIOStream *server, double drain_timeout, GError **error);

G_END_DECLS
