/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The first document of a YAML stream, with the scalars of YAML 1.2, aliases and merge keys. An
 * error starts with the line and column. */
JsonNode *http_yaml_parse (const char *text, gsize length, GError **error);

G_END_DECLS
