/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server-options.h"

G_BEGIN_DECLS

/* Loads the plugins and serves --http and --socket until a signal stops it. */
gboolean network_serve (McpPluginLoader *loader, Options *options, GError **error);

G_END_DECLS
