/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-template.h"

G_BEGIN_DECLS

/* The template for a tool that the manifest of @plugin declares. Its secrets are added to
 * @settings. An error has its place in the manifest. */
HttpTemplate *http_declaration_read (McpPlugin *plugin,
                                     McpTool *tool,
                                     HttpSettings *settings,
                                     GError **error);

G_END_DECLS
