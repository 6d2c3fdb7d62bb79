/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The options of bubblewrap for the "sandbox" setting, whose object, if it is one, is @settings.
 * Fails if a listed path does not exist. */
GStrv exec_sandbox_build_options (McpPlugin *plugin,
                                  JsonObject *settings,
                                  const char *cwd,
                                  GError **error);

G_END_DECLS
